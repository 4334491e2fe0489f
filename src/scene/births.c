#include "scene/births.h"

#include "scene/rate.h"

#include <math.h>

static const double MOST_BIRTHS = 9007199254740992.0; /* 2^53 */

double births_steps_at(const Timeline *time, double seconds) {
    double steps = seconds / time->dt, nearest = floor(steps + 0.5);
    return fabs(steps - nearest) < 1e-6 ? nearest : steps;
}

/* An emitter's particle n is born (n + 1/2) / rate after it starts. Whole counts then fall midway
 * between two births, where rounding cannot add or drop one. */
static uint64_t whole_births(double due) {
    double births = floor(due + 0.5);
    return births > 0 ? (uint64_t)fmin(births, MOST_BIRTHS) : 0;
}

/* With a keyed rate, at most. */
static uint64_t births_within(const Timeline *time, const Source *source, double steps) {
    return whole_births(steps * (source->rate * time->dt));
}

uint64_t births_before(const Timeline *time, const Source *source, int64_t step) {
    if (source->rate <= 0)
        return births_steps_at(time, source->at) <= (double)step ? source->count : 0;
    double end = fmin((double)step, births_steps_at(time, source->until));
    if (source->keyed_rate)
        return whole_births(rate_integral(source->keyed_rate, end * time->dt) -
                            rate_integral(source->keyed_rate, source->from));
    return births_within(time, source, end - births_steps_at(time, source->from));
}

uint64_t births_total_before(const Scene *scene, int64_t step) {
    uint64_t total = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        total = size_min(total + births_before(&scene->time, &scene->sources[i], step),
                         (uint64_t)MOST_BIRTHS);
    return total;
}

double births_instant(const Timeline *time, const Source *source, uint64_t place) {
    if (source->rate <= 0)
        return births_steps_at(time, source->at);
    if (source->keyed_rate) {
        double due = rate_integral(source->keyed_rate, source->from) + (double)place + 0.5;
        return rate_time_of(source->keyed_rate, due) / time->dt;
    }
    return births_steps_at(time, source->from) + ((double)place + 0.5) / (source->rate * time->dt);
}

uint64_t births_peak_rows(const Scene *scene, bool lives_are_fixed) {
    const Timeline *time = &scene->time;
    uint64_t rows = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        uint64_t peak = births_before(time, source, births_end_step(time));
        if (source->rate > 0 && lives_are_fixed) {
            /* The dead keep their rows until the frame ends. */
            double steps = value_greatest(&source->life) / time->dt + time->substeps + 1;
            peak = size_min(peak, births_within(time, source, steps) + 1);
        }
        rows += peak;
    }
    return rows;
}
