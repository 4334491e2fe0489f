/* JSON as people write it, read strictly, with the place of every value. */
#pragma once

#include "base/text.h"

enum {
    JSON_MAX_DEPTH = 64,
    JSON_MAX_VALUES = 10 * 1000 * 1000, /* each takes about 72 bytes */
};

typedef struct JsonDocument JsonDocument;

/* A value, owned by its document. The queries below accept null and then find nothing. */
typedef struct Json Json;

typedef enum JsonType {
    JSON_ABSENT, /* the type of a null pointer */
    JSON_NULL,
    JSON_BOOL,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
} JsonType;

/* Takes comments and trailing commas. `name` is for messages, which read "name:line:column: cause".
 * json_load also takes what unicode_normalize does, and refuses more than `limit` bytes. */
Status json_parse(const char *bytes, size_t length, const char *name, JsonDocument **document,
                  Error *error);
Status json_load(const char *path, uint64_t limit, JsonDocument **document, Error *error);

/* Like json_load, but where every mistake could be read past (a duplicate key, curly quotes, a
 * decimal comma) it fails and still gives a document, in which to look for further mistakes. */
Status json_load_mending(const char *path, uint64_t limit, JsonDocument **document, Error *error);
Status json_parse_mending(const char *bytes, size_t length, const char *name,
                          JsonDocument **document, Error *error);

/* Does the value stand in for one whose mistake json_load_mending has already reported? */
bool json_is_mended(const Json *value);

/* Accepts null. */
void json_destroy(JsonDocument *document);

const Json *json_root(const JsonDocument *document);
JsonType json_type(const Json *value);

/* Keys are case-sensitive. */
const Json *json_member(const Json *object, const char *key);

/* The items of an array or the members of an object, in order. */
const Json *json_first(const Json *container);
const Json *json_next(const Json *item);
size_t json_count(const Json *container);
const char *json_key(const Json *member);

/* False, or null, if the value is absent or of another type. */
bool json_bool(const Json *value, bool *result);
bool json_number(const Json *value, double *result);
bool json_integer(const Json *value, int64_t least, int64_t most, int64_t *result);
const char *json_string(const Json *value);

/* Both count from 1, and columns count characters. */
typedef struct JsonPlace {
    uint32_t line, column;
} JsonPlace;

/* Where a value begins, or its key if it has one. Line 0 is a value from outside the text. */
JsonPlace json_place(const JsonDocument *document, const Json *value);

/* Appends "name:line:column", or the origin of a value from outside the text. */
void json_print_place(const JsonDocument *document, const Json *value, Text *text);
