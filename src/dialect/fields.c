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

/* Those that are no attributes of a frame. */
static const NamedField OF_ENGINE[] = {
    {"force", {"own_force", ATTRIBUTE_VEC3, ROLE_OWN_FORCE, "", 0}},
    {"PartForce", {"force", ATTRIBUTE_VEC3, ROLE_TOTAL_FORCE, "", 0}},
    {"PartDrag", {"drag", ATTRIBUTE_FLOAT, ROLE_DRAG, "", .yields = true}},
    {"PartDeath", {"death", ATTRIBUTE_UINT, ROLE_DEATH, "", .yields = true}},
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
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(scene_attribute_name(&attributes[i]), name) != 0)
            continue;
        uint32_t length = attributes[i].size;
        DialectAttributes elements = ((DialectAttributes)1 << size_max(length, 1)) - 1;
        *field = (AttributeField){.member = translation_format(translation, "custom_%u", i),
                                  .type = attributes[i].attribute.type,
                                  .view = "",
                                  .bits = elements << (BUILTIN_COUNT + i),
                                  .length = length,
                                  .first = i};
        return true;
    }
    return false;
}

bool fields_of_particle(Translation *translation, const char *name, AttributeField *field) {
    const Scene *scene = translation->request.scene;
    if (find_custom(translation, scene->attributes, scene->attribute_count, name, field))
        return true;
    if (find_named(OF_ENGINE, COUNT_OF(OF_ENGINE), name, field)) {
        field->length *= (uint32_t)size_max(scene->neighbors.most, 1);
        return true;
    }
    int offered = scene_find_offered(name);
    if (offered >= 0) {
        const Attribute *attribute = &OFFERED_ATTRIBUTES[offered];
        *field = (AttributeField){attribute->name,
                                  attribute->type,
                                  ROLE_PLAIN,
                                  "",
                                  (DialectAttributes)1 << (OFFERED_FIRST_BIT + offered),
                                  .yields = true};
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
        suggest_offer(&suggestion, scene_attribute_name(&scene->attributes[i]));
    for (size_t i = 0; i < COUNT_OF(ALIASES); i++)
        suggest_offer(&suggestion, ALIASES[i].name);
    for (size_t i = 0; i < COUNT_OF(OF_ENGINE); i++)
        suggest_offer(&suggestion, OF_ENGINE[i].name);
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
    else if (as_array && !of_attractor)
        translation_report(translation, at,
                           "unknown attribute \"%s\"%s to declare an array, add \"attributes\": "
                           "{\"%s\": {\"type\": ..., \"size\": ...}} to the scene",
                           name, hint, name);
    else if (token_is(at, "I"))
        translation_report(translation, at,
                           "\"I\": the index buffer is not supported, since Lodestone has only "
                           "points; for an attribute of this name, declare it in the scene");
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
