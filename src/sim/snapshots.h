/* The read-back ring. A snapshot is a copy of a frame in device memory, so the simulation goes on
 * while writers each pull their own frame to the host, a small chunk at a time. A frame too large
 * to copy is read where it lies, and the simulation waits for it.
 *
 * Where its reader allows, the copy is not of the columns but of a file's rows; see packer.h.
 *
 * A copy may take longer to allocate than a frame to simulate. So copies are made on another
 * thread, one at a time and only when none is free, and a frame takes whichever is free first. If
 * the device refuses one, all are given back, and frames are read in place from then on. */
#pragma once

#include "sim/engine.h"
#include "sim/sim.h"

typedef struct Snapshots Snapshots;

Status snapshots_create(const Engine *engine, size_t most, const Reporter *reporter,
                        Snapshots **snapshots, Error *error);

/* Accepts null. */
void snapshots_destroy(Snapshots *snapshots);

/* Before the first is taken: says how many will be, which may make them quicker to read. */
void snapshots_expect(Snapshots *snapshots, uint64_t frames);

typedef struct SnapshotRequest {
    FrameInfo info;
    Slot slots[FRAME_MAX_ATTRIBUTES]; /* where each attribute is; only the id may lack a column */
    const SimPacking *packing;        /* or null */
    bool in_place;
} SnapshotRequest;

/* Waits for room. The snapshot can be read once the device's stream has finished, and is given back
 * with sim_release_snapshot, even after a failure. */
Status snapshots_take(Snapshots *snapshots, const SnapshotRequest *request, FrameSource **source,
                      Error *error);

/* Waits until nobody reads the rows in place. */
void snapshots_wait_for_rows(Snapshots *snapshots);

/* Waits until none is held, and meanwhile frees each that is given back. */
void snapshots_drain(Snapshots *snapshots);

/* Seconds spent fetching, over all threads, and the most memory held for staging. */
void snapshots_totals(Snapshots *snapshots, double *seconds, uint64_t *bytes);

/* Waits for a copy that is being made. */
Status snapshots_settle(Snapshots *snapshots, Error *error);
