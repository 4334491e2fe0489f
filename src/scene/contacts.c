/* The key `contacts`. */
#include "scene/sections.h"

static const Key KEY_TABLE[] = {
    {"friction", &KIND_SCALAR, "Coulomb's coefficient between two particles.",
     AT(Contacts, friction), .flags = KEY_ANIMATED, .initial = {0.5}, .limit = &NOT_NEGATIVE},
    {"bounce", &KIND_SCALAR, "The share of their speed with which two particles part.",
     AT(Contacts, bounce), .flags = KEY_ANIMATED, .limit = &FRACTION},
    {"cohesion", &KIND_SCALAR, "The acceleration with which particles that touch hold each other.",
     AT(Contacts, cohesion), .flags = KEY_ANIMATED, .limit = &NOT_NEGATIVE},
    {"iterations", &KIND_INTEGER, "How often contacts are solved in a step; more are stiffer.",
     AT(Contacts, iterations), .initial = {4},
     .limit = &(const Limit){1, SCENE_MAX_CONTACT_ITERATIONS}},
};

const Section CONTACTS_SECTION = {"contacts", KEYS(KEY_TABLE), sizeof(Contacts)};

static void read_contacts(Reader *reader, const Node *node, const Key *key, void *record) {
    Contacts *contacts = key_field(key, record);
    const Scene *scene = record;
    bool wanted = true;
    if (json_bool(node->json, &wanted))
        section_reset(&CONTACTS_SECTION, contacts);
    else
        section_read(reader, node, &CONTACTS_SECTION, contacts);
    contacts->wanted = wanted;
    if (wanted && (scene->integrator == INTEGRATOR_DIRECT || scene->integrator == INTEGRATOR_NONE))
        reader_mistake(reader, node, "need inertia, which the integrator \"%s\" does not have",
                       INTEGRATOR_NAMES[scene->integrator]);
}

static uint64_t digest_contacts(const Key *key, const void *record) {
    const Contacts *contacts = key_field(key, record);
    return contacts->wanted ? digest_named("on", section_digest(&CONTACTS_SECTION, contacts)) : 0;
}

const KeyKind KIND_CONTACTS = {
    NULL, read_contacts, digest_contacts,
    .schema = JSON_TEXT({"anyOf" : [ {"$ref" : "#/$defs/contacts"}, {"type" : "boolean"} ]})};
