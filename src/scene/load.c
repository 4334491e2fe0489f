/* A scene file, its overrides and its wedges. */
#include "scene/load.h"

#include "base/file.h"
#include "scene/sections.h"
#include "scene/setting.h"

#include <string.h>

/* One key of `wedges`. */
typedef struct WedgeKey {
    SettingPath path;
    const char *place;
    const char *name;
    const Json **values;
    size_t count;
} WedgeKey;

typedef struct Override {
    SettingPath path;
    const char *origin;
    struct Override *older;
} Override;

struct SceneFile {
    Arena arena;
    const char *path;
    JsonDocument *document;
    Override *overrides;
    WedgeKey keys[SCENE_MAX_WEDGE_PATHS];
    size_t key_count, wedge_count;
};

/* Passes on a failure that ends the reading, and adds a mistake to those that `error` holds. */
static Status gather(Status status, const Error *cause, Error *error) {
    if (status == STATUS_INVALID)
        error_add(error, status, "%s", cause->message);
    else if (status != STATUS_OK)
        *error = *cause;
    return status == STATUS_INVALID ? STATUS_OK : status;
}

static Status apply_override(SceneFile *file, const char *origin, const char *path, size_t length,
                             const char *text, Error *error) {
    Override *override = arena_allocate(&file->arena, 1, sizeof *override);
    if (!override || !(override->origin = arena_copy_string(&file->arena, origin)))
        return error_memory(error);
    const Json *value;
    TRY(json_make_value(file->document, text, origin, &value, error));
    Status status = setting_parse_path(path, length, &file->arena, &override->path, error);
    if (status == STATUS_OK)
        status = setting_apply(file->document, &override->path, value, error);
    if (status != STATUS_OK)
        return status == STATUS_INVALID ? error_prefix(error, "%s: ", origin) : status;
    override->older = file->overrides;
    file->overrides = override;
    return STATUS_OK;
}

static Status apply_setting(SceneFile *file, const char *setter, const char *setting,
                            Error *error) {
    const char *equals = strchr(setting, '=');
    if (!equals)
        return error_set(error, STATUS_INVALID,
                         "%s %s: expected PATH=VALUE, as in field.falloff=1.5", setter, setting);
    char *origin = text_format("%s %.*s", setter, (int)(equals - setting), setting);
    Status status = origin ? apply_override(file, origin, setting, (size_t)(equals - setting),
                                            equals + 1, error)
                           : error_memory(error);
    memory_free(origin);
    return status;
}

static Status apply_overrides(SceneFile *file, const SceneOverrides *overrides, Error *error) {
    const struct {
        const char *flag, *path, *text;
    } flags[] = {
        {"--math", "math", overrides->math},
        {"--steps", "time.steps", overrides->steps},
        {"--substeps", "time.substeps", overrides->substeps},
        {"--format", "output.formats", overrides->format},
    };
    Error cause = {0};
    for (size_t i = 0; i < overrides->setting_count; i++)
        TRY(gather(apply_setting(file, overrides->setter ? overrides->setter : "set",
                                 overrides->settings[i], &cause),
                   &cause, error));
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].text)
            TRY(gather(apply_override(file, flags[i].flag, flags[i].path, strlen(flags[i].path),
                                      flags[i].text, &cause),
                       &cause, error));
    return STATUS_OK;
}

/* Wedges are applied one over another, which is sound because no two paths overlap. */
static void check_wedge_key(Reader *reader, const Node *node, const SceneFile *file,
                            const SettingPath *path) {
    static const SettingPath directory = {{"output", "directory"}, 2};
    if (strcmp(path->steps[0], "wedges") == 0 || setting_covers(path, &directory))
        reader_mistake(reader, node, "cannot be swept; all wedges share it");
    for (const WedgeKey *other = file->keys; other < file->keys + file->key_count; other++)
        if (setting_covers(path, &other->path) || setting_covers(&other->path, path))
            reader_mistake(reader, node, "overlaps \"%s\"; keep one of them", other->name);
    for (const Override *override = file->overrides; override; override = override->older)
        if (setting_covers(path, &override->path))
            reader_mistake(reader, node,
                           "would undo %s; pick one of the wedges, or remove the sweep by setting "
                           "wedges.%s=null",
                           override->origin, node->key);
}

static void read_wedge_key(Reader *reader, const Node *node, SceneFile *file) {
    size_t earlier = reader->mistake_count;
    WedgeKey *key = &file->keys[file->key_count];
    Error error = {0};
    Status status =
        setting_parse_path(node->key, strlen(node->key), &file->arena, &key->path, &error);
    if (reader_accept(reader, node, status, &error))
        check_wedge_key(reader, node, file, &key->path);
    if (json_type(node->json) != JSON_ARRAY || !json_first(node->json))
        reader_expected(reader, node, "a list of at least one value");
    key->place = reader_place(reader, node);
    key->name = node->key;
    key->count = json_count(node->json);
    key->values = reader_allocate(reader, key->count, sizeof(Json *));
    if (reader->mistake_count > earlier || reader_is_spent(reader))
        return;
    FOR_EACH_NODE (item, node)
        key->values[item.index] = item.json;
    file->key_count++;
}

static Status read_wedges(SceneFile *file, Error *error) {
    Reader reader = {file->document, file->path, &file->arena};
    Node root = {json_root(file->document)}, wedges = node_member(&root, "wedges");
    if (!wedges.json || !reader_container(&reader, &wedges, JSON_OBJECT, SCENE_MAX_WEDGE_PATHS))
        return reader_conclude(&reader, error);
    FOR_EACH_NODE (member, &wedges)
        read_wedge_key(&reader, &member, file);
    double count = file->key_count > 0;
    for (size_t i = 0; i < file->key_count; i++)
        count *= (double)file->keys[i].count;
    if (count > SCENE_MAX_WEDGES)
        reader_mistake(&reader, &wedges, "%.15g wedges are more than the limit of %d", count,
                       SCENE_MAX_WEDGES);
    else
        file->wedge_count = (size_t)count;
    return reader_conclude(&reader, error);
}

