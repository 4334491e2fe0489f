/* The key `kernels`, and the uniforms of any kernel. What they mean is for the kernel to say. */
#include "scene/scope.h"
#include "scene/sections.h"

#include <string.h>

static const char *const CLOCKS[] = {"$time", "$dt", "$frame", "$step", NULL};

static const KeyKind KIND_UNIFORM_TYPE = {.schema = JSON_TEXT({"type" : "string"})};
static const KeyKind KIND_UNIFORM_VALUE = {.schema = JSON_TEXT({"$ref" : "#/$defs/uniform"})};

static const Key TYPED_UNIFORM_KEYS[] = {
    {"type", &KIND_UNIFORM_TYPE, "A GLSL type, such as int, ivec2, mat4 or vec3[4].",
     .flags = KEY_REQUIRED},
    {"value", &KIND_UNIFORM_VALUE, "Its value.", .flags = KEY_REQUIRED},
};

const Section TYPED_UNIFORM_SECTION = {"typed_uniform", KEYS(TYPED_UNIFORM_KEYS)};

static size_t count_parts(const Json *json) {
    size_t count = json_type(json) != JSON_ARRAY;
    for (const Json *item = count ? NULL : json_first(json); item; item = json_next(item))
        count += count_parts(item);
    return count;
}

static void read_part(Reader *reader, const Node *node, Value *part) {
    const char *word = json_string(node->json);
    if (word && word[0] == '$') {
        int clock = choice_read(reader, node, "variable", CLOCKS);
        *part = (Value){(ValueKind)(VALUE_TIME + (clock < 0 ? 0 : clock)), 1, true};
    } else if (word) {
        reader_expected(reader, node, "a number, or \"$time\", \"$dt\", \"$frame\" or \"$step\"");
    } else {
        Form form = {value_guess_components(node->json), KEY_POSITION | KEY_SWITCH};
        value_read(reader, node, &form, part);
    }
}

/* Appends the parts within `node`, and returns how many components they have. */
static size_t read_parts(Reader *reader, const Node *node, Uniform *uniform, Value *parts) {
    if (json_type(node->json) != JSON_ARRAY) {
        Value *part = &parts[uniform->part_count++];
        uniform->boolean &= json_type(node->json) == JSON_BOOL;
        read_part(reader, node, part);
        return part->components;
    }
    if (!json_first(node->json))
        reader_mistake(reader, node, "the list is empty");
    size_t components = 0;
    FOR_EACH_NODE (item, node)
        components += read_parts(reader, &item, uniform, parts);
    return components;
}

/* An animated vector among others stands for a list; beside a number it fills a longer vector. */
static bool has_rows(const Node *node) {
    bool any_list = false, all_vectors = json_count(node->json) > 1;
    FOR_EACH_NODE (item, node) {
        any_list |= json_type(item.json) == JSON_ARRAY;
        all_vectors &= value_guess_components(item.json) > 1;
    }
    return json_type(node->json) == JSON_ARRAY && (any_list || all_vectors);
}

static void read_rows(Reader *reader, const Node *node, Uniform *uniform, Value *parts) {
    size_t earlier = reader->mistake_count, width = 0;
    FOR_EACH_NODE (row, node) {
        size_t components = read_parts(reader, &row, uniform, parts);
        if (uniform->outer_length++ == 0)
            width = components;
        if (components != width && reader->mistake_count == earlier)
            reader_mistake(reader, &row, "has %zu numbers, but the first has %zu", components,
                           width);
    }
}

static void read_uniform_value(Reader *reader, const Node *node, Uniform *uniform) {
    size_t count = count_parts(node->json);
    if (count > SCENE_MAX_UNIFORM_PARTS) {
        reader_mistake(reader, node, "%zu numbers are more than the limit of %d", count,
                       SCENE_MAX_UNIFORM_PARTS);
        return;
    }
    Value *parts = reader_allocate(reader, count, sizeof *parts);
    uniform->parts = parts;
    uniform->boolean = true;
    if (parts && has_rows(node))
        read_rows(reader, node, uniform, parts);
    else if (parts)
        read_parts(reader, node, uniform, parts);
}

static void read_uniform(Reader *reader, const Node *node, Uniform *uniform) {
    attributes_check_identifier(reader, node);
    uniform->name = reader_copy(reader, node->key);
    uniform->place = reader_place(reader, node);
    if (node_has(node, "file")) {
        Sampler *sampler = reader_allocate(reader, 1, sizeof *sampler);
        if (sampler)
            section_read(reader, node, &SAMPLER_SECTION, sampler);
        uniform->sampler = sampler;
        return;
    }
    Node type = node_member(node, "type"), value = node_member(node, "value");
    if (!type.json && !value.json) {
        read_uniform_value(reader, node, uniform);
        return;
    }
    section_read(reader, node, &TYPED_UNIFORM_SECTION, uniform);
    if (json_string(type.json))
        uniform->type = reader_copy(reader, json_string(type.json));
    else if (type.json)
        reader_expected(reader, &type, "a GLSL type in quotes");
    if (value.json)
        read_uniform_value(reader, &value, uniform);
}

