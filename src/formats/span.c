#include "formats/span.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define NO_BREAK_SPACE "\xC2\xA0"
#define MINUS_SIGN "\xE2\x88\x92"

enum {
    MAX_NUMBER_BYTES = 400, /* "%f" of the largest double fits */
    MAX_EXACT_DIGITS = 15,
};

bool span_equal_any_case(Span a, Span b) {
    return span_length(a) == span_length(b) &&
           (span_empty(a) || strncasecmp(a.at, b.at, span_length(a)) == 0);
}

bool span_is_any_case(Span span, const char *string) {
    return span_equal_any_case(span, span_of_string(string));
}

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static void skip_space(Span *span) {
    while (!span_empty(*span)) {
        if (is_space(*span->at))
            span->at++;
        else if (!span_take_prefix(span, NO_BREAK_SPACE))
            return;
    }
}

Span span_trim(Span span) {
    skip_space(&span);
    while (!span_empty(span)) {
        if (is_space(span.end[-1]))
            span.end--;
        else if (span_length(span) >= 2 && memcmp(span.end - 2, NO_BREAK_SPACE, 2) == 0)
            span.end -= 2;
        else
            break;
    }
    return span;
}

bool span_take_bytes(Span *span, uint64_t size, Span *taken) {
    if (size > span_length(*span))
        return false;
    *taken = span_of(span->at, size);
    span->at += size;
    return true;
}

bool span_take_integer(Span *span, size_t size, bool big_endian, uint64_t *value) {
    Span bytes;
    if (!span_take_bytes(span, size, &bytes))
        return false;
    *value = 0;
    for (size_t i = 0; i < size; i++)
        *value = *value << 8 | (unsigned char)bytes.at[big_endian ? i : size - 1 - i];
    return true;
}

bool span_take_until(Span *span, const char *marker, Span *taken) {
    const char *found = memmem(span->at, span_length(*span), marker, strlen(marker));
    if (!found)
        return false;
    *taken = (Span){span->at, found};
    span->at = found + strlen(marker);
    return true;
}

Span span_take_line(Span *span) {
    Span line = {span->at, span->at};
    while (line.end < span->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    span->at = line.end;
    span_take_prefix(span, "\r");
    span_take_prefix(span, "\n");
    return line;
}

Span span_take_word(Span *span) {
    skip_space(span);
    Span word = {span->at, span->at};
    while (word.end < span->end && !is_space(*word.end))
        word.end++;
    span->at = word.end;
    return word;
}

/* Appends the leading digits to `value`, which wraps, and returns how many there were. */
static size_t take_digits(Span *span, uint64_t *value) {
    const char *start = span->at;
    for (; !span_empty(*span) && *span->at >= '0' && *span->at <= '9'; span->at++)
        *value = *value * 10 + (uint64_t)(*span->at - '0');
    return (size_t)(span->at - start);
}

bool span_count(Span span, uint64_t *count) {
    *count = 0;
    size_t digits = take_digits(&span, count);
    return digits > 0 && digits < 20 && span_empty(span) && *count <= INT64_MAX;
}

/* Fortran writes its exponents with a D. */
static bool take_exponent(Span *span) {
    uint64_t ignored = 0;
    if (span_empty(*span) || ((*span->at | 0x20) != 'e' && (*span->at | 0x20) != 'd'))
        return false;
    span->at++;
    if (!span_take_prefix(span, "-"))
        span_take_prefix(span, "+");
    return take_digits(span, &ignored) > 0;
}

/* Our threads have the C locale, so strtod's mark is the point. */
static double convert_in_full(Span magnitude) {
    char copy[MAX_NUMBER_BYTES + 1];
    size_t length = span_length(magnitude);
    for (size_t i = 0; i < length; i++) {
        char byte = magnitude.at[i];
        copy[i] = (char)(byte == ',' ? '.' : byte > '9' ? 'e' : byte);
    }
    copy[length] = '\0';
    return strtod(copy, NULL);
}

bool span_number(Span span, double *number) {
    static const double powers[MAX_EXACT_DIGITS + 1] = {
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    bool negative = span_take_prefix(&span, "-") || span_take_prefix(&span, MINUS_SIGN);
    if (!negative)
        span_take_prefix(&span, "+");
    Span magnitude = span;
    uint64_t digits = 0;
    size_t whole = take_digits(&span, &digits), decimals = 0;
    bool comma = span_take_prefix(&span, ",");
    if (comma || span_take_prefix(&span, "."))
        decimals = take_digits(&span, &digits);
    if (whole + decimals == 0 || (comma && decimals == 0) ||
        span_length(magnitude) > MAX_NUMBER_BYTES)
        return false;
    /* The quotient of two exact doubles is correctly rounded, and far quicker than strtod. */
    if (span_empty(span) && whole + decimals <= MAX_EXACT_DIGITS)
        *number = (double)digits / powers[decimals];
    else if (span_empty(span) || (take_exponent(&span) && span_empty(span)))
        *number = convert_in_full(magnitude);
    else
        return false;
    *number = negative ? -*number : *number;
    return isfinite(*number);
}

bool span_not_finite(Span span, double *number) {
    static const char *const nans[] = {"nan(", "1.#QNAN", "1.#SNAN", "1.#IND"};
    bool negative = span_take_prefix(&span, "-");
    if (!negative)
        span_take_prefix(&span, "+");
    *number = negative ? -INFINITY : INFINITY;
    if (span_is_any_case(span, "inf") || span_is_any_case(span, "infinity") ||
        span_starts_with(span, "1.#INF"))
        return true;
    *number = NAN;
    for (size_t i = 0; i < COUNT_OF(nans); i++)
        if (span_starts_with(span, nans[i]))
            return true;
    return span_is_any_case(span, "nan");
}
