#include "bake/task.h"

#include "bake/manifest.h"
#include "bake/ownership.h"
#include "bake/stamps.h"
#include "bake/temporary.h"
#include "bake/verify.h"
#include "bake/writer.h"
#include "base/claim.h"
#include "base/clock.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/memory.h"

#include <pthread.h>
#include <string.h>

enum {
    MOST_EDITS = 4 /* with more changes than this, the folder is more likely wrong than the scene */
};

struct Task {
    TaskOptions options;
    BakeDescription description; /* borrows its frames from the options' */
    FrameList frames;
    bool continues, begun;
    bool crosses, accepted;   /* other corrections */
    int64_t sound_checkpoint; /* of an accepted bake; INT64_MIN for none */
    double seen;              /* when the bake that is to be replaced was described; 0 for none */
    Lease lease;
    IdleThreads idle;
    pthread_mutex_t lock; /* for the totals */
    TaskTotals totals;
};

static bool is_forced(const Task *task) {
    return task->options.mode == TASK_REMAKE || task->options.mode == TASK_REPLACE;
}

static Status refuse_changes(const Task *task, const Bake *bake, Error *error) {
    Text names = {0};
    size_t changes = description_name_changes(bake_description(bake), &task->description, &names);
    if (changes > 0 && correction_list_has(&task->description.corrections, CORRECTION_OF_INPUTS) &&
        !correction_list_has(&bake_description(bake)->corrections, CORRECTION_OF_INPUTS))
        text_append(&names, " (the correction " CORRECTION_OF_INPUTS
                            " may be the cause; see docs/upgrading.md)");
    Status status = text_check(&names, error);
    if (status == STATUS_OK && changes > MOST_EDITS)
        status = error_set(error, STATUS_INVALID,
                           "%s: holds the bake of another scene, \"%s\", which differs in %.*s and "
                           "%zu more ways; choose another folder with -o, or replace the bake with "
                           "--force alone",
                           task->options.directory, bake_description(bake)->name,
                           (int)strcspn(names.bytes, ","), names.bytes, changes - 1);
    else if (status == STATUS_OK && changes > 0)
        status = error_set(error, STATUS_INVALID,
                           "%s: cannot add to this bake, because since it began there has been a "
                           "change in %s; undo that, bake it all again with --force alone, or "
                           "choose another folder with -o",
                           task->options.directory, names.bytes);
    if (status == STATUS_INVALID && changes <= MOST_EDITS)
        stamps_explain_counts(bake, task->description.samples, names.bytes, error);
    text_free(&names);
    return status;
}

Status task_require_no_bake(const char *directory, Error *error) {
    bool exists;
    TRY(bake_exists(directory, &exists, error));
    if (!exists)
        return STATUS_OK;
    Bake *bake;
    Status status = bake_open(directory, &bake, error);
    bake_close(bake);
    /* Other programs have a manifest.json too, and --force must not be advised lightly for one. */
    if (status == STATUS_INVALID) {
        Error cause = *error;
        return error_set(error, status,
                         "%s; if it is another program's, move it or choose another folder with -o",
                         cause.message);
    }
    TRY(status);
    return error_set(error, STATUS_INVALID,
                     "%s: already holds a bake; add --resume to finish it or --force to "
                     "replace it, or choose another folder with -o",
                     directory);
}

static Status admit_once(const Task *task, Bake **bake, Error *error) {
    const TaskOptions *options = &task->options;
    bool exists = false;
    if (options->mode == TASK_NEW || options->mode == TASK_REPLACE)
        TRY(task_require_no_bake(options->directory, error));
    else
        TRY(bake_exists(options->directory, &exists, error));
    if (exists) {
        TRY(bake_open(options->directory, bake, error));
        TRY(refuse_changes(task, *bake, error));
        TRY(stamps_check(*bake, task->description.samples, error));
    }
    return is_forced(task) ? STATUS_OK
                           : ownership_check(options->directory, *bake, &task->description,
                                             options->frames, error);
}

