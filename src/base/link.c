#include "base/link.h"

#include "base/path.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define too_long(path, error) error_set(error, STATUS_INVALID, "%s: the path is too long", path)

static bool spell(LinkPath *path, const char *start, size_t start_length, const char *rest) {
    int length = snprintf(path->string, PATH_MAX, "%.*s%s", (int)start_length, start, rest);
    return length < PATH_MAX;
}

bool link_read(const char *path, LinkPath *target) {
    char text[PATH_MAX];
    ssize_t length = readlink(path, text, sizeof text - 1);
    if (length < 0)
        return false;
    text[length] = '\0';
    size_t folder_length = text[0] == '/' ? 0 : (size_t)(path_name(path) - path);
    if (target && !spell(target, path, folder_length, text))
        target->string[0] = '\0'; /* which names nothing */
    return true;
}

Status link_follow(const char *path, LinkPath *end, Error *error) {
    if (!spell(end, "", 0, path))
        return too_long(path, error);
    LinkPath next;
    for (int depth = 0; link_read(end->string, &next); depth++) {
        if (depth == LINK_MAX_DEPTH)
            return error_set(error, STATUS_INVALID, "%s: the links form a loop", path);
        *end = next;
    }
    return STATUS_OK;
}

Status link_resolve(const char *path, LinkPath *resolved, Error *error) {
    LinkPath end, folder;
    TRY(link_follow(path, &end, error));
    const char *name = path_name(end.string);
    char real[PATH_MAX + 1];
    if (!spell(&folder, end.string, (size_t)(name - end.string), ".") ||
        !realpath(folder.string, real)) {
        *resolved = end;
        return STATUS_OK;
    }
    size_t length = strlen(real);
    if (real[length - 1] != '/')
        real[length++] = '/';
    return spell(resolved, real, length, name) ? STATUS_OK : too_long(path, error);
}

/* Appends each name in `path` with a slash after it, to a text that begins and ends with one. */
static void walk(Text *names, const char *path) {
    for (size_t length; *path && !names->failed; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        if (length == 2 && text_starts_with(path, "..") && names->length > 1) {
            const char *slash = memrchr(names->bytes, '/', names->length - 1);
            text_truncate(names, (size_t)(slash - names->bytes) + 1);
        } else if (length > 2 || strspn(path, ".") < length) {
            text_printf(names, "%.*s/", (int)length, path);
        }
    }
}

static Text spell_from_root(const char *here, const char *path) {
    Text names = {0};
    text_append(&names, "/");
    walk(&names, path[0] == '/' ? "" : here);
    walk(&names, path);
    return names;
}

Status link_relate(const char *folder, const char *path, LinkPath *relative, Error *error) {
    LinkPath here;
    TRY(link_resolve(".", &here, error));
    Text from = spell_from_root(here.string, folder), to = spell_from_root(here.string, path);
    const char *a = text_string(&from), *b = text_string(&to);
    size_t shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        shared = a[i] == '/' ? i + 1 : shared;
    Text way = {.failed = from.failed || to.failed};
    for (a += shared; *a; a++)
        text_append(&way, *a == '/' ? "../" : "");
    text_append(&way, b + shared);
    Status status = text_check(&way, error);
    if (status == STATUS_OK && way.length > sizeof relative->string)
        status =
            error_set(error, STATUS_INVALID, "%s: the way there from %s is too long", path, folder);
    snprintf(relative->string, sizeof relative->string, "%.*s", (int)way.length - 1,
             text_string(&way));
    text_free(&from);
    text_free(&to);
    text_free(&way);
    return status;
}
