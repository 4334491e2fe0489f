/* Shapes as shaders read them. Sources, scattered attractors and forces all give theirs the same
 * record; shaders/shared.h lays it out, and geometry.h has the part that may change with time. */
#pragma once

#include "program/glsl.h"
#include "program/stages.h"
#include "scene/descriptors.h"

void shapes_pack_record(const Program *program, const Shape *shape, uint32_t key, uint32_t *words);

/* The vectors of a force that follow its own, if it has a shape. */
void shapes_pack_force(const Program *program, size_t index, const Moment *moment, uint32_t *words);

/* Adds to a force's stage what its shape needs. */
void shapes_prepare_stage(const Scene *scene, const Force *force, Stage *stage);

/* What some shapes use. Start from {0}; the rest is compiled out. */
typedef struct ShapeUses {
    const ShapeDescriptor *types[32]; /* by their number */
    uint32_t flags;                   /* of any record */
} ShapeUses;

void shapes_note(const Program *program, const Shape *shape, ShapeUses *uses);

/* The functions that draw points on them. */
void shapes_declare(const ShapeUses *uses, Glsl *glsl);
