#include "job/check_scenes.h"

#include "bake/bake.h"
#include "base/directory.h"
#include "base/file.h"
#include "base/path.h"
#include "compare/golden.h"
#include "job/check_guard.h"
#include "job/reads.h"

#include <stdlib.h>
#include <string.h>

static bool is_named_as_json(const char *path) {
    return strcmp(path_extension(path), "json") == 0 || strcmp(path_extension(path), "jsonc") == 0;
}

/* False only if the head shows that it is not. */
static bool may_be_object(const char *head) {
    if ((unsigned char)head[0] == 0xFE || (unsigned char)head[0] == 0xFF)
        return true; /* UTF-16 */
    for (head = text_skip_prefix(head, "\xEF\xBB\xBF"); head;) {
        head += strspn(head, " \t\r\n");
        if (text_starts_with(head, "//"))
            head = strchr(head, '\n');
        else if (text_starts_with(head, "/*"))
            head = (head = strstr(head + 2, "*/")) ? head + 2 : NULL;
        else
            return *head == '{' || *head == '\0';
    }
    return true;
}

static const char *classify_json(const Json *root) {
    if (json_member(root, "time"))
        return NULL;
    if (golden_recognize(root))
        return "a golden";
    if (json_string(json_member(root, "lodestone")))
        return "a file that Lodestone wrote";
    const char *schema = json_string(json_member(root, "$schema"));
    if (schema && strstr(schema, "//json-schema.org/"))
        return "a schema";
    for (const Json *member = json_first(root); member; member = json_next(member))
        if (json_key(member) && scene_has_key(json_key(member)) &&
            strcmp(json_key(member), "version") != 0)
            return NULL;
    return "not a scene";
}

static Status has_golden(const char *path, bool *has, Error *error) {
    char *golden = check_golden_path(&(CheckOptions){0}, path);
    FileFacts facts = {0};
    Status status = golden ? file_examine(golden, &facts, error) : error_memory(error);
    memory_free(golden);
    *has = facts.kind != FILE_MISSING;
    return status;
}

/* STATUS_INVALID leaves it a scene, whose own turn will tell what is wrong. */
static Status classify_file(const char *path, const char **what, Error *error) {
    if (strcmp(path_extension(path), "golden") == 0) {
        *what = "a golden";
        return STATUS_OK;
    }
    if (is_named_as_json(path)) {
        bool pinned;
        TRY(has_golden(path, &pinned, error));
        if (pinned)
            return STATUS_OK;
    } else {
        FileHead head;
        TRY(reads_peek(path, &head, error));
        if (!may_be_object(head.string)) {
            *what = "not a scene";
            return STATUS_OK;
        }
    }
    JsonDocument *document;
    Status status = json_load(path, GOLDEN_MAX_BYTES, &document, error);
    if (status == STATUS_INVALID && !is_named_as_json(path)) {
        /* A kernel may begin with a comment that is longer than the head. */
        Text text = {0};
        status = file_read(path, GOLDEN_MAX_BYTES, &text, error);
        if (status == STATUS_OK && !may_be_object(text_string(&text)))
            *what = "not a scene";
        text_free(&text);
        return status;
    }
    TRY(status);
    *what = classify_json(json_root(document));
    json_destroy(document);
    return STATUS_OK;
}

static Status add(CheckScenes *scenes, const char *path, const char *what, Error *error) {
    const char *copy = path ? arena_copy_string(&scenes->strings, path) : NULL;
    if (!copy || !memory_reserve(&scenes->found, &scenes->found_capacity, scenes->found_count + 1,
                                 sizeof(CheckPath)))
        return error_memory(error);
    scenes->found[scenes->found_count++] = (CheckPath){copy, what};
    return STATUS_OK;
}

/* A pipe can be read only once, so it is not looked into. */
static Status classify(CheckPath *found, Error *error) {
    FileFacts facts;
    Error cause = {0};
    Status status = file_examine(found->path, &facts, &cause);
    if (status == STATUS_OK && facts.kind == FILE_DIRECTORY)
        found->what = "a folder inside the folder";
    else if (status == STATUS_OK && facts.kind == FILE_REGULAR)
        status = classify_file(found->path, &found->what, &cause);
    return status == STATUS_MEMORY ? error_memory(error) : STATUS_OK;
}

typedef struct Listing {
    CheckScenes *scenes;
    const char *folder;
} Listing;

static Status add_entry(void *context, const char *name, Error *error) {
    const Listing *listing = context;
    if (name[0] == '.' || !is_named_as_json(name))
        return STATUS_OK;
    char *path = path_join(listing->folder, name);
    Status status = add(listing->scenes, path, NULL, error);
    memory_free(path);
    return status;
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(((const CheckPath *)a)->path, ((const CheckPath *)b)->path);
}

static Status add_folder(CheckScenes *scenes, const char *folder, Error *error) {
    bool baked;
    TRY(bake_exists(folder, &baked, error));
    size_t first = scenes->found_count;
    TRY(directory_list(folder, add_entry, &(Listing){scenes, folder}, error));
    if (scenes->found_count > first)
        qsort(scenes->found + first, scenes->found_count - first, sizeof(CheckPath), compare_paths);
    bool has_scene = false;
    for (size_t i = first; i < scenes->found_count; i++) {
        TRY(classify(&scenes->found[i], error));
        has_scene |= !scenes->found[i].what;
    }
    if (has_scene)
        return STATUS_OK;
    scenes->found_count = first;
    return add(scenes, folder, baked ? "a bake" : "a folder with no scene", error);
}

static Status add_argument(CheckScenes *scenes, const char *path, bool alone, Error *error) {
    FileFacts facts;
    if (file_examine(path, &facts, &(Error){0}) == STATUS_OK && facts.kind == FILE_DIRECTORY)
        return add_folder(scenes, path, error);
    TRY(add(scenes, path, NULL, error));
    return alone ? STATUS_OK : classify(&scenes->found[scenes->found_count - 1], error);
}

Status check_scenes_find(const char *const *arguments, size_t count, CheckScenes *scenes,
                         Error *error) {
    for (size_t i = 0; i < count; i++)
        TRY(add_argument(scenes, arguments[i], count == 1, error));
    scenes->scenes = memory_allocate(scenes->found_count, sizeof *scenes->scenes);
    if (!scenes->scenes)
        return error_memory(error);
    bool any = false;
    for (size_t i = 0; i < scenes->found_count; i++)
        any |= !scenes->found[i].what;
    for (size_t i = 0; i < scenes->found_count; i++) {
        CheckPath *found = &scenes->found[i];
        found->what = any ? found->what : NULL;
        if (!found->what)
            scenes->scenes[scenes->count++] = found->path;
    }
    return STATUS_OK;
}

void check_scenes_free(CheckScenes *scenes) {
    memory_free(scenes->scenes);
    memory_free(scenes->found);
    arena_free(&scenes->strings);
}
