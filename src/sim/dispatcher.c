#include "sim/dispatcher.h"

#include "base/stop.h"
#include "program/adaptive.h"
#include "scene/pack.h"
#include "sim/index.h"

#include <math.h>

static double row_cost(const Engine *engine, const Pass *pass, uint64_t rows) {
    double cost = pass->cost / pass_pieces(pass) + SWEPT_ROW_COST * pass->sweeps * (double)rows;
    if (pass->kind == PASS_PULL && !engine->program->pulls[pass->pull].tree)
        cost = fmin(cost, (double)rows + 1);
    return engine->program->scene->math == MATH_EXACT ? 2 * cost : cost;
}

/* These take no longer than one group. */
static uint64_t least_rows(const Engine *engine, const Pass *pass) {
    return (uint64_t)pass->group_rows * gpu_info(engine->gpu)->limits.processors;
}

static void start_pace(Dispatcher *dispatcher) {
    const Engine *engine = dispatcher->engine;
    const Schedule *schedule = &engine->plan.schedule;
    Pace *pace = &dispatcher->pace;
    pace->count = schedule_all_passes(schedule);
    pace->hides_latency = gpu_info(engine->gpu)->kind != GPU_CPU;
    pace->share = 0;
    for (uint32_t i = 0; i < pace->count; i++) {
        const Pass *pass = &schedule->passes[i];
        uint64_t rows = least_rows(engine, pass);
        double least = (double)rows * row_cost(engine, pass, 0);
        pace->passes[i] = (PassPace){least, least, .rows = rows};
        if (!pass->runs_kernels && !pass->meets && !pass->reads_props && !pass->loops) {
            /* The budget is for enough rows to occupy the device. */
            pace->passes[i].affordable = fmax(least, engine->plan.first_budget);
            pace->passes[i].rows = size_max(rows, engine->plan.busy_rows / 32);
        }
    }
}

Status dispatcher_compile(Dispatcher *dispatcher, Error *error) {
    Engine *engine = dispatcher->engine;
    const Schedule *schedule = &engine->plan.schedule;
    dispatcher_release(dispatcher);
    start_pace(dispatcher);
    dispatcher->shaders = memory_allocate(dispatcher->pace.count, sizeof(PassShader));
    if (!dispatcher->shaders)
        return error_memory(error);
    dispatcher->shader_count = dispatcher->pace.count;
    for (uint32_t i = 0; i < dispatcher->shader_count; i++)
        TRY(engine_compile(engine, &schedule->passes[i], &dispatcher->shaders[i], error));
    return STATUS_OK;
}

void dispatcher_release(Dispatcher *dispatcher) {
    while (dispatcher->shader_count > 0)
        gpu_pipeline_destroy(dispatcher->engine->gpu,
                             dispatcher->shaders[--dispatcher->shader_count].pipeline);
    memory_free(dispatcher->shaders);
    dispatcher->shaders = NULL;
}

static GpuPlace status_place(const Engine *engine) {
    return (GpuPlace){buffers_get(&engine->buffers, RESOURCE_STATUS, 0)};
}

void dispatcher_reset(Dispatcher *dispatcher) {
    dispatcher->report = REPORTED_NOTHING;
    gpu_fill(dispatcher->engine->gpu, status_place(dispatcher->engine), LS_NONE,
             sizeof dispatcher->status);
}

Status dispatcher_submit(Dispatcher *dispatcher, Error *error) {
    const Engine *engine = dispatcher->engine;
    gpu_download(engine->gpu, dispatcher->status, status_place(engine), sizeof dispatcher->status);
    TRY(gpu_finish(engine->gpu, error));
    pace_learn(&dispatcher->pace, gpu_busy_seconds(engine->gpu) - dispatcher->busy_before);
    dispatcher->busy_before = gpu_busy_seconds(engine->gpu);
    crowding_warn(&dispatcher->crowding, engine, dispatcher->status);

    /* Either of these leaves wrong values behind, which explain whatever else is reported. */
    if (dispatcher->status[LS_STATUS_FOREIGN_READ] != LS_NONE)
        dispatcher->report = REPORTED_FOREIGN_READ;
    else if (dispatcher->status[LS_STATUS_LOOPS_SPENT] != LS_NONE)
        dispatcher->report = REPORTED_LOOPS_SPENT;
    else if (dispatcher->status[LS_STATUS_FOREIGN_WRITE] != LS_NONE)
        return dialect_foreign_write_error(engine->program->kernels,
                                           engine->program->scene->kernel_count,
                                           dispatcher->status[LS_STATUS_FOREIGN_WRITE], error);
    return stop_overdue() ? stop_error(error) : STATUS_OK;
}

