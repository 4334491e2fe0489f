/* When a property's samples hold. A file has a table of samplings, which its properties share. */
#pragma once

#include "base/memory.h"
#include "formats/alembic/ogawa.h"

#include <float.h>

/* The stored period that stands for none. */
#define SAMPLING_ACYCLIC (DBL_MAX / 32)

/* Seconds. Times closer than this are one, since exporters round them differently. */
#define TIME_TOLERANCE 1e-5

/* `times` repeat every `period`: one of them is uniform sampling, and several are cyclic. */
typedef struct Sampling {
    double period; /* 0 if they do not repeat */
    uint32_t count;
    const double *times;
} Sampling;

/* Takes one entry of the table. */
Status sampling_parse(OgawaCursor *cursor, Arena *arena, Sampling *sampling, Error *error);

/* Unless the times repeat, `sample` is less than their count. */
double sampling_time(const Sampling *sampling, uint32_t sample);

/* A time, as the sample at or before it and the share of the next. Outside them, the nearest. */
typedef struct SamplePlace {
    uint32_t sample;
    double share;
} SamplePlace;
SamplePlace sampling_locate(const Sampling *sampling, uint32_t sample_count, double time);
