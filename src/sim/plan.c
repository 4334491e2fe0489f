#include "sim/plan.h"

#include "base/tuning.h"
#include "program/mesh_colliders.h"
#include "program/portable.h"
#include "program/sources.h"
#include "scene/births.h"
#include "shaders/shared.h"

#include <math.h>

enum {
    MEBIBYTE = 1024 * 1024,
    MOST_UNIFORM_BYTES = 65536,
    MOST_MOVING_TABLE_BYTES = 16 * MEBIBYTE,
    MOST_SLICE_BYTES = 1024 * MEBIBYTE,
    GROWING_SLICE_BYTES = 128 * MEBIBYTE, /* memory follows the living in units of this... */
    GROWING_SLICES = 64,     /* ...or of a large GPU's over this, where fewer compact sooner */
    ROW_ALIGNMENT = 32,      /* so that every column starts on a cache line */
    FEW_ATTRACTORS = 16,     /* their loop is unrolled whole */
    CACHED_ATTRACTORS = 128, /* what a GPU's nearest constant cache holds */
    CPU_BUSY_ROWS = 4096,
    GPU_BUSY_ROWS = 1000 * 1000,
    MOST_ONE_GROUP_ROWS = 256, /* beyond this, more processors gain more than barriers save */
    SWEEP_GROUP_SIZE = 1024,
    QUEUED_INVOCATIONS = 256,   /* that a processor must still have when rows wait in queues */
    GUESSED_ROWS = 1024 * 1024, /* of a scene that spawns; only the speed depends on it */
    SPAWNED_SLICES = 4,         /* that kernels can read in such a scene, at least */
    MOST_QUEUED_ROWS = 32,
    USUAL_TABLE_STEPS = 64,
    MOST_BIRTH_RUNS = 4096,
    MOST_BIRTH_ROWS = 4 * 1024 * 1024,
    MOST_PAYLOAD_WORDS = 4 * 1024 * 1024,
};

uint64_t plan_foreseen_rows(const Program *program, uint32_t shard_count) {
    /* Deaths may leave one shard more than its share, which then takes another slice. */
    return size_divide_up(births_peak_rows(program->scene, program->features.fixed_lives),
                          shard_count);
}

uint32_t plan_tuned(const char *name, uint64_t usual, uint64_t most) {
    return (uint32_t)size_max(1, size_min(tuning_get(name, usual), most));
}

/* On a GPU several particles share each fetch of an attractor, if there are enough to fill it. */
static bool shares_fetches(const Program *program, const GpuInfo *device, uint64_t rows) {
    return device->kind != GPU_CPU && program->features.field && rows >= GPU_BUSY_ROWS &&
           program->scene->kernel_count == 0 && program->scene->collider_count == 0 &&
           !program->pulls[PULL_FIELD].used && !program->features.grids;
}

/* These numbers won a search on an H100 and on lavapipe, which pays for each group, and
 * for a group's idle invocations as for its busy ones. */
