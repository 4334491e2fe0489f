#include "job/recover.h"

#include "bake/kept.h"
#include "bake/stamps.h"
#include "job/corrections.h"
#include "program/program.h"
#include "scene/load.h"

Status recover_scene(const Bake *bake, const Reporter *reporter, Text *text, Error *error) {
    JsonDocument *kept;
    TRY(kept_load(bake, reporter, &kept, error));
    if (!kept)
        return error_set(error, STATUS_INVALID, "%s: " KEPT_ABSENT, bake_directory(bake));
    json_write_object(&(JsonWriter){.text = text}, NULL, json_member(json_root(kept), "resolved"),
                      JSON_LINES);
    json_destroy(kept);
    return text_check(text, error);
}

/* A converted bake's output is not its scene's, and changes no particle. */
static Fingerprint without_output(const Fingerprint *whole) {
    Fingerprint rest = *whole;
    fingerprint_forget(&rest, "scene.output");
    fingerprint_forget(&rest, BAKE_PART_CONVERTED);
    return rest;
}

static Status compare(const Bake *bake, const Program *program, Error *error) {
    const BakeDescription *description = bake_description(bake);
    Fingerprint found = {0};
    program_fingerprint(program, &found);
    Fingerprint before = without_output(&description->fingerprint), after = without_output(&found);
    CorrectionList corrections = corrections_of(program);
    Text names = {0};
    if (fingerprint_name_changes(&before, &after, &names) > 0)
        text_append(&names, " changed since the bake was made");
    Status status =
        names.length > 0
            ? STATUS_OK
            : stamps_name_change(bake, scene_samples(program_scene(program)), &names, error);
    if (names.length == 0 && !correction_list_equal(&description->corrections, &corrections))
        text_printf(
            &names, "the bake differs by the correction %s",
            correction_list_label_difference(&description->corrections, &corrections).string);
    if (status == STATUS_OK)
        status = text_check(&names, error);
    if (status == STATUS_OK && names.length > 0)
        status = error_set(error, STATUS_INVALID, "%s", names.bytes);
    text_free(&names);
    return status;
}

Status recover_check(const Bake *bake, const char *path, const Reporter *reporter, bool *same,
                     Error *error) {
    SceneFile *file;
    Scene *scene = NULL;
    Program *program = NULL;
    Error cause = {0};
    Status status = scene_file_open(path, NULL, &file, &cause);
    if (status == STATUS_OK)
        status = scene_build(file, 0, NULL, &scene, &cause);
    if (status == STATUS_OK)
        status = program_create(scene, NULL, &program, &cause);
    if (status == STATUS_OK)
        status = compare(bake, program, &cause);
    program_destroy(program);
    scene_destroy(scene);
    scene_file_destroy(file);
    *same = status == STATUS_OK;
    if (status == STATUS_INVALID)
        report(reporter, REPORT_WARNING, "%s may not make the frames of %s: %s", path,
               bake_directory(bake), cause.message);
    else if (status != STATUS_OK)
        *error = cause;
    return status == STATUS_INVALID ? STATUS_OK : status;
}
