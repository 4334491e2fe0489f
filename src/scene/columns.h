/* The columns that sources and attractors take from files of points. */
#pragma once

#include "scene/keys.h"

typedef struct PointColumn {
    const char *name; /* null at the end of a table */
    AttributeType type;
    const char *list;  /* the key that gives it inline, or null */
    const char *rival; /* the key that gives one value in its place, or null */
    const Limit *limit;
    AttributeRole role;
} PointColumn;

/* Refuses a column in which the file's reader found bad cells, and names their place. */
Status point_column_check(const Frame *file, const char *name, Error *error);

/* Adds to `kept` the file's column, if it has one, checked and in the column's type. `extended`
 * adds the low parts of P and v. `kept` may have more rows than the file. The caller adds the
 * file's name to a failure. */
Status point_column_copy(const Frame *file, const PointColumn *column, bool extended, Frame *kept,
                         Error *error);

/* Points that change with time. Each sample that is not empty has the same of the columns. */
struct PointClip {
    const Clip *clip;
    const PointColumn *columns;
    size_t column_count;
    const FrameInfo *layout; /* of what they give */
    bool extended;
};

/* Checks every sample. */
Status point_clip_check(const PointClip *points, Error *error);

/* A sample's columns, as a group's `points` has them; an empty sample may have none. */
Status point_clip_read(const PointClip *points, size_t index, Frame **frame, Error *error);
