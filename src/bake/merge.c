#include "bake/merge.h"

#include "bake/family.h"
#include "bake/interleave.h"
#include "bake/kept.h"
#include "bake/ownership.h"
#include "bake/stamps.h"
#include "base/file.h"
#include "base/memory.h"
#include "frame/share.h"
#include "frame/views.h"

typedef struct Merge {
    const MergeOptions *options;
    FolderList folders;
    ReadSet reads;
    Bake **shards; /* by their index */
    uint32_t shard_count;
    const Bake *model; /* the first one found, which the others must match */
    BakeDescription description;
    SampleLog samples;
    FrameList frames;
    Task *task;
} Merge;

static Status find_folders(Merge *merge, Error *error) {
    for (size_t i = 0; i < merge->options->input_count; i++) {
        const char *input = merge->options->inputs[i];
        size_t before = merge->folders.count;
        FileFacts facts;
        TRY(file_examine(input, &facts, error));
        if (facts.kind == FILE_DIRECTORY)
            TRY(family_list_shards(input, &merge->folders, error));
        if (merge->folders.count > before)
            continue;
        TRY(family_require_single(input, error));
        TRY(family_add(&merge->folders, input, error));
    }
    return STATUS_OK;
}

/* Takes the shard if it succeeds. */
static Status place_shard(Merge *merge, Bake *shard, Error *error) {
    const BakeDescription *description = bake_description(shard);
    if (description->shard_count == 0)
        return error_set(error, STATUS_INVALID,
                         "%s: a whole bake, not a shard; shards come from run --shard K/N",
                         bake_directory(shard));
    if (!merge->model) {
        merge->shards = memory_allocate(description->shard_count, sizeof(Bake *));
        if (!merge->shards)
            return error_memory(error);
        merge->shard_count = description->shard_count;
        merge->model = shard;
    }
    TRY(family_check_siblings(merge->model, shard, error));
    if (merge->shards[description->shard])
        return error_set(error, STATUS_INVALID, "%s and %s are both shard %u",
                         bake_directory(merge->shards[description->shard]), bake_directory(shard),
                         description->shard);
    merge->shards[description->shard] = shard;
    return STATUS_OK;
}

static Status open_shards(Merge *merge, Error *error) {
    TRY(find_folders(merge, error));
    for (size_t i = 0; i < merge->folders.count; i++) {
        Bake *shard;
        TRY(bake_open(merge->folders.paths[i], &shard, error));
        Status status = place_shard(merge, shard, error);
        if (status != STATUS_OK) {
            bake_close(shard);
            return status;
        }
    }
    if (!merge->model)
        return error_set(error, STATUS_INVALID, "no shards to merge");
    for (uint32_t i = 0; i < merge->shard_count; i++)
        if (!merge->shards[i])
            return error_set(error, STATUS_INVALID,
                             "shard %u of %u is missing; name its folder, or bake it with run "
                             "--shard %u/%u",
                             i, merge->shard_count, i, merge->shard_count);
    return STATUS_OK;
}

static const Bake *shard_without(const Merge *merge, int32_t frame) {
    for (uint32_t i = 0; i < merge->shard_count; i++)
        if (!bake_has_frame(merge->shards[i], frame))
            return merge->shards[i];
    return NULL;
}

static Status describe_whole(Merge *merge, Error *error) {
    BakeDescription *whole = &merge->description;
    *whole = *bake_description(merge->shards[0]);
    whole->output = whole->merged;
    whole->shard_count = 0;
    whole->samples = &merge->samples;
    whole->frames = (FrameList){0};
    TRY(description_move(whole, bake_directory(merge->shards[0]), merge->options->directory,
                         error));
    for (uint32_t i = 0; i < merge->shard_count; i++)
        TRY(frame_list_unite(&whole->frames, &bake_description(merge->shards[i])->frames, error));
    if (merge->options->request.frames)
        return frame_list_unite(&merge->frames, merge->options->request.frames, error);
    size_t count;
    const int32_t *recorded = bake_frames(merge->shards[0], &count);
    for (size_t i = 0; i < count; i++)
        if (!frame_list_contains(&whole->frames, recorded[i]) && !shard_without(merge, recorded[i]))
            TRY(frame_list_add(&merge->frames, (FrameRange){recorded[i], recorded[i], 1}, error));
    return frame_list_unite(&merge->frames, &whole->frames, error);
}

