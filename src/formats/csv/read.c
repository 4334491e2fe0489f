/* Reads CSV and XYZ. A column of text is passed over. In a column of numbers, a cell that is empty
 * or unreadable becomes NaN, with a remark that refuses whoever uses the column. */
#include "formats/csv/reader.h"

#include "base/gzip.h"
#include "base/memory.h"
#include "formats/descriptors.h"

#include <math.h>
#include <stdio.h>

/* What people and programs write where there is no value. */
static bool is_marker(Span cell) {
    static const char *const markers[] = {"NA", "N/A", "<NA>", "null",  "None",    "-",
                                          "--", "?",   "#N/A", "#NUM!", "#DIV/0!", "#VALUE!"};
    double ignored;
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (span_is_any_case(cell, markers[i]))
            return true;
    return span_not_finite(cell, &ignored);
}

static void pad(CsvColumn *column, uint64_t rows) {
    while (column->values.length < rows * sizeof(double) && !column->values.failed)
        text_append_bytes(&column->values, &(double){NAN}, sizeof(double));
}

static void tally(CsvTally *tally, double value) {
    *tally = (CsvTally){tally->sum + value, tally->magnitude + fabs(value), tally->count + 1};
}

static void add_bad_cell(CsvColumn *column, CsvPlace place) {
    column->bad = column->bad.line ? column->bad : place;
    column->counts_rows = false;
    if (span_empty(place.cell))
        column->empties++;
    else if (!column->words && is_marker(place.cell))
        column->markers++;
    else if (column->words++ == 0)
        column->word = place;
}

static void add_cell(CsvColumn *column, CsvPlace place, uint64_t row) {
    double value = column->cell;
    if (isnan(value)) {
        add_bad_cell(column, place);
        return;
    }
    column->counts_rows =
        row == 0 ? value == 0 || value == 1
                 : column->counts_rows &&
                       value == ((const double *)(void *)column->values.bytes)[0] + (double)row;
    tally(&column->all, value);
    tally(&column->section, value);
    marks_note(column, place);
    pad(column, row);
    text_append_bytes(&column->values, &value, sizeof value);
    column->counts_rows &= !column->values.failed;
}

static Status check_row(const CsvReader *reader, size_t line, Error *error) {
    const CsvRow *row = &reader->row;
    const char *path = reader->table.path;
    char delimiter = reader->layout.delimiter;
    if (row->open_quote)
        return error_set(error, STATUS_INVALID, "%s:%zu: a quote is never closed", path, line);
    if (row->count > TABLE_MAX_COLUMNS)
        return error_set(error, STATUS_INVALID, "%s:%zu: more than %d columns", path, line,
                         TABLE_MAX_COLUMNS);
    /* Between spaces there is no telling which cell is the missing one. */
    if (row->count > reader->width || (row->count < reader->width && delimiter == CSV_SPACES))
        return error_set(error, STATUS_INVALID, "%s:%zu: this row has %zu cells, and %s has %zu%s",
                         path, line, row->count,
                         reader->hints->name_count     ? "\"columns\""
                         : reader->layout.header.count ? "the header"
                                                       : "the first",
                         reader->width,
                         delimiter == ',' && !reader->hints->name_count
                             ? "; with decimal commas, put semicolons between cells"
                             : "");
    return STATUS_OK;
}

/* A row of dashes, as under a title. */
static bool is_rule(const CsvRow *row) {
    for (size_t i = 0; i < row->count; i++)
        for (const char *at = row->cells[i].at; at < row->cells[i].end; at++)
            if ((*at != '-' && *at != '=') || span_length(row->cells[i]) < 2)
                return false;
    return true;
}

static bool names_color(Span name) {
    Span whole = spelling_parse(name).whole;
    return spelling_builtin(whole) == BUILTIN_CD || span_is_any_case(whole, "hex");
}

