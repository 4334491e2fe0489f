/* Tables of text, CSV and XYZ alike: their cells, and how a file is laid out. */
#pragma once

#include "formats/table.h"

/* As a delimiter: any run of spaces and tabs. */
#define CSV_SPACES ' '

typedef struct CsvRow {
    size_t count; /* TABLE_MAX_COLUMNS + 1 stands for any more */
    size_t lines; /* more than 1 if a quoted cell holds line breaks */
    bool open_quote;
    Span cells[TABLE_MAX_COLUMNS + 1]; /* trimmed, and without their quotes */
} CsvRow;

/* Takes a row off `text`, whose lines end in LF. Empty cells at its end are not counted. */
void csv_take_row(Span *text, char delimiter, CsvRow *row);

/* Takes empty lines and comments, and returns how many. With `color_first`, a line that begins like
 * #ff8000 is a row. */
size_t csv_skip_comments(Span *text, bool color_first);

typedef struct CsvLayout {
    char delimiter;
    Span data;         /* from the first row of points */
    size_t first_line; /* of `data`, from 1 */
    CsvRow header;     /* no cells if there is none */
    bool has_index;    /* the first column only numbers the rows */

    uint64_t promised;   /* the count of points on a first line of its own, or 0 */
    bool count_is_short; /* by one, which makes the first point look like a title */
    bool doubtful_title; /* the line after that count is passed over, and looks like a point */
    uint64_t void_rows;  /* of only NaN or infinity between spaces, above the first numbers */
} CsvLayout;

/* Looks past title rows and comments. `named` says that the caller has names for the columns, so
 * that any header will do. `scratch` is working space. */
Status csv_find_layout(Span text, const char *path, bool named, CsvLayout *layout, CsvRow *scratch,
                       Error *error);
