#include "cli/task_options.h"

#include "job/walk.h"

#include <inttypes.h>

enum {
    MAX_THREADS = 256
};

Status cli_task_read_threads(const Cli *cli, size_t *threads, Error *error) {
    int64_t requested = 0;
    TRY(cli_integer(cli, "threads", 1, MAX_THREADS, &requested, error));
    *threads = walk_threads((size_t)requested);
    return STATUS_OK;
}

static TaskMode read_mode(const Cli *cli) {
    if (cli_has(cli, "force"))
        return cli_has(cli, "frames") ? TASK_REMAKE : TASK_REPLACE;
    return cli_has(cli, "resume") ? TASK_RESUME : TASK_NEW;
}

static Status read_flags(const Cli *cli, TaskFlags *flags, Error *error) {
    const char *frames = cli_string(cli, "frames");
    *flags = (TaskFlags){.directory = cli_string(cli, "output"),
                         .request = {frames ? &flags->storage : NULL, read_mode(cli),
                                     cli_has(cli, "sync"), .reporter = cli->reporter,
                                     .progress = cli->progress}};
    TRY(cli_exclusive(cli, "resume", "force", error));
    if (frames && frame_list_parse(&flags->storage, frames, error) != STATUS_OK)
        return error_prefix(error, "--frames: ");
    return cli_task_read_threads(cli, &flags->request.threads, error);
}

Status cli_task_run(Cli *cli, TaskCommand *command, Error *error) {
    TaskFlags flags;
    Status status = read_flags(cli, &flags, error);
    if (status == STATUS_OK)
        status = command(cli, &flags, error);
    frame_list_free(&flags.storage);
    return status;
}

void cli_task_write_totals(JsonWriter *json, const char *directory, const TaskTotals *totals) {
    if (directory)
        json_write_string(json, "directory", directory);
    json_write_integer(json, "frames_written", (int64_t)totals->frames);
    json_write_integer(json, "frames_kept", (int64_t)totals->frames_kept);
    json_write_integer(json, "bytes_written", (int64_t)totals->bytes);
    json_write_bool(json, "complete", totals->complete);
}

void cli_task_print_totals(const Cli *cli, const char *directory, const TaskTotals *totals) {
    cli_print(cli, "%s: wrote %" PRIu64 " frame%s (%s)", directory, totals->frames,
              text_plural(totals->frames), text_size_label(totals->bytes).string);
    if (totals->frames_kept > 0)
        cli_print(cli, ", kept %" PRIu64, totals->frames_kept);
    cli_print(cli, "%s\n", totals->complete ? "" : "; the bake has other frames still to come");
}
