#include "library/scenes.h"

#include "scene/load.h"

static Status check_wedge(const SceneFile *file, const char *path, int64_t wedge, Error *error) {
    size_t count = scene_file_wedge_count(file);
    if (count > 0 && wedge < 0)
        return error_set(
            error, STATUS_INVALID,
            "%s: is a sweep of %zu wedges; pick one, counted from 0, or set wedges to null", path,
            count);
    if (count == 0 && wedge >= 0)
        return error_set(error, STATUS_INVALID, "%s: has no wedges to pick from", path);
    return STATUS_OK;
}

static Status load(const char *path, const char *text, const char *const *settings, int64_t wedge,
                   const Reporter *reporter, LodestoneScene *loaded, Error *error) {
    SceneOverrides overrides = {settings};
    while (settings && settings[overrides.setting_count])
        overrides.setting_count++;
    SceneFile *file;
    TRY(scene_file_parse(text, path, &overrides, &file, error));
    Status status = check_wedge(file, path, wedge, error);
    if (status == STATUS_OK)
        status = scene_build(file, wedge < 0 ? 0 : (size_t)wedge, reporter, &loaded->scene, error);
    scene_file_destroy(file);
    TRY(status);
    return program_create(loaded->scene, reporter, &loaded->program, error);
}

LodestoneStatus lodestone_scene_load(const char *path, const char *text,
                                     const char *const *settings, int64_t wedge,
                                     LodestoneScene **scene, LodestoneCall *call) {
    Call inside;
    call_begin(&inside, call);
    Mailbox mailbox;
    mailbox_init(&mailbox);
    *scene = memory_allocate(1, sizeof(LodestoneScene));
    Status status =
        *scene ? load(path, text, settings, wedge, &mailbox.reporter, *scene, &inside.error)
               : error_memory(&inside.error);
    if (status != STATUS_OK) {
        lodestone_scene_free(*scene);
        *scene = NULL;
    }
    LodestoneStatus result = call_end(&inside, status, &mailbox);
    mailbox_release(&mailbox);
    return result;
}

void lodestone_scene_free(LodestoneScene *scene) {
    if (!scene)
        return;
    program_destroy(scene->program);
    scene_destroy(scene->scene);
    memory_free(scene);
}
