#include "formats/alembic/times.h"

#include <math.h>

#define LATEST 1e12

static bool is_sound(const Sampling *sampling) {
    const double *times = sampling->times;
    for (uint32_t i = 0; i < sampling->count; i++)
        if (!(fabs(times[i]) < LATEST) || (i > 0 && times[i] < times[i - 1]))
            return false;
    return sampling->period == 0 ||
           times[sampling->count - 1] - times[0] <= sampling->period + TIME_TOLERANCE;
}

Status sampling_parse(OgawaCursor *cursor, Arena *arena, Sampling *sampling, Error *error) {
    ogawa_take_number(cursor, 4); /* the most samples of any property */
    double period = ogawa_take_double(cursor);
    uint32_t count = ogawa_take_number(cursor, 4);
    const char *stored = ogawa_take_bytes(cursor, count * sizeof(double));
    if (!stored || count == 0 || !(period == SAMPLING_ACYCLIC || (period > 0 && period < LATEST)))
        return ogawa_damaged(error, "its table of times cannot be read");
    double *times = arena_allocate(arena, count, sizeof *times);
    if (!times)
        return error_memory(error);
    memcpy(times, stored, count * sizeof *times);
    *sampling = (Sampling){period == SAMPLING_ACYCLIC ? 0 : period, count, times};
    return is_sound(sampling) ? STATUS_OK : ogawa_damaged(error, "its times are out of order");
}

double sampling_time(const Sampling *sampling, uint32_t sample) {
    uint32_t cycle = sample / sampling->count;
    return sampling->times[sample % sampling->count] + cycle * sampling->period;
}

SamplePlace sampling_locate(const Sampling *sampling, uint32_t sample_count, double time) {
    uint32_t low = 0, high = sample_count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        if (sampling_time(sampling, middle) <= time + TIME_TOLERANCE)
            low = middle;
        else
            high = middle;
    }
    double before = sampling_time(sampling, low);
    if (high == sample_count || time <= before + TIME_TOLERANCE)
        return (SamplePlace){low, 0};
    return (SamplePlace){low, (time - before) / (sampling_time(sampling, high) - before)};
}
