#include "sim/sim.h"

#include "base/clock.h"
#include "frame/width.h"
#include "program/mesh_colliders.h"
#include "scene/births.h"
#include "sim/measure.h"
#include "sim/restore.h"
#include "sim/rows.h"
#include "sim/selftest.h"
#include "sim/snapshots.h"
#include "sim/stepper.h"
#include "sim/watch.h"

struct Sim {
    SimOptions options;
    Engine engine;
    Tables tables;
    Emitter emitter;
    Spawner spawner;
    Stepper stepper;
    Watch watch;
    Snapshots *snapshots;
    Diagnostics diagnostics;                 /* of the present frame */
    Fallbacks found;                         /* so far, perhaps at a later frame than the present */
    int32_t fallback_frames[FALLBACK_COUNT]; /* from which each of those holds */
    double simulate_seconds, snapshot_seconds;
};

static Status loops_error(const Sim *sim, Error *error) {
    const GpuInfo *device = gpu_info(sim->engine.gpu);
    const Scene *scene = sim->engine.program->scene;
    return error_set(error, STATUS_DEVICE,
                     "%s: %s needs more than the %u loop iterations that %s (lavapipe) allows one "
                     "particle at a time; use a GPU or another driver, or shorten the loops%s",
                     scene->kernel_count == 1 ? scene->kernels[0].path : scene->path,
                     scene->kernel_count > 0 ? "a kernel" : "a step",
                     device->limits.loop_iterations, device->name,
                     mesh_colliders_count(scene) > 0
                         ? "; a mesh collider's are shorter with more substeps or fewer triangles"
                         : "");
}

static Status measure(Sim *sim, Error *error) {
    TRY(measure_frame(&sim->stepper, &sim->diagnostics, error));
    return sim->stepper.dispatcher.report == REPORTED_NOTHING ? STATUS_OK : loops_error(sim, error);
}

static Status go_to_origin(Sim *sim, Error *error) {
    Engine *engine = &sim->engine;
    dispatcher_reset(&sim->stepper.dispatcher);
    const Timeline *time = &engine->program->scene->time;
    engine->state = (RunState){.frame = time->start - time->preroll};
    TRY(sim->options.origin.columns ? restore_run(engine, &sim->options.origin, error)
                                    : stepper_populate(&sim->stepper, error));
    const Features *has = &engine->program->features;
    if (has->deaths && has->kernels_with[KERNEL_BIRTH] > 0)
        TRY(rows_remove_dead(engine, error));
    TRY(rows_check_limit(engine, 0, engine->state.frame, error));
    return measure(sim, error);
}

static Status make_plan(Sim *sim, Fallbacks fallbacks, Error *error) {
    Engine *engine = &sim->engine;
    if (engine->shard_count > 1)
        TRY(program_check_shardable(engine->program, fallbacks, NULL, error));
    return plan_make(engine->program, gpu_info(engine->gpu), engine->shard_count, fallbacks,
                     &engine->plan, error);
}

/* The driver compiles each shader while the next is being translated. */
static Status compile(Sim *sim, Error *error) {
    double started = clock_seconds();
    Status status = dispatcher_compile(&sim->stepper.dispatcher, error);
    if (status == STATUS_OK)
        status = emitter_compile(&sim->emitter, error);
    if (status == STATUS_OK)
        status = gpu_finish(sim->engine.gpu, error);
    sim->engine.compile_seconds += clock_seconds() - started;
    return status;
}

static Status compile_for_ways(void *sim, Error *error) {
    return compile(sim, error);
}

static Status compile_exact(Sim *sim, Error *error) {
    Engine *engine = &sim->engine;
    double started = clock_seconds();
    Status status =
        selftest_require_beside(engine->gpu, &engine->ways, compile_for_ways, sim, error);
    engine->compile_seconds = clock_seconds() - started;
    return status;
}

