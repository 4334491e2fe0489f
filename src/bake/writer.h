/* Putting one frame into a bake. */
#pragma once

#include "bake/lease.h"
#include "bake/record.h"
#include "base/report.h"
#include "base/spool.h"

typedef struct FrameTarget {
    const Lease *lease;
    const BakeDescription *description;
    bool sync;
    bool may_replace; /* a file of unknown origin under the frame's name, with a warning */
    const Reporter *reporter;
    IdleThreads *idle; /* that may help to write; can be null */
} FrameTarget;

/* Can such a bake's frames be given packed? If so, this is how. */
bool writer_takes_packed(const BakeOutput *output, RowLayout *rows);

/* Refuses a converted frame whose positions no longer fit. */
Status writer_check_bounds(const FrameInfo *info, Error *error);

/* Each file is renamed into place whole, and the record comes last. Adds the files' sizes to
 * `bytes`. `digests` are as for task_write. */
Status writer_save_frame(const FrameTarget *target, FrameSource *frame, const uint64_t *digests,
                         uint64_t *bytes, Error *error);

Status writer_save_record(const FrameTarget *target, const BakeRecord *record, Error *error);
