/* Custom attributes: their declarations, and the values that sources and attractors give them. */
#include "scene/sections.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Besides the built-in ones: what kernels, attractors and TouchDesigner already call something. */
static const char *const RESERVED[] = {
    "force",        "weight",   "kill_radius", "PartForce",  "PartVel", "PartAge",
    "PartLifeSpan", "PartMass", "PartId",      "PointScale", "Color",
};

const Attribute OFFERED_ATTRIBUTES[] = {
    [OFFERED_SOURCE] = {"source", ATTRIBUTE_INT},
    [OFFERED_PARENT] = {"parent", ATTRIBUTE_INT},
    [OFFERED_HITS] = {"hits", ATTRIBUTE_INT},
    [OFFERED_HIT_P] = {"hit_P", ATTRIBUTE_VEC3, ROLE_POINT},
    [OFFERED_HIT_N] = {"hit_N", ATTRIBUTE_VEC3, ROLE_NORMAL},
};

int scene_find_offered(const char *name) {
    for (int i = 0; i < OFFERED_COUNT; i++)
        if (strcmp(OFFERED_ATTRIBUTES[i].name, name) == 0)
            return i;
    return -1;
}

static const Limit INT_LIMIT = {INT32_MIN, INT32_MAX}, UINT_LIMIT = {0, UINT32_MAX};

/* One number for all four components would be no rotation that anyone meant. */
static Form form_of(const Attribute *attribute, unsigned flags) {
    AttributeType type = attribute->type;
    if (attribute->role == ROLE_QUATERNION)
        return (Form){4, flags};
    const AttributeTypeInfo *info = &ATTRIBUTE_TYPES[type];
    if (!info->integer)
        return (Form){info->components, flags | KEY_BROADCAST};
    return (Form){1, flags | KEY_WHOLE, type == ATTRIBUTE_INT ? &INT_LIMIT : &UINT_LIMIT};
}

int attributes_find(const CustomAttribute *attributes, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(scene_attribute_name(&attributes[i]), name) == 0)
            return (int)i;
    return -1;
}

static size_t list_custom_names(const CustomAttribute *attributes, size_t count,
                                const char **names) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i += scene_attribute_elements(&attributes[i]))
        names[listed++] = scene_attribute_name(&attributes[i]);
    return listed;
}

size_t attributes_list_names(const Scene *scene, const char **names) {
    size_t count = 0;
    for (size_t i = 0; i < BUILTIN_COUNT; i++)
        names[count++] = BUILTIN_ATTRIBUTES[i].name;
    count += list_custom_names(scene->attributes, scene->attribute_count, names + count);
    for (size_t i = 0; i < OFFERED_COUNT; i++)
        names[count++] = OFFERED_ATTRIBUTES[i].name;
    return count;
}

/* An array's elements stay together and in order: of two indices, the shorter is the less. */
static int compare_names(const void *a, const void *b) {
    const CustomAttribute *left = a, *right = b;
    int order = strcmp(scene_attribute_name(left), scene_attribute_name(right));
    if (order == 0)
        order = (int)strlen(left->attribute.name) - (int)strlen(right->attribute.name);
    return order != 0 ? order : strcmp(left->attribute.name, right->attribute.name);
}

void attributes_sort(CustomAttribute *attributes, size_t count) {
    if (attributes)
        qsort(attributes, count, sizeof *attributes, compare_names);
}

bool attributes_check_identifier(Reader *reader, const Node *member) {
    const char *name = member->key;
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    bool good = length > 0 && length < FRAME_NAME_CAPACITY && !name[length] &&
                !isdigit((unsigned char)name[0]);
    if (!good)
        reader_mistake(reader, member,
                       "kernels use this name, so it takes at most %d ASCII letters, digits and _, "
                       "and does not start with a digit",
                       FRAME_NAME_CAPACITY - 1);
    return good;
}

/* Attractors have few of their own, so a kernel may read a Color or a mass from them. */
static bool check_name(Reader *reader, const Node *member, bool on_attractors) {
    const char *name = member->key;
    bool taken = attribute_find_builtin(name) >= 0;
    for (size_t i = 0; i < COUNT_OF(RESERVED); i++)
        taken |= strcmp(RESERVED[i], name) == 0;
    if (on_attractors)
        taken = !strcmp(name, "P") || !strcmp(name, "weight") || !strcmp(name, "kill_radius");
    if (taken)
        reader_mistake(reader, member, "this name is built in; choose another");
    return !taken && attributes_check_identifier(reader, member);
}

