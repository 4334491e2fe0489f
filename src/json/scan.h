/* The strict pass that comes before cJSON, which gives neither places nor reasons and lets much
 * through. It restates the text as plain JSON that cJSON cannot misread. */
#pragma once

#include "json/json.h"

/* Replaces a value that could not be read. U+FFFE is not a character, so no text holds it. */
#define JSON_MENDED "\xEF\xBF\xBE"

/* Start from `JsonScan scan = {0}`. */
typedef struct JsonScan {
    Text plain;
    JsonPlace *places; /* one for each value, in the order they begin; a member's is its key's */
    size_t place_count, place_capacity;
    size_t mended; /* mistakes that were reported and read past */
} JsonScan;

/* Adds each mistake to `error`. Succeeds if `plain` is whole, even though some were mended. */
Status json_scan(const char *bytes, size_t length, const char *name, JsonScan *scan, Error *error);

void json_scan_free(JsonScan *scan);