static Status take_rows(CsvReader *reader, Error *error) {
    bool color_first = names_color(reader->columns[0].name);
    Span text = reader->layout.data, nothing = span_of_string("");
    CsvRow *row = &reader->row;
    for (size_t line = reader->layout.first_line; !span_empty(text); line += row->lines) {
        line += strays_skip_comments(reader, &text, line, color_first);
        csv_take_row(&text, reader->layout.delimiter, row);
        if (is_rule(row))
            continue;
        TRY(check_row(reader, line, error));
        for (size_t i = 0; i < reader->width; i++)
            if (i >= row->count || !span_number(row->cells[i], &reader->columns[i].cell))
                reader->columns[i].cell = NAN;
        if (strays_is_total(reader, line))
            continue;
        for (size_t i = 0; i < reader->width; i++)
            add_cell(&reader->columns[i],
                     (CsvPlace){line, i < row->count ? row->cells[i] : nothing},
                     reader->table.rows);
        reader->table.rows++;
    }
    return STATUS_OK;
}

/* The "[1" of a printed list is a damaged number, not a label. */
static bool opens_list(Span cell) {
    double ignored;
    return (span_take_prefix(&cell, "[") || span_take_prefix(&cell, "(")) &&
           span_number(span_trim(cell), &ignored);
}

static bool may_be_colors(const CsvColumn *columns, uint64_t rows, bool whole) {
    double most = 0;
    for (const CsvColumn *column = columns; column < columns + 3; column++) {
        const double *values = (const void *)column->values.bytes;
        if (column->words > 0 || (column->all.count == 0 && rows > 0) ||
            (whole && column->marked > 0))
            return false;
        for (size_t row = 0; row < column->values.length / sizeof *values; row++) {
            if (values[row] < 0)
                return false;
            most = fmax(most, values[row]);
        }
    }
    return !whole || (most > 1 && most <= UINT8_MAX);
}

/* Three more columns after the position, or in a .pts an intensity and then three. */
static void name_colors(CsvReader *reader, size_t after) {
    const char *path = reader->table.path;
    size_t first = after + (reader->width == after + 4 && gzip_has_extension(path, "pts"));
    bool wanted = reader->hints->wants_color;
    if (reader->width != first + 3 ||
        !may_be_colors(reader->columns + first, reader->table.rows, !wanted))
        return;
    for (size_t i = 0; wanted && i < 3; i++)
        reader->columns[first + i].name = span_of(&"rgb"[i], 1);
    if (!wanted)
        remarks_doubt(&reader->table.remarks, "Cd",
                      "%s: columns %zu to %zu may be a colour, and are not read as one; give the "
                      "source \"inherit\": [\"Cd\"], or a \"color\"",
                      path, first + 1, first + 3);
}

/* Without a header the position is the first three columns of numbers, which lets chemists' XYZ
 * have its element in front. */
static Status name_by_place(CsvReader *reader, Error *error) {
    size_t axis = 0, spare = reader->width - 3, after = 0;
    for (size_t i = 0; i < reader->width; i++) {
        CsvColumn *column = &reader->columns[i];
        bool is_index = i == 0 && reader->layout.has_index;
        bool is_label = column->all.count == 0 &&
                        (axis == 0 || column->words + column->markers == 0) &&
                        !opens_list(column->bad.cell);
        bool passed_over = spare > 0 && (is_index || is_label);
        spare -= passed_over;
        if (axis < 3 && !passed_over) {
            column->made_name[0] = "xyz"[axis++];
            after = i + 1;
        } else {
            snprintf(column->made_name, sizeof column->made_name, "column%u", (unsigned)i + 1);
        }
        column->name = span_of_string(column->made_name);
    }
    if (axis < 3)
        return error_set(error, STATUS_INVALID, "%s: has fewer than three columns of numbers",
                         reader->table.path);
    name_colors(reader, after);
    return STATUS_OK;
}

/* Would a simulation use this column whatever the scene declares? An id may well be a label, and a
 * lone "color" a word. */
