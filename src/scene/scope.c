#include "scene/scope.h"

#include "scene/rotation.h"

#include <string.h>

enum {
    MOST_SUGGESTED = 256
};

static void refuse_name(Reader *reader, const Node *node, const char *name) {
    const Scene *scene = &reader->store->scene;
    const char *known[MOST_SUGGESTED + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < scene->source_count && count < MOST_SUGGESTED; i++) {
        const char *other = scene->sources[i].name;
        for (size_t j = 0; other && j < count; j++)
            other = strcmp(known[j], other) == 0 ? NULL : other;
        if (other)
            known[count++] = other;
    }
    if (count > 0)
        reader_unknown(reader, node, "source", name, known);
    else
        reader_mistake(reader, node, "no source has a \"name\"; give one in \"particles\"");
}

/* A name gets its bit when it is first referred to. */
static Groups read_group(Reader *reader, const Node *node) {
    Scene *scene = &reader->store->scene;
    const char *name = json_string(node->json);
    if (!name) {
        reader_expected(reader, node, "a source's name in quotes");
        return 0;
    }
    Groups group = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        Source *source = (Source *)&scene->sources[i];
        if (!source->name || strcmp(source->name, name) != 0)
            continue;
        if (source->group)
            return source->group;
        if (!group && scene->group_count == SCENE_MAX_GROUPS) {
            reader_mistake(reader, node,
                           "a scene may refer to at most %d names; sources can share one",
                           SCENE_MAX_GROUPS);
            return 0;
        }
        source->group = group = group ? group : 1U << scene->group_count++;
    }
    if (!group)
        refuse_name(reader, node, name);
    return group;
}

Groups groups_read(Reader *reader, const Node *node) {
    if (json_type(node->json) != JSON_ARRAY)
        return read_group(reader, node);
    if (!json_first(node->json))
        reader_expected(reader, node, "a list of at least one name");
    Groups groups = 0;
    FOR_EACH_NODE (item, node)
        groups |= reader_is_spent(reader) ? 0 : read_group(reader, &item);
    return groups;
}

static void read_groups(Reader *reader, const Node *node, const Key *key, void *record) {
    *(Groups *)key_field(key, record) = groups_read(reader, node);
}

static uint64_t digest_groups(const Key *key, const void *record) {
    return *(const Groups *)key_field(key, record);
}

const KeyKind KIND_GROUPS = {
    .read = read_groups,
    .digest = digest_groups,
    .schema =
        JSON_TEXT({"type" : [ "array", "string" ], "minItems" : 1, "items" : {"type" : "string"}}),
};

void scope_check(Reader *reader, const Node *owner, const Scope *scope) {
    Node until = node_member(owner, "until");
    if (scope->from.given && scope->until.given && reader->time_known &&
        scope->until.numbers[0] < scope->from.numbers[0])
        reader_mistake(reader, &until, "is before \"from\"");
}

static const Key SPHERE_KEYS[] = {
    {"radius", &KIND_SCALAR, "The radius of the sphere.", AT(Region, radius), .flags = KEY_ANIMATED,
     .initial = {1}, .limit = &NOT_NEGATIVE},
};

static const Key BOX_KEYS[] = {
    {"size", &KIND_VECTOR, "The lengths of the edges, or one for all three.", AT(Region, size),
     .flags = KEY_ANIMATED | KEY_BROADCAST, .initial = {1, 1, 1}, .limit = &NOT_NEGATIVE},
};

static const Variant *const REGIONS[] = {
    [REGION_SPHERE] = &(const Variant){"sphere", "a sphere", KEYS(SPHERE_KEYS)},
    [REGION_BOX] = &(const Variant){"box", "a box", KEYS(BOX_KEYS)},
    NULL,
};

static const Key REGION_KEYS[] = {
    {"type", &KIND_TYPE, "Which shape."},
    {"center", &KIND_VECTOR, "Where the region is.", AT(Region, center), .flags = KEY_POSITION},
    ROTATE_KEY(Region, rotate),
    {"fade", &KIND_SCALAR, "The distance outside it over which the force fades to nothing.",
     AT(Region, fade), .flags = KEY_ANIMATED, .limit = &NOT_NEGATIVE},
};

const Section REGION_SECTION = {"region", KEYS(REGION_KEYS), sizeof(Region), .types = REGIONS};

static void read_region(Reader *reader, const Node *node, const Key *key, void *record) {
    Region *region = key_field(key, record);
    Node shape = node_member(node, "shape");
    if (shape.json) {
        reader_mistake(reader, &shape,
                       "a region is the shape itself, as in {\"type\": \"sphere\", \"radius\": 2, "
                       "\"fade\": 0.5}");
        return;
    }
    size_t earlier = reader->mistake_count;
    section_read(reader, node, key->section, region);
    region->given = reader->mistake_count == earlier;
}

static uint64_t digest_region(const Key *key, const void *record) {
    const Region *region = key_field(key, record);
    return region->given ? digest_named(key->name, section_digest(key->section, region)) : 0;
}

const KeyKind KIND_REGION = {NULL, read_region, digest_region, schema_describe_object};
