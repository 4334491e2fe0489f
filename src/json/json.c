#include "json/document.h"

#include "base/file.h"
#include "base/unicode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DUPLICATES = 20
};

static char *move_string(Arena *arena, char *string, bool *failed) {
    char *copy = string ? arena_copy_string(arena, string) : NULL;
    *failed |= string && !copy;
    cJSON_free(string);
    return copy;
}

/* Edits share nodes, so the arena must own them; and cJSON's allocator is not ours to replace,
 * since the process may use cJSON too. Frees the nodes, also when it fails. */
static cJSON *move_nodes(Arena *arena, cJSON *node, bool *failed) {
    cJSON *first = NULL, **link = &first;
    for (cJSON *next; node; node = next) {
        next = node->next;
        cJSON moved = {.type = node->type, .valuedouble = node->valuedouble};
        moved.string = move_string(arena, node->string, failed);
        moved.valuestring = move_string(arena, node->valuestring, failed);
        moved.child = move_nodes(arena, node->child, failed);
        cJSON_free(node);
        *link = arena_allocate(arena, 1, sizeof moved);
        *failed |= !*link;
        if (*link) {
            **link = moved;
            link = &(*link)->next;
        }
    }
    return first;
}

static int number_nodes(cJSON *node, int place, int stride) {
    for (; node; node = node->next) {
        node->valueint = place;
        place = number_nodes(node->child, place + stride, stride);
    }
    return place;
}

Status json_build_tree(JsonDocument *document, const JsonScan *scan, int place, cJSON **tree,
                       Error *error) {
    bool failed = false;
    *tree = move_nodes(&document->arena,
                       cJSON_ParseWithLength(scan->plain.bytes, scan->plain.length + 1), &failed);
    if (!*tree || failed)
        return error_memory(error); /* the scan has ruled out every other cause */
    number_nodes(*tree, place < 0 ? 0 : place, place < 0);
    return STATUS_OK;
}

static int compare_members(const void *first, const void *second) {
    const cJSON *a = *(const cJSON *const *)first, *b = *(const cJSON *const *)second;
    int order = strcmp(a->string, b->string);
    return order != 0 ? order : a->valueint - b->valueint;
}

static Status report_duplicate(const JsonDocument *document, const cJSON *first, const cJSON *again,
                               Error *error) {
    Text text = {0};
    json_print_place(document, (const Json *)again, &text);
    text_printf(&text, ": duplicate key \"%.80s\"", again->string);
    JsonPlace place = json_place(document, (const Json *)first);
    if (place.line > 0)
        text_printf(&text, ", first given on line %u", place.line);
    Status status = text_check(&text, error);
    if (status == STATUS_OK)
        error_add(error, STATUS_INVALID, "%s; keep one of them", text.bytes);
    text_free(&text);
    return status;
}

/* Sorts, so that an object with a great many keys does not take quadratic time. */
static Status check_members(const JsonDocument *document, const cJSON *object, size_t *found,
                            Error *error) {
    const cJSON *few[32];
    size_t count = json_count((const Json *)object), filled = 0;
    const cJSON **members = count <= COUNT_OF(few) ? few : memory_allocate(count, sizeof(cJSON *));
    if (!members)
        return error_memory(error);
    for (const cJSON *member = object->child; member; member = member->next)
        members[filled++] = member;
    qsort(members, filled, sizeof(cJSON *), compare_members);
    Status status = STATUS_OK;
    for (size_t i = 1; i < filled && status == STATUS_OK; i++)
        if (strcmp(members[i - 1]->string, members[i]->string) == 0 && ++*found <= MOST_DUPLICATES)
            status = report_duplicate(document, members[i - 1], members[i], error);
    if (members != few)
        memory_free(members);
    return status;
}

Status json_find_duplicates(const JsonDocument *document, const cJSON *tree, size_t *found,
                            Error *error) {
    if (cJSON_IsObject(tree))
        TRY(check_members(document, tree, found, error));
    for (const cJSON *child = tree->child; child; child = child->next)
        if (child->child)
            TRY(json_find_duplicates(document, child, found, error));
    return STATUS_OK;
}

static Status fill_document(JsonDocument *document, JsonScan *scan, const char *name,
                            Error *error) {
    document->places = scan->places;
    document->place_count = scan->place_count;
    document->place_capacity = scan->place_capacity;
    scan->places = NULL;
    document->name = arena_copy_string(&document->arena, name);
    if (!document->name)
        return error_memory(error);
    TRY(json_build_tree(document, scan, -1, &document->root, error));
    TRY(json_find_duplicates(document, document->root, &scan->mended, error));
    document->mended = scan->mended > 0 && scan->mended <= MOST_DUPLICATES;
    return scan->mended > 0 ? STATUS_INVALID : STATUS_OK;
}

