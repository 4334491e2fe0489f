#include "cli/commands.h"
#include "cli/compare_options.h"
#include "job/check_scenes.h"
#include "job/junit.h"

#include <inttypes.h>

typedef struct Tally {
    Cli *cli;
    Junit junit;
    size_t passed, failed;
    Status worst;
    /* The latest failure other than a difference. It is shown when the next result comes, so that
     * if it is the only one it can be the command's own error and appear once. */
    Error held;
} Tally;

static void write_replaced(JsonWriter *json, const CheckResult *result) {
    json_begin_object(json, "replaced", JSON_LINES);
    if (result->wedge_count > 0) {
        json_write_integer(json, "wedges_differing", (int64_t)result->wedges_differing);
        json_write_integer(json, "wedge", (int64_t)result->replaced_wedge);
    }
    explain_write(result->replaced, json);
    json_end_object(json);
}

static void write_result(JsonWriter *json, const CheckResult *result) {
    Status status = result->error->status;
    json_begin_object(json, NULL, JSON_LINES);
    json_write_string(json, "scene", result->scene);
    if (result->wedged)
        json_write_integer(json, "wedge", (int64_t)result->wedge);
    json_write_string(json, "golden", result->golden);
    json_write_string(json, "status", cli_status_name(status));
    json_write_integer(json, "exit_code", cli_exit_code(status));
    json_write_string(json, "message", status == STATUS_OK ? NULL : result->error->message);
    json_write_bool(json, "updated", result->updated);
    json_write_number(json, "seconds", result->seconds);
    explain_write(result->explanation, json);
    if (result->replaced)
        write_replaced(json, result);
    json_end_object(json);
}

static void print_result(const Cli *cli, const CheckResult *result) {
    Status status = result->error->status;
    const char *verdict = status == STATUS_DIFFERENT ? "FAILED" : "ERROR";
    bool about_golden = status == STATUS_OK && cli_has(cli, "update");
    if (about_golden)
        verdict = result->updated ? "wrote" : "kept";
    else if (status == STATUS_OK)
        verdict = "ok";
    cli_print(cli, "%-6s %s", verdict, about_golden ? result->golden : result->scene);
    if (result->wedged)
        cli_print(cli, " (wedge %zu)", result->wedge);
    if (status == STATUS_OK)
        cli_print(cli, ": %" PRIu64 " frame%s, %.2f s", result->frames, text_plural(result->frames),
                  result->seconds);
    cli_print(cli, "\n");
    if (status == STATUS_DIFFERENT)
        cli_print_indented(cli, result->error->message);
    cli_print_indented(cli, result->remarks);
}

static void receive(void *context, const CheckResult *result) {
    Tally *tally = context;
    Status status = result->error->status;
    cli_show_error(&tally->held);
    tally->held = (Error){0};
    if (status != STATUS_OK && status != STATUS_DIFFERENT && status != STATUS_INTERRUPTED)
        tally->held = *result->error;
    tally->passed += status == STATUS_OK;
    tally->failed += status != STATUS_OK;
    if (cli_exit_code(status) > cli_exit_code(tally->worst))
        tally->worst = status;
    print_result(tally->cli, result);
    if (tally->cli->json)
        write_result(tally->cli->json, result);
    if (cli_has(tally->cli, "junit"))
        junit_add(&tally->junit, result);
}

static Status sum_up(Tally *tally, Error *error) {
    size_t total = tally->passed + tally->failed;
    if (tally->failed == 0)
        return STATUS_OK;
    if (tally->failed == 1 && tally->held.status != STATUS_OK) {
        *error = tally->held;
        tally->held = (Error){0};
        return error->status;
    }
    return error_set(error, tally->worst, "%zu of %zu check%s failed", tally->failed, total,
                     text_plural(total));
}