/* The last key changes fastest. */
static const Json *swept_value(const SceneFile *file, size_t wedge, size_t key) {
    for (size_t later = key + 1; later < file->key_count; later++)
        wedge /= file->keys[later].count;
    return file->keys[key].values[wedge % file->keys[key].count];
}

/* Adds to the mistakes that `error` holds, and fails if there are any. */
static Status build_wedge(SceneFile *file, size_t wedge, const Reporter *reporter, Scene **scene,
                          Error *error) {
    *scene = NULL;
    for (size_t i = 0; i < file->key_count; i++) {
        const WedgeKey *key = &file->keys[i];
        Error cause = {0};
        Status status =
            setting_apply(file->document, &key->path, swept_value(file, wedge, i), &cause);
        if (status == STATUS_INVALID)
            error_prefix(&cause, "%s: ", key->place);
        TRY(gather(status, &cause, error));
    }
    TRY(scene_read(file->document, file->path, reporter, scene, error));
    if (error->status != STATUS_OK) {
        scene_destroy(*scene);
        *scene = NULL;
    }
    return error->status;
}

/* Adds a cure where the path looks like a slip. */
static Status explain_unread(const char *path, Error *error) {
    FileFacts facts = {0}, completed = {0};
    Error ignored = {0};
    char *longer = text_format("%s.json", path);
    if (!longer)
        return error_memory(error);
    if (file_examine(path, &facts, &ignored) == STATUS_OK && facts.kind == FILE_DIRECTORY)
        error_replace(error, STATUS_INVALID, "%s: this is a folder; name a scene file", path);
    else if (facts.kind == FILE_MISSING &&
             file_examine(longer, &completed, &ignored) == STATUS_OK &&
             completed.kind == FILE_REGULAR)
        error_replace(error, STATUS_INVALID, "%s: no such file; did you mean %s?", path, longer);
    memory_free(longer);
    return error->status;
}

/* `text` is null for the file's own. */
static Status fill_file(SceneFile *file, const char *text, const char *path,
                        const SceneOverrides *overrides, Error *error) {
    file->path = arena_copy_string(&file->arena, path);
    if (!file->path)
        return error_memory(error);
    if (text && strlen(text) > SCENE_MAX_FILE_BYTES)
        return error_set(error, STATUS_INVALID, "%s: larger than the limit of %s", path,
                         text_size_label(SCENE_MAX_FILE_BYTES).string);
    Status status = text ? json_parse_mending(text, strlen(text), path, &file->document, error)
                         : json_load_mending(path, SCENE_MAX_FILE_BYTES, &file->document, error);
    if (!file->document)
        return status == STATUS_INVALID && !text ? explain_unread(path, error) : status;
    const char *kind = json_string(json_member(json_root(file->document), "lodestone"));
    if (kind && !json_member(json_root(file->document), "time"))
        return error_set(error, STATUS_INVALID,
                         "%s: not a scene, but a %.20s file that Lodestone wrote", path, kind);
    if (overrides)
        TRY(apply_overrides(file, overrides, error));
    if (read_wedges(file, error) == STATUS_MEMORY)
        return STATUS_MEMORY;
    /* The scene will not get as far as scene_build, so find now what else is wrong. */
    Scene *scene;
    return error->status == STATUS_OK ? STATUS_OK : build_wedge(file, 0, NULL, &scene, error);
}

Status scene_file_open(const char *path, const SceneOverrides *overrides, SceneFile **file,
                       Error *error) {
    return scene_file_parse(NULL, path, overrides, file, error);
}

Status scene_file_parse(const char *text, const char *path, const SceneOverrides *overrides,
                        SceneFile **file, Error *error) {
    *file = memory_allocate(1, sizeof(SceneFile));
    Status status = *file ? fill_file(*file, text, path, overrides, error) : error_memory(error);
    if (status != STATUS_OK) {
        scene_file_destroy(*file);
        *file = NULL;
    }
    return status;
}

void scene_file_destroy(SceneFile *file) {
    if (!file)
        return;
    json_destroy(file->document);
    arena_free(&file->arena);
    memory_free(file);
}

const Json *scene_file_root(const SceneFile *file) {
    return json_root(file->document);
}

size_t scene_file_wedge_count(const SceneFile *file) {
    return file->wedge_count;
}

void scene_file_write_wedge(const SceneFile *file, size_t wedge, JsonWriter *json,
                            const char *key) {
    json_begin_object(json, key, JSON_INLINE);
    for (size_t i = 0; i < file->key_count; i++)
        json_write_value(json, file->keys[i].name, swept_value(file, wedge, i));
    json_end_object(json);
}

Status scene_build(SceneFile *file, size_t wedge, const Reporter *reporter, Scene **scene,
                   Error *error) {
    *scene = NULL;
    if (wedge >= size_max(file->wedge_count, 1))
        return error_set(error, STATUS_INVALID,
                         "%s: there is no wedge %zu; it has %zu, counted from 0", file->path, wedge,
                         file->wedge_count);
    error->status = STATUS_OK;
    return build_wedge(file, wedge, reporter, scene, error);
}

Status scene_parse(const Text *text, const char *name, Scene **scene, Error *error) {
    *scene = NULL;
    JsonDocument *document;
    TRY(text_check(text, error));
    TRY(json_parse(text_string(text), text->length, name, &document, error));
    error->status = STATUS_OK;
    Status status = scene_read(document, name, NULL, scene, error);
    json_destroy(document);
    return status;
}
