/* The wedges of a sweep, as one subject. */
#pragma once

#include "compare/sequence.h"
#include "preview/preview.h"

enum {
    SWEEP_MOST_WEDGES = 64 /* in one picture */
};

/* Start from {0}. It must not be moved. */
typedef struct Sweep {
    PreviewSubject subject;
    FrameList wedges; /* the numbers of those shown */
    FrameList frames; /* that any of them has */
    struct Wedge *items;
    PreviewSubject *rows;
    Caption *captions;
    size_t count;
} Sweep;

/* `chosen` is empty for all. A wedge that has no frames gets an empty row, and a warning. Needs
 * sweep_close whatever the result. */
Status sweep_open(const char *directory, const FrameList *chosen, const SceneryOptions *scenery,
                  Sweep *sweep, Error *error);
void sweep_close(Sweep *sweep);
