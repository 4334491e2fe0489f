#include "scene/edits.h"

#include "base/path.h"
#include "scene/sections.h"
#include "scene/setting.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_SHOWN = 100, /* bytes of a key or a value */
    LONGEST_VECTOR = 4,
};

typedef struct Search {
    const EditsRequest *request;
    Edits *edits;
    Text path;
    bool out_of_memory;
} Search;

/* The same place in both synopses. Any of these may be null. */
typedef struct EditPlace {
    const Json *values[VERSION_COUNT];
    const Key *key;
    const Section *section; /* of the value if it is an object, or of its items */
} EditPlace;

static const Key *find_key(const Section *section, const Json *object, const char *name) {
    if (!section)
        return NULL;
    int variant = ANY_VARIANT;
    const char *type = json_string(json_member(object, "type"));
    for (int i = 0; type && section->types && section->types[i]; i++)
        if (strcmp(section->types[i]->name, type) == 0)
            variant = i;
    return section_find_key(section, variant, name);
}

static const Section *section_of(const Key *key) {
    if (key && key->kind == &KIND_FIELD)
        return &FIELD_SECTION;
    if (key && key->kind == &KIND_CONTACTS)
        return &CONTACTS_SECTION;
    return key ? key->section : NULL;
}

static void print_default(const Key *key, Text *text) {
    JsonWriter json = {.text = text};
    const KeyKind *kind = key->kind;
    if (kind == &KIND_NUMBER || kind == &KIND_INTEGER || kind == &KIND_SCALAR) {
        json_write_number(&json, NULL, key->initial[0]);
    } else if (kind == &KIND_VECTOR) {
        json_begin_array(&json, NULL, JSON_INLINE);
        for (size_t i = 0; i < COUNT_OF(key->initial); i++)
            json_write_number(&json, NULL, key->initial[i]);
        json_end_array(&json);
    } else if (kind == &KIND_BOOL) {
        json_write_bool(&json, NULL, false);
    } else if (kind == &KIND_CHOICE) {
        json_write_string(&json, NULL, key->choices[0]);
    }
}

static const Json *default_of(Search *search, const Key *key) {
    if (!key || (key->flags & (KEY_REQUIRED | KEY_NO_DEFAULT | KEY_NOTICED)))
        return NULL;
    Text text = {0};
    const Json *value = NULL;
    print_default(key, &text);
    search->out_of_memory |=
        text.failed ||
        (text.length > 0 && json_make_value(search->edits->documents[VERSION_NEW], text.bytes, "",
                                            &value, &(Error){0}) != STATUS_OK);
    text_free(&text);
    return value;
}

static bool same(const Json *a, const Json *b) {
    return synopsis_digest(a) == synopsis_digest(b);
}

static bool is_of_resolving(const Search *search, const EditPlace *place) {
    const char *older = json_string(place->values[VERSION_OLD]),
               *newer = json_string(place->values[VERSION_NEW]);
    return search->request->resolved &&
           (strcmp(text_string(&search->path), "output.keep") == 0 ||
            (older && newer && older[0] == '/' && strcmp(path_name(older), path_name(newer)) == 0));
}

static void note(Search *search, const EditPlace *place) {
    Edit edit = {0};
    for (Version version = 0; version < VERSION_COUNT; version++) {
        const Json *given = place->values[version];
        edit.values[version] = given ? given : default_of(search, place->key);
        edit.defaulted[version] = edit.values[version] != given;
    }
    if (same(edit.values[VERSION_OLD], edit.values[VERSION_NEW]) || is_of_resolving(search, place))
        return;
    Edits *edits = search->edits;
    edits->in_output |= text_starts_with(text_string(&search->path), "output");
    if (edits->count++ >= EDITS_MAX_LISTED)
        return;
    edit.key = arena_copy_string(&edits->keys, text_string(&search->path));
    search->out_of_memory |= !edit.key;
    edits->listed[edits->count - 1] = edit;
}

static void compare(Search *search, const EditPlace *place);

