/* Linked into programs that GCC builds with ASan. The drivers and glslang make millions of small
 * allocations to compile a shader, and ASan would spend longer on those than they do on the shader.
 * They would also push our own freed blocks out of its quarantine. So these libraries, which are
 * not instrumented anyway, get a plain heap.
 *
 * ASan keeps every other caller's blocks, and those of theirs that we handle: the device memory
 * that we map, which is aligned and asked for on a thread of ours, and shaderc's objects, which
 * come from the `new` that does not throw. tests/e2e/test_sanitizers.py shows that it reports our
 * mistakes. */
#include <dlfcn.h>
#include <link.h>
#include <sanitizer/lsan_interface.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Much of this runs before ASan is ready. ASan must be reached by tail calls, which take -O2: the
 * leak check goes by who called it, to pass over the dynamic linker's blocks. */
#pragma GCC optimize("O2") /* NOLINT(clang-diagnostic-unknown-pragmas) */
#define PLAIN __attribute__((no_sanitize("address", "undefined")))
#define CALLER owner_of(__builtin_return_address(0))

static const char *const DRIVERS[] = {"/libvulkan_lvp.so", "/libLLVM", "/libvk_swiftshader.so",
                                      "/libVkLayer_khronos_validation.so"};

static const size_t HEAP_BYTES = (size_t)64 << 30; /* of addresses */
enum {
    LARGEST = 16 << 20, /* ASan takes what is larger */
    SIZE_CLASSES = 4 * 25,
    REMEMBERED_LIBRARIES = 32,
};

typedef struct Block {
    size_t capacity;    /* 0 if this only marks an aligned place within the block `next` */
    struct Block *next; /* among the free; itself while in use */
} Block;

static char *heap;
static atomic_size_t heap_used;
static _Thread_local Block *free_blocks[SIZE_CLASSES];
static _Thread_local bool thread_is_ours; /* it has allocated from the program's own code */

PLAIN static void *extend_heap(size_t bytes) {
    size_t offset = atomic_fetch_add(&heap_used, bytes);
    if (offset + bytes > HEAP_BYTES)
        abort();
    return heap + offset;
}

/* A driver may hold the only pointer to a block of ASan's. The leak check, which comes later, gets
 * a copy of the blocks in use: what is left in the free ones could hide a leak. */
PLAIN static void show_heap_to_leak_check(void) {
    size_t used = heap_used, copied = 0;
    char *copy = extend_heap(used);
    for (size_t at = 0; at < used;) {
        const Block *block = (Block *)(heap + at);
        if (block->next == block) {
            memcpy(copy + copied, block + 1, block->capacity);
            copied += block->capacity;
        }
        at += sizeof(Block) + block->capacity;
    }
    __lsan_register_root_region(copy, copied);
}

__attribute__((constructor)) static void reserve_heap(void) {
    void *start = mmap(NULL, HEAP_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED || atexit(show_heap_to_leak_check) != 0)
        return;
    madvise(start, HEAP_BYTES, MADV_HUGEPAGE);
    heap = start;
}

typedef enum Owner {
    OWNER_OTHER,
    OWNER_PROGRAM,
    OWNER_DRIVER
} Owner;

typedef struct Library {
    void *start, *end;
    Owner owner;
} Library;

/* Not inline, since its variable would keep the callers from making tail calls. */
PLAIN __attribute__((noinline)) static Owner look_up(void *code, Library *library) {
    struct dl_find_object object;
    if (!heap || _dl_find_object(code, &object) != 0)
        return OWNER_OTHER;
    const char *path = object.dlfo_link_map->l_name;
    Owner owner = *path == '\0' ? OWNER_PROGRAM : OWNER_OTHER;
    for (size_t i = 0; i < sizeof DRIVERS / sizeof *DRIVERS; i++)
        owner = strstr(path, DRIVERS[i]) ? OWNER_DRIVER : owner;
    thread_is_ours |= owner == OWNER_PROGRAM;
    *library = (Library){object.dlfo_map_start, object.dlfo_map_end, owner};
    return owner;
}

PLAIN static inline Owner owner_of(void *code) {
    static _Thread_local Library seen[REMEMBERED_LIBRARIES];
    for (Library *at = seen;; at++) {
        if (code >= at->start && code < at->end)
            return at->owner;
        if (!at->start || at == seen + REMEMBERED_LIBRARIES - 1)
            return look_up(code, at);
    }
}

