#include "cli/commands.h"
#include "cli/compare_options.h"
#include "cli/picture_options.h"
#include "preview/subjects.h"

#include <inttypes.h>

static Status show(const Cli *cli, const Diff *diff, Error *error) {
    const Comparison *comparison = &diff->comparison;
    bool failed = comparison_failed(comparison);
    if (cli->json) {
        json_write_string(cli->json, "a", comparison->labels[SIDE_A]);
        json_write_string(cli->json, "b", comparison->labels[SIDE_B]);
        json_write_bool(cli->json, "different", failed);
        comparison_write(comparison, cli->json);
    }
    const char *agreement = diff->tolerance.given ? "within tolerance" : "identical";
    cli_print(cli, "%s: %" PRIu64 " frame%s compared\n", failed ? "different" : agreement,
              comparison->compared, text_plural(comparison->compared));
    Text text = {0};
    comparison_describe(comparison, &text);
    Status status = text_check(&text, error);
    if (status == STATUS_OK)
        cli_print_indented(cli, text_string(&text));
    text_free(&text);
    return status;
}

static Status draw(const Cli *cli, const Diff *diff, const PreviewOptions *options, Error *error) {
    FrameList frames = {0};
    PreviewSubject subject;
    Status status = subject_of_diff(diff, &frames, &subject, error);
    if (status == STATUS_OK && frames.count > 0)
        status = cli_draw(cli, &subject, options, error);
    else if (status == STATUS_OK)
        report(cli->reporter, REPORT_WARNING, "%s is not drawn: the bakes share no frame",
               options->path);
    frame_list_free(&frames);
    return status;
}

static Status compare(const Cli *cli, Diff **diff, Error *error) {
    DiffOptions options = {
        {cli->operands[0], cli->operands[1]}, .reporter = cli->reporter, .progress = cli->progress};
    PreviewOptions picture = {0};
    TRY(cli_tolerance(cli, &options.tolerance, error));
    if (cli_has(cli, "image"))
        TRY(cli_picture_options(cli, cli_string(cli, "image"), &picture, error));
    TRY(diff_run(&options, diff, error));
    TRY(comparison_check_names(&(*diff)->comparison, &options.tolerance, error));
    TRY(show(cli, *diff, error));
    if (picture.path)
        TRY(draw(cli, *diff, &picture, error));
    if (!comparison_failed(&(*diff)->comparison))
        return STATUS_OK;
    return error_set(error, STATUS_DIFFERENT, "%s and %s differ", options.paths[SIDE_A],
                     options.paths[SIDE_B]);
}

static Status run(Cli *cli, Error *error) {
    Diff *diff = NULL;
    Status status = compare(cli, &diff, error);
    diff_destroy(diff);
    return status;
}

static const Option OPTIONS[] = {
    {"atol", "X", "Allow each component this much error; by attribute, as in 1e-5,P=0.01"},
    {"rtol", "X", "Allow also this fraction of B's value"},
    {"image", "FILE", "Draw where they part, as .png or .gif: A in orange, B in blue"},
    PICTURE_OPTIONS,
    {NULL},
};

const Command COMMAND_DIFF = {
    .name = "diff",
    .operands = "A B",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Compare two bakes, or two frame files",
    .description =
        "Matches particles by id, or by row where there are no ids, and compares them "
        "at the coarser of the two encodings. Without a tolerance the bits must be the "
        "same. NaN never passes. Exits with 1 if anything differs or is on one side only.",
    .options = OPTIONS,
    .examples = {{"lodestone diff out/new out/old --image parted.png", "See where two bakes part"},
                 {"lodestone diff a.0010.ply b.0010.npy --atol 1e-5", "Compare two frames"}},
    .run = run,
};
