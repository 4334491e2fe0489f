/* The C library's calls. "memory" and "file" fail one call; "exhausted" and "disk" fail every
 * allocation, or every call that needs space, from that one on. */
#include "fault.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

static bool fails_with(int cause, bool fails) {
    if (fails)
        errno = cause;
    return fails;
}

static bool memory_fails(const char *name) {
    return fails_with(ENOMEM, fault_strikes("memory", name) || fault_persists("exhausted", name));
}

static bool file_fails(const char *name) {
    return fails_with(EIO, fault_strikes("file", name));
}

static bool space_fails(const char *name) {
    return file_fails(name) || fails_with(ENOSPC, fault_persists("disk", name));
}

/* NOLINTBEGIN(*-reserved-identifier,bugprone-macro-parentheses): the linker's names. */
#define DECLARE(type, name, parameters)                                                            \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters

#define WRAP(name, type, parameters, arguments, fails, failure)                                    \
    DECLARE(type, name, parameters);                                                               \
    type __wrap_##name parameters {                                                                \
        return fails(#name) ? failure : __real_##name arguments;                                   \
    }

/* clang-format off */
WRAP(calloc, void *, (size_t count, size_t size), (count, size), memory_fails, NULL)
WRAP(realloc, void *, (void *block, size_t size), (block, size), memory_fails, NULL)
WRAP(pthread_create, int, (pthread_t *thread, const pthread_attr_t *how, void *(*run)(void *), void *argument), (thread, how, run, argument), memory_fails, EAGAIN)
WRAP(read, ssize_t, (int file, void *bytes, size_t size), (file, bytes, size), file_fails, -1)
WRAP(pread64, ssize_t, (int file, void *bytes, size_t size, off_t at), (file, bytes, size, at), file_fails, -1)
WRAP(write, ssize_t, (int file, const void *bytes, size_t size), (file, bytes, size), space_fails, -1)
WRAP(writev, ssize_t, (int file, const struct iovec *parts, int count), (file, parts, count), space_fails, -1)
WRAP(fsync, int, (int file), (file), space_fails, -1)
WRAP(fdatasync, int, (int file), (file), space_fails, -1)
WRAP(fstat64, int, (int file, struct stat *facts), (file, facts), file_fails, -1)
WRAP(stat64, int, (const char *path, struct stat *facts), (path, facts), file_fails, -1)
WRAP(statvfs64, int, (const char *path, struct statvfs *facts), (path, facts), file_fails, -1)
WRAP(mkdir, int, (const char *path, mode_t mode), (path, mode), space_fails, -1)
WRAP(rename, int, (const char *from, const char *to), (from, to), space_fails, -1)
WRAP(link, int, (const char *from, const char *to), (from, to), space_fails, -1)
WRAP(remove, int, (const char *path), (path), file_fails, -1)
WRAP(unlink, int, (const char *path), (path), file_fails, -1)
WRAP(opendir, DIR *, (const char *path), (path), file_fails, NULL)
WRAP(readdir64, struct dirent *, (DIR *directory), (directory), file_fails, NULL)
/* clang-format on */

DECLARE(int, open64, (const char *path, int flags, ...));
int __wrap_open64(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    bool fails = flags & O_CREAT ? space_fails("open") : file_fails("open");
    return fails ? -1 : __real_open64(path, flags, mode);
}

/* On Linux the descriptor is gone even when close fails. */
DECLARE(int, close, (int file));
int __wrap_close(int file) {
    int result = __real_close(file);
    return file_fails("close") ? -1 : result;
}
/* NOLINTEND(*-reserved-identifier,bugprone-macro-parentheses) */
