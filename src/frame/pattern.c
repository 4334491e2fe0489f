#include "frame/pattern.h"

#include "base/path.h"
#include "base/unicode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With a frame number and an extension, a name still fits the 255 bytes of common file systems. */
enum {
    MAX_NAME_BYTES = 200,
    MAX_WIDTH = 20,
};

/* Where a pattern holds the frame number. */
typedef struct Placeholder {
    const char *start, *end;
    size_t width;
} Placeholder;

static bool placeholder_at(const char *at, Placeholder *found) {
    *found = (Placeholder){.start = at};
    if (at[0] == '#') {
        found->width = strspn(at, "#");
        found->end = at + found->width;
        return true;
    }
    bool houdini = at[0] == '$' && at[1] == 'F';
    if (!houdini && at[0] != '%')
        return false;
    const char *digits = at + (houdini ? 2 : 1);
    found->end = digits + strspn(digits, "0123456789");
    found->width = found->end > digits ? strtoul(digits, NULL, 10) : 0;
    return houdini || *found->end++ == 'd';
}

static bool find_placeholder(const char *pattern, Placeholder *found) {
    for (const char *at = pattern; *at; at++)
        if (placeholder_at(at, found))
            return true;
    return false;
}

Status frame_name_check(const char *name, Error *error) {
    size_t length = strlen(name);
    if (length == 0 || length > MAX_NAME_BYTES)
        return error_set(error, STATUS_INVALID, "a file name must hold 1 to %d bytes",
                         MAX_NAME_BYTES);
    for (size_t at = 0, size; at < length; at += size) {
        uint32_t code_point;
        size = unicode_decode(name + at, length - at, &code_point);
        if (size == 0 || code_point < ' ' || code_point == 0x7F)
            return error_set(error, STATUS_INVALID,
                             "a file name must be UTF-8 without control characters");
    }
    if (strchr(name, '/'))
        return error_set(error, STATUS_INVALID,
                         "\"%s\" must be a file name without \"/\"; choose the folder with "
                         "output.directory",
                         name);
    if (name[0] == '.')
        return error_set(error, STATUS_INVALID, "\"%s\" must not start with a dot", name);
    return STATUS_OK;
}

Status frame_pattern_check(const char *pattern, Error *error) {
    TRY(frame_name_check(pattern, error));
    Placeholder number, second;
    if (!find_placeholder(pattern, &number))
        return error_set(error, STATUS_INVALID,
                         "\"%s\" holds no frame number; add ####, $F4 or %%04d", pattern);
    if (find_placeholder(number.end, &second))
        return error_set(error, STATUS_INVALID, "\"%s\" holds more than one frame number", pattern);
    if (number.width > MAX_WIDTH)
        return error_set(error, STATUS_INVALID, "\"%s\": a frame number is at most %d digits wide",
                         pattern, MAX_WIDTH);
    return STATUS_OK;
}

void frame_pattern_expand(const char *pattern, const char *name, int32_t frame,
                          const char *extension, Text *text) {
    Placeholder number;
    if (!pattern || !find_placeholder(pattern, &number)) {
        text_printf(text, "%s.%04d.%s", name, frame, extension);
        return;
    }
    frame_pattern_fill(pattern, frame, text);
    /* "shot.####.ply" is how many will write it, and nobody wants "shot.0001.ply.ply". */
    if (strcmp(path_extension(pattern), extension) != 0)
        text_printf(text, ".%s", extension);
}

size_t frame_pattern_count_numbers(const char *pattern) {
    size_t count = 0;
    for (Placeholder number; find_placeholder(pattern, &number); pattern = number.end)
        count++;
    return count;
}

bool frame_pattern_match(const char *pattern, const char *name, int32_t *frame, bool *exact) {
    Placeholder number;
    if (!find_placeholder(pattern, &number))
        return false;
    size_t before = (size_t)(number.start - pattern), after = strlen(number.end);
    size_t length = strlen(name);
    if (length <= before + after || length - before - after > MAX_WIDTH ||
        strncmp(name, pattern, before) != 0 || strcmp(name + length - after, number.end) != 0)
        return false;
    char digits[MAX_WIDTH + 1] = {0}, padded[MAX_WIDTH + 2], *end;
    memcpy(digits, name + before, length - before - after);
    long long value = strtoll(digits, &end, 10);
    if (*end || digits[strspn(digits, "-0123456789")] || value < INT32_MIN || value > INT32_MAX)
        return false;
    *frame = (int32_t)value;
    *exact = number.width <= MAX_WIDTH &&
             snprintf(padded, sizeof padded, "%0*d", (int)number.width, *frame) > 0 &&
             strcmp(padded, digits) == 0;
    return true;
}

void frame_pattern_fill(const char *pattern, int32_t frame, Text *text) {
    Placeholder number;
    if (find_placeholder(pattern, &number))
        text_printf(text, "%.*s%0*d%s", (int)(number.start - pattern), pattern, (int)number.width,
                    frame, number.end);
}
