/* Lines of a table that may or may not be points. One is left out only on strong evidence, and
 * either way the user is told. */
#include "base/memory.h"
#include "formats/csv/reader.h"

#include <inttypes.h>
#include <math.h>

enum {
    LEAST_ROWS_TO_GUESS = 5 /* fewer fit a pattern by chance */
};

static const double SHOWN_PRECISION = 0.005, FULL_PRECISION = 1e-6;

static void note(CsvLines *lines, size_t line, Span text) {
    if (lines->count++ == 0)
        *lines = (CsvLines){line, 1, text};
}

/* "#1,2,3,4" under "name,x,y,z". A space after the mark, or a mark before a position, makes it a
 * row that someone has commented out. */
static bool is_marked_row(CsvReader *reader, Span line) {
    Span rest = line;
    if (!span_take_prefix(&rest, "#") && !span_take_prefix(&rest, "%") &&
        !span_take_prefix(&rest, "//"))
        return false;
    if (span_empty(rest) || span_trim(rest).at != rest.at || reader->width <= 3)
        return false;
    Spelling first = spelling_parse(reader->columns[0].name);
    if (span_empty(first.whole) ? reader->columns[0].all.count > 0 && !reader->layout.header.count
                                : spelling_vector(&first) >= 0)
        return false;
    CsvRow *row = &reader->row;
    csv_take_row(&line, reader->layout.delimiter, row);
    size_t numbers = 0;
    double ignored;
    for (size_t i = 1; i < row->count; i++)
        numbers += span_number(row->cells[i], &ignored);
    return numbers >= 3 && row->count <= reader->width;
}

size_t strays_skip_comments(CsvReader *reader, Span *text, size_t line, bool color_first) {
    Span skipped = *text;
    size_t count = csv_skip_comments(text, color_first);
    for (size_t i = 0; i < count; i++) {
        Span before = skipped, comment = span_trim(span_take_line(&skipped));
        if (!is_marked_row(reader, comment))
            continue;
        if (reader->takes_marked_rows) {
            *text = before;
            return i;
        }
        note(&reader->marked, line + i, comment);
        Span name = reader->row.cells[0];
        reader->numbered_names += span_take_prefix(&name, "#") && span_count(name, &(uint64_t){0});
    }
    return count;
}

void strays_scan_head(CsvReader *reader, Span text) {
    text.end = reader->layout.data.at;
    for (size_t line = 1; !span_empty(text) && !reader->layout.header.count; line++) {
        Span comment = span_trim(span_take_line(&text));
        if (is_marked_row(reader, comment))
            note(&reader->marked, line, comment);
    }
}

/* What a label says that its row holds. */
typedef enum StrayKind {
    STRAY_NONE,
    STRAY_SUMS,
    STRAY_MEANS,
    STRAY_OTHER,
} StrayKind;

static StrayKind read_label(Span cell) {
    static const char *const words[][20] = {
        [STRAY_SUMS] = {"total", "totals", "subtotal", "sum", "summe", "gesamt", "ergebnis",
                        "gesamtergebnis", "somme", "totale", "totaal", "suma", "soma", "Итого",
                        "合计", "总计", "合計"},
        [STRAY_MEANS] = {"average", "avg", "mean", "mittelwert", "moyenne"},
        [STRAY_OTHER] = {"median", "min", "max", "minimum", "maximum", "std", "count"},
    };
    cell.end -= !span_empty(cell) && cell.end[-1] == ':';
    for (StrayKind kind = STRAY_SUMS; kind <= STRAY_OTHER; kind++)
        for (const char *const *word = words[kind]; *word; word++)
            if (!span_empty(cell) && (*cell.at | 0x20) == (**word | 0x20) &&
                span_is_any_case(cell, *word))
                return kind;
    /* As in "Grand Total", and a spreadsheet's "North Total". */
    bool ends_so = span_length(cell) > 6 && span_is_any_case(span_of(cell.end - 6, 6), " total");
    return ends_so ? STRAY_SUMS : STRAY_NONE;
}

static bool sums_up(double value, const CsvTally *tally, StrayKind kind, double precision) {
    double sum = kind == STRAY_MEANS ? value * (double)tally->count : value;
    return tally->count > 0 && kind != STRAY_OTHER &&
           fabs(sum - tally->sum) <= precision * tally->magnitude;
}

static StrayKind find_label(const CsvReader *reader, Span *label) {
    StrayKind kind = STRAY_NONE;
    for (size_t i = 0; !kind && i < size_min(reader->row.count, reader->width); i++) {
        kind = isnan(reader->columns[i].cell) ? read_label(reader->row.cells[i]) : STRAY_NONE;
        *label = reader->row.cells[kind ? i : 0];
    }
    return kind;
}

static bool is_bare_total(const CsvReader *reader) {
    size_t sums = 0;
    for (const CsvColumn *column = reader->columns; column < reader->columns + reader->width;
         column++) {
        if (!isnan(column->cell) &&
            !sums_up(column->cell, &column->all, STRAY_SUMS, FULL_PRECISION))
            return false;
        sums += fabs(column->cell) > 0;
    }
    return sums >= 3 && reader->table.rows >= LEAST_ROWS_TO_GUESS;
}

static bool is_labelled_total(const CsvReader *reader, StrayKind kind) {
    size_t numbers = 0, sums = 0;
    for (const CsvColumn *column = reader->columns; column < reader->columns + reader->width;
         column++) {
        numbers += !isnan(column->cell);
        sums += sums_up(column->cell, &column->all, kind, SHOWN_PRECISION) ||
                sums_up(column->cell, &column->section, kind, SHOWN_PRECISION);
    }
    return reader->table.rows > 0 && kind != STRAY_OTHER && (numbers < 3 || sums == numbers);
}