static void choose_shape(const Program *program, const GpuInfo *device, uint64_t rows,
                         ShaderOptions *options) {
    uint32_t attractors = program->scene->attractor_count;
    bool cpu = device->kind == GPU_CPU, fast = program->scene->math == MATH_FAST;
    bool few = attractors <= FEW_ATTRACTORS;
    uint32_t group_size = !cpu ? 128 : rows < CPU_BUSY_ROWS ? 32 : 512, particles = 1;
    if (shares_fetches(program, device, rows)) {
        particles = few ? 1 + (fast || scene_keeps_pairs(program->scene)) : fast ? 5 : 2;
        if (fast && !few && attractors <= CACHED_ATTRACTORS)
            group_size = (uint32_t)size_max(device->limits.subgroup_size, 32);
    }
    /* Walks of a mesh differ in length, and a group holds its registers until the longest ends. */
    if (!cpu && mesh_colliders_count(program->scene) > 0)
        group_size = (uint32_t)size_max(device->limits.subgroup_size, 32);
    /* Each group copies the attractors to its shared memory, so there should be few groups. */
    if (!cpu && fast && program->scene->kernel_count > 0 && attractors > CACHED_ATTRACTORS &&
        rows >= GPU_BUSY_ROWS)
        group_size = 512;
    /* A large group keeps its invocations together in a sweep of the rows, so they share its
     * misses. */
    if (!cpu && program->stages.sweep &&
        rows >= (uint64_t)SWEEP_GROUP_SIZE * device->limits.processors)
        group_size = SWEEP_GROUP_SIZE;
    options->group_size = plan_tuned("group_size", group_size, device->limits.group_size);
    /* Under the adaptive integrator each particle is at an instant of its own, and among neighbours
     * at a place of its own. */
    uint32_t most =
        program->scene->integrator == INTEGRATOR_ADAPTIVE || program->features.grids ? 1 : 8;
    options->particles = plan_tuned("particles_per_thread", particles, most);
    uint64_t queued =
        cpu ? 0 : size_min(rows / QUEUED_INVOCATIONS / device->limits.processors, MOST_QUEUED_ROWS);
    options->queued_rows = (uint32_t)size_min(tuning_get("queued_rows", queued), 1024);
    /* Exact powers are long, and more of them would overflow a GPU's instruction cache. */
    uint32_t unroll = cpu ? 8 : !fast && program->features.falloff < 0 ? 4 : 16;
    options->unroll = plan_tuned("unroll", few ? attractors : unroll, 1024);
}

static bool gpu_gains_by_sharing(const Program *program) {
    const Scene *scene = program->scene;
    uint64_t count = scene->attractor_count;
    if (scene->math == MATH_FAST)
        return count > CACHED_ATTRACTORS;
    if (scene->kernel_count == 0)
        return count > FEW_ATTRACTORS;
    return count > 0 && count <= CACHED_ATTRACTORS && !program->attractors.varies;
}

static uint32_t choose_store(const Program *program, const GpuInfo *device, bool fits_uniform) {
    const Scene *scene = program->scene;
    uint64_t count = scene->attractor_count;
    uint64_t store = LS_STORE_UNIFORM;
    if (program->pulls[PULL_FIELD].used)
        return LS_STORE_STORAGE;
    /* On lavapipe, which is the driver that caps loops, each load costs a branch. SwiftShader
     * unrolls nothing, so it cannot keep an array in registers. */
    bool unrolls = device->limits.loop_iterations > 0;
    if (device->kind == GPU_CPU)
        store = unrolls && count <= FEW_ATTRACTORS && scene->kernel_count == 0 ? LS_STORE_PRIVATE
                                                                               : store;
    else if (gpu_gains_by_sharing(program))
        store = LS_STORE_SHARED;
    store = tuning_get("attractor_store", store);
    bool still = !program->attractors.varies && count > 0;
    if (store == LS_STORE_SHARED)
        return still && count * VECTOR_BYTES <= device->limits.shared_bytes ? LS_STORE_SHARED
                                                                            : LS_STORE_STORAGE;
    if (store == LS_STORE_STORAGE || !fits_uniform)
        return LS_STORE_STORAGE;
    return store == LS_STORE_PRIVATE && still ? LS_STORE_PRIVATE : LS_STORE_UNIFORM;
}

/* The length of the attractors' table is part of the shader, so it comes in few sizes, which sweeps
 * can share. */
static uint64_t table_steps_wanted(const Scene *scene) {
    return scene->time.substeps <= USUAL_TABLE_STEPS ? USUAL_TABLE_STEPS : INT32_MAX;
}

