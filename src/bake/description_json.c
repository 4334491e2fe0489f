/* A description as it is stored. Every later release must still read this. */
#include "bake/description.h"

#include "frame/pattern.h"

#include <string.h>

static void write_output(const BakeOutput *output, JsonWriter *json) {
    json_begin_array(json, "formats", JSON_INLINE);
    for (size_t i = 0; i < output->format_count; i++)
        json_write_string(json, NULL, output->formats[i]->name);
    json_end_array(json);
    field_write_attributes(json, "attributes", &output->layout);
    json_write_string(json, "up_axis", output->up_axis == 'Z' ? "Z" : "Y");
    json_write_number(json, "scale", output->scale);
    json_write_number(json, "meters_per_unit", output->meters_per_unit);
}

static void write_maker(const BakeMaker *maker, JsonWriter *json) {
    json_begin_object(json, "device", JSON_LINES);
    json_write_string(json, "name", maker->device);
    json_write_string(json, "driver", maker->driver);
    json_write_string(json, "driver_version", maker->driver_version);
    field_write_hash(json, "identity", maker->identity);
    json_end_object(json);
    json_write_string(json, "release", maker->release);
    field_write_hash(json, "build", maker->build);
}

void description_write(const BakeDescription *description, JsonWriter *json) {
    json_write_string(json, "lodestone", "bake");
    json_write_integer(json, "version", BAKE_VERSION);
    field_write_hash(json, "id", description->id);
    json_write_integer(json, "numerics", description->numerics);
    json_write_string(json, "math", description->fast ? "fast" : "exact");
    field_write_fingerprint(json, "fingerprint", &description->fingerprint);
    correction_list_write(&description->corrections, json);
    write_maker(&description->maker, json);
    json_write_string(json, "name", description->name);
    json_write_string(json, "pattern", description->pattern[0] ? description->pattern : NULL);
    if (description->prim[0])
        json_write_string(json, "prim", description->prim);
    if (description->instance.string[0])
        json_write_string(json, "instance", description->instance.string);
    json_write_number(json, "fps", description->fps);
    json_write_number(json, "keep", description->keep);
    write_output(&description->output, json);
    if (description->shard_count > 0) {
        json_begin_object(json, "shard", JSON_LINES);
        json_write_integer(json, "index", description->shard);
        json_write_integer(json, "count", description->shard_count);
        write_output(&description->merged, json);
        json_end_object(json);
    }
    field_write_frames(json, "expected_frames", &description->frames);
}

/* Remembers the first member that is wrong, so that the readers below can be plain lists. */
typedef struct Reading {
    const Json *object;
    const char *key, *mistake;
} Reading;

static const Json *member(Reading *reading, const char *key) {
    reading->key = key;
    return json_member(reading->object, key);
}

static void require(Reading *reading, bool sound) {
    if (!sound && !reading->mistake)
        reading->mistake = reading->key;
}

static double read_positive(Reading *reading, const char *key) {
    double number = 1;
    require(reading, json_number(member(reading, key), &number) && number > 0);
    return number;
}

static int64_t read_integer(Reading *reading, const char *key, int64_t least, int64_t most) {
    int64_t number = least;
    require(reading, json_integer(member(reading, key), least, most, &number));
    return number;
}

/* Whether the member is `second` rather than `first`. */
static bool read_choice(Reading *reading, const char *key, const char *first, const char *second) {
    const char *word = json_string(member(reading, key));
    bool is_second = word && strcmp(word, second) == 0;
    require(reading, is_second || (word && strcmp(word, first) == 0));
    return is_second;
}

static void read_name(Reading *reading, const char *key, char name[BAKE_NAME_CAPACITY]) {
    require(reading, field_read_string(member(reading, key), name, BAKE_NAME_CAPACITY));
}

static bool read_formats(const Json *list, BakeOutput *output) {
    if (json_type(list) != JSON_ARRAY || json_count(list) > FORMAT_MAX_SELECTED)
        return false;
    for (const Json *item = json_first(list); item; item = json_next(item)) {
        const Format *format = json_string(item) ? format_find(json_string(item)) : NULL;
        if (!format)
            return false;
        output->formats[output->format_count++] = format;
    }
    return output->format_count > 0;
}

