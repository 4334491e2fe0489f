#include "bake/kept.h"

#include "bake/temporary.h"
#include "base/file.h"
#include "base/link.h"
#include "base/path.h"
#include "json/edit.h"

#include <stdio.h>

enum {
    KEPT_VERSION = 1,
    MAX_KEPT_BYTES = 512 << 20,
};

static const char *const MEMBERS[] = {"source", "wedge", "values", "inputs", "resolved"};

/* From the root, and ending in a slash. */
static Status locate(const char *directory, LinkPath *place, Error *error) {
    TRY(link_resolve(folder_path(directory, ".").string, place, error));
    place->string[path_name(place->string) - place->string] = '\0';
    return STATUS_OK;
}

static Status save_if_changed(const Lease *lease, bool sync, const Text *text, Error *error) {
    FolderPath path = folder_path(lease->bake.string, FOLDER_SCENE);
    Draft *draft;
    TRY(text_check(text, error));
    TRY(temporary_open(lease, path.string, NULL, sync, &draft, error));
    Status status = draft_write(draft, text->bytes, text->length, error);
    if (status == STATUS_OK)
        status = temporary_commit_if_changed(draft, path.string, &(bool){false}, error);
    draft_destroy(draft);
    return status;
}

static Status find_sound(const Task *task, bool *found, Error *error) {
    Bake *bake;
    JsonDocument *kept = NULL;
    TRY(bake_open(task_lease(task)->bake.string, &bake, error));
    Status status = kept_load(bake, NULL, &kept, error);
    *found = kept != NULL;
    json_destroy(kept);
    bake_close(bake);
    return status;
}

Status kept_save(const Task *task, bool sync, KeptWriter *write, const void *context,
                 Error *error) {
    bool found = false;
    if (task_frames(task)->count == 0)
        TRY(find_sound(task, &found, error));
    if (found)
        return STATUS_OK;
    LinkPath place;
    TRY(locate(task_lease(task)->bake.string, &place, error));
    Text text = {0};
    JsonWriter json = {.text = &text};
    json_begin_object(&json, NULL, JSON_LINES);
    json_write_string(&json, "lodestone", "kept scene");
    json_write_integer(&json, "version", KEPT_VERSION);
    field_write_hash(&json, "bake", task_description(task)->id);
    json_write_string(&json, "directory", place.string);
    Status status = write(context, &json, error);
    json_end_object(&json);
    if (status == STATUS_OK)
        status = save_if_changed(task_lease(task), sync, &text, error);
    text_free(&text);
    return status;
}

void kept_write_members(const JsonDocument *kept, JsonWriter *json) {
    for (size_t i = 0; i < COUNT_OF(MEMBERS); i++)
        json_write_value(json, MEMBERS[i], json_member(json_root(kept), MEMBERS[i]));
}

static Status write_copy(const void *context, JsonWriter *json, Error *error) {
    (void)error;
    kept_write_members(context, json);
    return STATUS_OK;
}

Status kept_carry(const Bake *from, const Task *task, bool sync, const Reporter *reporter,
                  Error *error) {
    JsonDocument *kept;
    TRY(kept_load(from, reporter, &kept, error));
    Status status = kept ? kept_save(task, sync, write_copy, kept, error) : STATUS_OK;
    json_destroy(kept);
    return status;
}

/* A bake that is not where it was made. */
typedef struct Move {
    JsonDocument *document;
    const char *from, *to; /* its folder */
    const char *steps[JSON_MAX_DEPTH + 1];
} Move;

/* What lies to the new folder as `path` lay to the old. */
static FolderPath follow(const Move *move, const char *path) {
    size_t shared = 0, end = strlen(move->to);
    for (size_t i = 0; path[i] && path[i] == move->from[i]; i++)
        shared = path[i] == '/' ? i + 1 : shared;
    for (const char *rest = move->from + shared; (rest = strchr(rest, '/')) && end > 1; rest++)
        for (end--; end > 1 && move->to[end - 1] != '/';)
            end--;
    FolderPath moved;
    snprintf(moved.string, sizeof moved.string, "%.*s%s", (int)end, move->to, path + shared);
    return moved;
}

/* A sequence's name is no file's, so its folder has to speak for it. */
static Status rate_presence(const char *path, int *rating, Error *error) {
    char *folder = path_directory(path);
    if (!folder)
        return error_memory(error);
    FileFacts facts;
    *rating = file_examine(folder, &facts, error) == STATUS_OK && facts.kind == FILE_DIRECTORY;
    *rating += file_examine(path, &facts, error) == STATUS_OK && facts.kind == FILE_REGULAR;
    memory_free(folder);
    return STATUS_OK;
}

