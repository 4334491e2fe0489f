/* The key `spawn` of a source, and what its other keys then mean. */
#include "scene/scope.h"
#include "scene/sections.h"

#include <string.h>

enum {
    MOST_CHILDREN = 1 << 24,   /* of one event */
    MOST_STEP_CHILDREN = 1024, /* along one parent's path in a step */
};

static const char *const TRIGGERS[] = {
    [TRIGGER_COLLISION] = "collision", [TRIGGER_DEATH] = "death", [TRIGGER_LIFE] = "life", NULL};

/* They may come later in the list, so spawn_find_parents reads this. */
static const KeyKind KIND_PARENTS = {
    .schema =
        JSON_TEXT({"type" : [ "array", "string" ], "minItems" : 1, "items" : {"type" : "string"}}),
};

static const Key SPAWN_KEYS[] = {
    {"from", &KIND_PARENTS, "The name of the parents' source, or a list of names.",
     .flags = KEY_REQUIRED},
    {"on", &KIND_CHOICE, "At each impact, at death, or at a rate all along its life.",
     AT(Spawn, on), .flags = KEY_REQUIRED, .choices = TRIGGERS},
};

const Section SPAWN_SECTION = {"spawn", KEYS(SPAWN_KEYS), sizeof(Spawn)};

static void read_spawn(Reader *reader, const Node *node, const Key *key, void *record) {
    static const char *const BESIDE[] = {"count", "rate", "min_impact", "inherit_velocity",
                                         "inherit"};
    size_t earlier = reader->mistake_count;
    for (size_t i = 0; i < COUNT_OF(BESIDE); i++) {
        Node misplaced = node_member(node, BESIDE[i]);
        if (misplaced.json)
            reader_mistake(reader, &misplaced, "belongs beside \"spawn\", not within it");
    }
    if (reader->mistake_count == earlier)
        section_read(reader, node, key->section, key_field(key, record));
}

static uint64_t digest_spawn(const Key *key, const void *record) {
    const Spawn *spawn = key_field(key, record);
    const double numbers[] = {spawn->parents, spawn->on, spawn->count, spawn->rate};
    uint64_t digest = digest_bytes(0, numbers, sizeof numbers);
    return spawn->parents ? digest_bytes(digest, &spawn->inherit, sizeof spawn->inherit) : 0;
}

const KeyKind KIND_SPAWN = {NULL, read_spawn, digest_spawn, schema_describe_object};

void spawn_read_inherit(Reader *reader, const Node *list, Source *source) {
    static const Builtin BUILTINS[] = {BUILTIN_CD, BUILTIN_ALPHA, BUILTIN_PSCALE, BUILTIN_MASS};
    const Scene *scene = &reader->store->scene;
    const char *names[COUNT_OF(BUILTINS) + SCENE_MAX_ATTRIBUTES + 1] = {0};
    AttributeMask masks[COUNT_OF(names)];
    size_t count = 0;
    for (; count < COUNT_OF(BUILTINS); count++) {
        names[count] = BUILTIN_ATTRIBUTES[BUILTINS[count]].name;
        masks[count] = frame_mask_of(BUILTINS[count]);
    }
    for (size_t i = 0, elements; i < scene->attribute_count; i += elements, count++) {
        elements = scene_attribute_elements(&scene->attributes[i]);
        names[count] = scene_attribute_name(&scene->attributes[i]);
        masks[count] = (frame_mask_of(elements) - 1) << (BUILTIN_COUNT + i);
    }
    FOR_EACH_NODE (item, list) {
        int choice = choice_read(reader, &item, "attribute", names);
        source->spawn.inherit |= choice >= 0 ? masks[choice] : 0;
    }
}

static void demand_trigger(Reader *reader, const Node *owner, const char *key, bool applies,
                           const char *needed) {
    Node member = node_member(owner, key);
    if (member.json && !applies)
        reader_mistake(reader, &member, "needs spawn.on to be %s", needed);
}

