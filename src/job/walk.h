/* Driving a simulation through a list of frames, while other threads consume them. */
#pragma once

#include "base/pool.h"
#include "sim/sim.h"

/* Called on worker threads, several at once and in no fixed order. The frame holds program_output's
 * attributes for the particles that output.keep picks, not yet converted to the output's units. */
typedef Status WalkVisitor(void *context, FrameSource *frame, Error *error);

/* Called on the walking thread at every frame that the Sim stands at, listed or not. `leaving` says
 * that the walk ends here: at its last frame, or on a request to stop. */
typedef Status WalkFrameHook(void *context, Sim *sim, bool leaving, Error *error);

typedef struct WalkOptions {
    Sim *sim; /* made with `snapshots` of walk_snapshots(threads) */
    const Program *program;
    const FrameList *frames; /* none before the Sim's present frame */
    size_t threads;
    const FrameInfo *layout; /* null, or attributes to show in place of program_output's */
    const double *keep;      /* null, or a fraction to use in place of output.keep */
    /* Null, or a format's plan for `layout`. A frame may then come packed by it. */
    const RowLayout *rows;
    WalkVisitor *visit;
    WalkFrameHook *at_frame; /* may be null */
    void *context;
} WalkOptions;

/* Returns once no visitor is running, with the first failure of the Sim or a callback. A request to
 * stop ends the walk between frames, with STATUS_INTERRUPTED. */
Status walk_frames(const WalkOptions *options, Error *error);

/* Visits the frame that the Sim stands at, on this thread, for those who drive it themselves. */
Status walk_visit_present(const WalkOptions *options, Error *error);

enum {
    WALK_MOST_DEFAULT_THREADS = 16 /* more do not write faster, and each holds a frame */
};

/* `requested`, or for 0 the default on this machine. */
static inline size_t walk_threads(size_t requested) {
    return requested > 0 ? requested : size_min(pool_processor_count(), WALK_MOST_DEFAULT_THREADS);
}

/* One for each thread, and one more so that the next frame is ready when a thread comes free. */
static inline size_t walk_snapshots(size_t threads) {
    return threads + 1;
}
