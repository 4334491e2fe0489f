#include "base/module.h"

#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static Status look_in(const char *folder, const char *below, const char *name, void **handle,
                      Error *error) {
    char *path = text_format("%s%s/lodestone-%s.so", folder, below, name);
    FileFacts facts;
    Status status = path ? file_examine(path, &facts, error) : error_memory(error);
    if (status == STATUS_OK && facts.kind != FILE_MISSING) {
        *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        if (!*handle)
            status = error_set(error, STATUS_INVALID, "cannot load %s: %s", path, dlerror());
    }
    memory_free(path);
    return status;
}

static Status look_near_program(const char *name, void **handle, Error *error) {
    char folder[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", folder, sizeof folder - 1) > 0 ? strrchr(folder, '/') : NULL;
    if (!slash)
        return STATUS_OK;
    *slash = '\0';
    TRY(look_in(folder, "", name, handle, error));
    return *handle ? STATUS_OK : look_in(folder, "/../lib/lodestone", name, handle, error);
}

Status module_load(const char *name, const char *symbol, const void **address, Error *error) {
    const char *chosen = getenv("LODESTONE_MODULES");
    void *handle = NULL;
    TRY(chosen && *chosen ? look_in(chosen, "", name, &handle, error)
                          : look_near_program(name, &handle, error));
    *address = handle ? dlsym(handle, symbol) : NULL;
    if (!*address)
        return error_set(error, STATUS_INVALID,
                         "reading it needs the module lodestone-%s.so, which was not built or is "
                         "not installed; see volumes.md",
                         name);
    return STATUS_OK;
}