static void check_numbers(Reader *reader, const Node *node, const Source *source) {
    Node count = node_member(node, "count"), rate = node_member(node, "rate");
    double dt = reader->store->scene.time.dt;
    if (source->spawn.on == TRIGGER_LIFE && reader_lacks(reader, node, "rate") && !count.json)
        reader_mistake(reader, node, "needs a \"rate\": children a second, for each parent");
    if (source->count > MOST_CHILDREN)
        reader_mistake(reader, &count, "an event may have at most %d children", MOST_CHILDREN);
    if (source->keyed_rate)
        reader_mistake(reader, &rate,
                       "is each parent's own, and cannot have keys; limit it by from and until");
    else if (reader->time_known && source->rate * dt > MOST_STEP_CHILDREN)
        reader_mistake(reader, &rate,
                       "gives a parent %.0f children in a step, and the limit is %d; raise "
                       "time.substeps",
                       source->rate * dt, MOST_STEP_CHILDREN);
}

/* What a source gives itself is not inherited, but for a colour, which tints. */
static AttributeMask given_by(const Scene *scene, const Source *source) {
    AttributeMask given = (source->radius.given ? frame_mask_of(BUILTIN_PSCALE) : 0) |
                          (source->mass.given ? frame_mask_of(BUILTIN_MASS) : 0);
    for (size_t i = 0; source->attributes && i < scene->attribute_count; i++)
        given |= source->attributes[i].given ? frame_mask_of(BUILTIN_COUNT + i) : 0;
    return given;
}

void spawn_settle(Reader *reader, const Node *node, Source *source, bool sound) {
    Spawn *spawn = &source->spawn;
    if (sound) {
        bool along = spawn->on == TRIGGER_LIFE, hits = spawn->on == TRIGGER_COLLISION;
        demand_trigger(reader, node, "count", !along, "\"collision\" or \"death\"; give a rate");
        demand_trigger(reader, node, "rate", along, "\"life\"; give a count for each event");
        demand_trigger(reader, node, "min_impact", hits, "\"collision\"");
        demand_trigger(reader, node, "normal_speed", hits, "\"collision\"");
        check_numbers(reader, node, source);
    }
    spawn->count = node_has(node, "count") ? (uint32_t)source->count : 1;
    spawn->rate = source->rate;
    spawn->inherit &= ~given_by(&reader->store->scene, source);
    source->count = 0;
    source->rate = 0;
    source->keyed_rate = NULL;
}

void spawn_find_parents(Reader *reader, const Node *list) {
    Scene *scene = &reader->store->scene;
    size_t index = 0;
    FOR_EACH_NODE (item, list) {
        Node spawn = node_member(&item, "spawn"), from = node_member(&spawn, "from");
        if (index == scene->source_count || reader_is_spent(reader))
            return;
        Source *source = (Source *)&scene->sources[index++];
        if (from.json)
            source->spawn.parents = groups_read(reader, &from);
        scene->spawn_count += source_spawns(source);
    }
}

static void check_collisions(Reader *reader, const Node *item) {
    const Scene *scene = &reader->store->scene;
    Node spawn = node_member(item, "spawn"), on = node_member(&spawn, "on");
    if (scene->contacts.wanted)
        reader_mistake(reader, &on,
                       "grains under \"contacts\" have no impacts; remove that, or spawn on death");
    else if (scene->collider_count == 0)
        reader_warn(reader, &on, text_format("nothing spawns, as the scene has no colliders"));
}

void spawn_check(Reader *reader, const Node *root) {
    const Scene *scene = &reader->store->scene;
    Node particles = node_member(root, "particles"), item = node_first(&particles);
    AttributeMask inherited = 0;
    for (size_t i = 0; i < scene->source_count; i++, item = node_next(&item)) {
        const Source *source = &scene->sources[i];
        inherited |= source->spawn.inherit;
        if (source_spawns(source) && source->spawn.on == TRIGGER_COLLISION)
            check_collisions(reader, &item);
    }
    int bequests = 0;
    for (; inherited; inherited &= inherited - 1)
        bequests++;
    if (scene->spawn_count > SCENE_MAX_SPAWNS)
        reader_mistake(reader, &particles, "%zu sources spawn, and the limit is %d",
                       scene->spawn_count, SCENE_MAX_SPAWNS);
    if (bequests > SCENE_MAX_BEQUESTS)
        reader_mistake(reader, &particles, "children inherit %d attributes, and the limit is %d",
                       bequests, SCENE_MAX_BEQUESTS);
}
