#include "sim/index.h"

#include "program/grids.h"
#include "shaders/gravity/gravity_layout.h"
#include "shaders/neighbors/grid_layout.h"

enum {
    LONG_SORT = 1000 * 1000, /* points whose sort deserves a submission of its own */
};

typedef struct Index {
    Engine *engine;
    const Pass *pass;
    const PassShader *shader;
    struct LsPush push;
} Index;

static void run_phase(Index *index, uint32_t phase, uint32_t level, uint64_t items) {
    const Engine *engine = index->engine;
    struct LsPush *push = &index->push;
    GpuDispatch dispatch = engine_dispatch(engine, index->shader, 0, push);
    uint64_t group = index->pass->group_rows;
    push->phase = phase;
    push->level = level;
    for (push->first_row = 0; push->first_row < items; push->first_row = push->end_row) {
        push->end_row =
            (uint32_t)size_min(items, push->first_row + engine->plan.dispatch_groups * group);
        dispatch.groups = (uint32_t)size_divide_up(push->end_row - push->first_row, group);
        gpu_dispatch(engine->gpu, &dispatch);
    }
}

static void clear_header_word(const Index *index, uint32_t word) {
    const Engine *engine = index->engine;
    uint32_t resource =
        index->pass->kind == PASS_GRID ? RESOURCE_GRID : RESOURCE_BODIES + index->pass->pull;
    const GpuBuffer *headed = buffers_get(&engine->buffers, resource, 0);
    gpu_fill(engine->gpu, (GpuPlace){headed, (uint64_t)word * WORD_BYTES}, 0, WORD_BYTES);
}

static Status sort_pairs(Index *index, uint32_t bits, Error *error) {
    static const ParallelColumn COLUMNS[] = {{0, 1}, {1, 1}};
    Engine *engine = index->engine;
    BufferList *lists = engine->buffers.lists;
    uint32_t count = index->push.point_count;
    ParallelTable pairs = {lists[RESOURCE_PAIRS].items, count, count, COLUMNS, COUNT_OF(COLUMNS)};
    TRY(parallel_sort(engine->parallel, &pairs, lists[RESOURCE_SPARE_PAIRS].items, bits, error));
    if (count >= LONG_SORT)
        gpu_start(engine->gpu);
    return STATUS_OK;
}

static Status sort_by_word(Index *index, uint32_t word, uint32_t bits, Error *error) {
    run_phase(index, LS_PHASE_KEYS, word, index->push.point_count);
    return sort_pairs(index, bits, error);
}

static Status sort_along_curve(Index *index, Error *error) {
    clear_header_word(index, LS_HEADER_EXTENT);
    run_phase(index, LS_PHASE_MEASURE, 0, index->push.point_count);
    for (uint32_t word = 0; word < LS_KEY_WORDS; word++)
        TRY(sort_by_word(index, word, LS_KEY_BITS + (word + 1 == LS_KEY_WORDS), error));
    return STATUS_OK;
}

static void gather(Index *index) {
    clear_header_word(index, LS_HEADER_COUNT);
    run_phase(index, LS_PHASE_GATHER, 0, index->push.point_count);
}

static Status build_tree(Index *index, Error *error) {
    uint64_t bodies = index->push.point_count, leaves = size_divide_up(bodies, LS_LEAF_SPACING);
    TRY(sort_along_curve(index, error));
    gather(index);
    run_phase(index, LS_PHASE_LEAVES, 0, leaves);
    for (uint32_t shift = LS_FIRST_BLOCK_SHIFT; bodies >> shift > 0; shift += LS_BLOCK_SHIFT_STEP)
        run_phase(index, LS_PHASE_BLOCKS, shift, bodies >> shift);
    run_phase(index, LS_PHASE_NODES, 0, 2 * leaves);
    return STATUS_OK;
}

/* The particles are sorted only so that neighbours walk together. */
static Status index_field(Index *index, Error *error) {
    Engine *engine = index->engine;
    if (!engine->has_field_tree) {
        Index attractors = *index;
        attractors.push.of_attractors = true;
        attractors.push.point_count = engine->program->scene->attractor_count;
        TRY(build_tree(&attractors, error));
        engine->has_field_tree = engine->program->pulls[PULL_FIELD].still;
    }
    return sort_along_curve(index, error);
}

static Status build_grid(Index *index, Error *error) {
    const Program *program = index->engine->program;
    uint32_t count = index->push.point_count, bits = LS_LEAST_BUCKET_BITS;
    while (1U << bits <= count)
        bits++;
    index->push.radius_at = program->stages.items[index->pass->first_stage].argument;
    index->push.of_grains = grids_is_of_grains(program, index->push.radius_at);
    if (index->push.of_grains) {
        clear_header_word(index, LS_GRID_LARGEST);
        run_phase(index, LS_GRID_MEASURE, bits, count);
    }
    run_phase(index, LS_GRID_KEYS, bits, count);
    TRY(sort_pairs(index, bits + 1, error));
    run_phase(index, LS_GRID_GATHER, bits, count);
    run_phase(index, LS_GRID_TABLE, bits, (1ULL << bits) / 4 + 1);
    return STATUS_OK;
}

Status index_run(Engine *engine, const Pass *pass, const PassShader *shader, struct LsPush push,
                 Error *error) {
    Index index = {engine, pass, shader, push};
    if (pass->kind == PASS_GRID)
        return build_grid(&index, error);
    if (pass->pull == PULL_FIELD)
        return index_field(&index, error);
    if (engine->program->pulls[pass->pull].tree)
        return build_tree(&index, error);
    TRY(sort_by_word(&index, 0, 1, error));
    gather(&index);
    return STATUS_OK;
}
