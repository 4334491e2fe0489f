/* Points, from the scene's own lists or from files. */
#include "frame/width.h"
#include "scene/clips.h"
#include "scene/sections.h"

#include <inttypes.h>
#include <string.h>

/* Null after a failure. */
static void *add_column(Reader *reader, const Node *node, Frame *frame, const PointColumn *column) {
    Error error = {0};
    void *values;
    Status status = frame_add(frame, column->name, column->type, &values, &error);
    return reader_accept(reader, node, status, &error) ? values : NULL;
}

static bool is_extended(const Reader *reader) {
    return reader->store->scene.precision == PRECISION_EXTENDED;
}

/* The column for what floats leave of P or v. Null unless the scene keeps that. */
static float *add_low_column(Reader *reader, const Node *node, Frame *frame, const char *name) {
    const char *low = width_low_name(name);
    if (!low || !is_extended(reader))
        return NULL;
    return add_column(reader, node, frame, &(PointColumn){low, ATTRIBUTE_VEC3});
}

static void warn_of_narrowed_points(Reader *reader, const Node *node, const Frame *points) {
    if (!is_extended(reader))
        inputs_warn_of_narrowing(reader, node, &points->narrowing,
                                 ", or set \"precision\": \"extended\"");
}

static void read_list(Reader *reader, const Node *owner, const PointColumn *column, Frame *frame) {
    Node list = node_member(owner, column->list);
    if (!list.json || !reader_container(reader, &list, JSON_ARRAY, SIZE_MAX))
        return;
    if (column->rival && node_has(owner, column->rival))
        reader_mistake(reader, &list, "give %s or %s, not both", column->list, column->rival);
    if (json_count(list.json) != frame->source.info.count) {
        reader_mistake(reader, &list, "has %zu entries, but there are %" PRIu64 " points",
                       json_count(list.json), frame->source.info.count);
        return;
    }
    float *values = add_column(reader, &list, frame, column);
    float *lows = add_low_column(reader, &list, frame, column->name);
    Form form = {ATTRIBUTE_TYPES[column->type].components, 0, column->limit};
    FOR_EACH_NODE (item, &list) {
        double numbers[4] = {0};
        if (!values || reader_is_spent(reader))
            return;
        numbers_read(reader, &item, &form, numbers);
        for (unsigned i = 0; i < form.components; i++)
            *values++ = (float)numbers[i];
        for (unsigned i = 0; i < form.components && lows; i++)
            *lows++ = width_remainder(numbers[i]);
        for (unsigned i = 0; i < form.components && strcmp(column->name, "P") == 0; i++)
            narrowing_note(&frame->narrowing, i, numbers[i]);
    }
}

static void read_lists(Reader *reader, const Node *owner, const PointColumn *columns,
                       Frame **frame) {
    Node points = node_member(owner, "points");
    Error error = {0};
    if (!reader_container(reader, &points, JSON_ARRAY, SIZE_MAX) ||
        !reader_accept(reader, &points, frame_create(json_count(points.json), frame, &error),
                       &error))
        return;
    for (; columns->name; columns++)
        if (columns->list)
            read_list(reader, owner, columns, *frame);
    warn_of_narrowed_points(reader, &points, *frame);
}

/* A file on its way into the scene. */
typedef struct Import {
    Reader *reader;
    const Node *owner;
    Node node;
    Input *input;
    size_t sample;
    const char *path; /* of that sample */
    const Frame *file;
    PointColumn *wanted; /* null, or room to list the columns that are looked for */
    size_t wanted_count;
} Import;

/* Is this built-in attribute's column a declared one's? Nothing can do without positions. */
static bool is_claimed(const Import *import, const char *name) {
    const Scene *scene = &import->reader->store->scene;
    int builtin = attribute_find_builtin(name);
    if (builtin < 0 || builtin == BUILTIN_P || frame_find(&import->file->source.info, name) < 0 ||
        strcmp(import->file->spellings[builtin], name) == 0)
        return false;
    for (size_t i = 0; i < scene->attribute_count; i++)
        if (clip_find_column(import->file, scene->attributes[i].attribute.name) ==
            frame_find(&import->file->source.info, name))
            return true;
    return false;
}

static void import_column(Import *import, const PointColumn *column) {
    Error error = {0};
    if (import->wanted)
        import->wanted[import->wanted_count++] = *column;
    if (!reader_accept(import->reader, &import->node,
                       point_column_check(import->file, column->name, &error), &error))
        return;
    int found = clip_find_column(import->file, column->name);
    if (strcmp(column->name, "P") != 0)
        clip_input_warn_of(import->reader, &import->node, import->input->clip,
                           found < 0 ? column->name
                                     : import->file->source.info.attributes[found].name);
    Status status = point_column_copy(import->file, column, is_extended(import->reader),
                                      import->input->owner, &error);
    if (status != STATUS_OK)
        reader_accept(import->reader, &import->node, error_prefix(&error, "%s: ", import->path),
                      &error);
}