/* So that a scene which cannot even begin does not first wait for its shaders. */
static Status check_opening_room(const Engine *engine, Error *error) {
    const Scene *scene = engine->program->scene;
    const Plan *plan = &engine->plan;
    uint64_t births = births_total_before(scene, births_first_step(&scene->time));
    uint64_t rows = size_min(births / engine->shard_count, plan->peak_rows);
    if (rows < plan->capacity)
        return STATUS_OK;
    return buffers_check_room(engine->program, plan, gpu_info(engine->gpu), rows, plan->capacity,
                              error);
}

static Status set_up(Sim *sim, Error *error) {
    Engine *engine = &sim->engine;
    TRY(make_plan(sim, sim->options.origin.columns ? sim->options.origin.state.fallbacks : 0,
                  error));
    if (!sim->options.origin.columns)
        TRY(check_opening_room(engine, error));
    bool exact = engine->program->scene->math == MATH_EXACT;
    TRY(exact ? compile_exact(sim, error) : compile(sim, error));
    TRY(parallel_create(engine->gpu, &engine->parallel, error));
    TRY(buffers_init(&engine->buffers, error));
    TRY(tables_init(&sim->tables, error));
    TRY(snapshots_create(engine, sim->options.snapshots, sim->options.reporter, &sim->snapshots,
                         error));
    TRY(emitter_init(&sim->emitter, error));
    TRY(tables_send_attractors_meshes(&sim->tables, error));
    TRY(emitter_sample_attractors(&sim->emitter, sim->tables.attractor_offsets, error));
    tables_send_still_attractors(&sim->tables);
    TRY(watch_init(&sim->watch, &sim->stepper, sim->options.reporter, error));
    return go_to_origin(sim, error);
}

Status sim_create(const SimOptions *options, Sim **created, Error *error) {
    Sim *sim = *created = memory_allocate(1, sizeof(Sim));
    if (!sim)
        return error_memory(error);
    Engine *engine = &sim->engine;
    sim->options = *options;
    engine->gpu = options->gpu;
    engine->program = options->program;
    engine->shard = options->shard_count > 0 ? options->shard : 0;
    engine->shard_count = options->shard_count > 0 ? options->shard_count : 1;
    engine->buffers = (Buffers){engine->gpu, engine->program, &engine->plan};
    sim->tables.engine = sim->emitter.engine = sim->stepper.engine = engine;
    sim->stepper.dispatcher.engine = engine;
    sim->stepper.dispatcher.crowding.reporter = options->reporter;
    sim->stepper.tables = &sim->tables;
    sim->stepper.emitter = sim->spawner.emitter = &sim->emitter;
    sim->stepper.spawner = engine->program->features.spawns ? &sim->spawner : NULL;
    Status status = set_up(sim, error);
    if (status != STATUS_OK) {
        sim_destroy(sim);
        *created = NULL;
    }
    return status;
}

void sim_destroy(Sim *sim) {
    if (!sim)
        return;
    snapshots_destroy(sim->snapshots);
    dispatcher_release(&sim->stepper.dispatcher);
    emitter_release(&sim->emitter);
    tables_release(&sim->tables);
    buffers_release(&sim->engine.buffers);
    parallel_destroy(sim->engine.parallel);
    watch_release(&sim->watch);
    memory_free(sim);
}

int32_t sim_frame(const Sim *sim) {
    return sim->engine.state.frame;
}

/* The next way to try, or 0 if there is none. */
static Fallbacks choose_fallback(const Sim *sim) {
    const Engine *engine = &sim->engine;
    Fallbacks wanted = sim->stepper.dispatcher.report == REPORTED_FOREIGN_READ ? FALLBACK_COUPLED
                       : engine->plan.dispatch_steps > 1        ? FALLBACK_SINGLE_STEPS
                       : program_may_loop_long(engine->program) ? FALLBACK_SPLIT_KERNELS
                                                                : 0;
    return wanted & ~engine->state.fallbacks;
}

/* In fast math another shader could round the earlier frames otherwise, and those are written
 * already. So there a fallback holds only from the frame that needs it. */
