#include "base/module.h"

#include "base/file.h"
#include "base/memory.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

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

/* The file that holds this code: the shared library, or else the program, which has no name here.
 */
static bool find_own_file(char path[PATH_MAX]) {
    static const char MARK = 0;
    Dl_info info;
    struct link_map *map = NULL;
    bool shared = dladdr1(&MARK, &info, (void **)&map, RTLD_DL_LINKMAP) && map->l_name[0];
    return realpath(shared ? map->l_name : "/proc/self/exe", path) != NULL;
}

/* Beside it in a build or a Python package; otherwise where meson installs them. */
static Status look_nearby(const char *name, void **handle, Error *error) {
    static const char *const places[] = {"", "/../lib/lodestone", "/../lodestone"};
    char folder[PATH_MAX];
    if (!find_own_file(folder))
        return STATUS_OK;
    *strrchr(folder, '/') = '\0';
    for (size_t i = 0; i < COUNT_OF(places) && !*handle; i++)
        TRY(look_in(folder, places[i], name, handle, error));
    return STATUS_OK;
}

Status module_load(const char *name, const char *symbol, const void **address, Error *error) {
    const char *chosen = getenv("LODESTONE_MODULES");
    void *handle = NULL;
    TRY(chosen && *chosen ? look_in(chosen, "", name, &handle, error)
                          : look_nearby(name, &handle, error));
    *address = handle ? dlsym(handle, symbol) : NULL;
    if (!*address)
        return error_set(error, STATUS_INVALID,
                         "reading it needs the module lodestone-%s.so, which was not built or is "
                         "not installed; see volumes.md",
                         name);
    return STATUS_OK;
}
