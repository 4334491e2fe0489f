#include "program/program.h"

#include "program/adaptive.h"
#include "program/advice.h"
#include "program/diagnostics.h"
#include "program/events.h"
#include "program/prop_voxels.h"
#include "scene/load.h"

#include <stdio.h>

static Status check_kernel(const Scene *scene, const SceneKernel *owner, const Dialect *kernel,
                           Error *error) {
    bool sees_others = kernel->others.rows != ROWS_OWN || kernel->asks_alive ||
                       kernel->meets_neighbors || kernel->lists_neighbors;
    if (owner->when == KERNEL_AT_BIRTH && (sees_others || kernel->writes_force))
        return error_set(
            error, STATUS_INVALID,
            "%s: a kernel that runs at birth cannot %s; move that to one that runs in each step",
            owner->place, sees_others ? "read other particles" : "add a force");
    if (scene->contacts.wanted && (kernel->reads >> (OFFERED_FIRST_BIT + OFFERED_HITS)) != 0)
        return error_set(error, STATUS_INVALID,
                         "%s: grains under \"contacts\" have no hits, hit_P or hit_N",
                         owner->place);
    return STATUS_OK;
}

static Status translate_kernels(Program *program, const Reporter *reporter, Error *error) {
    const Scene *scene = program->scene;
    DialectRequest request = {.scene = scene, .reporter = reporter};
    for (; request.kernel < scene->kernel_count; request.kernel++) {
        TRY(dialect_translate(&request, &program->kernels[request.kernel], error));
        const Dialect *kernel = program->kernels[request.kernel];
        TRY(check_kernel(scene, &scene->kernels[request.kernel], kernel, error));
        request.first_uniform_word += kernel->uniform_words;
    }
    return STATUS_OK;
}

static void decide(Program *program) {
    program->features = features_of(program);
    layout_decide(program->scene, &program->features, &program->layout);
    events_lay_out_bequests(program->scene, &program->bequests);
    program->constants = constants_lay_out(program);
    program->attractors = attractors_lay_out(program->scene, &program->features);
    for (Pull pull = 0; pull < PULL_COUNT; pull++)
        program->pulls[pull] = pulls_choose(program, pull);
    stages_list(program, &program->stages);
}

Status program_create(const Scene *scene, const Reporter *reporter, Program **program,
                      Error *error) {
    *program = memory_allocate(1, sizeof(Program));
    if (!*program)
        return error_memory(error);
    (*program)->scene = scene;
    Status status = translate_kernels(*program, reporter, error);
    if (status == STATUS_OK)
        status = props_list(scene, &(*program)->props, error);
    if (status == STATUS_OK)
        status = prop_voxels_list(*program, &(*program)->props, error);
    if (status == STATUS_OK) {
        decide(*program);
        advice_give(*program, reporter);
        diagnostics_advise(*program, reporter);
    } else {
        program_destroy(*program);
        *program = NULL;
    }
    return status;
}

void program_destroy(Program *program) {
    if (!program)
        return;
    for (size_t i = 0; i < COUNT_OF(program->kernels); i++)
        dialect_destroy(program->kernels[i]);
    props_free(&program->props);
    memory_free(program);
}

void program_fingerprint(const Program *program, Fingerprint *fingerprint) {
    scene_fingerprint(program->scene, fingerprint);
    for (size_t i = 0; i < program->scene->kernel_count; i++) {
        char name[FINGERPRINT_NAME_CAPACITY];
        snprintf(name, sizeof name, "kernel.%zu", i);
        fingerprint_add(fingerprint, name, program->kernels[i]->hash);
    }
}

bool program_is_coupled(const Program *program, bool sharded, Fallbacks found) {
    /* Where particles keep in step anyway, none can stop to report a read. */
    bool in_step = program->features.nbody || adaptive_shares_division(program);
    RowReads enough = in_step ? ROWS_UNKNOWN : sharded ? ROWS_OTHER : ROWS_GATED;
    return program->stages.row_reads >= enough || (found & FALLBACK_COUPLED);
}

Status program_check_shardable(const Program *program, Fallbacks found, const Reporter *reporter,
                               Error *error) {
    if (program->features.spawns)
        return error_set(
            error, STATUS_INVALID,
            "%s: a child's id depends on the events of all the particles, so the scene "
            "cannot be sharded; split it by --frames",
            program->scene->path);
    if (program->features.nbody)
        return error_set(error, STATUS_INVALID,
                         "%s: under nbody every particle feels all the others, so the scene cannot "
                         "be sharded; split it by --frames",
                         program->scene->path);
    if (program->features.grids)
        return error_set(error, STATUS_INVALID,
                         "%s: particles meet their neighbours, which any shard may hold, so the "
                         "scene cannot be sharded; split it by --frames",
                         program->scene->path);
    if (program->scene->diagnostics.recorded)
        return error_set(error, STATUS_INVALID,
                         "%s: diagnostics are sums over all the particles, so the scene cannot be "
                         "sharded; split it by --frames, or turn them off",
                         program->scene->path);
    if (program->scene->kernel_count > 0 && program->features.deaths)
        return error_set(error, STATUS_INVALID,
                         "%s: a scene with both user kernels and deaths cannot be sharded, because "
                         "a shard cannot know the rows of the whole bake; split it by --frames",
                         program->scene->path);
    if (program_is_coupled(program, true, found))
        return error_set(error, STATUS_INVALID,
                         "%s: a kernel reads other particles, so the scene cannot be sharded; "
                         "split it by --frames",
                         program->scene->path);
    if (program->stages.row_reads == ROWS_GATED)
        report(reporter, REPORT_WARNING,
               "%s: a kernel reads other particles under some condition, and a shard fails as soon "
               "as it does; split the scene by --frames instead",
               program->scene->path);
    return STATUS_OK;
}

uint64_t program_constant_vectors(const Program *program, uint32_t steps) {
    const ConstantTable *table = &program->constants;
    uint64_t blocks = table->varies ? (uint64_t)steps * program_moments(program) : 1;
    return table->ramp_stops + blocks * table->vectors;
}

uint64_t program_attractor_vectors(const Program *program, uint32_t steps) {
    const AttractorTable *table = &program->attractors;
    return (table->varies ? (uint64_t)steps * program_moments(program) : 1) * table->vectors;
}
