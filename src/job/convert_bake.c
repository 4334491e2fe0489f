/* Converting into a folder of frames. */
#include "job/convert_parts.h"

#include "bake/family.h"
#include "bake/kept.h"
#include "bake/ownership.h"
#include "frame/share.h"

typedef struct BakeConversion {
    const Conversion *conversion;
    ReadSet reads;
    Task *task;
} BakeConversion;

/* Those of the source's record hold for as long as the rows are the same. */
static Status find_digests(const Conversion *conversion, ConvertedFrame *frame, uint64_t *digests,
                           Error *error) {
    DigestView view;
    const FrameInfo *info = &view_digest(&view, frame->selected)->info;
    if (conversion_thins(conversion))
        return view_digest_finish(&view, digests, error);
    const FrameInfo *recorded = &bake_description(conversion->source)->output.layout;
    for (size_t i = 0; i < info->attribute_count; i++)
        digests[i] = frame->record.digests[frame_find(recorded, info->attributes[i].name)];
    return STATUS_OK;
}

static Status convert_frame(void *context, int32_t number, size_t place, Error *error) {
    (void)place;
    const BakeConversion *bake = context;
    ConvertedFrame frame;
    uint64_t digests[FRAME_MAX_ATTRIBUTES];
    Status status = conversion_open_frame(bake->conversion, number, &frame, error);
    if (status == STATUS_OK)
        status = find_digests(bake->conversion, &frame, digests, error);
    if (status == STATUS_OK)
        status = task_write(bake->task, frame.converted, digests, error);
    frame_file_close(frame.file);
    return status;
}

/* Another folder can hold a file of the source's only by way of a link. */
static Status protect_source(BakeConversion *bake, Error *error) {
    const Conversion *conversion = bake->conversion;
    const char *source = bake_directory(conversion->source);
    TRY(readset_add_links(&bake->reads, source, error));
    if (conversion->options->request.mode != TASK_REPLACE)
        return STATUS_OK;
    return ownership_protect_bake(conversion->output, &bake->reads, error);
}

static Status check_frame(void *context, int32_t number, size_t place, Error *error) {
    (void)place;
    const BakeConversion *bake = context;
    ConvertedFrame frame;
    Status status = conversion_open_frame(bake->conversion, number, &frame, error);
    frame_file_close(frame.file);
    return status;
}

/* The bake that --force removes may be the last good copy of a source that has been damaged. */
static Status check_source(BakeConversion *bake, Error *error) {
    const Conversion *conversion = bake->conversion;
    bool replaces = false;
    if (conversion->options->request.mode == TASK_REPLACE)
        TRY(bake_exists(conversion->output, &replaces, error));
    FrameShare share = {&conversion->frames,
                        conversion->options->request.threads,
                        NULL,
                        conversion->output,
                        check_frame,
                        bake};
    return replaces ? frame_share(&share, error) : STATUS_OK;
}

static Status check_output(const Conversion *conversion, Error *error) {
    FamilyKind kind;
    Status status = family_kind(conversion->output, &kind, error);
    if (status == STATUS_OK && kind == FAMILY_WEDGES)
        return error_set(error, STATUS_INVALID, "%s: holds a sweep; choose another folder with -o",
                         conversion->output);
    description_advise(&conversion->description, conversion->output,
                       conversion->options->request.reporter);
    return status;
}

static Status write_bake(BakeConversion *bake, Error *error) {
    const Conversion *conversion = bake->conversion;
    const TaskRequest *request = &conversion->options->request;
    TRY(protect_source(bake, error));
    TRY(check_output(conversion, error));
    TRY(check_source(bake, error));
    TaskOptions task = task_options(request, conversion->output, &conversion->description,
                                    &conversion->frames, &bake->reads);
    TRY(task_create(&task, &bake->task, error));
    FrameShare share = {task_frames(bake->task), request->threads, request->progress,
                        conversion->output,      convert_frame,    bake};
    Status status = task_begin(bake->task, NULL, error);
    if (status == STATUS_OK)
        status =
            kept_carry(conversion->source, bake->task, request->sync, request->reporter, error);
    if (status == STATUS_OK)
        status = frame_share(&share, error);
    return task_finish(bake->task, status, error);
}

Status convert_to_bake(const Conversion *conversion, TaskTotals *totals, Error *error) {
    BakeConversion bake = {conversion};
    Status status = write_bake(&bake, error);
    if (bake.task)
        *totals = task_totals(bake.task);
    task_destroy(bake.task);
    readset_free(&bake.reads);
    return status;
}
