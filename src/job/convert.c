/* Which bakes are converted, and where each goes. */
#include "job/convert_parts.h"

#include "bake/family.h"
#include "base/file.h"
#include "base/path.h"

#include <stdio.h>
#include <strings.h>

bool convert_writes_alembic(const char *output) {
    return strcasecmp(path_extension(output), "abc") == 0;
}

static Status check_apart(const char *source, const char *output, Error *error) {
    LinkPath from, to;
    TRY(link_resolve(folder_path(source, ".").string, &from, error));
    TRY(link_resolve(folder_path(output, ".").string, &to, error));
    if (strcmp(from.string, to.string) == 0)
        return error_set(error, STATUS_INVALID,
                         "%s: is the bake that is being converted; choose another folder", output);
    return STATUS_OK;
}

static Status convert_one(const ConvertOptions *options, const char *source, const char *output,
                          TaskTotals *sum, Error *error) {
    Conversion conversion;
    TaskTotals totals = {0};
    Status status = conversion_open(options, source, output, &conversion, error);
    if (status == STATUS_OK)
        status = (conversion.alembic ? convert_to_alembic : convert_to_bake)(&conversion, &totals,
                                                                             error);
    conversion_close(&conversion);
    sum->frames += totals.frames;
    sum->frames_kept += totals.frames_kept;
    sum->bytes += totals.bytes;
    sum->complete &= totals.complete;
    if (status == STATUS_OK && options->receive)
        options->receive(options->context, output, &totals);
    return status;
}

static FolderPath wedge_output(const char *output, size_t wedge) {
    if (!convert_writes_alembic(output))
        return folder_path(output, family_wedge_name(wedge).string);
    FolderPath path;
    const char *extension = path_extension(output);
    snprintf(path.string, sizeof path.string, "%.*s%s.%s", (int)(extension - output), output,
             family_wedge_name(wedge).string, extension);
    return path;
}

/* Even --force replaces only the wedges of this same sweep, and none that lies elsewhere. */
static Status check_sweep_folder(const ConvertOptions *options, size_t wedges, const Text *index,
                                 Error *error) {
    bool is_bake, outdated;
    TRY(bake_exists(options->output, &is_bake, error));
    Status status =
        is_bake ? STATUS_INVALID : family_check_index(options->output, index, &outdated, error);
    FolderList present = {0};
    if (status == STATUS_OK)
        status = family_list_wedges(options->output, &present, error);
    bool longer = present.count > wedges;
    family_free(&present);
    if (status == STATUS_INVALID || longer)
        return error_set(error, STATUS_INVALID,
                         "%s: holds another bake or sweep; choose another folder with -o",
                         options->output);
    for (size_t i = 0; i < wedges && (options->request.mode == TASK_REPLACE ||
                                      options->request.mode == TASK_REMAKE);
         i++)
        if (link_read(wedge_output(options->output, i).string, NULL))
            return error_set(
                error, STATUS_INVALID,
                "%s: a link to a bake elsewhere, which --force does not change; remove the link",
                wedge_output(options->output, i).string);
    return status;
}

static Status convert_sweep(const ConvertOptions *options, const FolderList *wedges, Text *index,
                            TaskTotals *totals, Error *error) {
    bool folder = !convert_writes_alembic(options->output);
    if (folder) {
        TRY(file_read(folder_path(options->source, FOLDER_WEDGES).string, FAMILY_MAX_INDEX_BYTES,
                      index, error));
        TRY(check_sweep_folder(options, wedges->count, index, error));
    }
    for (size_t i = 0; i < wedges->count; i++) /* the source's may be links */
        TRY(check_apart(wedges->paths[i], wedge_output(options->output, i).string, error));
    FolderPath path = folder_path(options->output, FOLDER_WEDGES);
    for (size_t i = 0; i < wedges->count; i++) {
        TRY(convert_one(options, wedges->paths[i], wedge_output(options->output, i).string, totals,
                        error));
        if (folder && i == 0)
            TRY(draft_save(&(DraftOptions){path.string, .sync = options->request.sync},
                           index->bytes, index->length, error));
    }
    return STATUS_OK;
}

static bool is_among(const char *extension, const char *const *list, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(extension, list[i]) == 0)
            return true;
    return false;
}

/* Whoever names a file of some format would be surprised by a folder, perhaps of another. */
static Status check_folder_name(const char *output, Error *error) {
    static const char *const usd[] = {"usd", "usda", "usdz"};
    static const char *const foreign[] = {"bin", "csv", "fbx", "geo", "glb", "gltf", "gz",
                                          "npz", "obj", "prt", "sc",  "vdb", "vtk",  "xyz"};
    FileFacts facts;
    TRY(file_examine(output, &facts, error));
    if (facts.kind == FILE_DIRECTORY)
        return STATUS_OK;
    const char *extension = path_extension(output);
    const Format *format =
        format_find(is_among(extension, usd, COUNT_OF(usd)) ? "usdc" : extension);
    if (format)
        return error_set(
            error, STATUS_INVALID,
            "%s: only Alembic is one file; for a file a frame, name a folder and the format %s",
            output, format->name);
    if (is_among(extension, foreign, COUNT_OF(foreign)))
        return error_set(error, STATUS_INVALID,
                         "%s: Lodestone does not write .%s; name a file that ends in .abc, or a "
                         "folder and one of the formats in docs/formats.md",
                         output, extension);
    return STATUS_OK;
}

static Status check_options(const ConvertOptions *options, Error *error) {
    const ConvertChanges *changes = &options->changes;
    if (convert_writes_alembic(options->output) &&
        (changes->formats || (changes->instance && changes->instance[0])))
        return error_set(error, STATUS_INVALID,
                         "%s: an Alembic file of points takes no %s; for that, name a folder",
                         options->output, changes->formats ? "--format" : "--instance");
    TRY(check_apart(options->source, options->output, error));
    return check_folder_name(options->output, error);
}

Status convert_foresee(const ConvertOptions *options, const BakeDescription *source, Error *error) {
    TRY(check_options(options, error));
    BakeOutput output = source->output;
    if (options->changes.formats)
        TRY(conversion_choose_formats(options->changes.formats, &output, error));
    return conversion_check_layout(options->output, &output, error);
}

Status convert_run(const ConvertOptions *options, TaskTotals *totals, Error *error) {
    *totals = (TaskTotals){0};
    TRY(check_options(options, error));
    totals->complete = true;
    FamilyKind kind;
    FolderList members = {0};
    Text index = {0};
    Status status = family_survey(options->source, &kind, &members, error);
    if (status == STATUS_OK && kind == FAMILY_SHARDS)
        status = error_set(error, STATUS_INVALID,
                           "%s: holds shards; join them with `lodestone merge`, and convert that",
                           options->source);
    else if (status == STATUS_OK && kind == FAMILY_WEDGES)
        status = convert_sweep(options, &members, &index, totals, error);
    else if (status == STATUS_OK)
        status = convert_one(options, options->source, options->output, totals, error);
    totals->complete &= status == STATUS_OK;
    text_free(&index);
    family_free(&members);
    return status;
}
