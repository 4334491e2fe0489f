#include "sim/accuracy.h"

#include <math.h>

/* Probes may take this much work, and this share of the run's own. */
static const double FIRST_ALLOWANCE = 1e8, ALLOWED_SHARE = 0.01;
/* Fewer rows than this take no less time. */
static const double LEAST_ROWS = 256;
/* A frame that is this near to overflow would overflow in the probe, and show nothing. */
static const double HOPELESS = 1e24;

Status accuracy_init(Accuracy *accuracy, Error *error) {
    const Program *program = accuracy->run->engine->program;
    bool smooth = !program->scene->contacts.wanted; /* which are stiffer at a shorter step */
    accuracy->judges_step = smooth && accuracy_step_applies(program);
    accuracy->judges_gain = smooth && accuracy_gain_applies(program);
    accuracy->allowance = FIRST_ALLOWANCE;
    if (!accuracy->judges_step && !accuracy->judges_gain)
        return STATUS_OK;
    Sample *samples[] = {&accuracy->suspect.before, &accuracy->suspect.after, &accuracy->coarse,
                         &accuracy->fine, &accuracy->spare};
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        TRY(sample_init(samples[i], &program->layout.state, error));
    return STATUS_OK;
}

void accuracy_release(Accuracy *accuracy) {
    probe_destroy(accuracy->probe);
    sample_release(&accuracy->suspect.before);
    sample_release(&accuracy->suspect.after);
    sample_release(&accuracy->coarse);
    sample_release(&accuracy->fine);
    sample_release(&accuracy->spare);
}

static double work_of(const Accuracy *accuracy, uint64_t rows, int64_t steps) {
    const Stages *stages = &accuracy->run->engine->program->stages;
    double cost = 0;
    for (const Stage *stage = stages->items; stage < stages_end_of_step(stages); stage++)
        cost += stage->cost + (stage->sweeps ? SWEPT_ROW_COST * (double)rows : 0);
    return cost * fmax((double)rows, LEAST_ROWS) * (double)steps;
}

void accuracy_earn(Accuracy *accuracy) {
    const Engine *engine = accuracy->run->engine;
    accuracy->allowance += ALLOWED_SHARE * work_of(accuracy, engine->state.rows,
                                                   engine->program->scene->time.substeps);
}

void accuracy_consider(Accuracy *accuracy, const Passage *passage, double usual_speed) {
    const Engine *engine = accuracy->run->engine;
    bool lacks_partners = sample_needs_all(engine) && passage->before.from.runs > 1;
    if (lacks_partners || !(accuracy->judges_step || accuracy->judges_gain))
        return;
    double suspicion = sample_squared_change(&passage->before, &passage->after, SLOT_V);
    if (suspicion > HOPELESS && accuracy->suspicion > 0)
        return;
    accuracy->usual_speed = usual_speed;
    if (suspicion <= accuracy->suspicion)
        return;
    accuracy->suspicion = suspicion;
    accuracy->suspect.frame = passage->frame;
    sample_copy(&accuracy->suspect.before, &passage->before);
    sample_copy(&accuracy->suspect.after, &passage->after);
}

Status accuracy_probe(Accuracy *accuracy, const Sample *from, ProbeSteps steps, Sample *to,
                      Error *error) {
    Fallbacks fallbacks = accuracy->run->engine->plan.schedule.options.fallbacks;
    if (!accuracy->probe || accuracy->probe_fallbacks != fallbacks) {
        probe_destroy(accuracy->probe);
        accuracy->probe_fallbacks = fallbacks;
        TRY(probe_create(accuracy->run, &accuracy->probe, error));
    }
    accuracy->allowance -= work_of(accuracy, sample_count(from), steps.count * (1 + steps.halved));
    return probe_take(accuracy->probe, from, steps, to, error);
}

Status accuracy_examine(Accuracy *accuracy, Error *error) {
    if (accuracy->suspicion == 0)
        return STATUS_OK;
    int64_t substeps = accuracy->run->engine->program->scene->time.substeps;
    uint32_t rows = sample_count(&accuracy->suspect.before);
    bool warned = false;
    if (accuracy->judges_gain && accuracy->allowance >= work_of(accuracy, rows, 4))
        TRY(accuracy_examine_gain(accuracy, &warned, error));
    bool affordable = accuracy->allowance >= work_of(accuracy, rows, 2 * substeps);
    if (accuracy->judges_step && affordable && !warned)
        TRY(accuracy_examine_step(accuracy, &warned, error));
    if (warned)
        accuracy->judges_step = accuracy->judges_gain = false;
    if (warned || affordable || !accuracy->judges_step)
        accuracy->suspicion = 0; /* else the suspect waits until there is allowance for it */
    return STATUS_OK;
}