/* May this task write here? Opens the bake that it would join, if any; close that in any case. */
static Status admit(const Task *task, Bake **bake, Error *error) {
    *bake = NULL;
    Status status = admit_once(task, bake, error);
    if (status != STATUS_INVALID)
        return status;
    /* What looked like a stranger's file may be the work of a task that began during the look. */
    bake_close(*bake);
    *bake = NULL;
    return admit_once(task, bake, error);
}

static Status find_work(Task *task, const Bake *bake, Error *error) {
    const TaskOptions *options = &task->options;
    if (!bake || options->mode != TASK_RESUME)
        return frame_list_unite(&task->frames, options->frames, error);
    Verdict verdict = {0};
    Status status =
        verify_frames(&(VerifyOptions){bake, options->frames, options->threads}, &verdict, error);
    if (status == STATUS_OK)
        status = verdict_list_frames(&verdict, &task->frames, error);
    for (size_t i = 0; status == STATUS_OK && i < verdict.count; i++)
        if (verdict.defects[i].file || verdict.defects[i].fault == FAULT_RECORD)
            report(options->reporter, REPORT_NOTE, "%s; making it again",
                   verdict.defects[i].message);
    task->totals.frames_kept = verdict.intact_frames;
    verdict_free(&verdict);
    return status;
}

static Status date_bake(const Task *task, double *date, Error *error) {
    FileFacts facts;
    TRY(file_examine(folder_path(task->options.directory, FOLDER_DESCRIPTION).string, &facts,
                     error));
    *date = facts.modified;
    return STATUS_OK;
}

static bool would_cross(const Task *task, const Bake *bake) {
    return task->frames.count > 0 && !correction_list_equal(&bake_description(bake)->corrections,
                                                            &task->description.corrections);
}

static Status look(Task *task, Error *error) {
    const TaskOptions *options = &task->options;
    if (options->mode == TASK_REPLACE && !options->vacated)
        TRY(date_bake(task, &task->seen, error));
    Bake *bake = NULL;
    Status status = options->mode == TASK_REPLACE ? STATUS_OK : admit(task, &bake, error);
    if (status == STATUS_OK)
        status = find_work(task, bake, error);
    if (bake) {
        task->continues = true;
        task->crosses = would_cross(task, bake);
        task->description.id = bake_description(bake)->id;
    }
    bake_close(bake);
    TRY(status);
    return options->reads ? ownership_protect_frames(options->directory, &task->description,
                                                     &task->frames, options->reads, error)
                          : STATUS_OK;
}

Status task_create(const TaskOptions *options, Task **task, Error *error) {
    *task = memory_allocate(1, sizeof(Task));
    if (!*task)
        return error_memory(error);
    (*task)->options = *options;
    (*task)->description = *options->description;
    (*task)->idle = (int)options->threads - 1; /* one is left for whatever makes the frames */
    pthread_mutex_init(&(*task)->lock, NULL);
    Status status = look(*task, error);
    if (status != STATUS_OK) {
        task_destroy(*task);
        *task = NULL;
    }
    return status;
}

void task_destroy(Task *task) {
    if (!task)
        return;
    lease_release(&task->lease);
    frame_list_free(&task->frames);
    pthread_mutex_destroy(&task->lock);
    memory_free(task);
}

const FrameList *task_frames(const Task *task) {
    return &task->frames;
}

bool task_continues(const Task *task) {
    return task->continues;
}

const BakeDescription *task_description(const Task *task) {
    return &task->description;
}

bool task_crosses_corrections(const Task *task) {
    return task->crosses;
}

void task_accept_bake(Task *task, const int32_t *checkpoint) {
    task->accepted = true;
    task->sound_checkpoint = checkpoint ? *checkpoint : INT64_MIN;
}

