#include "json/scan.h"

#include "base/memory.h"
#include "base/unicode.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NUMBER = 63, /* cJSON reads no further */
    MOST_MENDED = 20,
    END_OF_TEXT = 0x110000, /* these two are no code points */
    NOT_UTF8,
};

typedef struct Scanner {
    const char *next, *end, *name;
    JsonPlace place; /* of `next` */
    JsonScan *scan;
    Error *error;
} Scanner;

static uint32_t peek(const Scanner *scanner) {
    if (scanner->next == scanner->end)
        return END_OF_TEXT;
    uint32_t character = (unsigned char)*scanner->next;
    if (character >= 0x80 &&
        !unicode_decode(scanner->next, (size_t)(scanner->end - scanner->next), &character))
        return NOT_UTF8;
    return character;
}

/* The byte `distance` ahead, or 0 past the end. */
static int ahead(const Scanner *scanner, size_t distance) {
    bool within = distance < (size_t)(scanner->end - scanner->next);
    return within ? (unsigned char)scanner->next[distance] : 0;
}

/* Columns count characters, as editors do. */
static void advance(Scanner *scanner) {
    uint32_t character = peek(scanner);
    if (character == END_OF_TEXT)
        return;
    bool one_byte = character < 0x80 || character == NOT_UTF8;
    scanner->next += one_byte ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
    scanner->place.column++;
    if (character == '\n')
        scanner->place = (JsonPlace){scanner->place.line + 1, 1};
}

static void skip_ascii(Scanner *scanner, size_t length) {
    scanner->next += length;
    scanner->place.column += (uint32_t)length;
}

static void emit(Scanner *scanner, const char *string) {
    text_append(&scanner->scan->plain, string);
}

static Status give_up(Scanner *scanner, JsonPlace place, const char *cause) {
    error_add(scanner->error, STATUS_INVALID, "%s:%u:%u: %s", scanner->name, place.line,
              place.column, cause);
    return STATUS_INVALID;
}

/* For a mistake whose intent is plain enough to read on and find the others. */
static Status mend(Scanner *scanner, JsonPlace place, const char *cause) {
    Status status = give_up(scanner, place, cause);
    return ++scanner->scan->mended < MOST_MENDED ? STATUS_OK : status;
}

static Status unexpected(Scanner *scanner, const char *expected) {
    uint32_t character = peek(scanner);
    Text cause = {0};
    text_printf(&cause, "expected %s, but ", expected);
    if (character == END_OF_TEXT)
        text_append(&cause, "the text ends here");
    else if (character == NOT_UTF8)
        text_append(&cause, "this is not UTF-8 text");
    else if (character > ' ' && character < 0x7F)
        text_printf(&cause, "found '%c'%s", (int)character,
                    character == '#' ? "; comments start with //" : "");
    else
        text_printf(&cause, "found the character U+%04X", character);
    Status status = text_check(&cause, scanner->error);
    if (status == STATUS_OK)
        status = give_up(scanner, scanner->place, cause.bytes);
    text_free(&cause);
    return status;
}

static Status skip_block_comment(Scanner *scanner) {
    JsonPlace start = scanner->place;
    skip_ascii(scanner, 2);
    while (ahead(scanner, 0) != '*' || ahead(scanner, 1) != '/') {
        if (scanner->next == scanner->end)
            return give_up(scanner, start, "this comment is never closed; end it with */");
        advance(scanner);
    }
    skip_ascii(scanner, 2);
    return STATUS_OK;
}

/* Text pasted from a web page brings no-break and zero-width spaces. */
static bool is_space(uint32_t character) {
    return character == ' ' || character == '\n' || character == '\t' || character == '\r' ||
           character == 0xA0 || character == 0x200B || character == 0x3000 || character == 0xFEFF;
}

static Status skip_space(Scanner *scanner) {
    for (;;) {
        uint32_t character = peek(scanner);
        if (is_space(character)) {
            advance(scanner);
        } else if (character == '/' && ahead(scanner, 1) == '*') {
            TRY(skip_block_comment(scanner));
        } else if (character == '/' && ahead(scanner, 1) == '/') {
            while (scanner->next < scanner->end && *scanner->next != '\n')
                advance(scanner);
        } else {
            return STATUS_OK;
        }
    }
}

static bool is_curly(uint32_t character) {
    return (character >= 0x2018 && character <= 0x201F) || character == 0xAB || character == 0xBB;
}

static bool is_quote(uint32_t character) {
    return character == '"' || character == '\'' || is_curly(character);
}