static void compare_member(Search *search, const EditPlace *object, const char *name) {
    size_t length = search->path.length;
    const EditsRequest *request = search->request;
    if (synopsis_omits(text_string(&search->path), name) ||
        (length == 0 && !request->matters(request->context, name)))
        return;
    const Json *older = object->values[VERSION_OLD], *newer = object->values[VERSION_NEW];
    const Key *key = find_key(object->section, newer ? newer : older, name);
    text_printf(&search->path, "%s%s", length > 0 ? "." : "", name);
    compare(
        search,
        &(EditPlace){{json_member(older, name), json_member(newer, name)}, key, section_of(key)});
    text_truncate(&search->path, length);
}

static void compare_objects(Search *search, const EditPlace *place) {
    const Json *older = place->values[VERSION_OLD], *newer = place->values[VERSION_NEW];
    for (const Json *member = json_first(newer); member; member = json_next(member))
        compare_member(search, place, json_key(member));
    for (const Json *member = json_first(older); member; member = json_next(member))
        if (!json_member(newer, json_key(member)))
            compare_member(search, place, json_key(member));
}

static const Json *skip_items(const Json *item, size_t count) {
    for (; count > 0; count--)
        item = json_next(item);
    return item;
}

/* How many items at the ends of two runs of them are the same. */
static size_t count_same_ends(const Json *older, size_t older_count, const Json *newer,
                              size_t newer_count) {
    size_t shorter = size_min(older_count, newer_count), ends = 0;
    older = skip_items(older, older_count - shorter);
    newer = skip_items(newer, newer_count - shorter);
    for (; older; older = json_next(older), newer = json_next(newer))
        ends = same(older, newer) ? ends + 1 : 0;
    return ends;
}

/* What the lists begin and end with is set aside, so that one new item does not blame the rest. */
static void compare_lists(Search *search, const EditPlace *place) {
    const Json *older = json_first(place->values[VERSION_OLD]),
               *newer = json_first(place->values[VERSION_NEW]);
    size_t older_end = json_count(place->values[VERSION_OLD]),
           newer_end = json_count(place->values[VERSION_NEW]);
    size_t index = 0, length = search->path.length;
    for (; older && newer && same(older, newer); older = json_next(older), newer = json_next(newer))
        index++;
    size_t ends = count_same_ends(older, older_end - index, newer, newer_end - index);
    for (older_end -= ends, newer_end -= ends; index < older_end || index < newer_end; index++) {
        text_printf(&search->path, ".%zu", index);
        compare(search,
                &(EditPlace){{index < older_end ? older : NULL, index < newer_end ? newer : NULL},
                             .section = place->section});
        text_truncate(&search->path, length);
        older = json_next(older);
        newer = json_next(newer);
    }
}

static bool is_vector(const Json *list) {
    JsonType first = json_type(json_first(list));
    return json_count(list) <= LONGEST_VECTOR && first != JSON_ARRAY && first != JSON_OBJECT;
}

static bool agree_on(const EditPlace *place, const char *key) {
    return same(json_member(place->values[VERSION_OLD], key),
                json_member(place->values[VERSION_NEW], key));
}

static void compare(Search *search, const EditPlace *place) {
    const Json *older = place->values[VERSION_OLD], *newer = place->values[VERSION_NEW];
    if (same(older, newer))
        return;
    JsonType type = json_type(newer ? newer : older);
    /* Leaving out such a key is the same as giving it empty. */
    const Key *key = place->key;
    bool may_be_empty = key && (key->kind == &KIND_OBJECT || key->kind == &KIND_FIELD ||
                                (key->section && type == JSON_ARRAY));
    bool alike = older && newer ? json_type(older) == type : may_be_empty;
    bool typed = place->section && place->section->types;
    /* A wedge may have set a member of a stub. */
    if (alike && type == JSON_OBJECT && agree_on(place, SYNOPSIS_DIGEST) &&
        (!typed || agree_on(place, "type")))
        compare_objects(search, place);
    else if (alike && type == JSON_ARRAY && !(is_vector(older) && is_vector(newer)))
        compare_lists(search, place);
    else
        note(search, place);
}

