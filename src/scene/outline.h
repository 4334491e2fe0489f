/* A scene as it is written, cut down to what a golden can keep.
 *
 * An outline is JSON. It lacks comments and the keys that decide nothing that a golden pins, and a
 * value that is too long is a stub: {"$items": N, "$digest": "..."}. */
#pragma once

#include "scene/load.h"

enum {
    OUTLINE_MAX_BYTES = 1024 * 1024 /* more than any outline takes */
};

#define OUTLINE_ITEMS "$items"
#define OUTLINE_DIGEST "$digest"

/* Both append JSON. The second gives the paths and values that make a wedge. */
void outline_scene(const Json *root, Text *outline);
Status outline_wedge(const SceneFile *file, size_t wedge, Text *outline, Error *error);

/* Does an outline leave out this member? `parent` is the key of its object, or "" at the top. */
bool outline_omits(const char *parent, const char *key);

/* Blind to comments and to the order of keys. */
uint64_t outline_digest(const Json *value);
