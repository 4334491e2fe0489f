#include "base/cgroup.h"

#include "base/file.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    MOST_FILE_BYTES = 16 * 1024 * 1024
};

/* Leaves `text` empty if it fails. */
static void read_file(const char *folder, const char *name, Text *text) {
    char *path = text_format("%s/%s", folder, name);
    if (!path || file_read(path, MOST_FILE_BYTES, text, &(Error){0}) != STATUS_OK)
        text_free(text);
    memory_free(path);
}

/* The number after `key`. Version 2 writes "max" for none. */
static uint64_t read_limit(const char *folder, const char *name, const char *key) {
    Text text = {0};
    read_file(folder, name, &text);
    const char *at = strstr(text_string(&text), key);
    const char *digits = at ? at + strlen(key) : "";
    uint64_t limit = isdigit((unsigned char)*digits) ? strtoull(digits, NULL, 10) : UINT64_MAX;
    text_free(&text);
    return limit;
}

static bool lists_memory(char *names) {
    for (const char *name; (name = strsep(&names, ","));)
        if (strcmp(name, "memory") == 0)
            return true;
    return false;
}

/* From lines of ID:CONTROLLERS:GROUP. A controller is in one hierarchy, and in version 2's only if
 * it is in no other. */
static const char *find_group(char *lines, bool *is_v1) {
    const char *unified = NULL;
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        if (!*controllers)
            unified = line;
        else if ((*is_v1 = lists_memory(controllers)))
            return line;
    }
    return unified;
}

/* mountinfo writes a space as \040. */
static char *unescape(char *field) {
    char *to = field;
    for (const char *from = field; *from; to++) {
        bool octal = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(octal ? (from[1] & 7) << 6 | (from[2] & 7) << 3 | (from[3] & 7) : *from);
        from += octal ? 4 : 1;
    }
    *to = '\0';
    return field;
}

static uint64_t lowest_limit(const char *root, const char *mount, const char *below, bool is_v1) {
    char *folder = text_format("%s%s%s", root, mount, below);
    if (!folder)
        return UINT64_MAX;
    /* This one also covers the groups that a container cannot see. */
    uint64_t lowest =
        is_v1 ? read_limit(folder, "memory.stat", "hierarchical_memory_limit ") : UINT64_MAX;
    char *inside = folder + strlen(root) + strlen(mount);
    for (char *end = inside + strlen(inside); end; end = strrchr(inside, '/')) {
        *end = '\0';
        uint64_t limit = read_limit(folder, is_v1 ? "memory.limit_in_bytes" : "memory.max", "");
        lowest = size_min(lowest, limit);
    }
    memory_free(folder);
    return lowest;
}

/* The line is: ID PARENT DEVICE TOP MOUNT OPTIONS... - TYPE SOURCE OPTIONS. TOP is the group that
 * appears at MOUNT, which in a container is not the hierarchy's own top. */
static uint64_t limit_in_mount(const char *root, char *line, const char *group, bool is_v1) {
    char *kind = strstr(line, is_v1 ? " - cgroup " : " - cgroup2 ");
    if (!kind || (is_v1 && !lists_memory(strrchr(kind, ' ') + 1)))
        return UINT64_MAX;
    char *fields[5];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (!(fields[i] = strsep(&line, " ")))
            return UINT64_MAX;
    const char *top = strcmp(fields[3], "/") == 0 ? "" : unescape(fields[3]);
    if (!text_starts_with(group, top))
        return UINT64_MAX;
    const char *below = group + strlen(top);
    if ((*below && *below != '/') || text_starts_with(below, "/.."))
        return UINT64_MAX;
    return lowest_limit(root, unescape(fields[4]), below, is_v1);
}

uint64_t cgroup_memory_limit(const char *root) {
    Text groups = {0}, mounts = {0};
    read_file(root, "proc/self/cgroup", &groups);
    read_file(root, "proc/self/mountinfo", &mounts);
    bool is_v1 = false;
    const char *group = find_group(groups.bytes, &is_v1);
    uint64_t lowest = UINT64_MAX;
    for (char *lines = mounts.bytes, *line; group && (line = strsep(&lines, "\n"));)
        lowest = size_min(lowest, limit_in_mount(root, line, group, is_v1));
    text_free(&groups);
    text_free(&mounts);
    return lowest;
}
