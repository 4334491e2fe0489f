#include "cli/picture_options.h"

#include "bake/fields.h"
#include "base/link.h"
#include "job/reads.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static bool take_length(const char **cursor, int *length) {
    if (!isdigit((unsigned char)**cursor))
        return false;
    char *end;
    long value = strtol(*cursor, &end, 10);
    *cursor = end;
    *length = (int)value;
    return value >= PREVIEW_LEAST_SIZE && value <= PREVIEW_MOST_SIZE;
}

static Status parse_size(const char *text, PreviewOptions *options, Error *error) {
    const char *cursor = text;
    bool good = take_length(&cursor, &options->width);
    if (good && *cursor == 'x') {
        cursor++;
        good = take_length(&cursor, &options->height);
    }
    if (good && !*cursor)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "--size: \"%s\" is not a size; give WIDTH or WIDTHxHEIGHT, each from %d to %d",
                     text, PREVIEW_LEAST_SIZE, PREVIEW_MOST_SIZE);
}

static Status read_place(const Cli *cli, const char *name, bool *given, Place *place,
                         Error *error) {
    const char *text = cli_string(cli, name), *cursor = text;
    *given = text != NULL;
    double numbers[3] = {0};
    for (int axis = 0; text && axis < 3; axis++) {
        char *end;
        numbers[axis] = strtod(cursor, &end);
        if (end == cursor || *end != (axis < 2 ? ',' : '\0') || !(fabs(numbers[axis]) <= 1e30))
            return error_set(error, STATUS_INVALID,
                             "--%s: \"%s\" is not a place; give X,Y,Z, such as 4,2.5,-6, each "
                             "within 1e30 of zero",
                             name, text);
        cursor = end + 1;
    }
    *place = place_of(numbers);
    return STATUS_OK;
}

static Status read_camera(const Cli *cli, CameraOptions *camera, Error *error) {
    TRY(cli_exclusive(cli, "view", "camera", error));
    if (cli_has(cli, "view") && viewpoint_parse(cli_string(cli, "view"), &camera->view, error))
        return error_prefix(error, "--view: ");
    TRY(read_place(cli, "camera", &camera->has_position, &camera->position, error));
    TRY(read_place(cli, "target", &camera->has_target, &camera->target, error));
    if (camera->has_position && camera->has_target &&
        place_length(place_minus(camera->position, camera->target)) == 0)
        return error_set(error, STATUS_INVALID,
                         "--camera and --target are the same place; move one of them");
    return cli_number(cli, "fov", 0.1, 170, &camera->fov, error);
}

/* A link may lead only to another picture. */
static Status check_destination(const Cli *cli, const char *path, Error *error) {
    TRY(preview_check_path(path, error));
    LinkPath end;
    TRY(link_follow(path, &end, error));
    if (preview_check_path(end.string, error) != STATUS_OK)
        return error_prefix(error, "%s is a link to ", path);
    ReadSet reads = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < cli->operand_count && status == STATUS_OK; i++)
        status = readset_add(&reads, cli->operands[i], error);
    if (status == STATUS_OK)
        status = reads_check_output(&reads, path, error);
    readset_free(&reads);
    return status;
}

Status cli_picture_options(const Cli *cli, const char *path, PreviewOptions *options,
                           Error *error) {
    static const FrameList NO_CHOICE;
    *options = (PreviewOptions){path, &NO_CHOICE, .zoom = 1, .progress = cli->progress};
    TRY(check_destination(cli, path, error));
    if (cli_has(cli, "size"))
        TRY(parse_size(cli_string(cli, "size"), options, error));
    TRY(read_camera(cli, &options->camera, error));
    TRY(cli_number(cli, "zoom", 0.001, 1000, &options->zoom, error));
    return cli_number(cli, "exposure", -20, 20, &options->exposure, error);
}

static void announce(const Cli *cli, const char *path, const PreviewResult *result, bool numbered) {
    uint64_t frames = frame_list_size(&result->frames);
    cli_print(cli, "%s: %" PRIu64 " frame%s, %dx%d\n", path, frames, text_plural(frames),
              result->width, result->height);
    if (!cli->json)
        return;
    json_begin_object(cli->json, "picture", JSON_LINES);
    json_write_string(cli->json, "path", path);
    json_write_string(cli->json, "kind", result->kind);
    json_write_integer(cli->json, "width", result->width);
    json_write_integer(cli->json, "height", result->height);
    if (numbered)
        field_write_frames(cli->json, "frames", &result->frames);
    json_end_object(cli->json);
}

Status cli_draw(const Cli *cli, const PreviewSubject *subject, const PreviewOptions *options,
                Error *error) {
    PreviewResult result = {0};
    Status status = preview_write(subject, options, &result, error);
    if (status == STATUS_OK)
        announce(cli, options->path, &result, subject->numbered);
    frame_list_free(&result.frames);
    return status;
}

Status cli_plot(const Cli *cli, const Bake *bake, Conserved quantity, const PreviewOptions *options,
                Error *error) {
    PreviewResult result = {0};
    Status status = plot_write(bake, quantity, options, &result, error);
    if (status == STATUS_OK)
        announce(cli, options->path, &result, true);
    frame_list_free(&result.frames);
    return status;
}
