/* Works out a table's delimiter, its header, and where its points begin. The danger is to take a
 * damaged first row for a title and lose a point, so doubt ends in an error. */
#include "base/memory.h"
#include "formats/csv/csv.h"

enum {
    MAX_TITLE_LINES = 1000
};

/* In order of preference. */
static const char DELIMITERS[] = {'\t', ';', '|', ',', CSV_SPACES};

typedef struct Search {
    const char *path;
    CsvLayout *layout;
    CsvRow *row;
    bool named;
    bool has_numbers; /* the last of `lines` is a row of them */
    size_t count;
    Span lines[MAX_TITLE_LINES]; /* that are not empty, up to the first row of numbers */
    size_t numbers[MAX_TITLE_LINES];
} Search;

static size_t count_numbers(Span line, char delimiter, CsvRow *row) {
    csv_take_row(&line, delimiter, row);
    size_t numbers = 0;
    double ignored;
    for (size_t i = 0; i < row->count; i++)
        numbers += span_number(row->cells[i], &ignored) || span_not_finite(row->cells[i], &ignored);
    return numbers;
}

/* The delimiter that gives most numbers: "1,5 2,5 3,5" has three by spaces and two by commas.
 * Leaves the line in `row`, split by it. */
static char choose_delimiter(Span line, char preferred, CsvRow *row, size_t *most) {
    *most = count_numbers(line, preferred, row);
    for (size_t i = 0; i < COUNT_OF(DELIMITERS); i++) {
        size_t numbers = count_numbers(line, DELIMITERS[i], row);
        if (numbers > *most) {
            *most = numbers;
            preferred = DELIMITERS[i];
        }
    }
    csv_take_row(&line, preferred, row);
    return preferred;
}

static bool commented(Span line) {
    return csv_skip_comments(&line, false) > 0;
}

/* Splits `line` into `row`, and returns a bit for each axis of a position that it names. */
static unsigned find_axes(Span line, char delimiter, CsvRow *row) {
    if (commented(line)) {
        line = span_trim(line);
        while (span_take_prefix(&line, "#") || span_take_prefix(&line, "/") ||
               span_take_prefix(&line, "%")) {
        }
    }
    csv_take_row(&line, delimiter, row);
    unsigned axes = 0;
    for (size_t i = 0; i < row->count; i++) {
        Spelling spelling = spelling_parse(row->cells[i]);
        if (spelling_vector(&spelling) == BUILTIN_P && spelling.component < 3)
            axes |= 1U << spelling.component;
    }
    return axes;
}

/* The delimiter by which the line names x, y and z, or 0. */
static char header_delimiter(Span line, CsvRow *header) {
    for (size_t i = 0; i < COUNT_OF(DELIMITERS); i++)
        if (find_axes(line, DELIMITERS[i], header) == 7)
            return DELIMITERS[i];
    header->count = 0;
    return 0;
}

/* Spaces also divide a title into words, and some of those may be numbers. */
static bool is_numbers(Span line, CsvRow *row) {
    size_t numbers;
    char delimiter = choose_delimiter(line, DELIMITERS[0], row, &numbers);
    return !commented(line) && numbers >= 3 &&
           (delimiter != CSV_SPACES || 2 * numbers > row->count);
}

/* A chemists' XYZ gives the number of rows, then a line of free text that may look like a row. */
static bool is_counted_title(const Search *search, size_t number, Span rest) {
    double promised, rows = 0;
    if (number != 2 || search->count != 1 || !span_number(span_trim(search->lines[0]), &promised))
        return false;
    while (!span_empty(rest))
        rows += !span_empty(span_trim(span_take_line(&rest)));
    return promised > 0 && rows == promised;
}

/* Unless that line is as much a row of numbers as the next: then the count is wrong. */
static bool is_title_after_all(const Search *search, Span line, Span rest) {
    CsvRow *row = search->row;
    if (!is_numbers(line, row))
        return true;
    size_t width = row->count;
    double ignored;
    bool plain = span_number(row->cells[0], &ignored);
    if (!is_numbers(span_take_line(&rest), row) || row->count != width)
        return true;
    search->layout->count_is_short = plain && span_number(row->cells[0], &ignored);
    search->layout->doubtful_title = !search->layout->count_is_short;
    return search->layout->doubtful_title;
}

static bool is_void(Span line) {
    size_t count = 0;
    double ignored;
    for (Span word = span_take_word(&line); !span_empty(word);
         word = span_take_word(&line), count++)
        if (!span_not_finite(word, &ignored))
            return false;
    return count >= 3;
}

