#include "base/absolute.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The shell's name for the working directory goes through the links that the user went through,
 * which on a farm are the ones that every host has. */
static const char *logical_directory(void) {
    const char *name = getenv("PWD");
    struct stat named, actual;
    bool same = name && name[0] == '/' && stat(name, &named) == 0 && stat(".", &actual) == 0 &&
                named.st_dev == actual.st_dev && named.st_ino == actual.st_ino;
    return same ? name : NULL;
}

Status absolute_path(const char *path, Text *absolute, Error *error) {
    if (path[0] == '/') {
        text_append(absolute, path);
        return text_check(absolute, error);
    }
    char physical[PATH_MAX];
    const char *directory = logical_directory();
    if (!directory && !(directory = getcwd(physical, sizeof physical)))
        return error_set(error, STATUS_INVALID, "cannot find the working directory: %s",
                         strerror(errno));
    text_printf(absolute, "%s/%s", strcmp(directory, "/") == 0 ? "" : directory, path);
    return text_check(absolute, error);
}

Status absolute_program(Text *absolute, Error *error) {
    char path[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", path, sizeof path);
    if (length < 0)
        return error_set(error, STATUS_INVALID, "cannot find this program's own path: %s",
                         strerror(errno));
    text_append_bytes(absolute, path, (size_t)length);
    return text_check(absolute, error);
}
