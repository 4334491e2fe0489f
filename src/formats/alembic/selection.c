#include "formats/alembic/selection.h"

#include "base/suggest.h"

#include <stdlib.h>

enum {
    MOST_LISTED = 20,
    MOST_TIMES_MERGED = 16 * ALEMBIC_MAX_TIMES, /* samplings may have most of theirs in common */
};

static const struct {
    SchemaKind schema;
    const char *noun;
} KINDS[] = {
    [CLIP_MESH] = {SCHEMA_MESH, "mesh"},
    [CLIP_POINTS] = {SCHEMA_POINTS, "points"},
    [CLIP_CURVES] = {SCHEMA_CURVES, "curves"},
};

/* Slashes at either end are optional. SIZE_MAX if there is none. */
static size_t find_object(const ObjectList *objects, const char *path) {
    Span wanted = span_of_string(path);
    span_take_prefix(&wanted, "/");
    wanted.end -= !span_empty(wanted) && wanted.end[-1] == '/';
    for (size_t i = 0; i < objects->count; i++)
        if (span_is(wanted, text_skip_prefix(objects->items[i].path, "/")))
            return i;
    return SIZE_MAX;
}

/* The nearest whole path, or else that of the object with the nearest name. */
static const char *suggest_path(const ObjectList *objects, const char *path) {
    const char *slash = strrchr(path, '/'), *named = NULL;
    Suggestion whole = {.word = path}, name = {.word = slash ? slash + 1 : path};
    for (const AlembicObject *object = objects->items + 1; object < objects->items + objects->count;
         object++) {
        suggest_offer(&whole, object->path);
        suggest_offer(&name, object->name);
        named = name.best == object->name ? object->path : named;
    }
    return whole.best && (!named || whole.distance <= name.distance + 1) ? whole.best : named;
}

static void list_contents(const ObjectList *objects, Text *text) {
    size_t count = 0;
    for (size_t i = 0; i < objects->count; i++) {
        const Schema *schema = objects->items[i].schema;
        if ((schema->geometry || schema->kind == SCHEMA_OTHER) && count++ < MOST_LISTED)
            text_printf(text, "%s%s (%s)", count == 1 ? "the file holds " : ", ",
                        objects->items[i].path, schema->kind_name);
    }
    if (count > MOST_LISTED)
        text_printf(text, " and %zu more, which `lodestone info` lists", count - MOST_LISTED);
    if (count == 0)
        text_append(text, "the file holds no geometry at all; export it again");
}

static Status refuse_path(const AlembicSelection *selection, const char *path, size_t found,
                          Error *error) {
    const ObjectList *objects = &selection->archive->objects;
    const char *noun = KINDS[selection->kind].noun;
    const char *suggestion = found == SIZE_MAX ? suggest_path(objects, path) : NULL;
    Text text = {0};
    if (found == SIZE_MAX)
        text_printf(&text, "has no object \"%s\"; ", path);
    else if (found > 0)
        text_printf(&text, "has no %s at or below \"%s\"; ", noun, path);
    else
        text_printf(&text, "has no %s; ", noun);
    list_contents(objects, &text);
    if (suggestion)
        text_printf(&text, "; did you mean \"%s\"?", suggestion);
    Status status = text.failed ? error_memory(error)
                                : error_set(error, STATUS_INVALID, "%s: %s",
                                            selection->archive->path, text_string(&text));
    text_free(&text);
    return status;
}

static bool holds_kind(const ObjectList *objects, size_t top, SchemaKind kind) {
    for (size_t i = top; i < objects->items[top].end; i++)
        if (objects->items[i].schema->kind == kind)
            return true;
    return false;
}

