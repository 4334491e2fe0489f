/* The step constants: the scene's values at the moments of a step, in vectors of four words.
 *
 *     the ramps' stops
 *     for each step, for each moment that a stage looks at:
 *         header, field, air, gravity, forces..., neighbors, contacts, colliders..., poses...,
 *         scopes..., spawns..., uniforms...
 *
 * Animation is evaluated here, in doubles, so shaders never see a time and late frames lose
 * nothing. Where nothing varies there is one block, for all steps and moments. */
#pragma once

#include "dialect/dialect.h"
#include "program/features.h"
#include "program/scopes.h"

typedef struct ConstantTable {
    uint32_t ramp_stops;
    uint32_t force_at[SCENE_MAX_FORCES], neighbors_at, contacts_at, colliders_at, poses_at,
        spawns_at, uniforms_at;
    ScopeTable scopes;
    uint32_t vectors; /* of one moment */
    bool varies;      /* from step to step */
} ConstantTable;

/* Needs the program's kernels, props and features. */
ConstantTable constants_lay_out(const Program *program);

/* The adaptive integrator spreads a step's three moments over all of it, so a key that jumps just
 * as the step ends must be left to the next. */
Moment constants_moment_for_forces(const Program *program, const Moment *moment);

/* One moment's block, but for the poses (sim/feeder.h). `rows` is what TDNumElements gives. */
void constants_pack(const Program *program, const Moment *moment, uint32_t rows, uint32_t *words);

/* Source by source, colour before radius. */
void constants_pack_ramps(const Scene *scene, uint32_t *words);

void constants_pack_uniform(const DialectUniform *uniform, const Moment *moment, uint32_t *words);
bool constants_uniform_varies(const Uniform *uniform);
