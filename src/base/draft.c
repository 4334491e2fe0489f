#include "base/draft.h"

#include "base/directory.h"
#include "base/hash.h"
#include "base/link.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct Draft {
    char *path, *temporary;
    bool sync, temporary_exists;
    Hasher hasher;
    Spool spool;
};

#define cannot_write(draft, error)                                                                 \
    error_set(error, STATUS_OUTPUT, "%s: cannot write: %s", (draft)->path, strerror(errno))

/* Process ids repeat across the hosts that share a folder, so the time is part of the name. */
static char *unique_name_beside(const char *path) {
    static atomic_uint serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[96];
    snprintf(name, sizeof name, ".lodestone-%x-%lx-%x.tmp", (unsigned)getpid(),
             (unsigned long)now.tv_nsec, serial++);
    return path_beside(path, name);
}

static Status create_temporary(Draft *draft, const DraftOptions *options, Error *error) {
    draft->path = memory_copy_string(options->path);
    draft->temporary = options->temporary ? memory_copy_string(options->temporary)
                                          : unique_name_beside(options->path);
    if (!draft->path || !draft->temporary)
        return error_memory(error);
    TRY(spool_init(&draft->spool, draft->path, error));
    draft->spool.descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    draft->temporary_exists = draft->spool.descriptor >= 0;
    return draft->temporary_exists ? STATUS_OK : cannot_write(draft, error);
}

static Status create_folder_for(const char *path, Error *error) {
    char *directory = path_directory(path);
    Status status = directory ? directory_create(directory, error) : error_memory(error);
    memory_free(directory);
    return status;
}

Status draft_open(const DraftOptions *options, Draft **draft, Error *error) {
    *draft = NULL;
    LinkPath end;
    DraftOptions followed = *options;
    if (options->follow_link) {
        TRY(link_follow(options->path, &end, error));
        followed.path = end.string;
        options = &followed;
    }
    if (options->create_folder)
        TRY(create_folder_for(options->path, error));
    *draft = memory_allocate(1, sizeof(Draft));
    if (!*draft)
        return error_memory(error);
    (*draft)->spool.descriptor = -1;
    (*draft)->sync = options->sync;
    hash_begin(&(*draft)->hasher);
    Status status = create_temporary(*draft, options, error);
    if (status != STATUS_OK) {
        draft_destroy(*draft);
        *draft = NULL;
    }
    return status;
}

void draft_accept_help(Draft *draft, IdleThreads *idle) {
    draft->spool.idle = idle;
}

/* ext4 puts a file on the disk before it lets it replace another, unless its room was reserved. */
void draft_expect(const Draft *draft, uint64_t size) {
    if (access(draft->path, F_OK) != 0)
        spool_reserve(draft->spool.descriptor, draft->spool.size, size);
}

/* Writing comes first: it draws a piece into the cache far faster than hashing does. */
Status draft_write(Draft *draft, const void *bytes, size_t size, Error *error) {
    const char *next = bytes;
    for (size_t part; size > 0; next += part, size -= part) {
        part = size_min(size, SPOOL_PIECE_BYTES);
        TRY(spool_write(&draft->spool, next, part, error));
        hash_update(&draft->hasher, next, part);
    }
    return STATUS_OK;
}

char *draft_room(const Draft *draft) {
    return spool_room(&draft->spool);
}

Status draft_advance(Draft *draft, size_t size, Error *error) {
    hash_update(&draft->hasher, draft_room(draft), size);
    return spool_advance(&draft->spool, size, error);
}

uint64_t draft_size(const Draft *draft) {
    return draft->spool.size;
}

uint64_t draft_hash(Draft *draft) {
    return hash_end(&draft->hasher);
}

static Status sync_name(const Draft *draft, Error *error) {
    char *directory = path_directory(draft->path);
    Status status = directory ? directory_sync(directory, error) : error_memory(error);
    memory_free(directory);
    return status;
}

Status draft_commit(Draft *draft, Error *error) {
    TRY(spool_finish(&draft->spool, error));
    int descriptor = draft->spool.descriptor;
    if (draft->sync && fdatasync(descriptor) != 0)
        return cannot_write(draft, error);
    draft->spool.descriptor = -1;
    /* NFS reports a full disk only at close. */
    if (close(descriptor) != 0 || rename(draft->temporary, draft->path) != 0)
        return cannot_write(draft, error);
    draft->temporary_exists = false;
    return draft->sync ? sync_name(draft, error) : STATUS_OK;
}

void draft_destroy(Draft *draft) {
    if (!draft)
        return;
    spool_release(&draft->spool);
    if (draft->spool.descriptor >= 0)
        close(draft->spool.descriptor);
    if (draft->temporary_exists)
        unlink(draft->temporary);
    memory_free(draft->temporary);
    memory_free(draft->path);
    memory_free(draft);
}

Status draft_save(const DraftOptions *options, const void *bytes, size_t size, Error *error) {
    Draft *draft;
    TRY(draft_open(options, &draft, error));
    Status status = draft_write(draft, bytes, size, error);
    if (status == STATUS_OK)
        status = draft_commit(draft, error);
    draft_destroy(draft);
    return status;
}
