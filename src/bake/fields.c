#include "bake/fields.h"

#include "base/hash.h"
#include "frame/width.h"

#include <math.h>
#include <string.h>

void field_write_hash(JsonWriter *json, const char *key, uint64_t hash) {
    json_write_string(json, key, hash_label(hash).string);
}

bool field_read_hash(const Json *value, uint64_t *hash) {
    return json_string(value) && hash_parse(json_string(value), hash);
}

static bool copy_string(const char *from, char *to, size_t capacity) {
    bool fits = from && strlen(from) < capacity;
    if (fits)
        memcpy(to, from, strlen(from) + 1);
    return fits;
}

bool field_read_string(const Json *value, char *string, size_t capacity) {
    return copy_string(json_string(value), string, capacity);
}

void field_write_stamp(JsonWriter *json, const char *key, SampleStamp stamp) {
    if (sample_stamp_equal(stamp, (SampleStamp){0}))
        return;
    json_begin_array(json, key, JSON_INLINE);
    field_write_hash(json, NULL, stamp.sum);
    field_write_hash(json, NULL, stamp.keyed_sum);
    json_end_array(json);
}

bool field_read_stamp(const Json *value, SampleStamp *stamp) {
    *stamp = (SampleStamp){0};
    if (!value)
        return true;
    return json_type(value) == JSON_ARRAY && json_count(value) == 2 &&
           field_read_hash(json_first(value), &stamp->sum) &&
           field_read_hash(json_next(json_first(value)), &stamp->keyed_sum);
}

void field_write_fingerprint(JsonWriter *json, const char *key, const Fingerprint *fingerprint) {
    json_begin_object(json, key, JSON_LINES);
    for (size_t i = 0; i < fingerprint->count; i++)
        field_write_hash(json, fingerprint->parts[i].name, fingerprint->parts[i].hash);
    json_end_object(json);
}

bool field_read_fingerprint(const Json *value, Fingerprint *fingerprint) {
    fingerprint->count = 0;
    if (json_type(value) != JSON_OBJECT || json_count(value) > FINGERPRINT_MAX_PARTS)
        return false;
    for (const Json *member = json_first(value); member; member = json_next(member)) {
        FingerprintPart *part = &fingerprint->parts[fingerprint->count++];
        if (!copy_string(json_key(member), part->name, sizeof part->name) ||
            !field_read_hash(member, &part->hash))
            return false;
    }
    return true;
}

size_t fingerprint_name_changes(const Fingerprint *before, const Fingerprint *after, Text *names) {
    size_t changes = 0;
    for (size_t i = 0; i < after->count; i++) {
        const FingerprintPart *old = fingerprint_find(before, after->parts[i].name);
        if (!old || old->hash != after->parts[i].hash)
            text_printf(names, "%s%s", changes++ ? ", " : "", after->parts[i].name);
    }
    for (size_t i = 0; i < before->count; i++)
        if (!fingerprint_find(after, before->parts[i].name))
            text_printf(names, "%s%s", changes++ ? ", " : "", before->parts[i].name);
    return changes;
}

void field_write_attributes(JsonWriter *json, const char *key, const FrameInfo *layout) {
    json_begin_object(json, key, JSON_INLINE);
    for (size_t i = 0; i < layout->attribute_count; i++)
        json_write_string(json, layout->attributes[i].name,
                          attribute_type_name(&layout->attributes[i]));
    json_end_object(json);
}

static bool read_type(const Json *value, Attribute *attribute) {
    const char *name = json_string(value);
    return name && attribute_parse_type(attribute, name, strlen(name));
}

bool field_read_attributes(const Json *value, FrameInfo *layout) {
    layout->attribute_count = 0;
    if (json_type(value) != JSON_OBJECT || json_count(value) > FRAME_MAX_ATTRIBUTES)
        return false;
    for (const Json *member = json_first(value); member; member = json_next(member)) {
        Attribute *attribute = &layout->attributes[layout->attribute_count];
        if (!copy_string(json_key(member), attribute->name, sizeof attribute->name) ||
            !read_type(member, attribute) || frame_find(layout, attribute->name) >= 0)
            return false;
        bool reserved =
            attribute_find_builtin(attribute->name) >= 0 || attribute->type == ATTRIBUTE_DVEC3;
        if (reserved && (attribute->role || !attribute_is_builtin(attribute)))
            return false;
        layout->attribute_count++;
    }
    return true;
}

static void write_corner(JsonWriter *json, const char *key, const float corner[3], bool exact) {
    json_begin_array(json, key, JSON_INLINE);
    for (int axis = 0; axis < 3; axis++) {
        if (exact)
            json_write_number(json, NULL, corner[axis]);
        else
            json_write_float(json, NULL, corner[axis]);
    }
    json_end_array(json);
}

void field_write_bounds(JsonWriter *json, const char *key, const Bounds *bounds,
                        const FrameInfo *layout) {
    json_begin_object(json, key, JSON_INLINE);
    write_corner(json, "min", bounds->min, width_has_doubles(layout));
    write_corner(json, "max", bounds->max, width_has_doubles(layout));
    json_end_object(json);
}

static bool read_corner(const Json *value, float corner[3]) {
    if (json_type(value) != JSON_ARRAY || json_count(value) != 3)
        return false;
    for (const Json *item = json_first(value); item; item = json_next(item)) {
        double number;
        if (!json_number(item, &number) || !isfinite((float)number))
            return false;
        *corner++ = (float)number;
    }
    return true;
}

bool field_read_bounds(const Json *value, Bounds *bounds) {
    return read_corner(json_member(value, "min"), bounds->min) &&
           read_corner(json_member(value, "max"), bounds->max);
}

void field_write_frames(JsonWriter *json, const char *key, const FrameList *frames) {
    Text spelling = {0};
    frame_list_print(frames, &spelling);
    json_write_string(json, key, text_string(&spelling));
    json->text->failed |= spelling.failed;
    text_free(&spelling);
}
