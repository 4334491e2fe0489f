/* Writing particles as one Alembic file: a transform, and under it one Points object.
 *
 *     header    Ogawa's 16 bytes, and 8 that identify the cache
 *     frames    for each, a sample of every series: its size, its key, and its values
 *     index     the groups and headers that make these the properties of an object
 *
 * The counts fix where every sample lies, so frames can be written at once and in any order. A
 * sample's key is the XXH3 of its values and their size, so one that is there can be checked. */
#pragma once

#include "base/file.h"
#include "base/patchwork.h"
#include "formats/alembic/properties.h"
#include "formats/formats.h"

enum {
    CACHE_HEADER_BYTES = 24,
    CACHE_MAX_SERIES = FRAME_MAX_ATTRIBUTES + 3,
};

/* What a series holds for each particle. */
typedef enum SeriesContent {
    SERIES_COPY,
    SERIES_IDS, /* as uint64; the rows' numbers, where there is no attribute */
    SERIES_WIDTHS,
    SERIES_ZEROS,
    SERIES_BOUNDS, /* of the whole frame */
} SeriesContent;

typedef struct Series {
    const char *name;
    char metadata[128];
    int attribute; /* or -1 */
    SeriesContent content;
    NumberType type;
    unsigned extent;
    bool standard; /* has a place in the schema, and is no arbitrary parameter */
} Series;

/* Fill in the first part, and call cache_plan. */
typedef struct Cache {
    FormatContext context;
    const FrameInfo *layout; /* has P, and no dvec3 */
    size_t frame_count;      /* at least 1 */
    const int32_t *numbers;  /* ascending */
    const uint64_t *counts;
    uint64_t identity; /* changes with anything that changes the file */

    size_t series_count;
    Series series[CACHE_MAX_SERIES]; /* the bounds are the last */
    uint64_t *starts;                /* of each frame, and then of the index */
} Cache;

Status cache_plan(Cache *cache, Error *error);
void cache_free(Cache *cache);

/* Where a sample begins. With `series_count`, where the frame ends. */
uint64_t cache_sample_offset(const Cache *cache, size_t frame, size_t series);

/* Was the file begun as this cache, and was it finished? */
Status cache_recognize(const Cache *cache, FileReader *file, bool *begun, bool *finished,
                       Error *error);

/* Is the frame whole in a file that was so begun? */
Status cache_check_frame(const Cache *cache, size_t frame, FileReader *file, bool *whole,
                         Error *error);

/* Empties the file, and marks it as this cache's. */
Status cache_begin(const Cache *cache, Patchwork *file, Error *error);

/* `source` has the layout, and the frame's count. Any number of threads may write at once. */
Status cache_write_frame(const Cache *cache, size_t frame, FrameSource *source, Patchwork *file,
                         Error *error);

/* Writes the index, and marks the file as finished. */
Status cache_finish(const Cache *cache, Patchwork *file, uint64_t *size, Error *error);
