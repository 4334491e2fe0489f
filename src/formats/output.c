#include "formats/output.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct RowWriter {
    const FrameInfo *info;
    const RowLayout *layout;
    Draft *draft;
    size_t row_bytes;
} RowWriter;

RowField row_field_plain(const FrameInfo *info, size_t attribute) {
    return (RowField){attribute, attribute_row_bytes(info->attributes[attribute].type), NULL};
}

RowLayout row_layout_plain(const FrameInfo *info) {
    RowLayout layout = {.count = info->attribute_count};
    for (size_t i = 0; i < layout.count; i++)
        layout.fields[i] = row_field_plain(info, i);
    return layout;
}

size_t row_layout_bytes(const RowLayout *layout) {
    size_t bytes = 0;
    for (size_t i = 0; i < layout->count; i++)
        bytes += layout->fields[i].bytes;
    return bytes;
}

static inline void spread(const char *values, size_t size, size_t rows, char *out, size_t stride) {
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++)
        memcpy(out + row * stride, values + row * size, size);
}

/* One move for each, of which the last four bytes are for a later field to overwrite. */
static void spread_triples(const char *values, size_t rows, char *out, size_t stride) {
#pragma GCC unroll 4
    for (; rows > 1; rows--, values += 12, out += stride)
        memcpy(out, values, 16);
    memcpy(out, values, 12);
}

/* A constant size makes each copy one or two moves. `room` is from the field to its row's end. */
static void copy_field(const char *values, size_t size, size_t rows, char *out, size_t stride,
                       size_t room) {
    if (size == 4)
        spread(values, 4, rows, out, stride);
    else if (size == 8)
        spread(values, 8, rows, out, stride);
    else if (size == 12 && room >= 16)
        spread_triples(values, rows, out, stride);
    else if (size == 12)
        spread(values, 12, rows, out, stride);
    else if (size == 16)
        spread(values, 16, rows, out, stride);
    else
        spread(values, 24, rows, out, stride);
}

/* Shifts on vectors, since baseline x86-64 has no byte shuffle to vectorise a bswap with. */
void swap_words(char *bytes, size_t size) {
    typedef uint16_t Halves __attribute__((vector_size(16)));
    typedef uint32_t Words __attribute__((vector_size(16)));
    size_t at = 0;
    for (; at + sizeof(Words) <= size; at += sizeof(Words)) {
        Halves halves;
        memcpy(&halves, bytes + at, sizeof halves);
        Words words = (Words)(halves << 8 | halves >> 8);
        words = words << 16 | words >> 16;
        memcpy(bytes + at, &words, sizeof words);
    }
    for (; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, bytes + at, sizeof word);
        word = __builtin_bswap32(word);
        memcpy(bytes + at, &word, sizeof word);
    }
}

/* A strip is filled a field at a time, and then hashed, while it is in the L1 cache. */
static void encode_strip(const RowWriter *writer, const FrameBlock *block, size_t first,
                         size_t rows) {
    char *strip = draft_room(writer->draft);
    size_t stride = writer->row_bytes;
    for (size_t i = 0, offset = 0; i < writer->layout->count; i++) {
        const RowField *field = &writer->layout->fields[i];
        size_t size = attribute_row_bytes(writer->info->attributes[field->attribute].type);
        const char *values = (const char *)block->columns[field->attribute] + first * size;
        if (field->encode)
            field->encode(values, rows, strip + offset, stride);
        else
            copy_field(values, size, rows, strip + offset, stride, stride - offset);
        offset += field->bytes;
    }
    if (writer->layout->big_endian)
        swap_words(strip, rows * stride);
}

static Status encode_block(void *context, const FrameBlock *block, Error *error) {
    const RowWriter *writer = context;
    size_t strip_rows = SPOOL_ROOM_BYTES / writer->row_bytes;
    for (size_t first = 0, rows; first < block->rows; first += rows) {
        rows = size_min(strip_rows, block->rows - first);
        encode_strip(writer, block, first, rows);
        TRY(draft_advance(writer->draft, rows * writer->row_bytes, error));
    }
    return STATUS_OK;
}

static Status pass_block(void *context, const FrameBlock *block, Error *error) {
    const RowWriter *writer = context;
    return draft_write(writer->draft, block->columns[writer->layout->fields[0].attribute],
                       block->rows * writer->row_bytes, error);
}

static Status pass_bytes(void *draft, const void *bytes, size_t size, Error *error) {
    return draft_write(draft, bytes, size, error);
}

Status output_rows(FrameSource *source, const RowLayout *layout, Draft *draft, Error *error) {
    RowWriter writer = {&source->info, layout, draft, row_layout_bytes(layout)};
    AttributeMask wanted = 0;
    for (size_t i = 0; i < layout->count; i++)
        wanted |= frame_mask_of(layout->fields[i].attribute);
    draft_expect(draft, source->info.count * writer.row_bytes);
    if (source->packed)
        return source->packed->scan(source, pass_bytes, draft, error);
    bool plain = layout->count == 1 && !layout->fields[0].encode && !layout->big_endian;
    return source->scan(source, wanted, plain ? pass_block : encode_block, &writer, error);
}

Status output_array(FrameSource *source, RowField field, Draft *draft, Error *error) {
    return output_rows(source, &(RowLayout){.count = 1, .fields = {field}}, draft, error);
}

Status output_text(Text *text, Draft *draft, Error *error) {
    Status status = text_check(text, error);
    if (status == STATUS_OK)
        status = draft_write(draft, text->bytes, text->length, error);
    text_free(text);
    return status;
}

void append_integer(Text *text, uint64_t value, size_t size, bool big_endian) {
    unsigned char bytes[sizeof value];
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[big_endian ? size - 1 - i : i] = (unsigned char)value;
    text_append_bytes(text, bytes, size);
}

void append_decimal(Text *text, double value) {
    char decimal[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(decimal, sizeof decimal, "%.*g", digits, value);
        if (strtod(decimal, NULL) == value)
            break;
    }
    text_append(text, decimal);
}
