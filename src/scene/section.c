/* Reading and hashing an object by its table. */
#include "scene/keys.h"

#include "base/hash.h"

#include <assert.h>
#include <stdalign.h>
#include <string.h>

enum {
    MOST_TYPES = 32,
    LARGEST_DRAFT = 4096,
};

const Variant *section_variant(const Section *section, int variant) {
    if (section->types)
        return section->types[variant];
    return section->variants && section->variants[variant].name ? &section->variants[variant]
                                                                : NULL;
}

static void add_keys(KeyList *list, const Key *keys, size_t count, int variant) {
    assert(list->count + count <= SECTION_MAX_KEYS);
    for (size_t i = 0; i < count; i++)
        if (keys[i].variants == 0 || variant == ANY_VARIANT || (keys[i].variants & ONLY(variant)))
            list->items[list->count++] = &keys[i];
}

KeyList section_keys(const Section *section, int variant) {
    KeyList list;
    list.count = 0;
    add_keys(&list, section->keys, section->key_count, variant);
    for (int i = 0; section->types && section->types[i]; i++)
        if (variant == ANY_VARIANT || variant == i)
            add_keys(&list, section->types[i]->keys, section->types[i]->key_count, variant);
    return list;
}

static void reset_keys(const Section *section, int variant, void *record, size_t size) {
    KeyList keys = section_keys(section, variant);
    for (size_t i = 0; i < keys.count; i++) {
        const Key *key = keys.items[variant == ANY_VARIANT ? keys.count - 1 - i : i];
        if (key->kind->reset && key->offset < size)
            key->kind->reset(key, record);
    }
}

/* One field may have a key, and so a default, for each variant: the one that applies wins, and
 * else the first, so that adding a type changes no other. */
static void reset_variant(const Section *section, int variant, void *record, size_t size) {
    memset(record, 0, size);
    if (section_variant(section, 0))
        reset_keys(section, ANY_VARIANT, record, size);
    reset_keys(section, variant, record, size);
    if (section->types && variant > 0)
        memcpy(record, &variant, sizeof variant);
}

void section_reset(const Section *section, void *record) {
    reset_variant(section, 0, record, section->size);
}

static int read_type(Reader *reader, const Node *node, const Variant *const *types) {
    const char *names[MOST_TYPES + 1] = {0};
    for (size_t i = 0; i < MOST_TYPES && types[i]; i++)
        names[i] = types[i]->name;
    Node type = node_member(node, "type");
    return type.json ? choice_read(reader, &type, "type", names) : ANY_VARIANT;
}

static int choose_variant(Reader *reader, const Node *node, const Section *section) {
    if (section->types)
        return read_type(reader, node, section->types);
    for (int i = 1; section->variants && section->variants[i].name; i++)
        if (node_has(node, section->variants[i].name))
            return i;
    return 0;
}

const Key *section_find_key(const Section *section, int variant, const char *name) {
    KeyList keys = section_keys(section, variant);
    for (size_t i = 0; i < keys.count; i++)
        if (strcmp(keys.items[i]->name, name) == 0)
            return keys.items[i];
    return NULL;
}

/* A misspelt key may be the one that would have chosen another variant. */
static void refuse_unknown(Reader *reader, const Node *member, const Section *section,
                           int variant) {
    KeyList keys = section_keys(section, section->types ? variant : ANY_VARIANT);
    const char *names[SECTION_MAX_KEYS + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < keys.count; i++) {
        bool listed = false;
        for (size_t j = 0; j < count; j++)
            listed |= strcmp(names[j], keys.items[i]->name) == 0;
        if (!listed)
            names[count++] = keys.items[i]->name;
    }
    reader_unknown(reader, member, "key", member->key, names);
}

static void check_members(Reader *reader, const Node *node, const Section *section, int variant) {
    FOR_EACH_NODE (member, node) {
        if (section_find_key(section, variant, member.key) || reader_is_spent(reader))
            continue;
        if (section_find_key(section, ANY_VARIANT, member.key))
            reader_mistake(reader, &member, "does not apply to %s",
                           section_variant(section, variant)->noun);
        else
            refuse_unknown(reader, &member, section, variant);
    }
}

static void read_keys(Reader *reader, const Node *node, const Section *section, int variant,
                      void *draft) {
    KeyList keys = section_keys(section, variant);
    /* Of an unknown type, only the keys that all types have are certain. */
    size_t count = variant == ANY_VARIANT ? section->key_count : keys.count;
    for (size_t i = 0; i < count && !reader_is_spent(reader); i++) {
        const Key *key = keys.items[i];
        Node member = node_member(node, key->name);
        if (member.json && key->kind->read)
            key->kind->read(reader, &member, key, draft);
        else if (!member.json && (key->flags & KEY_REQUIRED) &&
                 reader_lacks(reader, node, key->name))
            reader_mistake(reader, node, "needs \"%s\"", key->name);
    }
}

