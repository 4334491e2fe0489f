#include "compare/golden.h"

#include "base/memory.h"
#include "scene/synopsis.h"

#include <limits.h>
#include <string.h>

static const char KIND[] = "golden";

Status golden_add_run(Golden *golden, Digests **run, Error *error) {
    if (!memory_reserve(&golden->runs, &golden->run_capacity, golden->run_count + 1,
                        sizeof(Digests)))
        return error_memory(error);
    *run = &golden->runs[golden->run_count++];
    return STATUS_OK;
}

bool golden_recognize(const Json *root) {
    const char *kind = json_string(json_member(root, "lodestone"));
    return kind && strcmp(kind, KIND) == 0;
}

static Status damaged(const char *path, const char *what, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s: the golden is damaged in %s; restore it, or make it again with "
                     "`lodestone check --update`",
                     path, what);
}

/* [number, count, digest...] */
static Status read_row(const Json *line, const char *path, Digests *run, Error *error) {
    int64_t least = run->row_count > 0 ? run->rows[run->row_count - 1].number + 1LL : INT32_MIN;
    int64_t number;
    int64_t count;
    const Json *item = json_first(line);
    if (json_type(line) != JSON_ARRAY || json_count(line) != 2 + run->layout.attribute_count ||
        !json_integer(item, least, INT32_MAX, &number) ||
        !json_integer(json_next(item), 0, INT32_MAX, &count))
        return damaged(path, "\"frames\"", error);
    size_t row = run->row_count;
    TRY(digests_add_row(run, (int32_t)number, error));
    run->rows[row].count = (uint64_t)count;
    item = json_next(item);
    for (size_t i = 0; (item = json_next(item)) != NULL; i++)
        if (!field_read_hash(item, &digests_of_row(run, row)[i]))
            return damaged(path, "\"frames\"", error);
    return STATUS_OK;
}

/* Each line is [number, summary...]. */
static Status read_summaries(const Json *lines, const char *path, Digests *run, Error *error) {
    if (json_type(lines) != JSON_ARRAY)
        return damaged(path, "\"summaries\"", error);
    TRY(digests_add_summaries(run, error));
    Summary latest[FRAME_MAX_ATTRIBUTES];
    const Summary *above = NULL;
    for (const Json *line = json_first(lines); line; line = json_next(line)) {
        const Json *item = json_first(line);
        int64_t number;
        size_t row;
        if (json_type(line) != JSON_ARRAY || json_count(line) != 1 + run->layout.attribute_count ||
            !json_integer(item, INT32_MIN, INT32_MAX, &number))
            return damaged(path, "\"summaries\"", error);
        /* Only "frames" decides the verdict, also when a line has been taken out of it. */
        Summary *summaries =
            digests_find(run, (int32_t)number, &row) ? digests_summaries(run, row) : NULL;
        for (size_t i = 0; (item = json_next(item)) != NULL; i++) {
            if (!summary_read(item, above ? &above[i] : NULL, &latest[i]))
                return damaged(path, "\"summaries\"", error);
            if (summaries)
                summaries[i] = latest[i];
        }
        above = latest;
    }
    return STATUS_OK;
}

static Status read_synopsis(const Json *object, const char *key, const char *path, Text *synopsis,
                            Error *error) {
    const Json *value = json_member(object, key);
    if (!value)
        return STATUS_OK;
    json_write_value(&(JsonWriter){.text = synopsis}, NULL, value);
    TRY(text_check(synopsis, error));
    if (json_type(value) != JSON_OBJECT || synopsis->length > SYNOPSIS_MAX_BYTES)
        return damaged(path, "\"scene\" or \"wedge\"", error);
    return STATUS_OK;
}

/* A run that lists no files has those of the one before it. */
static Status read_files(const Json *list, const char *path, Golden *golden, Error *error) {
    Digests *run = &golden->runs[golden->run_count - 1];
    if (!list && run > golden->runs)
        run->files = (FileDigests){run[-1].files.items, run[-1].files.count};
    Status status = list ? file_digests_read(list, &run->files, error) : STATUS_OK;
    return status == STATUS_INVALID ? damaged(path, "\"files\"", error) : status;
}

