/* Any text as a kernel: the tokenizer, the preprocessor and every later pass. */
#include "base/directory.h"
#include "base/draft.h"
#include "base/unicode.h"
#include "dialect/dialect.h"

#include <stdlib.h>
#include <string.h>

static char folder[] = "/tmp/lodestone-fuzz-XXXXXX", path[sizeof folder + 2];

static const Value VECTORS[] = {{.components = 3}, {.components = 3}};
static const Uniform UNIFORMS[] = {
    {"u", "u", .parts = VECTORS, .part_count = 1},
    {"list", "list", .type = "vec3[]", .parts = VECTORS, .part_count = 2, .outer_length = 2},
};
static const SceneKernel KERNEL = {path, "kernel", UNIFORMS, COUNT_OF(UNIFORMS)};
static const CustomAttribute CUSTOM[] = {
    {.attribute = {"heat", ATTRIBUTE_FLOAT, ROLE_NONE}},
    {.attribute = {"trail0", ATTRIBUTE_VEC3, ROLE_NONE}, .array = "trail", .size = 2},
    {.attribute = {"trail1", ATTRIBUTE_VEC3, ROLE_NONE}, .array = "trail", .size = 2},
};
static const Source GRID = {.count = 6, .shape = {.resolution = {3, 1, 2}}};

static void remove_folder(void) {
    Error error;
    (void)directory_remove_entry(path, &error);
    (void)directory_remove_entry(folder, &error);
}

static void make_folder(void) {
    if (!mkdtemp(folder) || atexit(remove_folder) != 0)
        abort();
    memcpy(mempcpy(path, folder, sizeof folder - 1), "/k", sizeof "/k");
}

/* An include may name the kernel itself, but nothing outside its folder. */
static bool stays_in_folder(const Text *text) {
    static const char *const WAYS_OUT[] = {"\"/", "\"\\", "</", "<\\", "..", ".\\"};
    for (size_t i = 0; i < COUNT_OF(WAYS_OUT); i++) {
        if (memmem(text_string(text), text->length, WAYS_OUT[i], 2))
            return false;
    }
    return true;
}

static void translate(MathMode math, Error *error) {
    Scene scene = {.path = path,
                   .math = math,
                   .kernels = &KERNEL,
                   .kernel_count = 1,
                   .sources = &GRID,
                   .source_count = 1,
                   .neighbors = {.radius = {.given = math == MATH_EXACT}, .most = 4},
                   .attributes = CUSTOM,
                   .attribute_count = COUNT_OF(CUSTOM)};
    Dialect *dialect;
    Status status = dialect_translate(&(DialectRequest){&scene}, &dialect, error);
    if (status == STATUS_OK ? dialect->writes & ~dialect->reads : !strstr(error->message, path))
        abort();
    dialect_destroy(dialect);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (!path[0])
        make_folder();
    Error error = {0};
    Text text = {0};
    text_append_bytes(&text, bytes, size);
    if (unicode_normalize(&text, path, &error) == STATUS_OK && stays_in_folder(&text) &&
        draft_save(&(DraftOptions){.path = path}, bytes, size, &error) == STATUS_OK)
        translate(size % 2 ? MATH_FAST : MATH_EXACT, &error);
    text_free(&text);
    return 0;
}
