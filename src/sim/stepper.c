#include "sim/stepper.h"

#include "base/stop.h"
#include "program/adaptive.h"
#include "program/advice.h"
#include "program/events.h"
#include "scene/births.h"

#include <math.h>

enum {
    MOST_GENERATIONS = 256 /* that begin within one step */
};

static const char *preroll_note(const Scene *scene, int32_t frame) {
    return frame < scene->time.start ? " (pre-roll)" : "";
}

static Status check_tolerance(const Scene *scene, const uint32_t *status, int32_t frame,
                              Error *error) {
    if (status[LS_STATUS_INTOLERABLE] == LS_NONE)
        return STATUS_OK;
    return error_set(
        error, STATUS_NOT_FINITE,
        "%s: frame %d%s: particle %u cannot reach the tolerance of %g, with a step "
        "halved 30 times or tried in %u pieces; where it meets an attractor or another "
        "particle head on, add softening or a kill_radius; else look for a force that "
        "is NaN or erratic, or raise time.substeps or the tolerance",
        scene->path, frame, preroll_note(scene, frame), status[LS_STATUS_INTOLERABLE],
        scene->tolerance, LS_MOST_ATTEMPTS);
}

static Status check_finite(const Program *program, const uint32_t *status, int32_t frame,
                           Error *error) {
    const Scene *scene = program->scene;
    const Columns *state = &program->layout.state;
    const uint32_t *ids = status + LS_STATUS_NOT_FINITE;
    uint32_t first = 0;
    for (uint32_t i = 0; i < state->count; i++)
        first = ids[i] < ids[first] ? i : first;
    if (ids[first] == LS_NONE)
        return STATUS_OK;
    return error_set(
        error, STATUS_NOT_FINITE, "%s: frame %d%s: particle %u has NaN or infinity in %s; %s",
        scene->path, frame, preroll_note(scene, frame), ids[first],
        slot_info(scene, state->items[first].slot).shown, advice_for_not_finite(program));
}

static Status end_frame(Stepper *stepper, int32_t frame, Error *error) {
    const Program *program = stepper->engine->program;
    Dispatcher *dispatcher = &stepper->dispatcher;
    if (dispatcher->report == REPORTED_NOTHING)
        TRY(dispatcher_submit(dispatcher, error));
    if (dispatcher->report != REPORTED_NOTHING)
        return STATUS_OK;
    TRY(check_tolerance(program->scene, dispatcher->status, frame, error));
    return check_finite(program, dispatcher->status, frame, error);
}

static Status emit(Stepper *stepper, int64_t first, uint32_t steps, Error *error) {
    for (uint32_t i = 0; i < steps; i++)
        TRY(emitter_emit(stepper->emitter, first + i, i, error));
    emitter_flush(stepper->emitter);
    return STATUS_OK;
}

static bool has_orbiting_births(const Scene *scene, int64_t step) {
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        if (!value_is_zero(&source->circular_orbit) &&
            births_before(&scene->time, source, step + 1) >
                births_before(&scene->time, source, step))
            return true;
    }
    return false;
}

/* The newborn pull each other, so they are made once for their places, and again for their speeds.
 */
static Status emit_into_orbit(Stepper *stepper, int64_t step, Error *error) {
    Engine *engine = stepper->engine;
    RunState before = engine->state;
    TRY(emit(stepper, step, 1, error));
    TRY(dispatcher_run_after(&stepper->dispatcher, ROUTINE_ORBITS, step, error));
    engine->state = before;
    stepper->emitter->knows_pulls = true;
    Status status = emit(stepper, step, 1, error);
    stepper->emitter->knows_pulls = false;
    return status;
}

static Status prepare_batch(Stepper *stepper, int64_t first, uint32_t steps, Error *error) {
    const Scene *scene = stepper->engine->program->scene;
    TRY(tables_send(stepper->tables, first, steps, error));
    if (births_total_before(scene, first + steps) == births_total_before(scene, first))
        return STATUS_OK;
    if (stretch_length(stepper->engine->plan.schedule.routines[ROUTINE_ORBITS]) > 0 &&
        has_orbiting_births(scene, first))
        return emit_into_orbit(stepper, first, error);
    return emit(stepper, first, steps, error);
}

Status stepper_populate(Stepper *stepper, Error *error) {
    const Engine *engine = stepper->engine;
    int64_t step = births_step_at_frame(&engine->program->scene->time, engine->state.frame) - 1;
    TRY(prepare_batch(stepper, step, 1, error));
    return end_frame(stepper, engine->state.frame, error);
}

static Status check_reach(const Engine *engine, Error *error) {
    const Schedule *schedule = &engine->plan.schedule;
    const ShaderOptions *options = &schedule->options;
    uint64_t reach = options->one_group ? options->group_size
                                        : (uint64_t)options->slice_count * engine->buffers.capacity;
    if (!schedule->coupled || engine->state.rows <= reach)
        return STATUS_OK;
    return error_set(error, STATUS_DEVICE,
                     "%s: on %s, kernels can read among at most %llu other particles; use fewer",
                     engine->program->scene->path, gpu_info(engine->gpu)->name,
                     (unsigned long long)reach);
}