static bool is_all_zeros(const Node *value) {
    double number;
    if (json_type(value->json) != JSON_ARRAY)
        return json_number(value->json, &number) && number == 0;
    FOR_EACH_NODE (item, value)
        if (!is_all_zeros(&item))
            return false;
    return true;
}

/* Zeros are what one writes only to make the name known. */
static void warn_of_hidden_column(const Import *import, const char *name) {
    Node values = node_member(import->owner, "attributes"), value = node_member(&values, name);
    int column = clip_find_column(import->file, name);
    if (!value.json || column < 0 || !is_all_zeros(&value))
        return;
    reader_warn(
        import->reader, &value,
        text_format("these zeros replace the column of that name in %s; to read the column, remove "
                    "them, and declare it at the top level of the scene, with \"attributes\": "
                    "{\"%s\": {\"type\": \"%s\"}}",
                    import->path, name,
                    attribute_type_name(&import->file->source.info.attributes[column])));
}

/* A column for which the scene gives a value is left behind. */
static void import_columns(Import *import, const PointColumn *columns, bool attractors) {
    const Scene *scene = &import->reader->store->scene;
    for (; columns->name; columns++)
        if ((!columns->rival || !node_has(import->owner, columns->rival)) &&
            !is_claimed(import, columns->name))
            import_column(import, columns);
    for (size_t i = 0; attractors && i < scene->attribute_count; i++) {
        const char *name = scene->attributes[i].attribute.name;
        if (!scene->attributes[i].size && clip_find_column(import->file, name) >= 0)
            attributes_offer_on_attractors(import->reader, &import->node, name, NULL);
    }
    const CustomAttribute *customs = attractors ? scene->attractor_attributes : scene->attributes;
    size_t count = attractors ? scene->attractor_attribute_count : scene->attribute_count;
    const Json *given = json_member(import->owner->json, "attributes");
    for (size_t i = 0; i < count; i++)
        if (!json_member(given, scene_attribute_name(&customs[i])))
            import_column(import,
                          &(PointColumn){customs[i].attribute.name, customs[i].attribute.type,
                                         .role = customs[i].attribute.role});
        else if (attractors)
            warn_of_hidden_column(import, customs[i].attribute.name);
}

static uint64_t digest_frame(const Frame *frame) {
    const FrameInfo *info = &frame->source.info;
    uint64_t sum = 0;
    for (size_t i = 0; i < info->attribute_count; i++) {
        size_t size = info->count * attribute_row_bytes(info->attributes[i].type);
        sum += digest_named(info->attributes[i].name, digest_bytes(0, frame->columns[i], size));
    }
    return sum;
}

static const char *keep_sample_path(Reader *reader, const Clip *clip, size_t sample) {
    Text path = {0};
    clip_print_file(clip, sample, &path);
    return reader_keep_text(reader, &path);
}

static void import_frame(Import *import, const PointColumn *columns, bool attractors) {
    Reader *reader = import->reader;
    Input *input = import->input;
    Error error = {0};
    import->path = keep_sample_path(reader, input->clip, import->sample);
    if (!import->path ||
        !reader_accept(reader, &import->node,
                       frame_create(import->file->source.info.count, &input->owner, &error),
                       &error))
        return;
    import_columns(import, columns, attractors);
    warn_of_narrowed_points(reader, &import->node, import->file);
    reader->out_of_memory |=
        clip_lies_in_bake(import->path, &input->from_bake, &error) == STATUS_MEMORY;
    input->digest = clip_is_animated(input->clip) ? clip_input_log(reader, input->clip)
                                                  : digest_frame(input->owner);
}

/* For a clip of which nothing more is wanted. */
static void import_still(Import *import, const PointColumn *columns, bool attractors) {
    import->file = clip_still(import->input->clip)->vertices;
    import_frame(import, columns, attractors);
    clip_close(import->input->clip);
    import->input->clip = NULL;
}

static const PointClip *import_moving(Import *import, const PointColumn *columns) {
    Reader *reader = import->reader;
    const Clip *clip = import->input->clip;
    size_t earlier = reader->mistake_count, room = SCENE_MAX_ATTRIBUTES;
    for (const PointColumn *column = columns; column->name; column++)
        room++;
    while (import->sample + 1 < clip_sample_count(clip) &&
           clip_sample(clip, import->sample)->vertex_count == 0)
        import->sample++;
    import->wanted = reader_allocate(reader, room, sizeof *import->wanted);
    PointClip *points = reader_allocate(reader, 1, sizeof *points);
    Mesh mesh;
    Error error = {0};
    if (!import->wanted || !points ||
        !reader_accept(reader, &import->node, clip_read(clip, import->sample, &mesh, &error),
                       &error))
        return NULL;
    import->file = mesh.vertices;
    import_frame(import, columns, true);
    mesh_free(&mesh);
    /* The scene's attributes are sorted later, and their names move. */
    for (size_t i = 0; i < import->wanted_count; i++)
        import->wanted[i].name = reader_copy(reader, import->wanted[i].name);
    if (reader->mistake_count > earlier || reader_is_spent(reader))
        return NULL;
    *points = (PointClip){clip, import->wanted, import->wanted_count,
                          &import->input->owner->source.info, is_extended(reader)};
    reader_accept(reader, &import->node, point_clip_check(points, &error), &error);
    return points;
}

