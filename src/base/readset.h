/* The files that a command reads, and so must not replace or remove.
 *
 * Files are replaced by renaming over a name, so what is kept is names: that of each file, and that
 * of every link on the way to it. They are told apart by what the file system says, never by their
 * spelling. Another hard link to an input is another name, which can go without harm. */
#pragma once

#include "base/error.h"
#include "base/memory.h"

/* Start from `ReadSet set = {0}`. */
typedef struct ReadSet {
    struct ReadName *names;
    size_t count, capacity;
    Arena strings;
} ReadSet;

/* A path that leads nowhere adds what there is of it. */
Status readset_add(ReadSet *set, const char *path, Error *error);

/* Adds each name in the folder that is a link. */
Status readset_add_links(ReadSet *set, const char *folder, Error *error);

/* Refuses, with STATUS_INVALID, if replacing or removing the last name in `path` would take an
 * input away. A null set is empty. */
Status readset_protect(const ReadSet *set, const char *path, Error *error);

/* The same for every name in a folder. */
Status readset_protect_folder(const ReadSet *set, const char *folder, Error *error);

void readset_free(ReadSet *set);
