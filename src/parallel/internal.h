/* What the files of this module share. */
#pragma once

#include "base/memory.h"
#include "parallel/parallel.h"
#include "shaders/parallel/parallel_shared.h"

enum {
    MAX_COMPONENTS = 4,
};

/* A buffer that is replaced when a larger one is needed. */
typedef struct WorkBuffer {
    GpuBuffer *buffer;
    uint64_t bytes;
} WorkBuffer;

typedef struct SortPipelines {
    GpuPipeline *count, *scan, *move;
} SortPipelines;

struct Parallel {
    Gpu *gpu;
    double compile_seconds;
    GpuPipeline *compact, *pack, *bounds[MAX_COMPONENTS];
    SortPipelines sort;
    bool sorts_in_groups;
    WorkBuffer work;
    WorkBuffer kept; /* a compaction's count for each slice; never bound, so of any size */
};

typedef struct ParallelShader {
    const char *file, *entry;
    uint32_t bindings;
    uint32_t components;
    const char *prelude; /* a file that goes before it, or null */
} ParallelShader;

/* Does nothing if `*pipeline` is already there. */
Status parallel_compile(Parallel *parallel, const ParallelShader *shader, GpuPipeline **pipeline,
                        Error *error);

/* Growing waits for the device, and loses the contents. */
Status parallel_reserve(Parallel *parallel, WorkBuffer *work, uint64_t bytes, Error *error);

/* The same for the work buffer, which must fit one binding. */
Status parallel_reserve_work(Parallel *parallel, uint64_t bytes, Error *error);

/* Takes any number of groups, and sets the push constants' first word, `first_group`. */
void parallel_dispatch(const Parallel *parallel, GpuDispatch dispatch, uint64_t groups);

static inline size_t table_slices(const ParallelTable *table) {
    return size_divide_up(table->rows, table->capacity);
}

static inline uint32_t table_slice_rows(const ParallelTable *table, size_t slice) {
    return (uint32_t)size_min(table->rows - slice * table->capacity, table->capacity);
}

static inline uint32_t table_first_word(const ParallelTable *table, size_t column) {
    return table->columns[column].offset * table->capacity;
}

static inline void buffers_swap(GpuBuffer **a, GpuBuffer **b) {
    GpuBuffer *first = *a;
    *a = *b;
    *b = first;
}
