#include "preview/scenery.h"

#include "bake/kept.h"
#include "scene/columns.h"
#include "scene/resolved.h"

const char *const SCENERY_NAMES[SCENERY_KIND_COUNT] = {"colliders", "attractors", "meshes"};

typedef struct List {
    const char *key;
    SceneryKind kind;
    bool (*shows)(const Json *item); /* null for all */
    bool (*needs)(const Json *item, const char *key);
} List;

static bool has_type(const Json *item, const char *type) {
    return text_is_among(json_string(json_member(item, "type")), (const char *[]){type, NULL});
}

static bool has_mesh(const Json *item) {
    return has_type(json_member(item, "shape"), "mesh");
}

static bool has_mesh_or_curve(const Json *item) {
    return has_mesh(item) || has_type(item, "curve");
}

/* Groups are named by sources, which are not there. */
static bool item_needs(const Json *item, const char *key) {
    (void)item;
    return strcmp(key, "only") != 0;
}

/* What says when it emits, and what is read from its mesh. The rest may lean on other items. */
static bool source_needs(const Json *item, const char *key) {
    static const char *const KEYS[] = {"shape",   "count",        "rate",
                                       "at",      "from",         "until",
                                       "inherit", "normal_speed", "inherit_velocity",
                                       NULL};
    return text_is_among(key, KEYS) ||
           (strcmp(key, "attributes") == 0 && json_member(item, "inherit"));
}

static const List LISTS[] = {
    {"colliders", SCENERY_COLLIDERS, NULL, item_needs},
    {"attractors", SCENERY_ATTRACTORS, NULL, item_needs},
    {"particles", SCENERY_MESHES, has_mesh, source_needs},
    {"forces", SCENERY_MESHES, has_mesh_or_curve, item_needs},
};

typedef struct Loading {
    const Bake *bake;
    const SceneryOptions *options;
    const Json *resolved, *inputs;
    Scenery *scenery;
} Loading;

static const char *file_of(const Json *item) {
    const Json *own = json_member(item, "file");
    return json_string(own ? own : json_member(json_member(item, "shape"), "file"));
}

static bool is_wanted(const List *list, const Json *item) {
    return json_type(item) == JSON_OBJECT && (!list->shows || list->shows(item));
}

