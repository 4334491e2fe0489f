#include "compare/comparison.h"

#include "bake/fields.h"

static const char *const SIDE_KEYS[SIDE_COUNT] = {"a", "b"};
static const char *const ONLY_KEYS[SIDE_COUNT] = {"only_in_a", "only_in_b"};

static void write_first(const Comparison *comparison, JsonWriter *json) {
    int32_t frame;
    if (!frame_list_next(&comparison->differing, INT64_MIN, &frame)) {
        json_write_string(json, "first_difference", NULL);
        return;
    }
    const Difference *first = &comparison->first;
    json_begin_object(json, "first_difference", JSON_INLINE);
    json_write_integer(json, "frame", frame);
    json_begin_array(json, "attributes", JSON_INLINE);
    for (size_t i = 0; i < first->attribute_count; i++)
        if (difference_in_attribute(&first->attributes[i]))
            json_write_string(json, NULL, first->attributes[i].name);
    json_end_array(json);
    json_begin_object(json, "counts", JSON_INLINE);
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        json_write_integer(json, SIDE_KEYS[side], (int64_t)first->counts[side]);
    json_end_object(json);
    json_end_object(json);
}

static void write_frames(const Comparison *comparison, JsonWriter *json) {
    json_begin_object(json, "frames", JSON_LINES);
    json_write_integer(json, "compared", (int64_t)comparison->compared);
    json_write_integer(json, "differing", (int64_t)frame_list_size(&comparison->differing));
    field_write_frames(json, "differing_list", &comparison->differing);
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        field_write_frames(json, ONLY_KEYS[side], &comparison->only[side]);
    write_first(comparison, json);
    json_end_object(json);
}

static void write_particles(const Difference *total, JsonWriter *json) {
    json_begin_object(json, "particles", JSON_LINES);
    json_write_string(json, "matched_by", difference_key_name(total));
    json_write_integer(json, "compared", (int64_t)total->matched);
    json_write_integer(json, "differing", (int64_t)total->differing);
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        const Unmatched *unmatched = &total->only[side];
        json_begin_object(json, ONLY_KEYS[side], JSON_INLINE);
        json_write_integer(json, "count", (int64_t)unmatched->count);
        json_begin_array(json, "examples", JSON_INLINE);
        for (size_t i = 0; i < unmatched->count && i < DIFFERENCE_EXAMPLES; i++)
            json_write_integer(json, NULL, unmatched->keys[i]);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_worst(const Comparison *comparison, const AttributeDifference *attribute,
                        JsonWriter *json) {
    if (attribute->differing == 0) {
        json_write_string(json, "worst", NULL);
        return;
    }
    json_begin_object(json, "worst", JSON_INLINE);
    if (!comparison->unnumbered)
        json_write_integer(json, "frame", attribute->worst.frame);
    json_write_integer(json, difference_key_name(&comparison->total), attribute->worst.key);
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        json_begin_array(json, SIDE_KEYS[side], JSON_INLINE);
        for (unsigned i = 0; i < ATTRIBUTE_TYPES[difference_type(attribute)].components; i++)
            json_write_number(json, NULL, attribute->worst.values[side][i]);
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_attribute(const Comparison *comparison, const AttributeDifference *attribute,
                            JsonWriter *json) {
    json_begin_object(json, attribute->name, JSON_LINES);
    json_write_bool(json, "differs", difference_in_attribute(attribute));
    json_begin_object(json, "types", JSON_INLINE);
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        json_write_string(json, SIDE_KEYS[side],
                          attribute->present[side] ? ATTRIBUTE_TYPES[attribute->types[side]].name
                                                   : NULL);
    json_end_object(json);
    if (comparison->measured && !attribute->incomparable) {
        json_write_integer(json, "differing", (int64_t)attribute->differing);
        json_write_integer(json, "not_finite", (int64_t)attribute->not_finite);
        json_write_number(json, "largest_error", attribute->largest);
        json_write_number(json, "rms_error", difference_rms(attribute));
        write_worst(comparison, attribute, json);
    }
    json_end_object(json);
}

void comparison_write(const Comparison *comparison, JsonWriter *json) {
    if (!comparison->unnumbered)
        write_frames(comparison, json);
    if (comparison->measured)
        write_particles(&comparison->total, json);
    json_begin_object(json, "attributes", JSON_LINES);
    for (size_t i = 0; i < comparison->total.attribute_count; i++)
        write_attribute(comparison, &comparison->total.attributes[i], json);
    json_end_object(json);
}
