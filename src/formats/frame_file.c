#include "formats/frame_file.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/stop.h"
#include "formats/file_map.h"
#include "frame/width.h"

#include <strings.h>

enum {
    PIECE_BYTES = 128 * 1024 /* every field is taken from a piece while it is in the L2 cache */
};

struct FrameFile {
    FrameSource source;
    const Format *format;
    FileReader *reader;
    FileMap map;
    char *block; /* FRAME_BLOCK_ROWS of each attribute in turn, once a scan has needed it */
    char piece[2 * FILE_END_BYTES];
};

static inline void collect(const char *stored, size_t stride, size_t size, size_t rows, char *out) {
#pragma GCC unroll 4
    for (size_t row = 0; row < rows; row++)
        memcpy(out + row * size, stored + row * stride, size);
}

/* One move for each, of which the next overwrites the last four bytes. */
static void collect_triples(const char *stored, size_t stride, size_t rows, char *out) {
#pragma GCC unroll 4
    for (; rows > 1; rows--, stored += stride, out += 12)
        memcpy(out, stored, 16);
    memcpy(out, stored, 12);
}

/* A constant size makes each copy one or two moves. */
static void copy_values(const char *stored, size_t stride, size_t size, size_t rows, char *out) {
    if (size == 4)
        collect(stored, stride, 4, rows, out);
    else if (size == 8)
        collect(stored, stride, 8, rows, out);
    else if (size == 12)
        collect_triples(stored, stride, rows, out);
    else if (size == 16)
        collect(stored, stride, 16, rows, out);
    else
        collect(stored, stride, 24, rows, out);
}

static size_t value_bytes(const FileMap *map, const RowField *field) {
    return attribute_row_bytes(map->info.attributes[field->attribute].type);
}

/* Reads the fields from `from` up to `to`, which share the file's rows. Null columns are left out.
 */
static Status read_fields(FrameFile *file, size_t from, size_t to, uint64_t first, size_t rows,
                          char *const *columns, Error *error) {
    const FileMap *map = &file->map;
    const RowField *fields = map->layout.fields;
    size_t stride = map->offsets[to - 1] + fields[to - 1].bytes - map->offsets[from];
    for (size_t done = 0, count; done < rows; done += count) {
        count = size_min(PIECE_BYTES / stride, rows - done);
        TRY(file_read_at(file->reader, map->offsets[from] + (first + done) * stride, file->piece,
                         count * stride, error));
        for (size_t i = from; i < to; i++) {
            if (!columns[fields[i].attribute])
                continue;
            size_t size = value_bytes(map, &fields[i]);
            const char *stored = file->piece + (map->offsets[i] - map->offsets[from]);
            char *out = columns[fields[i].attribute] + done * size;
            if (fields[i].decode)
                fields[i].decode(stored, stride, count, out);
            else
                copy_values(stored, stride, size, count, out);
            if (map->layout.big_endian)
                swap_words(out, count * size);
        }
    }
    return STATUS_OK;
}

static Status read_rows(FrameFile *file, uint64_t first, size_t rows, char *const *columns,
                        Error *error) {
    const FileMap *map = &file->map;
    if (map->in_rows)
        return read_fields(file, 0, map->layout.count, first, rows, columns, error);
    for (size_t i = 0; i < map->layout.count; i++) {
        const RowField *field = &map->layout.fields[i];
        char *column = columns[field->attribute];
        if (column && field->decode)
            TRY(read_fields(file, i, i + 1, first, rows, columns, error));
        else if (column)
            TRY(file_read_at(file->reader, map->offsets[i] + first * field->bytes, column,
                             rows * field->bytes, error));
    }
    return STATUS_OK;
}