bool strays_is_total(CsvReader *reader, size_t line) {
    Span label = {0};
    StrayKind kind = find_label(reader, &label);
    if (kind && !reader->has_earlier_label && is_labelled_total(reader, kind)) {
        note(&reader->totals, line, label);
        for (size_t i = 0; i < reader->width; i++)
            reader->columns[i].section = (CsvTally){0};
        return true;
    }
    if (kind || is_bare_total(reader)) {
        reader->has_earlier_label |= reader->table.rows == 0;
        note(&reader->doubtful_totals, line, label);
    } else {
        reader->has_earlier_label |= reader->doubtful_totals.count > 1;
        reader->doubtful_totals.count = 0;
    }
    return false;
}

static bool is_number_of_column(Span cell, uint64_t column) {
    uint64_t number;
    return span_count(cell, &number) && number == column;
}

/* pandas writes no float without a mark or an exponent. */
static bool is_all_floats(CsvReader *reader, Span text) {
    CsvRow *row = &reader->row;
    size_t cells = 0;
    uint64_t ignored;
    while (!span_empty(text)) {
        csv_take_row(&text, reader->layout.delimiter, row);
        for (size_t i = 0; i < size_min(row->count, 3); i++, cells++) {
            span_take_prefix(&row->cells[i], "-");
            if (span_count(row->cells[i], &ignored))
                return false;
        }
    }
    return cells > 0;
}

void strays_skip_numbered_header(CsvReader *reader) {
    CsvLayout *layout = &reader->layout;
    CsvRow *row = &reader->row;
    Span rest = layout->data, line = span_take_line(&(Span){rest.at, rest.end});
    csv_take_row(&rest, layout->delimiter, row);
    size_t index = row->count > 0 && span_empty(row->cells[0]); /* the rows' numbers have no name */
    for (size_t i = index; i < row->count; i++)
        if (!is_number_of_column(row->cells[i], i - index))
            return;
    if (row->count < index + 3 || span_empty(span_trim(rest)))
        return;
    Remarks *remarks = &reader->table.remarks;
    bool header = index || is_all_floats(reader, rest);
    if (!index && !(header && reader->hints->name_count > 0))
        remarks_doubt(remarks, NULL,
                      header
                          ? "%s:%zu: \"%.*s\" is taken for a header, as pandas writes one; name "
                            "the columns x, y and z in its place, or above it if it is a point"
                          : "%s:%zu: \"%.*s\" is taken for a point, but may be a header, as pandas "
                            "writes one; name the columns x, y and z above it, or in its place",
                      reader->table.path, layout->first_line, SPAN_SHOWN(line));
    if (!header)
        return;
    remarks->corrected = true;
    layout->has_index = index;
    layout->data = rest;
    layout->first_line++;
}

static void remark_on(CsvReader *reader, const CsvLines *lines, const char *one,
                      const char *several) {
    if (lines->count == 1)
        remarks_doubt(&reader->table.remarks, NULL, "%s:%zu: the row \"%.*s\" %s",
                      reader->table.path, lines->first, SPAN_SHOWN(lines->text), one);
    else if (lines->count > 1)
        remarks_doubt(&reader->table.remarks, NULL, "%s:%zu: the row \"%.*s\" and %zu more %s",
                      reader->table.path, lines->first, SPAN_SHOWN(lines->text), lines->count - 1,
                      several);
}

static void doubt_count(CsvReader *reader) {
    const CsvLayout *layout = &reader->layout;
    if (layout->promised > 0 && layout->promised != reader->table.rows + layout->void_rows)
        remarks_doubt(&reader->table.remarks, NULL,
                      "%s:1: promises %" PRIu64 " points, and the %" PRIu64
                      " that follow are read; correct or remove that line",
                      reader->table.path, layout->promised, reader->table.rows);
    if (layout->doubtful_title)
        remarks_doubt(
            &reader->table.remarks, NULL,
            "%s:2: this line is taken for a title, since the count above leaves it out; if "
            "it is a point, correct the count",
            reader->table.path);
    if (layout->void_rows > 0 && !layout->header.count && !reader->hints->skips_invalid)
        remarks_doubt(&reader->table.remarks, NULL,
                      "%s: the rows of NaN or infinity at its start are left out; remove them",
                      reader->table.path);
}

static void doubt_index(CsvReader *reader) {
    const CsvColumn *first = reader->columns;
    if (!reader->layout.header.count && !reader->hints->name_count && span_is(first->name, "x") &&
        reader->width > 3 && first->counts_rows && first->marked == 0 && reader->table.rows >= 3)
        remarks_doubt(&reader->table.remarks, NULL,
                      "%s: the first column is taken for x, but may only number the rows; name the "
                      "columns in a first line",
                      reader->table.path);
}

void strays_conclude(CsvReader *reader) {
    reader->table.remarks.corrected |=
        reader->totals.count > 0 || reader->takes_marked_rows || reader->layout.count_is_short;
    remark_on(reader, &reader->totals, "sums up the others, and is left out; remove it",
              "sum up the others, and are left out; remove them");
    if (!reader->has_earlier_label)
        remark_on(
            reader, &reader->doubtful_totals,
            "is read as a point, but may sum up the others; remove it, or move it to the top",
            "are read as points, but may sum up the others; remove them, or move one to the top");
    remark_on(
        reader, &reader->marked,
        "is left out as a comment; put its first cell in quotes, or a space after its mark",
        "are left out as comments; put their first cells in quotes, or a space after each mark");
    doubt_count(reader);
    doubt_index(reader);
}
