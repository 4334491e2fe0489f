#include "json/writer.h"

#include "base/unicode.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void append_quoted(Text *text, const char *string) {
    static const char escaped[] = "\"\\\n\r\t", letters[] = "\"\\nrt";
    text_append(text, "\"");
    for (size_t left = strlen(string); left > 0;) {
        uint32_t character;
        size_t size = unicode_decode(string, left, &character);
        const char *special = size == 1 ? strchr(escaped, *string) : NULL;
        if (size == 0)
            text_append(text, "\\ufffd");
        else if (special)
            text_printf(text, "\\%c", letters[special - escaped]);
        else if (character < ' ' || character == 0x7F)
            text_printf(text, "\\u%04x", character);
        else
            text_append_bytes(text, string, size);
        size += size == 0;
        string += size;
        left -= size;
    }
    text_append(text, "\"");
}

static void begin_line(JsonWriter *json) {
    text_printf(json->text, "\n%*s", (int)json->depth * 2, "");
}

static void begin_item(JsonWriter *json, const char *key) {
    if (json->depth > 0) {
        if (json->has_items)
            text_append(json->text, json->inline_depth > 0 ? ", " : ",");
        if (json->inline_depth == 0)
            begin_line(json);
    }
    if (key) {
        append_quoted(json->text, key);
        text_append(json->text, ": ");
    }
    json->has_items = true;
}

static void write_word(JsonWriter *json, const char *key, const char *word) {
    begin_item(json, key);
    text_append(json->text, word);
}

static void begin_container(JsonWriter *json, const char *key, JsonLayout layout,
                            const char *bracket) {
    write_word(json, key, bracket);
    json->depth++;
    if (json->inline_depth > 0 || layout == JSON_INLINE)
        json->inline_depth++;
    json->has_items = false;
}

static void end_container(JsonWriter *json, const char *bracket) {
    json->depth--;
    if (json->inline_depth > 0)
        json->inline_depth--;
    else if (json->has_items)
        begin_line(json);
    text_append(json->text, bracket);
    json->has_items = true;
    if (json->depth == 0)
        text_append(json->text, "\n");
}

void json_begin_object(JsonWriter *json, const char *key, JsonLayout layout) {
    begin_container(json, key, layout, "{");
}

void json_end_object(JsonWriter *json) {
    end_container(json, "}");
}

void json_begin_array(JsonWriter *json, const char *key, JsonLayout layout) {
    begin_container(json, key, layout, "[");
}

void json_end_array(JsonWriter *json) {
    end_container(json, "]");
}

void json_write_string(JsonWriter *json, const char *key, const char *value) {
    begin_item(json, key);
    if (value)
        append_quoted(json->text, value);
    else
        text_append(json->text, "null");
}

/* A float must survive both ways of reading it: directly, and through a double. */
static bool reads_back(const char *word, double value, bool single) {
    double read = strtod(word, NULL);
    return single ? (float)read == (float)value && strtof(word, NULL) == (float)value
                  : read == value;
}

static void write_real(JsonWriter *json, const char *key, double value, bool single) {
    char word[32] = "null";
    if (value == 0 && signbit(value))
        snprintf(word, sizeof word, "-0.0"); /* as "-0", many readers would take it for 0 */
    else if (fabs(value) < 1e15 && value == floor(value))
        snprintf(word, sizeof word, "%.0f", value);
    else if (isfinite(value))
        for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++)
            if (snprintf(word, sizeof word, "%.*g", digits, value) > 0 &&
                reads_back(word, value, single))
                break;
    write_word(json, key, word);
}

void json_write_number(JsonWriter *json, const char *key, double value) {
    write_real(json, key, value, false);
}

void json_write_float(JsonWriter *json, const char *key, float value) {
    write_real(json, key, value, true);
}

void json_write_integer(JsonWriter *json, const char *key, int64_t value) {
    begin_item(json, key);
    text_printf(json->text, "%" PRId64, value);
}

void json_write_bool(JsonWriter *json, const char *key, bool value) {
    write_word(json, key, value ? "true" : "false");
}

void json_write_value(JsonWriter *json, const char *key, const Json *value) {
    bool flag;
    double number;
    if (json_type(value) == JSON_OBJECT || json_type(value) == JSON_ARRAY) {
        bool object = json_type(value) == JSON_OBJECT;
        begin_container(json, key, JSON_INLINE, object ? "{" : "[");
        for (const Json *item = json_first(value); item; item = json_next(item))
            json_write_value(json, json_key(item), item);
        end_container(json, object ? "}" : "]");
    } else if (json_bool(value, &flag)) {
        json_write_bool(json, key, flag);
    } else if (json_number(value, &number)) {
        json_write_number(json, key, number);
    } else {
        json_write_string(json, key, json_string(value));
    }
}

void json_write_object(JsonWriter *json, const char *key, const Json *object, JsonLayout layout) {
    json_begin_object(json, key, layout);
    for (const Json *member = json_first(object); member; member = json_next(member)) {
        if (json_type(member) != JSON_ARRAY || json_type(json_first(member)) != JSON_OBJECT) {
            json_write_value(json, json_key(member), member);
            continue;
        }
        json_begin_array(json, json_key(member), layout);
        for (const Json *item = json_first(member); item; item = json_next(item))
            json_write_value(json, NULL, item);
        json_end_array(json);
    }
    json_end_object(json);
}
