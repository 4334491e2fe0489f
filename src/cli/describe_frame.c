#include "bake/fields.h"
#include "base/hash.h"
#include "cli/describe.h"

#include <math.h>

/* Of one component, over its finite values. */
typedef struct Spread {
    double least, most, sum;
    uint64_t count;
} Spread;

static Spread measure_component(const Frame *frame, size_t attribute, unsigned component) {
    AttributeType type = frame->source.info.attributes[attribute].type;
    unsigned components = ATTRIBUTE_TYPES[type].components;
    Spread spread = {INFINITY, -INFINITY};
    for (uint64_t row = 0; row < frame->source.info.count; row++) {
        double value =
            attribute_component(type, frame->columns[attribute], row * components + component);
        if (isfinite(value))
            spread = (Spread){fmin(spread.least, value), fmax(spread.most, value),
                              spread.sum + value, spread.count + 1};
    }
    return spread;
}

static void write_components(JsonWriter *json, const char *key, AttributeType type,
                             const double *values) {
    json_begin_array(json, key, JSON_INLINE);
    for (unsigned i = 0; i < ATTRIBUTE_TYPES[type].components; i++) {
        if (ATTRIBUTE_TYPES[type].integer || type == ATTRIBUTE_DVEC3)
            json_write_number(json, NULL, values[i]);
        else
            json_write_float(json, NULL, (float)values[i]);
    }
    json_end_array(json);
}

static void write_attribute(const Frame *frame, size_t index, JsonWriter *json) {
    const Attribute *attribute = &frame->source.info.attributes[index];
    const AttributeTypeInfo *type = &ATTRIBUTE_TYPES[attribute->type];
    uint64_t rows = frame->source.info.count;
    double least[4] = {0};
    double most[4] = {0};
    double mean[4] = {0};
    uint64_t not_finite = 0;
    for (unsigned i = 0; i < type->components; i++) {
        Spread spread = measure_component(frame, index, i);
        least[i] = spread.least;
        most[i] = spread.most;
        mean[i] = spread.count > 0 ? spread.sum / (double)spread.count : NAN;
        not_finite += rows - spread.count;
    }
    json_begin_object(json, attribute->name, JSON_LINES);
    json_write_string(json, "type", attribute_type_name(attribute));
    write_components(json, "min", attribute->type, least);
    write_components(json, "max", attribute->type, most);
    write_components(json, "mean", attribute->type, mean);
    json_write_integer(json, "not_finite", (int64_t)not_finite);
    field_write_hash(
        json, "digest",
        hash_bytes(frame->columns[index], rows * attribute_row_bytes(attribute->type)));
    json_end_object(json);
}

Status describe_frame_file(const char *path, JsonWriter *json, Error *error) {
    Frame *frame;
    const Format *format;
    TRY(format_load(path, &frame, &format, error));
    const FrameInfo *info = &frame->source.info;
    json_write_string(json, "kind", "frame");
    json_write_string(json, "format", format->name);
    json_write_integer(json, "count", (int64_t)info->count);
    field_write_bounds(json, "bounds", &info->bounds, info);
    json_begin_object(json, "attributes", JSON_LINES);
    for (size_t i = 0; i < info->attribute_count; i++)
        write_attribute(frame, i, json);
    json_end_object(json);
    frame_destroy(frame);
    return STATUS_OK;
}
