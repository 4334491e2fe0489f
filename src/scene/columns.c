#include "scene/columns.h"

#include "frame/width.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <strings.h>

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
int point_column_find(const Frame *file, const char *name) {
    int found = find_in_any_case(&file->source.info, name);
    for (size_t i = 0; found < 0 && i < BUILTIN_COUNT; i++)
        if (strcasecmp(file->spellings[i], name) == 0 && attribute_find_builtin(name) < 0)
            found = frame_find(&file->source.info, BUILTIN_ATTRIBUTES[i].name);
    return found;
}

static Status copy_remainders(const Frame *file, int found, const char *name, Frame *kept,
                              Error *error) {
    const double *originals = file->originals[found];
    void *lows;
    TRY(frame_add(kept, name, ATTRIBUTE_VEC3, &lows, error));
    for (size_t i = 0; originals && i < 3 * file->source.info.count; i++)
        ((float *)lows)[i] = width_remainder(originals[i]);
    return STATUS_OK;
}

/* (x, y, z) becomes (x, z, -y), also as the axis of a quaternion. */
static void turn_upright(float *values, size_t components, uint64_t rows) {
    for (size_t at = 1; at < components * rows; at += components) {
        float depth = 0 - values[at];
        values[at] = values[at + 1];
        values[at + 1] = depth;
    }
}

Status point_column_copy(const Frame *file, const PointColumn *column, bool extended, Frame *kept,
                         Error *error) {
    const FrameInfo *info = &file->source.info;
    int found = point_column_find(file, column->name);
    if (found < 0)
        return STATUS_OK;
    AttributeType type = info->attributes[found].type;
    size_t components = ATTRIBUTE_TYPES[type].components;
    if (components != ATTRIBUTE_TYPES[column->type].components)
        return error_set(error, STATUS_INVALID, "%s has the type %s there, but %s here",
                         column->name, ATTRIBUTE_TYPES[type].name,
                         ATTRIBUTE_TYPES[column->type].name);
    void *values;
    TRY(frame_add(kept, column->name, column->type, &values, error));
    for (size_t i = 0; i < info->count * components; i++) {
        double number = load_number(file->columns[found], type, i);
        const char *cause = store_number(values, column, i, number);
        if (cause)
            return error_set(error, STATUS_INVALID, "row %zu of the points: %s is %.10g, which %s",
                             i / components + 1, column->name, number, cause);
    }
    if (column->role && file->z_up[found])
        turn_upright(values, components, info->count);
    const char *low = extended ? width_low_name(column->name) : NULL;
    return low ? copy_remainders(file, found, low, kept, error) : STATUS_OK;
}

static Status copy_all(const PointClip *points, const Frame *file, Frame **kept, Error *error) {
    TRY(frame_create(file->source.info.count, kept, error));
    for (size_t i = 0; i < points->column_count && file->source.info.count > 0; i++) {
        const PointColumn *column = &points->columns[i];
        bool expected = frame_find(points->layout, column->name) >= 0;
        if (expected != (point_column_find(file, column->name) >= 0))
            return error_set(error, STATUS_INVALID,
                             "%s \"%s\", unlike the samples before it; give them all the same "
                             "columns",
                             expected ? "lacks" : "has", column->name);
        TRY(point_column_copy(file, column, points->extended, *kept, error));
    }
    return STATUS_OK;
}

Status point_clip_read(const PointClip *points, size_t index, Frame **frame, Error *error) {
    Mesh mesh;
    *frame = NULL;
    TRY(clip_read(points->clip, index, &mesh, error));
    Status status = copy_all(points, mesh.vertices, frame, error);
    mesh_free(&mesh);
    if (status == STATUS_OK)
        return STATUS_OK;
    frame_destroy(*frame);
    *frame = NULL;
    return clip_blame(points->clip, index, error);
}

static Status check_sample(void *context, size_t index, Error *error) {
    Frame *frame;
    Status status = point_clip_read(context, index, &frame, error);
    frame_destroy(frame);
    return status;
}

Status point_clip_check(const PointClip *points, Error *error) {
    PointClip copy = *points;
    return clip_visit(points->clip, 0, check_sample, &copy, error);
}