/* Of the one item, or if that is null of all those in the list that name no file. */
static Status build(const Loading *loading, const List *list, const Json *only, Scene **scene,
                    Error *error) {
    static const char *const SHARED[] = {"time", "precision", "attributes"};
    Text text = {0};
    JsonWriter json = {.text = &text};
    json_begin_object(&json, NULL, JSON_INLINE);
    for (size_t i = 0; i < COUNT_OF(SHARED); i++)
        if (json_member(loading->resolved, SHARED[i]))
            json_write_value(&json, SHARED[i], json_member(loading->resolved, SHARED[i]));
    json_begin_array(&json, list->key, JSON_INLINE);
    const Json *item = only ? only : json_first(json_member(loading->resolved, list->key));
    for (; item; item = only ? NULL : json_next(item)) {
        if (!only && (!is_wanted(list, item) || file_of(item)))
            continue;
        json_begin_object(&json, NULL, JSON_INLINE);
        for (const Json *member = json_first(item); member; member = json_next(member))
            if (list->needs(item, json_key(member)))
                json_write_value(&json, json_key(member), member);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_end_object(&json);
    Status status = scene_parse(&text, "scene", scene, error);
    text_free(&text);
    return status;
}

static bool is_as_baked(const Loading *loading, const Scene *scene, const char *file) {
    const ScenePath *named = scene_paths(scene);
    while (named && !named->value)
        named = named->next;
    uint64_t digest, baked;
    if (!named || !scene_input_digest(scene, named->path, &digest))
        return false;
    for (const Json *input = json_first(loading->inputs); input; input = json_next(input))
        if (strcmp(json_string(json_member(input, "path")), file) == 0 &&
            field_read_hash(json_member(input, "digest"), &baked) && baked == digest)
            return true;
    return false;
}

/* Of a scene with one item. Null for points that stand still. */
static const Clip *clip_of(const Scene *scene) {
    if (scene->collider_count > 0)
        return scene->colliders->input.clip;
    if (scene->source_count > 0)
        return scene->sources->shape.input.clip;
    if (scene->force_count > 0)
        return scene->forces->shape.input.clip;
    const AttractorGroup *group = scene->attractor_groups;
    return group->moving ? group->moving->clip : group->shape.input.clip;
}

static Status check_file(const Loading *loading, const Scene *scene, const char *file,
                         Error *error) {
    const Clip *clip = clip_of(scene);
    if (clip && clip_has_voxels(clip))
        return error_set(error, STATUS_INVALID, "a volume or an image has no outline");
    if (!is_as_baked(loading, scene, file))
        return error_set(error, STATUS_INVALID, "%s has changed since the bake was made", file);
    for (size_t i = 0; clip && i < clip_sample_count(clip); i++)
        if (clip_sample(clip, i)->triangle_count + clip_sample(clip, i)->line_count >
            SCENERY_MAX_TRIANGLES)
            return error_set(error, STATUS_INVALID, "%s has more than %d triangles or segments",
                             file, SCENERY_MAX_TRIANGLES);
    return STATUS_OK;
}

static void warn_if_short(const Loading *loading, const Scene *scene, const char *file) {
    size_t count;
    const int32_t *frames = bake_frames(loading->bake, &count);
    if (clip_of(scene) && clip_is_animated(clip_of(scene)) && count > 0 &&
        frames[count - 1] > scene->time.end)
        report(loading->options->reporter, REPORT_WARNING,
               "%s: %s is not drawn after frame %d, where the bake's latest scene ends",
               bake_directory(loading->bake), file, scene->time.end);
}

/* Its place is in a text that nobody has seen. */
static const char *skip_place(const char *message) {
    const char *rest = strstr(message, "file: ");
    return text_starts_with(message, "scene:") && rest ? rest + strlen("file: ") : message;
}

/* `items` is how many the part has. */
static Status add_part(const Loading *loading, const List *list, const Json *only, size_t index,
                       size_t items, Error *error) {
    Scenery *scenery = loading->scenery;
    if (!memory_reserve(&scenery->parts, &scenery->capacity, scenery->count + 1,
                        sizeof(SceneryPart)))
        return error_memory(error);
    Scene *scene;
    Error cause = {0};
    Status status = build(loading, list, only, &scene, &cause);
    if (status == STATUS_OK && only)
        status = check_file(loading, scene, file_of(only), &cause);
    if (status == STATUS_OK) {
        if (only)
            warn_if_short(loading, scene, file_of(only));
        scenery->parts[scenery->count++] = (SceneryPart){scene, .topology = SIZE_MAX};
        scenery->items += items;
        return STATUS_OK;
    }
    scene_destroy(scene);
    if (status != STATUS_INVALID)
        return error_set(error, status, "%s", cause.message);
    scenery->left_out += items;
    const char *directory = bake_directory(loading->bake);
    if (only)
        report(loading->options->reporter, REPORT_WARNING, "%s: %s[%zu] is not drawn: %s",
               directory, list->key, index, skip_place(cause.message));
    else
        report(loading->options->reporter, REPORT_WARNING, "%s: %s are not drawn: %s", directory,
               list->key, cause.message);
    return STATUS_OK;
}

static Status add_list(const Loading *loading, const List *list, Error *error) {
    const Json *items = json_member(loading->resolved, list->key);
    size_t index = 0, plain = 0;
    for (const Json *item = json_first(items); item; item = json_next(item), index++) {
        if (is_wanted(list, item) && file_of(item))
            TRY(add_part(loading, list, item, index, 1, error));
        else
            plain += is_wanted(list, item);
    }
    return plain > 0 ? add_part(loading, list, NULL, 0, plain, error) : STATUS_OK;
}

/* As view_convert does. */
static Space space_of(const BakeOutput *output) {
    double scale = output->scale;
    if (output->up_axis == 'Z')
        return (Space){{{scale, 0, 0}, {0, 0, scale}, {0, -scale, 0}}};
    return (Space){{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}}};
}

Status scenery_load(const Bake *bake, const SceneryOptions *options, Scenery *scenery,
                    Error *error) {
    if (options->kinds == 0)
        return STATUS_OK;
    JsonDocument *kept;
    TRY(kept_load(bake, options->reporter, &kept, error));
    if (!kept) {
        report(options->reporter, options->demanded ? REPORT_WARNING : REPORT_NOTE,
               "%s: no outlines are drawn: it " KEPT_ABSENT, bake_directory(bake));
        return STATUS_OK;
    }
    scenery->space = space_of(&bake_description(bake)->output);
    Loading loading = {bake, options, json_member(json_root(kept), "resolved"),
                       json_member(json_root(kept), "inputs"), scenery};
    Status status = STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(LISTS) && status == STATUS_OK; i++)
        if (options->kinds & 1U << LISTS[i].kind)
            status = add_list(&loading, &LISTS[i], error);
    json_destroy(kept);
    return status;
}

void scenery_free(Scenery *scenery) {
    for (size_t i = 0; i < scenery->count; i++) {
        scene_destroy(scenery->parts[i].scene);
        edges_free(&scenery->parts[i].edges);
    }
    memory_free(scenery->parts);
    *scenery = (Scenery){0};
}
