/* Joining the shards of a bake into the bake that one task would have written. */
#pragma once

#include "bake/task.h"

typedef struct MergeOptions {
    const char *const *inputs; /* shards, or folders that hold shard folders */
    size_t input_count;
    const char *directory;
    /* By default, the frames that the shards expect, and any more that all have. */
    TaskRequest request;
} MergeOptions;

typedef struct MergeTotals {
    uint32_t shards;
    TaskTotals task;
} MergeTotals;

/* Fills `totals` also when it fails. */
Status merge_shards(const MergeOptions *options, MergeTotals *totals, Error *error);
