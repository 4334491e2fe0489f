#include "bake/bake.h"

#include "bake/folder.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/memory.h"
#include "frame/width.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_RECORD_BYTES = 1 << 20,
    MAX_DESCRIPTION_BYTES = 16 << 20,
    MAX_MANIFEST_BYTES = 128 << 20,
};

struct Bake {
    char *directory;
    BakeDescription description;
    FrameNumbers frames;
    /* Only in a detached bake: its manifest, and the record there of each frame. */
    JsonDocument *manifest;
    const Json **records;
};

static Status has_file(const char *directory, const char *name, bool *found, Error *error) {
    FileFacts facts;
    TRY(file_examine(folder_path(directory, name).string, &facts, error));
    *found = facts.kind != FILE_MISSING;
    return STATUS_OK;
}

Status bake_exists(const char *directory, bool *exists, Error *error) {
    TRY(has_file(directory, FOLDER_DESCRIPTION, exists, error));
    return *exists ? STATUS_OK : has_file(directory, FOLDER_MANIFEST, exists, error);
}

static Status open_hidden(Bake *bake, Error *error) {
    FolderPath path = folder_path(bake->directory, FOLDER_DESCRIPTION);
    JsonDocument *document;
    TRY(json_load(path.string, MAX_DESCRIPTION_BYTES, &document, error));
    Status status = description_read(json_root(document), path.string, &bake->description, error);
    json_destroy(document);
    TRY(status);
    return folder_list_shelf(bake->directory, SHELF_RECORDS, &bake->frames, error);
}

static Status open_manifest(Bake *bake, Error *error) {
    FolderPath path = folder_path(bake->directory, FOLDER_MANIFEST);
    TRY(json_load(path.string, MAX_MANIFEST_BYTES, &bake->manifest, error));
    TRY(description_read(json_root(bake->manifest), path.string, &bake->description, error));
    const Json *list = json_member(json_root(bake->manifest), "frames");
    if (json_type(list) != JSON_ARRAY)
        return error_set(error, STATUS_INVALID, "%s: \"frames\" is missing or damaged",
                         path.string);
    bake->records = memory_allocate(json_count(list), sizeof(const Json *));
    if (!bake->records)
        return error_memory(error);
    FrameNumbers *frames = &bake->frames;
    for (const Json *item = json_first(list); item; item = json_next(item)) {
        BakeRecord record;
        TRY(record_read(item, path.string, &bake->description, &record, error));
        if (frames->count > 0 && record.number <= frames->items[frames->count - 1])
            return error_set(error, STATUS_INVALID, "%s: frame %d is out of order", path.string,
                             record.number);
        bake->records[frames->count] = item;
        TRY(numbers_append(frames, record.number, error));
    }
    return STATUS_OK;
}

typedef struct BakeSearch {
    const char *directory;
    FolderPath first; /* in alphabetical order, or empty */
} BakeSearch;

static Status note_if_bake(void *context, const char *name, Error *error) {
    BakeSearch *search = context;
    FolderPath path = folder_path(search->directory, name);
    bool found;
    TRY(bake_exists(path.string, &found, error));
    if (!found)
        TRY(has_file(path.string, FOLDER_WEDGES, &found, error));
    if (found && (!search->first.string[0] || strcmp(path.string, search->first.string) < 0))
        search->first = path;
    return STATUS_OK;
}

static Status explain_absence(const char *directory, Error *error) {
    FileFacts facts;
    TRY(file_examine(directory, &facts, error));
    if (facts.kind != FILE_DIRECTORY)
        return error_set(error, STATUS_INVALID, "%s: %s; name a bake's folder", directory,
                         facts.kind == FILE_MISSING ? "no such folder" : "this is a file");
    BakeSearch search = {directory};
    if (directory_list(directory, note_if_bake, &search, error) == STATUS_OK &&
        search.first.string[0])
        return error_set(error, STATUS_INVALID, "%s: not a bake; did you mean %s?", directory,
                         search.first.string);
    return error_set(error, STATUS_INVALID, "%s: not a bake: there is no " FOLDER_MANIFEST,
                     directory);
}

