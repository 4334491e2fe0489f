/* Properties: each is a series of samples of numbers, or a compound of other properties.
 *
 * A compound's group has a child for each member, and then data with their headers. A scalar's
 * group has data for each stored sample, and an array's has data and dimensions. A sample's data
 * begins with a key, a digest. Repeats of the first sample and of the last change are not stored.
 */
#pragma once

#include "formats/alembic/times.h"
#include "formats/span.h"

enum {
    SAMPLE_KEY_BYTES = 16,
    METADATA_INLINE = 255,
};

/* The word that begins a header. */
enum {
    HEADER_KIND = 0x3, /* 0 for a compound; 3 is an array too */
    HEADER_SCALAR = 1,
    HEADER_ARRAY = 2,
    HEADER_WIDTH_AT = 2, /* two bits: the numbers that follow have 1, 2 or 4 bytes */
    HEADER_TYPE_AT = 4,  /* four bits */
    HEADER_HAS_SAMPLING = 0x100,
    HEADER_HAS_CHANGES = 0x200,
    HEADER_SAME_SIZE = 0x400,
    HEADER_CONSTANT = 0x800,
    HEADER_EXTENT_AT = 12,   /* eight bits */
    HEADER_METADATA_AT = 20, /* eight bits */
};

/* What reading headers needs of a file. All that is kept goes into `arena`. */
typedef struct Catalog {
    FileReader *file;
    Arena arena;
    uint64_t spent; /* bytes read and kept; shared groups count each time, so loops end */
    size_t sampling_count;
    const Sampling *samplings;
    size_t metadata_count;
    Span metadata[255]; /* those that headers give by number */
} Catalog;

Status catalog_spend(Catalog *catalog, uint64_t bytes, Error *error);

/* The same as ogawa_load on a child, but counted. */
Status catalog_load(Catalog *catalog, OgawaGroup parent, uint64_t index, Text *bytes, Error *error);

/* A counted copy in the arena, as a string in which control characters are "?". */
Status catalog_keep_name(Catalog *catalog, Span name, const char **copy, Error *error);

/* Takes the metadata that a header gives by `number`, or else spells out after a size. */
Span catalog_take_metadata(const Catalog *catalog, OgawaCursor *cursor, unsigned number,
                           unsigned size_bytes);

/* Metadata is "key=value;key=value". Empty if there is no such key. */
Span metadata_value(Span metadata, const char *key);

/* In the file's numbering. */
typedef enum NumberType {
    NUMBER_BOOL,
    NUMBER_UINT8,
    NUMBER_INT8,
    NUMBER_UINT16,
    NUMBER_INT16,
    NUMBER_UINT32,
    NUMBER_INT32,
    NUMBER_UINT64,
    NUMBER_INT64,
    NUMBER_FLOAT16,
    NUMBER_FLOAT32,
    NUMBER_FLOAT64,
    NUMBER_STRING,
} NumberType;

/* All zero for one that is absent, which reads as no numbers. */
typedef struct Property {
    OgawaGroup group;
    const Sampling *sampling;
    uint32_t sample_count;
    uint32_t first_change, last_change; /* both 0 if it never changes */
    NumberType type;
    unsigned extent; /* numbers an element */
    bool array;
} Property;

typedef struct Member {
    Span name, metadata;
    bool compound;
    Property property;
} Member;

/* Start from {0}. */
typedef struct Compound {
    Text headers; /* which the members point into */
    Member *members;
    size_t count, capacity;
} Compound;

Status compound_read(Catalog *catalog, OgawaGroup group, Compound *compound, Error *error);

/* A compound within another. One that is absent is empty. */
Status compound_enter(Catalog *catalog, const Compound *parent, const char *name,
                      Compound *compound, Error *error);
void compound_free(Compound *compound);

/* Null if there is none. */
const Member *compound_find(const Compound *compound, const char *name);

/* Absent unless it has samples, and they are numbers. */
Property member_numbers(const Member *member);
Property compound_numbers(const Compound *compound, const char *name);

/* One sample. Start from {0}; reading again reuses the memory. */
typedef struct Numbers {
    Text bytes;
    NumberType type;
    size_t count; /* of numbers, not elements; of a string, its bytes */
} Numbers;

static inline bool property_changes(const Property *property) {
    return property->last_change > 0;
}

/* The share is 0 unless the next sample may differ. */
SamplePlace property_locate(const Property *property, double time);

Status property_count(FileReader *file, const Property *property, uint32_t sample, uint64_t *count,
                      Error *error);
Status property_read(FileReader *file, const Property *property, uint32_t sample, Numbers *numbers,
                     Error *error);

/* Reads the sample that holds at `time`. Clears `steady`, unless that is null, if the time is on
 * the way to a different one. */
Status property_hold(FileReader *file, const Property *property, double time, Numbers *numbers,
                     bool *steady, Error *error);

double numbers_at(const Numbers *numbers, size_t index);
void numbers_free(Numbers *numbers);

/* The samples on either side of a time. Start from {0}. */
typedef struct Blend {
    Numbers before, after;
    double share; /* of `after`; 0 if they are not alike floats */
} Blend;

Status property_blend(FileReader *file, const Property *property, double time, bool steady,
                      Blend *blend, Error *error);
void blend_free(Blend *blend);

static inline double blend_at(const Blend *blend, size_t index) {
    double before = numbers_at(&blend->before, index);
    if (blend->share == 0)
        return before;
    return before + blend->share * (numbers_at(&blend->after, index) - before);
}
