/* Writing a file so that its name never holds a part of it: a draft is written under a temporary
 * name and renamed into place. Failures are STATUS_OUTPUT and name the final path. */
#pragma once

#include "base/spool.h"

#include <stddef.h>
#include <stdint.h>

typedef struct Draft Draft;

typedef struct DraftOptions {
    const char *path;      /* the final name */
    const char *temporary; /* on the same file system; null for a unique hidden name beside path */
    bool sync;             /* make the bytes, then the name, durable */
    bool create_folder;    /* and its parents, if they are missing */
    bool follow_link;      /* replace the file that a link at `path` leads to, not the link */
} DraftOptions;

Status draft_open(const DraftOptions *options, Draft **draft, Error *error);

/* Lets a long file be written by one of these threads while its next bytes are made. Call it before
 * the first write. They must outlive the draft. */
void draft_accept_help(Draft *draft, IdleThreads *idle);

/* Says that `size` more bytes will surely follow, which may make them quicker to write. */
void draft_expect(const Draft *draft, uint64_t size);

/* The bytes reach the file in large aligned pieces, the last at draft_commit. */
Status draft_write(Draft *draft, const void *bytes, size_t size, Error *error);

/* draft_write without its copy: put up to SPOOL_ROOM_BYTES at draft_room, then say how many. */
char *draft_room(const Draft *draft);
Status draft_advance(Draft *draft, size_t size, Error *error);

/* The size and XXH3 of what has been written. */
uint64_t draft_size(const Draft *draft);
uint64_t draft_hash(Draft *draft);

/* Renames the draft into place, replacing any file there. */
Status draft_commit(Draft *draft, Error *error);

/* Removes the temporary file unless it was committed. Accepts null. */
void draft_destroy(Draft *draft);

/* Open, write, commit and destroy in one. */
Status draft_save(const DraftOptions *options, const void *bytes, size_t size, Error *error);
