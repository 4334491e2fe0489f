/* Attributes by the names that kernels know them by. */
#include "dialect/passes.h"

static const struct {
    const char *name;
    Builtin builtin;
} ALIASES[] = {
    {"PartVel", BUILTIN_V},     {"PartAge", BUILTIN_AGE}, {"PartLifeSpan", BUILTIN_LIFE},
    {"PartMass", BUILTIN_MASS}, {"PartId", BUILTIN_ID},   {"PointScale", BUILTIN_PSCALE},
    {"Color", BUILTIN_CD},
};

typedef struct NamedField {
    const char *name;
    AttributeField field;
} NamedField;

static const NamedField FORCES[] = {
    {"force", {"own_force", ATTRIBUTE_VEC3, ROLE_OWN_FORCE, "", 0}},
    {"PartForce", {"force", ATTRIBUTE_VEC3, ROLE_TOTAL_FORCE, "", 0}},
};

static const NamedField NEIGHBORS[] = {
    {"NumNebrs", {"NumNebrs", ATTRIBUTE_UINT, ROLE_NEIGHBORS, "", .yields = true}},
    {"Nebr", {"Nebr", ATTRIBUTE_UINT, ROLE_NEIGHBORS, "", .length = 1, .yields = true}},
};

static const NamedField OF_ATTRACTORS[] = {
    {"P", {"P", ATTRIBUTE_VEC3, ROLE_PLAIN, "", 0}},
    {"weight", {"weight", ATTRIBUTE_FLOAT, ROLE_PLAIN, "", 0}},
};

static bool find_named(const NamedField *table, size_t count, const char *name,
                       AttributeField *field) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(table[i].name, name) == 0) {
            *field = table[i].field;
            return true;
        }
    }
    return false;
}

static bool find_custom(Translation *translation, const CustomAttribute *attributes, size_t count,
                        const char *name, AttributeField *field) {
    for (size_t i = 0; i < count; i++) {
        if (strcmp(attributes[i].attribute.name, name) == 0) {
            *field = (AttributeField){translation_format(translation, "custom_%zu", i),
                                      attributes[i].attribute.type, ROLE_PLAIN, "",
                                      (DialectAttributes)1 << (BUILTIN_COUNT + i)};
            return true;
        }
    }
    return false;
}

bool fields_of_particle(Translation *translation, const char *name, AttributeField *field) {
    const Scene *scene = translation->request.scene;
    if (find_custom(translation, scene->attributes, scene->attribute_count, name, field) ||
        find_named(FORCES, COUNT_OF(FORCES), name, field))
        return true;
    if (find_named(NEIGHBORS, COUNT_OF(NEIGHBORS), name, field)) {
        field->length *= (uint32_t)size_max(scene->neighbors.most, 1);
        return true;
    }
    int builtin = attribute_find_builtin(name);
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++) {
        if (strcmp(ALIASES[i].name, name) == 0)
            builtin = (int)ALIASES[i].builtin;
    }
    if (builtin < 0)
        return false;
    const Attribute *attribute = &BUILTIN_ATTRIBUTES[builtin];
    *field = (AttributeField){attribute->name, attribute->type, ROLE_PLAIN, "",
                              (DialectAttributes)1 << builtin};
    if (builtin == BUILTIN_CD || builtin == BUILTIN_ALPHA)
        *field = (AttributeField){"colour", ATTRIBUTE_VEC4, ROLE_COLOUR,
                                  builtin == BUILTIN_ALPHA ? ".a" : "", field->bits};
    return true;
}

bool fields_of_attractor(Translation *translation, const char *name, AttributeField *field) {
    const Scene *scene = translation->request.scene;
    return find_named(OF_ATTRACTORS, COUNT_OF(OF_ATTRACTORS), name, field) ||
           find_custom(translation, scene->attractor_attributes, scene->attractor_attribute_count,
                       name, field);
}

const char *fields_input_name(const char *name) {
    const char *attribute = text_skip_prefix(name, "TDIn_");
    if (attribute == name)
        attribute = text_skip_prefix(name, "TDInPoint_");
    return attribute != name ? attribute : NULL;
}

const char *fields_output_name(const char *name) {
    return text_skip_prefix(name, "oTDPoint_");
}

uint32_t fields_array_size(Translation *translation, const Token *token) {
    const char *name = text_skip_prefix(token->symbol->text, ARRAY_SIZE_PREFIX);
    AttributeField field;
    if (name == token->symbol->text || (!fields_of_particle(translation, name, &field) &&
                                        !fields_of_attractor(translation, name, &field)))
        return 0;
    return field.length ? field.length : 1;
}

static const char *nearest(const Scene *scene, const char *name, bool of_attractor) {
    Suggestion suggestion = {.word = name};
    if (of_attractor) {
        for (size_t i = 0; i < COUNT_OF(OF_ATTRACTORS); i++)
            suggest_offer(&suggestion, OF_ATTRACTORS[i].name);
        for (size_t i = 0; i < scene->attractor_attribute_count; i++)
            suggest_offer(&suggestion, scene->attractor_attributes[i].attribute.name);
        return suggestion.best;
    }
    for (size_t i = 0; i < scene->attribute_count; i++)
        suggest_offer(&suggestion, scene->attributes[i].attribute.name);
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
        suggest_offer(&suggestion, ALIASES[i].name);
    for (size_t i = 0; i < COUNT_OF(FORCES); i++)
        suggest_offer(&suggestion, FORCES[i].name);
    for (size_t i = 0; i < COUNT_OF(NEIGHBORS); i++)
        suggest_offer(&suggestion, NEIGHBORS[i].name);
    for (size_t i = 0; i < BUILTIN_COUNT; i++)
        suggest_offer(&suggestion, BUILTIN_ATTRIBUTES[i].name);
    return suggestion.best;
}

void fields_report_unknown(Translation *translation, const Token *at, const char *name,
                           bool of_attractor, bool as_array) {
    if (!translation_claim(translation,
                           translation_format(translation, "?%d%s", of_attractor, name)))
        return;
    const char *hint =
        translation_hint(translation, nearest(translation->request.scene, name, of_attractor));
    if (!of_attractor && (strstr(name, "Nebr") || strstr(name, "Neighbo")))
        translation_report(translation, at,
                           "unknown attribute \"%s\"; a particle has NumNebrs neighbours, whose "
                           "rows are in Nebr, so read theirs as in TDIn_P(0, TDIn_Nebr(0, id, k))",
                           name);
    else if (as_array)
        translation_report(translation, at, "\"%s\": " NO_ARRAYS, name);
    else if (token_is(at, "I"))
        translation_report(translation, at,
                           "\"I\": the index buffer is not supported, since Lodestone has only "
                           "points; for an attribute of this name, declare it in the scene");
    else if (!of_attractor && strcmp(name, "PartDrag") == 0)
        translation_report(translation, at,
                           "\"PartDrag\": drag for each particle is not supported; use a \"drag\" "
                           "force, or declare the attribute and apply it in a kernel");
    else if (of_attractor)
        translation_report(
            translation, at,
            "unknown attribute \"%s\" of input 1, the attractors%s to read it from "
            "their file, declare it at the top level of the scene, with "
            "\"attributes\": {\"%s\": {\"type\": ...}}; to set it in the scene, give "
            "them \"attributes\": {\"%s\": ...}",
            name, hint, name, name);
    else
        translation_report(translation, at,
                           "unknown attribute \"%s\"%s to declare it, add \"attributes\": "
                           "{\"%s\": {\"type\": ...}} to the scene",
                           name, hint, name);
}
