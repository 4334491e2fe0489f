/* The simulations behind a check: a scene's frames as digests, or measured against a bake. */
#pragma once

#include "base/progress.h"
#include "compare/digests.h"
#include "compare/sequence.h"
#include "gpu/gpu.h"
#include "program/program.h"

typedef struct CheckSimulation {
    Gpu *gpu;
    const Program *program;
    const FrameSequence *bake; /* or null. Its `keep` is used in place of the scene's. */
    const char *label;         /* for progress */
    const Reporter *reporter;
    const ProgressMeter *progress;
    /* For check_digest, which makes only the summaries that will be needed: */
    const Digests *expected; /* null, or the golden's run, for those that differ from its own */
    size_t run_count;        /* 0, or that of the golden that is being made, for those it keeps */
} CheckSimulation;

/* `digests` starts zeroed, and needs digests_free whatever the result. */
Status check_digest(const CheckSimulation *simulation, Digests *digests, Error *error);

/* Compares in the bake's units and encoding, holding one frame of each side in memory. */
Status check_measure(const CheckSimulation *simulation, Tolerance tolerance, Comparison *comparison,
                     Error *error);
