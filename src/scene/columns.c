#include "scene/columns.h"

#include "base/triple.h"
#include "frame/width.h"

#include <float.h>
#include <math.h>
#include <string.h>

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
        return "is not a finite number" CLIP_SKIP_CURE;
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

Status point_column_check(const Frame *file, const char *name, Error *error) {
    int found = clip_find_column(file, name);
    const char *its = found < 0 ? name : file->source.info.attributes[found].name;
    const Remark *fault = remarks_find(&file->remarks, REMARK_FAULT, its);
    const Remark *gaps = remarks_find(&file->remarks, REMARK_GAPS, its);
    if (found < 0 || (!fault && !gaps))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "%s%s", (fault ? fault : gaps)->message,
                     fault ? "" : CLIP_SKIP_CURE);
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

Status point_column_copy(const Frame *file, const PointColumn *column, bool extended, Frame *kept,
                         Error *error) {
    const FrameInfo *info = &file->source.info;
    int found = clip_find_column(file, column->name);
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
        for (uint64_t row = 0; row < info->count; row++) /* of a quaternion, its axis */
            triple_turn_floats_upright((float *)values + row * components);
    const char *low = extended ? width_low_name(column->name) : NULL;
    return low ? copy_remainders(file, found, low, kept, error) : STATUS_OK;
}

static Status copy_all(const PointClip *points, const Frame *file, Frame **kept, Error *error) {
    TRY(frame_create(file->source.info.count, kept, error));
    for (size_t i = 0; i < points->column_count && file->source.info.count > 0; i++) {
        const PointColumn *column = &points->columns[i];
        bool expected = frame_find(points->layout, column->name) >= 0;
        if (expected != (clip_find_column(file, column->name) >= 0))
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
    Status status = STATUS_OK;
    for (size_t i = 0; i < points->column_count && status == STATUS_OK; i++)
        status = point_column_check(mesh.vertices, points->columns[i].name, error);
    if (status == STATUS_OK && copy_all(points, mesh.vertices, frame, error) != STATUS_OK) {
        frame_destroy(*frame);
        *frame = NULL;
        status = clip_blame(points->clip, index, error);
    }
    mesh_free(&mesh);
    return status;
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
