/* The files that a run read, so that one that has changed can be named. They go by their last
 * names, which stay the same wherever the scene is checked out. */
#pragma once

#include "json/writer.h"

enum {
    FILE_DIGESTS_MAX = 256,
    FILE_DIGEST_NAME_CAPACITY = 256,
};

typedef struct FileDigest {
    char name[FILE_DIGEST_NAME_CAPACITY];
    uint64_t digest; /* of what was taken from it */
} FileDigest;

/* Start zeroed. A name may repeat. */
typedef struct FileDigests {
    FileDigest *items;
    size_t count, capacity; /* a copy with no capacity borrows its items */
} FileDigests;

/* Leaves out what is there already, and what there is no room for. */
Status file_digests_add(FileDigests *files, const char *path, uint64_t digest, Error *error);

/* Do they know a file of this name, and none with this digest? */
bool file_digests_contradict(const FileDigests *files, const char *path, uint64_t digest);

bool file_digests_equal(const FileDigests *a, const FileDigests *b);

void file_digests_write(const FileDigests *files, JsonWriter *json, const char *key);

/* STATUS_INVALID, with no message, if the value is not such a list. */
Status file_digests_read(const Json *list, FileDigests *files, Error *error);

void file_digests_free(FileDigests *files);
