#include "bake/verify.h"
#include "bake/family.h"
#include "bake/manifest.h"
#include "cli/commands.h"
#include "cli/task_options.h"

#include <inttypes.h>

static const char *const FAULT_NAMES[] = {
    [FAULT_MISSING] = "missing",
    [FAULT_TRUNCATED] = "truncated",
    [FAULT_ALTERED] = "altered",
    [FAULT_RECORD] = "damaged_record",
};

typedef struct Audit {
    Cli *cli;
    size_t threads;
    Error summary; /* every problem, for as many as fit */
} Audit;

static void write_defect(JsonWriter *json, const Defect *defect) {
    FrameRange frames = defect->frames;
    json_begin_object(json, NULL, JSON_INLINE);
    field_write_frames(json, "frames", &(FrameList){&frames, 1});
    json_write_string(json, "problem", FAULT_NAMES[defect->fault]);
    json_write_string(json, "file", defect->file);
    json_write_string(json, "message", defect->message);
    json_end_object(json);
}

/* `verdict` is null for a wedge or shard that was never begun. */
static void write_bake(JsonWriter *json, const char *directory, const Verdict *verdict) {
    json_begin_object(json, NULL, JSON_LINES);
    json_write_string(json, "directory", directory);
    json_write_bool(json, "ok", verdict && verdict->count == 0);
    json_write_integer(json, "intact_frames", verdict ? (int64_t)verdict->intact_frames : 0);
    json_write_integer(json, "intact_bytes", verdict ? (int64_t)verdict->intact_bytes : 0);
    json_begin_array(json, "problems", JSON_LINES);
    for (size_t i = 0; verdict && i < verdict->count; i++)
        write_defect(json, &verdict->defects[i]);
    json_end_array(json);
    json_end_object(json);
}

static void show_verdict(Audit *audit, const char *directory, const Verdict *verdict) {
    for (size_t i = 0; i < verdict->count; i++)
        error_add(&audit->summary, STATUS_DIFFERENT, "%s", verdict->defects[i].message);
    cli_print(audit->cli, "%s: %" PRIu64 " frame%s intact (%s)", directory, verdict->intact_frames,
              text_plural(verdict->intact_frames), text_size_label(verdict->intact_bytes).string);
    if (verdict->count > 0)
        cli_print(audit->cli, ", %zu problem%s; run --resume repairs a bake", verdict->count,
                  text_plural(verdict->count));
    cli_print(audit->cli, "\n");
    if (audit->cli->json)
        write_bake(audit->cli->json, directory, verdict);
}

/* The last task may have been killed between its last frame and its manifest. A bake that cannot be
 * written to is no worse for that. */
static Status refresh_manifest(const Audit *audit, const char *directory, Error *error) {
    Lease lease;
    Status status = lease_take(directory, NULL, &lease, error);
    if (status != STATUS_OK)
        return status == STATUS_MEMORY ? status : STATUS_OK;
    Publication publication;
    status = manifest_publish(&lease, false, &publication, error);
    lease_release(&lease);
    if (status == STATUS_OK && publication.changed)
        report(audit->cli->reporter, REPORT_NOTE, "%s: brought the manifest up to date", directory);
    return status == STATUS_OUTPUT ? STATUS_OK : status;
}

static Status audit_bake(Audit *audit, const char *directory, Error *error) {
    Bake *bake;
    TRY(bake_open(directory, &bake, error));
    FrameList frames = {0};
    Verdict verdict = {0};
    Status status = bake_list_all_frames(bake, &frames, error);
    if (status == STATUS_OK)
        status = verify_frames(
            &(VerifyOptions){bake, &frames, audit->threads, audit->cli->progress}, &verdict, error);
    if (status == STATUS_OK)
        show_verdict(audit, directory, &verdict);
    verdict_free(&verdict);
    frame_list_free(&frames);
    bool detached = bake_is_detached(bake);
    bake_close(bake);
    TRY(status);
    return detached ? STATUS_OK : refresh_manifest(audit, directory, error);
}

static void note_absent(Audit *audit, const char *directory) {
    error_add(&audit->summary, STATUS_DIFFERENT, "%s: missing: it holds no bake", directory);
    if (audit->cli->json)
        write_bake(audit->cli->json, directory, NULL);
}

/* A bake, or else the wedges or shards inside. `expected` says that the folder is one of those. */
static Status audit_folder(Audit *audit, const char *directory, bool expected, Error *error) {
    FamilyKind kind;
    FolderList members = {0};
    Status status = family_survey(directory, &kind, &members, error);
    if (status == STATUS_OK && expected && kind == FAMILY_NONE)
        note_absent(audit, directory);
    else if (status == STATUS_OK && members.count == 0)
        status = audit_bake(audit, directory, error);
    for (size_t i = 0; i < members.count && status == STATUS_OK; i++)
        status = audit_folder(audit, members.paths[i], true, error);
    if (status == STATUS_OK && kind == FAMILY_SHARDS)
        status = family_check_shards(&members, error);
    family_free(&members);
    return status;
}

static Status run(Cli *cli, Error *error) {
    Audit audit = {.cli = cli};
    TRY(cli_task_read_threads(cli, &audit.threads, error));
    if (cli->json)
        json_begin_array(cli->json, "bakes", JSON_LINES);
    Status status = audit_folder(&audit, cli->operands[0], false, error);
    if (cli->json)
        json_end_array(cli->json);
    TRY(status);
    *error = audit.summary;
    return error->status;
}

static const Option OPTIONS[] = {OPTION_THREADS, {0}};

const Command COMMAND_VERIFY = {
    .name = "verify",
    .operands = "DIR",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Check that every frame of a bake is there and intact",
    .description =
        "Reads every frame's files and compares them with the size and hash that were recorded. "
        "Exits with 1, naming them, if any is missing, truncated or altered. A folder of wedges or "
        "shards is checked bake by bake, and shards that could not be merged are refused. Needs no "
        "device.",
    .options = OPTIONS,
    .examples = {{"lodestone verify out/scene", "Check a bake before rendering it"}},
    .run = run,
};
