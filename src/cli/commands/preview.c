#include "bake/family.h"
#include "cli/commands.h"
#include "cli/picture_options.h"
#include "preview/subjects.h"
#include "preview/sweep.h"

#include <strings.h>

static Status read_coloring(const Cli *cli, Coloring *coloring, Error *error) {
    const char *name = cli_has(cli, "color") ? cli_string(cli, "color") : "auto";
    for (*coloring = 0; *coloring < COLORING_COUNT; ++*coloring)
        if (strcasecmp(name, COLORING_NAMES[*coloring]) == 0)
            return STATUS_OK;
    return error_set(error, STATUS_INVALID, "--color: \"%s\" is not auto, Cd, speed or density",
                     name);
}

static Status read_quantity(const Cli *cli, Conserved *quantity, Error *error) {
    const char *name = cli_string(cli, "plot");
    for (*quantity = 0; *quantity < CONSERVED_COUNT; ++*quantity)
        if (strcasecmp(name, CONSERVED_NAMES[*quantity]) == 0)
            return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "--plot: \"%s\" is not energy, momentum or angular_momentum", name);
}

static Status plot(const Cli *cli, const FrameSequence *sequence, const PreviewOptions *options,
                   Error *error) {
    static const char *const FOR_PARTICLES[] = {"color", "view", "camera",   "target",
                                                "fov",   "zoom", "exposure", "outline"};
    for (size_t i = 0; i < COUNT_OF(FOR_PARTICLES); i++)
        TRY(cli_exclusive(cli, "plot", FOR_PARTICLES[i], error));
    Conserved quantity;
    TRY(read_quantity(cli, &quantity, error));
    if (!sequence->bake)
        return error_set(error, STATUS_INVALID, "--plot is for a bake, and %s is one frame",
                         sequence->path);
    return cli_plot(cli, sequence->bake, quantity, options, error);
}

static Status read_outlines(const Cli *cli, SceneryOptions *options, Error *error) {
    const char *list = cli_string(cli, "outline");
    *options = (SceneryOptions){SCENERY_ALL, list != NULL, cli->reporter};
    if (!list || strcasecmp(list, "all") == 0)
        return STATUS_OK;
    options->kinds = 0;
    if (strcasecmp(list, "none") == 0)
        return STATUS_OK;
    for (const char *word = list;; word++) {
        size_t length = strcspn(word, ","), kind = 0;
        while (kind < SCENERY_KIND_COUNT && (strlen(SCENERY_NAMES[kind]) != length ||
                                             strncasecmp(word, SCENERY_NAMES[kind], length) != 0))
            kind++;
        if (kind == SCENERY_KIND_COUNT)
            return error_set(
                error, STATUS_INVALID,
                "--outline: \"%s\" is not all, none, or some of colliders,attractors,meshes", list);
        options->kinds |= 1U << kind;
        word += length;
        if (!*word)
            return STATUS_OK;
    }
}

static Status read_list(const Cli *cli, const char *name, FrameList *list, Error *error) {
    if (cli_has(cli, name) && frame_list_parse(list, cli_string(cli, name), error))
        return error_prefix(error, "--%s: ", name);
    return STATUS_OK;
}

typedef struct Sitting {
    PreviewOptions options;
    SceneryOptions outlines;
    FrameList frames, wedges;
    FrameSequence sequence;
    Scenery scenery;
    Sweep sweep;
} Sitting;

static void report_outlines(const Cli *cli, const PreviewSubject *rows, size_t count) {
    size_t drawn = 0, left_out = 0;
    for (size_t i = 0; i < count; i++) {
        drawn += rows[i].scenery->items;
        left_out += rows[i].scenery->left_out;
    }
    json_begin_object(cli->json, "outlines", JSON_INLINE);
    json_write_integer(cli->json, "drawn", (int64_t)drawn);
    json_write_integer(cli->json, "left_out", (int64_t)left_out);
    json_end_object(cli->json);
}

static Status draw_sweep(const Cli *cli, Sitting *sitting, Error *error) {
    Sweep *sweep = &sitting->sweep;
    TRY(sweep_open(cli->operands[0], &sitting->wedges, &sitting->outlines, sweep, error));
    TRY(cli_draw(cli, &sweep->subject, &sitting->options, error));
    if (cli->json) {
        field_write_frames(cli->json, "wedges", &sweep->wedges);
        report_outlines(cli, sweep->rows, sweep->count);
    }
    return STATUS_OK;
}