static Status read_run(const Json *object, const char *path, Golden *golden, Error *error) {
    Digests *run;
    TRY(golden_add_run(golden, &run, error));
    const Json *frames = json_member(object, "frames");
    if (!field_read_fingerprint(json_member(object, "fingerprint"), &run->fingerprint))
        return damaged(path, "\"fingerprint\"", error);
    if (!correction_list_read(object, &run->corrections))
        return damaged(path, "\"corrections\"", error);
    if (!field_read_attributes(json_member(object, "attributes"), &run->layout))
        return damaged(path, "\"attributes\"", error);
    if (json_type(frames) != JSON_ARRAY)
        return damaged(path, "\"frames\"", error);
    for (const Json *line = json_first(frames); line; line = json_next(line))
        TRY(read_row(line, path, run, error));
    if (!field_read_stamp(json_member(object, "samples"), &run->samples))
        return damaged(path, "\"samples\"", error);
    TRY(read_synopsis(object, "wedge", path, &run->wedge, error));
    TRY(read_files(json_member(object, "files"), path, golden, error));
    const Json *summaries = json_member(object, "summaries");
    return summaries ? read_summaries(summaries, path, run, error) : STATUS_OK;
}

Status golden_read(const Json *root, const char *path, Golden *golden, Error *error) {
    if (!golden_recognize(root))
        return error_set(error, STATUS_INVALID,
                         "%s: not a golden; give a .golden file or a bake's folder", path);
    int64_t version;
    int64_t numerics;
    if (!json_integer(json_member(root, "version"), 1, INT_MAX, &version))
        return damaged(path, "\"version\"", error);
    if (version > GOLDEN_VERSION)
        return error_set(error, STATUS_INVALID,
                         "%s: a golden of version %d needs a newer Lodestone; this one reads %d",
                         path, (int)version, GOLDEN_VERSION);
    if (!json_integer(json_member(root, "numerics"), 1, INT_MAX, &numerics))
        return damaged(path, "\"numerics\"", error);
    golden->numerics = (int)numerics;
    if (!field_read_string(json_member(root, "device"), golden->device, BAKE_NAME_CAPACITY) ||
        !field_read_string(json_member(root, "driver"), golden->driver, BAKE_NAME_CAPACITY) ||
        !field_read_string(json_member(root, "driver_version"), golden->driver_version,
                           BAKE_NAME_CAPACITY))
        return damaged(path, "\"device\" or \"driver\"", error);
    TRY(read_synopsis(root, "scene", path, &golden->scene, error));
    const Json *runs = json_member(root, "runs");
    if (json_type(runs) != JSON_ARRAY || json_count(runs) == 0)
        return damaged(path, "\"runs\"", error);
    for (const Json *run = json_first(runs); run; run = json_next(run))
        TRY(read_run(run, path, golden, error));
    return STATUS_OK;
}

Status golden_load(const char *path, Golden *golden, Error *error) {
    JsonDocument *document;
    TRY(json_load(path, GOLDEN_MAX_BYTES, &document, error));
    Status status = golden_read(json_root(document), path, golden, error);
    json_destroy(document);
    return status;
}

void golden_write_head(const Golden *golden, JsonWriter *json) {
    json_write_string(json, "lodestone", KIND);
    json_write_integer(json, "version", GOLDEN_VERSION);
    json_write_integer(json, "numerics", golden->numerics);
    json_write_string(json, "device", golden->device);
    json_write_string(json, "driver", golden->driver);
    json_write_string(json, "driver_version", golden->driver_version);
}

static void write_synopsis(const Text *synopsis, JsonLayout layout, JsonWriter *json,
                           const char *key) {
    JsonDocument *document;
    if (!synopsis->bytes)
        return;
    if (json_parse(synopsis->bytes, synopsis->length, key, &document, &(Error){0}) != STATUS_OK) {
        json->text->failed = true;
        return;
    }
    json_write_object(json, key, json_root(document), layout);
    json_destroy(document);
}

