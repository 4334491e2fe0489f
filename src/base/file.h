/* Reading files. Failures are STATUS_INVALID and name the path. */
#pragma once

#include "base/text.h"

typedef enum FileKind {
    FILE_MISSING,
    FILE_REGULAR,
    FILE_DIRECTORY,
    FILE_OTHER,
} FileKind;

typedef struct FileFacts {
    FileKind kind;
    uint64_t size;
    double modified; /* seconds since 1970, on the file server's clock */
} FileFacts;

/* A path that does not exist is FILE_MISSING, not a failure. Follows links. */
Status file_examine(const char *path, FileFacts *facts, Error *error);

/* Appends the whole file, which may be a pipe, to `text`. Refuses more than `limit` bytes. */
Status file_read(const char *path, uint64_t limit, Text *text, Error *error);

/* A regular file read in pieces. Any number of threads may read at once. */
typedef struct FileReader FileReader;

Status file_open(const char *path, FileReader **reader, Error *error);

/* The same for a copy of bytes in memory. `path` is for messages. */
Status file_open_copy(const char *path, const void *bytes, size_t size, FileReader **reader,
                      Error *error);

/* A path at which a library finds the same bytes, while the reader is open. */
const char *file_locate(const FileReader *reader);

uint64_t file_size(const FileReader *reader);

/* Reads exactly `size` bytes; a file that ends sooner is a failure. */
Status file_read_at(FileReader *reader, uint64_t offset, void *bytes, size_t size, Error *error);

/* Accepts null. */
void file_close(FileReader *reader);

Status file_hash_part(FileReader *reader, uint64_t offset, uint64_t size, uint64_t *hash,
                      Error *error);

/* The size and XXH3 of a file, in bounded memory. */
Status file_hash(const char *path, uint64_t *size, uint64_t *hash, Error *error);
