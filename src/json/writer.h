/* Printing JSON. Numbers read back to the same bits, and any bytes in a string stay valid text. */
#pragma once

#include "json/json.h"

/* Start from `JsonWriter json = {.text = &text}`, and ask text_check at the end. `key` is null for
 * the root and for the items of an array. Closing the root adds a newline. */
typedef struct JsonWriter {
    Text *text;
    unsigned depth, inline_depth;
    bool has_items;
} JsonWriter;

typedef enum JsonLayout {
    JSON_LINES,  /* an item a line, indented */
    JSON_INLINE, /* on one line, with all that it holds */
} JsonLayout;

void json_begin_object(JsonWriter *json, const char *key, JsonLayout layout);
void json_end_object(JsonWriter *json);
void json_begin_array(JsonWriter *json, const char *key, JsonLayout layout);
void json_end_array(JsonWriter *json);

/* A null string, and a number that is not finite, print as null. */
void json_write_string(JsonWriter *json, const char *key, const char *value);
void json_write_number(JsonWriter *json, const char *key, double value);
void json_write_float(JsonWriter *json, const char *key, float value);
void json_write_integer(JsonWriter *json, const char *key, int64_t value);
void json_write_bool(JsonWriter *json, const char *key, bool value);

/* A value that was read, with all that it holds, on one line. */
void json_write_value(JsonWriter *json, const char *key, const Json *value);

/* The same for an object. JSON_LINES gives a line to each key, and to each object of a list. */
void json_write_object(JsonWriter *json, const char *key, const Json *object, JsonLayout layout);
