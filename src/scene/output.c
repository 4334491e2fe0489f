/* The key `output`. */
#include "scene/sections.h"

#include "base/path.h"
#include "frame/pattern.h"
#include "scene/load.h"

#include <ctype.h>
#include <string.h>

static void read_file_name(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *name = json_string(node->json);
    if (!name) {
        reader_expected(reader, node, "a file name in quotes");
        return;
    }
    Error error = {0};
    bool pattern = key->offset == offsetof(Output, pattern);
    if (reader_accept(reader, node,
                      (pattern ? frame_pattern_check : frame_name_check)(name, &error), &error))
        *(const char **)key_field(key, record) = reader_copy(reader, name);
}

static const KeyKind KIND_FILE_NAME = {
    NULL, read_file_name, key_digest_string,
    .schema = JSON_TEXT({"type" : "string", "pattern" : "^[^./][^/]*$"})};

static void read_prim(Reader *reader, const Node *node, const Key *key, void *record) {
    const char *name = json_string(node->json);
    if (!name || !format_is_identifier(name))
        reader_expected(reader, node, FORMAT_IDENTIFIER_RULE);
    else if (strcmp(name, FORMAT_DEFAULT_PRIM) != 0)
        *(const char **)key_field(key, record) = reader_copy(reader, name);
}

static const KeyKind KIND_PRIM = {
    NULL, read_prim, key_digest_string,
    .schema = JSON_TEXT(
        {"type" : "string", "pattern" : "^[A-Za-z_][A-Za-z0-9_]{0,62}$", "default" : "particles"})};

static void read_instance(Reader *reader, const Node *node, const Key *key, void *record) {
    (void)key;
    Output *output = record;
    const char *path = reader_path(reader, node);
    Error error = {0};
    if (!path || !reader_accept(reader, node,
                                format_check_instance(json_string(node->json), &error), &error))
        return;
    output->instance = path;
    output->instance_is_absolute = path[0] == '/' && strchr("/$", json_string(node->json)[0]);
}

/* Which model it is changes no frame. */
static uint64_t digest_instance(const Key *key, const void *record) {
    return *(const char *const *)key_field(key, record) != NULL;
}

static const KeyKind KIND_INSTANCE = {NULL, read_instance, digest_instance,
                                      .schema = JSON_TEXT({"type" : "string", "minLength" : 1})};

/* Distinct picks from a list of names. */
typedef struct Selection {
    const char *noun;
    const char *known[SCENE_MAX_ATTRIBUTE_NAMES + 1];
    size_t picks[SCENE_MAX_ATTRIBUTE_NAMES], count;
} Selection;

static void pick(Reader *reader, const Node *node, const char *name, Selection *selection) {
    size_t index = 0;
    while (selection->known[index] && strcmp(selection->known[index], name) != 0)
        index++;
    if (!selection->known[index] && strcmp(selection->noun, "format") == 0 &&
        strcmp(name, "abc") == 0) {
        reader_mistake(reader, node,
                       "Alembic is one file for all frames; bake npy, and then run `lodestone "
                       "convert BAKE -o FILE.abc`");
        return;
    }
    if (!selection->known[index]) {
        reader_unknown(reader, node, selection->noun, name, selection->known);
        return;
    }
    for (size_t i = 0; i < selection->count; i++) {
        if (selection->picks[i] == index) {
            reader_mistake(reader, node, "\"%s\" is listed twice", name);
            return;
        }
    }
    selection->picks[selection->count++] = index;
}

/* A list of names, or one string of them with commas between, as a command line gives them. */
static void read_selection(Reader *reader, const Node *node, Selection *selection) {
    const char *string = json_string(node->json);
    if (string) {
        char *names = (char *)reader_copy(reader, string);
        for (char *name; (name = strsep(&names, ","));)
            pick(reader, node, name + strspn(name, " "), selection);
    } else if (json_type(node->json) != JSON_ARRAY || !json_first(node->json)) {
        reader_expected(reader, node, "a list of at least one name");
    } else {
        FOR_EACH_NODE (item, node) {
            if (json_string(item.json))
                pick(reader, &item, json_string(item.json), selection);
            else
                reader_expected(reader, &item, "a name in quotes");
        }
    }
}

static void reset_formats(const Key *key, void *record) {
    (void)key;
    Output *output = record;
    output->formats[0] = format_find("ply");
    output->format_count = 1;
}

