#include "program/glsl.h"

#include "base/memory.h"
#include "spirv/embedded.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

void glsl_define(Glsl *glsl, const char *name, int64_t value) {
    text_printf(glsl->text, "\n#define LS_%s %" PRId64, name, value);
}

void glsl_define_size(Glsl *glsl, const char *name, uint64_t value) {
    text_printf(glsl->text, "\n#define LS_%s %" PRIu64 "u", name, value);
}

void glsl_begin_list(Glsl *glsl, const char *name) {
    text_printf(glsl->text, "\n#define LS_%s(X)", name);
}

void glsl_add_item(Glsl *glsl, const char *format, ...) {
    char item[256]; /* items hold only our own names and numbers */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(item, sizeof item, format, arguments);
    va_end(arguments);
    text_printf(glsl->text, " \\\n    X(%s)", item);
}

bool glsl_has_included(const Glsl *glsl, const char *file) {
    for (size_t i = 0; i < glsl->include_count; i++)
        if (strcmp(glsl->included[i], file) == 0)
            return true;
    return false;
}

void glsl_include(Glsl *glsl, const char *file) {
    if (!file || glsl_has_included(glsl, file))
        return;
    assert(glsl->include_count < COUNT_OF(glsl->included));
    glsl->included[glsl->include_count++] = file;
    text_printf(glsl->text, "\n#line 1 \"shaders/%s\"\n%s", file, spirv_embedded(file));
}
