/* Sort, compaction and bounds of tables on a device. Knows nothing of particles.
 *
 * An operation records commands into the Gpu's stream, a slice at a time, and returns without
 * waiting unless it says so. A Parallel owns their shaders, each compiled when first needed, and
 * one work buffer, which grows to the largest size asked for and holds nothing between calls.
 *
 * Results are the same on every device. The shaders use only integers, no result depends on the
 * order of atomics, and no group waits for another. No invocation nears lavapipe's loop cap. */
#pragma once

#include "gpu/gpu.h"

typedef struct Parallel Parallel;

/* The Gpu must outlive it. */
Status parallel_create(Gpu *gpu, Parallel **parallel, Error *error);

/* Accepts null. */
void parallel_destroy(Parallel *parallel);

double parallel_compile_seconds(const Parallel *parallel);

/* A packed array that starts at word offset * capacity of each slice. */
typedef struct ParallelColumn {
    uint32_t offset;
    uint32_t components; /* words in a row, from 1 to 4 */
} ParallelColumn;

/* Rows in equal slices that each fit one binding. All slices in use but the last are full. */
typedef struct ParallelTable {
    GpuBuffer **buffers;
    uint64_t rows;     /* in use */
    uint32_t capacity; /* rows in a slice, at least 1 */
    const ParallelColumn *columns;
    size_t column_count;
} ParallelTable;

/* Sorts a table of two one-word columns, keys and then values, by the lowest `key_bits` bits of the
 * keys. Pairs that are equal in those keep their order. Each 8 bits take three dispatches for one
 * slice, but with several, each slice is read once for every slice that it may be written to.
 *
 * `spares` has a buffer of a slice's size for each slice in use, and may trade buffers with the
 * table. Refuses 2^32 rows or more, and on lavapipe slices of more than 2^27. */
Status parallel_sort(Parallel *parallel, ParallelTable *table, GpuBuffer **spares,
                     uint32_t key_bits, Error *error);

/* Drops the rows that are negative in the one-word column `mark`, keeps the order of the rest, and
 * lowers table->rows. Waits for the device once, for the counts; the moves are only recorded.
 *
 * `*spare` is a buffer of a slice's size, and may be traded for one of the table's. Words outside
 * the table's columns are undefined afterwards. */
Status parallel_compact(Parallel *parallel, ParallelTable *table, size_t mark, GpuBuffer **spare,
                        Error *error);

/* The device memory that a Parallel takes for a sort, apart from the caller's spares. */
uint64_t parallel_sort_bytes(uint32_t capacity);

/* Floats are ordered by their bits: -0 is below +0, and NaNs lie beyond the infinities. */
typedef struct ParallelBounds {
    float min[4], max[4];
} ParallelBounds;

/* Waits for the device. Gives zeros for no rows, and for components that the column lacks. */
Status parallel_bounds(Parallel *parallel, const ParallelTable *table, size_t column,
                       ParallelBounds *bounds, Error *error);
