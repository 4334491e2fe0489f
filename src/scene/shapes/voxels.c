/* The shapes `volume` and `image`. */
#include "scene/shapes/shape.h"

#include "scene/voxel_keys.h"

static const char *const DENSITIES[] = {
    [PICTURE_AUTO] = "auto", [PICTURE_BRIGHTNESS] = "brightness", [PICTURE_EVEN] = "even", NULL};

static void reset_sides(const Key *key, void *record) {
    *(Value *)key_field(key, record) = (Value){VALUE_CONSTANT, 1, false, {1}, {1}};
}

static void read_sides(Reader *reader, const Node *node, const Key *key, void *record) {
    Form form = {value_guess_components(node->json) > 1 ? 2 : 1, key->flags, &POSITIVE};
    value_read(reader, node, &form, key_field(key, record));
}

static uint64_t digest_sides(const Key *key, const void *record) {
    return value_digest(key_field(key, record));
}

static const KeyKind KIND_SIDES = {reset_sides, read_sides, digest_sides,
                                   .schema = JSON_TEXT({
                                       "anyOf" : [
                                           {"type" : "number", "exclusiveMinimum" : 0}, {
                                               "type" : "array",
                                               "minItems" : 2,
                                               "maxItems" : 2,
                                               "items" : {"type" : "number", "exclusiveMinimum" : 0}
                                           },
                                           {"$ref" : "#/$defs/keys"}
                                       ]
                                   })};

static const Key VOLUME_KEYS[] = {
    VOXEL_KEY_FILE(Shape, input, "An OpenVDB or npy file of densities, or a sequence of them."),
    VOXEL_KEY_GRID(Shape, input),
    {"up_axis", &KIND_CHOICE, "Which way is up in the file.", AT(Shape, input.up_axis),
     .flags = KEY_UNHASHED, .choices = CLIP_AXIS_NAMES},
    {"size", &KIND_VECTOR, "Scales the volume.", AT(Shape, size),
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}},
};

static const Key IMAGE_KEYS[] = {
    VOXEL_KEY_FILE(Shape, input, "A PNG, JPEG or EXR file, or a sequence of them."),
    {"size", &KIND_SIDES, "Its width, or its width and height.", AT(Shape, size),
     .flags = KEY_ANIMATED},
    {"axis", &KIND_VECTOR, "The way that it faces.", AT(Shape, axis),
     .flags = KEY_ANIMATED | KEY_NOT_ZERO, .initial = {0, 0, 1}},
    {"density", &KIND_CHOICE, "What points follow; auto is alpha if there is one, else brightness.",
     AT(Shape, input.voxels.density), .flags = KEY_UNHASHED, .choices = DENSITIES},
    {"color_space", &KIND_CHOICE, "Of the file's colours; auto takes whole numbers for sRGB.",
     AT(Shape, input.color_space), .flags = KEY_UNHASHED, .choices = CLIP_COLOR_NAMES},
};

bool shape_is_image(const Shape *shape) {
    return shape_descriptor(shape) == &SHAPE_IMAGE;
}

bool shape_has_voxels(const Shape *shape) {
    return shape_is_image(shape) || shape_descriptor(shape) == &SHAPE_VOLUME;
}

/* Between two samples one is enough. A burst on a sample's own frame has only that. */
static bool gives_points(const Clip *clip, size_t index, const GeometryUse *use) {
    double frame = clip_sample(clip, index)->frame;
    bool has_next = index + 1 < clip_sample_count(clip) && use->end_frame > frame &&
                    (index > 0 || use->first_frame >= frame);
    return !clip_sample(clip, index)->voxels.empty ||
           (has_next && !clip_sample(clip, index + 1)->voxels.empty);
}

static void check_samples(Reader *reader, const Node *file, const Shape *shape,
                          const GeometryUse *use) {
    const Clip *clip = shape->input.clip;
    const char *lack =
        !shape_is_image(shape) ? "no voxel has a density above 0" : "every pixel is clear or black";
    if (!clip_is_animated(clip)) {
        if (clip_sample(clip, 0)->voxels.empty)
            reader_mistake(reader, file, "%s", lack);
        return;
    }
    size_t index = clip_find(clip, use->first_frame), last = clip_find(clip, use->last_frame);
    while (index <= last && gives_points(clip, index, use))
        index++;
    if (!use->is_source)
        reader_mistake(reader, file, "only a source can take a sequence of these; name one file");
    else if (index <= last && use->first_frame <= use->last_frame)
        reader_mistake(reader, file,
                       "%s at frame %g, where points are drawn; leave that time out with \"at\", "
                       "\"from\" and \"until\"",
                       lack, clip_sample(clip, index)->frame);
}

void shape_open_voxels(Reader *reader, const Node *node, Shape *shape, const GeometryUse *use) {
    VoxelRequest *request = &shape->input.voxels;
    Node file = node_member(node, "file");
    request->use = shape_is_image(shape) ? VOXELS_PICTURE : VOXELS_DENSITY;
    request->colors = shape_is_image(shape) && (use->inherit >> HERITAGE_CD & 1);
    clip_input_open(reader, node, &shape->input, CLIP_VOXELS);
    if (shape->input.clip)
        check_samples(reader, &file, shape, use);
}

const ShapeDescriptor SHAPE_VOLUME = {
    .variant = {"volume", "a volume", KEYS(VOLUME_KEYS)},
    .function = "ls_shape_volume",
    .shader = "shape_voxels.glsl",
};

const ShapeDescriptor SHAPE_IMAGE = {
    .variant = {"image", "an image", KEYS(IMAGE_KEYS)},
    .function = "ls_shape_image",
    .shader = "shape_voxels.glsl",
};
