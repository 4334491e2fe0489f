/* Are a bake's frames there, and intact? */
#pragma once

#include "bake/bake.h"
#include "base/progress.h"

typedef struct Defect {
    FrameRange frames; /* one frame, or a range of frames that have no record */
    BakeFault fault;
    char *file; /* its name, or null if the fault is not in one file */
    char *message;
} Defect;

/* Start from `Verdict verdict = {0}`. */
typedef struct Verdict {
    Defect *defects; /* by ascending frame */
    size_t count, capacity;
    uint64_t intact_frames, intact_bytes;
} Verdict;

typedef struct VerifyOptions {
    const Bake *bake;
    const FrameList *frames;
    size_t threads;
    const ProgressMeter *progress;
} VerifyOptions;

/* Reads every byte of the frames' files. Defects are no failure. Free the verdict in any case. */
Status verify_frames(const VerifyOptions *options, Verdict *verdict, Error *error);

/* Adds the frames that have a defect to `frames`. */
Status verdict_list_frames(const Verdict *verdict, FrameList *frames, Error *error);

void verdict_free(Verdict *verdict);
