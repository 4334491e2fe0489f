#include "preview/survey.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    SAMPLES_PER_FRAME = 8192
};

/* Golden-ratio steps, since an even stride would fall in step with a grid's rows. */
static uint64_t sample_row(uint64_t sample, uint64_t rows) {
    if (rows <= SAMPLES_PER_FRAME)
        return sample;
    return (uint64_t)(fmod((double)sample * 0.6180339887498949, 1) * (double)rows);
}

static float finite_or_zero(float value) {
    return isfinite(value) ? value : 0;
}

Status survey_add(Survey *survey, const Frame *frame, Error *error) {
    const float *positions = frame_column(frame, "P", ATTRIBUTE_VEC3);
    const float *velocities = frame_column(frame, "v", ATTRIBUTE_VEC3);
    const float *radii = frame_column(frame, "pscale", ATTRIBUTE_FLOAT);
    uint64_t rows = positions ? frame->source.info.count : 0;
    uint64_t wanted = size_min(rows, SAMPLES_PER_FRAME);
    if (!memory_reserve(&survey->samples, &survey->capacity, survey->count + wanted,
                        sizeof(SurveyedParticle)))
        return error_memory(error);
    survey->most_particles = size_max(survey->most_particles, rows);
    survey->has_color |= frame_column(frame, "Cd", ATTRIBUTE_VEC3) != NULL;
    survey->has_velocity |= velocities != NULL;
    for (uint64_t i = 0; i < wanted; i++) {
        uint64_t row = sample_row(i, rows);
        const float *p = &positions[3 * row];
        if (!isfinite(p[0]) || !isfinite(p[1]) || !isfinite(p[2]))
            continue;
        SurveyedParticle sample = {{p[0], p[1], p[2]},
                                   .radius = radii ? finite_or_zero(radii[row]) : 0};
        if (velocities) {
            const float *v = &velocities[3 * row];
            sample.speed = finite_or_zero(hypotf(hypotf(v[0], v[1]), v[2]));
        }
        survey->samples[survey->count++] = sample;
    }
    return STATUS_OK;
}

void survey_free(Survey *survey) {
    memory_free(survey->samples);
    *survey = (Survey){0};
}

static int compare_values(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void ranking_sort(const Ranking *ranking) {
    qsort(ranking->values, ranking->count, sizeof(double), compare_values);
}

double ranking_at(const Ranking *ranking, double fraction) {
    if (ranking->count == 0)
        return 0;
    return ranking->values[lround(fraction * (double)(ranking->count - 1))];
}
