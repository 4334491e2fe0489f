/* Points, from the scene's own lists or from files. */
#include "base/file.h"
#include "base/path.h"
#include "frame/width.h"
#include "scene/sections.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

Input *inputs_add(Reader *reader, bool from_file) {
    Input *input = reader_allocate(reader, 1, sizeof *input);
    if (input) {
        input->from_file = from_file;
        input->older = reader->store->inputs;
        reader->store->inputs = input;
    }
    return input;
}

void inputs_free(Input *inputs) {
    for (; inputs; inputs = inputs->older) {
        frame_destroy(inputs->owner);
        clip_close(inputs->clip);
    }
}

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

void inputs_warn_of_narrowing(Reader *reader, const Node *node, const Narrowing *narrowing,
                              const char *other_cure) {
    if (narrowing_shows(narrowing))
        reader_warn(
            reader, node,
            text_format(
                "these positions are so far from the origin that 32-bit floats move them by up "
                "to %.1g, and merge neighbours; subtract an offset such as (%.0f, %.0f, %.0f) "
                "from them first%s",
                narrowing->worst, narrowing->low[0], narrowing->low[1], narrowing->low[2],
                other_cure));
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
    const char *path;
    const Frame *file;
    Frame *kept;
} Import;

static double load_number(const void *column, AttributeType type, size_t index) {
    if (type == ATTRIBUTE_INT)
        return ((const int32_t *)column)[index];
    if (type == ATTRIBUTE_UINT)
        return ((const uint32_t *)column)[index];
    return ((const float *)column)[index];
}

/* Null, or why the number cannot be stored. */
static const char *store_number(void *values, const PointColumn *column, size_t index,
                                double number) {
    const Limit *limit = column->limit;
    if (!isfinite(number))
        return "is not a finite number";
    if (limit && number < (limit->above ? FLT_MIN : 0))
        return limit->above ? "must be more than 0" : "must not be negative";
    if (column->type == ATTRIBUTE_INT && number >= INT32_MIN && number <= INT32_MAX)
        ((int32_t *)values)[index] = (int32_t)number;
    else if (column->type == ATTRIBUTE_UINT && number >= 0 && number <= UINT32_MAX)
        ((uint32_t *)values)[index] = (uint32_t)number;
    else if (!ATTRIBUTE_TYPES[column->type].integer)
        ((float *)values)[index] = (float)number;
    bool rounds = !ATTRIBUTE_TYPES[column->type].integer;
    return rounds || load_number(values, column->type, index) == number
               ? NULL
               : "does not fit the attribute's type";
}

/* A spreadsheet's "Weight" is the weight, unless a column has the very name. */
static int find_in_any_case(const FrameInfo *info, const char *name) {
    int found = frame_find(info, name);
    for (size_t i = 0; found < 0 && i < info->attribute_count; i++)
        if (strcasecmp(info->attributes[i].name, name) == 0 &&
            attribute_find_builtin(info->attributes[i].name) < 0 &&
            attribute_find_builtin(name) < 0)
            found = (int)i;
    return found;
}

/* The file's reader takes "vel" for v, not knowing that the scene declares a vel. */
static int find_column(const Frame *file, const char *name) {
    int found = find_in_any_case(&file->source.info, name);
    for (size_t i = 0; found < 0 && i < BUILTIN_COUNT; i++)
        if (strcasecmp(file->spellings[i], name) == 0 && attribute_find_builtin(name) < 0)
            found = frame_find(&file->source.info, BUILTIN_ATTRIBUTES[i].name);
    return found;
}

/* Is this built-in attribute's column a declared one's? Nothing can do without positions. */
static bool is_claimed(const Import *import, const char *name) {
    const Scene *scene = &import->reader->store->scene;
    int builtin = attribute_find_builtin(name);
    if (builtin < 0 || builtin == BUILTIN_P || strcmp(import->file->spellings[builtin], name) == 0)
        return false;
    for (size_t i = 0; i < scene->attribute_count; i++)
        if (find_column(import->file, scene->attributes[i].attribute.name) ==
            frame_find(&import->file->source.info, name))
            return true;
    return false;
}

static void import_remainders(Import *import, const char *name, const double *originals) {
    float *lows = add_low_column(import->reader, &import->node, import->kept, name);
    for (size_t i = 0; lows && originals && i < 3 * import->file->source.info.count; i++)
        lows[i] = width_remainder(originals[i]);
}

