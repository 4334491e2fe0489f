/* How two runs of frames differ, and the report of it for people and for scripts. */
#pragma once

#include "compare/difference.h"
#include "frame/list.h"
#include "json/writer.h"

/* Start zeroed, but for the first three members. */
typedef struct Comparison {
    const char *labels[SIDE_COUNT]; /* borrowed; what messages call the sides */
    bool measured;                  /* false if only digests were compared */
    bool unnumbered;                /* two frame files, not two runs */
    uint64_t compared;              /* frames on both sides */
    FrameList differing, only[SIDE_COUNT];
    Difference first; /* of the first differing frame */
    Difference total;
} Comparison;

/* Frames are added in ascending order. */
Status comparison_add(Comparison *comparison, int32_t frame, const Difference *difference,
                      Error *error);

/* Adds the frames of either list that the other lacks. */
Status comparison_add_lone_frames(Comparison *comparison, const FrameList *a, const FrameList *b,
                                  Error *error);

bool comparison_failed(const Comparison *comparison);

/* Refuses a tolerance from --atol or --rtol for an attribute that no compared frame had. */
Status comparison_check_names(const Comparison *comparison, const Tolerance *tolerance,
                              Error *error);

void comparison_free(Comparison *comparison);

/* Appends whole lines. Nothing if all is the same to the bit. */
void comparison_describe(const Comparison *comparison, Text *text);

/* The members alone, in an object that the caller opens and closes. */
void comparison_write(const Comparison *comparison, JsonWriter *json);