static void address_copy(const Engine *engine, const Pass *pass, struct LsPush *push) {
    uint64_t address =
        gpu_buffer_address(buffers_get(&engine->buffers, RESOURCE_COPY_0 + pass->reads_copy, 0));
    push->copy_low = (uint32_t)address;
    push->copy_high = (uint32_t)(address >> 32);
}

static Status dispatch_slice(Dispatcher *dispatcher, uint32_t pass, size_t slice,
                             struct LsPush push, Error *error) {
    const Engine *engine = dispatcher->engine;
    PassPace *pace = &dispatcher->pace.passes[pass];
    GpuDispatch dispatch = engine_dispatch(engine, &dispatcher->shaders[pass], slice, &push);
    const Pass *scheduled = &engine->plan.schedule.passes[pass];
    if (pass_addresses_copy(&engine->plan.schedule, scheduled))
        address_copy(engine, scheduled, &push);
    double step_cost = row_cost(engine, scheduled, engine->state.rows);
    double cost = step_cost * push.step_count;
    uint32_t rows = scheduled->kind == PASS_PULL ? push.point_count : engine_rows_in(engine, slice);
    uint64_t round_rows = least_rows(engine, scheduled);
    pace->least = (double)size_min(engine->state.rows, round_rows) * step_cost;
    /* A kernel may be looping over the rows in a way that the dialect did not see. */
    if (scheduled->reads_copy != NO_COPY && scheduled->sweeps == 0 && !scheduled->meets &&
        !scheduled->reads_lists && pace->rows < engine->state.rows)
        pace->affordable *= (double)pace->rows / (double)engine->state.rows;
    pace->rows = engine->state.rows;
    pace->affordable = fmax(pace->affordable, pace->least);
    if (!pace_has_room(&dispatcher->pace, pass, (rows - push.first_row) * cost))
        TRY(dispatcher_submit(dispatcher, error));
    push.slice_row = (uint32_t)slice * engine->buffers.capacity;
    /* Each part is then submitted: the last may be few rows, and yet take as long as the others. */
    bool cut = pace_rows(pace, cost, round_rows) < rows - push.first_row;
    for (; push.first_row < rows && dispatcher->report == REPORTED_NOTHING;
         push.first_row = push.end_row) {
        uint64_t taken = (uint64_t)fmin(rows - push.first_row, pace_rows(pace, cost, round_rows));
        uint64_t groups = size_divide_up(taken, scheduled->group_rows);
        dispatch.groups = (uint32_t)size_min(groups, engine->plan.dispatch_groups);
        push.end_row = (uint32_t)size_min(rows, push.first_row + (uint64_t)dispatch.groups *
                                                                     scheduled->group_rows);
        gpu_dispatch(engine->gpu, &dispatch);
        if (pace_record(&dispatcher->pace, pass, (push.end_row - push.first_row) * cost) || cut)
            TRY(dispatcher_submit(dispatcher, error));
    }
    return STATUS_OK;
}

static Status dispatch_pass(Dispatcher *dispatcher, uint32_t number, struct LsPush push,
                            Error *error) {
    Engine *engine = dispatcher->engine;
    const Pass *pass = &engine->plan.schedule.passes[number];
    push.moment = (uint32_t)pass->moment;
    push.accuracy = pack_float(engine->program->pulls[pass->pull].accuracy);
    if (pass->kind == PASS_INDEX || pass->kind == PASS_GRID)
        return index_run(engine, pass, &dispatcher->shaders[number], push, error);
    if (pass->kind == PASS_PULL)
        return dispatch_slice(dispatcher, number, 0, push, error);
    for (uint32_t piece = 0; piece < pass_pieces(pass); piece++) {
        engine_choose_piece(pass, piece, &push);
        push.first_row = (uint32_t)(dispatcher->first_row % engine->buffers.capacity);
        for (size_t slice = dispatcher->first_row / engine->buffers.capacity;
             slice < engine_slices(engine); slice++, push.first_row = 0)
            TRY(dispatch_slice(dispatcher, number, slice, push, error));
    }
    return STATUS_OK;
}

