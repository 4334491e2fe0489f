/* The bounds of a column: each slice in turn is folded into one result. */
#include "parallel/internal.h"

#include <assert.h>
#include <string.h>

enum {
    RESULT_BYTES = REDUCE_WORDS * WORD_BYTES
};

/* Waits for the device, and fills the RESULT_BYTES at `found`. */
static Status reduce(Parallel *parallel, const ParallelTable *table, size_t column, void *found,
                     Error *error) {
    TRY(parallel_reserve_work(parallel, RESULT_BYTES, error));
    const GpuBuffer *result = parallel->work.buffer;
    uint32_t components = table->columns[column].components;
    assert(components >= 1 && components <= MAX_COMPONENTS);
    const ParallelShader shader = {"parallel_reduce.comp", "bounds", 2, components};
    GpuPipeline **pipeline = &parallel->bounds[components - 1];
    TRY(parallel_compile(parallel, &shader, pipeline, error));
    gpu_fill(parallel->gpu, (GpuPlace){result}, UINT32_MAX, RESULT_BYTES);
    for (size_t i = 0; i < table_slices(table); i++) {
        const struct ReducePush push = {.first = table_first_word(table, column),
                                        .rows = table_slice_rows(table, i)};
        const GpuDispatch dispatch = {*pipeline, {table->buffers[i], result}, &push, sizeof push};
        parallel_dispatch(parallel, dispatch,
                          size_divide_up(push.rows, PARALLEL_GROUP * REDUCE_ROWS));
    }
    gpu_download(parallel->gpu, found, (GpuPlace){result}, RESULT_BYTES);
    return gpu_finish(parallel->gpu, error);
}

/* The shader flips a float's sign if that is clear, and all its bits if it is set. */
static float float_of_ordered(uint32_t ordered) {
    uint32_t bits = ordered >> 31 ? ordered ^ 0x80000000 : ~ordered;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

Status parallel_bounds(Parallel *parallel, const ParallelTable *table, size_t column,
                       ParallelBounds *bounds, Error *error) {
    *bounds = (ParallelBounds){0};
    if (table->rows == 0)
        return STATUS_OK;
    uint32_t ordered[REDUCE_WORDS] = {0}; /* four minima, and four complemented maxima */
    TRY(reduce(parallel, table, column, ordered, error));
    for (uint32_t i = 0; i < table->columns[column].components; i++) {
        bounds->min[i] = float_of_ordered(ordered[i]);
        bounds->max[i] = float_of_ordered(~ordered[MAX_COMPONENTS + i]);
    }
    return STATUS_OK;
}