static Status scan_file(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                        void *context, Error *error) {
    FrameFile *file = (FrameFile *)source;
    const FrameInfo *info = &file->map.info;
    size_t most = size_min(FRAME_BLOCK_ROWS, info->count);
    if (!file->block && !(file->block = memory_resize(NULL, most + 1, frame_row_bytes(info))))
        return error_memory(error);
    FrameBlock block = {0};
    char *columns[FRAME_MAX_ATTRIBUTES] = {0}, *room = file->block;
    for (size_t i = 0; i < info->attribute_count; i++) {
        if (wanted & frame_mask_of(i))
            block.columns[i] = columns[i] = room;
        /* Rounded down to an even count, so that doubles stay aligned. */
        room += ((most + 1) & ~(size_t)1) * attribute_row_bytes(info->attributes[i].type);
    }
    for (; block.first < info->count; block.first += block.rows) {
        if (stop_overdue())
            return stop_error(error);
        block.rows = size_min(most, info->count - block.first);
        TRY(read_rows(file, block.first, block.rows, columns, error));
        TRY(visit(context, &block, error));
    }
    return STATUS_OK;
}

/* The extension settles the matter between formats that are alike. */
static Status identify(FrameFile *file, const FileEnds *ends, const char *path, Error *error) {
    for (size_t i = 0; i < FORMAT_COUNT; i++) {
        const Format *format = FORMATS[i];
        FileMap map = {0};
        if (format->map && (!file->format || strcasecmp(format->name, path_extension(path)) == 0) &&
            format->map(ends, &map) && format_check(format, &map.info, &(Error){0}) == STATUS_OK) {
            file->format = format;
            file->map = map;
        }
        if (map.starved)
            return error_memory(error);
    }
    return STATUS_OK;
}

static Status check_leads(FrameFile *file, Error *error) {
    const FileMap *map = &file->map;
    for (size_t i = 0; !map->in_rows && map->info.count > 0 && i < map->layout.count; i++) {
        uint64_t lead;
        TRY(file_read_at(file->reader, map->offsets[i] - sizeof lead, &lead, sizeof lead, error));
        if (lead != map->leads[i])
            file->format = NULL;
    }
    return STATUS_OK;
}

static Status look(FrameFile *file, const char *path, Error *error) {
    TRY(file_open(path, &file->reader, error));
    uint64_t size = file_size(file->reader);
    size_t end = size_min(size, FILE_END_BYTES);
    FileEnds ends = {span_of(file->piece, end), span_of(file->piece + end, end), size};
    TRY(file_read_at(file->reader, 0, file->piece, end, error));
    TRY(file_read_at(file->reader, size - end, file->piece + end, end, error));
    TRY(identify(file, &ends, path, error));
    file->source = (FrameSource){file->map.info, scan_file};
    return check_leads(file, error);
}

Status frame_file_open(const char *path, FrameFile **file, Error *error) {
    *file = NULL;
    FileFacts facts;
    TRY(file_examine(path, &facts, error));
    if (facts.kind != FILE_REGULAR)
        return STATUS_OK;
    FrameFile *opened = memory_allocate(1, sizeof(FrameFile));
    if (!opened)
        return error_memory(error);
    Status status = look(opened, path, error);
    if (status == STATUS_OK && opened->format)
        *file = opened;
    else
        frame_file_close(opened);
    return status;
}

void frame_file_close(FrameFile *file) {
    if (!file)
        return;
    file_close(file->reader);
    memory_free(file->block);
    memory_free(file);
}

const Format *frame_file_format(const FrameFile *file) {
    return file->format;
}

FrameSource *frame_file_source(FrameFile *file) {
    return &file->source;
}

Status frame_file_load(FrameFile *file, uint64_t first, size_t rows, Frame **frame, Error *error) {
    const FrameInfo *info = &file->source.info;
    char *columns[FRAME_MAX_ATTRIBUTES];
    TRY(frame_create_like(info, rows, frame, error));
    for (size_t i = 0; i < info->attribute_count; i++)
        columns[i] = (*frame)->columns[i];
    (*frame)->stored_as_float64 = width_has_doubles(info);
    return read_rows(file, first, rows, columns, error);
}
