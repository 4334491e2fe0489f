/* A program is all that can be known about running a scene without a device:
 *
 *     scene -> kernels, translated -> features -> layout, tables -> stages
 *
 * A schedule (schedule.h) then cuts the stages into passes to suit a device, and the resources
 * (resources.h) and the shaders (generate.h) follow from that. Nothing here changes once made. */
#pragma once

#include "base/report.h"
#include "frame/fingerprint.h"
#include "frame/run_state.h"
#include "program/attractors.h"
#include "program/constants.h"
#include "program/layout.h"
#include "program/props.h"
#include "program/stages.h"
#include "spirv/spirv.h"

struct Program {
    const Scene *scene;
    Dialect *kernels[SCENE_MAX_KERNELS];
    Props props;
    Features features;
    Layout layout;
    Columns bequests; /* see events.h */
    ConstantTable constants;
    AttractorTable attractors;
    PullMethod pulls[PULL_COUNT];
    Stages stages;
};

/* Compiles nothing yet. The scene must outlive the program. */
Status program_create(const Scene *scene, const Reporter *reporter, Program **program,
                      Error *error);

/* Accepts null. */
void program_destroy(Program *program);

static inline const Scene *program_scene(const Program *program) {
    return program->scene;
}

/* The attributes that the scene's frames hold, in order. */
static inline const FrameInfo *program_output(const Program *program) {
    return &program->layout.output;
}

/* Everything that decides the frames: the scene's parts, and "kernel.N" for each user kernel. */
void program_fingerprint(const Program *program, Fingerprint *fingerprint);

/* Do kernels read other particles, by their text or by what a run has found? A read that may never
 * happen does not count for a shard, which works until it does. */
bool program_is_coupled(const Program *program, bool sharded, Fallbacks found);

/* Refuses, with the reason, a scene that does not split into shards; warns of one that may not. */
Status program_check_shardable(const Program *program, Fallbacks found, const Reporter *reporter,
                               Error *error);

/* Has it loops of unknown length? */
static inline bool program_may_loop_long(const Program *program) {
    return program->scene->kernel_count > 0 || program->features.grids;
}

/* How many of a step's three moments the tables hold. */
static inline uint32_t program_moments(const Program *program) {
    return (uint32_t)__builtin_popcount(program->stages.moments);
}

static inline bool program_tables_vary(const Program *program) {
    return program->constants.varies || program->attractors.varies;
}

/* The lengths of the two tables when they hold `steps` steps. */
uint64_t program_constant_vectors(const Program *program, uint32_t steps);
uint64_t program_attractor_vectors(const Program *program, uint32_t steps);
