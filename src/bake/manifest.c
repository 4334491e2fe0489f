#include "bake/manifest.h"

#include "bake/temporary.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum {
    PATIENT_ROUNDS = 3
};

/* One pass over one listing. */
typedef struct Edition {
    const Lease *lease;
    const Bake *bake;
    bool sync;
    Publication *result;
    Arena arena;
    int32_t *numbers; /* of the frames whose records could be read */
    double *times;
    size_t count, expected_count;
} Edition;

static FolderPath companion_path(const char *directory, const BakeDescription *description,
                                 const FormatCompanion *companion) {
    char name[2 * BAKE_NAME_CAPACITY];
    snprintf(name, sizeof name, "%s%s", description->name, companion->suffix);
    return folder_path(directory, name);
}

Status manifest_visit_companions(const char *directory, const BakeDescription *description,
                                 DerivedVisitor *visit, void *context, Error *error) {
    for (size_t i = 0; i < description->output.format_count; i++) {
        const Format *format = description->output.formats[i];
        for (size_t j = 0; j < format->companion_count; j++)
            TRY(visit(context,
                      companion_path(directory, description, &format->companions[j]).string,
                      error));
    }
    return STATUS_OK;
}

static Status drain(Text *text, Draft *draft, Error *error) {
    TRY(text_check(text, error));
    TRY(draft_write(draft, text->bytes, text->length, error));
    text_truncate(text, 0);
    return STATUS_OK;
}

static Status write_frame(Edition *edition, int32_t frame, JsonWriter *json, Error *error) {
    const BakeDescription *description = bake_description(edition->bake);
    BakeRecord record;
    Status status = bake_read_record(edition->bake, frame, &record, error);
    if (status != STATUS_OK)
        return status == STATUS_DIFFERENT ? STATUS_OK : status;
    json_begin_object(json, NULL, JSON_LINES);
    record_write(&record, description, json);
    json_end_object(json);
    edition->numbers[edition->count] = frame;
    edition->times[edition->count++] = record.time;
    edition->expected_count += frame_list_contains(&description->frames, frame);
    return STATUS_OK;
}

static Status write_manifest(Edition *edition, Text *text, Draft *draft, Error *error) {
    const BakeDescription *description = bake_description(edition->bake);
    size_t count;
    const int32_t *frames = bake_frames(edition->bake, &count);
    edition->numbers = arena_allocate(&edition->arena, count, sizeof(int32_t));
    edition->times = arena_allocate(&edition->arena, count, sizeof(double));
    if (!edition->numbers || !edition->times)
        return error_memory(error);
    JsonWriter json = {.text = text};
    json_begin_object(&json, NULL, JSON_LINES);
    description_write(description, &json);
    json_begin_array(&json, "frames", JSON_LINES);
    for (size_t i = 0; i < count; i++) {
        TRY(write_frame(edition, frames[i], &json, error));
        TRY(drain(text, draft, error));
    }
    json_end_array(&json);
    edition->result->complete = edition->expected_count == frame_list_size(&description->frames);
    json_write_bool(&json, "complete", edition->result->complete);
    json_end_object(&json);
    return drain(text, draft, error);
}

static Status publish_manifest(Edition *edition, Error *error) {
    const char *directory = bake_directory(edition->bake);
    FolderPath path = folder_path(directory, FOLDER_MANIFEST);
    Draft *draft;
    TRY(temporary_open(edition->lease, path.string, NULL, edition->sync, &draft, error));
    Text text = {0};
    Status status = write_manifest(edition, &text, draft, error);
    text_free(&text);
    if (status == STATUS_OK)
        status = temporary_commit_if_changed(draft, path.string, &edition->result->changed, error);
    draft_destroy(draft);
    return status;
}

static Status publish_companion(Edition *edition, const FormatCompanion *companion,
                                const FormatSequence *sequence, Error *error) {
    const char *directory = bake_directory(edition->bake);
    FolderPath path = companion_path(directory, bake_description(edition->bake), companion);
    Draft *draft;
    TRY(temporary_open(edition->lease, path.string, NULL, edition->sync, &draft, error));
    Status status = companion->write(sequence, draft, error);
    if (status == STATUS_OK)
        status = temporary_commit_if_changed(draft, path.string, &edition->result->changed, error);
    draft_destroy(draft);
    return status;
}

static Status publish_companions(Edition *edition, size_t format_index, Error *error) {
    const BakeDescription *description = bake_description(edition->bake);
    const Format *format = description->output.formats[format_index];
    if (format->companion_count == 0 || edition->count == 0)
        return STATUS_OK;
    const char **names = arena_allocate(&edition->arena, edition->count, sizeof(char *));
    if (!names)
        return error_memory(error);
    for (size_t i = 0; i < edition->count; i++) {
        BakeFileName name;
        TRY(description_name_file(description, edition->numbers[i], format_index, &name, error));
        names[i] = arena_copy_string(&edition->arena, name.string);
        if (!names[i])
            return error_memory(error);
    }
    FormatContext context = description_format_context(description);
    FormatSequence sequence = {.context = &context,
                               .layout = &description->output.layout,
                               .count = edition->count,
                               .numbers = edition->numbers,
                               .times = edition->times,
                               .file_names = names};
    for (size_t i = 0; i < format->companion_count; i++)
        TRY(publish_companion(edition, &format->companions[i], &sequence, error));
    return STATUS_OK;
}

static Status publish_edition(const Lease *lease, const Bake *bake, bool sync, Publication *result,
                              Error *error) {
    Edition edition = {.lease = lease, .bake = bake, .sync = sync, .result = result};
    Status status = publish_manifest(&edition, error);
    for (size_t i = 0; status == STATUS_OK && i < bake_description(bake)->output.format_count; i++)
        status = publish_companions(&edition, i, error);
    arena_free(&edition.arena);
    return status;
}

static bool same_listing(const Bake *a, const Bake *b) {
    size_t a_count, b_count;
    const int32_t *a_frames = bake_frames(a, &a_count), *b_frames = bake_frames(b, &b_count);
    return a_count == b_count &&
           (a_count == 0 || memcmp(a_frames, b_frames, a_count * sizeof(int32_t)) == 0) &&
           frame_list_equal(&bake_description(a)->frames, &bake_description(b)->frames);
}

static bool is_short(const Bake *bake) {
    size_t count;
    bake_frames(bake, &count);
    return count < frame_list_size(&bake_description(bake)->frames);
}

/* A slow task could rename an old manifest over a newer one, so each lists the records again
 * afterwards and goes round until nothing has changed. While others keep adding frames that would
 * never happen; then their own manifests are still to come, and it is safe to leave. */
Status manifest_publish(const Lease *lease, bool sync, Publication *result, Error *error) {
    const char *directory = lease->bake.string;
    *result = (Publication){0};
    Bake *bake;
    TRY(bake_open(directory, &bake, error));
    Status status = STATUS_OK;
    bool settled = bake_is_detached(bake);
    for (int round = 1; status == STATUS_OK && !settled; round++) {
        Bake *later = NULL;
        bool others = false;
        status = publish_edition(lease, bake, sync, result, error);
        if (status == STATUS_OK)
            status = bake_open(directory, &later, error);
        if (status == STATUS_OK)
            status = temporary_sweep(lease, later, result->complete, &others, error);
        if (status == STATUS_OK)
            settled =
                same_listing(bake, later) || (round >= PATIENT_ROUNDS && others && is_short(later));
        bake_close(bake);
        bake = later;
    }
    bake_close(bake);
    return status;
}
