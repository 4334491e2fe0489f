/* The device memory behind a plan's resources.
 *
 * Rows lie in equal slices, each small enough for one binding, and all but the last are full. In a
 * slice of the state, a column's array starts at its offset times the capacity. Memory follows the
 * living: the only slice starts small and grows to the plan's capacity, and after that slices are
 * added and freed. So read `capacity` anew after buffers_reserve. */
#pragma once

#include "sim/plan.h"

typedef struct BufferList {
    GpuBuffer **items;
    size_t count, reserved;
} BufferList;

/* Start with gpu, program and plan set, and the rest zero. */
typedef struct Buffers {
    Gpu *gpu;
    const Program *program;
    const Plan *plan;
    uint32_t capacity;   /* rows in a slice */
    uint64_t whole_rows; /* that the whole resources have room for */
    BufferList lists[RESOURCE_COUNT];
    uint64_t peak_bytes; /* of the resources that have rows */
} Buffers;

/* Creates the resources that have no rows, and fills those that follow from the scene. */
Status buffers_init(Buffers *buffers, Error *error);
void buffers_release(Buffers *buffers);

/* Fails if the device cannot hold `rows` rows in slices of `capacity`. Allocates nothing. */
Status buffers_check_room(const Program *program, const Plan *plan, const GpuInfo *device,
                          uint64_t rows, uint32_t capacity, Error *error);

/* Makes room for `rows` rows in all, keeping the state. */
Status buffers_reserve(Buffers *buffers, uint64_t rows, Error *error);

/* Replaces a resource that has no rows, and loses its contents. */
Status buffers_resize(Buffers *buffers, uint32_t resource, uint64_t bytes, Error *error);

/* Frees the slices that `rows` rows do not need, but one for the next births. */
void buffers_trim(Buffers *buffers, uint64_t rows);

/* Frees the rows that last less than the run, whose width another plan may change. */
void buffers_drop_temporary(Buffers *buffers);

/* A slice that does not exist gives the first, or null if there is none. */
const GpuBuffer *buffers_get(const Buffers *buffers, uint32_t resource, size_t slice);

/* Of the state. */
GpuPlace buffers_place(const Buffers *buffers, const Column *column, uint64_t row);

/* Rows of one column of the state, across slices. Both only record, as gpu_upload does. */
void buffers_upload(const Buffers *buffers, const Column *column, uint64_t row, uint64_t count,
                    const void *bytes);
void buffers_download(const Buffers *buffers, const Column *column, uint64_t row, uint64_t count,
                      void *bytes);

/* The rows from `row` to the end of its slice. */
static inline uint32_t buffers_room_from(const Buffers *buffers, uint64_t row) {
    return buffers->capacity - (uint32_t)(row % buffers->capacity);
}
