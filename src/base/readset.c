#include "base/readset.h"

#include "base/directory.h"
#include "base/link.h"
#include "base/path.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct FileId {
    dev_t device;
    ino_t inode;
} FileId;

typedef struct ReadName {
    FileId file, folder;
    bool has_other_names;
    const char *name;
    const char *input; /* as the command spelled it */
} ReadName;

static bool same_id(FileId a, FileId b) {
    return a.device == b.device && a.inode == b.inode;
}

/* For a failed stat: that nothing is there, or can be reached, is no failure. */
static Status unless_absent(const char *path, Error *error) {
    if (errno == ENOENT || errno == ENOTDIR || errno == EACCES || errno == ELOOP ||
        errno == ENAMETOOLONG)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID, "%s: cannot read: %s", path, strerror(errno));
}

/* Leaves `found->name` null if there is no such name. Otherwise it points into `path`. */
static Status identify(const char *path, ReadName *found, Error *error) {
    *found = (ReadName){0};
    LinkPath parent;
    snprintf(parent.string, sizeof parent.string, "%.*s.", (int)(path_name(path) - path), path);
    struct stat file, folder;
    if (lstat(path, &file) != 0 || stat(parent.string, &folder) != 0)
        return unless_absent(path, error);
    *found = (ReadName){.file = {file.st_dev, file.st_ino},
                        .folder = {folder.st_dev, folder.st_ino},
                        .has_other_names = file.st_nlink > 1,
                        .name = path_name(path)};
    return STATUS_OK;
}

/* Names are compared only where they must be, since some file systems ignore their case. */
static const ReadName *find(const ReadSet *set, const ReadName *wanted) {
    for (size_t i = 0; i < set->count; i++) {
        const ReadName *each = &set->names[i];
        if (!same_id(each->file, wanted->file))
            continue;
        if (!wanted->has_other_names ||
            (same_id(each->folder, wanted->folder) && strcmp(each->name, wanted->name) == 0))
            return each;
    }
    return NULL;
}

static Status add_name(ReadSet *set, const char *path, const char *input, bool *added,
                       Error *error) {
    ReadName found;
    TRY(identify(path, &found, error));
    *added = found.name && !find(set, &found);
    if (!*added)
        return STATUS_OK;
    found.name = arena_copy_string(&set->strings, found.name);
    found.input = arena_copy_string(&set->strings, input);
    if (!found.name || !found.input ||
        !memory_reserve(&set->names, &set->capacity, set->count + 1, sizeof found))
        return error_memory(error);
    set->names[set->count++] = found;
    return STATUS_OK;
}

static Status add_way(ReadSet *set, const char *path, const char *input, int depth, Error *error) {
    size_t length = strlen(path);
    for (size_t end = 1; end <= length && depth <= LINK_MAX_DEPTH; end++) {
        if (end < length && path[end] != '/')
            continue;
        LinkPath part, target;
        snprintf(part.string, sizeof part.string, "%.*s", (int)end, path);
        bool is_link = link_read(part.string, &target), added = false;
        if (is_link || end == length)
            TRY(add_name(set, part.string, input, &added, error));
        if (is_link && added)
            TRY(add_way(set, target.string, input, depth + 1, error));
    }
    return STATUS_OK;
}

Status readset_add(ReadSet *set, const char *path, Error *error) {
    return add_way(set, path, path, 0, error);
}

typedef struct LinkSearch {
    ReadSet *set;
    const char *folder;
} LinkSearch;

static Status add_if_link(void *context, const char *name, Error *error) {
    const LinkSearch *search = context;
    char *path = path_join(search->folder, name);
    Status status = !path                   ? error_memory(error)
                    : link_read(path, NULL) ? readset_add(search->set, path, error)
                                            : STATUS_OK;
    memory_free(path);
    return status;
}

Status readset_add_links(ReadSet *set, const char *folder, Error *error) {
    return directory_list(folder, add_if_link, &(LinkSearch){set, folder}, error);
}

static Status refuse(const char *path, const ReadName *name, Error *error) {
    bool respelled = strcmp(path, name->input) != 0;
    return error_set(error, STATUS_INVALID,
                     "%s: this is an input%s%s%s, and would be overwritten or removed; read a copy "
                     "of it, or write somewhere else",
                     path, respelled ? " (" : "", respelled ? name->input : "",
                     respelled ? ")" : "");
}

Status readset_protect(const ReadSet *set, const char *path, Error *error) {
    if (!set || set->count == 0)
        return STATUS_OK;
    ReadName found;
    TRY(identify(path, &found, error));
    const ReadName *input = found.name ? find(set, &found) : NULL;
    return input ? refuse(path, input, error) : STATUS_OK;
}

Status readset_protect_folder(const ReadSet *set, const char *folder, Error *error) {
    if (!set || set->count == 0)
        return STATUS_OK;
    struct stat found;
    if (stat(folder, &found) != 0)
        return unless_absent(folder, error);
    for (size_t i = 0; i < set->count; i++)
        if (same_id(set->names[i].folder, (FileId){found.st_dev, found.st_ino}))
            return refuse(set->names[i].input, &set->names[i], error);
    return STATUS_OK;
}

void readset_free(ReadSet *set) {
    memory_free(set->names);
    arena_free(&set->strings);
    *set = (ReadSet){0};
}