/* Four classes to each power of two. Rounds `size` up to its class's. */
PLAIN static inline Block **class_of(size_t *size) {
    size_t last = *size > 64 ? *size - 1 : 64;
    int shift = 61 - __builtin_clzl(last);
    *size = ((last >> shift) + 1) << shift;
    return &free_blocks[4 * shift + (last >> shift & 3)];
}

/* Null if this is for ASan to serve. */
PLAIN static void *take(size_t size, bool plain) {
    if (!plain || size > LARGEST)
        return NULL;
    Block **list = class_of(&size), *block = *list;
    if (block)
        *list = block->next;
    else
        block = extend_heap(sizeof(Block) + size);
    *block = (Block){size, block};
    return block + 1;
}

PLAIN static inline Block *block_of(void *memory) {
    return heap && (size_t)memory - (size_t)heap < HEAP_BYTES ? (Block *)memory - 1 : NULL;
}

/* False if this is ASan's. */
PLAIN static bool give_back(void *memory) {
    Block *block = block_of(memory);
    if (!block)
        return false;
    block = block->capacity > 0 ? block : block->next;
    Block **list = class_of(&block->capacity);
    block->next = *list;
    *list = block;
    return true;
}

/* NOLINTBEGIN(*-reserved-identifier,*-parameter-name): ASan's and the C++ ABI's names. */
void *__interceptor_malloc(size_t size);
void *__interceptor_calloc(size_t count, size_t size);
void *__interceptor_realloc(void *memory, size_t size);
int __interceptor_posix_memalign(void **memory, size_t alignment, size_t size);
void __interceptor_free(void *memory);

PLAIN void *malloc(size_t size) {
    void *memory = take(size, CALLER == OWNER_DRIVER);
    return memory ? memory : __interceptor_malloc(size);
}

PLAIN void *calloc(size_t count, size_t size) {
    void *memory =
        count <= LARGEST && size <= LARGEST ? take(count * size, CALLER == OWNER_DRIVER) : NULL;
    return memory ? memset(memory, 0, count * size) : __interceptor_calloc(count, size);
}

PLAIN void *realloc(void *old, size_t size) {
    const Block *block = block_of(old);
    if (!block) {
        void *memory = old ? NULL : take(size, CALLER == OWNER_DRIVER);
        return memory ? memory : __interceptor_realloc(old, size);
    }
    if (size <= block->capacity)
        return old;
    void *memory = size > LARGEST ? __interceptor_malloc(size) : take(size, true);
    if (memory) {
        memcpy(memory, old, block->capacity);
        give_back(old);
    }
    return memory;
}

/* Lavapipe's threads take one for the stacks of each dispatch. None is ever given to realloc. */
PLAIN int posix_memalign(void **aligned, size_t alignment, size_t size) {
    char *memory =
        thread_is_ours || size > LARGEST ? NULL : take(size + alignment, CALLER == OWNER_DRIVER);
    if (!memory)
        return __interceptor_posix_memalign(aligned, alignment, size);
    *aligned = memory + -(size_t)memory % alignment;
    if (*aligned != memory)
        *block_of(*aligned) = (Block){0, block_of(memory)};
    return 0;
}

PLAIN void free(void *memory) {
    if (!give_back(memory))
        __interceptor_free(memory);
}

/* C++'s operators, each before ASan's of the same name. The program's only C++ is glslang. */
#define NEW(name)                                                                                  \
    void *name(size_t size);                                                                       \
    PLAIN void *name(size_t size) {                                                                \
        static void *(*_Atomic checked)(size_t);                                                   \
        void *memory = take(size, CALLER != OWNER_OTHER);                                          \
        if (!memory && !checked)                                                                   \
            checked = dlsym(RTLD_NEXT, #name);                                                     \
        return memory ? memory : checked(size);                                                    \
    }
#define DELETE(name, parameters, ...)                                                              \
    void name parameters;                                                                          \
    PLAIN void name parameters {                                                                   \
        static __typeof__(name) *_Atomic checked;                                                  \
        if (give_back(memory))                                                                     \
            return;                                                                                \
        if (!checked)                                                                              \
            checked = dlsym(RTLD_NEXT, #name);                                                     \
        checked(__VA_ARGS__);                                                                      \
    }

NEW(_Znwm)
NEW(_Znam)
DELETE(_ZdlPv, (void *memory), memory)
DELETE(_ZdaPv, (void *memory), memory)
DELETE(_ZdlPvm, (void *memory, size_t size), memory, size)
DELETE(_ZdaPvm, (void *memory, size_t size), memory, size)
/* NOLINTEND(*-reserved-identifier,*-parameter-name) */