static const Frame *show_points(Input *input) {
    const float *positions =
        input && input->owner ? frame_column(input->owner, "P", ATTRIBUTE_VEC3) : NULL;
    if (!positions)
        return NULL;
    input->points = *input->owner;
    FrameInfo *info = &input->points.source.info;
    bounds_include(&info->bounds, true, positions, info->count);
    return &input->points;
}

static const Frame *read_listed(Reader *reader, const Node *owner, const PointColumn *columns) {
    Input *input = inputs_add(reader, false);
    if (input)
        read_lists(reader, owner, columns, &input->owner);
    return show_points(input);
}

/* All that import_columns may look for, which a clip needs to know before it reads. */
static void list_used(Reader *reader, const Node *owner, const PointColumn *columns,
                      bool attractors, ClipInput *file) {
    const Scene *scene = &reader->store->scene;
    const Json *given = json_member(owner->json, "attributes");
    size_t total = scene->attribute_count + (attractors ? scene->attractor_attribute_count : 0);
    size_t room = total;
    for (const PointColumn *column = columns; column->name; column++)
        room++;
    const char **used = file->file ? reader_allocate(reader, room, sizeof *used) : NULL;
    file->used = used;
    for (; used && columns->name; columns++)
        if (!columns->rival || !node_has(owner, columns->rival))
            used[file->used_count++] = columns->name;
    for (size_t i = 0; used && i < total; i++) {
        const CustomAttribute *custom =
            i < scene->attribute_count ? &scene->attributes[i]
                                       : &scene->attractor_attributes[i - scene->attribute_count];
        if (json_member(given, scene_attribute_name(custom)))
            continue;
        used[file->used_count] = reader_copy(reader, custom->attribute.name);
        file->used_count += used[file->used_count] != NULL;
    }
}

const Frame *points_read(Reader *reader, const Node *owner, ClipInput *file, double at,
                         const PointColumn *columns) {
    if (!file->file)
        return read_listed(reader, owner, columns);
    const Timeline *time = &reader->store->scene.time;
    list_used(reader, owner, columns, false, file);
    double frame = time->start + at * time->fps + 1e-6; /* so that rounding misses no sample */
    Import import = {reader, owner, node_member(owner, "file"),
                     clip_input_load(reader, owner, file, CLIP_POINTS, &frame)};
    if (import.input)
        import_still(&import, columns, false);
    return show_points(import.input);
}

static uint64_t count_most(const Clip *clip) {
    uint64_t most = 0;
    for (size_t i = 0; i < clip_sample_count(clip); i++)
        most = size_max(most, clip_sample(clip, i)->vertex_count);
    return most;
}

void points_read_attractors(Reader *reader, const Node *owner, ClipInput *file,
                            const PointColumn *columns, AttractorGroup *group) {
    list_used(reader, owner, columns, true, file);
    Import import = {reader, owner, node_member(owner, "file"),
                     clip_input_load(reader, owner, file, CLIP_POINTS, NULL)};
    if (import.input && clip_is_animated(import.input->clip))
        group->moving = import_moving(&import, columns);
    else if (import.input)
        import_still(&import, columns, true);
    group->points = file->file ? show_points(import.input) : read_listed(reader, owner, columns);
    uint64_t count = group->moving   ? count_most(group->moving->clip)
                     : group->points ? group->points->source.info.count
                                     : 0;
    group->count = (uint32_t)size_min(count, UINT32_MAX);
}

/* What a file holds is a part of the fingerprint by itself. */
static uint64_t digest_points(const Key *key, const void *record) {
    const Input *input = (const Input *)*(const Frame *const *)key_field(key, record);
    if (!input)
        return 0;
    return input->from_file ? 1 : digest_frame(&input->points);
}

#define VECTORS_SCHEMA JSON_TEXT({"type" : "array", "items" : {"$ref" : "#/$defs/vector"}})

const KeyKind KIND_POINTS = {.digest = digest_points, .schema = VECTORS_SCHEMA};
const KeyKind KIND_VECTORS = {.schema = VECTORS_SCHEMA};
const KeyKind KIND_NUMBERS = {.schema =
                                  JSON_TEXT({"type" : "array", "items" : {"type" : "number"}})};
