/* Where every reader ends: columns of numbers as the file has them, made into a Frame with
 * Lodestone's names, types and meanings. */
#pragma once

#include "formats/scalar.h"
#include "formats/spelling.h"

enum {
    TABLE_MAX_COLUMNS = 16384
};

/* One number a row. The name and the data are borrowed. */
typedef struct TableColumn {
    Span name;
    const char *data;
    size_t stride;
    Scalar stored;
    Scalar declared; /* what the file calls numbers that were parsed from text; else zero */

    unsigned components;  /* of the vector that it is part of; see table_add_vector */
    AttributeRole role;   /* of that vector, in our own files */
    const Remark *remark; /* null, or borrowed; it is passed on under the attribute's name */
} TableColumn;

/* Start from {.path, .rows}. Failure to add is sticky, and reported by table_finish. */
typedef struct Table {
    const char *path;
    uint64_t rows;
    bool literal; /* the names are Lodestone's already, so none is an alias or a component */
    bool untyped; /* the file is text that does not say how wide its numbers are */
    TableColumn *columns;
    size_t count, capacity;
    Remarks remarks;
    bool too_wide, failed;
} Table;

void table_add(Table *table, TableColumn column);

/* Adds `components` columns, `step` bytes apart. No attribute has over four, so more add none. */
void table_add_vector(Table *table, TableColumn first, uint64_t components, size_t step);

/* Makes the frame, with its bounds. Attributes that it has no room for go to its `spare`. On
 * failure `*frame` is null. */
Status table_finish(const Table *table, Frame **frame, Error *error);

void table_free(Table *table);

/* The columns that make one attribute. */
typedef struct ColumnGroup {
    Span name;   /* as the file has it; empty for x, y, z */
    int builtin; /* or -1 */
    unsigned count;
    const TableColumn *members[4];
} ColumnGroup;

/* Sorts the columns into `groups`, which has room for one a column, in the file's order. No two
 * groups are the same built-in attribute. */
Status table_group(const Table *table, ColumnGroup *groups, size_t *count, Error *error);
