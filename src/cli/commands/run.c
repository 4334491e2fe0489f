#include "job/run.h"
#include "base/hash.h"
#include "cli/commands.h"
#include "cli/task_options.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static Status read_shard(const Cli *cli, RunOptions *options, Error *error) {
    const char *text = cli_string(cli, "shard");
    if (!text)
        return STATUS_OK;
    char *end;
    unsigned long shard = strtoul(text, &end, 10), count = 0;
    if (isdigit((unsigned char)text[0]) && end[0] == '/' && isdigit((unsigned char)end[1]))
        count = strtoul(end + 1, &end, 10);
    if (*end || shard >= count || count > BAKE_MAX_SHARDS)
        return error_set(
            error, STATUS_INVALID,
            "--shard %s: expected K/N, as in 0/4, where K counts from 0 to N - 1 and N "
            "is at most %d",
            text, BAKE_MAX_SHARDS);
    options->shard = (uint32_t)shard;
    options->shard_count = (uint32_t)count;
    return STATUS_OK;
}

static void write_optional(JsonWriter *json, const char *key, bool present, int64_t value) {
    if (present)
        json_write_integer(json, key, value);
    else
        json_write_string(json, key, NULL);
}

static void write_estimate(JsonWriter *json, const RunEstimate *estimate) {
    json_begin_object(json, "estimate", JSON_LINES);
    json_write_integer(json, "frames", (int64_t)estimate->frames);
    json_write_integer(json, "particles", (int64_t)estimate->sim.births);
    json_write_integer(json, "peak_particles", (int64_t)estimate->sim.peak_rows);
    json_write_bool(json, "leaves_out_spawned", estimate->sim.spawns);
    json_write_integer(json, "device_bytes", (int64_t)estimate->sim.device_bytes);
    json_write_integer(json, "disk_bytes", (int64_t)estimate->disk_bytes);
    write_optional(json, "free_bytes", estimate->knows_free_bytes, (int64_t)estimate->free_bytes);
    json_end_object(json);
}

static void print_estimate(const Cli *cli, const RunReport *report) {
    const RunEstimate *estimate = &report->estimate;
    cli_print(cli,
              "%s (dry run)\n  frames to write  %" PRIu64 "\n  particles        %" PRIu64
              " born, at most %" PRIu64 " at once\n  device memory    %s\n  disk space       %s",
              report->directory, estimate->frames, estimate->sim.births, estimate->sim.peak_rows,
              text_size_label(estimate->sim.device_bytes).string,
              text_size_label(estimate->disk_bytes).string);
    if (estimate->knows_free_bytes)
        cli_print(cli, ", of %s free", text_size_label(estimate->free_bytes).string);
    cli_print(cli, "\n");
    if (estimate->sim.spawns)
        cli_print(cli, "  Spawned particles cannot be foreseen, and are in none of these "
                       "figures;\n  max_particles caps them.\n");
}

static void show_bake(void *context, const RunReport *report) {
    const Cli *cli = context;
    if (report->succeeded && cli_has(cli, "dry-run"))
        print_estimate(cli, report);
    else if (report->succeeded)
        cli_task_print_totals(cli, report->directory, &report->task);
    if (!cli->json)
        return;
    json_begin_object(cli->json, NULL, JSON_LINES);
    cli_task_write_totals(cli->json, report->directory, &report->task);
    write_optional(cli->json, "wedge", report->wedge >= 0, report->wedge);
    write_optional(cli->json, "resumed_from", report->resumed, report->resumed_frame);
    write_estimate(cli->json, &report->estimate);
    json_end_object(cli->json);
}

static void write_seconds(JsonWriter *json, const RunTotals *totals) {
    json_begin_object(json, "seconds", JSON_LINES);
    json_write_float(json, "setup", (float)totals->setup);
    json_write_float(json, "device", (float)totals->device);
    json_write_float(json, "compile", (float)totals->sim.compile);
    json_write_float(json, "simulate", (float)totals->sim.simulate);
    json_write_float(json, "read_back", (float)totals->sim.read_back);
    json_write_float(json, "write", (float)totals->write);
    json_write_float(json, "close", (float)totals->close);
    json_write_float(json, "total", (float)totals->total);
    json_end_object(json);
}

