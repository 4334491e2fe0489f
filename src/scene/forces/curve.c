#include "scene/forces/force.h"

#include "scene/clips.h"
#include "scene/rotation.h"
#include "shaders/shared.h"

enum {
    FOLLOW,
    SUCTION,
    ORBIT,
    RADIUS
};

static const Key KEY_TABLE[] = {
    {"file", &KIND_PATH,
     "Lines in an OBJ, PLY or Alembic file, a file of points in their order, or a sequence.",
     AT(Force, shape.input.file)},
    CLIP_OPTION_KEYS(Force, shape.input, 0),
    CLIP_COLUMNS_KEY(Force, shape.input, 0),
    {"points", &KIND_POINTS, "The curve runs straight from each to the next.",
     .offset = offsetof(Force, points)},
    {"center", &KIND_VECTOR, "Moves the curve.", AT(Force, shape.center), .flags = KEY_POSITION},
    ROTATE_KEY(Force, shape.rotate),
    {"size", &KIND_VECTOR, "Scales the curve, but not its radius.", AT(Force, shape.size),
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}},
    {"follow", &KIND_SCALAR, "The acceleration along the curve.", VALUE_AT(FOLLOW),
     .flags = KEY_ANIMATED, .initial = {1}},
    {"suction", &KIND_SCALAR, "The acceleration towards it.", VALUE_AT(SUCTION),
     .flags = KEY_ANIMATED, .initial = {1}},
    {"orbit", &KIND_SCALAR, "The acceleration around it, right-handed.", VALUE_AT(ORBIT),
     .flags = KEY_ANIMATED},
    {"radius", &KIND_SCALAR, "All three fade to nothing at this distance.", VALUE_AT(RADIUS),
     .flags = KEY_ANIMATED, .initial = {1}, .limit = &SEARCH_RADII},
};

static void join_points(Reader *reader, const Node *node, Force *force) {
    static const PointColumn COLUMNS[] = {{"P", ATTRIBUTE_VEC3, "points"}, {0}};
    Node points = node_member(node, "points");
    size_t earlier = reader->mistake_count;
    force->points = points_read(reader, node, &force->shape.input, 0, COLUMNS);
    Input *owner =
        force->points && reader->mistake_count == earlier ? inputs_add(reader, false) : NULL;
    Error error = {0};
    if (owner &&
        reader_accept(reader, &points, clip_of_points(force->points, &owner->clip, &error), &error))
        force->shape.input.clip = owner->clip;
}

static void check_samples(Reader *reader, const Node *node, const Clip *clip) {
    bool has_length = clip_is_animated(clip);
    uint64_t most = 0;
    for (int axis = 0; axis < 3; axis++)
        has_length |= clip_sample(clip, 0)->low[axis] < clip_sample(clip, 0)->high[axis];
    for (size_t i = 0; i < clip_sample_count(clip); i++)
        most = size_max(most, clip_sample(clip, i)->line_count);
    if (!has_length)
        reader_mistake(reader, node, "a curve needs at least two different points");
    else if (most > SCENE_MAX_CURVE_SEGMENTS)
        reader_mistake(reader, node, "%llu segments are more than the limit of %d",
                       (unsigned long long)most, SCENE_MAX_CURVE_SEGMENTS);
}

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    Force *force = record;
    ClipInput *input = &force->shape.input;
    Node given = node_member(node, input->file ? "file" : "points");
    input->bare = true;
    if (!sound)
        return;
    if (node_has(node, "file") == node_has(node, "points"))
        reader_mistake(reader, node, "needs either \"file\" or \"points\"");
    else if (input->file)
        clip_input_open(reader, node, input, CLIP_CURVES);
    else if (node_has(node, "path") || node_has(node, "up_axis") || node_has(node, "color_space"))
        reader_mistake(reader, node, "path, up_axis and color_space are for a \"file\"");
    else if (node_has(node, "columns"))
        reader_mistake(reader, node, "columns is for a \"file\"");
    else
        join_points(reader, node, force);
    if (input->clip)
        check_samples(reader, &given, input->clip);
}

static void pack(const Scene *scene, const Force *force, const Moment *moment, uint32_t *words) {
    (void)scene;
    for (int i = FOLLOW; i <= RADIUS; i++)
        words[i] = pack_float(value_scalar(&force->values[i], moment));
}

const ForceDescriptor FORCE_CURVE = {
    .variant = {"curve", "a curve", KEYS(KEY_TABLE), .finish = finish},
    .function = "ls_curve",
    .shader = "curve.glsl",
    .vectors = LS_CURVE_VECTORS,
    .pack = pack,
    .iterations = 400,
    .shape = FORCE_SEEKS_LINES,
    .ignores_mass = true,
};
