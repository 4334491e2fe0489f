/* A scene as it is written, cut down to what a golden can keep.
 *
 * A synopsis is JSON. It lacks comments and the keys that decide nothing that a golden pins, and a
 * value that is too long is a stub: {"$items": N, "$digest": "..."}. */
#pragma once

#include "scene/load.h"

enum {
    SYNOPSIS_MAX_BYTES = 1024 * 1024 /* more than any synopsis takes */
};

#define SYNOPSIS_ITEMS "$items"
#define SYNOPSIS_DIGEST "$digest"

/* Both append JSON. The second gives the paths and values that make a wedge. */
void synopsis_scene(const Json *root, Text *synopsis);
Status synopsis_wedge(const SceneFile *file, size_t wedge, Text *synopsis, Error *error);

/* Does a synopsis leave out this member? `parent` is the key of its object, or "" at the top. */
bool synopsis_omits(const char *parent, const char *key);

/* Blind to comments and to the order of keys. */
uint64_t synopsis_digest(const Json *value);
