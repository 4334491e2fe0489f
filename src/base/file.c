#include "base/file.h"

#include "base/hash.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 256 * 1024
};

struct FileReader {
    int descriptor;
    uint64_t size;
    char alias[32]; /* of a copy in memory; else empty */
    char path[];
};

#define cannot_read(path, error)                                                                   \
    error_set(error, STATUS_INVALID, "%s: cannot read: %s", path, strerror(errno))

Status file_examine(const char *path, FileFacts *facts, Error *error) {
    *facts = (FileFacts){.kind = FILE_MISSING};
    struct stat found;
    if (stat(path, &found) != 0)
        return errno == ENOENT || errno == ENOTDIR ? STATUS_OK : cannot_read(path, error);
    facts->kind = S_ISREG(found.st_mode)   ? FILE_REGULAR
                  : S_ISDIR(found.st_mode) ? FILE_DIRECTORY
                                           : FILE_OTHER;
    facts->size = (uint64_t)found.st_size;
    facts->modified = (double)found.st_mtim.tv_sec + (double)found.st_mtim.tv_nsec * 1e-9;
    return STATUS_OK;
}

static Status read_to_end(int descriptor, const char *path, uint64_t limit, Text *text,
                          Error *error) {
    struct stat found;
    if (fstat(descriptor, &found) != 0)
        return cannot_read(path, error);
    uint64_t expected = (uint64_t)found.st_size, total = 0;
    while (size_max(expected, total) <= limit) {
        size_t start = text->length;
        size_t wanted = expected > 0 && total <= expected ? expected - total + 1 : PIECE_BYTES;
        char *space = text_extend(text, wanted);
        if (!space)
            return error_memory(error);
        ssize_t got = read(descriptor, space, wanted);
        text_truncate(text, start + (got > 0 ? (size_t)got : 0));
        if (got == 0)
            return STATUS_OK;
        if (got < 0 && errno != EINTR)
            return cannot_read(path, error);
        total += text->length - start;
    }
    return error_set(error, STATUS_INVALID, "%s: larger than the limit of %s", path,
                     text_size_label(limit).string);
}

Status file_read(const char *path, uint64_t limit, Text *text, Error *error) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return cannot_read(path, error);
    Status status = read_to_end(descriptor, path, limit, text, error);
    close(descriptor);
    return status;
}

static Status open_regular(FileReader *reader, Error *error) {
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    reader->descriptor = open(reader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat found;
    if (reader->descriptor < 0 || fstat(reader->descriptor, &found) != 0)
        return cannot_read(reader->path, error);
    if (!S_ISREG(found.st_mode))
        return error_set(error, STATUS_INVALID, "%s: not a regular file", reader->path);
    reader->size = (uint64_t)found.st_size;
    return STATUS_OK;
}

static FileReader *create_reader(const char *path) {
    size_t path_size = strlen(path) + 1;
    FileReader *reader = memory_allocate(1, sizeof(FileReader) + path_size);
    if (reader)
        memcpy(reader->path, path, path_size);
    return reader;
}

static Status close_on_failure(Status status, FileReader **reader) {
    if (status != STATUS_OK) {
        file_close(*reader);
        *reader = NULL;
    }
    return status;
}

Status file_open(const char *path, FileReader **reader, Error *error) {
    *reader = create_reader(path);
    return close_on_failure(*reader ? open_regular(*reader, error) : error_memory(error), reader);
}

static Status fill_copy(FileReader *reader, const char *bytes, size_t size, Error *error) {
    reader->descriptor = memfd_create("lodestone", MFD_CLOEXEC);
    if (reader->descriptor < 0)
        return cannot_read(reader->path, error);
    snprintf(reader->alias, sizeof reader->alias, "/proc/self/fd/%d", reader->descriptor);
    while (reader->size < size) {
        ssize_t put = write(reader->descriptor, bytes + reader->size, size - reader->size);
        if (put < 0 && errno != EINTR)
            return cannot_read(reader->path, error);
        reader->size += put > 0 ? (size_t)put : 0;
    }
    return STATUS_OK;
}

Status file_open_copy(const char *path, const void *bytes, size_t size, FileReader **reader,
                      Error *error) {
    *reader = create_reader(path);
    return close_on_failure(*reader ? fill_copy(*reader, bytes, size, error) : error_memory(error),
                            reader);
}

const char *file_locate(const FileReader *reader) {
    return reader->alias[0] ? reader->alias : reader->path;
}

uint64_t file_size(const FileReader *reader) {
    return reader->size;
}

Status file_read_at(FileReader *reader, uint64_t offset, void *bytes, size_t size, Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t got =
            pread(reader->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0)
            return error_set(error, STATUS_INVALID, "%s: the file is cut short", reader->path);
        if (got < 0 && errno != EINTR)
            return cannot_read(reader->path, error);
        done += got > 0 ? (size_t)got : 0;
    }
    return STATUS_OK;
}

void file_close(FileReader *reader) {
    if (reader && reader->descriptor >= 0)
        close(reader->descriptor);
    memory_free(reader);
}

Status file_hash_part(FileReader *reader, uint64_t offset, uint64_t size, uint64_t *hash,
                      Error *error) {
    char *piece = memory_resize(NULL, size_min(size, PIECE_BYTES) + 1, 1);
    Status status = piece ? STATUS_OK : error_memory(error);
    Hasher hasher;
    hash_begin(&hasher);
    for (uint64_t done = 0; status == STATUS_OK && done < size; done += PIECE_BYTES) {
        size_t part = size_min(PIECE_BYTES, size - done);
        status = file_read_at(reader, offset + done, piece, part, error);
        hash_update(&hasher, piece, status == STATUS_OK ? part : 0);
    }
    memory_free(piece);
    *hash = hash_end(&hasher);
    return status;
}

Status file_hash(const char *path, uint64_t *size, uint64_t *hash, Error *error) {
    FileReader *reader;
    TRY(file_open(path, &reader, error));
    *size = reader->size;
    Status status = file_hash_part(reader, 0, reader->size, hash, error);
    file_close(reader);
    return status;
}
