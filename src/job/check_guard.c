#include "job/check_guard.h"

#include "base/file.h"
#include "base/link.h"
#include "base/path.h"
#include "job/reads.h"

#include <string.h>

static char *with_extension(const char *scene, const char *extension) {
    char *stem = path_stem(scene);
    char *name = stem ? text_format("%s.%s", stem, extension) : NULL;
    char *path = name ? path_beside(scene, name) : NULL;
    memory_free(stem);
    memory_free(name);
    return path;
}

char *check_golden_path(const CheckOptions *options, const char *scene) {
    return options->golden ? memory_copy_string(options->golden) : with_extension(scene, "golden");
}

static Status name_one_file(const char *a, const char *b, bool *same, Error *error) {
    LinkPath first, second;
    TRY(link_resolve(a, &first, error));
    TRY(link_resolve(b, &second, error));
    *same = strcmp(first.string, second.string) == 0;
    return STATUS_OK;
}

/* A scene with a mistake may read files that were never reached; then `known` is false. */
static Status check_unread(const CheckOptions *options, const char *path, bool *known,
                           Error *error) {
    ReadSet reads = {0};
    Status status = STATUS_OK;
    *known = true;
    for (size_t i = 0; i < options->scene_count && status == STATUS_OK; i++) {
        status = reads_add_file(&reads, options->scenes[i], &options->overrides, error);
        *known = *known && status == STATUS_OK;
        if (status == STATUS_INVALID)
            status = STATUS_OK;
    }
    if (status == STATUS_OK)
        status = reads_check_output(&reads, path, error);
    readset_free(&reads);
    return status;
}

Status check_guard_damaged_golden(const CheckOptions *options, const char *golden, Error *error) {
    LinkPath end;
    TRY(link_follow(golden, &end, error));
    bool known;
    if (strcmp(path_extension(end.string), "golden") == 0) {
        Status status = check_unread(options, golden, &known, error);
        if (status != STATUS_INVALID)
            return status;
    }
    return error_set(error, STATUS_INVALID,
                     "%s: not a golden, so --update will not replace it; give another --golden",
                     golden);
}

static Status refuse_sharing(const char *a, const char *b, const char *golden, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s and %s have the same golden, %s, so one would overwrite the other's; "
                     "rename one, or update each with a --golden of its own",
                     a, b, golden);
}

static Status refuse_if_other_scene(const char *scene, const char *other, const char *golden,
                                    Error *error) {
    FileFacts facts;
    bool same;
    TRY(file_examine(other, &facts, error));
    TRY(name_one_file(scene, other, &same, error));
    return facts.kind != FILE_REGULAR || same ? STATUS_OK
                                              : refuse_sharing(scene, other, golden, error);
}

Status check_guard_namesake(const char *scene, const char *golden, Error *error) {
    static const char *const EXTENSIONS[] = {"json", "jsonc"};
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++) {
        char *other = with_extension(scene, EXTENSIONS[i]);
        Status status =
            other ? refuse_if_other_scene(scene, other, golden, error) : error_memory(error);
        memory_free(other);
        TRY(status);
    }
    return STATUS_OK;
}

/* An earlier report is no input, so the scenes need be read twice only for another file. */
static Status check_report(const CheckOptions *options, Error *error) {
    const char *path = options->report;
    TRY(reads_check_replaceable("--junit", path, "<", "XML", error));
    TRY(reads_check_output(NULL, path, error));
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (facts.kind == FILE_MISSING)
        return STATUS_OK;
    FileHead head;
    TRY(reads_peek(path, &head, error));
    if (strstr(head.string, "<testsuite"))
        return STATUS_OK;
    bool known;
    TRY(check_unread(options, path, &known, error));
    if (known || facts.size == 0)
        return STATUS_OK;
    return error_set(
        error, STATUS_INVALID,
        "--junit %s: this file is not a report, and would be overwritten; name another", path);
}

static Status resolve_golden(const CheckOptions *options, const char *scene, Arena *arena,
                             const char **resolved, Error *error) {
    char *golden = check_golden_path(options, scene);
    LinkPath path;
    Status status = golden ? link_resolve(golden, &path, error) : error_memory(error);
    memory_free(golden);
    TRY(status);
    *resolved = arena_copy_string(arena, path.string);
    return *resolved ? STATUS_OK : error_memory(error);
}

static Status check_goldens(const CheckOptions *options, Arena *arena, Error *error) {
    const char **goldens = arena_allocate(arena, options->scene_count, sizeof *goldens);
    if (!goldens)
        return error_memory(error);
    LinkPath report = {""};
    if (options->report)
        TRY(link_resolve(options->report, &report, error));
    for (size_t i = 0; i < options->scene_count; i++) {
        TRY(resolve_golden(options, options->scenes[i], arena, &goldens[i], error));
        if (options->report && strcmp(report.string, goldens[i]) == 0)
            return error_set(error, STATUS_INVALID,
                             "--junit %s: this is the golden of %s; name another file",
                             options->report, options->scenes[i]);
        for (size_t j = 0; j < i && options->update; j++)
            if (strcmp(goldens[j], goldens[i]) == 0)
                TRY(refuse_if_other_scene(options->scenes[j], options->scenes[i], goldens[i],
                                          error));
    }
    return STATUS_OK;
}

Status check_guard_outputs(const CheckOptions *options, Error *error) {
    if (options->report)
        TRY(check_report(options, error));
    if (!options->report && !options->update)
        return STATUS_OK;
    Arena arena = {0};
    Status status = check_goldens(options, &arena, error);
    arena_free(&arena);
    return status;
}
