/* The key `shape` of a source, of attractors or of a goal. */
#include "scene/shapes/shape.h"

#include "scene/rotation.h"

/* Fingerprints take the first for the default. */
static const Variant *const TYPES[] = {
    &SHAPE_POINT.variant,   &SHAPE_SPHERE.variant, &SHAPE_BOX.variant,   &SHAPE_DISC.variant,
    &SHAPE_RING.variant,    &SHAPE_LINE.variant,   &SHAPE_GRID.variant,  &SHAPE_MESH.variant,
    &SHAPE_PLUMMER.variant, &SHAPE_VOLUME.variant, &SHAPE_IMAGE.variant, NULL,
};

static const Key COMMON_KEYS[] = {
    {"type", &KIND_TYPE, "Which shape."},
    {"center", &KIND_VECTOR, "Where the shape is.", AT(Shape, center), .flags = KEY_POSITION},
    ROTATE_KEY(Shape, rotate),
};

const Section SHAPE_SECTION = {"shape", KEYS(COMMON_KEYS), sizeof(Shape), sizeof(ShapeDraft),
                               .types = TYPES};

const ShapeDescriptor *shape_descriptor(const Shape *shape) {
    return (const ShapeDescriptor *)TYPES[shape->type];
}

bool shape_is_point(const Shape *shape) {
    return shape_descriptor(shape) == &SHAPE_POINT;
}

bool shape_is_plummer(const Shape *shape) {
    return shape_descriptor(shape) == &SHAPE_PLUMMER;
}

bool shape_is_mesh(const Shape *shape) {
    return shape_descriptor(shape) == &SHAPE_MESH;
}

bool shape_deforms(const Shape *shape) {
    return shape->input.clip && clip_is_animated(shape->input.clip);
}

bool shape_moves(const Shape *shape) {
    return shape_deforms(shape) || section_is_animated(&SHAPE_SECTION, shape);
}