static Status mark_path(const AlembicSelection *selection, const char *path, bool *marks,
                        Error *error) {
    const Alembic *archive = selection->archive;
    const ObjectList *objects = &archive->objects;
    size_t top = find_object(objects, path);
    SchemaKind kind = KINDS[selection->kind].schema;
    if (top != SIZE_MAX && kind == SCHEMA_POINTS && !holds_kind(objects, top, kind))
        kind = SCHEMA_MESH;
    if (top == SIZE_MAX || !holds_kind(objects, top, kind))
        return refuse_path(selection, path, top, error);
    bool any = false;
    for (size_t i = top; i < objects->items[top].end; i++) {
        bool taken = objects->items[i].schema->kind == kind && !objects->items[i].always_hidden;
        marks[i] |= taken;
        any |= taken;
    }
    if (any)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s: what \"%s\" holds is hidden at all times; make it visible, in renders "
                     "too, and export it again",
                     archive->path, path);
}

static Status choose_objects(AlembicSelection *selection, const char *const *paths,
                             size_t path_count, bool *marks, Error *error) {
    const ObjectList *objects = &selection->archive->objects;
    for (size_t i = 0; i < size_max(path_count, 1); i++)
        TRY(mark_path(selection, path_count > 0 ? paths[i] : "/", marks, error));
    selection->objects = memory_allocate(objects->count, sizeof(size_t));
    if (!selection->objects)
        return error_memory(error);
    for (size_t i = 0; i < objects->count; i++)
        if (marks[i])
            selection->objects[selection->object_count++] = i;
    return STATUS_OK;
}

/* The first object to have an attribute sets its width. Whole numbers give way to floats. */
static Status merge_param(AlembicSelection *selection, const Schema *schema, const Param *param,
                          Error *error) {
    bool at_corners =
        schema->kind == SCHEMA_MESH && (param->scope == SCOPE_CORNER || param->scope == SCOPE_PART);
    if (at_corners && selection->kind != CLIP_MESH)
        return STATUS_OK;
    size_t i = 0;
    while (i < selection->attribute_count &&
           strcmp(selection->attributes[i].attribute.name, param->attribute.name) != 0)
        i++;
    if (i == COUNT_OF(selection->attributes))
        return error_set(error, STATUS_INVALID,
                         "%s: these objects have more than %d attributes between them; pick fewer "
                         "with \"path\"",
                         selection->archive->path, FRAME_MAX_ATTRIBUTES);
    SelectedAttribute *merged = &selection->attributes[i];
    if (i == selection->attribute_count)
        selection->attributes[selection->attribute_count++].attribute = param->attribute;
    if (ATTRIBUTE_TYPES[merged->attribute.type].integer && param->attribute.type == ATTRIBUTE_FLOAT)
        merged->attribute.type = ATTRIBUTE_FLOAT;
    /* A mesh without normals gets those of its faces. */
    merged->at_corners |=
        at_corners || (selection->kind == CLIP_MESH && strcmp(param->attribute.name, "N") == 0);
    return STATUS_OK;
}

static Status merge_attributes(AlembicSelection *selection, Error *error) {
    for (size_t i = 0; i < selection->object_count; i++) {
        const Schema *schema = selection->archive->objects.items[selection->objects[i]].schema;
        for (size_t j = 0; j < schema->geometry->param_count; j++)
            TRY(merge_param(selection, schema, &schema->geometry->params[j], error));
    }
    return STATUS_OK;
}

static Status find_knotless(AlembicSelection *selection, Error *error) {
    const Alembic *archive = selection->archive;
    FileReader *file = archive->catalog.file;
    for (size_t i = 0; i < selection->object_count && !selection->knotless; i++) {
        const AlembicObject *object = &archive->objects.items[selection->objects[i]];
        const Property *structure = object->schema->geometry->structure;
        uint64_t orders, knots;
        if (property_count(file, &structure[STRUCTURE_ORDERS], 0, &orders, error) != STATUS_OK ||
            property_count(file, &structure[STRUCTURE_KNOTS], 0, &knots, error) != STATUS_OK)
            return archive_blame(archive, selection->objects[i], error);
        selection->knotless = orders > 0 && knots == 0 ? object->path : NULL;
    }
    return STATUS_OK;
}

