#include "json/edit.h"

#include "json/document.h"

#include <stdlib.h>
#include <string.h>

static Status add_origin(JsonDocument *document, const char *origin, int *place, Error *error) {
    const char *copy = arena_copy_string(&document->arena, origin);
    if (!copy ||
        !memory_reserve(&document->origins, &document->origin_capacity, document->origin_count + 1,
                        sizeof(char *)) ||
        !memory_reserve(&document->places, &document->place_capacity, document->place_count + 1,
                        sizeof(JsonPlace)))
        return error_memory(error);
    *place = (int)document->place_count;
    document->places[document->place_count++] = (JsonPlace){0, (uint32_t)document->origin_count};
    document->origins[document->origin_count++] = copy;
    return STATUS_OK;
}

static cJSON *make_node(JsonDocument *document, int type, int place) {
    cJSON *node = arena_allocate(&document->arena, 1, sizeof(cJSON));
    if (node)
        *node = (cJSON){.type = type, .valueint = place};
    return node;
}

static Status parse_value(JsonDocument *document, const char *text, const char *origin, int place,
                          cJSON **node, Error *error) {
    JsonScan scan = {0};
    Status status = json_scan(text, strlen(text), origin, &scan, error);
    if (status == STATUS_OK)
        status = json_build_tree(document, &scan, place, node, error);
    if (status == STATUS_OK)
        status = json_find_duplicates(document, *node, &scan.mended, error);
    json_scan_free(&scan);
    return status == STATUS_OK && scan.mended > 0 ? STATUS_INVALID : status;
}

Status json_make_value(JsonDocument *document, const char *text, const char *origin,
                       const Json **value, Error *error) {
    int place;
    TRY(add_origin(document, origin, &place, error));
    cJSON *node = NULL;
    Error mistakes = {0};
    Status status = parse_value(document, text, origin, place, &node, &mistakes);
    if (status == STATUS_INVALID && text[0] != '[' && text[0] != '{') {
        node = make_node(document, cJSON_String, place);
        if (!node || !(node->valuestring = arena_copy_string(&document->arena, text)))
            return error_memory(error);
    } else if (status != STATUS_OK) {
        *error = mistakes;
        return status;
    }
    *value = (const Json *)node;
    return STATUS_OK;
}

static bool is_index(const char *step) {
    return step[0] != '\0' && step[strspn(step, "0123456789")] == '\0';
}

/* The link that points at the child named by `step`, or the null link at which it would be added.
 * Nothing here reads cJSON's backward links, so they are not kept up. */
static Status find_link(cJSON *parent, const char *parent_name, const char *step, cJSON ***link,
                        Error *error) {
    *link = &parent->child;
    if (cJSON_IsObject(parent)) {
        while (**link && strcmp((**link)->string, step) != 0)
            *link = &(**link)->next;
        return STATUS_OK;
    }
    if (!cJSON_IsArray(parent))
        return error_set(error, STATUS_INVALID, "\"%s\" is a single value, with no \"%s\" in it",
                         parent_name, step);
    if (!is_index(step))
        return error_set(error, STATUS_INVALID, "\"%s\" is a list; choose an item, as in %s.0.%s",
                         parent_name, parent_name, step);
    for (unsigned long long index = strtoull(step, NULL, 10); index > 0; index--) {
        if (!**link)
            return error_set(error, STATUS_INVALID,
                             "\"%s\" has no item %s; it holds %d, counted from 0", parent_name,
                             step, cJSON_GetArraySize(parent));
        *link = &(**link)->next;
    }
    return STATUS_OK;
}

static Status add_child(JsonDocument *document, const cJSON *parent, const char *step, int type,
                        int place, cJSON **link, Error *error) {
    cJSON *child = make_node(document, type, place);
    if (!child ||
        (cJSON_IsObject(parent) && !(child->string = arena_copy_string(&document->arena, step))))
        return error_memory(error);
    *link = child;
    return STATUS_OK;
}

Status json_put(JsonDocument *document, const char *const *path, size_t length, const Json *value,
                Error *error) {
    const cJSON *source = json_node(value);
    cJSON *node = document->root, **link = NULL;
    for (size_t i = 0; i < length; i++) {
        TRY(find_link(node, i > 0 ? path[i - 1] : document->name, path[i], &link, error));
        int type = i + 1 < length && is_index(path[i + 1]) ? cJSON_Array : cJSON_Object;
        if (!*link)
            TRY(add_child(document, node, path[i], type, source->valueint, link, error));
        node = *link;
    }
    if (link && node->string && cJSON_IsNull(source)) {
        *link = node->next;
        return STATUS_OK;
    }
    cJSON replacement = *source;
    replacement.next = node->next;
    replacement.string = node->string;
    *node = replacement;
    return STATUS_OK;
}