static void import_column(Import *import, const PointColumn *column) {
    const FrameInfo *info = &import->file->source.info;
    int found = find_column(import->file, column->name);
    if (found < 0)
        return;
    AttributeType type = info->attributes[found].type;
    size_t components = ATTRIBUTE_TYPES[type].components;
    if (components != ATTRIBUTE_TYPES[column->type].components) {
        reader_mistake(import->reader, &import->node, "%s: %s has the type %s there, but %s here",
                       import->path, column->name, ATTRIBUTE_TYPES[type].name,
                       ATTRIBUTE_TYPES[column->type].name);
        return;
    }
    void *values = add_column(import->reader, &import->node, import->kept, column);
    for (size_t i = 0; values && i < info->count * components; i++) {
        double number = load_number(import->file->columns[found], type, i);
        const char *cause = store_number(values, column, i, number);
        if (cause) {
            reader_mistake(import->reader, &import->node,
                           "%s: row %zu of the points: %s is %.10g, which %s", import->path,
                           i / components + 1, column->name, number, cause);
            return;
        }
    }
    import_remainders(import, column->name, import->file->originals[found]);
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
    int column = find_column(import->file, name);
    if (!value.json || column < 0 || !is_all_zeros(&value))
        return;
    reader_warn(
        import->reader, &value,
        text_format("these zeros replace the column of that name in %s; to read the column, remove "
                    "them, and declare it at the top level of the scene, with \"attributes\": "
                    "{\"%s\": {\"type\": \"%s\"}}",
                    import->path, name,
                    ATTRIBUTE_TYPES[import->file->source.info.attributes[column].type].name));
}

/* A column for which the scene gives a value is left behind. */
static void import_columns(Import *import, const PointColumn *columns, bool attractors) {
    const Scene *scene = &import->reader->store->scene;
    const FrameInfo *info = &import->file->source.info;
    if (frame_find(info, "P") < 0)
        reader_mistake(import->reader, &import->node, "%s: holds no positions", import->path);
    for (; columns->name; columns++)
        if ((!columns->rival || !node_has(import->owner, columns->rival)) &&
            !is_claimed(import, columns->name))
            import_column(import, columns);
    for (size_t i = 0; attractors && i < scene->attribute_count; i++) {
        const char *name = scene->attributes[i].attribute.name;
        if (!scene->attributes[i].size && find_column(import->file, name) >= 0)
            attributes_offer_on_attractors(import->reader, &import->node, name, NULL);
    }
    const CustomAttribute *customs = attractors ? scene->attractor_attributes : scene->attributes;
    size_t count = attractors ? scene->attractor_attribute_count : scene->attribute_count;
    const Json *given = json_member(import->owner->json, "attributes");
    for (size_t i = 0; i < count; i++)
        if (!json_member(given, scene_attribute_name(&customs[i])))
            import_column(import,
                          &(PointColumn){customs[i].attribute.name, customs[i].attribute.type});
        else if (attractors)
            warn_of_hidden_column(import, customs[i].attribute.name);
}

static void read_file(Import *import, const PointColumn *columns, bool attractors) {
    Error error = {0};
    Frame *file = NULL;
    Status status = format_load(import->path, &file, NULL, &error);
    if (!reader_accept(import->reader, &import->node, status, &error))
        return;
    import->file = file;
    status = width_narrow(file, &error);
    if (status == STATUS_OK)
        status = frame_create(file->source.info.count, &import->kept, &error);
    if (reader_accept(import->reader, &import->node, status, &error))
        import_columns(import, columns, attractors);
    warn_of_narrowed_points(import->reader, &import->node, file);
    frame_destroy(file);
}

static bool lies_in_bake(Reader *reader, const char *path) {
    const char *manifest = reader_keep(reader, path_beside(path, "manifest.json"));
    FileFacts facts;
    return manifest && file_examine(manifest, &facts, &(Error){0}) == STATUS_OK &&
           facts.kind == FILE_REGULAR;
}

bool scene_points_are_baked(const Frame *points) {
    return ((const Input *)points)->from_bake;
}

const Frame *points_read(Reader *reader, const Node *owner, const char *path,
                         const PointColumn *columns, bool attractors) {
    Input *input = inputs_add(reader, path != NULL);
    if (!input)
        return NULL;
    if (path) {
        Import import = {reader, owner, node_member(owner, "file"), path};
        read_file(&import, columns, attractors);
        input->owner = import.kept;
        input->from_bake = lies_in_bake(reader, path);
    } else {
        read_lists(reader, owner, columns, &input->owner);
    }
    const float *positions = input->owner ? frame_column(input->owner, "P", ATTRIBUTE_VEC3) : NULL;
    if (!positions)
        return NULL;
    input->points = *input->owner;
    FrameInfo *info = &input->points.source.info;
    bounds_include(&info->bounds, true, positions, info->count);
    return &input->points;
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

uint64_t inputs_digest(const Input *inputs) {
    uint64_t digest = 0;
    for (; inputs; inputs = inputs->older) {
        if (!inputs->from_file)
            continue;
        uint64_t contents = inputs->clip ? inputs->clip_digest : digest_frame(inputs->owner);
        digest = digest_bytes(digest, &contents, sizeof contents);
    }
    return digest;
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
