/* Files on their way into a bake. Each is named after the process that writes it, so that those of
 * a killed task can be told from those of a task still at work, with no lock to go stale. */
#pragma once

#include "bake/bake.h"
#include "bake/lease.h"

/* A name that no other file has. `frame` is the frame that it is for, or null. */
FolderPath temporary_path(const Lease *lease, const int32_t *frame);

/* A draft of `path` in the lease's folder. */
Status temporary_open(const Lease *lease, const char *path, const int32_t *frame, bool sync,
                      Draft **draft, Error *error);

/* The same for a whole text, which may have run out of memory. */
Status temporary_save(const Lease *lease, const char *path, const int32_t *frame, bool sync,
                      const Text *text, Error *error);

/* Is there a file at `path`, and does it hold what the draft does? */
Status temporary_compare(Draft *draft, const char *path, bool *exists, bool *same, Error *error);

/* A file that is already right keeps its date, so that nothing downstream reloads it, and
 * `*changed` is then left alone. */
Status temporary_commit_if_changed(Draft *draft, const char *path, bool *changed, Error *error);

/* Removes the leases and files whose owner is dead. An owner on another host cannot be asked, so
 * its file goes only when it has long been untouched and is of no more use: its frame is recorded
 * in `bake`, or it is for no frame and the bake is `complete`. `others` says whether any file is
 * left. */
Status temporary_sweep(const Lease *lease, const Bake *bake, bool complete, bool *others,
                       Error *error);
