/* Which of the files and folders given to `check` are scenes. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

typedef struct CheckPath {
    const char *path;
    const char *what; /* null for a scene; otherwise such as "a golden" */
} CheckPath;

/* Start zeroed. */
typedef struct CheckScenes {
    const char **scenes;
    size_t count;
    CheckPath *found; /* the scenes too, in the order given and then by name */
    size_t found_count, found_capacity;
    Arena strings;
} CheckScenes;

/* A folder stands for the .json and .jsonc files directly in it. Whatever may be a scene with a
 * mistake counts as a scene. If none does, nothing is passed over: each argument is listed, to fail
 * in its turn. Needs check_scenes_free even after a failure. */
Status check_scenes_find(const char *const *arguments, size_t count, CheckScenes *scenes,
                         Error *error);

void check_scenes_free(CheckScenes *scenes);
