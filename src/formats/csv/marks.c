/* "1,500" may be one and a half or fifteen hundred. The rest of the file may tell which. */
#include "formats/csv/reader.h"

static bool cannot_group(Span cell, const char *mark) {
    const char *digits = cell.at + (*cell.at == '-' || *cell.at == '+');
    return cell.end - mark != 4 || mark == digits || mark - digits > 3 || *digits == '0' ||
           mark[2] > '9';
}

void marks_note(CsvColumn *column, CsvPlace place) {
    const char *mark = place.cell.at;
    while (mark < place.cell.end && *mark != '.' && *mark != ',')
        mark++;
    if (mark == place.cell.end)
        return;
    CsvPlace *first = *mark == ',' ? &column->comma : &column->point;
    *first = first->line ? *first : place;
    *(*mark == ',' ? &column->sure_comma : &column->sure_point) |= cannot_group(place.cell, mark);
    column->marked++;
}

void marks_include(Marks *marks, const CsvColumn *column, bool is_position) {
    marks->points |= column->point.line > 0;
    marks->commas |= column->comma.line > 0;
    marks->sure_point |= column->sure_point;
    marks->sure_comma |= column->sure_comma;
    marks->some_unmarked |=
        (is_position || column->marked > 0) && column->marked < column->all.count;
}

/* Semicolons speak for decimal commas, and so do three decimals on every number. */
const char *marks_judge(const Marks *marks, char delimiter, const CsvColumn *column,
                        CsvPlace *place, RemarkKind *kind) {
    bool semicolons = delimiter == ';';
    *place = column->comma.line ? column->comma : column->point;
    *kind = REMARK_DOUBT;
    bool from_spreadsheet = delimiter == '\t' || delimiter == '|';
    bool points_may_group = !marks->sure_point && !marks->commas &&
                            (semicolons || (from_spreadsheet && marks->some_unmarked));
    if (!column->comma.line)
        return place->line && points_may_group
                   ? "is read with a decimal point; if that is a thousands separator, remove them "
                     "all, and if not, write the number with a 0 at its end"
                   : NULL;
    if (!marks->points && (marks->sure_comma || (semicolons && !marks->some_unmarked)))
        return NULL;
    if (!marks->points && delimiter != ',' && (semicolons || !marks->some_unmarked))
        return "is read with a decimal comma; if that is a thousands separator, remove them all, "
               "and if not, write the number with a 0 at its end";
    *kind = REMARK_FAULT;
    return marks->points ? "has a comma, and other numbers have a point; use one decimal mark, and "
                           "no thousands separators"
                         : "may have a decimal comma or a thousands separator; write it with a "
                           "decimal point, or with neither";
}