static void read_formats(Reader *reader, const Node *node, const Key *key, void *record) {
    (void)key;
    Output *output = record;
    Selection selection = {"format"};
    for (size_t i = 0, known = 0; i < FORMAT_COUNT; i++)
        if (FORMATS[i]->write)
            selection.known[known++] = FORMATS[i]->name;
    read_selection(reader, node, &selection);
    output->format_count = size_min(selection.count, FORMAT_MAX_SELECTED);
    if (output->format_count < selection.count)
        reader_mistake(reader, node, "at most %d formats at once", FORMAT_MAX_SELECTED);
    for (size_t i = 0; i < output->format_count; i++)
        output->formats[i] = format_find(selection.known[selection.picks[i]]);
}

/* Their order changes no file. */
static uint64_t digest_formats(const Key *key, const void *record) {
    (void)key;
    const Output *output = record;
    uint64_t sum = 0;
    for (size_t i = 0; i < output->format_count; i++)
        sum += digest_named(output->formats[i]->name, 0);
    return sum == digest_named("ply", 0) ? 0 : sum;
}

static void describe_formats(JsonWriter *json, const Key *key) {
    (void)key;
    json_begin_object(json, "items", JSON_INLINE);
    json_begin_array(json, "enum", JSON_INLINE);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (FORMATS[i]->write)
            json_write_string(json, NULL, FORMATS[i]->name);
    json_end_array(json);
    json_end_object(json);
}

static const KeyKind KIND_FORMATS = {
    reset_formats, read_formats, digest_formats, describe_formats,
    JSON_TEXT(
        {"type" : [ "array", "string" ],
         "minItems" : 1,
         "uniqueItems" : true,
         "default" : ["ply"]})};

static void read_attributes(Reader *reader, const Node *node, const Key *key, void *record) {
    (void)key;
    Output *output = record;
    const Scene *scene = &reader->store->scene;
    Selection selection = {"attribute"};
    /* pick finds a declared name before an offered one. */
    size_t declared_end = attributes_list_names(scene, selection.known) - OFFERED_COUNT;
    read_selection(reader, node, &selection);
    const char **names = reader_allocate(reader, SCENE_MAX_ATTRIBUTE_NAMES, sizeof *names);
    for (size_t i = 0; names && i < selection.count; i++) {
        size_t picked = selection.picks[i];
        if (picked >= declared_end + OFFERED_HITS && scene->contacts.wanted)
            reader_mistake(reader, node, "grains under \"contacts\" have no %s",
                           selection.known[picked]);
        if (picked < BUILTIN_COUNT || picked >= declared_end) {
            names[output->attribute_count++] = selection.known[picked];
            continue;
        }
        int first =
            attributes_find(scene->attributes, scene->attribute_count, selection.known[picked]);
        const CustomAttribute *elements = &scene->attributes[first];
        for (size_t k = 0; k < scene_attribute_elements(elements); k++)
            names[output->attribute_count++] = elements[k].attribute.name;
    }
    output->attributes = names;
}

static uint64_t digest_attributes(const Key *key, const void *record) {
    (void)key;
    const Output *output = record;
    uint64_t digest = 0;
    for (size_t i = 0; i < output->attribute_count; i++)
        digest = digest_named(output->attributes[i], digest);
    return digest;
}

static const KeyKind KIND_ATTRIBUTE_NAMES = {NULL, read_attributes, digest_attributes,
                                             .schema = JSON_TEXT({
                                                 "type" : [ "array", "string" ],
                                                 "minItems" : 1,
                                                 "uniqueItems" : true,
                                                 "items" : {"type" : "string"}
                                             })};

static void add_frames(Reader *reader, const Node *node, FrameList *frames) {
    Error error = {0};
    double number;
    if (json_string(node->json)) {
        Status status = frame_list_parse(frames, json_string(node->json), &error);
        reader_accept(reader, node, status, &error);
    } else if (json_type(node->json) != JSON_NUMBER) {
        reader_expected(reader, node, "a frame, or frames such as \"1-100x5,120\"");
    } else if (number_read(reader, node, &(Form){1, KEY_WHOLE, &(Limit){INT32_MIN, INT32_MAX}},
                           &number)) {
        FrameRange range = {(int32_t)number, (int32_t)number, 1};
        reader_accept(reader, node, frame_list_add(frames, range, &error), &error);
    }
}