enum {
    TYPE_NAME_COUNT = ATTRIBUTE_TYPE_COUNT + ROLE_COUNT - 1
};

static const char *type_name(size_t index) {
    return index < ATTRIBUTE_TYPE_COUNT ? ATTRIBUTE_TYPES[index].name
                                        : ATTRIBUTE_ROLES[index - ATTRIBUTE_TYPE_COUNT + 1].name;
}

static void read_type(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *names[TYPE_NAME_COUNT + 1] = {0};
    for (size_t i = 0; i < TYPE_NAME_COUNT; i++)
        names[i] = type_name(i);
    const char *word = json_string(node->json);
    int type = -1;
    if (word && strchr(word, '['))
        reader_mistake(reader, node,
                       "an array has the type of one element and a size, as in {\"type\": "
                       "\"vec3\", \"size\": 8}");
    else
        type = choice_read(reader, node, "type", names);
    if (type >= 0)
        attribute_parse_type(key_field(key, record), names[type], strlen(names[type]));
}

static void describe_type(JsonWriter *json, const Key *key) {
    (void)key;
    json_begin_array(json, "enum", JSON_INLINE);
    for (size_t i = 0; i < TYPE_NAME_COUNT; i++)
        json_write_string(json, NULL, type_name(i));
    json_end_array(json);
}

static const KeyKind KIND_ATTRIBUTE_TYPE = {
    .read = read_type, .describe = describe_type, .schema = JSON_TEXT({"default" : "float"})};

static const KeyKind KIND_INITIAL = {
    .schema = JSON_TEXT({
        "anyOf" : [
            {"$ref" : "#/$defs/constant"}, {"$ref" : "#/$defs/range"}, {"const" : "P"}, {
                "type" : "array",
                "items" : {
                    "anyOf" : [
                        {"$ref" : "#/$defs/constant"}, {"$ref" : "#/$defs/range"}, {"const" : "P"}
                    ]
                }
            }
        ],
        "default" : 0
    })};

static const Key ATTRIBUTE_KEYS[] = {
    {"type", &KIND_ATTRIBUTE_TYPE,
     "Its type; of an array, that of one element. To kernels a vector, normal or point is a vec3, "
     "and a quaternion a vec4.",
     AT(CustomAttribute, attribute)},
    {"size", &KIND_INTEGER, "Makes it an array of this many elements.", AT(CustomAttribute, size),
     .flags = KEY_NO_DEFAULT, .limit = &(const Limit){1, SCENE_MAX_ATTRIBUTES}},
    {"default", &KIND_INITIAL,
     "Its value at birth; \"P\" is the position at birth. An array may have one for each element."},
};

const Section ATTRIBUTE_SECTION = {"attribute", KEYS(ATTRIBUTE_KEYS), sizeof(CustomAttribute)};

static void read_default(Reader *reader, const Node *initial, CustomAttribute *custom) {
    Form form = form_of(&custom->attribute, KEY_RANGE);
    const char *word = json_string(initial->json);
    custom->starts_at_position = word && strcmp(word, "P") == 0;
    if (!custom->starts_at_position)
        value_read(reader, initial, &form, &custom->initial);
    else if (custom->attribute.type != ATTRIBUTE_VEC3)
        reader_mistake(reader, initial, "a default of \"P\" needs \"type\": \"vec3\" or \"point\"");
}

static void read_defaults(Reader *reader, const Node *declaration, CustomAttribute *elements) {
    Node initial = node_member(declaration, "default"), values[SCENE_MAX_ATTRIBUTES];
    size_t count = initial.json ? arrays_find_values(reader, &initial, elements, values) : 0;
    for (size_t i = 0; i < count; i++)
        read_default(reader, &values[i], &elements[i]);
    for (size_t i = 1; count == 1 && i < elements->size; i++) {
        elements[i].initial = elements->initial;
        elements[i].starts_at_position = elements->starts_at_position;
    }
}