static bool names_input(const Json *root, const char *string) {
    for (const Json *input = json_first(json_member(root, "inputs")); input;
         input = json_next(input))
        if (strcmp(json_string(json_member(input, "path")), string) == 0)
            return true;
    return strcmp(json_string(json_member(root, "source")), string) == 0;
}

static Status move_path(Move *move, const char *path, size_t depth, Error *error) {
    FolderPath moved = follow(move, path);
    int before, after;
    TRY(rate_presence(path, &before, error));
    TRY(rate_presence(moved.string, &after, error));
    if (after <= before)
        return STATUS_OK;
    Text quoted = {0};
    json_write_string(&(JsonWriter){.text = &quoted}, NULL, moved.string);
    const Json *value;
    Status status = text_check(&quoted, error);
    if (status == STATUS_OK)
        status = json_make_value(move->document, quoted.bytes, FOLDER_SCENE, &value, error);
    text_free(&quoted);
    TRY(status);
    return json_put(move->document, move->steps, depth, value, error);
}

static Status move_paths(Move *move, const Json *value, size_t depth, Error *error) {
    if (json_string(value) && names_input(json_root(move->document), json_string(value)))
        return move_path(move, json_string(value), depth, error);
    size_t index = 0;
    for (const Json *item = json_first(value); item; item = json_next(item), index++) {
        char number[24];
        if (json_type(item) == JSON_NUMBER)
            continue;
        snprintf(number, sizeof number, "%zu", index);
        move->steps[depth] = json_key(item) ? json_key(item) : number;
        TRY(move_paths(move, item, depth + 1, error));
    }
    return STATUS_OK;
}

static Status relocate(JsonDocument *document, const char *directory, Error *error) {
    /* The last two say which strings are paths, so they are the last to change. */
    static const char *const HOLDERS[] = {"resolved", "inputs", "source"};
    LinkPath place;
    TRY(locate(directory, &place, error));
    Move move = {document, json_string(json_member(json_root(document), "directory")),
                 place.string};
    for (size_t i = 0; i < COUNT_OF(HOLDERS) && strcmp(move.from, move.to) != 0; i++) {
        move.steps[0] = HOLDERS[i];
        TRY(move_paths(&move, json_member(json_root(document), HOLDERS[i]), 1, error));
    }
    return STATUS_OK;
}

static bool is_sound(const Json *root) {
    const Json *inputs = json_member(root, "inputs");
    bool sound = json_string(json_member(root, "directory")) &&
                 json_string(json_member(root, "source")) && json_type(inputs) == JSON_ARRAY &&
                 json_type(json_member(root, "resolved")) == JSON_OBJECT;
    for (const Json *input = json_first(inputs); input; input = json_next(input))
        sound &= json_string(json_member(input, "path")) != NULL;
    return sound;
}

static Status check(const Json *root, const char *path, uint64_t bake_id, Error *error) {
    int64_t version;
    uint64_t id;
    if (json_integer(json_member(root, "version"), KEPT_VERSION + 1, INT32_MAX, &version))
        return error_set(error, STATUS_INVALID, "%s: a newer Lodestone wrote this", path);
    if (!field_read_hash(json_member(root, "bake"), &id) || !is_sound(root))
        return error_set(error, STATUS_INVALID, "%s: damaged", path);
    /* Release 1.0.0 replaces a bake and leaves this file. */
    if (id != bake_id)
        return error_set(error, STATUS_INVALID, "%s: left by an earlier bake", path);
    return STATUS_OK;
}

Status kept_parse(const Text *text, const char *directory, uint64_t bake_id, JsonDocument **kept,
                  Error *error) {
    FolderPath path = folder_path(directory, FOLDER_SCENE);
    TRY(json_parse(text_string(text), text->length, path.string, kept, error));
    Status status = check(json_root(*kept), path.string, bake_id, error);
    if (status == STATUS_OK)
        status = relocate(*kept, directory, error);
    if (status != STATUS_OK) {
        json_destroy(*kept);
        *kept = NULL;
    }
    return status;
}

Status kept_load(const Bake *bake, const Reporter *reporter, JsonDocument **kept, Error *error) {
    *kept = NULL;
    FolderPath path = folder_path(bake_directory(bake), FOLDER_SCENE);
    FileFacts facts;
    TRY(file_examine(path.string, &facts, error));
    if (facts.kind != FILE_REGULAR)
        return STATUS_OK;
    Text text = {0};
    Error cause = {0};
    Status status = file_read(path.string, MAX_KEPT_BYTES, &text, &cause);
    if (status == STATUS_OK)
        status = kept_parse(&text, bake_directory(bake), bake_description(bake)->id, kept, &cause);
    text_free(&text);
    if (status == STATUS_INVALID)
        report(reporter, REPORT_WARNING, "%s; going on as if the bake kept no scene",
               cause.message);
    else if (status != STATUS_OK)
        *error = cause;
    return status == STATUS_INVALID ? STATUS_OK : status;
}
