/* What the shapes' descriptors share. */
#pragma once

#include "scene/descriptors.h"
#include "scene/sections.h"

typedef struct ShapeDraft {
    Shape shape;
    Value from, to;
} ShapeDraft;

extern const ShapeDescriptor SHAPE_POINT, SHAPE_SPHERE, SHAPE_BOX, SHAPE_DISC, SHAPE_RING,
    SHAPE_LINE, SHAPE_GRID, SHAPE_MESH, SHAPE_PLUMMER, SHAPE_VOLUME, SHAPE_IMAGE;

/* mesh_checks.c. Notes a mistake unless each sample that is used can give points. `node` is the
 * shape's. */
void mesh_check_samples(Reader *reader, const Node *node, Shape *shape, const GeometryUse *use);

/* voxels.c. Opens a volume or an image, and checks the same. */
void shape_open_voxels(Reader *reader, const Node *node, Shape *shape, const GeometryUse *use);

/* clang-format off */
#define SHAPE_KEY_RADIUS \
    {"radius", &KIND_SCALAR, "The outer radius; of a ring, the radius to the middle of its tube.", \
     AT(Shape, radius), .flags = KEY_ANIMATED, .initial = {1}, .limit = &NOT_NEGATIVE}
#define SHAPE_KEY_THICKNESS \
    {"thickness", &KIND_SCALAR, "A disc's height, or the diameter of a ring's tube.", \
     AT(Shape, thickness), .flags = KEY_ANIMATED, .limit = &NOT_NEGATIVE}
#define SHAPE_KEY_AXIS \
    {"axis", &KIND_VECTOR, "The normal of a disc or ring, and the axis of spin and circular_orbit.", \
     AT(Shape, axis), .flags = KEY_ANIMATED | KEY_NOT_ZERO, .initial = {0, 1, 0}}
#define SHAPE_KEY_EDGES \
    {"size", &KIND_VECTOR, "The lengths of the edges.", AT(Shape, size), \
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}, .limit = &NOT_NEGATIVE}
#define SHAPE_KEY_SURFACE \
    {"surface", &KIND_BOOL, "Only the surface, not the volume.", AT(Shape, surface)}
/* clang-format on */
