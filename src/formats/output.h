/* What the writers share: turning a source's columns into a file's rows, in bounded memory. */
#pragma once

#include "formats/formats.h"

/* Writes the file's form of `rows` packed values to `out`, `stride` bytes apart. */
typedef void FieldEncoder(const void *values, size_t rows, char *out, size_t stride);

/* The way back. */
typedef void FieldDecoder(const char *stored, size_t stride, size_t rows, void *values);

typedef struct RowField {
    size_t attribute;
    size_t bytes;         /* in the file */
    FieldEncoder *encode; /* null to copy */
    FieldDecoder *decode; /* null if the field begins with the value as it is in memory */
} RowField;

struct RowLayout {
    size_t count;
    RowField fields[FRAME_MAX_ATTRIBUTES];
    bool big_endian; /* for rows made only of four-byte words */
};

/* The attribute as it is in memory. */
RowField row_field_plain(const FrameInfo *info, size_t attribute);

/* Every attribute in order, as it is in memory. */
RowLayout row_layout_plain(const FrameInfo *info);
size_t row_layout_bytes(const RowLayout *layout);

/* Writes every row in one scan, which asks only for the attributes in `layout`. A packed source
 * must have been packed by that layout. */
Status output_rows(FrameSource *source, const RowLayout *layout, Draft *draft, Error *error);

/* The same for a layout of one field. */
Status output_array(FrameSource *source, RowField field, Draft *draft, Error *error);

/* Writes `text`, unless it ran out of memory, and frees it either way. */
Status output_text(Text *text, Draft *draft, Error *error);

/* Changes the byte order of each four bytes. */
void swap_words(char *bytes, size_t size);

/* Appends the low `size` bytes of `value`. */
void append_integer(Text *text, uint64_t value, size_t size, bool big_endian);

/* Appends a decimal that reads back as exactly `value`. */
void append_decimal(Text *text, double value);