const Lease *task_lease(const Task *task) {
    return &task->lease;
}

static FrameTarget target_for(const Task *task, int32_t frame) {
    const TaskOptions *options = &task->options;
    /* An expected frame's name was checked when the bake came to expect it. What is there now is
     * most likely the bake's own, damaged by a power cut. */
    bool may_replace = is_forced(task) || frame_list_contains(&task->description.frames, frame);
    return (FrameTarget){&task->lease, &task->description, options->sync, may_replace,
                         options->reporter};
}

static Status create_folders(const Task *task, Error *error) {
    const char *directory = task->options.directory;
    TRY(directory_create(folder_shelf(directory, SHELF_RECORDS).string, error));
    if (!task->options.sync)
        return STATUS_OK;
    TRY(directory_sync(folder_path(directory, FOLDER_HIDDEN).string, error));
    TRY(directory_sync(directory, error));
    return directory_sync(folder_path(directory, "..").string, error);
}

static Status save_description(const Task *task, const char *path, Error *error) {
    Text text = {0};
    JsonWriter json = {.text = &text};
    json_begin_object(&json, NULL, JSON_LINES);
    description_write(&task->description, &json);
    json_end_object(&json);
    Status status = temporary_save(&task->lease, path, NULL, task->options.sync, &text, error);
    text_free(&text);
    return status;
}

static Status claim(Task *task, bool *won, Error *error) {
    const char *directory = task->options.directory;
    TRY(description_identify(&task->description, error));
    TRY(create_folders(task, error));
    FolderPath candidate = temporary_path(&task->lease, NULL);
    Status status = save_description(task, candidate.string, error);
    if (status == STATUS_OK)
        status = claim_name(candidate.string, folder_path(directory, FOLDER_DESCRIPTION).string,
                            won, error);
    if (status == STATUS_OK && task->options.sync)
        status = directory_sync(folder_path(directory, FOLDER_HIDDEN).string, error);
    return status;
}

/* Gives a copy that lost its hidden folder the records that its manifest lists. */
static Status restore_records(const Task *task, const Bake *bake, Error *error) {
    size_t count;
    const int32_t *frames = bake_frames(bake, &count);
    for (size_t i = 0; i < count; i++) {
        BakeRecord record;
        TRY(bake_read_record(bake, frames[i], &record, error));
        FrameTarget target = target_for(task, frames[i]);
        TRY(writer_save_record(&target, &record, error));
    }
    return STATUS_OK;
}

/* Old checkpoints go before the description vouches for the bake. */
static Status settle_corrections(Task *task, const Bake *bake, Error *error) {
    const CorrectionList *found = &bake_description(bake)->corrections;
    if (!would_cross(task, bake)) {
        task->description.corrections = *found;
        return STATUS_OK;
    }
    if (!task->accepted)
        return error_set(
            error, STATUS_INVALID,
            "%s: cannot add to this bake, because its frames and the new ones differ by the "
            "correction %s; make it all again with --force alone, or choose another folder with -o "
            "(see docs/upgrading.md)",
            task->options.directory,
            correction_list_label_difference(found, &task->description.corrections).string);
    int64_t kept = task->sound_checkpoint;
    if (kept != INT64_MIN)
        TRY(lease_clear_shelf(&task->lease, SHELF_CHECKPOINTS, INT32_MIN, kept - 1, error));
    return lease_clear_shelf(&task->lease, SHELF_CHECKPOINTS, kept + 1, INT32_MAX, error);
}

