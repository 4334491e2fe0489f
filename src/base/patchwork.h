/* One large file that several threads write at places of their own, and that a later process can
 * finish. Until it is committed it has a hidden name beside its own, which is locked while in use.
 * Failures are STATUS_OUTPUT and name the final path. */
#pragma once

#include "base/text.h"

typedef struct Patchwork Patchwork;

/* Takes up what an earlier process left. Follows a link at `path`, and creates its folder. Close
 * the patchwork in any case. */
Status patchwork_open(const char *path, Patchwork **patchwork, Error *error);

/* The hidden name, under which it can be read. */
const char *patchwork_partial_path(const Patchwork *patchwork);

Status patchwork_resize(Patchwork *patchwork, uint64_t size, Error *error);
Status patchwork_write(Patchwork *patchwork, uint64_t offset, const void *bytes, size_t size,
                       Error *error);

/* Says that all before `size` will surely be written. */
void patchwork_expect(const Patchwork *patchwork, uint64_t size);

/* A run of bytes on its way to one place, in the aligned pieces that spool.h explains. Start from
 * {patchwork, offset}, and free `pending`. */
typedef struct Patch {
    Patchwork *patchwork;
    uint64_t offset; /* of `pending` */
    Text pending;
} Patch;

Status patch_write(Patch *patch, const void *bytes, size_t size, Error *error);
Status patch_flush(Patch *patch, Error *error);

/* Renames it into place, replacing any file there. `sync` makes the bytes, then the name, durable.
 */
Status patchwork_commit(Patchwork *patchwork, bool sync, Error *error);

/* What was not committed is removed, unless it is to be kept. Accepts null. */
void patchwork_close(Patchwork *patchwork, bool keep);
