#include "compare/file_digests.h"

#include "bake/fields.h"
#include "base/memory.h"
#include "base/path.h"

#include <string.h>

static bool holds(const FileDigests *files, const char *name, const uint64_t *digest) {
    for (size_t i = 0; i < files->count; i++)
        if ((!digest || files->items[i].digest == *digest) &&
            strcmp(files->items[i].name, name) == 0)
            return true;
    return false;
}

Status file_digests_add(FileDigests *files, const char *path, uint64_t digest, Error *error) {
    const char *name = path_name(path);
    if (files->count == FILE_DIGESTS_MAX || strlen(name) >= FILE_DIGEST_NAME_CAPACITY ||
        holds(files, name, &digest))
        return STATUS_OK;
    if (!memory_reserve(&files->items, &files->capacity, files->count + 1, sizeof(FileDigest)))
        return error_memory(error);
    FileDigest *added = &files->items[files->count++];
    memcpy(added->name, name, strlen(name) + 1);
    added->digest = digest;
    return STATUS_OK;
}

bool file_digests_contradict(const FileDigests *files, const char *path, uint64_t digest) {
    const char *name = path_name(path);
    return holds(files, name, NULL) && !holds(files, name, &digest);
}

bool file_digests_equal(const FileDigests *a, const FileDigests *b) {
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = a->items[i].digest == b->items[i].digest &&
                strcmp(a->items[i].name, b->items[i].name) == 0;
    return equal;
}

void file_digests_write(const FileDigests *files, JsonWriter *json, const char *key) {
    json_begin_array(json, key, JSON_LINES);
    for (size_t i = 0; i < files->count; i++) {
        json_begin_array(json, NULL, JSON_INLINE);
        json_write_string(json, NULL, files->items[i].name);
        field_write_hash(json, NULL, files->items[i].digest);
        json_end_array(json);
    }
    json_end_array(json);
}

Status file_digests_read(const Json *list, FileDigests *files, Error *error) {
    if (json_type(list) != JSON_ARRAY)
        return STATUS_INVALID;
    for (const Json *pair = json_first(list); pair; pair = json_next(pair)) {
        const char *name = json_string(json_first(pair));
        uint64_t digest;
        if (!name || !field_read_hash(json_next(json_first(pair)), &digest))
            return STATUS_INVALID;
        TRY(file_digests_add(files, name, digest, error));
    }
    return STATUS_OK;
}

void file_digests_free(FileDigests *files) {
    if (files->capacity > 0)
        memory_free(files->items);
    *files = (FileDigests){0};
}
