/* The JSON Schema, from the same tables as the parser. It accepts every scene that the parser does,
 * and refuses what can be told from one object alone. */
#include "scene/load.h"
#include "scene/scope.h"
#include "scene/sections.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const Section *const SECTIONS[] = {
    &TIME_SECTION,          &SOURCE_SECTION,    &SHAPE_SECTION,     &ATTRACTOR_SECTION,
    &FIELD_SECTION,         &FORCE_SECTION,     &COLLIDER_SECTION,  &KERNEL_SECTION,
    &TYPED_UNIFORM_SECTION, &ATTRIBUTE_SECTION, &NEIGHBORS_SECTION, &CONTACTS_SECTION,
    &DIAGNOSTICS_SECTION,   &OUTPUT_SECTION,    &RANGE_SECTION,     &KEYS_SECTION,
    &ORBIT_HOLDER_SECTION,  &ORBIT_SECTION,     &REGION_SECTION,    &SPAWN_SECTION,
    &ORIENT_SECTION,        &SAMPLER_SECTION,   &CHECK_SECTION,
};

static const char SHARED_DEFINITIONS[] = JSON_TEXT({
    "vector" : {"type" : "array", "minItems" : 3, "maxItems" : 3, "items" : {"type" : "number"}},
    "frames" : {"type" : "string", "pattern" : "^-?([0-9]+[.]?[0-9]*|[.][0-9]+)f$"},
    "constant" : {
        "anyOf" : [
            {"type" : [ "number", "boolean" ]}, {"$ref" : "#/$defs/frames"}, {
                "type" : "array",
                "minItems" : 2,
                "maxItems" : 4,
                "items" : {"type" : [ "number", "boolean" ]}
            }
        ]
    },
    "uniform" : {
        "anyOf" : [
            {"type" : [ "number", "boolean" ]}, {"enum" : [ "$time", "$dt", "$frame", "$step" ]},
            {"$ref" : "#/$defs/keys"}, {"$ref" : "#/$defs/orbiting"},
            {"type" : "array", "minItems" : 1, "items" : {"$ref" : "#/$defs/uniform"}}
        ]
    },
    "names" :
        {"type" : "object",
         "propertyNames" : {"pattern" : "^([A-Za-z_][A-Za-z0-9_]*|[$]schema)$"}}
});

/* Adds the members of the object in `text`, which may be null, to the one that is open. */
static void write_members(JsonWriter *json, const char *text) {
    JsonDocument *document = NULL;
    if (text && json_parse(text, strlen(text), "schema", &document, &(Error){0}) != STATUS_OK)
        json->text->failed = true;
    for (const Json *member = json_first(json_root(document)); member; member = json_next(member))
        json_write_value(json, json_key(member), member);
    json_destroy(document);
}

static void write_reference(JsonWriter *json, const char *definition) {
    char reference[64];
    snprintf(reference, sizeof reference, "#/$defs/%s", definition);
    json_write_string(json, "$ref", reference);
}

static void write_reference_if(JsonWriter *json, bool wanted, const char *definition) {
    if (!wanted)
        return;
    json_begin_object(json, NULL, JSON_INLINE);
    write_reference(json, definition);
    json_end_object(json);
}

static void write_bounded(JsonWriter *json, const char *name, const Key *key) {
    json_begin_object(json, name, JSON_INLINE);
    json_write_string(json, "type", key->kind == &KIND_INTEGER ? "integer" : "number");
    if (key->limit)
        json_write_number(json, key->limit->above ? "exclusiveMinimum" : "minimum",
                          key->limit->least);
    if (key->limit && isfinite(key->limit->most))
        json_write_number(json, "maximum", key->limit->most);
    json_end_object(json);
}

static void write_default(JsonWriter *json, const Key *key) {
    if (key->flags & KEY_NO_DEFAULT)
        return;
    if (key->kind != &KIND_VECTOR) {
        json_write_number(json, "default", key->initial[0]);
        return;
    }
    json_begin_array(json, "default", JSON_INLINE);
    for (size_t i = 0; i < COUNT_OF(key->initial); i++)
        json_write_number(json, NULL, key->initial[i]);
    json_end_array(json);
}

void schema_describe_number(JsonWriter *json, const Key *key) {
    write_default(json, key);
    json_begin_array(json, "anyOf", JSON_INLINE);
    if (key->kind != &KIND_VECTOR || (key->flags & (KEY_BROADCAST | KEY_SCALAR_TOO)))
        write_bounded(json, NULL, key);
    if (key->kind == &KIND_VECTOR) {
        json_begin_object(json, NULL, JSON_INLINE);
        write_reference(json, "vector");
        if (key->limit)
            write_bounded(json, "items", key);
        json_end_object(json);
    }
    if (key->flags & KEY_SWITCH) {
        json_begin_object(json, NULL, JSON_INLINE);
        json_write_string(json, "type", "boolean");
        json_end_object(json);
    }
    write_reference_if(json, key->flags & (KEY_DURATION | KEY_INSTANT), "frames");
    write_reference_if(json, key->flags & KEY_RANGE, RANGE_SECTION.name);
    write_reference_if(json, key->flags & KEY_ANIMATED, KEYS_SECTION.name);
    write_reference_if(json, key->flags & KEY_ORBIT, ORBIT_HOLDER_SECTION.name);
    json_end_array(json);
}