/* A stride that doubles leaves the lines that stay as they were when the scene grows longer. */
AttributeMask golden_summarized(const Digests *run, size_t run_count, size_t row) {
    int id = frame_find(&run->layout, "id");
    size_t each = run_count * (run->layout.attribute_count - (id >= 0)), stride = 1;
    while (stride < run->row_count &&
           (size_divide_up(run->row_count - 1, stride) + 1) * each > GOLDEN_MAX_SUMMARIES)
        stride *= 2;
    if (row % stride != 0 && row + 1 < run->row_count)
        return 0;
    return frame_mask_all(&run->layout) & ~(id >= 0 ? frame_mask_of((size_t)id) : 0);
}

static void write_summaries(const Digests *run, size_t run_count, JsonWriter *json) {
    const Summary *above = NULL;
    json_begin_array(json, "summaries", JSON_LINES);
    for (size_t row = 0; row < run->row_count; row++) {
        if (!golden_summarized(run, run_count, row))
            continue;
        const Summary *summaries = digests_summaries(run, row);
        json_begin_array(json, NULL, JSON_INLINE);
        json_write_integer(json, NULL, run->rows[row].number);
        for (size_t i = 0; i < run->layout.attribute_count; i++)
            summary_write(&summaries[i], above ? &above[i] : NULL, json);
        json_end_array(json);
        above = summaries;
    }
    json_end_array(json);
}

static void write_run(const Golden *golden, size_t index, JsonWriter *json) {
    const Digests *run = &golden->runs[index];
    json_begin_object(json, NULL, JSON_LINES);
    write_synopsis(&run->wedge, JSON_INLINE, json, "wedge");
    field_write_fingerprint(json, "fingerprint", &run->fingerprint);
    if (!file_digests_equal(&run->files, index > 0 ? &run[-1].files : &(FileDigests){0}))
        file_digests_write(&run->files, json, "files");
    field_write_stamp(json, "samples", run->samples);
    correction_list_write(&run->corrections, json);
    field_write_attributes(json, "attributes", &run->layout);
    json_begin_array(json, "frames", JSON_LINES);
    for (size_t row = 0; row < run->row_count; row++) {
        json_begin_array(json, NULL, JSON_INLINE);
        json_write_integer(json, NULL, run->rows[row].number);
        json_write_integer(json, NULL, (int64_t)run->rows[row].count);
        for (size_t i = 0; i < run->layout.attribute_count; i++)
            field_write_hash(json, NULL, digests_of_row(run, row)[i]);
        json_end_array(json);
    }
    json_end_array(json);
    if (run->summaries)
        write_summaries(run, golden->run_count, json);
    json_end_object(json);
}

void golden_print(const Golden *golden, Text *text) {
    JsonWriter json = {.text = text};
    json_begin_object(&json, NULL, JSON_LINES);
    golden_write_head(golden, &json);
    write_synopsis(&golden->scene, JSON_LINES, &json, "scene");
    json_begin_array(&json, "runs", JSON_LINES);
    for (size_t i = 0; i < golden->run_count; i++)
        write_run(golden, i, &json);
    json_end_array(&json);
    json_end_object(&json);
}

Status golden_save(const Golden *golden, const char *path, Error *error) {
    Text text = {0};
    golden_print(golden, &text);
    Status status = text_check(&text, error);
    if (status == STATUS_OK && text.length > GOLDEN_MAX_BYTES)
        status = error_set(error, STATUS_INVALID,
                           "%s: a golden holds at most %s; choose fewer frames with output.frames",
                           path, text_size_label(GOLDEN_MAX_BYTES).string);
    if (status == STATUS_OK)
        status =
            draft_save(&(DraftOptions){.path = path, .create_folder = true, .follow_link = true},
                       text.bytes, text.length, error);
    text_free(&text);
    return status;
}

bool golden_agree(const Golden *a, const Golden *b) {
    bool agree = a->numerics == b->numerics && a->run_count == b->run_count;
    for (size_t i = 0; agree && i < a->run_count; i++)
        agree = digests_equal(&a->runs[i], &b->runs[i]);
    return agree;
}

void golden_free(Golden *golden) {
    for (size_t i = 0; i < golden->run_count; i++)
        digests_free(&golden->runs[i]);
    memory_free(golden->runs);
    text_free(&golden->scene);
    *golden = (Golden){0};
}