static void read_frames(Reader *reader, const Node *node, const Key *key, void *record) {
    FrameList *frames = key_field(key, record);
    if (json_type(node->json) != JSON_ARRAY || !json_first(node->json)) {
        add_frames(reader, node, frames);
    } else {
        FOR_EACH_NODE (item, node)
            add_frames(reader, &item, frames);
    }
    const Timeline *time = &reader->store->scene.time;
    int32_t first, last;
    if (reader->time_known && frame_list_span(frames, &first, &last) &&
        (first < time->start || last > time->end))
        reader_mistake(reader, node, "frame %d is outside the scene's frames, %d to %d",
                       first < time->start ? first : last, time->start, time->end);
}

static const KeyKind KIND_FRAMES = {.read = read_frames,
                                    .schema = JSON_TEXT({
                                        "type" : [ "string", "integer", "array" ],
                                        "minItems" : 1,
                                        "items" : {"type" : [ "string", "integer" ]}
                                    })};

static void reset_axis(const Key *key, void *record) {
    *(char *)key_field(key, record) = key->choices[0][0];
}

static void read_axis(Reader *reader, const Node *node, const Key *key, void *record) {
    int choice = choice_read(reader, node, "axis", key->choices);
    if (choice >= 0)
        *(char *)key_field(key, record) = (char)toupper(key->choices[choice][0]);
}

static uint64_t digest_axis(const Key *key, const void *record) {
    const unsigned char *axis = key_field(key, record);
    return *axis == (unsigned char)key->choices[0][0] ? 0 : *axis;
}

static const KeyKind KIND_AXIS = {reset_axis, read_axis, digest_axis, schema_describe_choice};

static const char *const AXES[] = {"Y", "Z", "y", "z", NULL};

static const Key OUTPUT_KEYS[] = {
    {"directory", &KIND_OUTPUT_PATH,
     "The bake's folder; by default, out/NAME in the working directory.", AT(Output, directory)},
    {"name", &KIND_FILE_NAME, "What its files are called; by default, as the scene file is.",
     AT(Output, name)},
    {"pattern", &KIND_FILE_NAME,
     "A frame's file name without the extension, with ####, $F4 or %04d for its number.",
     AT(Output, pattern)},
    {"formats", &KIND_FORMATS, "A file is written for each frame in each of these."},
    {"attributes", &KIND_ATTRIBUTE_NAMES,
     "What to write; by default P, v and id, and Cd and pscale where anything sets them."},
    {"frames", &KIND_FRAMES,
     "The frames that make up the bake, such as \"1-100x5\"; by default, all.", AT(Output, frames)},
    {"prim", &KIND_PRIM, "What the particles are called in USD and Alembic.", AT(Output, prim)},
    {"instance", &KIND_INSTANCE, "A USD model, of which each particle becomes an instance.",
     AT(Output, instance)},
    {"keep", &KIND_NUMBER, "The fraction of the particles to write, chosen by id.",
     AT(Output, keep), .initial = {1}, .limit = &(const Limit){0, 1, true}},
    {"up_axis", &KIND_AXIS, "Which axis is up in the files.", AT(Output, up_axis), .choices = AXES},
    {"scale", &KIND_NUMBER,
     "Multiplies the lengths in the files; by default 1 / meters_per_unit, for a scene in metres.",
     AT(Output, scale), .flags = KEY_NO_DEFAULT, .initial = {1}, .limit = &POSITIVE},
    {"meters_per_unit", &KIND_NUMBER,
     "The files' unit of length, in metres: 0.01 writes centimetres.", AT(Output, meters_per_unit),
     .initial = {1}, .limit = &POSITIVE},
};

const Section OUTPUT_SECTION = {"output", KEYS(OUTPUT_KEYS), sizeof(Output)};

uint64_t scene_output_digest(const Output *output) {
    return section_digest(&OUTPUT_SECTION, output);
}

void output_complete(Reader *reader, const Node *node, Output *output) {
    Error error = {0};
    Node name = node_member(node, "name");
    if (!name.json) {
        output->name = reader_keep(reader, path_stem(reader->path));
        if (output->name && frame_name_check(output->name, &error) != STATUS_OK)
            reader_mistake(reader, &name, "is needed, as the scene file's name will not do: %s",
                           error.message);
    }
    if (!output->directory && output->name)
        output->directory = reader_keep(reader, path_join("out", output->name));
    if (!node_has(node, "scale"))
        output->scale = 1 / output->meters_per_unit;
    const Timeline *time = &reader->store->scene.time;
    if (output->frames.count == 0 && reader->time_known) {
        FrameRange all = {time->start, time->end, 1};
        reader_accept(reader, node, frame_list_add(&output->frames, all, &error), &error);
    }
}
