/* A growing run of bytes, usually text. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Start from `Text text = {0}`. Running out of memory is sticky: append freely, then ask
 * text_check once. The bytes are always followed by a NUL, and may contain NULs. */
typedef struct Text {
    char *bytes; /* null until the first append */
    size_t length, capacity;
    bool failed;
} Text;

/* Adds `length` uninitialised bytes and returns them, or null. */
char *text_extend(Text *text, size_t length);
void text_append_bytes(Text *text, const void *bytes, size_t length);
void text_append(Text *text, const char *string);
void text_printf(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_truncate(Text *text, size_t length);
void text_free(Text *text);

/* Never null. */
const char *text_string(const Text *text);

static inline Status text_check(const Text *text, Error *error) {
    return text->failed ? error_memory(error) : STATUS_OK;
}

/* A new string to be freed with memory_free, or null. */
char *text_format(const char *format, ...) PRINTF_LIKE(1);

static inline bool text_starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

/* `words` ends with null. A null `word` is among none. */
static inline bool text_is_among(const char *word, const char *const *words) {
    while (*words && !(word && strcmp(word, *words) == 0))
        words++;
    return *words != NULL;
}

/* What follows `prefix`, or all of `string` if it does not start with that. */
static inline const char *text_skip_prefix(const char *string, const char *prefix) {
    return text_starts_with(string, prefix) ? string + strlen(prefix) : string;
}

/* The ending of a noun that follows `count`. */
static inline const char *text_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* "1.5 GB". The string lives as long as the returned value. */
typedef struct SizeLabel {
    char string[24];
} SizeLabel;
SizeLabel text_size_label(uint64_t bytes);