static Status choose_tables(const Program *program, const GpuInfo *device, ShaderOptions *options,
                            Error *error) {
    const ConstantTable *constants = &program->constants;
    uint64_t uniform = size_min(device->limits.uniform_bytes, MOST_UNIFORM_BYTES) / VECTOR_BYTES;
    uint64_t storage = device->limits.storage_bytes / VECTOR_BYTES;
    uint64_t attractors = program_attractor_vectors(program, 1);
    if (program_constant_vectors(program, 1) > uniform || attractors > storage)
        return error_set(error, STATUS_DEVICE, "%s: %s has no room for the scene's %s; use fewer",
                         program->scene->path, device->name,
                         attractors > storage ? "attractors" : "uniforms, forces and colliders");

    options->attractor_store = choose_store(program, device, attractors <= uniform);
    /* A uniform buffer's length is in every shader that binds it. With one length, scenes that
     * differ in their forces and colliders still share the shaders that read none of those. */
    options->constant_room = (uint32_t)uniform;

    uint64_t steps = program_tables_vary(program) ? table_steps_wanted(program->scene) : 1;
    uint64_t room = options->attractor_store == LS_STORE_UNIFORM
                        ? uniform
                        : size_min(storage, MOST_MOVING_TABLE_BYTES / VECTOR_BYTES);
    if (constants->varies)
        steps = size_min(steps, (uniform - constants->ramp_stops) / constants->vectors /
                                    program_moments(program));
    if (program->attractors.varies)
        steps = size_min(steps, room / attractors);
    options->table_steps = (uint32_t)size_max(steps, 1);
    return STATUS_OK;
}

static void choose_cuts(const GpuInfo *device, ShaderOptions *options) {
    uint32_t cap = device->limits.loop_iterations;
    options->loop_budget = cap > 0 ? (uint32_t)size_max(cap / 8 * 7, 1) : 0;
    options->texels = device->binds_texels;
    options->piece_attractors = (uint32_t)size_min(tuning_get("field_slice", 0), UINT32_MAX);
    options->cuts = (Cuts)size_min(tuning_get("staged", CUTS_WHERE_NEEDED), CUTS_EVERYWHERE);
}

static void choose_births(const Program *program, const GpuInfo *device, ShaderOptions *options) {
    const Scene *scene = program->scene;
    uint64_t room = device->limits.storage_bytes / sizeof(uint32_t) / 2;
    uint64_t runs = size_min((uint64_t)scene->time.substeps * scene->source_count, MOST_BIRTH_RUNS);
    options->birth_runs = (uint32_t)size_max(1, size_min(runs, room / LS_RUN_WORDS));
    double words = 0; /* of a frame's births */
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        words += ((double)source->count + source->rate / scene->time.fps + 1) *
                 sources_payload_words(scene, source);
    }
    options->payload_words = (uint32_t)fmin(words, (double)size_min(MOST_PAYLOAD_WORDS, room));
}

static uint64_t most_slice_rows(const Program *program, const Resources *resources,
                                uint64_t binding_bytes, uint64_t gpu_bytes) {
    uint64_t widest = sizeof(uint32_t);
    for (uint32_t i = 0; i < RESOURCE_COUNT; i++)
        if (resources->items[i].kind < RESOURCE_WHOLE)
            widest = size_max(widest, resources->items[i].bytes);
    bool grows = program->features.late_births || program->features.deaths;
    if (program->features.grids) /* only within one slice can rows be taken in the grid's order */
        return binding_bytes / widest;
    uint64_t unit = grows ? size_max(GROWING_SLICE_BYTES, gpu_bytes / GROWING_SLICES) : UINT64_MAX;
    return size_min(size_min(unit, MOST_SLICE_BYTES), binding_bytes) / widest;
}

static void make_schedule(const Program *program, const ShaderOptions *options, Plan *plan) {
    schedule_make(program, options, &plan->schedule);
    plan->resources = resources_list(program, &plan->schedule);
}

/* Rows stay where they are when a run falls back, so slices suit the widest rows that it can have.
 */