static Status draw_single(const Cli *cli, Sitting *sitting, Error *error) {
    FrameSequence *sequence = &sitting->sequence;
    TRY(sequence_open(cli->operands[0], sequence, error));
    if (!sequence->bake && sitting->frames.count > 0)
        return error_set(error, STATUS_INVALID, "--frames is for a bake, and %s is one frame",
                         sequence->path);
    if (sitting->wedges.count > 0)
        return error_set(error, STATUS_INVALID, "--wedges is for a sweep, and %s is none",
                         sequence->path);
    if (cli_has(cli, "plot"))
        return plot(cli, sequence, &sitting->options, error);
    if (sequence->bake)
        TRY(scenery_load(sequence->bake, &sitting->outlines, &sitting->scenery, error));
    else if (sitting->outlines.demanded && sitting->outlines.kinds != 0)
        report(cli->reporter, REPORT_WARNING,
               "%s: no outlines are drawn for one file; name its bake, and choose the frame with "
               "--frames",
               sequence->path);
    PreviewSubject subject = subject_of_sequence(sequence);
    subject.scenery = &sitting->scenery;
    TRY(cli_draw(cli, &subject, &sitting->options, error));
    if (cli->json)
        report_outlines(cli, &subject, 1);
    return STATUS_OK;
}

static Status draw(const Cli *cli, Sitting *sitting, Error *error) {
    TRY(cli_require(cli, "output", error));
    TRY(cli_picture_options(cli, cli_string(cli, "output"), &sitting->options, error));
    TRY(read_coloring(cli, &sitting->options.coloring, error));
    TRY(read_outlines(cli, &sitting->outlines, error));
    TRY(read_list(cli, "frames", &sitting->frames, error));
    TRY(read_list(cli, "wedges", &sitting->wedges, error));
    sitting->options.frames = &sitting->frames;
    FamilyKind kind;
    TRY(family_kind(cli->operands[0], &kind, error));
    return kind == FAMILY_WEDGES && !cli_has(cli, "plot") ? draw_sweep(cli, sitting, error)
                                                          : draw_single(cli, sitting, error);
}

static Status run(Cli *cli, Error *error) {
    Sitting sitting = {0};
    Status status = draw(cli, &sitting, error);
    sweep_close(&sitting.sweep);
    scenery_free(&sitting.scenery);
    sequence_close(&sitting.sequence);
    frame_list_free(&sitting.wedges);
    frame_list_free(&sitting.frames);
    /* Nothing is being compared here, so a damaged frame is a bad input. */
    return status == STATUS_DIFFERENT ? (error->status = STATUS_INVALID) : status;
}

static const Option OPTIONS[] = {
    {"output", "FILE", "The picture to write: .png for a sheet or one frame, .gif to animate", 'o'},
    {"frames", "LIST", "Show these frames, such as 48 or 1-100x5"},
    {"wedges", "LIST", "Of a sweep, show these wedges, such as 0-5"},
    {"outline", "WHAT", "Outline all (the default), none, or some of colliders,attractors,meshes"},
    {"color", "SOURCE", "Take color from Cd, speed or density; by default the first that there is"},
    {"plot", "QUANTITY", "Plot the drift of energy, momentum or angular_momentum instead"},
    PICTURE_OPTIONS,
    {NULL},
};

const Command COMMAND_PREVIEW = {
    .name = "preview",
    .operands = "DIR -o FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Draw a bake or a sweep as a contact sheet, one frame or an animation",
    .description =
        "Draws a bake, or one frame or point file, with no GPU. The camera frames the "
        "action, ignoring strays, and holds still. A PNG shows twelve frames spread over "
        "the bake unless --frames chooses, and a sweep as a labelled row for each wedge. "
        "Colliders, attractors and meshes are outlined from the scene that the bake keeps. --plot "
        "needs a bake of a scene with \"diagnostics\".",
    .options = OPTIONS,
    .examples = {{"lodestone preview out/galaxy -o sheet.png", "See the whole bake at a glance"},
                 {"lodestone preview out/galaxy -o galaxy.gif --view top", "Watch it from above"},
                 {"lodestone preview out/galaxy -o still.png --frames 40 --size 1920x1080",
                  "Draw one frame"},
                 {"lodestone preview out/rain -o shot.gif --camera 5,3,6 --target 0,0.5,0 --fov 30",
                  "Look through a camera of your own"}},
    .run = run,
};
