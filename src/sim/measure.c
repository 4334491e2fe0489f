#include "sim/measure.h"

#include "program/diagnostics.h"
#include "scene/births.h"

#include <math.h>

static Status sum_up(Stepper *stepper, Diagnostics *diagnostics, Error *error) {
    const Engine *engine = stepper->engine;
    uint32_t words[LS_SUMS_WORDS] = {0};
    GpuPlace sums = {buffers_get(&engine->buffers, RESOURCE_SUMS, 0)};
    int64_t step = births_step_at_frame(&engine->program->scene->time, engine->state.frame) - 1;
    TRY(tables_send(stepper->tables, step, 1, error));
    gpu_fill(engine->gpu, sums, 0, sizeof words);
    TRY(dispatcher_run_after(&stepper->dispatcher, ROUTINE_MEASURE, step, error));
    gpu_download(engine->gpu, words, sums, sizeof words);
    TRY(dispatcher_submit(&stepper->dispatcher, error));
    *diagnostics = diagnostics_from_sums(words);
    return STATUS_OK;
}

static Status judge_drift(const Engine *engine, double energy, Error *error) {
    const Scene *scene = engine->program->scene;
    const RunState *state = &engine->state;
    double limit = scene->diagnostics.max_energy_drift;
    if (limit == 0)
        return STATUS_OK;
    if (!state->has_first_energy || !isfinite(energy))
        return error_set(error, STATUS_NOT_FINITE,
                         "%s: frame %d: the energy is not finite, so its drift cannot be judged; "
                         "add softening, or use larger units",
                         scene->path, state->frame);
    double drift = diagnostics_energy_drift(state->first_energy, energy);
    if (fabs(drift) <= limit)
        return STATUS_OK;
    return error_set(error, STATUS_NOT_FINITE,
                     "%s: frame %d: the energy has drifted by %.3g, from %.9g to %.9g, which is "
                     "past diagnostics.max_energy_drift of %g; %s",
                     scene->path, state->frame, drift, state->first_energy, energy, limit,
                     scene->integrator == INTEGRATOR_ADAPTIVE
                         ? "lower the tolerance, or set \"precision\" to \"extended\""
                         : "raise time.substeps, or set \"integrator\" to \"adaptive\"");
}

Status measure_frame(Stepper *stepper, Diagnostics *diagnostics, Error *error) {
    Engine *engine = stepper->engine;
    const Scene *scene = engine->program->scene;
    if (!scene->diagnostics.recorded || engine->state.frame < scene->time.start)
        return STATUS_OK;
    TRY(sum_up(stepper, diagnostics, error));
    if (stepper->dispatcher.report != REPORTED_NOTHING)
        return STATUS_OK;
    double energy = diagnostics->kinetic + diagnostics->potential;
    if (engine->state.frame == scene->time.start) {
        engine->state.has_first_energy = isfinite(energy);
        engine->state.first_energy = isfinite(energy) ? energy : 0;
    }
    return judge_drift(engine, energy, error);
}