static uint32_t choose_capacity(const Program *program, const GpuInfo *device,
                                ShaderOptions options, Plan *plan) {
    options.fallbacks = (program->scene->kernel_count > 0 ? FALLBACK_COUPLED : 0) |
                        (program_may_loop_long(program) ? FALLBACK_SPLIT_KERNELS : 0);
    make_schedule(program, &options, plan);
    uint64_t most = most_slice_rows(program, &plan->resources, device->limits.storage_bytes,
                                    device->kind == GPU_DISCRETE ? device->limits.memory : 0);
    most = plan_tuned("slice_rows", most / ROW_ALIGNMENT * ROW_ALIGNMENT, most);
    if (program->features.spawns)
        return (uint32_t)most;
    uint64_t slices = size_max(size_divide_up(plan->peak_rows, most), 1);
    /* Equal slices, so that the last is not mostly empty. */
    uint64_t even = size_round_up(size_divide_up(plan->peak_rows, slices), ROW_ALIGNMENT);
    return (uint32_t)size_min(even > 0 ? even : ROW_ALIGNMENT, most);
}

/* Needs the schedule that choose_capacity made, which publishes all that kernels may read. */
static void choose_coupling(const Program *program, const GpuInfo *device, const Plan *plan,
                            ShaderOptions *options) {
    const GpuLimits *limits = &device->limits;
    uint64_t taken = MAX_OWN_STORAGE_BINDINGS + (pulls_any(program) ? MAX_PULL_BINDINGS : 0) +
                     (program->features.grids ? MAX_GRID_BINDINGS : 0) +
                     (program->features.spawns ? MAX_EVENT_BINDINGS : 0) +
                     (program->props.count > 0 ? PROP_ARRAY_COUNT : 0);
    uint64_t bindings = size_min(limits->storage_buffers, MAX_BINDINGS - 1);
    uint64_t bindable = bindings > taken ? bindings - taken : 0;
    uint64_t slices = size_divide_up(plan->peak_rows, plan->capacity);
    if (program->features.spawns && !program->features.grids)
        slices = size_max(slices, SPAWNED_SLICES);
    options->slice_count = (uint32_t)size_max(size_min(slices, bindable), 1);

    /* The exact-math rewrite refuses pointers. */
    options->addresses = device->gives_addresses && program->scene->math == MATH_FAST;
    options->sorts_rows = slices <= 1 && tuning_get("sorted_rows", true);

    /* A CPU driver emulates a barrier between its vectors slowly. */
    uint64_t most = tuning_get("one_group_rows", device->kind == GPU_CPU ? limits->subgroup_size
                                                                         : MOST_ONE_GROUP_ROWS);
    uint64_t group_size =
        size_round_up(size_max(plan->peak_rows, 1), size_max(limits->subgroup_size, 1));
    uint64_t shared =
        group_size * size_round_up(plan->schedule.published.words + 1, 4) * sizeof(uint32_t) +
        (program->features.nbody ? group_size * 2 * VECTOR_BYTES : 0);
    if (program->features.spawns || plan->peak_rows > size_min(most, plan->capacity) ||
        group_size > limits->group_size || shared > limits->shared_bytes ||
        program->features.grids || options->attractor_store == LS_STORE_SHARED)
        return;
    options->one_group = true;
    options->group_size = (uint32_t)group_size;
    options->particles = 1;
}

/* Names the largest, if that is a volume or an image. */
static Status check_voxels(const Program *program, const GpuInfo *device, Error *error) {
    const Props *props = &program->props;
    uint64_t bytes = props->vectors[PROP_VERTICES] * VECTOR_BYTES, most = 0;
    uint64_t limit = size_min(device->limits.storage_bytes, device->limits.memory);
    const Prop *largest = NULL;
    for (const Prop *prop = props->items; prop < props->items + props->count; prop++)
        if (prop->slots * prop->room[PROP_VERTICES] > most) {
            most = prop->slots * prop->room[PROP_VERTICES];
            largest = prop;
        }
    if (bytes <= limit || !largest || !clip_has_voxels(largest->input->clip))
        return STATUS_OK;
    return error_set(error, STATUS_DEVICE,
                     "%s: takes %s on the device%s, all inputs take %s, and %s can bind %s; "
                     "resample it, or crop it",
                     largest->input->file, text_size_label(most * VECTOR_BYTES).string,
                     largest->slots > 1 ? " for two frames" : "", text_size_label(bytes).string,
                     device->name, text_size_label(limit).string);
}

