#include "scene/shapes/shape.h"

#include "scene/clips.h"
#include "scene/pack.h"
#include "shaders/shared.h"

#include <math.h>

static const Key KEY_TABLE[] = {
    {"size", &KIND_VECTOR, "Scales the mesh.", AT(Shape, size),
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}},
    CLIP_KEYS(Shape, input),
};

static void gather_corners(const Mesh *mesh, size_t triangle, float corners[9]) {
    const float *positions = mesh_positions(mesh);
    for (size_t i = 0; i < 9; i++)
        corners[i] = positions[3 * (size_t)mesh->triangles[3 * triangle + i / 3] + i % 3];
}

static double triangle_area(const Mesh *mesh, size_t triangle, const double scale[3]) {
    float corners[9];
    gather_corners(mesh, triangle, corners);
    double a[3], b[3], square = 0;
    for (int i = 0; i < 3; i++) {
        a[i] = ((double)corners[3 + i] - corners[i]) * scale[i];
        b[i] = ((double)corners[6 + i] - corners[i]) * scale[i];
    }
    for (int i = 0; i < 3; i++) {
        double across = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
        square += across * across;
    }
    return sqrt(square) / 2;
}

/* An animated size may pass through zero, so only a constant one weighs the triangles. */
static void pack_triangles(const Shape *shape, uint32_t *words) {
    const Mesh *mesh = clip_still(shape->input.clip);
    const double *scale =
        shape->size.kind == VALUE_CONSTANT ? shape->size.numbers : (const double[]){1, 1, 1};
    double total = 0, before = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        total += triangle_area(mesh, i, scale);
    for (size_t i = 0; i < mesh->triangle_count; i++, words += LS_TRIANGLE_WORDS) {
        words[0] = pack_number(ATTRIBUTE_UINT, total > 0 ? before / total * 4294967296.0 : 0);
        before += triangle_area(mesh, i, scale);
        float corners[9];
        gather_corners(mesh, i, corners);
        for (size_t j = 0; j < 9; j++)
            words[1 + j] = pack_float(corners[j]);
    }
}

static size_t count_words(const Shape *shape) {
    return clip_sample(shape->input.clip, 0)->triangle_count * LS_TRIANGLE_WORDS;
}

static void pack(const Shape *shape, uint32_t words[SHAPE_OWN_WORDS]) {
    words[0] = (uint32_t)clip_sample(shape->input.clip, 0)->triangle_count;
}

static bool has_area(const Mesh *mesh) {
    for (size_t i = 0; i < mesh->triangle_count; i++)
        if (triangle_area(mesh, i, (const double[]){1, 1, 1}) > 0)
            return true;
    return false;
}

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    (void)sound;
    ClipInput *input = &((Shape *)record)->input;
    Node file = node_member(node, "file");
    input->bare = true;
    clip_input_open(reader, node, input, CLIP_MESH);
    if (input->clip && !clip_still(input->clip))
        reader_mistake(reader, &file, "%s: a shape takes a mesh that does not change", input->file);
    else if (input->clip && !has_area(clip_still(input->clip)))
        reader_mistake(
            reader, &file,
            "%s: no face has any area; for its points alone, make it the source's \"file\"",
            input->file);
}

const ShapeDescriptor SHAPE_MESH = {
    .variant = {"mesh", "a mesh", KEYS(KEY_TABLE), .finish = finish},
    .function = "ls_shape_mesh",
    .shader = "shape_mesh.glsl",
    .pack = pack,
    .resource = {"triangles", count_words, pack_triangles},
};
