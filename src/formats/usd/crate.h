/* USD's binary container, version 0.8.0, for a layer with one prim. A file is an 88-byte header,
 * values, six sections that describe the layer, and a table of contents. The sections are LZ4
 * blocks; ours hold only literals, and the reader takes no others. */
#pragma once

#include "base/text.h"
#include "formats/file_map.h"

#define CRATE_MAGIC "PXR-USDC"

enum {
    CRATE_HEADER_BYTES = 88,
    CRATE_ALIGNMENT = 8,
    CRATE_SECTION_NAME_BYTES = 16,
    CRATE_MAX_PROPERTIES = FRAME_MAX_ATTRIBUTES + 6, /* with those that are made from attributes */
    CRATE_MAX_SPECS = CRATE_MAX_PROPERTIES + 3,      /* with the root, the prim and its extent */
    CRATE_MAX_ITEMS = 8 * CRATE_MAX_SPECS,           /* of any one list */
};

typedef enum CrateType {
    CRATE_BOOL = 1,
    CRATE_INT = 3,
    CRATE_UINT = 4,
    CRATE_INT64 = 5,
    CRATE_FLOAT = 8,
    CRATE_DOUBLE = 9,
    CRATE_TOKEN = 11,
    CRATE_QUATF = 17, /* x, y, z, w, though its text has w first */
    CRATE_QUATH = 18,
    CRATE_VEC2F = 20,
    CRATE_VEC3F = 24,
    CRATE_VEC4F = 28,
    CRATE_TOKEN_VECTOR = 41,
    CRATE_SPECIFIER = 42,
    CRATE_VARIABILITY = 44,
    CRATE_TIME_SAMPLES = 46,
    CRATE_DOUBLE_VECTOR = 48,
} CrateType;

typedef enum CrateSpecKind {
    CRATE_ATTRIBUTE = 1,
    CRATE_PRIM = 6,
    CRATE_ROOT = 7,
} CrateSpecKind;

/* Flags, a CrateType in bits 48 to 55, and below that a file offset or the value itself. */
typedef uint64_t CrateValue;

#define CRATE_ARRAY (UINT64_C(1) << 63)
#define CRATE_INLINE (UINT64_C(1) << 62)
#define CRATE_PAYLOAD_MASK ((UINT64_C(1) << 48) - 1)

static inline CrateValue crate_value(uint64_t flags, CrateType type, uint64_t payload) {
    return flags | (uint64_t)type << 48 | payload;
}

typedef struct CrateList {
    size_t count;
    int32_t items[CRATE_MAX_ITEMS];
} CrateList;

/* Builds all that follows the large arrays. Start from {.start}, and free with crate_free. */
typedef struct Crate {
    uint64_t start; /* where `tail` begins in the file */
    Text tail, tokens, field_values;
    size_t token_count;
    CrateList field_names, field_sets, spec_names, spec_starts, spec_kinds;
} Crate;

int32_t crate_token(Crate *crate, const char *string);

/* Begins the root, then the prim, then each attribute. Fields go to the latest. */
void crate_begin_spec(Crate *crate, CrateSpecKind kind, const char *name);
void crate_add_field(Crate *crate, const char *name, CrateValue value);
void crate_add_token_field(Crate *crate, const char *name, const char *token);

/* The value that starts at the end of `tail`, whose bytes the caller then appends. */
CrateValue crate_next_value(const Crate *crate, uint64_t flags, CrateType type);

/* Completes `tail`, and appends the file's first bytes to `header`. */
void crate_finish(Crate *crate, Text *header);
void crate_free(Crate *crate);

typedef struct CrateProperty {
    Span name, type_name;
    CrateValue value; /* its default */
} CrateProperty;

/* Finds the attributes of a file that crate_finish made. False for any other. */
bool crate_read(const FileEnds *ends, CrateProperty properties[CRATE_MAX_SPECS], size_t *count);