static Status check_resources(const Program *program, const GpuInfo *device, const Plan *plan,
                              Error *error) {
    if (program->props.count > 0)
        TRY(check_voxels(program, device, error));
    for (uint32_t i = RESOURCE_POINTS; i < RESOURCE_COUNT; i++) {
        const Resource *resource = &plan->resources.items[i];
        if (resource->bytes > device->limits.storage_bytes)
            return error_set(
                error, STATUS_DEVICE, "%s: the scene's %s take %s, and %s can bind %s; use fewer",
                program->scene->path, resource->name, text_size_label(resource->bytes).string,
                device->name, text_size_label(device->limits.storage_bytes).string);
    }
    return STATUS_OK;
}

static void choose_batches(const GpuInfo *device, Plan *plan) {
    const Schedule *schedule = &plan->schedule;
    bool cpu = device->kind == GPU_CPU;
    plan->busy_rows = cpu ? CPU_BUSY_ROWS : GPU_BUSY_ROWS;
    plan->first_budget = cpu ? 1e8 : device->kind == GPU_DISCRETE ? 4e10 : 2e9;
    plan->dispatch_steps =
        plan_tuned("steps_per_dispatch", schedule->most_steps, schedule->most_steps);
    plan->dispatch_groups = device->limits.groups;

    uint64_t groups =
        (uint64_t)(plan->first_budget / (schedule->birth.cost + 1)) / schedule->options.group_size;
    groups = size_min(size_max(groups, 1), plan->dispatch_groups);
    plan->birth_rows = (uint32_t)size_min(groups * schedule->options.group_size, MOST_BIRTH_ROWS);

    uint64_t rows = resources_row_bytes(&plan->resources, plan->peak_rows, plan->capacity);
    uint64_t memory = device->kind == GPU_INTEGRATED
                          ? size_min(device->limits.memory, device->limits.host_memory)
                          : device->limits.memory;
    uint64_t spare = memory - size_min(memory, rows);
    plan->snapshot_bytes =
        tuning_get("snapshot_bytes", size_min(spare / 8, (cpu ? 256ULL : 8192ULL) * MEBIBYTE));
}

Status plan_make(const Program *program, const GpuInfo *device, uint32_t shard_count,
                 Fallbacks fallbacks, Plan *plan, Error *error) {
    ShaderOptions options = {.fallbacks = fallbacks, .sharded = shard_count > 1};
    plan->peak_rows = size_max(plan_foreseen_rows(program, shard_count),
                               program->features.spawns ? GUESSED_ROWS : 0);
    choose_shape(program, device, plan->peak_rows, &options);
    TRY(choose_tables(program, device, &options, error));
    choose_cuts(device, &options);
    choose_births(program, device, &options);
    plan_pulls(program, device, plan->peak_rows, &options);
    plan->capacity = choose_capacity(program, device, options, plan);
    if (program_is_coupled(program, options.sharded, fallbacks) || program->features.nbody)
        choose_coupling(program, device, plan, &options);
    make_schedule(program, &options, plan);
    choose_batches(device, plan);
    return check_resources(program, device, plan, error);
}

uint64_t plan_row_bytes(const Program *program, uint32_t shard_count) {
    uint64_t rows = plan_foreseen_rows(program, shard_count);
    Schedule schedule;
    portable_schedule(program, shard_count > 1, &schedule);
    Resources resources = resources_list(program, &schedule);
    uint64_t most = most_slice_rows(program, &resources, UINT64_MAX, 0);
    uint64_t capacity = size_divide_up(rows, size_max(size_divide_up(rows, most), 1));
    return resources_row_bytes(&resources, rows, capacity);
}