static Status fall_back(Sim *sim, Error *error) {
    const Engine *engine = &sim->engine;
    if (sim->stepper.dispatcher.report == REPORTED_EVENTS_SPILLED)
        return go_to_origin(sim, error);
    Fallbacks fallback = choose_fallback(sim);
    if (fallback == 0)
        return loops_error(sim, error);
    bool at_once = engine->program->scene->math == MATH_EXACT || fallback == FALLBACK_SINGLE_STEPS;
    sim->found |= fallback;
    sim->fallback_frames[__builtin_ctz(fallback)] = at_once ? INT32_MIN : engine->state.frame;
    return go_to_origin(sim, error);
}

static Status take_up_fallbacks(Sim *sim, Error *error) {
    Engine *engine = &sim->engine;
    for (int i = 0; i < FALLBACK_COUNT; i++)
        if (sim->fallback_frames[i] <= engine->state.frame)
            engine->state.fallbacks |= sim->found & 1U << i;
    if (engine->state.fallbacks == engine->plan.schedule.options.fallbacks)
        return STATUS_OK;
    TRY(make_plan(sim, engine->state.fallbacks, error));
    buffers_drop_temporary(&engine->buffers);
    TRY(buffers_reserve(&engine->buffers, engine->state.rows, error));
    return compile(sim, error);
}

static Status reach(Sim *sim, int32_t goal, Error *error) {
    Engine *engine = &sim->engine;
    while (engine->state.frame < goal) {
        TRY(take_up_fallbacks(sim, error));
        watch_begin_frame(&sim->watch);
        TRY(stepper_take_frame(&sim->stepper, error));
        if (sim->stepper.dispatcher.report != REPORTED_NOTHING) {
            TRY(fall_back(sim, error));
            continue;
        }
        watch_end_steps(&sim->watch);
        if (engine->program->features.deaths)
            TRY(rows_remove_dead(engine, error));
        engine->state.frame++;
        TRY(rows_check_limit(engine, 0, engine->state.frame, error));
        TRY(watch_end_frame(&sim->watch, error));
        TRY(measure(sim, error));
    }
    return STATUS_OK;
}

Status sim_advance(Sim *sim, Error *error) {
    snapshots_wait_for_rows(sim->snapshots);
    double busy = gpu_busy_seconds(sim->engine.gpu);
    Status status = reach(sim, sim_frame(sim) + 1, error);
    sim->simulate_seconds += gpu_busy_seconds(sim->engine.gpu) - busy;
    if (status == STATUS_NOT_FINITE) /* a warning may well name the cause */
        (void)sim_conclude(sim, &(Error){0});
    return status;
}

Status sim_conclude(Sim *sim, Error *error) {
    double busy = gpu_busy_seconds(sim->engine.gpu);
    Status status = watch_conclude(&sim->watch, error);
    if (status == STATUS_OK)
        status = gpu_finish(sim->engine.gpu, error);
    sim->simulate_seconds += gpu_busy_seconds(sim->engine.gpu) - busy;
    return status == STATUS_OK ? snapshots_settle(sim->snapshots, error) : status;
}

static Status take(Sim *sim, SnapshotRequest *request, bool bounds, FrameSource **snapshot,
                   Error *error) {
    const Timeline *time = &sim->engine.program->scene->time;
    request->info.number = sim_frame(sim);
    request->info.time = ((double)sim_frame(sim) - time->start) / time->fps;
    request->info.count = sim->engine.state.rows;
    double busy = gpu_busy_seconds(sim->engine.gpu);
    Status status = snapshots_take(sim->snapshots, request, snapshot, error);
    if (status == STATUS_OK && bounds && frame_find(&(*snapshot)->info, "P") >= 0)
        status = rows_bound(&sim->engine, &(*snapshot)->info.bounds, error);
    if (status == STATUS_OK)
        status = gpu_finish(sim->engine.gpu, error);
    sim->snapshot_seconds += gpu_busy_seconds(sim->engine.gpu) - busy;
    if (status != STATUS_OK) {
        sim_release_snapshot(*snapshot);
        *snapshot = NULL;
    }
    return status;
}

