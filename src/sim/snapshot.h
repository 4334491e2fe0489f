/* What snapshots.c, which fills the ring, shares with snapshot.c, which reads from it. */
#pragma once

#include "base/pool.h"
#include "sim/packer.h"
#include "sim/snapshots.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    SNAPSHOT_LANES = 2 /* one chunk arrives while the other is visited */
};

typedef struct Snapshot {
    FrameSource source;
    Snapshots *ring;
    bool held, in_place;
    const Column *columns[FRAME_MAX_ATTRIBUTES]; /* null for ids that are row numbers */
    uint64_t offsets[FRAME_MAX_ATTRIBUTES];      /* in its copy */
    GpuBuffer *copy;                             /* made when it is first needed, and kept */
    uint64_t copy_bytes;
    /* These belong to the thread that holds the snapshot. */
    GpuReader *reader; /* made when it is first needed, and kept */
    int32_t *ids;
    double seconds;
} Snapshot;

struct Snapshots {
    const Engine *engine;
    const Reporter *reporter;
    uint64_t chunk_bytes;
    uint64_t copy_bytes; /* that a new copy gets */
    size_t copy_count;   /* the first so many snapshots may have one */
    uint64_t held_bytes, peak_bytes;
    FramePacker packer;
    uint64_t packing_bytes; /* the most that it has worked in */
    atomic_size_t readers_made;
    Pool *allocator;
    bool allocating; /* a snapshot is held meanwhile */
    bool refused;    /* the last copy that was asked for */
    bool gave_up;    /* on copies, for good */
    pthread_mutex_t lock;
    pthread_cond_t released;
    double seconds;
    size_t count;
    Snapshot items[];
};

/* The `scan` of a snapshot of columns, and the `packed` of one of rows. */
Status snapshot_scan(FrameSource *source, AttributeMask wanted, FrameVisitor *visit, void *context,
                     Error *error);
extern const FramePacked SNAPSHOT_PACKED;
