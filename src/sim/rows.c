#include "sim/rows.h"

#include <inttypes.h>
#include <string.h>

enum {
    COUNTED_ROWS = 1024 * 1024 /* fetched at once */
};

static ParallelTable state_table(const Engine *engine, ParallelColumn columns[SLOT_COUNT]) {
    const Columns *state = &engine->program->layout.state;
    for (uint32_t i = 0; i < state->count; i++)
        columns[i] = (ParallelColumn){state->items[i].offset, state->items[i].components};
    return (ParallelTable){engine->buffers.lists[RESOURCE_STATE].items, engine->state.rows,
                           engine->buffers.capacity, columns, state->count};
}

static size_t column_number(const Engine *engine, Slot slot) {
    const Columns *state = &engine->program->layout.state;
    return (size_t)(columns_find(state, slot) - state->items);
}

Status rows_bound(Engine *engine, Bounds *bounds, Error *error) {
    ParallelColumn columns[SLOT_COUNT];
    ParallelTable table = state_table(engine, columns);
    ParallelBounds found;
    TRY(parallel_bounds(engine->parallel, &table, column_number(engine, SLOT_P), &found, error));
    memcpy(bounds->min, found.min, sizeof bounds->min);
    memcpy(bounds->max, found.max, sizeof bounds->max);
    return STATUS_OK;
}

Status rows_remove_dead(Engine *engine, Error *error) {
    if (engine->state.rows == 0)
        return STATUS_OK;
    ParallelColumn columns[SLOT_COUNT];
    ParallelTable table = state_table(engine, columns);
    GpuBuffer **spare = engine->buffers.lists[RESOURCE_SPARE].items;
    TRY(parallel_compact(engine->parallel, &table, column_number(engine, SLOT_ID), spare, error));
    engine->state.rows = table.rows;
    buffers_trim(&engine->buffers, table.rows);
    return gpu_finish(engine->gpu, error);
}

/* Slow, but it is needed only near the limit. */
static Status count_living(Engine *engine, uint64_t *living, Error *error) {
    const Column *column = columns_find(&engine->program->layout.state, SLOT_ID);
    int32_t *ids = memory_allocate(COUNTED_ROWS, sizeof *ids);
    Status status = ids ? STATUS_OK : error_memory(error);
    *living = 0;
    for (uint64_t row = 0, rows; status == STATUS_OK && row < engine->state.rows; row += rows) {
        rows = size_min(COUNTED_ROWS, engine->state.rows - row);
        buffers_download(&engine->buffers, column, row, rows, ids);
        status = gpu_finish(engine->gpu, error);
        for (uint64_t i = 0; status == STATUS_OK && i < rows; i++)
            *living += ids[i] >= 0;
    }
    memory_free(ids);
    return status;
}

Status rows_check_limit(Engine *engine, uint64_t births, int32_t frame, Error *error) {
    const Scene *scene = engine->program->scene;
    uint64_t living = engine->state.rows;
    if (scene->max_particles == 0 || living + births <= scene->max_particles)
        return STATUS_OK;
    if (engine->program->features.deaths)
        TRY(count_living(engine, &living, error));
    if (living + births <= scene->max_particles)
        return STATUS_OK;
    return error_set(
        error, STATUS_NOT_FINITE,
        "%s: frame %d: %" PRIu64
        " particles would be alive, and max_particles is %u; raise it, or have fewer born%s",
        scene->path, frame, living + births, scene->max_particles,
        engine->program->features.spawns
            ? ", and look for a source that spawns from itself without end"
            : "");
}