static Status check_and_report(Cli *cli, const CheckOptions *options, Tally *tally, Error *error) {
    if (cli->json)
        json_begin_array(cli->json, "results", JSON_LINES);
    Status status = check_run(options, error);
    if (cli->json) {
        json_end_array(cli->json);
        json_write_integer(cli->json, "passed", (int64_t)tally->passed);
        json_write_integer(cli->json, "failed", (int64_t)tally->failed);
    }
    if (status == STATUS_OK)
        status = sum_up(tally, error);
    cli_show_error(&tally->held);

    Error unsaved = {0};
    if (tally->junit.tests == 0 ||
        junit_save(&tally->junit, cli_string(cli, "junit"), &unsaved) == STATUS_OK)
        return status;
    error_add(error, unsaved.status, "%s", unsaved.message);
    if (cli_exit_code(unsaved.status) > cli_exit_code(status))
        error->status = unsaved.status;
    return error->status;
}

static void show_passed_over(const Cli *cli, const CheckScenes *scenes) {
    if (cli->json)
        json_begin_array(cli->json, "passed_over", JSON_LINES);
    for (const CheckPath *found = scenes->found; found < scenes->found + scenes->found_count;
         found++) {
        if (!found->what)
            continue;
        cli_print(cli, "%-6s %s: %s\n", "skip", found->path, found->what);
        if (!cli->json)
            continue;
        json_begin_object(cli->json, NULL, JSON_INLINE);
        json_write_string(cli->json, "path", found->path);
        json_write_string(cli->json, "reason", found->what);
        json_end_object(cli->json);
    }
    if (cli->json)
        json_end_array(cli->json);
}

static Status run(Cli *cli, Error *error) {
    Tally tally = {cli};
    CheckOptions options = {.overrides = cli_scene_overrides(cli),
                            .golden = cli_string(cli, "golden"),
                            .report = cli_string(cli, "junit"),
                            .update = cli_has(cli, "update"),
                            .progress = cli->progress,
                            .receive = receive,
                            .context = &tally};
    TRY(cli_tolerance(cli, &options.tolerance, error));
    TRY(cli_gpu_options(cli, &options.gpu, error));
    CheckScenes scenes = {0};
    Status status = check_scenes_find(cli->operands, cli->operand_count, &scenes, error);
    if (status == STATUS_OK) {
        options.scenes = scenes.scenes;
        options.scene_count = scenes.count;
        show_passed_over(cli, &scenes);
        status = check_and_report(cli, &options, &tally, error);
    }
    check_scenes_free(&scenes);
    junit_free(&tally.junit);
    return status;
}

static const Option OPTIONS[] = {
    {"golden", "PATH", "Compare one scene with this .golden file or bake"},
    {"update", NULL, "Write the goldens instead of comparing with them"},
    {"atol", "X",
     "Allow each component this much error, as in 1e-5,P=0.01; needs a bake as the golden"},
    {"rtol", "X", "Allow also this fraction of the golden's value"},
    {"junit", "FILE", "Write the results as JUnit XML too"},
    {NULL},
};

const Command COMMAND_CHECK = {
    .name = "check",
    .operands = "SCENE|DIR...",
    .least_operands = 1,
    .most_operands = OPERANDS_UNLIMITED,
    .summary = "Simulate scenes and compare them with their goldens",
    .description =
        "Simulates every wedge of each scene, writing no frames, and compares the bits with "
        "STEM.golden beside the scene. Exits with 1 if a frame differs, is missing or is extra, or "
        "if there is no golden. Goes on after a scene that fails, and the highest exit code wins.\n"
        "A folder stands for the scenes directly in it. Goldens, schemas and other files that are "
        "no scenes are passed over, as long as one scene is left.",
    .options = OPTIONS,
    .groups = OPTIONS_SCENE | OPTIONS_BAKE | OPTIONS_DEVICE,
    .examples = {{"lodestone check --update shot.json", "Record shot.golden"},
                 {"lodestone check scenes --junit report.xml", "Check them all in CI"},
                 {"lodestone check shot.json --math fast --golden out/shot --atol 1e-3",
                  "See whether fast math stays near a bake"}},
    .run = run,
};
