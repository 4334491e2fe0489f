#include "formats/alembic/ogawa.h"

#include "base/memory.h"

enum {
    OGAWA_WORD_BYTES = 8,
    HEADER_BYTES = 16,
    FINISHED = 0xFF,
};

static const struct {
    const char *magic, *message;
} STRANGERS[] = {
    {"\x89HDF", "this is Alembic's old HDF5 format, which Lodestone does not read; export it again "
                "as Ogawa, or convert it with `abcconvert -toOgawa`"},
    {"version https://", "this file is a Git LFS pointer; run git lfs pull"},
};

static Status refuse_stranger(const char *header, uint64_t size, Error *error) {
    for (size_t i = 0; i < COUNT_OF(STRANGERS); i++)
        if (text_starts_with(header, STRANGERS[i].magic))
            return error_set(error, STATUS_INVALID, "%s", STRANGERS[i].message);
    return error_set(error, STATUS_INVALID, "%s; export it again as Alembic",
                     size == 0 ? "the file is empty" : "does not begin as Alembic files do");
}

/* Reads the count at `offset`, and checks that so many items follow it. */
static Status read_extent(FileReader *file, uint64_t offset, uint64_t item_bytes, uint64_t *count,
                          bool *inside, Error *error) {
    uint64_t last = file_size(file) - OGAWA_WORD_BYTES;
    *count = 0;
    *inside = offset <= last;
    if (offset == 0 || !*inside)
        return STATUS_OK;
    TRY(file_read_at(file, offset, count, OGAWA_WORD_BYTES, error));
    *inside = *count <= (last - offset) / item_bytes;
    return STATUS_OK;
}

static Status cut_short(Error *error) {
    return error_set(error, STATUS_INVALID, "the file is cut short; copy or export it again");
}

Status ogawa_root(FileReader *file, OgawaGroup *root, Error *error) {
    char header[HEADER_BYTES + 1] = {0};
    uint64_t size = file_size(file), offset;
    TRY(file_read_at(file, 0, header, size_min(size, HEADER_BYTES), error));
    if (!text_starts_with(header, "Ogawa"))
        return refuse_stranger(header, size, error);
    if (size < HEADER_BYTES)
        return cut_short(error);
    if ((unsigned char)header[5] != FINISHED)
        return error_set(error, STATUS_INVALID,
                         "the file is unfinished; wait for its export to end, or export it again");
    if (header[6] != 0 || header[7] != 1)
        return ogawa_damaged(error, "it names an unknown version of Ogawa");
    memcpy(&offset, header + OGAWA_WORD_BYTES, sizeof offset);
    bool inside;
    root->offset = offset + OGAWA_WORD_BYTES;
    TRY(read_extent(file, offset, OGAWA_WORD_BYTES, &root->count, &inside, error));
    return inside ? STATUS_OK : cut_short(error);
}

static Status find_child(FileReader *file, OgawaGroup parent, uint64_t index, bool data,
                         uint64_t *offset, uint64_t *count, Error *error) {
    uint64_t word;
    if (index >= parent.count)
        return ogawa_damaged(error, "a group lacks one of its parts");
    TRY(file_read_at(file, parent.offset + index * OGAWA_WORD_BYTES, &word, OGAWA_WORD_BYTES,
                     error));
    if (((word & OGAWA_DATA) != 0) != data)
        return ogawa_damaged(error, "a group and data have changed places");
    bool inside;
    *offset = (word & ~OGAWA_DATA) + OGAWA_WORD_BYTES;
    TRY(read_extent(file, word & ~OGAWA_DATA, data ? 1 : OGAWA_WORD_BYTES, count, &inside, error));
    return inside ? STATUS_OK : ogawa_damaged(error, "a part of it lies past its end");
}

Status ogawa_group(FileReader *file, OgawaGroup parent, uint64_t index, OgawaGroup *group,
                   Error *error) {
    return find_child(file, parent, index, false, &group->offset, &group->count, error);
}

Status ogawa_data(FileReader *file, OgawaGroup parent, uint64_t index, OgawaData *data,
                  Error *error) {
    return find_child(file, parent, index, true, &data->offset, &data->size, error);
}

Status ogawa_load(FileReader *file, OgawaData data, Text *bytes, Error *error) {
    text_truncate(bytes, 0);
    char *space = text_extend(bytes, data.size);
    return space ? file_read_at(file, data.offset, space, data.size, error) : error_memory(error);
}

const char *ogawa_take_bytes(OgawaCursor *cursor, uint64_t size) {
    if (cursor->overrun || size > cursor->left) {
        *cursor = (OgawaCursor){.overrun = true};
        return NULL;
    }
    cursor->at += size;
    cursor->left -= size;
    return cursor->at - size;
}

uint32_t ogawa_take_number(OgawaCursor *cursor, unsigned size) {
    uint32_t number = 0;
    const char *bytes = ogawa_take_bytes(cursor, size);
    if (bytes)
        memcpy(&number, bytes, size);
    return number;
}

Span ogawa_take_span(OgawaCursor *cursor, unsigned size_bytes) {
    uint32_t size = ogawa_take_number(cursor, size_bytes);
    const char *bytes = ogawa_take_bytes(cursor, size);
    return bytes ? span_of(bytes, size) : span_of("", 0);
}

double ogawa_take_double(OgawaCursor *cursor) {
    double number = 0;
    const char *bytes = ogawa_take_bytes(cursor, sizeof number);
    if (bytes)
        memcpy(&number, bytes, sizeof number);
    return number;
}