/* The unit of the \uXXXX at `distance`, or 0 if there is none. */
static unsigned long escaped_unit(const Scanner *scanner, size_t distance) {
    char digits[5] = {0};
    for (size_t i = 0; i < 4; i++) {
        if (!isxdigit(ahead(scanner, distance + 2 + i)))
            return 0;
        digits[i] = scanner->next[distance + 2 + i];
    }
    bool marked = ahead(scanner, distance) == '\\' && ahead(scanner, distance + 1) == 'u';
    return marked ? strtoul(digits, NULL, 16) : 0;
}

static Status scan_escape(Scanner *scanner) {
    int letter = ahead(scanner, 1);
    size_t length = letter && strchr("\"\\/bfnrt", letter) ? 2 : 0;
    unsigned long unit = escaped_unit(scanner, 0);
    if (unit > 0 && (unit < 0xD800 || unit > 0xDFFF))
        length = 6;
    else if (unit >> 10 == 0xD800 >> 10 && escaped_unit(scanner, 6) >> 10 == 0xDC00 >> 10)
        length = 12;
    if (length == 0)
        return give_up(scanner, scanner->place,
                       letter == 'u'
                           ? "\\u needs the four hex digits of a character other than "
                             "NUL; in a path, write / for \\"
                           : "unknown escape; write \\\\ for a backslash, or / in a path");
    text_append_bytes(&scanner->scan->plain, scanner->next, length);
    skip_ascii(scanner, length);
    return STATUS_OK;
}

/* A string that never closes may have met a curly quote where its end was meant. */
static Status refuse_in_string(Scanner *scanner, JsonPlace start, JsonPlace curly) {
    uint32_t character = peek(scanner);
    if (character == NOT_UTF8)
        return give_up(scanner, scanner->place, "this is not UTF-8 text; save the file as UTF-8");
    if (character != END_OF_TEXT && character != '\n')
        return give_up(scanner, scanner->place,
                       "a control character inside a string; write a tab as \\t");
    if (curly.line > 0)
        return give_up(scanner, curly, "a curly quote does not end a string; use a straight \"");
    return give_up(scanner, start, "this string is not closed on its line; end it with \"");
}

static Status scan_string(Scanner *scanner) {
    JsonPlace start = scanner->place, curly = {0};
    bool straight = peek(scanner) == '"';
    if (!straight)
        TRY(mend(scanner, start,
                 peek(scanner) == '\'' ? "single quotes; use straight double quotes (\")"
                                       : "curly quotes; use straight double quotes (\")"));
    advance(scanner);
    emit(scanner, "\"");
    for (uint32_t character;
         character = peek(scanner), straight ? character != '"' : !is_quote(character);) {
        if (character < ' ' || character >= END_OF_TEXT)
            return refuse_in_string(scanner, start, curly);
        if (character == '\\') {
            TRY(scan_escape(scanner));
            continue;
        }
        if (is_curly(character) && curly.line == 0)
            curly = scanner->place;
        unicode_append(&scanner->scan->plain, character);
        advance(scanner);
    }
    advance(scanner);
    emit(scanner, "\"");
    bool runs_on = peek(scanner) < 0x80 && isalnum((int)peek(scanner));
    if (curly.line > 0 && runs_on)
        return give_up(scanner, curly, "a curly quote does not end a string; use a straight \"");
    return STATUS_OK;
}

/* The length of the run of characters that could be meant as one number or word. */
static size_t word_length(const Scanner *scanner, size_t length) {
    for (int byte; (byte = ahead(scanner, length)) && (isalnum(byte) || strchr("+-._$", byte));)
        length++;
    return length;
}

static const char *after_digits(const char *text) {
    return text + strspn(text, "0123456789");
}

/* Null if `word` is a finite number in JSON's grammar. */
static const char *number_mistake(const char *word) {
    const char *digits = word + (*word == '-'), *end = after_digits(digits);
    if (*word == '+')
        return "a number cannot start with +";
    if (*digits == '.' || (*end == '.' && !isdigit((unsigned char)end[1])))
        return "a number needs a digit on each side of its point, as in 0.5 and 2.0";
    if (end == digits)
        return "not a number or true, false or null; text needs double quotes";
    if (*digits == '0' && end > digits + 1)
        return "a number cannot start with 0; decimals take a point, not a comma";
    if (*end == '.')
        end = after_digits(end + 1);
    if (*end == 'e' || *end == 'E') {
        const char *exponent = end + 1 + (end[1] == '+' || end[1] == '-');
        end = after_digits(exponent) > exponent ? after_digits(exponent) : end;
        if (!*end && isinf(strtod(word, NULL)))
            return "this number is too large";
    }
    return *end ? "not a number; text, such as \"12f\", needs double quotes" : NULL;
}

