#include "base/patchwork.h"

#include "base/directory.h"
#include "base/link.h"
#include "base/memory.h"
#include "base/path.h"
#include "base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct Patchwork {
    LinkPath path;
    char *folder, *partial;
    int descriptor;
    pthread_mutex_t turn; /* a file takes one write at a time, and others would spin */
    bool owned;           /* the hidden name is this process's to remove */
};

#define cannot_write(patchwork, error)                                                             \
    error_set(error, STATUS_OUTPUT, "%s: cannot write: %s", (patchwork)->path.string,              \
              strerror(errno))

/* The lock's last holder may have renamed the file since it was opened here. Where the file system
 * has no locks, the work goes on without. */
static Status take_lock(Patchwork *patchwork, Error *error) {
    struct stat opened, named;
    bool held = flock(patchwork->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    bool found =
        fstat(patchwork->descriptor, &opened) == 0 && stat(patchwork->partial, &named) == 0;
    if (!found && errno != ENOENT)
        return cannot_write(patchwork, error);
    if (held || !found || opened.st_ino != named.st_ino)
        return error_set(error, STATUS_OUTPUT, "%s: another process is writing this file",
                         patchwork->path.string);
    patchwork->owned = true;
    return STATUS_OK;
}

Status patchwork_open(const char *path, Patchwork **patchwork, Error *error) {
    Patchwork *made = *patchwork = memory_allocate(1, sizeof(Patchwork));
    if (!made)
        return error_memory(error);
    made->descriptor = -1;
    pthread_mutex_init(&made->turn, NULL);
    TRY(link_follow(path, &made->path, error));
    made->folder = path_directory(made->path.string);
    made->partial = made->folder
                        ? text_format("%s/.%s.partial", made->folder, path_name(made->path.string))
                        : NULL;
    if (!made->partial)
        return error_memory(error);
    TRY(directory_create(made->folder, error));
    made->descriptor = open(made->partial, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    return made->descriptor >= 0 ? take_lock(made, error) : cannot_write(made, error);
}

const char *patchwork_partial_path(const Patchwork *patchwork) {
    return patchwork->partial;
}

/* ext4 puts a file on the disk when it is closed if it was ever cut to nothing, even from nothing.
 */
Status patchwork_resize(Patchwork *patchwork, uint64_t size, Error *error) {
    struct stat found;
    if (fstat(patchwork->descriptor, &found) != 0 ||
        ((uint64_t)found.st_size != size && ftruncate(patchwork->descriptor, (off_t)size) != 0))
        return cannot_write(patchwork, error);
    return STATUS_OK;
}

static Status write_at(Patchwork *patchwork, uint64_t offset, const void *bytes, size_t size,
                       Error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t put = pwrite(patchwork->descriptor, (const char *)bytes + done, size - done,
                             (off_t)(offset + done));
        if (put < 0 && errno != EINTR)
            return cannot_write(patchwork, error);
        done += put > 0 ? (size_t)put : 0;
    }
    return STATUS_OK;
}

Status patchwork_write(Patchwork *patchwork, uint64_t offset, const void *bytes, size_t size,
                       Error *error) {
    pthread_mutex_lock(&patchwork->turn);
    Status status = write_at(patchwork, offset, bytes, size, error);
    pthread_mutex_unlock(&patchwork->turn);
    return status;
}

void patchwork_expect(const Patchwork *patchwork, uint64_t size) {
    spool_reserve(patchwork->descriptor, 0, size);
}

Status patch_flush(Patch *patch, Error *error) {
    Text *pending = &patch->pending;
    TRY(text_check(pending, error));
    TRY(patchwork_write(patch->patchwork, patch->offset, pending->bytes, pending->length, error));
    patch->offset += pending->length;
    text_truncate(pending, 0);
    return STATUS_OK;
}

Status patch_write(Patch *patch, const void *bytes, size_t size, Error *error) {
    for (const char *next = bytes; size > 0;) {
        size_t room =
            SPOOL_PIECE_BYTES - (patch->offset + patch->pending.length) % SPOOL_PIECE_BYTES;
        size_t part = size_min(size, room);
        text_append_bytes(&patch->pending, next, part);
        if (part == room)
            TRY(patch_flush(patch, error));
        next += part;
        size -= part;
    }
    return text_check(&patch->pending, error);
}

/* NFS reports a full disk only at a close. Closing a duplicate asks, and keeps the lock. */
Status patchwork_commit(Patchwork *patchwork, bool sync, Error *error) {
    if ((sync && fdatasync(patchwork->descriptor) != 0) ||
        close(fcntl(patchwork->descriptor, F_DUPFD_CLOEXEC, 0)) != 0 ||
        rename(patchwork->partial, patchwork->path.string) != 0)
        return cannot_write(patchwork, error);
    patchwork->owned = false;
    return sync ? directory_sync(patchwork->folder, error) : STATUS_OK;
}

void patchwork_close(Patchwork *patchwork, bool keep) {
    if (!patchwork)
        return;
    if (patchwork->owned && !keep)
        unlink(patchwork->partial);
    if (patchwork->descriptor >= 0)
        close(patchwork->descriptor);
    pthread_mutex_destroy(&patchwork->turn);
    memory_free(patchwork->folder);
    memory_free(patchwork->partial);
    memory_free(patchwork);
}
