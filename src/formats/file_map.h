/* Where the values lie in a frame file of our own making, found from its two ends alone. */
#pragma once

#include "formats/output.h"
#include "formats/scalar.h"
#include "formats/span.h"

enum {
    FILE_END_BYTES = 128 * 1024 /* holds any header or index that we write */
};

/* In a short file they overlap. */
struct FileEnds {
    Span head, tail;
    uint64_t size;
};

/* The file from `offset` to its end. False unless all of that is in the tail. */
bool file_ends_from(const FileEnds *ends, uint64_t offset, Span *rest);

/* Start from {0}. */
struct FileMap {
    FrameInfo info; /* the count and the attributes */
    RowLayout layout;
    bool in_rows;                           /* or else each field is an array by itself */
    bool starved;                           /* memory ran out, so the file may be ours after all */
    uint64_t offsets[FRAME_MAX_ATTRIBUTES]; /* of each field's first value */
    uint64_t leads[FRAME_MAX_ATTRIBUTES];   /* the eight bytes before each array that has rows */
};

/* Adds an attribute of that many such numbers. False if no frame of ours could have it. */
bool file_map_add(FileMap *map, Span name, Scalar scalar, uint64_t components, AttributeRole role);

/* Places the attributes in rows of `layout`. False unless the file is exactly `header`, the rows,
 * and `trailer` more bytes. Frees the header. */
bool file_map_rows(FileMap *map, const FileEnds *ends, Text *header, RowLayout layout,
                   size_t trailer);

/* Places one more field as an array. False if it would pass the file's end. */
bool file_map_array(FileMap *map, const FileEnds *ends, RowField field, uint64_t offset,
                    uint64_t lead);

/* Format.read for a format of arrays, by way of its map. Gives null, and no failure, for a file
 * that the format did not write. Values are as they are stored: no field is decoded. */
Status file_map_read(const Format *format, Span file, const char *path, Frame **frame,
                     Error *error);