static void read_uniforms(Reader *reader, const Node *node, const Key *key, void *record) {
    SceneKernel *kernel = key_field(key, record);
    if (!reader_container(reader, node, JSON_OBJECT, SCENE_MAX_UNIFORMS))
        return;
    Uniform *uniforms = reader_allocate(reader, node_count(node), sizeof *uniforms);
    kernel->uniforms = uniforms;
    FOR_EACH_NODE (member, node)
        if (uniforms && !reader_is_spent(reader))
            read_uniform(reader, &member, &uniforms[kernel->uniform_count++]);
}

static uint64_t digest_uniform(const Uniform *uniform) {
    uint64_t digest = digest_named(uniform->type ? uniform->type : "",
                                   2 * uniform->outer_length + uniform->boolean);
    for (size_t i = 0; i < uniform->part_count; i++) {
        uint64_t part = value_digest(&uniform->parts[i]);
        digest = digest_bytes(digest, &part, sizeof part);
    }
    if (uniform->sampler)
        digest = digest_named("sampler", section_digest(&SAMPLER_SECTION, uniform->sampler));
    return digest_named(uniform->name, digest);
}

static uint64_t digest_uniforms(const Key *key, const void *record) {
    const SceneKernel *kernel = key_field(key, record);
    uint64_t sum = 0;
    for (size_t i = 0; i < kernel->uniform_count; i++)
        sum += digest_uniform(&kernel->uniforms[i]);
    return sum;
}

const KeyKind KIND_UNIFORMS = {
    .read = read_uniforms,
    .digest = digest_uniforms,
    .schema = JSON_TEXT({
        "$ref" : "#/$defs/names",
        "properties" : {"comment" : true, "$schema" : true},
        "additionalProperties" : {
            "anyOf" : [
                {"$ref" : "#/$defs/uniform"}, {"$ref" : "#/$defs/typed_uniform"},
                {"$ref" : "#/$defs/sampler"}
            ]
        }
    }),
};

static const char *const TIMES[] = {[KERNEL_EACH_STEP] = "step", [KERNEL_AT_BIRTH] = "birth", NULL};

static const Key KERNEL_KEYS[] = {
    {"kernel", &KIND_PATH, "A GLSL file, in TouchDesigner's GLSL POP dialect.",
     AT(SceneKernel, path), .flags = KEY_REQUIRED},
    {"uniforms", &KIND_UNIFORMS, "Values for the kernel's uniforms."},
    {"when", &KIND_CHOICE, "In every step, or once on each newborn.", AT(SceneKernel, when),
     .choices = TIMES},
    SCOPE_KEYS(SceneKernel),
};

const Section KERNEL_SECTION = {"kernel", KEYS(KERNEL_KEYS), sizeof(SceneKernel)};

void kernels_append(Reader *reader, const Node *node, const SceneKernel *kernel) {
    SceneStore *store = reader->store;
    if (store->scene.kernel_count == SCENE_MAX_KERNELS) {
        reader_mistake(reader, node, "a scene may have at most %d kernels, the field's included",
                       SCENE_MAX_KERNELS);
        return;
    }
    Node path = node_member(node, "kernel");
    SceneKernel *added = &store->kernels[store->scene.kernel_count++];
    *added = *kernel;
    /* The field's kernel has no such keys, and must have their defaults for the fingerprint. */
    added->scope.from.components = added->scope.until.components = 1;
    added->place = reader_place(reader, &path);
    store->scene.kernels = store->kernels;
}

static void read_kernels(Reader *reader, const Node *node, const Key *key, void *record) {
    (void)record;
    if (!reader_container(reader, node, JSON_ARRAY, key->most))
        return;
    FOR_EACH_NODE (item, node) {
        SceneKernel kernel;
        section_read(reader, &item, &KERNEL_SECTION, &kernel);
        scope_check(reader, &item, &kernel.scope);
        kernels_append(reader, &item, &kernel);
    }
}

uint64_t kernels_digest(const SceneKernel *kernels, size_t count) {
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t kernel = section_digest(&KERNEL_SECTION, &kernels[i]);
        digest = digest_bytes(digest, &kernel, sizeof kernel);
    }
    return digest;
}

static uint64_t digest_kernels(const Key *key, const void *record) {
    (void)key;
    const Scene *scene = record;
    size_t first = scene->field.kind == FIELD_KERNEL;
    return scene->kernels ? kernels_digest(scene->kernels + first, scene->kernel_count - first) : 0;
}

const KeyKind KIND_KERNELS = {NULL, read_kernels, digest_kernels, schema_describe_list};