/* The latest task's scene decides which frames the bake expects, and the model of instances. */
static Status join(Task *task, const Bake *bake, bool *changed, Error *error) {
    const BakeDescription *found = bake_description(bake);
    const char *directory = task->options.directory;
    task->description.id = found->id;
    task->description.maker = found->maker;
    TRY(settle_corrections(task, bake, error));
    TRY(create_folders(task, error));
    bool others;
    TRY(temporary_sweep(&task->lease, bake, false, &others, error));
    if (bake_is_detached(bake))
        TRY(restore_records(task, bake, error));
    *changed = bake_is_detached(bake) || would_cross(task, bake) ||
               strcmp(found->instance.string, task->description.instance.string) != 0 ||
               !frame_list_equal(&found->frames, &task->description.frames);
    if (!*changed)
        return STATUS_OK;
    return save_description(task, folder_path(directory, FOLDER_DESCRIPTION).string, error);
}

static Status enter(Task *task, bool *changed, Error *error) {
    Bake *bake;
    Status status = admit(task, &bake, error);
    if (status == STATUS_OK && !bake)
        status = claim(task, changed, error);
    if (status == STATUS_OK && !bake && !*changed) {
        status = admit(task, &bake, error); /* another task claimed it first */
        if (status == STATUS_OK && !bake)
            status = error_set(error, STATUS_OUTPUT, "%s: another task is replacing this bake",
                               task->options.directory);
    }
    if (status == STATUS_OK && bake)
        status = join(task, bake, changed, error);
    bake_close(bake);
    return status;
}

/* --force was given for the bake that was there then, not for one that a newer run has begun. */
static Status remove_bake(Task *task, Error *error) {
    double date;
    TRY(date_bake(task, &date, error));
    if (date != 0 && date != task->seen)
        return error_set(error, STATUS_INVALID,
                         "%s: another run has begun a bake here since this one started; stopping, "
                         "and leaving it alone",
                         task->options.directory);
    return ownership_remove_bake(&task->lease, task->options.reporter, error);
}

Status task_begin(Task *task, const BakeMaker *maker, Error *error) {
    const TaskOptions *options = &task->options;
    if (maker)
        task->description.maker = *maker;
    TRY(lease_take(options->directory, options->anchor, &task->lease, error));
    if (options->mode == TASK_REPLACE)
        TRY(remove_bake(task, error));
    bool changed = false;
    TRY(enter(task, &changed, error));
    task->begun = true;
    /* If this task is killed, no manifest is left that calls an unfinished bake complete. */
    return changed ? manifest_publish(&task->lease, options->sync, &(Publication){0}, error)
                   : STATUS_OK;
}

Status task_write(Task *task, FrameSource *frame, const uint64_t *digests, Error *error) {
    double started = clock_seconds();
    FrameTarget target = target_for(task, frame->info.number);
    uint64_t bytes = 0;
    target.idle = &task->idle;
    task->idle--;
    Status status = writer_save_frame(&target, frame, digests, &bytes, error);
    task->idle++;
    TRY(status);
    pthread_mutex_lock(&task->lock);
    task->totals.frames++;
    task->totals.bytes += bytes;
    task->totals.seconds += clock_seconds() - started;
    pthread_mutex_unlock(&task->lock);
    return STATUS_OK;
}

/* Another task may have been reading other samples all the while. */
static Status check_stamps_again(const Task *task, Error *error) {
    const SampleLog *samples = task->description.samples;
    if (!samples || samples->count == 0 || task->totals.frames == 0)
        return STATUS_OK;
    Bake *bake;
    TRY(bake_open(task->options.directory, &bake, error));
    Status status = stamps_check(bake, samples, error);
    bake_close(bake);
    return status;
}

Status task_finish(Task *task, Status status, Error *error) {
    if (!task->begun)
        return lease_explain(&task->lease, status, error);
    if (status == STATUS_OK)
        status = check_stamps_again(task, error);
    Publication publication;
    Error second = {0};
    Status published = manifest_publish(&task->lease, task->options.sync, &publication,
                                        status == STATUS_OK ? error : &second);
    task->totals.complete = published == STATUS_OK && publication.complete;
    return lease_explain(&task->lease, status == STATUS_OK ? published : status, error);
}

TaskTotals task_totals(const Task *task) {
    return task->totals;
}
