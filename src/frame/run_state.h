/* All that a run needs, beside its particles' columns, to continue from a frame. The simulation
 * keeps one, and a checkpoint stores it whole. */
#pragma once

#include "frame/frame.h"

/* Slower ways to run, which are taken up when a shader reports that the faster one failed. In fast
 * math another shader may round otherwise, so a run that continues must go on with the same. */
typedef enum Fallback {
    FALLBACK_COUPLED = 1 << 0,       /* a kernel has read another particle after all */
    FALLBACK_SINGLE_STEPS = 1 << 1,  /* kernels' loops leave no room for a second step */
    FALLBACK_SPLIT_KERNELS = 1 << 2, /* nor for a second kernel, or for a crowd of neighbours */
} Fallback;

typedef unsigned Fallbacks;

enum {
    FALLBACK_COUNT = 3,
    NEXT_ID_UNKNOWN = -1, /* the checkpoint does not say, and it follows from the frame */
};

typedef struct RunState {
    int32_t frame;
    uint64_t rows;   /* in use; of this shard */
    int64_t next_id; /* of the whole bake */
    Fallbacks fallbacks;
    bool has_first_energy; /* only with diagnostics, and a total energy that is finite */
    double first_energy;   /* of the scene's first frame, against which drift is judged */
} RunState;

/* A run at one frame. The columns' number and count are the state's frame and rows. */
typedef struct SavedRun {
    RunState state;
    FrameSource *columns;
} SavedRun;
