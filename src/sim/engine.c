#include "sim/engine.h"

#include "program/generate.h"
#include "scene/pack.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(struct LsPush) <= GPU_PUSH_BYTES, "too many push constants");
static_assert((int)MAX_BINDINGS <= (int)GPU_MAX_BINDINGS, "too many bindings");

Status engine_compile(Engine *engine, const Pass *pass, PassShader *shader, Error *error) {
    const Plan *plan = &engine->plan;
    gpu_pipeline_destroy(engine->gpu, shader->pipeline);
    *shader = (PassShader){.bindings = resources_bind(&plan->resources, &plan->schedule, pass)};
    Spirv spirv = {0};
    TRY(generate_spirv(
        &(PassSource){engine->program, &plan->schedule, &plan->resources, pass, engine->ways},
        &spirv, error));
    GpuPipelineOptions options = {spirv.words, spirv.count, shader->bindings.count};
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const Binding *binding = &shader->bindings.items[i];
        const Resource *resource = &plan->resources.items[binding->resource];
        if (resource->kind == RESOURCE_UNIFORM)
            options.uniform_bindings |= 1U << i;
        if (binding_may_be_fetched(binding))
            *(resource->vectors ? &options.vector_bindings : &options.word_bindings) |= 1U << i;
    }
    Status status = gpu_pipeline_create(engine->gpu, &options, &shader->pipeline, error);
    spirv_free(&spirv);
    return status;
}

struct LsPush engine_push(const Engine *engine) {
    struct LsPush push = {.three = 3,
                          .capacity = engine->buffers.capacity,
                          .shard = engine->shard,
                          .shard_count = engine->shard_count,
                          .seed = engine->program->scene->seed};
    uint32_t dt = pack_float(engine->program->scene->time.dt);
    push.dt_low = pack_low_part(engine->program->scene->time.dt);
    push.tolerance = pack_float(engine->program->scene->tolerance);
    memcpy(&push.dt, &dt, sizeof dt);
    return push;
}

void engine_choose_piece(const Pass *pass, uint32_t piece, struct LsPush *push) {
    uint64_t length = pass->piece_attractors ? pass->piece_attractors : pass->end_attractor;
    push->first_attractor = pass->first_attractor + piece * pass->piece_attractors;
    push->end_attractor = (uint32_t)size_min(push->first_attractor + length, pass->end_attractor);
}

GpuDispatch engine_dispatch(const Engine *engine, const PassShader *shader, size_t slice,
                            const struct LsPush *push) {
    GpuDispatch dispatch = {.pipeline = shader->pipeline, .push = push, .push_size = sizeof *push};
    for (uint32_t i = 0; i < shader->bindings.count; i++) {
        const Binding *binding = &shader->bindings.items[i];
        dispatch.buffers[i] =
            buffers_get(&engine->buffers, binding->resource,
                        binding->slice == OWN_SLICE ? slice : (size_t)binding->slice);
    }
    return dispatch;
}