void section_read(Reader *reader, const Node *node, const Section *section, void *record) {
    if (!reader_container(reader, node, JSON_OBJECT, SIZE_MAX)) {
        section_reset(section, record);
        return;
    }
    alignas(max_align_t) unsigned char buffer[LARGEST_DRAFT];
    assert(section->draft_size <= sizeof buffer);
    void *draft = section->draft_size > 0 ? buffer : record;
    size_t earlier = reader->mistake_count;
    int variant = choose_variant(reader, node, section);
    reset_variant(section, variant, draft, size_max(section->draft_size, section->size));
    check_members(reader, node, section, variant);
    if (section->types && reader_lacks(reader, node, "type"))
        reader_mistake(reader, node, "needs a \"type\", such as \"%s\"", section->types[1]->name);
    read_keys(reader, node, section, variant, draft);
    bool typed = section->types && variant != ANY_VARIANT;
    SectionFinish *const finishes[] = {section->finish,
                                       typed ? section->types[variant]->finish : NULL};
    for (size_t i = 0; i < COUNT_OF(finishes); i++)
        if (finishes[i] && !reader_is_spent(reader))
            finishes[i](reader, node, draft, reader->mistake_count == earlier);
    if (draft != record)
        memcpy(record, draft, section->size);
}

static int variant_of(const Section *section, const void *record) {
    int variant = ANY_VARIANT;
    if (section->types)
        memcpy(&variant, record, sizeof variant);
    return variant;
}

bool section_is_animated(const Section *section, const void *record) {
    KeyList keys = section_keys(section, variant_of(section, record));
    for (size_t i = 0; i < keys.count; i++)
        if ((keys.items[i]->flags & KEY_ANIMATED) &&
            value_is_animated(key_field(keys.items[i], record)))
            return true;
    return false;
}

uint64_t digest_bytes(uint64_t before, const void *bytes, size_t size) {
    uint64_t pair[] = {before, hash_bytes(bytes, size)};
    return hash_bytes(pair, sizeof pair) | 1;
}

uint64_t digest_named(const char *name, uint64_t digest) {
    return digest_bytes(digest, name, strlen(name));
}

uint64_t key_digest(const Key *key, const void *record) {
    bool hashed = key->kind->digest && !(key->flags & KEY_UNHASHED);
    return hashed ? key->kind->digest(key, record) : 0;
}

/* A sum over the keys that are not at their default, so that neither the order of a table nor a
 * key added to it changes the fingerprint of a scene that exists. */
uint64_t section_digest(const Section *section, const void *record) {
    int variant = variant_of(section, record);
    uint64_t sum = variant > 0 ? digest_named(section->types[variant]->name, 0) : 0;
    KeyList keys = section_keys(section, variant);
    for (size_t i = 0; i < keys.count; i++) {
        const Key *key = keys.items[i];
        uint64_t digest = key->offset < section->size ? key_digest(key, record) : 0;
        if (digest != 0)
            sum += digest_named(key->name, digest);
    }
    return sum;
}

static void reset_object(const Key *key, void *record) {
    section_reset(key->section, key_field(key, record));
}

static void read_object(Reader *reader, const Node *node, const Key *key, void *record) {
    section_read(reader, node, key->section, key_field(key, record));
}

static uint64_t digest_object(const Key *key, const void *record) {
    return section_digest(key->section, key_field(key, record));
}

const KeyKind KIND_OBJECT = {reset_object, read_object, digest_object, schema_describe_object};

void section_read_list(Reader *reader, const Node *node, const Key *key, void *record) {
    if (!reader_container(reader, node, JSON_ARRAY, key->most))
        return;
    char *items = reader_allocate(reader, node_count(node), key->section->size);
    size_t count = 0;
    FOR_EACH_NODE (item, node) {
        if (!items || reader_is_spent(reader))
            break;
        section_read(reader, &item, key->section, items + count++ * key->section->size);
    }
    memcpy(key_field(key, record), &items, sizeof items);
    memcpy((char *)record + key->count_offset, &count, sizeof count);
}

uint64_t section_digest_list(const Key *key, const void *record) {
    const char *items;
    size_t count;
    memcpy(&items, key_field(key, record), sizeof items);
    memcpy(&count, (const char *)record + key->count_offset, sizeof count);
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t item = section_digest(key->section, items + i * key->section->size);
        digest = digest_bytes(digest, &item, sizeof item);
    }
    return digest;
}

const KeyKind KIND_LIST = {NULL, section_read_list, section_digest_list, schema_describe_list};

/* Read before the other keys, by choose_variant. */
const KeyKind KIND_TYPE = {0};