/* Waits for the device. Has a shader reported that it must go on in another dispatch? */
static Status ask_unfinished(Dispatcher *dispatcher, bool *unfinished, Error *error) {
    TRY(dispatcher_submit(dispatcher, error));
    *unfinished = dispatcher->report == REPORTED_NOTHING &&
                  dispatcher->status[LS_STATUS_UNFINISHED] != LS_NONE;
    GpuPlace word = status_place(dispatcher->engine);
    word.offset = LS_STATUS_UNFINISHED * sizeof(uint32_t);
    if (*unfinished)
        gpu_fill(dispatcher->engine->gpu, word, LS_NONE, sizeof(uint32_t));
    return STATUS_OK;
}

static Status run_passes(Dispatcher *dispatcher, Stretch passes, struct LsPush push, Error *error) {
    const Engine *engine = dispatcher->engine;
    push.point_count = (uint32_t)engine->state.rows;
    for (uint32_t pass = passes.first; pass < passes.end && engine->state.rows > 0; pass++) {
        bool unfinished = dispatcher->report == REPORTED_NOTHING;
        for (push.resumed = 0; unfinished; push.resumed++) {
            TRY(dispatch_pass(dispatcher, pass, push, error));
            unfinished = false;
            if (engine->plan.schedule.passes[pass].resumes)
                TRY(ask_unfinished(dispatcher, &unfinished, error));
        }
    }
    return STATUS_OK;
}

/* A pass that holds the whole loop takes many turns. Else all particles begin and end their
 * attempts together, so the host need ask only after each. */
static Status run_loop(Dispatcher *dispatcher, struct LsPush push, Error *error) {
    const Engine *engine = dispatcher->engine;
    Stretch loop = engine->plan.schedule.loop;
    bool whole = engine->plan.schedule.passes[loop.first].loops;
    uint32_t turns = whole ? 1 : adaptive_evaluations(engine->program->scene);
    GpuPlace verdict = status_place(engine);
    verdict.offset = LS_STATUS_WORST * sizeof(uint32_t);
    for (bool unfinished = stretch_length(loop) > 0; unfinished;) {
        gpu_fill(engine->gpu, verdict, LS_NONE, 2 * sizeof(uint32_t));
        for (uint32_t turn = 0; turn < turns; turn++)
            TRY(run_passes(dispatcher, loop, push, error));
        TRY(ask_unfinished(dispatcher, &unfinished, error));
    }
    return STATUS_OK;
}

Status dispatcher_run_step(Dispatcher *dispatcher, struct LsPush push, Error *error) {
    const Schedule *schedule = &dispatcher->engine->plan.schedule;
    TRY(run_passes(dispatcher, (Stretch){0, schedule->loop.first}, push, error));
    TRY(run_loop(dispatcher, push, error));
    return run_passes(dispatcher, (Stretch){schedule->loop.end, schedule->pass_count}, push, error);
}

Status dispatcher_run_after(Dispatcher *dispatcher, Routine routine, int64_t step, Error *error) {
    struct LsPush push = engine_push(dispatcher->engine);
    push.first_step = (int32_t)(step + 1); /* by when all of the step's newborn exist */
    push.step_count = 1;
    return run_passes(dispatcher, dispatcher->engine->plan.schedule.routines[routine], push, error);
}

void dispatcher_begin_steps(Dispatcher *dispatcher) {
    const Engine *engine = dispatcher->engine;
    dispatcher->busy_before = gpu_busy_seconds(engine->gpu);
    pace_lose_rows(&dispatcher->pace, engine->state.rows, engine->plan.busy_rows);
}

/* Many steps on enough rows to fill the device beat few steps on all rows. */
double dispatcher_affordable_steps(const Dispatcher *dispatcher, uint64_t rows) {
    const Engine *engine = dispatcher->engine;
    const Pass *pass = &engine->plan.schedule.passes[0];
    uint64_t enough = size_max(engine->plan.busy_rows, least_rows(engine, pass));
    double step_cost = (double)size_min(size_max(rows, 1), enough) * row_cost(engine, pass, rows);
    return dispatcher->pace.passes[0].affordable / step_cost;
}