static void write_totals(JsonWriter *json, const RunTotals *totals) {
    const SimTotals *sim = &totals->sim;
    json_write_integer(json, "frames_written", (int64_t)totals->frames_written);
    json_write_integer(json, "frames_kept", (int64_t)totals->frames_kept);
    json_write_integer(json, "bytes_written", (int64_t)totals->bytes_written);
    write_seconds(json, totals);
    json_write_float(json, "longest_submission", (float)sim->longest_submission);
    json_write_number(json, "particle_steps", sim->particle_steps);
    json_write_number(json, "pairs", sim->pairs);
    json_write_number(json, "pairs_per_second", sim->simulate > 0 ? sim->pairs / sim->simulate : 0);
    json_write_bool(json, "fused", sim->fused);
    json_write_integer(json, "device_bytes", (int64_t)sim->device_bytes);
    json_write_integer(json, "staging_bytes", (int64_t)sim->staging_bytes);
    if (!totals->simulated) {
        json_write_string(json, "device", NULL);
        return;
    }
    json_begin_object(json, "device", JSON_LINES);
    json_write_string(json, "name", totals->gpu.name);
    json_write_string(json, "kind", gpu_kind_name(totals->gpu.kind));
    json_write_string(json, "driver", totals->gpu.driver);
    json_write_string(json, "driver_version", totals->gpu.driver_version);
    json_write_string(json, "identity", hash_label(totals->gpu.identity).string);
    json_end_object(json);
}

static Status run_with(Cli *cli, const TaskFlags *flags, Error *error) {
    RunOptions options = {.scene = cli->operands[0],
                          .overrides = cli_scene_overrides(cli),
                          .directory = flags->directory,
                          .frames = flags->request.frames,
                          .mode = flags->request.mode,
                          .wedge = -1,
                          .threads = flags->request.threads,
                          .sync = flags->request.sync,
                          .dry_run = cli_has(cli, "dry-run"),
                          .reporter = cli->reporter,
                          .progress = cli->progress,
                          .receive = show_bake,
                          .context = cli};
    int64_t every = 0;
    TRY(cli_gpu_options(cli, &options.gpu, error));
    TRY(read_shard(cli, &options, error));
    TRY(cli_integer(cli, "wedge", 0, INT32_MAX, &options.wedge, error));
    TRY(cli_integer(cli, "checkpoint-every", 1, INT32_MAX, &every, error));
    options.checkpoint_every = (int32_t)every;
    if (cli->json) {
        json_write_bool(cli->json, "dry_run", options.dry_run);
        json_begin_array(cli->json, "bakes", JSON_LINES);
    }
    RunTotals totals;
    Status status = run_scene(&options, &totals, error);
    if (cli->json) {
        json_end_array(cli->json);
        write_totals(cli->json, &totals);
    }
    return status;
}

static Status run(Cli *cli, Error *error) {
    return cli_task_run(cli, run_with, error);
}

static const Option OPTIONS[] = {
    {"output", "DIR", "The bake's folder (default: the scene's output.directory)", 'o'},
    TASK_OPTIONS,
    {"shard", "K/N", "Bake one of N shares of the particles, from 0, into DIR/shard-K-of-N"},
    {"wedge", "K", "Bake one of the scene's wedges, from 0, into DIR/wedge-K"},
    {"checkpoint-every", "FRAMES", "Save the whole state this often and at the end, for --resume"},
    {"dry-run", NULL, "Show the particles, device memory and disk space needed; write nothing"},
    {0},
};

const Command COMMAND_RUN = {
    .name = "run",
    .operands = "SCENE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Bake a scene to one file a frame",
    .description =
        "Simulates the scene and writes its frames and a manifest to a folder. A folder that "
        "already holds a bake is left alone unless --resume or --force is given.\n"
        "A frame's bytes do not depend on how the work is split or interrupted. On SIGTERM or "
        "SIGINT the present frame is finished and a checkpoint is saved for --resume.",
    .options = OPTIONS,
    .groups = OPTIONS_SCENE | OPTIONS_BAKE | OPTIONS_DEVICE,
    .examples = {{"lodestone run scene.json", "Bake to out/scene in the working directory"},
                 {"lodestone run scene.json -o cache --format usdc --set seed=2",
                  "Choose the folder and the format, and change a value"},
                 {"lodestone run scene.json -o cache --resume --frames 1-10",
                  "Be one of several tasks that share a folder"}},
    .run = run,
};