/* Frees the scan, whose `status` is passed on if it failed. */
static Status finish_document(JsonScan *scan, Status status, const char *name, bool mending,
                              JsonDocument **document, Error *error) {
    *document = status == STATUS_OK ? memory_allocate(1, sizeof(JsonDocument)) : NULL;
    if (status == STATUS_OK)
        status = *document ? fill_document(*document, scan, name, error) : error_memory(error);
    if (status != STATUS_OK && *document && !(mending && (*document)->mended)) {
        json_destroy(*document);
        *document = NULL;
    }
    json_scan_free(scan);
    return status;
}

static Status parse(const char *bytes, size_t length, const char *name, bool mending,
                    JsonDocument **document, Error *error) {
    JsonScan scan = {0};
    error->status = STATUS_OK;
    Status status = json_scan(length > 0 ? bytes : "", length, name, &scan, error);
    return finish_document(&scan, status, name, mending, document, error);
}

Status json_parse(const char *bytes, size_t length, const char *name, JsonDocument **document,
                  Error *error) {
    return parse(bytes, length, name, false, document, error);
}

static Status load(const char *path, uint64_t limit, bool mending, JsonDocument **document,
                   Error *error) {
    Text text = {0};
    JsonScan scan = {0};
    error->status = STATUS_OK;
    Status status = file_read(path, limit, &text, error);
    if (status == STATUS_OK)
        status = unicode_normalize(&text, path, error);
    if (status == STATUS_OK)
        status = json_scan(text_string(&text), text.length, path, &scan, error);
    text_free(&text); /* before the tree, which is the larger, is built */
    return finish_document(&scan, status, path, mending, document, error);
}

Status json_load(const char *path, uint64_t limit, JsonDocument **document, Error *error) {
    return load(path, limit, false, document, error);
}

Status json_load_mending(const char *path, uint64_t limit, JsonDocument **document, Error *error) {
    return load(path, limit, true, document, error);
}

Status json_parse_mending(const char *bytes, size_t length, const char *name,
                          JsonDocument **document, Error *error) {
    return parse(bytes, length, name, true, document, error);
}

bool json_is_mended(const Json *value) {
    const char *string = json_string(value);
    return string && strcmp(string, JSON_MENDED) == 0;
}

void json_destroy(JsonDocument *document) {
    if (!document)
        return;
    arena_free(&document->arena);
    memory_free(document->places);
    memory_free(document->origins);
    memory_free(document);
}

const Json *json_root(const JsonDocument *document) {
    return document ? (const Json *)document->root : NULL;
}

JsonType json_type(const Json *value) {
    switch (value ? json_node(value)->type : cJSON_Invalid) {
    case cJSON_NULL:
        return JSON_NULL;
    case cJSON_False:
    case cJSON_True:
        return JSON_BOOL;
    case cJSON_Number:
        return JSON_NUMBER;
    case cJSON_String:
        return JSON_STRING;
    case cJSON_Array:
        return JSON_ARRAY;
    case cJSON_Object:
        return JSON_OBJECT;
    default:
        return JSON_ABSENT;
    }
}

const Json *json_member(const Json *object, const char *key) {
    if (json_type(object) != JSON_OBJECT)
        return NULL;
    return (const Json *)cJSON_GetObjectItemCaseSensitive(json_node(object), key);
}

const Json *json_first(const Json *container) {
    return container ? (const Json *)json_node(container)->child : NULL;
}

const Json *json_next(const Json *item) {
    return item ? (const Json *)json_node(item)->next : NULL;
}

size_t json_count(const Json *container) {
    return (size_t)cJSON_GetArraySize(json_node(container));
}

const char *json_key(const Json *member) {
    return member ? json_node(member)->string : NULL;
}

bool json_bool(const Json *value, bool *result) {
    if (json_type(value) != JSON_BOOL)
        return false;
    *result = cJSON_IsTrue(json_node(value));
    return true;
}

bool json_number(const Json *value, double *result) {
    if (json_type(value) != JSON_NUMBER)
        return false;
    *result = json_node(value)->valuedouble;
    return true;
}

bool json_integer(const Json *value, int64_t least, int64_t most, int64_t *result) {
    double number;
    if (!json_number(value, &number) || number != floor(number) || number < -0x1p63 ||
        number >= 0x1p63 || (int64_t)number < least || (int64_t)number > most)
        return false;
    *result = (int64_t)number;
    return true;
}

const char *json_string(const Json *value) {
    return cJSON_GetStringValue(json_node(value));
}

JsonPlace json_place(const JsonDocument *document, const Json *value) {
    return document->places[json_node(value)->valueint];
}

void json_print_place(const JsonDocument *document, const Json *value, Text *text) {
    JsonPlace place = json_place(document, value);
    if (place.line == 0)
        text_append(text, document->origins[place.column]);
    else
        text_printf(text, "%s:%u:%u", document->name, place.line, place.column);
}
