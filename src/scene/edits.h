/* The keys in which two synopses of a scene differ, with their values. */
#pragma once

#include "scene/synopsis.h"

enum {
    EDITS_MAX_LISTED = 64
};

typedef enum Version {
    VERSION_OLD,
    VERSION_NEW,
    VERSION_COUNT,
} Version;

typedef struct Edit {
    const char *key;                   /* as --set spells it */
    const Json *values[VERSION_COUNT]; /* null if it is not given and has no default */
    bool defaulted[VERSION_COUNT];
} Edit;

/* Start zeroed. */
typedef struct Edits {
    Edit listed[EDITS_MAX_LISTED];
    size_t count; /* may be more than are listed */
    bool in_output;
    JsonDocument *documents[VERSION_COUNT];
    Arena keys;
} Edits;

typedef struct EditsRequest {
    const char *scenes[VERSION_COUNT];
    const char *wedges[VERSION_COUNT]; /* either may be null */
    bool resolved; /* the old one is a bake's: its paths are absolute, and its `keep` is no edit */
    /* Says which top-level keys to look into, so that another spelling is not blamed. */
    bool (*matters)(const void *context, const char *key);
    const void *context;
} EditsRequest;

/* Needs edits_free even after a failure. */
Status edits_find(const EditsRequest *request, Edits *edits, Error *error);

/* Appends a short line without its end, such as "field.strength: 1 (default) -> 2". */
void edit_print(const Edit *edit, Text *text);

void edits_write(const Edits *edits, JsonWriter *json, const char *key);

void edits_free(Edits *edits);
