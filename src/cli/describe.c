#include "cli/describe.h"

#include "bake/drift.h"
#include "bake/family.h"
#include "bake/kept.h"
#include "base/file.h"
#include "base/path.h"
#include "compare/golden.h"
#include "formats/alembic/alembic.h"

#include <string.h>
#include <strings.h>

/* Over the frames that have a record. */
typedef struct BakeTotals {
    FrameList frames, missing;
    uint64_t fewest, most, bytes;
    Bounds bounds;
    Drift drift;
} BakeTotals;

static Status add_record(const Bake *bake, int32_t number, BakeTotals *totals, Error *error) {
    BakeRecord record;
    TRY(bake_read_record(bake, number, &record, error));
    if (record.count > 0) {
        bounds_include(&totals->bounds, totals->most == 0, record.bounds.min, 1);
        bounds_include(&totals->bounds, false, record.bounds.max, 1);
    }
    totals->fewest =
        totals->frames.count > 0 ? size_min(totals->fewest, record.count) : record.count;
    totals->most = size_max(totals->most, record.count);
    for (size_t i = 0; i < bake_description(bake)->output.format_count; i++)
        totals->bytes += record.files[i].size;
    TRY(drift_add(&totals->drift, &record, error));
    return frame_list_add(&totals->frames, (FrameRange){number, number, 1}, error);
}

static Status write_bake(const Bake *bake, BakeTotals *totals, JsonWriter *json, Error *error) {
    size_t count;
    const int32_t *numbers = bake_frames(bake, &count);
    for (size_t i = 0; i < count; i++)
        TRY(add_record(bake, numbers[i], totals, error));
    const BakeDescription *description = bake_description(bake);
    TRY(frame_list_subtract(&description->frames, &totals->frames, &totals->missing, error));
    json_write_string(json, "kind", "bake");
    json_write_bool(json, "complete", totals->missing.count == 0);
    field_write_frames(json, "frames", &totals->frames);
    field_write_frames(json, "missing_frames", &totals->missing);
    json_write_integer(json, "fewest_particles", (int64_t)totals->fewest);
    json_write_integer(json, "most_particles", (int64_t)totals->most);
    json_write_integer(json, "bytes", (int64_t)totals->bytes);
    field_write_bounds(json, "bounds", &totals->bounds, &description->output.layout);
    drift_write(&totals->drift, json);
    json_begin_object(json, "manifest", JSON_LINES);
    description_write(description, json);
    json_end_object(json);
    return STATUS_OK;
}

static Status write_kept_scene(const Cli *cli, const Bake *bake, JsonWriter *json, Error *error) {
    JsonDocument *kept;
    TRY(kept_load(bake, cli->reporter, &kept, error));
    if (!kept) {
        json_write_string(json, "scene", NULL);
        return STATUS_OK;
    }
    json_begin_object(json, "scene", JSON_LINES);
    kept_write_members(kept, json);
    json_end_object(json);
    json_destroy(kept);
    return STATUS_OK;
}

static Status describe_bake(const Cli *cli, const char *directory, JsonWriter *json, Error *error) {
    Bake *bake = NULL;
    BakeTotals totals = {0};
    Status status = bake_open(directory, &bake, error);
    if (status == STATUS_OK)
        status = write_bake(bake, &totals, json, error);
    if (status == STATUS_OK)
        status = write_kept_scene(cli, bake, json, error);
    frame_list_free(&totals.frames);
    frame_list_free(&totals.missing);
    drift_free(&totals.drift);
    bake_close(bake);
    return status;
}

static void write_members(const FolderList *members, const char *kind, JsonWriter *json) {
    json_write_string(json, "kind", kind);
    json_begin_array(json, "bakes", JSON_LINES);
    for (size_t i = 0; i < members->count; i++)
        json_write_string(json, NULL, members->paths[i]);
    json_end_array(json);
}

/* A bake, or else the wedges or shards that lie side by side in the folder. */
static Status describe_folder(const Cli *cli, const char *directory, JsonWriter *json,
                              Error *error) {
    FamilyKind kind;
    FolderList members = {0};
    Status status = family_survey(directory, &kind, &members, error);
    if (status == STATUS_OK && members.count > 0)
        write_members(&members, kind == FAMILY_WEDGES ? "wedges" : "shards", json);
    else if (status == STATUS_OK)
        status = describe_bake(cli, directory, json, error);
    family_free(&members);
    return status;
}

static void write_golden_run(const Digests *run, JsonWriter *json) {
    uint64_t most = 0;
    for (size_t row = 0; row < run->row_count; row++)
        most = size_max(most, run->rows[row].count);
    json_begin_object(json, NULL, JSON_LINES);
    field_write_frames(json, "frames", &run->frames);
    json_write_integer(json, "most_particles", (int64_t)most);
    field_write_attributes(json, "attributes", &run->layout);
    field_write_fingerprint(json, "fingerprint", &run->fingerprint);
    json_end_object(json);
}

static Status describe_golden(const Json *root, const char *path, JsonWriter *json, Error *error) {
    Golden golden = {0};
    Status status = golden_read(root, path, &golden, error);
    if (status == STATUS_OK) {
        json_write_string(json, "kind", "golden");
        golden_write_head(&golden, json);
        json_begin_array(json, "runs", JSON_LINES);
        for (size_t i = 0; i < golden.run_count; i++)
            write_golden_run(&golden.runs[i], json);
        json_end_array(json);
    }
    golden_free(&golden);
    return status;
}

static Status describe_manifest(const Cli *cli, const char *path, JsonWriter *json, Error *error) {
    char *directory = path_directory(path);
    Status status = directory ? describe_folder(cli, directory, json, error) : error_memory(error);
    memory_free(directory);
    return status;
}

/* Lodestone's own JSON files say what they are; any other is taken for a scene. */
static Status describe_json(const Cli *cli, const char *path, JsonWriter *json, Error *error) {
    JsonDocument *document;
    TRY(json_load(path, GOLDEN_MAX_BYTES, &document, error));
    const char *kind = json_string(json_member(json_root(document), "lodestone"));
    bool golden = golden_recognize(json_root(document));
    bool manifest = kind && (strcmp(kind, "bake") == 0 || strcmp(kind, "wedges") == 0);
    Status status = golden ? describe_golden(json_root(document), path, json, error) : STATUS_OK;
    json_destroy(document);
    if (golden)
        return status;
    return manifest ? describe_manifest(cli, path, json, error)
                    : describe_scene(cli, path, json, error);
}

Status describe_path(const Cli *cli, const char *path, JsonWriter *json, Error *error) {
    static const char *const JSON_EXTENSIONS[] = {"json", "jsonc", "golden"};
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (facts.kind == FILE_DIRECTORY)
        return describe_folder(cli, path, json, error);
    for (size_t i = 0; i < COUNT_OF(JSON_EXTENSIONS); i++)
        if (strcasecmp(path_extension(path), JSON_EXTENSIONS[i]) == 0)
            return describe_json(cli, path, json, error);
    bool alembic;
    TRY(alembic_recognize(path, &alembic, error));
    if (alembic || strcasecmp(path_extension(path), "abc") == 0)
        return describe_alembic(path, json, error);
    if (voxels_recognize(path))
        return describe_voxels(path, json, error);
    return describe_frame_file(cli, path, json, error);
}
