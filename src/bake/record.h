/* What a bake knows of one frame. */
#pragma once

#include "bake/description.h"

typedef struct BakeFile {
    BakeFileName name; /* in the bake's folder, which it cannot leave */
    uint64_t size, hash;
} BakeFile;

typedef struct BakeRecord {
    int32_t number;
    double time;
    uint64_t count;
    Bounds bounds; /* in the units of the files */
    /* One for each attribute of the description's output.layout, before conversion and encoding. */
    uint64_t digests[FRAME_MAX_ATTRIBUTES];
    BakeFile files[FORMAT_MAX_SELECTED]; /* one for each of its output.formats */
    Diagnostics diagnostics;
    SampleStamp samples;
} BakeRecord;

/* The members alone, in an object that the caller opens and closes. */
void record_write(const BakeRecord *record, const BakeDescription *description, JsonWriter *json);

/* Refuses file names other than those that the description gives. `place` is for messages. */
Status record_read(const Json *object, const char *place, const BakeDescription *description,
                   BakeRecord *record, Error *error);
