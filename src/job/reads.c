#include "job/reads.h"

#include "bake/ownership.h"
#include "base/file.h"
#include "base/link.h"
#include "base/stop.h"
#include "dialect/dialect.h"

static Status add_named(ReadSet *reads, const Scene *scene, Error *error) {
    TRY(readset_add(reads, scene->path, error));
    for (const ScenePath *each = scene_paths(scene); each; each = each->next)
        if (each->path != scene->output.directory)
            TRY(readset_add(reads, each->path, error));
    return STATUS_OK;
}

Status reads_add_program(ReadSet *reads, const Program *program, Error *error) {
    const Scene *scene = program_scene(program);
    TRY(add_named(reads, scene, error));
    for (size_t kernel = 0; kernel < scene->kernel_count; kernel++) {
        const char *path;
        for (size_t i = 0; (path = dialect_file(program->kernels[kernel], i)); i++)
            TRY(readset_add(reads, path, error));
    }
    return STATUS_OK;
}

Status reads_add_scene(ReadSet *reads, const Scene *scene, Error *error) {
    TRY(add_named(reads, scene, error));
    if (scene->kernel_count == 0)
        return STATUS_OK;
    Program *program;
    TRY(program_create(scene, NULL, &program, error));
    Status status = reads_add_program(reads, program, error);
    program_destroy(program);
    return status;
}

static Status add_wedge(ReadSet *reads, SceneFile *file, size_t wedge, Error *error) {
    Scene *scene;
    TRY(stop_signal() ? stop_error(error) : scene_build(file, wedge, NULL, &scene, error));
    Status status = reads_add_scene(reads, scene, error);
    scene_destroy(scene);
    return status;
}

Status reads_add_file(ReadSet *reads, const char *path, const SceneOverrides *overrides,
                      Error *error) {
    TRY(readset_add(reads, path, error));
    SceneFile *file;
    TRY(scene_file_open(path, overrides, &file, error));
    Status status = STATUS_OK;
    for (size_t i = 0; i < size_max(scene_file_wedge_count(file), 1) && status == STATUS_OK; i++)
        status = add_wedge(reads, file, i, error);
    scene_file_destroy(file);
    return status;
}

Status reads_check_output(const ReadSet *reads, const char *path, Error *error) {
    LinkPath end;
    TRY(link_follow(path, &end, error));
    TRY(readset_protect(reads, path, error));
    TRY(readset_protect(reads, end.string, error));
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (facts.kind == FILE_DIRECTORY || facts.kind == FILE_OTHER)
        return error_set(error, STATUS_OUTPUT, "%s: cannot write: this is not a plain file", path);
    return ownership_require_unowned(path, error);
}

Status reads_peek(const char *path, FileHead *head, Error *error) {
    *head = (FileHead){""};
    FileReader *reader;
    TRY(file_open(path, &reader, error));
    size_t size = size_min(file_size(reader), sizeof head->string - 1);
    Status status = file_read_at(reader, 0, head->string, size, error);
    file_close(reader);
    return status;
}

Status reads_check_replaceable(const char *option, const char *path, const char *magic,
                               const char *kind, Error *error) {
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (facts.kind != FILE_REGULAR || facts.size == 0)
        return STATUS_OK;
    FileHead head;
    TRY(reads_peek(path, &head, error));
    if (text_starts_with(head.string, magic))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s %s: this file is not %s, and would be overwritten; name another", option,
                     path, kind);
}
