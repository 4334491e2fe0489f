/* Values that manifests, records, checkpoints and goldens all store, as JSON. Each reader takes the
 * member's value, which may be null, and returns false if it is not what the writer writes. */
#pragma once

#include "frame/fingerprint.h"
#include "frame/frame.h"
#include "frame/list.h"
#include "frame/sample_log.h"
#include "json/json.h"
#include "json/writer.h"

/* Sixteen hex digits. */
void field_write_hash(JsonWriter *json, const char *key, uint64_t hash);
bool field_read_hash(const Json *value, uint64_t *hash);

/* {"scene.field": HASH, ...} */
void field_write_fingerprint(JsonWriter *json, const char *key, const Fingerprint *fingerprint);
bool field_read_fingerprint(const Json *value, Fingerprint *fingerprint);

/* Appends the names of the parts that differ, or that only one has, between commas. Returns how
 * many there are. */
size_t fingerprint_name_changes(const Fingerprint *before, const Fingerprint *after, Text *names);

/* [HASH, HASH]. A stamp of zero is left out, and read from null. */
void field_write_stamp(JsonWriter *json, const char *key, SampleStamp stamp);
bool field_read_stamp(const Json *value, SampleStamp *stamp);

/* {"P": "vec3", ...}, in order. Only the attributes of `layout` are read and written. */
void field_write_attributes(JsonWriter *json, const char *key, const FrameInfo *layout);
bool field_read_attributes(const Json *value, FrameInfo *layout);

/* {"min": [x, y, z], "max": [x, y, z]}. If `layout` is of float64 they get all their digits, so
 * that they still hold the points when they are read as doubles. */
void field_write_bounds(JsonWriter *json, const char *key, const Bounds *bounds,
                        const FrameInfo *layout);
bool field_read_bounds(const Json *value, Bounds *bounds);

/* "1-100x5" */
void field_write_frames(JsonWriter *json, const char *key, const FrameList *frames);

/* Copies a string that fits. */
bool field_read_string(const Json *value, char *string, size_t capacity);
