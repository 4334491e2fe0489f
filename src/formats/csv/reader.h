/* What the parts of the reader of text tables share. */
#pragma once

#include "formats/csv/csv.h"
#include "formats/formats.h"

typedef struct CsvPlace {
    size_t line; /* 0 for none */
    Span cell;
} CsvPlace;

/* Of the numbers in some rows. */
typedef struct CsvTally {
    double sum, magnitude;
    uint64_t count;
} CsvTally;

typedef struct CsvColumn {
    Span name;
    char made_name[16];
    Text values;                      /* doubles, NaN where a cell has none; empty until one has */
    uint64_t words, empties, markers; /* a marker is a word such as NA or nan */
    CsvTally all, section;            /* a section ends at a subtotal */
    CsvPlace bad, word;               /* the first cell that is no number; the first word */
    double cell;                      /* in the row at hand, or NaN */
    bool counts_rows;                 /* it goes up by 1 from 0 or 1 */
    Remark remark;                    /* it owns the message, which is null for none */

    /* marks.c */
    CsvPlace point, comma;       /* the first with each */
    bool sure_point, sure_comma; /* one of them cannot be a thousands separator */
    uint64_t marked;             /* cells with either */
} CsvColumn;

/* The first of some lines, and their number. */
typedef struct CsvLines {
    size_t first, count;
    Span text;
} CsvLines;

typedef struct CsvReader {
    const TableHints *hints;
    CsvLayout layout;
    CsvRow row;
    Table table;
    size_t width;
    CsvColumn *columns;

    /* strays.c */
    bool takes_marked_rows; /* those that begin like comments */
    size_t numbered_names;  /* of those, the ones that begin like "#12" */
    CsvLines marked, totals, doubtful_totals;
    bool has_earlier_label; /* a word such as "total" is an ordinary value in this table */
} CsvReader;

/* marks.c. Decimal points and commas, and thousands separators. */
void marks_note(CsvColumn *column, CsvPlace place);

/* Of all the columns that are read as numbers. */
typedef struct Marks {
    bool points, commas, sure_point, sure_comma, some_unmarked;
} Marks;

void marks_include(Marks *marks, const CsvColumn *column, bool is_position);

/* Null, or the rest of a sentence about `*place`. */
const char *marks_judge(const Marks *marks, char delimiter, const CsvColumn *column,
                        CsvPlace *place, RemarkKind *kind);

/* strays.c. Lines that may or may not be points. What is left out, or kept in doubt, is remarked.
 */

/* Takes the empty lines and comments at the front of `text`, and returns how many. */
size_t strays_skip_comments(CsvReader *reader, Span *text, size_t line, bool color_first);

/* Looks for rows among the comments above the data. */
void strays_scan_head(CsvReader *reader, Span text);

/* Is the row at hand, whose numbers are in the columns' `cell`, a sum or a mean of those above? */
bool strays_is_total(CsvReader *reader, size_t line);

/* Takes a first row 0,1,2... off the data if it is pandas' header. */
void strays_skip_numbered_header(CsvReader *reader);

void strays_conclude(CsvReader *reader);
