/* A piece of a file in memory, with no NUL after it. Readers take from its front. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct Span {
    const char *at, *end;
} Span;

static inline Span span_of(const char *bytes, size_t size) {
    return (Span){bytes, bytes + size};
}

static inline Span span_of_string(const char *string) {
    return span_of(string, strlen(string));
}

static inline size_t span_length(Span span) {
    return (size_t)(span.end - span.at);
}

static inline bool span_empty(Span span) {
    return span.at == span.end;
}

/* For "%.*s" in a message: the start of a span that may be very long. */
#define SPAN_SHOWN(span) (int)(span_length(span) < 60 ? span_length(span) : 60), (span).at

static inline bool span_starts_with(Span span, const char *prefix) {
    for (; *prefix; prefix++, span.at++)
        if (span_empty(span) || *span.at != *prefix)
            return false;
    return true;
}

static inline bool span_is(Span span, const char *string) {
    return span_length(span) == strlen(string) && span_starts_with(span, string);
}

bool span_equal_any_case(Span a, Span b);
bool span_is_any_case(Span span, const char *string);

/* Without the white space around it, no-break spaces included. */
Span span_trim(Span span);

/* Each of these returns false, and takes nothing, if what it wants is not there. */
static inline bool span_take_prefix(Span *span, const char *prefix) {
    if (!span_starts_with(*span, prefix))
        return false;
    span->at += strlen(prefix);
    return true;
}

bool span_take_bytes(Span *span, uint64_t size, Span *taken);
bool span_take_integer(Span *span, size_t size, bool big_endian, uint64_t *value);
/* Gives what precedes `marker`, and takes the marker too. */
bool span_take_until(Span *span, const char *marker, Span *taken);

/* Takes a line and its LF, CRLF or CR, and returns it without them. */
Span span_take_line(Span *span);

/* The next run of bytes that are not white space; empty at the end. */
Span span_take_word(Span *span);

/* Is all of `span` a whole number from 0 to 2^63? */
bool span_count(Span span, uint64_t *count);

/* Is all of `span` a finite decimal number? Its mark may be a point or a comma. */
bool span_number(Span span, double *number);

/* Is it NaN or an infinity, as any C library, Python or R prints one? */
bool span_not_finite(Span span, double *number);
