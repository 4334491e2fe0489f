/* Inputs that may be compressed with gzip. The content tells, not the name, and each function takes
 * any other file as it is. */
#pragma once

#include "base/file.h"

/* Against a small file that would fill the memory: one may grow to the larger of these. */
#define GZIP_ALWAYS_BYTES UINT64_C(256000000)
#define GZIP_MAX_RATIO 200

/* Replaces the bytes of `file` with what they unpack to, which is at most `limit` too. Several
 * members are joined, as gzip joins them. `path` is for messages. */
Status gzip_unpack(Text *file, const char *path, uint64_t limit, Error *error);

/* As file_read, into an empty `text`. */
Status gzip_read(const char *path, uint64_t limit, Text *text, Error *error);

/* As file_open. A compressed file is held in memory until it is closed. */
Status gzip_open(const char *path, FileReader **reader, Error *error);

/* The first `*size` bytes of a regular file. Lowers `*size` if it is shorter, or damaged. */
Status gzip_peek(const char *path, void *bytes, size_t *size, Error *error);

/* Is `extension` the path's, or the one before its ".gz", in any case? */
bool gzip_has_extension(const char *path, const char *extension);
