/* The key `check`. */
#include "scene/sections.h"

#include <string.h>

static const char OTHERS[] = "*";

static void allow(Reader *reader, const Node *member, double amount, Allowance *allowance) {
    const Scene *scene = &reader->store->scene;
    const char *name = member->key;
    int custom = attributes_find(scene->attributes, scene->attribute_count, name);
    if (strcmp(name, OTHERS) == 0) {
        allowance->others = amount;
    } else if (custom >= 0) {
        const CustomAttribute *elements = &scene->attributes[custom];
        for (size_t i = 0; i < scene_attribute_elements(elements); i++)
            allowance_add(allowance, elements[i].attribute.name, strlen(elements[i].attribute.name),
                          amount);
    } else if (attribute_find_builtin(name) >= 0 || scene_find_offered(name) >= 0) {
        allowance_add(allowance, name, strlen(name), amount);
    } else {
        const char *names[SCENE_MAX_ATTRIBUTE_NAMES + 2] = {0};
        size_t count = attributes_list_names(scene, names);
        names[count] = OTHERS;
        reader_unknown(reader, member, "attribute", name, names);
    }
}

static void read_allowance(Reader *reader, const Node *node, const Key *key, void *record) {
    const Form form = {1, 0, &NOT_NEGATIVE};
    Allowance *allowance = key_field(key, record);
    ((Tolerance *)record)->given = true;
    if (json_type(node->json) != JSON_OBJECT) {
        number_read(reader, node, &form, &allowance->others);
        return;
    }
    FOR_EACH_NODE (member, node) {
        double amount;
        if (!reader_is_spent(reader) && number_read(reader, &member, &form, &amount))
            allow(reader, &member, amount, allowance);
    }
}

static const KeyKind KIND_ALLOWANCE = {
    .read = read_allowance,
    .schema = JSON_TEXT({
        "type" : [ "number", "object" ],
        "minimum" : 0,
        "properties" : {"comment" : true, "$schema" : true},
        "additionalProperties" : {"type" : "number", "minimum" : 0}
    }),
};

static const Key KEY_TABLE[] = {
    {"atol", &KIND_ALLOWANCE,
     "The error allowed in a component: a number, or one for each attribute and \"*\" for others.",
     AT(Tolerance, absolute)},
    {"rtol", &KIND_ALLOWANCE,
     "The fraction of the golden's value that is allowed besides, likewise.",
     AT(Tolerance, relative)},
};

const Section CHECK_SECTION = {"check", KEYS(KEY_TABLE), sizeof(Tolerance)};