static Status open_either(Bake *bake, const char *directory, Error *error) {
    bake->directory = memory_copy_string(directory);
    if (!bake->directory)
        return error_memory(error);
    /* The description is made before the manifest, so a bake just begun never looks detached. */
    bool has_manifest, has_description;
    TRY(has_file(directory, FOLDER_MANIFEST, &has_manifest, error));
    TRY(has_file(directory, FOLDER_DESCRIPTION, &has_description, error));
    if (has_description)
        return open_hidden(bake, error);
    return has_manifest ? open_manifest(bake, error) : explain_absence(directory, error);
}

Status bake_open(const char *directory, Bake **bake, Error *error) {
    *bake = memory_allocate(1, sizeof(Bake));
    if (!*bake)
        return error_memory(error);
    Status status = open_either(*bake, directory, error);
    if (status != STATUS_OK) {
        bake_close(*bake);
        *bake = NULL;
    }
    return status;
}

void bake_close(Bake *bake) {
    if (!bake)
        return;
    memory_free(bake->records);
    json_destroy(bake->manifest);
    memory_free(bake->frames.items);
    frame_list_free(&bake->description.frames);
    memory_free(bake->directory);
    memory_free(bake);
}

const char *bake_directory(const Bake *bake) {
    return bake->directory;
}

const BakeDescription *bake_description(const Bake *bake) {
    return &bake->description;
}

const int32_t *bake_frames(const Bake *bake, size_t *count) {
    *count = bake->frames.count;
    return bake->frames.items;
}

bool bake_has_frame(const Bake *bake, int32_t frame) {
    return numbers_find(&bake->frames, frame) != NULL;
}

Status bake_list_all_frames(const Bake *bake, FrameList *frames, Error *error) {
    const FrameList *expected = &bake->description.frames;
    size_t count;
    const int32_t *recorded = bake_frames(bake, &count);
    for (size_t i = 0; i < count; i++)
        if (!frame_list_contains(expected, recorded[i]))
            TRY(frame_list_add(frames, (FrameRange){recorded[i], recorded[i], 1}, error));
    return frame_list_unite(frames, expected, error);
}

bool bake_is_detached(const Bake *bake) {
    return bake->manifest != NULL;
}

/* A task that was still running when its bake was replaced may leave a record of the old one. */
static Status parse_record(const Bake *bake, const Text *text, const char *path, int32_t frame,
                           BakeRecord *record, Error *error) {
    JsonDocument *document = NULL;
    Status status = json_parse(text_string(text), text->length, path, &document, error);
    uint64_t id = 0;
    if (status == STATUS_OK) {
        field_read_hash(json_member(json_root(document), "bake"), &id);
        status = record_read(json_root(document), path, &bake->description, record, error);
    }
    json_destroy(document);
    if (status == STATUS_MEMORY ||
        (status == STATUS_OK && id == bake->description.id && record->number == frame))
        return status;
    return error_set(error, STATUS_DIFFERENT, "%s: the record of frame %d is damaged", path, frame);
}

Status bake_read_record(const Bake *bake, int32_t frame, BakeRecord *record, Error *error) {
    const int32_t *listed = numbers_find(&bake->frames, frame);
    if (listed && bake->manifest)
        return record_read(bake->records[listed - bake->frames.items], bake->directory,
                           &bake->description, record, error);
    FolderPath path = folder_shelf_file(bake->directory, SHELF_RECORDS, frame);
    FileFacts facts = {.kind = FILE_MISSING};
    if (listed)
        TRY(file_examine(path.string, &facts, error));
    if (facts.kind == FILE_MISSING)
        return error_set(error, STATUS_DIFFERENT, "%s: frame %d is missing", bake->directory,
                         frame);
    Text text = {0};
    Status status = STATUS_OK;
    if (facts.kind == FILE_REGULAR && facts.size <= MAX_RECORD_BYTES)
        status = file_read(path.string, MAX_RECORD_BYTES, &text, error);
    if (status == STATUS_OK)
        status = parse_record(bake, &text, path.string, frame, record, error);
    text_free(&text);
    return status;
}