/* Appends one attribute, or each element of an array. */
static void read_declaration(Reader *reader, const Node *member, Scene *scene,
                             CustomAttribute *attributes) {
    CustomAttribute declared = {0};
    size_t earlier = reader->mistake_count;
    section_read(reader, member, &ATTRIBUTE_SECTION, &declared);
    bool sound = reader->mistake_count == earlier;
    size_t count = scene_attribute_elements(&declared);
    if (scene->attribute_count + count > SCENE_MAX_ATTRIBUTES) {
        reader_mistake(reader, member,
                       "this makes %zu custom attributes, counting each element of an array; the "
                       "limit is %d",
                       scene->attribute_count + count, SCENE_MAX_ATTRIBUTES);
        return;
    }
    declared.initial.components = ATTRIBUTE_TYPES[declared.attribute.type].components;
    if (declared.attribute.role == ROLE_QUATERNION)
        declared.initial.numbers[3] = declared.initial.upper[3] = 1;
    memcpy(declared.attribute.name, member->key, strlen(member->key) + 1);
    CustomAttribute *added = &attributes[scene->attribute_count];
    *added = declared;
    arrays_expand(reader, member, added, attributes);
    scene->attribute_count += count;
    if (sound)
        read_defaults(reader, member, added);
}

static void read_declarations(Reader *reader, const Node *node, const Key *key, void *record) {
    (void)key;
    Scene *scene = record;
    if (!reader_container(reader, node, JSON_OBJECT, SCENE_MAX_ATTRIBUTES))
        return;
    CustomAttribute *attributes = reader_allocate(reader, SCENE_MAX_ATTRIBUTES, sizeof *attributes);
    scene->attributes = attributes;
    FOR_EACH_NODE (member, node)
        if (attributes && check_name(reader, &member, false))
            read_declaration(reader, &member, scene, attributes);
    attributes_sort(attributes, scene->attribute_count);
}

uint64_t attributes_digest(const CustomAttribute *attributes, size_t count) {
    uint64_t digest = 0;
    for (const CustomAttribute *custom = attributes; count > 0; custom++, count--) {
        uint64_t initial = custom->starts_at_position ? 0 : value_digest(&custom->initial);
        digest = digest_bytes(digest, &initial, sizeof initial);
        digest = digest_named(attribute_type_name(&custom->attribute), digest);
        digest = digest_named(custom->attribute.name, digest);
    }
    return digest;
}

static uint64_t digest_declarations(const Key *key, const void *record) {
    (void)key;
    const Scene *scene = record;
    return attributes_digest(scene->attributes, scene->attribute_count);
}

const KeyKind KIND_DECLARATIONS = {
    .read = read_declarations,
    .digest = digest_declarations,
    .schema = JSON_TEXT({
        "$ref" : "#/$defs/names",
        "properties" : {"comment" : true, "$schema" : true},
        "additionalProperties" : {"$ref" : "#/$defs/attribute"}
    }),
};

static bool is_listed(const Output *output, const char *name) {
    for (size_t i = 0; i < output->attribute_count; i++)
        if (strcmp(output->attributes[i], name) == 0)
            return true;
    return false;
}

void attributes_warn_of_types(Reader *reader, const Node *root) {
    const Scene *scene = &reader->store->scene;
    bool trips = false;
    for (size_t i = 0; i < scene->output.format_count; i++)
        trips |= scene->output.formats[i]->trips_blender;
    Node declarations = node_member(root, "attributes");
    for (size_t i = 0; trips && i < scene->attribute_count;
         i += scene_attribute_elements(&scene->attributes[i])) {
        const Attribute *attribute = &scene->attributes[i].attribute;
        Node member = node_member(&declarations, scene_attribute_name(&scene->attributes[i]));
        bool vec4 = attribute->type == ATTRIBUTE_VEC4 && !attribute->role;
        if ((vec4 || attribute->type == ATTRIBUTE_UINT) &&
            is_listed(&scene->output, attribute->name))
            reader_warn(reader, &member,
                        text_format("Blender's USD import drops a %s, and every primvar after it "
                                    "in the alphabet; %s",
                                    attribute_type_name(attribute),
                                    vec4 ? "if it is a rotation, give it \"type\": \"quaternion\", "
                                           "and if not, split it into a vec3 and a float"
                                         : "give it \"type\": \"int\""));
    }
}

