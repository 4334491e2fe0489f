#include "scene/resolved.h"

#include "base/hash.h"
#include "base/link.h"
#include "base/path.h"

typedef struct Resolution {
    const Scene *scene;
    JsonWriter *json;
    ScenePath *named; /* the paths that are values of the scene, in the order that they were read */
    size_t count, capacity;
} Resolution;

static Status list_named(Resolution *resolution, Error *error) {
    const Scene *scene = resolution->scene;
    for (const ScenePath *each = scene_paths(scene); each; each = each->next)
        resolution->capacity += each->value != NULL;
    resolution->named = memory_allocate(resolution->capacity, sizeof(ScenePath));
    if (!resolution->named)
        return error_memory(error);
    for (const ScenePath *each = scene_paths(scene); each; each = each->next)
        if (each->value)
            resolution->named[resolution->capacity - ++resolution->count] = *each;
    return STATUS_OK;
}

/* The last name stays as it is, since its extension, or its ####, has a meaning. */
static Status write_path(JsonWriter *json, const char *key, const char *path, Error *error) {
    char *folder = path_beside(path, ".");
    LinkPath real;
    Status status = folder ? link_resolve(folder, &real, error) : error_memory(error);
    memory_free(folder);
    TRY(status);
    char *whole = path_beside(real.string, path_name(path));
    json_write_string(json, key, whole);
    status = whole ? STATUS_OK : error_memory(error);
    memory_free(whole);
    return status;
}

static Status write_inputs(const Resolution *resolution, Error *error) {
    JsonWriter *json = resolution->json;
    json_begin_array(json, "inputs", JSON_LINES);
    for (size_t i = 0; i < resolution->count; i++) {
        const char *path = resolution->named[i].path;
        uint64_t digest;
        if (path == resolution->scene->output.directory)
            continue;
        json_begin_object(json, NULL, JSON_INLINE);
        TRY(write_path(json, "path", path, error));
        if (scene_input_digest(resolution->scene, path, &digest))
            json_write_string(json, "digest", hash_label(digest).string);
        json_end_object(json);
    }
    json_end_array(json);
    return STATUS_OK;
}

static Status write_value(const Resolution *resolution, const Json *value, Error *error) {
    JsonWriter *json = resolution->json;
    for (size_t i = 0; json_string(value) && i < resolution->count; i++)
        if (resolution->named[i].value == value)
            return write_path(json, json_key(value), resolution->named[i].path, error);
    if (!json_first(value)) {
        json_write_value(json, json_key(value), value);
        return STATUS_OK;
    }
    bool object = json_type(value) == JSON_OBJECT;
    (object ? json_begin_object : json_begin_array)(json, json_key(value), JSON_INLINE);
    for (const Json *item = json_first(value); item; item = json_next(item))
        TRY(write_value(resolution, item, error));
    (object ? json_end_object : json_end_array)(json);
    return STATUS_OK;
}

/* The name came from the scene file's, which a copy will not have. The folder is the bake itself.
 */
static Status write_output(const Resolution *resolution, const Json *output, Error *error) {
    json_begin_object(resolution->json, "output", JSON_INLINE);
    json_write_string(resolution->json, "name", resolution->scene->output.name);
    for (const Json *item = json_first(output); item; item = json_next(item))
        if (strcmp(json_key(item), "name") != 0 && strcmp(json_key(item), "directory") != 0)
            TRY(write_value(resolution, item, error));
    json_end_object(resolution->json);
    return STATUS_OK;
}

static Status write_root(const Resolution *resolution, const Json *root, Error *error) {
    json_begin_object(resolution->json, "resolved", JSON_LINES);
    for (const Json *item = json_first(root); item; item = json_next(item)) {
        const char *key = json_key(item);
        if (strcmp(key, "wedges") != 0 && strcmp(key, "$schema") != 0 && strcmp(key, "output") != 0)
            TRY(write_value(resolution, item, error));
    }
    TRY(write_output(resolution, json_member(root, "output"), error));
    json_end_object(resolution->json);
    return STATUS_OK;
}

Status scene_write_resolved(const SceneFile *file, const Scene *scene, int64_t wedge,
                            JsonWriter *json, Error *error) {
    TRY(write_path(json, "source", scene->path, error));
    if (wedge >= 0) {
        json_write_integer(json, "wedge", wedge);
        scene_file_write_wedge(file, (size_t)wedge, json, "values");
    } else {
        json_write_string(json, "wedge", NULL);
        json_write_string(json, "values", NULL);
    }
    Resolution resolution = {scene, json};
    Status status = list_named(&resolution, error);
    if (status == STATUS_OK)
        status = write_inputs(&resolution, error);
    if (status == STATUS_OK)
        status = write_root(&resolution, scene_file_root(file), error);
    memory_free(resolution.named);
    return status;
}