Status bake_examine_file(const Bake *bake, const BakeFile *file, BakeFault *fault, Error *error) {
    FolderPath path = folder_path(bake->directory, file->name.string);
    FileFacts facts;
    TRY(file_examine(path.string, &facts, error));
    uint64_t hash = 0;
    if (facts.kind == FILE_REGULAR && facts.size == file->size)
        TRY(file_hash(path.string, &facts.size, &hash, error));
    if (facts.kind != FILE_REGULAR) {
        *fault = FAULT_MISSING;
        return error_set(error, STATUS_DIFFERENT, "%s: missing", path.string);
    }
    if (facts.size < file->size) {
        *fault = FAULT_TRUNCATED;
        return error_set(error, STATUS_DIFFERENT,
                         "%s: truncated to %" PRIu64 " of %" PRIu64 " bytes", path.string,
                         facts.size, file->size);
    }
    if (facts.size > file->size || hash != file->hash) {
        *fault = FAULT_ALTERED;
        return error_set(error, STATUS_DIFFERENT, "%s: altered since it was baked", path.string);
    }
    return STATUS_OK;
}

Status bake_check_file(const Bake *bake, const BakeFile *file, Error *error) {
    BakeFault fault;
    return bake_examine_file(bake, file, &fault, error);
}

/* Adds what the file does not say. npy has no place for roles. */
static void complete_info(const Bake *bake, const BakeRecord *record, FrameInfo *info) {
    info->number = record->number;
    info->time = record->time;
    info->diagnostics = record->diagnostics;
    const FrameInfo *layout = &bake->description.output.layout;
    for (size_t i = 0; i < layout->attribute_count; i++) {
        int found = frame_find(info, layout->attributes[i].name);
        if (found >= 0)
            attribute_offer_role(&info->attributes[found], layout->attributes[i].role);
    }
}

Status bake_load_frame(const Bake *bake, int32_t frame, size_t format, Frame **loaded,
                       Error *error) {
    *loaded = NULL;
    BakeRecord record;
    TRY(bake_read_record(bake, frame, &record, error));
    const BakeFile *file = &record.files[format];
    TRY(bake_check_file(bake, file, error));
    TRY(format_load(folder_path(bake->directory, file->name.string).string, loaded, NULL, error));
    complete_info(bake, &record, &(*loaded)->source.info);
    return STATUS_OK;
}

static bool has_attributes(const FrameInfo *info, FrameInfo layout, const Format *format) {
    if (format->float32_only)
        width_narrow_types(&layout);
    for (size_t i = 0; i < layout.attribute_count; i++) {
        int found = frame_find(info, layout.attributes[i].name);
        if (found < 0 || info->attributes[found].type != layout.attributes[i].type)
            return false;
    }
    return true;
}

Status bake_open_frame(const Bake *bake, int32_t frame, BakeRecord *record, FrameFile **file,
                       Error *error) {
    *file = NULL;
    const BakeOutput *output = &bake->description.output;
    size_t format = description_best_format(output);
    TRY(bake_read_record(bake, frame, record, error));
    TRY(bake_check_file(bake, &record->files[format], error));
    FolderPath path = folder_path(bake->directory, record->files[format].name.string);
    TRY(frame_file_open(path.string, file, error));
    FrameInfo *info = *file ? &frame_file_source(*file)->info : NULL;
    if (!info || info->count != record->count ||
        !has_attributes(info, output->layout, output->formats[format]))
        return error_set(error, STATUS_DIFFERENT, "%s: is not the frame that its record describes",
                         path.string);
    complete_info(bake, record, info);
    info->bounds = record->bounds;
    return STATUS_OK;
}
