#include "base/gzip.h"

#include "base/memory.h"
#include "base/path.h"
#include "base/stop.h"

#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    PIECE_BYTES = 1 << 20,
    PEEK_BYTES = 1 << 17, /* more than a header with the longest extra field */
    ONLY_GZIP = 16,       /* added to zlib's window bits */
};

#define MAX_OPEN_BYTES UINT64_C(64000000000)

static bool is_gzip(const void *bytes, size_t size) {
    return size >= 2 && memcmp(bytes, "\x1F\x8B", 2) == 0;
}

static void *allocate(void *context, uInt count, uInt size) {
    (void)context;
    return memory_allocate(count, size);
}

static void release(void *context, void *block) {
    (void)context;
    memory_free(block);
}

static Status begin(z_stream *stream, const void *bytes, Error *error) {
    *stream = (z_stream){.next_in = bytes, .zalloc = allocate, .zfree = release};
    return inflateInit2(stream, MAX_WBITS + ONLY_GZIP) == Z_OK ? STATUS_OK : error_memory(error);
}

static bool is_padding(const Bytef *at, const Bytef *end) {
    while (at < end && *at == 0)
        at++;
    return at == end;
}

static Status refuse_size(const char *path, size_t size, uint64_t limit, Error *error) {
    return error_set(error, STATUS_INVALID,
                     "%s: unpacks to more than %s, which is the limit for %s of gzip; unpack it "
                     "with gunzip, and name the result",
                     path, text_size_label(limit).string, text_size_label(size).string);
}

static Status inflate_all(z_stream *stream, const Text *file, const char *path, uint64_t limit,
                          Text *out, Error *error) {
    const Bytef *end = stream->next_in + file->length;
    while (!stop_signal()) {
        size_t room = size_min(PIECE_BYTES, size_max(4 * file->length, out->length));
        stream->avail_in = (uInt)size_min((size_t)(end - stream->next_in), PIECE_BYTES);
        stream->next_out = (Bytef *)text_extend(out, room);
        stream->avail_out = (uInt)room;
        int result = stream->next_out ? inflate(stream, Z_NO_FLUSH) : Z_MEM_ERROR;
        if (result == Z_MEM_ERROR)
            return error_memory(error);
        text_truncate(out, out->length - stream->avail_out);
        if (out->length > limit)
            return refuse_size(path, file->length, limit, error);
        if (result == Z_STREAM_END && is_padding(stream->next_in, end))
            return STATUS_OK;
        if (result == Z_STREAM_END)
            inflateReset(stream);
        else if (result != Z_OK)
            return error_set(error, STATUS_INVALID,
                             "%s: the gzip file is %s; copy or save it again", path,
                             result == Z_BUF_ERROR ? "cut short" : "damaged");
    }
    return stop_error(error);
}

Status gzip_unpack(Text *file, const char *path, uint64_t limit, Error *error) {
    if (!is_gzip(file->bytes, file->length))
        return STATUS_OK;
    limit = size_min(limit, size_max(GZIP_ALWAYS_BYTES, GZIP_MAX_RATIO * (uint64_t)file->length));
    z_stream stream;
    TRY(begin(&stream, file->bytes, error));
    Text out = {0};
    Status status = inflate_all(&stream, file, path, limit, &out, error);
    inflateEnd(&stream);
    text_free(status == STATUS_OK ? file : &out);
    if (status == STATUS_OK)
        *file = out;
    return status;
}

Status gzip_read(const char *path, uint64_t limit, Text *text, Error *error) {
    TRY(file_read(path, limit, text, error));
    return gzip_unpack(text, path, limit, error);
}

static Status read_start(FileReader *reader, void *bytes, size_t *size, Error *error) {
    *size = size_min(*size, file_size(reader));
    return file_read_at(reader, 0, bytes, *size, error);
}

static Status recognize(FileReader *reader, bool *packed, Error *error) {
    char magic[2];
    size_t size = sizeof magic;
    TRY(read_start(reader, magic, &size, error));
    *packed = is_gzip(magic, size);
    return STATUS_OK;
}

Status gzip_open(const char *path, FileReader **reader, Error *error) {
    bool packed = false;
    TRY(file_open(path, reader, error));
    Status status = recognize(*reader, &packed, error);
    if (status == STATUS_OK && !packed)
        return STATUS_OK;
    file_close(*reader);
    *reader = NULL;
    Text text = {0};
    if (status == STATUS_OK)
        status = gzip_read(path, MAX_OPEN_BYTES, &text, error);
    if (status == STATUS_OK)
        status = file_open_copy(path, text.bytes, text.length, reader, error);
    text_free(&text);
    return status;
}

static Status inflate_start(FileReader *reader, void *start, void *bytes, size_t *size,
                            Error *error) {
    size_t length = PEEK_BYTES;
    z_stream stream;
    TRY(read_start(reader, start, &length, error));
    TRY(begin(&stream, start, error));
    stream.avail_in = (uInt)length;
    stream.next_out = bytes;
    stream.avail_out = (uInt)*size;
    int result;
    while ((result = inflate(&stream, Z_SYNC_FLUSH)) == Z_STREAM_END)
        inflateReset(&stream);
    *size -= stream.avail_out;
    inflateEnd(&stream);
    return result == Z_MEM_ERROR ? error_memory(error) : STATUS_OK;
}

static Status peek(FileReader *reader, void *bytes, size_t *size, Error *error) {
    bool packed;
    TRY(recognize(reader, &packed, error));
    if (!packed)
        return read_start(reader, bytes, size, error);
    void *start = memory_resize(NULL, PEEK_BYTES, 1);
    Status status = start ? inflate_start(reader, start, bytes, size, error) : error_memory(error);
    memory_free(start);
    return status;
}

Status gzip_peek(const char *path, void *bytes, size_t *size, Error *error) {
    FileReader *reader;
    TRY(file_open(path, &reader, error));
    Status status = peek(reader, bytes, size, error);
    file_close(reader);
    return status;
}

bool gzip_has_extension(const char *path, const char *extension) {
    const char *name = path_name(path), *last = path_extension(path);
    if (strcasecmp(last, "gz") != 0)
        return strcasecmp(last, extension) == 0;
    size_t stem = (size_t)(last - 1 - name), length = strlen(extension);
    return stem > length + 1 && name[stem - length - 1] == '.' &&
           strncasecmp(name + stem - length, extension, length) == 0;
}
