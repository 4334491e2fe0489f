/* The shapes of the shaders that sum pulls. */
#include "base/tuning.h"
#include "shaders/gravity/gravity_layout.h"
#include "sim/plan.h"

#include <math.h>

enum {
    MOST_TILE = 8,
    INVOCATIONS_A_PROCESSOR = 384, /* that keep a GPU's arithmetic busy */
};

static uint32_t power_of_two_within(uint64_t most) {
    return 1U << (63 - __builtin_clzll(size_max(most, 1)));
}

/* A larger tile shares each fetch among more points, but leaves fewer invocations. SwiftShader,
 * the CPU driver with no cap on loops, unrolls nothing and so cannot keep a tile in registers. */
static uint32_t choose_tile(const GpuInfo *device, uint64_t invocations, uint32_t most) {
    const GpuLimits *limits = &device->limits;
    uint64_t wanted =
        (uint64_t)limits->processors * (device->kind == GPU_CPU ? 64 : INVOCATIONS_A_PROCESSOR);
    if (device->kind == GPU_CPU && limits->loop_iterations == 0)
        most = 1;
    return plan_tuned("pull_tile", size_min(power_of_two_within(invocations / wanted), most),
                      MOST_TILE);
}

static PullShape shape_direct(const PullMethod *method, const GpuInfo *device, uint64_t rows) {
    const GpuLimits *limits = &device->limits;
    bool cpu = device->kind == GPU_CPU;
    uint64_t bodies = (uint64_t)fmin(method->bodies, (double)rows);
    uint32_t lanes = (uint32_t)size_min(size_max(limits->subgroup_size, 32), limits->group_size);
    uint32_t most_splits = (uint32_t)size_min(LS_DIRECT_PARTS, limits->group_size / lanes);
    PullShape shape = {.unroll = plan_tuned("pull_unroll", cpu ? 4 : 8, 64)};
    shape.splits = power_of_two_within(
        plan_tuned("pull_splits", cpu ? 1 : bodies / LS_LEAST_PART, most_splits));
    shape.group_size = (uint32_t)size_max((uint64_t)lanes * shape.splits, cpu ? 32 : 128);
    shape.tile = choose_tile(device, rows * shape.splits, 4);
    uint64_t iterations = rows / shape.unroll + LS_DIRECT_PARTS * (shape.unroll + 4ULL);
    shape.resumes = limits->loop_iterations > 0 && iterations > limits->loop_iterations / 2;
    return shape;
}

static PullShape shape_tree(const GpuInfo *device, uint64_t rows) {
    bool cpu = device->kind == GPU_CPU;
    PullShape shape = {.group_size = cpu ? 16 : 128, .splits = 1, .unroll = 1};
    shape.lanes =
        (uint32_t)size_min(power_of_two_within(device->limits.subgroup_size), shape.group_size);
    /* A larger tile makes the longest walk longer, which only many rows can hide. */
    shape.tile = choose_tile(device, cpu ? rows : rows / 8, cpu ? 4 : 3);
    shape.resumes = device->limits.loop_iterations > 0;
    shape.votes = device->can_vote && tuning_get("pull_votes", !cpu);
    return shape;
}

void plan_pulls(const Program *program, const GpuInfo *device, uint64_t rows,
                ShaderOptions *options) {
    for (Pull pull = 0; pull < PULL_COUNT; pull++) {
        const PullMethod *method = &program->pulls[pull];
        options->pulls[pull] =
            method->tree ? shape_tree(device, rows) : shape_direct(method, device, rows);
    }
}
