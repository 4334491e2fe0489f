#include "bake/writer.h"

#include "bake/temporary.h"
#include "base/file.h"
#include "formats/output.h"
#include "frame/views.h"
#include "frame/width.h"

#include <math.h>

/* A file with no record is either an earlier attempt's, and then has the same bytes, or not ours.
 */
static Status check_vacant(const FrameTarget *target, int32_t frame, Draft *draft, const char *path,
                           Error *error) {
    FileFacts file, record;
    TRY(file_examine(path, &file, error));
    if (file.kind == FILE_MISSING)
        return STATUS_OK;
    TRY(file_examine(folder_shelf_file(target->lease->bake.string, SHELF_RECORDS, frame).string,
                     &record, error));
    bool exists = false, same = false;
    if (record.kind == FILE_MISSING)
        TRY(temporary_compare(draft, path, &exists, &same, error));
    if (!exists || same)
        return STATUS_OK;
    if (!target->may_replace)
        return error_set(error, STATUS_INVALID,
                         "%s: this file is not part of the bake, and would be overwritten; move "
                         "it, or add --force",
                         path);
    report(target->reporter, REPORT_WARNING, "%s: replacing a file that the bake has no record of",
           path);
    return STATUS_OK;
}

static Status save_file(const FrameTarget *target, FrameSource *frame, size_t format,
                        BakeFile *file, Error *error) {
    const BakeDescription *description = target->description;
    const int32_t *number = &frame->info.number;
    TRY(description_name_file(description, *number, format, &file->name, error));
    FolderPath path = folder_path(target->lease->bake.string, file->name.string);
    Draft *draft;
    TRY(temporary_open(target->lease, path.string, number, target->sync, &draft, error));
    if (!frame->packed) /* else there is hardly anything to do beside writing */
        draft_accept_help(draft, target->idle);
    FormatContext context = description_format_context(description);
    Status status = description->output.formats[format]->write(frame, &context, draft, error);
    file->size = draft_size(draft);
    file->hash = draft_hash(draft);
    if (status == STATUS_OK)
        status = check_vacant(target, *number, draft, path.string, error);
    if (status == STATUS_OK)
        status = draft_commit(draft, error);
    draft_destroy(draft);
    return status;
}

Status writer_save_record(const FrameTarget *target, const BakeRecord *record, Error *error) {
    Text text = {0};
    JsonWriter json = {.text = &text};
    json_begin_object(&json, NULL, JSON_LINES);
    field_write_hash(&json, "bake", target->description->id);
    record_write(record, target->description, &json);
    json_end_object(&json);
    FolderPath path = folder_shelf_file(target->lease->bake.string, SHELF_RECORDS, record->number);
    Status status =
        temporary_save(target->lease, path.string, &record->number, target->sync, &text, error);
    text_free(&text);
    return status;
}

Status writer_check_bounds(const FrameInfo *info, Error *error) {
    for (int axis = 0; axis < 3; axis++)
        if (!isfinite(info->bounds.min[axis]) || !isfinite(info->bounds.max[axis]))
            return error_set(error, STATUS_NOT_FINITE,
                             "frame %d: P times output.scale is too large for a float",
                             info->number);
    return STATUS_OK;
}

bool writer_takes_packed(const BakeOutput *output, RowLayout *rows) {
    if (output->format_count != 1 || !output->formats[0]->plan_rows ||
        view_converts(output->scale, output->up_axis) || width_has_doubles(&output->layout))
        return false;
    *rows = output->formats[0]->plan_rows(&output->layout);
    return rows->count > 0;
}

Status writer_save_frame(const FrameTarget *target, FrameSource *frame, const uint64_t *digests,
                         uint64_t *bytes, Error *error) {
    const BakeOutput *output = &target->description->output;
    DigestView digest;
    ConvertView convert;
    FrameSource *converted =
        frame->packed || digests
            ? frame
            : view_convert(&convert, view_digest(&digest, frame), output->scale, output->up_axis);
    const FrameInfo *info = &converted->info;
    TRY(writer_check_bounds(info, error));
    BakeRecord record = {info->number,
                         info->time,
                         info->count,
                         info->bounds,
                         .diagnostics = info->diagnostics,
                         .samples = sample_log_stamp(target->description->samples, info->number)};
    for (size_t i = 0; i < output->format_count; i++) {
        TRY(save_file(target, converted, i, &record.files[i], error));
        *bytes += record.files[i].size;
    }
    if (digests)
        memcpy(record.digests, digests, output->layout.attribute_count * sizeof *digests);
    else
        TRY(frame->packed ? frame->packed->digest(frame, record.digests, error)
                          : view_digest_finish(&digest, record.digests, error));
    return writer_save_record(target, &record, error);
}
