/* One process's share in writing a bake, which other tasks may be writing at the same time.
 *
 * task_create only looks, and says which frames are to be made. Nothing changes on disk until
 * task_begin, so whatever can fail early should be tried between the two. From then on it
 * holds a lease, and can change nothing once its bake has been replaced. */
#pragma once

#include "bake/bake.h"
#include "bake/lease.h"
#include "base/progress.h"
#include "base/readset.h"
#include "base/report.h"

/* What to do about a bake that is already there. */
typedef enum TaskMode {
    TASK_NEW,     /* refuse it */
    TASK_RESUME,  /* make the frames that are missing or damaged */
    TASK_REMAKE,  /* make the frames again, intact or not */
    TASK_REPLACE, /* remove it first */
} TaskMode;

/* The refusal of TASK_NEW, for those who want it sooner. */
Status task_require_no_bake(const char *directory, Error *error);

/* What these point to outlives the task. */
typedef struct TaskOptions {
    const char *directory;
    const BakeDescription *description; /* its id is ignored, and its maker may still be empty */
    const FrameList *frames;            /* this task's */
    TaskMode mode;
    bool sync;      /* make each frame durable before it is recorded */
    size_t threads; /* for checking the frames that are there, and for writing */
    const Reporter *reporter;
    const ReadSet *reads; /* or null. The task is refused if it would write over one of them. */
    const Lease *anchor;  /* or null; see lease_take */
    bool vacated;         /* this run has emptied the folder, so a bake there is a newer run's */
} TaskOptions;

/* What the user of a command chooses about its task. */
typedef struct TaskRequest {
    const FrameList *frames; /* null for the command's own choice */
    TaskMode mode;
    bool sync;
    size_t threads;
    const Reporter *reporter;
    const ProgressMeter *progress;
} TaskRequest;

static inline TaskOptions task_options(const TaskRequest *request, const char *directory,
                                       const BakeDescription *description, const FrameList *frames,
                                       const ReadSet *reads) {
    return (TaskOptions){directory,        description,       frames, request->mode, request->sync,
                         request->threads, request->reporter, reads};
}

typedef struct Task Task;

Status task_create(const TaskOptions *options, Task **task, Error *error);

/* Accepts null. */
void task_destroy(Task *task);

/* The frames to be made. */
const FrameList *task_frames(const Task *task);

/* Whether the task adds to a bake that it found, whose checkpoints it may then use. */
bool task_continues(const Task *task);

/* With the bake's id once the task continues one, or has begun. */
const BakeDescription *task_description(const Task *task);

/* Whether it would add frames to a bake that was made with other corrections. task_begin then
 * refuses, unless task_accept_bake has been called. */
bool task_crosses_corrections(const Task *task);

/* Vouches that the bake's frames are what this task's corrections give, and that the checkpoint of
 * `*checkpoint` is, if that is not null. task_begin will record it, and remove other checkpoints.
 */
void task_accept_bake(Task *task, const int32_t *checkpoint);

/* Claims the folder, or joins the bake in it. `maker` may be null if no frames are to be made. */
Status task_begin(Task *task, const BakeMaker *maker, Error *error);

/* Held from task_begin on. */
const Lease *task_lease(const Task *task);

/* Writes a frame's files, then its record. The frame has the description's attributes, and is not
 * yet converted, unless it comes with the `digests` that it had before. Any number of threads may
 * write at once. */
Status task_write(Task *task, FrameSource *frame, const uint64_t *digests, Error *error);

typedef struct TaskTotals {
    uint64_t frames, bytes; /* written */
    uint64_t frames_kept;   /* asked for, and found intact */
    double seconds;         /* in task_write, summed over threads */
    bool complete;          /* the whole bake, when this task finished */
} TaskTotals;

/* Brings the manifest up to date, also after a failure. Returns `status`, the outcome of the task's
 * work, with its `error`, unless that was success. */
Status task_finish(Task *task, Status status, Error *error);

TaskTotals task_totals(const Task *task);