/* A path that leads nowhere in the synopsis is left out. */
static Status apply_wedge(JsonDocument *document, const char *wedge, Arena *arena, Error *error) {
    const Json *values;
    TRY(json_make_value(document, wedge, "wedge", &values, error));
    for (const Json *value = json_first(values); json_key(value); value = json_next(value)) {
        SettingPath path;
        Error cause = {0};
        Status status =
            setting_parse_path(json_key(value), strlen(json_key(value)), arena, &path, &cause);
        if (status == STATUS_OK)
            status = setting_apply(document, &path, value, &cause);
        if (status == STATUS_MEMORY)
            return error_memory(error);
    }
    return STATUS_OK;
}

Status edits_find(const EditsRequest *request, Edits *edits, Error *error) {
    EditPlace root = {.section = &SCENE_SECTION};
    for (Version version = 0; version < VERSION_COUNT; version++) {
        const char *scene = request->scenes[version];
        TRY(json_parse(scene, strlen(scene), "synopsis", &edits->documents[version], error));
        if (request->wedges[version])
            TRY(apply_wedge(edits->documents[version], request->wedges[version], &edits->keys,
                            error));
        root.values[version] = json_root(edits->documents[version]);
    }
    Search search = {request, edits};
    compare_objects(&search, &root);
    bool failed = search.out_of_memory || search.path.failed;
    text_free(&search.path);
    edits->count = failed ? 0 : edits->count;
    return failed ? error_memory(error) : STATUS_OK;
}

/* Of what was appended since `start`, which becomes a part of one line. */
static void shorten(Text *text, size_t start) {
    size_t end = start;
    while (end < text->length && (unsigned char)text->bytes[end] >= ' ' &&
           (end < start + LONGEST_SHOWN || (text->bytes[end] & 0xC0) == 0x80))
        end++;
    bool whole = end == text->length || (end + 1 == text->length && text->bytes[end] == '\n');
    text_truncate(text, end);
    text_append(text, whole ? "" : "...");
}

static void print_value(const Edit *edit, Version version, Text *text) {
    const Json *value = edit->values[version];
    const Json *items = json_member(value, SYNOPSIS_ITEMS);
    size_t start = text->length;
    int64_t count;
    if (!value) {
        text_append(text, "not given");
    } else if (json_integer(items, 0, INT32_MAX, &count)) {
        bool as_many = version == VERSION_NEW &&
                       same(items, json_member(edit->values[VERSION_OLD], SYNOPSIS_ITEMS));
        text_printf(text, "%" PRId64 " %sitem%s", count, as_many ? "other " : "",
                    text_plural((uint64_t)count));
    } else {
        json_write_value(&(JsonWriter){.text = text}, NULL, value);
        shorten(text, start);
        text_append(text, edit->defaulted[version] ? " (default)" : "");
    }
}

void edit_print(const Edit *edit, Text *text) {
    size_t start = text->length;
    text_append(text, edit->key);
    shorten(text, start);
    text_append(text, ": ");
    print_value(edit, VERSION_OLD, text);
    text_append(text, " -> ");
    print_value(edit, VERSION_NEW, text);
}

void edits_write(const Edits *edits, JsonWriter *json, const char *key) {
    static const char *const NAMES[VERSION_COUNT] = {"old", "new"};
    json_begin_array(json, key, JSON_LINES);
    for (size_t i = 0; i < edits->count && i < EDITS_MAX_LISTED; i++) {
        const Edit *edit = &edits->listed[i];
        json_begin_object(json, NULL, JSON_INLINE);
        json_write_string(json, "key", edit->key);
        for (Version version = 0; version < VERSION_COUNT; version++)
            json_write_value(json, NAMES[version], edit->values[version]);
        json_end_object(json);
    }
    json_end_array(json);
}

void edits_free(Edits *edits) {
    for (Version version = 0; version < VERSION_COUNT; version++)
        json_destroy(edits->documents[version]);
    arena_free(&edits->keys);
}