static bool is_vital(Span name) {
    Spelling spelling = spelling_parse(name);
    int builtin = spelling_builtin(spelling.whole), vector = spelling_vector(&spelling);
    bool one_letter = span_length(spelling.whole) == 1;
    return (vector >= 0 && (vector == BUILTIN_P || !one_letter)) ||
           span_is_any_case(spelling.whole, "weight") ||
           (builtin >= 0 && BUILTIN_ATTRIBUTES[builtin].type == ATTRIBUTE_FLOAT);
}

static bool is_label(const CsvColumn *column) {
    Span name = spelling_parse(column->name).whole;
    return span_empty(name) || spelling_builtin(name) == BUILTIN_ID;
}

static bool is_passed_over(const CsvReader *reader, const CsvColumn *column) {
    uint64_t markers = reader->hints->skips_invalid ? 0 : column->markers;
    bool text = column->all.count < column->words + markers || column->all.count == 0;
    return column->bad.line && !is_vital(column->name) && (text || is_label(column));
}

static char *describe(const CsvReader *reader, const CsvColumn *column, CsvPlace place,
                      const char *cause) {
    const char *path = reader->table.path;
    if (span_empty(place.cell))
        return text_format("%s:%zu: the cell of \"%.*s\" is empty; fill it in, or remove the row",
                           path, place.line, SPAN_SHOWN(column->name));
    return text_format("%s:%zu: %.*s: \"%.*s\" %s", path, place.line, SPAN_SHOWN(column->name),
                       SPAN_SHOWN(place.cell), cause);
}

static Status judge(const CsvReader *reader, const Marks *marks, CsvColumn *column, Error *error) {
    Remark *remark = &column->remark;
    CsvPlace place;
    const char *cause = marks_judge(marks, reader->layout.delimiter, column, &place, &remark->kind);
    if (column->words > 0 || (column->bad.line && !(cause && remark->kind == REMARK_FAULT))) {
        place = column->words > 0 && reader->hints->skips_invalid ? column->word : column->bad;
        remark->kind =
            column->words > 0 || column->empties == reader->table.rows ? REMARK_FAULT : REMARK_GAPS;
        cause = "is not a number";
    }
    if (!cause)
        return STATUS_OK;
    remark->vital = is_vital(column->name);
    remark->line = place.line;
    remark->message = describe(reader, column, place, cause);
    return remark->message ? STATUS_OK : error_memory(error);
}

static void doubt_text(CsvReader *reader, const CsvColumn *column, Span name) {
    char attribute[FRAME_NAME_CAPACITY];
    snprintf(attribute, sizeof attribute, "%.*s",
             (int)size_min(span_length(name), sizeof attribute), name.at);
    CsvPlace place = column->word.line ? column->word : column->bad;
    remarks_doubt(&reader->table.remarks, attribute,
                  "%s:%zu: the column \"%.*s\" is passed over as text, for cells such as \"%.*s\"; "
                  "write plain numbers in it, or rename it",
                  reader->table.path, place.line, SPAN_SHOWN(column->name), SPAN_SHOWN(place.cell));
}

/* Under each name by which a scene might ask for it. */
static void pass_over(CsvReader *reader, const CsvColumn *column) {
    Spelling spelling = spelling_parse(column->name);
    int builtin = spelling_builtin(spelling.whole);
    if (is_label(column))
        return;
    doubt_text(reader, column, spelling.whole);
    if (builtin == BUILTIN_CD || spelling_vector(&spelling) == BUILTIN_CD)
        doubt_text(reader, column, span_of_string("Cd"));
    else if (spelling.alphabet == ALPHABET_AXES && spelling.stem.end + 1 < spelling.whole.end)
        doubt_text(reader, column, spelling.stem);
}