void attributes_offer_on_attractors(Reader *reader, const Node *place, const char *name,
                                    const Json *example) {
    Scene *scene = &reader->store->scene;
    size_t count = scene->attractor_attribute_count;
    int declared = attributes_find(scene->attributes, scene->attribute_count, name);
    if (attributes_find(scene->attractor_attributes, count, name) >= 0 ||
        (declared < 0 && !check_name(reader, place, true)))
        return;
    if (count == SCENE_MAX_ATTRIBUTES) {
        reader_mistake(reader, place, "attractors may have at most %d custom attributes",
                       SCENE_MAX_ATTRIBUTES);
        return;
    }
    if (declared >= 0 && scene->attributes[declared].size) {
        reader_mistake(reader, place, "this is an array, which only particles can have");
        return;
    }
    CustomAttribute *custom = &reader->store->attractor_attributes[count];
    scene->attractor_attributes = reader->store->attractor_attributes;
    scene->attractor_attribute_count++;
    if (declared >= 0) {
        *custom = scene->attributes[declared];
        custom->starts_at_position = false;
        return;
    }
    custom->initial.components = value_guess_components(example);
    custom->attribute.type = (AttributeType)(ATTRIBUTE_FLOAT + custom->initial.components - 1);
    memcpy(custom->attribute.name, name, strlen(name) + 1);
}

static void refuse_undeclared(Reader *reader, const Node *member, const CustomAttribute *attributes,
                              size_t count) {
    const char *names[SCENE_MAX_ATTRIBUTES + 1] = {0};
    if (list_custom_names(attributes, count, names) > 0)
        reader_unknown(reader, member, "attribute (declare it in the scene's \"attributes\")",
                       member->key, names);
    else
        reader_mistake(reader, member,
                       "unknown attribute; declare it in the scene's \"attributes\"");
}

static void read_value(Reader *reader, const Node *member, const CustomAttribute *custom,
                       unsigned flags, Value *values) {
    Form form = form_of(&custom->attribute, flags);
    Node elements[SCENE_MAX_ATTRIBUTES];
    size_t count = arrays_find_values(reader, member, custom, elements);
    for (size_t i = 0; i < count; i++)
        value_read(reader, &elements[i], &form, &values[i]);
    for (size_t i = 1; count == 1 && i < custom->size; i++)
        values[i] = values[0];
}

const Value *attributes_read_values(Reader *reader, const Node *node,
                                    const CustomAttribute *attributes, size_t count, unsigned flags,
                                    bool of_source) {
    Value *values = reader_allocate(reader, count, sizeof *values);
    for (size_t i = 0; values && i < count; i++) {
        values[i] = attributes[i].initial;
        values[i].given = false;
    }
    if (!values || !node->json || !reader_container(reader, node, JSON_OBJECT, SIZE_MAX))
        return values;
    FOR_EACH_NODE (member, node) {
        int index = attributes_find(attributes, count, member.key);
        if (index >= 0) {
            read_value(reader, &member, &attributes[index], flags, &values[index]);
        } else if (of_source) { /* an attractor's was refused when it was offered */
            refuse_undeclared(reader, &member, attributes, count);
        }
    }
    return values;
}

uint64_t attributes_digest_values(const CustomAttribute *attributes, size_t count,
                                  const Value *values) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t digest = values[i].given ? value_digest(&values[i]) : 0;
        if (digest != 0 &&
            (attributes[i].starts_at_position || digest != value_digest(&attributes[i].initial)))
            sum += digest_named(attributes[i].attribute.name, digest);
    }
    return sum;
}

const KeyKind KIND_ATTRIBUTE_VALUES = {
    .schema = JSON_TEXT({
        "$ref" : "#/$defs/names",
        "properties" : {"comment" : true, "$schema" : true},
        "additionalProperties" : {
            "anyOf" : [
                {"$ref" : "#/$defs/constant"}, {"$ref" : "#/$defs/range"},
                {"$ref" : "#/$defs/keys"}, {"$ref" : "#/$defs/orbiting"}, {
                    "type" : "array",
                    "items" :
                        {"anyOf" :
                             [ {"$ref" : "#/$defs/constant"}, {"$ref" : "#/$defs/range"} ]}
                }
            ]
        }
    })};
