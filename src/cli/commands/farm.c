#include "job/farm.h"
#include "bake/description.h"
#include "base/shell.h"
#include "cli/commands.h"

/* Options that mean the same to `run`, besides --set. */
static const char *const PASSED_ON[] = {"math",    "steps",  "substeps",
                                        "format",  "device", "require-gpu",
                                        "timeout", "sync",   "checkpoint-every"};

/* `arguments` has room for every setting and for PASSED_ON. */
static size_t gather_arguments(const Cli *cli, FarmArgument *arguments) {
    SceneOverrides overrides = cli_scene_overrides(cli);
    size_t count = 0;
    for (size_t i = 0; i < overrides.setting_count; i++)
        arguments[count++] = (FarmArgument){"set", overrides.settings[i]};
    for (size_t i = 0; i < COUNT_OF(PASSED_ON); i++) {
        const char *value = cli_string(cli, PASSED_ON[i]);
        if (value)
            arguments[count++] = (FarmArgument){PASSED_ON[i], *value ? value : NULL};
    }
    return count;
}

static Status read_options(const Cli *cli, FarmOptions *options, Error *error) {
    TRY(cli_exclusive(cli, "slurm", "openjd", error));
    if (!cli_has(cli, "slurm") && !cli_has(cli, "openjd"))
        return error_set(error, STATUS_INVALID, "say which farm it is for: --slurm or --openjd");
    TRY(cli_exclusive(cli, "chunk", "shards", error));
    if (cli_has(cli, "convert-format"))
        TRY(cli_require(cli, "convert", error));
    int64_t chunk = 0, shards = 0, interval;
    TRY(cli_integer(cli, "chunk", 1, INT32_MAX, &chunk, error));
    TRY(cli_integer(cli, "shards", 1, BAKE_MAX_SHARDS, &shards, error));
    TRY(cli_integer(cli, "checkpoint-every", 1, INT32_MAX, &interval, error));
    GpuOptions device;
    TRY(cli_gpu_options(cli, &device, error));
    *options = (FarmOptions){
        .manager = cli_has(cli, "slurm") ? FARM_SLURM : FARM_OPENJD,
        .scene = cli->operands[0],
        .overrides = cli_scene_overrides(cli),
        .directory = cli_string(cli, "output"),
        .program = cli_string(cli, "program"),
        .convert = cli_string(cli, "convert"),
        .convert_formats = cli_string(cli, "convert-format"),
        .chunk = (uint32_t)chunk,
        .shards = (uint32_t)shards,
        .needs_gpu = device.require_gpu,
        .reporter = cli->reporter,
    };
    return STATUS_OK;
}

static Status announce(const Cli *cli, const GeneratedFiles *files, size_t tasks, Error *error) {
    bool slurm = cli_has(cli, "slurm");
    Text line = {0};
    text_append(&line, slurm ? "bash " : "openjd run ");
    shell_append_word(&line, files->items[0].path);
    Status status = text_check(&line, error);
    if (status == STATUS_OK) {
        report(cli->reporter, REPORT_NOTE, "wrote a job of %zu task%s; %s with:", tasks,
               text_plural(tasks), slurm ? "submit it" : "submit it, or run it here");
        cli_print(cli, "%s\n", text_string(&line));
    }
    if (status == STATUS_OK && cli->json) {
        json_write_string(cli->json, "manager", slurm ? "slurm" : "openjd");
        json_write_integer(cli->json, "tasks", (int64_t)tasks);
        json_write_string(cli->json, "submit", text_string(&line));
        files_write_paths(files, cli->json, "files");
    }
    text_free(&line);
    return status;
}

static Status run(Cli *cli, Error *error) {
    FarmOptions options;
    TRY(read_options(cli, &options, error));
    FarmArgument *arguments =
        memory_allocate(options.overrides.setting_count + COUNT_OF(PASSED_ON), sizeof *arguments);
    if (!arguments)
        return error_memory(error);
    options.arguments = arguments;
    options.argument_count = gather_arguments(cli, arguments);
    GeneratedFiles files = {0};
    size_t tasks = 0;
    Status status = farm_prepare(&options, &files, &tasks, error);
    if (status == STATUS_OK)
        status = files_save(&files, cli_has(cli, "force") ? NULL : "--force replaces it", error);
    if (status == STATUS_OK)
        status = announce(cli, &files, tasks, error);
    files_free(&files);
    memory_free(arguments);
    return status;
}

static const Option OPTIONS[] = {
    {"output", "DIR", "The bake's folder, which every node must see (default: the scene's)", 'o'},
    {"slurm", NULL, "Write a Slurm job array, and a script that submits it"},
    {"openjd", NULL, "Write an Open Job Description template"},
    {"chunk", "FRAMES", "Frames in each task"},
    {"shards", "N", "Split the particles over N tasks, and merge them afterwards"},
    {"convert", "PATH", "End the job by converting the bake to this folder, or .abc file"},
    {"convert-format", "F[,F]", "The formats of that folder"},
    {"program", "PATH", "Where the nodes find lodestone (default: where this one is)"},
    {"force", NULL, "Replace job files that differ; the bake is not touched"},
    {"checkpoint-every", "FRAMES", "Have each task save its state this often"},
    {"sync", NULL, "Have each task make every frame durable before recording it"},
    {0},
};

const Command COMMAND_FARM = {
    .name = "farm",
    .operands = "SCENE --slurm|--openjd",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write a job for Slurm or Open Job Description",
    .description = "Checks the scene, and writes into DIR/farm a job with a task for each chunk of "
                   "frames, shard or wedge, followed by one that merges and verifies the bake. "
                   "Submits nothing, and prints the command that does.\n"
                   "Options for the scene and the device are passed on to every task. Tasks "
                   "resume, so they can be killed, requeued or submitted again.",
    .options = OPTIONS,
    .groups = OPTIONS_SCENE | OPTIONS_BAKE | OPTIONS_DEVICE,
    .examples = {{"lodestone farm galaxy.json -o shot --slurm --chunk 24",
                  "An array with 24 frames in each task"},
                 {"lodestone farm galaxy.json -o big --openjd --shards 8 --require-gpu",
                  "Eight GPUs, each with an eighth of the particles"}},
    .run = run,
};
