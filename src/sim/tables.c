#include "sim/tables.h"

#include "scene/births.h"
#include "sim/emitter.h"

Status tables_init(Tables *tables, Error *error) {
    const Scene *scene = tables->engine->program->scene;
    const Resource *resources = tables->engine->plan.resources.items;
    tables->constants = memory_allocate(resources[RESOURCE_CONSTANTS].bytes, 1);
    tables->attractors = memory_allocate(resources[RESOURCE_ATTRACTORS].bytes, 1);
    tables->attractor_offsets = memory_allocate(scene->attractor_count, 3 * sizeof(float));
    if (!tables->constants || !tables->attractors || !tables->attractor_offsets)
        return error_memory(error);
    constants_pack_ramps(scene, tables->constants);
    TRY(feeder_create(tables->engine, &tables->feeder, error));
    return tracks_init(&tables->tracks, scene, error);
}

void tables_release(Tables *tables) {
    feeder_destroy(tables->feeder);
    memory_free(tables->constants);
    memory_free(tables->attractors);
    memory_free(tables->attractor_offsets);
    tracks_release(&tables->tracks);
}

static void upload(const Engine *engine, ResourceId resource, const uint32_t *words,
                   uint64_t vectors) {
    gpu_upload(engine->gpu, (GpuPlace){buffers_get(&engine->buffers, resource, 0)}, words,
               vectors * VECTOR_BYTES);
}

Status tables_send_attractors_meshes(Tables *tables, Error *error) {
    const Scene *scene = tables->engine->program->scene;
    const Timeline *time = &scene->time;
    int64_t first = births_first_step(time);
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        if (scene->attractor_groups[i].shape.input.clip)
            return feeder_send(tables->feeder, time, first - 1, 1, error);
    return STATUS_OK;
}

void tables_send_still_attractors(Tables *tables) {
    const Program *program = tables->engine->program;
    if (program->attractors.varies)
        return;
    Moment any = timeline_moment(&program->scene->time, 0, 0);
    attractors_pack(program, tables->attractor_offsets, tables->tracks.now, &any,
                    tables->attractors);
    upload(tables->engine, RESOURCE_ATTRACTORS, tables->attractors, program->attractors.vectors);
}

/* What TDNumElements gives during `step`, which is `first` or follows it. */
static uint32_t rows_during(const Engine *engine, int64_t first, int64_t step) {
    const Scene *scene = engine->program->scene;
    if (scene->kernel_count == 0)
        return 0;
    uint64_t rows = engine_rows_of_all_shards(engine);
    if (engine->program->features.late_births)
        rows += births_total_before(scene, step) - births_total_before(scene, first) +
                emitter_births_during(scene, step);
    return (uint32_t)rows;
}

/* The step is the `index`th of those in the tables. */
static Status pack_step(Tables *tables, int64_t step, uint32_t index, uint32_t rows, Error *error) {
    const Program *program = tables->engine->program;
    size_t place = (size_t)index * program_moments(program);
    for (int which = LS_START; which <= LS_END; which++) {
        if (!(program->stages.moments >> which & 1))
            continue;
        Moment moment = timeline_moment(&program->scene->time, step, (double)step + 0.5 * which);
        if (program->constants.varies || place == 0) {
            uint32_t *words = tables->constants + 4 * (program->constants.ramp_stops +
                                                       place * program->constants.vectors);
            constants_pack(program, &moment, rows, words);
            feeder_pack_poses(tables->feeder, &moment, words + 4 * program->constants.poses_at);
        }
        moment = constants_moment_for_forces(program, &moment);
        TRY(tracks_seek(&tables->tracks, &moment, error));
        if (program->attractors.varies)
            attractors_pack(program, tables->attractor_offsets, tables->tracks.now, &moment,
                            tables->attractors + 4 * place * program->attractors.vectors);
        place++;
    }
    return STATUS_OK;
}

Status tables_send(Tables *tables, int64_t first, uint32_t steps, Error *error) {
    const Engine *engine = tables->engine;
    const Program *program = engine->program;
    uint32_t rows = rows_during(engine, first, first);
    if (!program_tables_vary(program)) {
        if (tables->sent && rows == tables->sent_rows)
            return STATUS_OK;
        steps = 1;
    }
    TRY(feeder_send(tables->feeder, &program->scene->time, first, steps, error));
    tables->sent = true;
    tables->sent_rows = rows;
    for (uint32_t i = 0; i < steps; i++)
        TRY(pack_step(tables, first + i, i, rows_during(engine, first, first + i), error));
    upload(engine, RESOURCE_CONSTANTS, tables->constants, program_constant_vectors(program, steps));
    if (program->attractors.varies)
        upload(engine, RESOURCE_ATTRACTORS, tables->attractors,
               program_attractor_vectors(program, steps));
    return STATUS_OK;
}

void tables_recount_rows(Tables *tables) {
    const Engine *engine = tables->engine;
    const Program *program = engine->program;
    if (program->scene->kernel_count == 0)
        return;
    for (uint32_t moment = 0; moment < program_moments(program); moment++) {
        size_t block = program->constants.ramp_stops + (size_t)moment * program->constants.vectors;
        tables->constants[4 * (block + LS_CONSTANT_HEADER)] = (uint32_t)engine->state.rows;
    }
    upload(engine, RESOURCE_CONSTANTS, tables->constants, program_constant_vectors(program, 1));
}
