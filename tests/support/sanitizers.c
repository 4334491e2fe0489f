/* Linked into every program that is built with sanitizers. */
#include <dlfcn.h>

/* Vulkan's loader unloads drivers and layers before the leak check runs. What their globals pointed
 * to would then look leaked, by a module with no name that no suppression could tell from ours. */
int dlclose(void *handle) {
    (void)handle;
    return 0;
}

/* NOLINTBEGIN(*-reserved-identifier): the sanitizers look for these names. */
const char *__asan_default_options(void);
const char *__lsan_default_suppressions(void);
const char *__ubsan_default_options(void);
const char *__tsan_default_options(void);
const char *__tsan_default_suppressions(void);

/* The exit code is none of the program's own. A request too large to serve fails, as it would
 * without the sanitizer. */
const char *__asan_default_options(void) {
    return "exitcode=99:allocator_may_return_null=1:print_suppressions=0";
}

/* The layer never frees what it keeps for synchronisation validation. It reports the Vulkan objects
 * that we leak itself. */
const char *__lsan_default_suppressions(void) {
    return "leak:libVkLayer_khronos_validation.so\n";
}

const char *__ubsan_default_options(void) {
    return "exitcode=99:print_stacktrace=1";
}

const char *__tsan_default_options(void) {
    return "exitcode=99:halt_on_error=1";
}

/* Lavapipe and its LLVM are not instrumented, so their threads would seem to race. LLVM
 * registers its code under a lock in libgcc, whose unlock is a tail call and so is hidden too. */
const char *__tsan_default_suppressions(void) {
    return "called_from_lib:libvulkan_lvp.so\ncalled_from_lib:libLLVM\n"
           "mutex:__register_frame_info_bases\n";
}
/* NOLINTEND(*-reserved-identifier) */
