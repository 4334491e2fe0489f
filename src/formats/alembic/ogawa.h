/* Ogawa, the container of an Alembic file. All numbers are little-endian.
 *
 *     file    "Ogawa", 0xFF once it is finished, the version 0 1, the root group's offset (8 bytes)
 *     group   a count (8), then the offset of each child (8), whose top bit is set if it is data
 *     data    a size (8), then that many bytes
 *
 * An offset of 0 is an empty child. Children may be shared, and the root is written last.
 * Messages from here to archive.h leave the file's name to the caller. */
#pragma once

#include "base/file.h"
#include "formats/span.h"

#define OGAWA_DATA (UINT64_C(1) << 63) /* in a child's offset; by itself, empty data */

typedef struct OgawaGroup {
    uint64_t offset, count; /* of its children's offsets, which lie within the file */
} OgawaGroup;

typedef struct OgawaData {
    uint64_t offset, size; /* of its bytes, which lie within the file */
} OgawaData;

/* Checks the header, and names files that are something else. */
Status ogawa_root(FileReader *file, OgawaGroup *root, Error *error);

/* A child, which must be there and be of that kind. */
Status ogawa_group(FileReader *file, OgawaGroup parent, uint64_t index, OgawaGroup *group,
                   Error *error);
Status ogawa_data(FileReader *file, OgawaGroup parent, uint64_t index, OgawaData *data,
                  Error *error);

/* Replaces the contents of `bytes`. */
Status ogawa_load(FileReader *file, OgawaData data, Text *bytes, Error *error);

#define ogawa_damaged(error, cause)                                                                \
    error_set(error, STATUS_INVALID, "the file is damaged: %s; copy or export it again", cause)

/* Takes fields from loaded bytes. Reading past the end is sticky, and gives zeros. */
typedef struct OgawaCursor {
    const char *at;
    size_t left;
    bool overrun;
} OgawaCursor;

/* Null if there are not that many. */
const char *ogawa_take_bytes(OgawaCursor *cursor, uint64_t size);
uint32_t ogawa_take_number(OgawaCursor *cursor, unsigned size); /* of 1, 2 or 4 bytes */
Span ogawa_take_span(OgawaCursor *cursor, unsigned size_bytes); /* a size, and so many bytes */
double ogawa_take_double(OgawaCursor *cursor);
