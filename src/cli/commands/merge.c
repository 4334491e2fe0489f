#include "bake/merge.h"
#include "cli/commands.h"
#include "cli/task_options.h"

static Status merge_with(Cli *cli, const TaskFlags *flags, Error *error) {
    TRY(cli_require(cli, "output", error));
    MergeOptions options = {.inputs = cli->operands,
                            .input_count = cli->operand_count,
                            .directory = flags->directory,
                            .request = flags->request};
    MergeTotals totals;
    Status status = merge_shards(&options, &totals, error);
    if (status == STATUS_OK)
        cli_task_print_totals(cli, flags->directory, &totals.task);
    if (cli->json) {
        json_write_integer(cli->json, "shards", totals.shards);
        cli_task_write_totals(cli->json, flags->directory, &totals.task);
    }
    return status;
}

static Status run(Cli *cli, Error *error) {
    return cli_task_run(cli, merge_with, error);
}

static const Option OPTIONS[] = {
    {"output", "DIR", "The folder of the merged bake", 'o'},
    TASK_OPTIONS,
    {0},
};

const Command COMMAND_MERGE = {
    .name = "merge",
    .operands = "DIR... -o DIR",
    .least_operands = 1,
    .most_operands = OPERANDS_UNLIMITED,
    .summary = "Join shards into one bake",
    .description =
        "Writes the bake that a single run would have written, in the formats that the shards' "
        "runs asked for. Each DIR is a shard, or a folder that holds shard-K-of-N folders. Needs "
        "no device, and leaves the shards as they are.",
    .options = OPTIONS,
    .examples = {{"lodestone merge shards -o cache", "Join the shards that run --shard put there"}},
    .run = run,
};
