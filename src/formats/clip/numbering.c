/* Which files a name such as hero.####.obj stands for. */
#include "base/directory.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "formats/clip/parts.h"
#include "frame/pattern.h"

#include <stdlib.h>

typedef struct Search {
    const char *path;
    Numbering *numbering;
    Text near_miss; /* a file whose number is padded in another way */
} Search;

static Status visit(void *context, const char *name, Error *error) {
    Search *search = context;
    Numbering *numbering = search->numbering;
    int32_t frame;
    bool exact;
    if (!frame_pattern_match(path_name(search->path), name, &frame, &exact))
        return STATUS_OK;
    if (!exact) {
        if (search->near_miss.length == 0)
            text_append(&search->near_miss, name);
        return text_check(&search->near_miss, error);
    }
    if (numbering->count == CLIP_MAX_FILES)
        return error_set(error, STATUS_INVALID, "%s: more than the limit of %d files", search->path,
                         CLIP_MAX_FILES);
    if (!memory_reserve(&numbering->frames, &numbering->capacity, numbering->count + 1,
                        sizeof frame))
        return error_memory(error);
    numbering->frames[numbering->count++] = frame;
    return STATUS_OK;
}

static int compare_frames(const void *a, const void *b) {
    int32_t left = *(const int32_t *)a, right = *(const int32_t *)b;
    return (left > right) - (left < right);
}

static Status list(Search *search, const char *folder, Error *error) {
    TRY(directory_list(folder, visit, search, error));
    Numbering *numbering = search->numbering;
    if (numbering->count == 0 && search->near_miss.length > 0)
        return error_set(error, STATUS_INVALID,
                         "%s: no file has such a name, but there is %s; write one # for each digit",
                         search->path, text_string(&search->near_miss));
    if (numbering->count == 0)
        return error_set(error, STATUS_INVALID,
                         "%s: no file has this name, or one like it with a frame's number",
                         search->path);
    qsort(numbering->frames, numbering->count, sizeof *numbering->frames, compare_frames);
    return STATUS_OK;
}

Status numbering_find(const char *path, Numbering *numbering, Error *error) {
    size_t numbers = frame_pattern_count_numbers(path_name(path));
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (numbers == 0 || facts.kind != FILE_MISSING)
        return STATUS_OK;
    if (numbers > 1)
        return error_set(error, STATUS_INVALID,
                         "%s: there is no such file, and a sequence has only one frame number",
                         path);
    Search search = {path, numbering};
    char *folder = path_directory(path);
    Status status = folder ? list(&search, folder, error) : error_memory(error);
    memory_free(folder);
    text_free(&search.near_miss);
    return status;
}

Status clip_exists(const char *path, bool *found, Error *error) {
    Numbering numbering = {0};
    FileFacts facts;
    Status status = file_examine(path, &facts, error);
    if (status == STATUS_OK)
        status = numbering_find(path, &numbering, error);
    memory_free(numbering.frames);
    *found = facts.kind != FILE_MISSING || numbering.count > 0;
    return status == STATUS_MEMORY ? status : STATUS_OK;
}

Status clip_lies_in_bake(const char *path, bool *found, Error *error) {
    char *manifest = path_beside(path, "manifest.json");
    FileFacts facts = {0};
    Status status = manifest ? file_examine(manifest, &facts, error) : error_memory(error);
    memory_free(manifest);
    *found = facts.kind == FILE_REGULAR;
    return status;
}

void numbering_print_file(const char *path, int32_t frame, Text *text) {
    text_append_bytes(text, path, (size_t)(path_name(path) - path));
    frame_pattern_fill(path_name(path), frame, text);
}

Status numbering_check_gaps(const char *path, const Numbering *numbering, size_t first, size_t last,
                            Error *error) {
    const int32_t *frames = numbering->frames;
    size_t at = first;
    while (at < last && frames[at] + 1 == frames[at + 1])
        at++;
    if (at == last)
        return STATUS_OK;
    Text missing = {0};
    numbering_print_file(path, frames[at] + 1, &missing);
    Status status = missing.failed
                        ? error_memory(error)
                        : error_set(error, STATUS_INVALID,
                                    "%s is missing: the sequence jumps from frame %d to %d; export "
                                    "every frame",
                                    text_string(&missing), frames[at], frames[at + 1]);
    text_free(&missing);
    return status;
}
