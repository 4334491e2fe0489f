/* A program running on a device, a frame at a time. One thread drives a Sim.
 *
 * To reach a frame, the stepper takes its steps, with the emitter appending the newborn before
 * each; then the dead are removed. Steps work in place. So if a shader reports that it could not do
 * its work (a kernel read a row that was not published, or the driver cut its loops short), the
 * rows are lost: the Sim takes up a fallback, returns to where it began, and steps up to the frame
 * again. */
#pragma once

#include "formats/formats.h"
#include "gpu/gpu.h"
#include "program/program.h"

typedef struct SimOptions {
    Gpu *gpu; /* it and the program outlive the Sim */
    const Program *program;
    /* With shard_count > 0, only the particles whose id is `shard` modulo shard_count. */
    uint32_t shard, shard_count;
    /* What sim_save gave, to continue from; with null columns, the Sim starts afresh. They must
     * outlive the Sim, which may scan them again. */
    SavedRun origin;
    size_t snapshots; /* how many may be held at once; fewer if they would take too much memory */
    bool bounds;      /* whether snapshots need info.bounds */
    const Reporter *reporter;
} SimOptions;

typedef struct Sim Sim;

/* Compiles the shaders, and in exact math refuses a device that fails the self-test. The Sim then
 * stands at the origin's frame, or at the first frame of the pre-roll. */
Status sim_create(const SimOptions *options, Sim **created, Error *error);

/* Release every snapshot first. Accepts null. */
void sim_destroy(Sim *sim);

int32_t sim_frame(const Sim *sim);

/* Simulates one frame. A request to stop lets the frame finish unless it becomes overdue. After any
 * failure the state is lost, though snapshots already taken can still be read if the device lives.
 */
Status sim_advance(Sim *sim, Error *error);

/* After the last frame: gives the warnings that are still due, and any failure not yet seen. */
Status sim_conclude(Sim *sim, Error *error);

/* Some attributes, none of them a dvec3, and a format's plan_rows for them. */
typedef struct SimPacking {
    const FrameInfo *layout;
    const RowLayout *rows;
} SimPacking;

/* The present frame: program_output's attributes, with each dvec3 still in two parts (view_join),
 * then `id` if they lack it. It can be scanned on any thread while the Sim goes on. This call and
 * sim_advance wait while too much is held, so hand a snapshot to another thread or release it
 * before calling either.
 *
 * Given a `packing`, which must be the same each time, the snapshot may instead be packed by it. */
Status sim_snapshot(Sim *sim, const SimPacking *packing, FrameSource **snapshot, Error *error);

/* The same for the whole run, to be saved in a checkpoint. It does not depend on the device. */
Status sim_save(Sim *sim, SavedRun *saved, Error *error);

/* On any thread. Accepts null. */
void sim_release_snapshot(FrameSource *source);

/* After the last snapshot: waits for other threads to release them, and frees each in its turn. */
void sim_drain_snapshots(Sim *sim);

/* Before the first snapshot: says how many there will be, which may make them quicker to read. */
void sim_expect_snapshots(Sim *sim, uint64_t frames);

typedef struct SimTotals {
    double compile;   /* seconds making SPIR-V and pipelines, and on the self-test */
    double simulate;  /* seconds stepping, by the device's clock */
    double read_back; /* seconds taking snapshots and fetching their rows, summed over threads */
    double longest_submission; /* seconds, since the device was opened */
    double particle_steps, pairs;
    uint64_t device_bytes; /* the most held at once for particles, without staging */
    uint64_t staging_bytes;
    bool fused; /* the step is one pass, in which particles never wait for each other */
} SimTotals;

SimTotals sim_totals(Sim *sim);

typedef struct SimEstimate {
    uint64_t births, peak_rows; /* peak_rows is an upper bound */
    bool spawns;                /* then the children are in none of these figures */
    uint64_t device_bytes;      /* for particles, without staging */
} SimEstimate;

/* Needs no device. For one shard of `shard_count`, or the whole if that is 0. */
SimEstimate sim_estimate(const Program *program, uint32_t shard_count);

/* Fails as a run on this device would, were it to reach the estimate's peak_rows. */
Status sim_check_room(const Program *program, const GpuInfo *device, uint32_t shard_count,
                      Error *error);

/* An upper bound on the rows of one frame of the whole bake. */
uint64_t sim_estimate_rows(const Program *program, int32_t frame);
