#include "scene/shapes/shape.h"

#include "base/gzip.h"
#include "scene/clips.h"

static void read_channel(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *name = json_string(node->json);
    if (!name || !*name)
        reader_expected(reader, node, "the name of an attribute or a channel, such as \"Cd.r\"");
    else
        *(const char **)key_field(key, record) = reader_copy(reader, name);
}

static const KeyKind KIND_CHANNEL = {
    .read = read_channel,
    .digest = key_digest_string,
    .schema = JSON_TEXT({"type" : "string", "minLength" : 1}),
};

static const Key KEY_TABLE[] = {
    {"size", &KIND_VECTOR, "Scales the mesh.", AT(Shape, size),
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}},
    CLIP_KEYS(Shape, input),
    {"density", &KIND_CHANNEL,
     "Points follow this attribute of the mesh, or a channel such as Cd.r.", AT(Shape, density)},
    {"fill", &KIND_BOOL, "The inside of a closed mesh, not its surface.", AT(Shape, fill)},
};

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    (void)sound;
    const Shape *shape = record;
    Node density = node_member(node, "density");
    if (shape->density && shape->fill)
        reader_mistake(reader, &density,
                       "is painted on the surface, so it cannot go with \"fill\"");
}

/* A file that cannot be animated is read bare, whatever velocities it has. */
static bool may_be_animated(const char *path) {
    FileFacts facts;
    if (file_examine(path, &facts, &(Error){0}) != STATUS_OK)
        return false; /* opening it says why */
    return facts.kind == FILE_MISSING || gzip_has_extension(path, "abc");
}

void shape_open_file(Reader *reader, const Node *owner, Shape *shape, const GeometryUse *use) {
    ClipInput *input = &shape->input;
    Node node = node_member(owner, "shape");
    if (shape_has_voxels(shape))
        shape_open_voxels(reader, &node, shape, use);
    if (!shape_is_mesh(shape) || !input->file)
        return;
    input->bare = !shape->density && !use->inherit && !use->normals &&
                  !(use->velocities && may_be_animated(input->file));
    /* Of "Cd.r", only the name. */
    const char **used = shape->density ? reader_allocate(reader, 1, sizeof *used) : NULL;
    if (used && (*used = reader_keep(reader, text_format("%.*s", (int)strcspn(shape->density, "."),
                                                         shape->density)))) {
        input->used = used;
        input->used_count = 1;
    }
    clip_input_open(reader, &node, input, CLIP_MESH);
    Node file = node_member(&node, "file");
    if (input->clip && (use->inherit & 1U << HERITAGE_CD))
        clip_input_warn_of(reader, &file, input->clip, "Cd");
    if (input->clip)
        mesh_check_samples(reader, &node, shape, use);
}

const ShapeDescriptor SHAPE_MESH = {
    .variant = {"mesh", "a mesh", KEYS(KEY_TABLE), .finish = finish},
};