/* False if no row of numbers comes soon. */
static bool collect_lines(Search *search, Span text) {
    for (size_t number = 1; !span_empty(text); number++) {
        Span line = span_take_line(&text);
        if (is_counted_title(search, number, text) && !header_delimiter(line, search->row) &&
            is_title_after_all(search, line, text))
            line.at = line.end;
        if (is_void(line)) {
            search->layout->void_rows++;
            continue;
        }
        /* Of a long run of comments only the last can be a header. */
        bool crowded = search->count > MAX_TITLE_LINES / 2 && commented(line) &&
                       commented(search->lines[search->count - 1]);
        search->count -= crowded;
        if (search->count == MAX_TITLE_LINES)
            return false;
        search->lines[search->count] = line;
        search->numbers[search->count] = number;
        search->count += !span_empty(span_trim(line));
        if (is_numbers(line, search->row))
            return true;
    }
    return false;
}

/* A comment may only mention x, y and z, so it counts if it has as many cells as the data. */
static bool try_header(const Search *search, size_t index, Span text, CsvLayout *layout) {
    Span line = search->lines[index], numbers_line = search->lines[search->count - 1];
    layout->delimiter = header_delimiter(line, &layout->header);
    layout->data = (Span){line.end + (line.end < text.end), text.end};
    layout->first_line = search->numbers[index] + 1;
    if (!layout->delimiter || !search->has_numbers)
        return layout->delimiter != 0;
    /* "# x y z" may stand over rows with commas. */
    size_t numbers = count_numbers(numbers_line, layout->delimiter, search->row);
    if (commented(line) || numbers < 3)
        layout->delimiter =
            choose_delimiter(numbers_line, layout->delimiter, search->row, &numbers);
    return !commented(line) || search->row->count == layout->header.count;
}

/* The last line that names x, y and z, and failing that the last such comment. */
static bool find_header(const Search *search, Span text, CsvLayout *layout) {
    for (int comments = 0; comments <= 1; comments++)
        for (size_t i = search->count; i-- > 0;)
            if (commented(search->lines[i]) == comments && try_header(search, i, text, layout))
                return true;
    layout->header.count = 0;
    return false;
}

static Status refuse_header(const Search *search, size_t line, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s:%zu: \"%.*s\" does not name a position; name three columns x, y and z, "
                     "there or in the scene's \"columns\"",
                     search->path, search->numbers[line], SPAN_SHOWN(search->lines[line]));
}

/* "point" and "velocity" are words of a title, not names of one column. */
static bool names_an_attribute(const CsvRow *row) {
    for (size_t i = 0; i < row->count; i++) {
        Spelling spelling = spelling_parse(row->cells[i]);
        if (spelling_builtin(spelling.whole) > BUILTIN_V || spelling_vector(&spelling) >= 0)
            return true;
    }
    return false;
}

/* Of the lines above the numbers, those that look like damaged rows are data too. */
static Status begin_without_header(Search *search, Span text, CsvLayout *layout, Error *error) {
    CsvRow *row = search->row;
    size_t first = search->count - 1, numbers;
    layout->delimiter = choose_delimiter(search->lines[first], DELIMITERS[0], row, &numbers);
    size_t width = row->count;
    bool spaces = layout->delimiter == CSV_SPACES;
    for (size_t i = first; i-- > 0;) {
        if (commented(search->lines[i]))
            continue;
        numbers = count_numbers(search->lines[i], layout->delimiter, row);
        if (numbers == 0 && row->count == width && (!spaces || names_an_attribute(row))) {
            if (search->named)
                break;
            return refuse_header(search, i, error);
        }
        if (numbers >= 2 ? 2 * numbers > row->count || row->count == width
                         : numbers == 1 && row->count == width && !spaces)
            first = i;
        else if (row->count > 0)
            break;
    }
    layout->data = (Span){search->lines[first].at, text.end};
    layout->first_line = search->numbers[first];
    return STATUS_OK;
}

Status csv_find_layout(Span text, const char *path, bool named, CsvLayout *layout, CsvRow *scratch,
                       Error *error) {
    Search search = {.path = path, .layout = layout, .row = scratch, .named = named};
    search.has_numbers = collect_lines(&search, text);
    if (find_header(&search, text, layout))
        return STATUS_OK;
    if (search.count > 1 && search.count <= 3 && search.numbers[0] == 1 &&
        !span_count(span_trim(search.lines[0]), &layout->promised))
        layout->promised = 0;
    if (search.has_numbers)
        return begin_without_header(&search, text, layout, error);
    return error_set(error, STATUS_INVALID,
                     "%s: found neither a header with x, y and z nor a row of three numbers", path);
}