static Status scan_word(Scanner *scanner, bool in_object) {
    size_t length = word_length(scanner, 0);
    if (length == 0)
        return unexpected(scanner, "a value");
    if (length > LONGEST_NUMBER)
        return give_up(scanner, scanner->place, "too long for a number; text needs double quotes");
    char word[LONGEST_NUMBER + 1];
    memcpy(word, scanner->next, length);
    word[length] = '\0';
    bool literal = !strcmp(word, "true") || !strcmp(word, "false") || !strcmp(word, "null");
    const char *mistake = literal ? NULL : number_mistake(word);
    while (in_object && !literal && ahead(scanner, length) == ',' &&
           isdigit(ahead(scanner, length + 1))) {
        length = word_length(scanner, length + 1);
        mistake = "a comma inside a number; write a decimal point, not a decimal comma, and no "
                  "thousands separators";
    }
    if (mistake)
        TRY(mend(scanner, scanner->place, mistake));
    emit(scanner, mistake ? "\"" JSON_MENDED "\"" : word);
    skip_ascii(scanner, length);
    return STATUS_OK;
}

static Status scan_key(Scanner *scanner) {
    size_t length = word_length(scanner, 0);
    if (is_quote(peek(scanner))) {
        TRY(scan_string(scanner));
    } else if (length > 0 && !isdigit(ahead(scanner, 0))) {
        TRY(mend(scanner, scanner->place, "a key needs double quotes"));
        emit(scanner, "\"");
        text_append_bytes(&scanner->scan->plain, scanner->next, length);
        emit(scanner, "\"");
        skip_ascii(scanner, length);
    } else {
        return unexpected(scanner, "a key in double quotes, or '}'");
    }
    TRY(skip_space(scanner));
    if (peek(scanner) != ':')
        return unexpected(scanner, "':' after the key");
    advance(scanner);
    emit(scanner, ":");
    return skip_space(scanner);
}

static Status scan_item(Scanner *scanner, unsigned depth, bool in_object);

/* Moves from the end of an item to the next one, or to the closing bracket. */
static Status scan_separator(Scanner *scanner, bool object) {
    JsonPlace after = scanner->place;
    TRY(skip_space(scanner));
    uint32_t character = peek(scanner);
    if (character == ',') {
        advance(scanner);
        return skip_space(scanner);
    }
    if (character == (object ? '}' : ']'))
        return STATUS_OK;
    if (character == '"' || (!object && (character == '{' || character == '[')))
        return mend(scanner, after, "a comma is missing here");
    return unexpected(scanner, object ? "',' or '}'" : "',' or ']'");
}

static Status scan_container(Scanner *scanner, unsigned depth, bool object) {
    if (depth >= JSON_MAX_DEPTH)
        return give_up(scanner, scanner->place, "nested deeper than the limit of 64 levels");
    advance(scanner);
    emit(scanner, object ? "{" : "[");
    TRY(skip_space(scanner));
    for (bool first = true; peek(scanner) != (object ? '}' : ']'); first = false) {
        if (!first)
            emit(scanner, ",");
        TRY(scan_item(scanner, depth + 1, object));
        TRY(scan_separator(scanner, object));
    }
    advance(scanner);
    emit(scanner, object ? "}" : "]");
    return STATUS_OK;
}

static Status scan_item(Scanner *scanner, unsigned depth, bool in_object) {
    JsonScan *scan = scanner->scan;
    if (scan->place_count >= JSON_MAX_VALUES)
        return give_up(scanner, scanner->place, "more than the limit of 10,000,000 values");
    if (!memory_reserve(&scan->places, &scan->place_capacity, scan->place_count + 1,
                        sizeof(JsonPlace)))
        return error_memory(scanner->error);
    scan->places[scan->place_count++] = scanner->place;
    if (in_object)
        TRY(scan_key(scanner));
    uint32_t character = peek(scanner);
    if (character == '{' || character == '[')
        return scan_container(scanner, depth, character == '{');
    return is_quote(character) ? scan_string(scanner) : scan_word(scanner, in_object);
}

Status json_scan(const char *bytes, size_t length, const char *name, JsonScan *scan, Error *error) {
    Scanner scanner = {bytes, bytes + length, name, {1, 1}, scan, error};
    TRY(skip_space(&scanner));
    TRY(scan_item(&scanner, 0, false));
    TRY(skip_space(&scanner));
    if (scanner.next < scanner.end)
        TRY(mend(&scanner, scanner.place,
                 "text after the end; remove it, or look for a bracket that closes too early"));
    return text_check(&scan->plain, error);
}

void json_scan_free(JsonScan *scan) {
    text_free(&scan->plain);
    memory_free(scan->places);
}
