/* The plan fits a program to a device: the shape of the shaders, the schedule, the resources, and
 * how the rows are sliced. It is pure, and touches no device, so a dry run makes one too. */
#pragma once

#include "gpu/gpu.h"
#include "program/program.h"
#include "program/resources.h"

typedef struct Plan {
    Schedule schedule;
    Resources resources;
    uint64_t peak_rows;       /* that this shard can have; an upper bound, unless it spawns */
    uint32_t capacity;        /* the most rows in a slice; the same under every fallback */
    uint32_t dispatch_steps;  /* the most steps in one dispatch */
    uint32_t dispatch_groups; /* the most groups in one */
    uint32_t birth_rows;      /* the most births in one */
    uint64_t busy_rows;       /* enough to keep the device busy */
    double first_budget;      /* work for the first submission, in particle-attractor pairs */
    uint64_t snapshot_bytes;  /* for copies of frames that are being written */
} Plan;

/* For one shard of `shard_count`, or the whole for 1. */
Status plan_make(const Program *program, const GpuInfo *device, uint32_t shard_count,
                 Fallbacks fallbacks, Plan *plan, Error *error);

/* Spawned particles are left out. */
uint64_t plan_foreseen_rows(const Program *program, uint32_t shard_count);

/* Device memory for those rows, on any device. */
uint64_t plan_row_bytes(const Program *program, uint32_t shard_count);

/* For the plan's own files. A choice that LODESTONE_TUNING may override, from 1 to `most`. */
uint32_t plan_tuned(const char *name, uint64_t usual, uint64_t most);
void plan_pulls(const Program *program, const GpuInfo *device, uint64_t rows,
                ShaderOptions *options);