static Status fill_table(CsvReader *reader, Error *error) {
    CsvColumn *end = reader->columns + reader->width;
    Marks marks = {0};
    for (const CsvColumn *column = reader->columns; column < end; column++) {
        Spelling spelling = spelling_parse(column->name);
        if (!is_passed_over(reader, column))
            marks_include(&marks, column, spelling_vector(&spelling) == BUILTIN_P);
    }
    for (CsvColumn *column = reader->columns; column < end; column++) {
        if (is_passed_over(reader, column)) {
            pass_over(reader, column);
            continue;
        }
        pad(column, reader->table.rows);
        TRY(text_check(&column->values, error));
        TRY(judge(reader, &marks, column, error));
        table_add(&reader->table,
                  (TableColumn){column->name, column->values.bytes, sizeof(double), SCALAR_DOUBLE,
                                .remark = column->remark.message ? &column->remark : NULL});
    }
    return STATUS_OK;
}

static size_t measure_first_row(CsvReader *reader) {
    Span text = reader->layout.data;
    do {
        csv_skip_comments(&text, false);
        csv_take_row(&text, reader->layout.delimiter, &reader->row);
    } while (is_rule(&reader->row) && !span_empty(text));
    return size_min(size_max(reader->row.count, 3), TABLE_MAX_COLUMNS);
}

static Status make_columns(CsvReader *reader, Error *error) {
    const CsvRow *header = &reader->layout.header;
    const TableHints *hints = reader->hints;
    if (header->count > TABLE_MAX_COLUMNS)
        return error_set(error, STATUS_INVALID, "%s: more than %d columns", reader->table.path,
                         TABLE_MAX_COLUMNS);
    if (header->count == 0)
        strays_skip_numbered_header(reader);
    size_t width = hints->name_count ? hints->name_count
                   : header->count   ? header->count
                                     : measure_first_row(reader);
    reader->columns = memory_allocate(width, sizeof *reader->columns);
    if (!reader->columns)
        return error_memory(error);
    reader->width = width;
    for (size_t i = 0; i < width; i++)
        reader->columns[i].name = hints->name_count ? span_of_string(hints->names[i])
                                  : header->count   ? header->cells[i]
                                                    : span_of_string("");
    return STATUS_OK;
}

static Status read_all(CsvReader *reader, Span text, Frame **frame, Error *error) {
    bool named = reader->hints->name_count > 0;
    TRY(csv_find_layout(text, reader->table.path, named, &reader->layout, &reader->row, error));
    TRY(make_columns(reader, error));
    TRY(take_rows(reader, error));
    /* Nobody comments out every row. */
    if (reader->table.rows == 0 && reader->marked.count > 1 &&
        reader->numbered_names == reader->marked.count) {
        reader->takes_marked_rows = true;
        reader->marked.count = 0;
        TRY(take_rows(reader, error));
    }
    strays_scan_head(reader, text);
    if (reader->layout.header.count == 0 && !named)
        TRY(name_by_place(reader, error));
    strays_conclude(reader);
    TRY(fill_table(reader, error));
    return table_finish(&reader->table, frame, error);
}

static Status read_table(const char *bytes, size_t size, const char *path, const TableHints *hints,
                         Frame **frame, Error *error) {
    CsvReader *reader = memory_allocate(1, sizeof *reader);
    if (!reader)
        return error_memory(error);
    reader->hints = hints;
    reader->table.path = path;
    reader->table.untyped = true;
    Status status = read_all(reader, span_of(bytes, size), frame, error);
    for (size_t i = 0; i < reader->width; i++) {
        text_free(&reader->columns[i].values);
        memory_free(reader->columns[i].remark.message);
    }
    table_free(&reader->table);
    memory_free(reader->columns);
    memory_free(reader);
    return status;
}

static Status read_csv(const char *bytes, size_t size, const char *path, Frame **frame,
                       Error *error) {
    return read_table(bytes, size, path, &(TableHints){0}, frame, error);
}

const Format FORMAT_CSV = {.name = "csv", .read = read_csv, .read_table = read_table};
const Format FORMAT_XYZ = {.name = "xyz", .read = read_csv, .read_table = read_table};
