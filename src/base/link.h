/* Symbolic links, for code that must not mistake a link for what it leads to. */
#pragma once

#include "base/error.h"

#include <limits.h>

enum {
    LINK_MAX_DEPTH = 40 /* as in Linux */
};

typedef struct LinkPath {
    char string[PATH_MAX];
} LinkPath;

/* Is the last name in `path` a link? If so, `target` is where it points, usable from the working
 * directory. `target` may be null. */
bool link_read(const char *path, LinkPath *target);

/* Where `path` leads once its last name is no link. Nothing need be there. */
Status link_follow(const char *path, LinkPath *end, Error *error);

/* The same, and spelled from the root with no link, "." or ".." as far as the folders exist. Two
 * paths name one file if they resolve alike. */
Status link_resolve(const char *path, LinkPath *resolved, Error *error);

/* `path` as seen from `folder`, both being usable from the working directory. This goes by their
 * spelling and follows no link, as USD does. */
Status link_relate(const char *folder, const char *path, LinkPath *relative, Error *error);
