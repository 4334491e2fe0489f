#include "base/spool.h"

#include "base/memory.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

enum {
    HELPED_PIECE_BYTES = 1024 * 1024,  /* takes far longer to write than a thread does to wake */
    LONG_FILE_BYTES = 4 * 1024 * 1024, /* less repays neither a helper nor a reservation */
};

Status spool_init(Spool *spool, const char *path, Error *error) {
    *spool = (Spool){.descriptor = -1, .path = path};
    spool->front = memory_resize(NULL, SPOOL_PIECE_BYTES + SPOOL_ROOM_BYTES, 1);
    return spool->front ? STATUS_OK : error_memory(error);
}

void spool_release(Spool *spool) {
    pool_destroy(spool->helper);
    if (spool->helped)
        ++*spool->idle;
    memory_free(spool->front);
    memory_free(spool->back);
}

/* ext4 otherwise accounts for each block as it is written, which is a quarter of its work. Others
 * lose by a reservation: Btrfs stops compressing, and NFS asks the server. */
void spool_reserve(int descriptor, uint64_t offset, uint64_t size) {
    struct statfs system;
    if (size < LONG_FILE_BYTES || fstatfs(descriptor, &system) != 0)
        return;
    /* If there is no room, a write will say so. */
    if (system.f_type == EXT4_SUPER_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC)
        (void)fallocate(descriptor, FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size);
}

static Status write_both(const Spool *spool, struct iovec first, struct iovec second,
                         Error *error) {
    struct iovec parts[] = {first, second};
    while (parts[0].iov_len + parts[1].iov_len > 0) {
        ssize_t written = writev(spool->descriptor, parts, second.iov_len > 0 ? 2 : 1);
        if (written < 0 && errno != EINTR)
            return error_set(error, STATUS_OUTPUT, "%s: cannot write: %s", spool->path,
                             strerror(errno));
        for (struct iovec *part = parts; written > 0 && part < parts + COUNT_OF(parts); part++) {
            size_t done = size_min((size_t)written, part->iov_len);
            *part = (struct iovec){(char *)part->iov_base + done, part->iov_len - done};
            written -= (ssize_t)done;
        }
    }
    return STATUS_OK;
}

static Status write_one(const Spool *spool, char *bytes, size_t size, Error *error) {
    return write_both(spool, (struct iovec){bytes, size}, (struct iovec){0}, error);
}

static Status write_back(void *argument, Error *error) {
    const Spool *spool = argument;
    return write_one(spool, spool->back, HELPED_PIECE_BYTES, error);
}

static bool take_thread(IdleThreads *idle) {
    for (int count = *idle; count > 0;)
        if (atomic_compare_exchange_weak(idle, &count, count - 1))
            return true;
    return false;
}

static Status make_helper(Spool *spool, Error *error) {
    char *wider = memory_resize(spool->front, HELPED_PIECE_BYTES + SPOOL_ROOM_BYTES, 1);
    if (!wider)
        return error_memory(error);
    spool->front = wider;
    spool->back = memory_resize(NULL, HELPED_PIECE_BYTES + SPOOL_ROOM_BYTES, 1);
    return spool->back ? pool_create(1, &spool->helper, error) : error_memory(error);
}

/* Only after a piece has gone, when what is left fits in a piece of either size. */
static Status review_help(Spool *spool, Error *error) {
    if (!spool->idle || spool->size < LONG_FILE_BYTES)
        return STATUS_OK;
    if (!spool->helped) {
        spool->helped = take_thread(spool->idle);
        return spool->helped && !spool->helper ? make_helper(spool, error) : STATUS_OK;
    }
    if (*spool->idle >= 0)
        return STATUS_OK;
    spool->helped = false;
    ++*spool->idle;
    return pool_wait(spool->helper, error);
}

static Status hand_over(Spool *spool, Error *error) {
    TRY(pool_wait(spool->helper, error));
    char *full = spool->front;
    spool->front = spool->back;
    spool->back = full;
    return pool_submit(spool->helper, write_back, spool, error);
}

static Status add_filled(Spool *spool, size_t size, Error *error) {
    spool->size += size;
    spool->filled += size;
    size_t piece = spool->helped ? HELPED_PIECE_BYTES : SPOOL_PIECE_BYTES;
    if (spool->filled < piece)
        return STATUS_OK;
    char *full = spool->front;
    TRY(spool->helped ? hand_over(spool, error) : write_one(spool, full, piece, error));
    spool->filled -= piece;
    memcpy(spool->front, full + piece, spool->filled);
    return review_help(spool, error);
}

char *spool_room(const Spool *spool) {
    return spool->front + spool->filled;
}

Status spool_advance(Spool *spool, size_t size, Error *error) {
    assert(size <= SPOOL_ROOM_BYTES);
    return add_filled(spool, size, error);
}

/* Whole pieces are written from where they lie. */
static Status write_alone(Spool *spool, const char *bytes, size_t size, Error *error) {
    if (spool->filled + size < SPOOL_PIECE_BYTES) {
        memcpy(spool_room(spool), bytes, size);
        return add_filled(spool, size, error);
    }
    size_t kept = (spool->filled + size) % SPOOL_PIECE_BYTES;
    TRY(write_both(spool, (struct iovec){spool->front, spool->filled},
                   (struct iovec){(void *)bytes, size - kept}, error));
    memcpy(spool->front, bytes + size - kept, kept);
    spool->filled = kept;
    spool->size += size;
    return review_help(spool, error);
}

Status spool_write(Spool *spool, const void *bytes, size_t size, Error *error) {
    const char *next = bytes;
    for (size_t part; size > 0 && spool->helped; next += part, size -= part) {
        part = size_min(size, HELPED_PIECE_BYTES - spool->filled);
        memcpy(spool_room(spool), next, part);
        TRY(add_filled(spool, part, error));
    }
    return size > 0 ? write_alone(spool, next, size, error) : STATUS_OK;
}

Status spool_finish(Spool *spool, Error *error) {
    if (spool->helper)
        TRY(pool_wait(spool->helper, error));
    return write_one(spool, spool->front, spool->filled, error);
}