/* For each of the file's samplings, the most samples of any property that changes. */
typedef struct SamplingUse {
    const Sampling *samplings;
    uint32_t *counts;
} SamplingUse;

static void note_use(void *context, const Property *property) {
    SamplingUse *use = context;
    if (!property_changes(property))
        return;
    uint32_t *count = &use->counts[property->sampling - use->samplings];
    *count = (uint32_t)size_max(*count, property->sample_count);
}

static int compare_times(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static Status refuse_times(const AlembicSelection *selection, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s: these objects have more than %d samples; export fewer frames",
                     selection->archive->path, ALEMBIC_MAX_TIMES);
}

static Status merge_times(AlembicSelection *selection, SamplingUse use, Error *error) {
    size_t sampling_count = selection->archive->catalog.sampling_count, count = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < sampling_count; i++)
        total += use.counts[i] > ALEMBIC_MAX_TIMES ? UINT32_MAX : use.counts[i];
    if (total > MOST_TIMES_MERGED)
        return refuse_times(selection, error);
    double *times = selection->times = memory_allocate(total + 1, sizeof(double));
    if (!times)
        return error_memory(error);
    for (size_t i = 0; i < sampling_count; i++)
        for (uint32_t sample = 0; sample < use.counts[i]; sample++)
            times[count++] = sampling_time(&use.samplings[i], sample);
    qsort(times, count, sizeof *times, compare_times);
    selection->time_count = 1;
    for (size_t i = 1; i < count; i++)
        if (times[i] > times[selection->time_count - 1] + TIME_TOLERANCE)
            times[selection->time_count++] = times[i];
    return selection->time_count > ALEMBIC_MAX_TIMES ? refuse_times(selection, error) : STATUS_OK;
}

/* Spreads the marks to all that is above the objects. */
static Status find_times(AlembicSelection *selection, bool *marks, Error *error) {
    const Alembic *archive = selection->archive;
    SamplingUse use = {archive->catalog.samplings,
                       memory_allocate(archive->catalog.sampling_count, sizeof(uint32_t))};
    if (!use.counts)
        return error_memory(error);
    for (size_t i = archive->objects.count - 1; i > 0; i--) {
        if (marks[i]) {
            marks[archive->objects.items[i].parent] = true;
            schema_visit(archive->objects.items[i].schema, note_use, &use);
        }
    }
    Status status = merge_times(selection, use, error);
    memory_free(use.counts);
    return status;
}

static Status fill_selection(AlembicSelection *selection, const char *const *paths,
                             size_t path_count, bool *marks, Error *error) {
    TRY(choose_objects(selection, paths, path_count, marks, error));
    TRY(merge_attributes(selection, error));
    TRY(find_knotless(selection, error));
    return find_times(selection, marks, error);
}

Status alembic_select(const Alembic *archive, ClipKind kind, const char *const *paths,
                      size_t path_count, AlembicSelection **selection, Error *error) {
    *selection = memory_allocate(1, sizeof **selection);
    if (!*selection)
        return error_memory(error);
    (*selection)->archive = archive;
    (*selection)->kind = kind;
    bool *marks = memory_allocate(archive->objects.count, sizeof *marks);
    Status status =
        marks ? fill_selection(*selection, paths, path_count, marks, error) : error_memory(error);
    memory_free(marks);
    if (status != STATUS_OK) {
        alembic_deselect(*selection);
        *selection = NULL;
    }
    return status;
}

void alembic_deselect(AlembicSelection *selection) {
    if (!selection)
        return;
    memory_free(selection->objects);
    memory_free(selection->times);
    memory_free(selection);
}

const char *alembic_knotless(const AlembicSelection *selection) {
    return selection->knotless;
}

const double *alembic_times(const AlembicSelection *selection, size_t *count) {
    *count = selection->time_count;
    return selection->times;
}