static Status check_recorded(const Merge *merge, Error *error) {
    int32_t frame;
    for (int64_t after = INT64_MIN; frame_list_next(task_frames(merge->task), after, &frame);
         after = frame) {
        const Bake *shard = shard_without(merge, frame);
        if (shard)
            return error_set(error, STATUS_INVALID,
                             "%s: frame %d is missing; finish this shard with run --resume",
                             bake_directory(shard), frame);
    }
    return STATUS_OK;
}

static Status merge_frame(void *context, int32_t number, size_t place, Error *error) {
    (void)place;
    Merge *merge = context;
    FrameSource *frame;
    Status status = interleave_open(merge->shards, merge->shard_count, number, &frame, error);
    if (status == STATUS_DIFFERENT) {
        Error cause = *error;
        return error_set(error, STATUS_INVALID, "%s; repair this shard with run --resume",
                         cause.message);
    }
    TRY(status);
    SelectView select;
    status = task_write(merge->task, view_select(&select, frame, &merge->description.output.layout),
                        NULL, error);
    interleave_close(frame);
    return status;
}

/* With --force, the shard would be removed before it was read. */
static Status refuse_shard_as_output(const char *directory, Error *error) {
    Bake *bake;
    Status status = bake_open(directory, &bake, error);
    bool is_shard = status == STATUS_OK && bake_description(bake)->shard_count > 0;
    bake_close(bake);
    if (is_shard)
        return error_set(error, STATUS_INVALID, "%s: holds a shard; merge into another folder",
                         directory);
    return status == STATUS_MEMORY ? status : STATUS_OK;
}

/* The output is no shard, so a shard's file can lie there only by way of a link. */
static Status protect_shards(Merge *merge, Error *error) {
    TRY(refuse_shard_as_output(merge->options->directory, error));
    for (uint32_t i = 0; i < merge->shard_count; i++)
        TRY(readset_add_links(&merge->reads, bake_directory(merge->shards[i]), error));
    if (merge->options->request.mode != TASK_REPLACE)
        return STATUS_OK;
    return ownership_protect_bake(merge->options->directory, &merge->reads, error);
}

static Status run_merge(Merge *merge, Error *error) {
    const TaskRequest *request = &merge->options->request;
    TRY(open_shards(merge, error));
    TRY(stamps_gather(merge->shards, merge->shard_count, &merge->samples, error));
    TRY(describe_whole(merge, error));
    TRY(protect_shards(merge, error));
    TaskOptions task = task_options(request, merge->options->directory, &merge->description,
                                    &merge->frames, &merge->reads);
    TRY(task_create(&task, &merge->task, error));
    TRY(check_recorded(merge, error));
    Status status = task_begin(merge->task, NULL, error);
    if (status == STATUS_OK)
        status = kept_carry(merge->shards[0], merge->task, request->sync, request->reporter, error);
    if (status == STATUS_OK)
        status =
            frame_share(&(FrameShare){task_frames(merge->task), request->threads, request->progress,
                                      merge->description.name, merge_frame, merge},
                        error);
    return task_finish(merge->task, status, error);
}

Status merge_shards(const MergeOptions *options, MergeTotals *totals, Error *error) {
    Merge merge = {.options = options};
    Status status = run_merge(&merge, error);
    *totals = (MergeTotals){.shards = merge.shard_count};
    if (merge.task)
        totals->task = task_totals(merge.task);
    task_destroy(merge.task);
    frame_list_free(&merge.frames);
    frame_list_free(&merge.description.frames);
    for (uint32_t i = 0; i < merge.shard_count; i++)
        bake_close(merge.shards[i]);
    memory_free(merge.shards);
    sample_log_free(&merge.samples);
    family_free(&merge.folders);
    readset_free(&merge.reads);
    return status;
}