static void request_attribute(SnapshotRequest *request, Attribute attribute, Slot slot) {
    request->slots[request->info.attribute_count] = slot;
    request->info.attributes[request->info.attribute_count++] = attribute;
}

Status sim_snapshot(Sim *sim, const SimPacking *packing, FrameSource **snapshot, Error *error) {
    const Layout *layout = &sim->engine.program->layout;
    SnapshotRequest request = {.packing = packing};
    const Scene *scene = sim->engine.program->scene;
    for (size_t i = 0; i < layout->output.attribute_count; i++)
        request_attribute(&request, layout->output.attributes[i], layout->output_slots[i]);
    width_narrow_types(&request.info);
    for (size_t i = 0; i < layout->output.attribute_count; i++) {
        if (layout->output.attributes[i].type != ATTRIBUTE_DVEC3)
            continue;
        Slot low = slot_low_part(layout->output_slots[i]);
        request_attribute(&request, slot_info(scene, low).attribute, low);
    }
    request.info.diagnostics = sim->diagnostics;
    if (frame_find(&request.info, "id") < 0)
        request_attribute(&request, BUILTIN_ATTRIBUTES[BUILTIN_ID], SLOT_ID);
    return take(sim, &request, sim->options.bounds, snapshot, error);
}

Status sim_save(Sim *sim, SavedRun *saved, Error *error) {
    const Program *program = sim->engine.program;
    const Columns *state = &program->layout.state;
    SnapshotRequest request = {.in_place = true};
    for (const Column *column = state->items; column < state->items + state->count; column++)
        request_attribute(&request, slot_info(program->scene, column->slot).attribute,
                          column->slot);
    saved->state = sim->engine.state;
    return take(sim, &request, false, &saved->columns, error);
}

void sim_expect_snapshots(Sim *sim, uint64_t frames) {
    snapshots_expect(sim->snapshots, frames);
}

void sim_drain_snapshots(Sim *sim) {
    snapshots_drain(sim->snapshots);
}

SimTotals sim_totals(Sim *sim) {
    const Schedule *schedule = &sim->engine.plan.schedule;
    SimTotals totals = {
        .compile = sim->engine.compile_seconds + parallel_compile_seconds(sim->engine.parallel),
        .simulate = sim->simulate_seconds,
        .longest_submission = gpu_longest_submission(sim->engine.gpu),
        .particle_steps = sim->stepper.particle_steps,
        .pairs = sim->stepper.pairs,
        .device_bytes = sim->engine.buffers.peak_bytes + spawner_bytes(&sim->spawner),
        .fused =
            schedule->pass_count == 1 && !schedule->coupled && !sim->engine.program->features.nbody,
    };
    snapshots_totals(sim->snapshots, &totals.read_back, &totals.staging_bytes);
    totals.read_back += sim->snapshot_seconds;
    return totals;
}

SimEstimate sim_estimate(const Program *program, uint32_t shard_count) {
    const Timeline *time = &program->scene->time;
    uint32_t shards = shard_count > 0 ? shard_count : 1;
    uint64_t births = births_total_before(program->scene, births_end_step(time));
    uint64_t rows = plan_foreseen_rows(program, shards);
    return (SimEstimate){.births = size_divide_up(births, shards),
                         .peak_rows = rows,
                         .spawns = program->features.spawns,
                         .device_bytes = plan_row_bytes(program, shards)};
}

Status sim_check_room(const Program *program, const GpuInfo *device, uint32_t shard_count,
                      Error *error) {
    uint32_t shards = shard_count > 0 ? shard_count : 1;
    Plan plan;
    TRY(plan_make(program, device, shards, 0, &plan, error));
    return buffers_check_room(program, &plan, device, plan_foreseen_rows(program, shards),
                              plan.capacity, error);
}

uint64_t sim_estimate_rows(const Program *program, int32_t frame) {
    return size_min(
        births_total_before(program->scene, births_step_at_frame(&program->scene->time, frame)),
        plan_foreseen_rows(program, 1));
}