void schema_describe_choice(JsonWriter *json, const Key *key) {
    json_write_string(json, "default", key->choices[0]);
    json_begin_array(json, "enum", JSON_INLINE);
    for (const char *const *choice = key->choices; *choice; choice++)
        json_write_string(json, NULL, *choice);
    json_end_array(json);
}

void schema_describe_object(JsonWriter *json, const Key *key) {
    write_reference(json, key->section->name);
}

void schema_describe_list(JsonWriter *json, const Key *key) {
    json_write_string(json, "type", "array");
    json_write_integer(json, "maxItems", (int64_t)key->most);
    json_begin_object(json, "items", JSON_INLINE);
    write_reference(json, key->section->name);
    json_end_object(json);
}

static void write_key(JsonWriter *json, const Section *section, const Key *key) {
    json_begin_object(json, key->name, JSON_INLINE);
    json_write_string(json, "description", key->description);
    if (key->kind == &KIND_TYPE) {
        json_begin_array(json, "enum", JSON_INLINE);
        for (const Variant *const *type = section->types; *type; type++)
            json_write_string(json, NULL, (*type)->name);
        json_end_array(json);
    }
    if (key->kind->describe)
        key->kind->describe(json, key);
    write_members(json, key->kind->schema);
    json_end_object(json);
}

static void write_properties(JsonWriter *json, const Section *section, const Key *keys,
                             size_t count) {
    json_begin_object(json, "properties", JSON_LINES);
    for (size_t i = 0; i < count; i++)
        write_key(json, section, &keys[i]);
    json_end_object(json);
}

static void write_names(JsonWriter *json, const Section *section, int variant) {
    KeyList keys = section_keys(section, variant);
    json_begin_array(json, "required", JSON_INLINE);
    for (size_t i = 0; i < keys.count; i++)
        if (keys.items[i]->flags & KEY_REQUIRED)
            json_write_string(json, NULL, keys.items[i]->name);
    json_end_array(json);
    json_begin_object(json, "propertyNames", JSON_INLINE);
    json_begin_array(json, "enum", JSON_INLINE);
    for (size_t i = 0; i < keys.count; i++)
        json_write_string(json, NULL, keys.items[i]->name);
    json_write_string(json, NULL, "comment");
    json_write_string(json, NULL, "$schema");
    json_end_array(json);
    json_end_object(json);
}

static void write_condition(JsonWriter *json, const Section *section, int variant) {
    json_begin_object(json, "if", JSON_INLINE);
    json_begin_object(json, "properties", JSON_INLINE);
    if (section->types) {
        json_begin_object(json, "type", JSON_INLINE);
        json_write_string(json, "const", section->types[variant]->name);
        json_end_object(json);
    }
    for (int i = 1; !section->types && i != variant && section->variants[i].name; i++)
        json_write_bool(json, section->variants[i].name, false);
    json_end_object(json);
    json_begin_array(json, "required", JSON_INLINE);
    if (!section->types && variant > 0)
        json_write_string(json, NULL, section->variants[variant].name);
    else if (section->types)
        json_write_string(json, NULL, "type");
    json_end_array(json);
    json_end_object(json);
}

static void write_section(JsonWriter *json, const Section *section) {
    json_write_string(json, "type", "object");
    write_properties(json, section, section->keys, section->key_count);
    write_members(json, section->schema);
    if (!section_variant(section, 0)) {
        write_names(json, section, ANY_VARIANT);
        return;
    }
    if (section->types)
        write_members(json, JSON_TEXT({"required" : ["type"]}));
    json_begin_array(json, "allOf", JSON_LINES);
    for (int variant = 0; section_variant(section, variant); variant++) {
        json_begin_object(json, NULL, JSON_LINES);
        write_condition(json, section, variant);
        json_begin_object(json, "then", JSON_LINES);
        if (section->types)
            write_properties(json, section, section->types[variant]->keys,
                             section->types[variant]->key_count);
        write_names(json, section, variant);
        json_end_object(json);
        json_end_object(json);
    }
    json_end_array(json);
}

void scene_write_schema(JsonWriter *json) {
    json_begin_object(json, NULL, JSON_LINES);
    json_write_string(json, "$schema", "https://json-schema.org/draft/2020-12/schema");
    json_write_string(json, "title", "Lodestone scene");
    write_section(json, &SCENE_SECTION);
    json_begin_object(json, "$defs", JSON_LINES);
    for (size_t i = 0; i < COUNT_OF(SECTIONS); i++) {
        json_begin_object(json, SECTIONS[i]->name, JSON_LINES);
        write_section(json, SECTIONS[i]);
        json_end_object(json);
    }
    write_members(json, SHARED_DEFINITIONS);
    json_end_object(json);
    json_end_object(json);
}