static void read_output(Reading *reading, BakeOutput *output) {
    require(reading, read_formats(member(reading, "formats"), output));
    require(reading, field_read_attributes(member(reading, "attributes"), &output->layout));
    output->up_axis = read_choice(reading, "up_axis", "Y", "Z") ? 'Z' : 'Y';
    output->scale = read_positive(reading, "scale");
    output->meters_per_unit = read_positive(reading, "meters_per_unit");
}

static void read_maker(Reading *reading, BakeMaker *maker) {
    Reading device = {.object = member(reading, "device")};
    read_name(&device, "name", maker->device);
    read_name(&device, "driver", maker->driver);
    read_name(&device, "driver_version", maker->driver_version);
    require(&device, field_read_hash(member(&device, "identity"), &maker->identity));
    require(reading, !device.mistake);
    read_name(reading, "release", maker->release);
    require(reading, field_read_hash(member(reading, "build"), &maker->build));
}

/* These keep every file that the description names inside the bake's folder. */
static void read_file_names(Reading *reading, BakeDescription *description, Error *scratch) {
    read_name(reading, "name", description->name);
    require(reading, frame_name_check(description->name, scratch) == STATUS_OK);
    if (json_type(member(reading, "pattern")) == JSON_NULL)
        return;
    read_name(reading, "pattern", description->pattern);
    require(reading, frame_pattern_check(description->pattern, scratch) == STATUS_OK);
}

/* Both are written into USD's text. */
static void read_prim(Reading *reading, BakeDescription *description, Error *scratch) {
    char *prim = description->prim, *instance = description->instance.string;
    const Json *value = member(reading, "prim");
    require(reading, !value || (field_read_string(value, prim, sizeof description->prim) &&
                                format_is_identifier(prim)));
    value = member(reading, "instance");
    require(reading, !value || (field_read_string(value, instance, sizeof description->instance) &&
                                format_check_instance(instance, scratch) == STATUS_OK));
}

static void read_shard(Reading *reading, BakeDescription *description) {
    Reading shard = {.object = member(reading, "shard")};
    if (!shard.object)
        return;
    description->shard_count = (uint32_t)read_integer(&shard, "count", 1, BAKE_MAX_SHARDS);
    description->shard = (uint32_t)read_integer(&shard, "index", 0, description->shard_count - 1);
    read_output(&shard, &description->merged);
    require(reading, !shard.mistake && description_is_sound_shard(description));
}

static Status read_version(const Json *object, const char *place, Error *error) {
    const char *kind = json_string(json_member(object, "lodestone"));
    int64_t version;
    if (!kind || strcmp(kind, "bake") != 0 ||
        !json_integer(json_member(object, "version"), 1, INT32_MAX, &version))
        return error_set(error, STATUS_INVALID, "%s: not the manifest of a Lodestone bake", place);
    if (version > BAKE_VERSION)
        return error_set(error, STATUS_INVALID,
                         "%s: bake format version %d is newer than this release's %d; upgrade "
                         "Lodestone",
                         place, (int)version, BAKE_VERSION);
    return STATUS_OK;
}

Status description_read(const Json *object, const char *place, BakeDescription *description,
                        Error *error) {
    *description = (BakeDescription){0};
    TRY(read_version(object, place, error));
    Reading reading = {.object = object};
    Error scratch = {0};
    require(&reading, field_read_hash(member(&reading, "id"), &description->id));
    description->numerics = (int)read_integer(&reading, "numerics", 1, INT32_MAX);
    description->fast = read_choice(&reading, "math", "exact", "fast");
    require(&reading,
            field_read_fingerprint(member(&reading, "fingerprint"), &description->fingerprint));
    reading.key = "corrections";
    require(&reading, correction_list_read(object, &description->corrections));
    read_maker(&reading, &description->maker);
    read_file_names(&reading, description, &scratch);
    read_prim(&reading, description, &scratch);
    description->fps = read_positive(&reading, "fps");
    require(&reading, json_number(member(&reading, "keep"), &description->keep));
    read_output(&reading, &description->output);
    read_shard(&reading, description);
    const char *frames = json_string(member(&reading, "expected_frames"));
    Status status = frame_list_parse(&description->frames, frames ? frames : "", &scratch);
    if (status == STATUS_MEMORY)
        return error_memory(error);
    require(&reading, status == STATUS_OK);
    if (reading.mistake)
        return error_set(error, STATUS_INVALID, "%s: \"%s\" is missing or damaged", place,
                         reading.mistake);
    return STATUS_OK;
}
