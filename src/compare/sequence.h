/* Frames to be looked at: those of a bake, or one frame or point file, which counts as frame 0. */
#pragma once

#include "bake/bake.h"

typedef struct FrameSequence {
    const char *path; /* borrowed */
    Bake *bake;       /* null for a file */
    FrameList frames; /* those that are there; never empty */
} FrameSequence;

/* Needs sequence_close even after a failure. */
Status sequence_open(const char *path, FrameSequence *sequence, Error *error);

/* Accepts a zeroed one. */
void sequence_close(FrameSequence *sequence);

/* Of a bake in several formats, loads the most faithful, and says which that is. */
Status sequence_load(const FrameSequence *sequence, int32_t number, Frame **frame,
                     const Format **format, Error *error);

/* The same file, to be read in pieces. Gives null for another program's, which can only be loaded.
 */
Status sequence_open_frame(const FrameSequence *sequence, int32_t number, FrameFile **file,
                           Error *error);