static void count_work(Stepper *stepper, uint32_t steps) {
    const Program *program = stepper->engine->program;
    const Schedule *schedule = &stepper->engine->plan.schedule;
    double rows = (double)stepper->engine->state.rows, partners = 0;
    bool adaptive = program->scene->integrator == INTEGRATOR_ADAPTIVE; /* which may take more */
    double evaluations =
        adaptive ? adaptive_evaluations(program->scene) : program->features.evaluations;
    const PullMethod *nbody = &program->pulls[PULL_NBODY];
    bool sums_field = program->features.field && !program->pulls[PULL_FIELD].used;
    if (sums_field || program->scene->kernel_count > 0)
        partners = evaluations * program->scene->attractor_count;
    if (nbody->used && !nbody->tree)
        partners += evaluations * fmin(nbody->bodies, rows);
    for (uint32_t i = 0; i < schedule->pass_count; i++)
        partners += rows * schedule->passes[i].sweeps;
    stepper->particle_steps += rows * steps;
    stepper->pairs += rows * steps * partners;
}

/* The rows from `first_row` on have just been born, and take what is left of their step. */
static Status catch_up(Stepper *stepper, uint64_t first_row, struct LsPush push, Error *error) {
    tables_recount_rows(stepper->tables);
    push.capacity = stepper->engine->buffers.capacity;
    stepper->dispatcher.first_row = first_row;
    Status status = dispatcher_run_step(&stepper->dispatcher, push, error);
    stepper->dispatcher.first_row = 0;
    return status;
}

static Status raise_children(Stepper *stepper, struct LsPush push, Error *error) {
    const Engine *engine = stepper->engine;
    const Scene *scene = engine->program->scene;
    for (int generation = 0; generation < MOST_GENERATIONS; generation++) {
        uint64_t rows = engine->state.rows;
        TRY(spawner_give_birth(stepper->spawner, &stepper->dispatcher, push.first_step, error));
        if (engine->state.rows == rows || !events_let_children_catch_up(engine->program))
            return STATUS_OK;
        bool may_spawn = events_have_generations(scene);
        if (may_spawn)
            TRY(spawner_prepare(stepper->spawner, error));
        TRY(catch_up(stepper, rows, push, error));
        if (!may_spawn)
            return STATUS_OK;
    }
    return error_set(
        error, STATUS_NOT_FINITE,
        "%s: frame %d%s: more than %d generations are born within one step; look for "
        "children that die or collide as soon as they are born, or raise time.substeps",
        scene->path, engine->state.frame + 1, preroll_note(scene, engine->state.frame + 1),
        MOST_GENERATIONS);
}

static Status take_batch(Stepper *stepper, int64_t first, uint32_t steps, bool ends_frame,
                         Error *error) {
    const Engine *engine = stepper->engine;
    TRY(check_reach(engine, error));
    struct LsPush push = engine_push(engine);
    push.first_step = (int32_t)first;
    push.step_count = steps;
    push.ends_frame = ends_frame;
    if (stepper->spawner)
        TRY(spawner_prepare(stepper->spawner, error));
    TRY(dispatcher_run_step(&stepper->dispatcher, push, error));
    count_work(stepper, steps);
    return stepper->spawner ? raise_children(stepper, push, error) : STATUS_OK;
}

static uint32_t choose_steps(const Stepper *stepper, int64_t step, int64_t end) {
    const Engine *engine = stepper->engine;
    const Plan *plan = &engine->plan;
    const Scene *scene = engine->program->scene;
    uint64_t rows =
        engine->state.rows + births_total_before(scene, end) - births_total_before(scene, step);
    double most = (double)size_min((uint64_t)(end - step), plan->dispatch_steps);
    double steps = fmax(1, fmin(dispatcher_affordable_steps(&stepper->dispatcher, rows), most));
    return feeder_affordable_steps(stepper->tables->feeder, &scene->time, step, (uint32_t)steps);
}

static Status record_steps(Stepper *stepper, int64_t first, int64_t end, Error *error) {
    dispatcher_begin_steps(&stepper->dispatcher);
    for (int64_t step = first; step < end && stepper->dispatcher.report == REPORTED_NOTHING;) {
        uint32_t steps = choose_steps(stepper, step, end);
        TRY(prepare_batch(stepper, step, steps, error));
        TRY(take_batch(stepper, step, steps, step + steps == end, error));
        step += steps;
        if (stop_overdue())
            return stop_error(error);
    }
    if (stepper->sample && stepper->dispatcher.report == REPORTED_NOTHING)
        sample_fetch(stepper->sample, stepper->engine);
    return STATUS_OK;
}

Status stepper_take_frame(Stepper *stepper, Error *error) {
    const Timeline *time = &stepper->engine->program->scene->time;
    int32_t frame = stepper->engine->state.frame + 1;
    int64_t end = births_step_at_frame(time, frame);
    TRY(record_steps(stepper, end - time->substeps, end, error));
    return end_frame(stepper, frame, error);
}

Status stepper_take_steps(Stepper *stepper, int64_t first, int64_t end, Error *error) {
    TRY(record_steps(stepper, first, end, error));
    return dispatcher_submit(&stepper->dispatcher, error);
}
