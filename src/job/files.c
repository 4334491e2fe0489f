#include "job/files.h"

#include "bake/ownership.h"
#include "base/draft.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"

#include <assert.h>

Text *files_add(GeneratedFiles *files, char *path) {
    assert(files->count < FILES_CAPACITY);
    GeneratedFile *file = &files->items[files->count++];
    file->path = path;
    return &file->content;
}

/* `due` is false if the file is there already, with these contents. */
static Status check_way_is_clear(const GeneratedFile *file, const char *cure, bool *due,
                                 Error *error) {
    FileFacts facts;
    TRY(file_examine(file->path, &facts, error));
    *due = true;
    if (facts.kind == FILE_REGULAR && facts.size == file->content.length) {
        uint64_t size, hash;
        TRY(file_hash(file->path, &size, &hash, error));
        *due = hash != hash_bytes(text_string(&file->content), file->content.length);
    }
    if (*due && cure && facts.kind != FILE_MISSING)
        return error_set(error, STATUS_INVALID, "%s: already exists, with other contents; %s",
                         file->path, cure);
    return *due ? ownership_require_unowned(file->path, error) : STATUS_OK;
}

static Status save(const GeneratedFile *file, bool replace_link, Error *error) {
    DraftOptions options = {
        .path = file->path, .create_folder = true, .follow_link = !replace_link};
    return draft_save(&options, text_string(&file->content), file->content.length, error);
}

Status files_save(const GeneratedFiles *files, const char *cure, Error *error) {
    bool due[FILES_CAPACITY] = {0};
    for (size_t i = 0; i < files->count; i++) {
        if (!files->items[i].path || files->items[i].content.failed)
            return error_memory(error);
        TRY(check_way_is_clear(&files->items[i], cure, &due[i], error));
    }
    for (size_t i = 0; i < files->count; i++)
        if (due[i])
            TRY(save(&files->items[i], cure == NULL, error));
    return STATUS_OK;
}

void files_write_paths(const GeneratedFiles *files, JsonWriter *json, const char *key) {
    json_begin_array(json, key, JSON_LINES);
    for (size_t i = 0; i < files->count; i++)
        json_write_string(json, NULL, files->items[i].path);
    json_end_array(json);
}

void files_free(GeneratedFiles *files) {
    for (size_t i = 0; i < files->count; i++) {
        memory_free(files->items[i].path);
        text_free(&files->items[i].content);
    }
    files->count = 0;
}
