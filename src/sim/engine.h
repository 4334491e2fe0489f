/* What the parts of a Sim share: the plan, its buffers and the state of the run. It compiles a
 * pass, and binds it to a slice of the rows. */
#pragma once

#include "parallel/parallel.h"
#include "shaders/shared.h"
#include "sim/buffers.h"
#include "spirv/ways.h"

typedef struct Engine {
    Gpu *gpu;
    const Program *program;
    uint32_t shard, shard_count; /* 0 and 1 for the whole bake */
    ExactWays ways;              /* from the self-test */
    Plan plan;
    Buffers buffers;
    Parallel *parallel;
    RunState state;
    bool has_field_tree; /* of attractors that never move */
    double compile_seconds;
} Engine;

typedef struct PassShader {
    GpuPipeline *pipeline;
    Bindings bindings;
} PassShader;

/* Replaces the pipeline that `shader` may hold. */
Status engine_compile(Engine *engine, const Pass *pass, PassShader *shader, Error *error);

/* The push constants that all passes share. */
struct LsPush engine_push(const Engine *engine);

/* Sets the range of attractors for one dispatch of the pass. */
void engine_choose_piece(const Pass *pass, uint32_t piece, struct LsPush *push);

/* Lacks only its number of groups. It refers to `push`, which may still be changed. */
GpuDispatch engine_dispatch(const Engine *engine, const PassShader *shader, size_t slice,
                            const struct LsPush *push);

/* As kernels count them. A scene with kernels is sharded only if nothing dies. */
static inline uint64_t engine_rows_of_all_shards(const Engine *engine) {
    return engine->shard_count > 1 ? (uint64_t)engine->state.next_id : engine->state.rows;
}

/* That hold rows. */
static inline size_t engine_slices(const Engine *engine) {
    return size_divide_up(engine->state.rows, engine->buffers.capacity);
}

static inline uint32_t engine_rows_in(const Engine *engine, size_t slice) {
    uint32_t capacity = engine->buffers.capacity;
    return (uint32_t)size_min(capacity, engine->state.rows - slice * capacity);
}
