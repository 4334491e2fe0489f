/* How far a run has moved from its golden, as far as their counts and summaries show. */
#pragma once

#include "compare/digests.h"

typedef enum Severity {
    SEVERITY_UNKNOWN, /* no frame that differs has summaries */
    SEVERITY_LAST_DIGITS,
    SEVERITY_SLIGHT,
    SEVERITY_FAR,
} Severity;

typedef struct Shift {
    bool found;
    int32_t frame;
    double amount;
} Shift;

typedef struct AttributeMovement {
    char name[FRAME_NAME_CAPACITY];
    double size;       /* the golden's largest in any frame; if that is 0, the run's */
    Shift first, most; /* distances, in differing frames that hold the same particles */
    Shift growth;      /* the largest, in those that do not */
} AttributeMovement;

typedef struct Movement {
    bool summarized; /* the golden has summaries; if not, all else is zero */
    Severity severity;
    double relative;                   /* the largest of all the movements, each over its size */
    uint64_t unseen;                   /* frames that differ, and have no summaries */
    uint64_t recast;                   /* frames whose count or ids differ */
    Shift count;                       /* the largest difference of the counts... */
    uint64_t counts[SIDE_COUNT], most; /* ...those counts, and the golden's highest in any frame */
    size_t attribute_count;
    AttributeMovement attributes[FRAME_MAX_ATTRIBUTES]; /* those that moved, the furthest first */
} Movement;

/* B is the golden. A needs summaries only where it differs from one of B's. */
void movement_measure(const Digests *a, const Digests *b, const FrameList *differing,
                      Movement *movement);

/* Appends one line without its end, such as "MOVED FAR: v by about 0.5 of its size". */
void movement_print_headline(const Movement *movement, Text *text);

/* Appends whole lines, the headline first. */
void movement_describe(const Movement *movement, Text *text);

void movement_write(const Movement *movement, JsonWriter *json, const char *key);
