#include "bake/record.h"

#include <math.h>
#include <string.h>

static void write_vector(JsonWriter *json, const char *key, const double vector[3]) {
    json_begin_array(json, key, JSON_INLINE);
    for (int axis = 0; axis < 3; axis++)
        json_write_number(json, NULL, vector[axis]);
    json_end_array(json);
}

static void write_diagnostics(JsonWriter *json, const Diagnostics *diagnostics) {
    json_begin_object(json, "diagnostics", JSON_LINES);
    json_write_number(json, "kinetic", diagnostics->kinetic);
    json_write_number(json, "potential", diagnostics->potential);
    write_vector(json, "momentum", diagnostics->momentum);
    write_vector(json, "angular_momentum", diagnostics->angular_momentum);
    json_end_object(json);
}

void record_write(const BakeRecord *record, const BakeDescription *description, JsonWriter *json) {
    const BakeOutput *output = &description->output;
    json_write_integer(json, "number", record->number);
    json_write_number(json, "time", record->time);
    json_write_integer(json, "count", (int64_t)record->count);
    field_write_bounds(json, "bounds", &record->bounds, &output->layout);
    if (record->diagnostics.present)
        write_diagnostics(json, &record->diagnostics);
    field_write_stamp(json, "samples", record->samples);
    json_begin_object(json, "digests", JSON_INLINE);
    for (size_t i = 0; i < output->layout.attribute_count; i++)
        field_write_hash(json, output->layout.attributes[i].name, record->digests[i]);
    json_end_object(json);
    json_begin_array(json, "files", JSON_LINES);
    for (size_t i = 0; i < output->format_count; i++) {
        json_begin_object(json, NULL, JSON_INLINE);
        json_write_string(json, "name", record->files[i].name.string);
        json_write_integer(json, "size", (int64_t)record->files[i].size);
        field_write_hash(json, "xxh3", record->files[i].hash);
        json_end_object(json);
    }
    json_end_array(json);
}

/* Null stands for a number that is not known. */
static bool read_sum(const Json *value, double *sum) {
    *sum = NAN;
    return value && (json_type(value) == JSON_NULL || json_number(value, sum));
}

static bool read_vector(const Json *value, double vector[3]) {
    if (json_type(value) != JSON_ARRAY || json_count(value) != 3)
        return false;
    for (const Json *item = json_first(value); item; item = json_next(item))
        if (!read_sum(item, vector++))
            return false;
    return true;
}

static bool read_diagnostics(const Json *object, Diagnostics *diagnostics) {
    diagnostics->present = object != NULL;
    if (!object)
        return true;
    return read_sum(json_member(object, "kinetic"), &diagnostics->kinetic) &&
           read_sum(json_member(object, "potential"), &diagnostics->potential) &&
           read_vector(json_member(object, "momentum"), diagnostics->momentum) &&
           read_vector(json_member(object, "angular_momentum"), diagnostics->angular_momentum);
}

static bool read_facts(const Json *object, const FrameInfo *layout, BakeRecord *record) {
    int64_t number, count;
    if (!json_integer(json_member(object, "number"), INT32_MIN, INT32_MAX, &number) ||
        !json_integer(json_member(object, "count"), 0, INT32_MAX, &count))
        return false;
    record->number = (int32_t)number;
    record->count = (uint64_t)count;
    const Json *digests = json_member(object, "digests");
    for (size_t i = 0; i < layout->attribute_count; i++)
        if (!field_read_hash(json_member(digests, layout->attributes[i].name), &record->digests[i]))
            return false;
    return json_number(json_member(object, "time"), &record->time) &&
           field_read_bounds(json_member(object, "bounds"), &record->bounds) &&
           field_read_stamp(json_member(object, "samples"), &record->samples) &&
           read_diagnostics(json_member(object, "diagnostics"), &record->diagnostics);
}

/* `file` already has the name that the bake gives it. */
static bool read_file(const Json *object, BakeFile *file) {
    const char *name = json_string(json_member(object, "name"));
    int64_t size;
    if (!name || strcmp(name, file->name.string) != 0 ||
        !json_integer(json_member(object, "size"), 0, INT64_MAX, &size))
        return false;
    file->size = (uint64_t)size;
    return field_read_hash(json_member(object, "xxh3"), &file->hash);
}

Status record_read(const Json *object, const char *place, const BakeDescription *description,
                   BakeRecord *record, Error *error) {
    *record = (BakeRecord){0};
    bool sound = read_facts(object, &description->output.layout, record);
    const Json *file = json_first(json_member(object, "files"));
    for (size_t i = 0; sound && i < description->output.format_count; i++) {
        TRY(description_name_file(description, record->number, i, &record->files[i].name, error));
        sound = read_file(file, &record->files[i]);
        file = json_next(file);
    }
    if (!sound || file)
        return error_set(error, STATUS_INVALID, "%s: a frame's record is damaged", place);
    return STATUS_OK;
}
