/* A .golden file: the digests of every frame of every wedge of a scene, as JSON, and what it
 * takes to explain a difference. */
#pragma once

#include "compare/digests.h"

enum {
    GOLDEN_VERSION = 1,
    GOLDEN_MAX_BYTES = 256 * 1024 * 1024,
    GOLDEN_MAX_SUMMARIES = 4096, /* but that each run's first and last frames have theirs */
};

/* Start zeroed. */
typedef struct Golden {
    int numerics;
    char device[BAKE_NAME_CAPACITY], driver[BAKE_NAME_CAPACITY], driver_version[BAKE_NAME_CAPACITY];
    Text scene;    /* its synopsis, without any wedge's values; may have no bytes */
    Digests *runs; /* one for each wedge, or one for a scene without wedges */
    size_t run_count, run_capacity;
} Golden;

/* The new run is zeroed, and moves when another is added. */
Status golden_add_run(Golden *golden, Digests **run, Error *error);

/* Does the JSON say that it is a golden, of whatever version? */
bool golden_recognize(const Json *root);

/* `path` is for messages. Both need golden_free even after a failure. */
Status golden_read(const Json *root, const char *path, Golden *golden, Error *error);
Status golden_load(const char *path, Golden *golden, Error *error);

/* Which attributes of a row have summaries in a golden of `run_count` runs. A long run or a large
 * sweep has them for every second, fourth or eighth frame, and so on. */
AttributeMask golden_summarized(const Digests *run, size_t run_count, size_t row);

/* Writes only those summaries. */
void golden_print(const Golden *golden, Text *text);
Status golden_save(const Golden *golden, const char *path, Error *error);

/* The members that say what the golden is and what made it, in an object that the caller opens. */
void golden_write_head(const Golden *golden, JsonWriter *json);

/* Do they pin the same frames of the same scene, however it was spelled and whatever made them? */
bool golden_agree(const Golden *a, const Golden *b);

void golden_free(Golden *golden);
