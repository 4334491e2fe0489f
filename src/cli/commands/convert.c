#include "job/convert.h"
#include "cli/commands.h"
#include "cli/task_options.h"

static void print_totals(void *cli, const char *output, const TaskTotals *totals) {
    cli_task_print_totals(cli, output, totals);
}

static Status read_changes(const Cli *cli, ConvertChanges *changes, Error *error) {
    const char *axis = cli_string(cli, "up-axis");
    *changes =
        (ConvertChanges){.formats = cli_string(cli, "format"),
                         .attributes = cli_string(cli, "attributes"),
                         .prim = cli_string(cli, "prim"),
                         .instance = cli_has(cli, "points") ? "" : cli_string(cli, "instance")};
    if (axis && (!axis[0] || axis[1] || !strchr("YZyz", axis[0])))
        return error_set(error, STATUS_INVALID, "--up-axis: expected Y or Z, not \"%s\"", axis);
    if (axis)
        changes->up_axis = strchr("Yy", axis[0]) ? 'Y' : 'Z';
    TRY(cli_exclusive(cli, "instance", "points", error));
    TRY(cli_number(cli, "keep", 1e-9, 1, &changes->keep, error));
    TRY(cli_number(cli, "scale", 1e-30, 1e30, &changes->scale, error));
    return cli_number(cli, "meters-per-unit", 1e-30, 1e30, &changes->meters_per_unit, error);
}

static Status convert_with(Cli *cli, const TaskFlags *flags, Error *error) {
    TRY(cli_require(cli, "output", error));
    ConvertOptions options = {.source = cli->operands[0],
                              .output = flags->directory,
                              .request = flags->request,
                              .receive = print_totals,
                              .context = cli};
    TRY(read_changes(cli, &options.changes, error));
    TaskTotals totals;
    Status status = convert_run(&options, &totals, error);
    if (cli->json) {
        json_write_string(cli->json, "output", options.output);
        cli_task_write_totals(cli->json, NULL, &totals);
    }
    return status;
}

static Status run(Cli *cli, Error *error) {
    return cli_task_run(cli, convert_with, error);
}

static const Option OPTIONS[] = {
    {"output", "PATH", "The folder of the new bake, or a file that ends in .abc", 'o'},
    {"format", "F[,F]", "Formats to write in the folder (default: the bake's)"},
    {"attributes", "A[,A]", "Attributes to write (default: all that the bake has)"},
    {"keep", "X", "The fraction of the scene's particles to write, chosen by id"},
    {"up-axis", "AXIS", "Which axis is up in the files: Y or Z"},
    {"meters-per-unit", "X", "The files' unit of length: 0.01 writes centimetres"},
    {"scale", "X", "The files' lengths, as a multiple of the scene's"},
    {"prim", "NAME", "What the particles are called in USD and Alembic"},
    {"instance", "FILE", "A USD model, of which each particle becomes an instance"},
    {"points", NULL, "Write points, though the bake has instances"},
    TASK_OPTIONS,
    {0},
};

const Command COMMAND_CONVERT = {
    .name = "convert",
    .operands = "BAKE -o PATH",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write a bake in other formats, or as one Alembic file",
    .description =
        "Needs no device and no scene, and leaves the bake as it is. The options mean what the "
        "keys of a scene's `output` do, and from a bake in npy the result is what `run` would have "
        "written with them. Of a sweep, every wedge is converted.",
    .options = OPTIONS,
    .examples = {{"lodestone convert out/galaxy -o galaxy.abc",
                  "One Alembic file of all the frames"},
                 {"lodestone convert out/galaxy -o usd --format usdc --meters-per-unit 0.01",
                  "USD, in centimetres"},
                 {"lodestone convert out/galaxy -o light --keep 0.1 --frames 1-24",
                  "A lighter copy"}},
    .run = run,
};
