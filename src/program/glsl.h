/* A shader's text, as it is put together from defines, lists and the files under shaders/. */
#pragma once

#include "base/text.h"

typedef struct Glsl {
    Text *text;
    const char *included[96];
    size_t include_count;
} Glsl;

/* #define LS_NAME VALUE, as an int or as a uint. */
void glsl_define(Glsl *glsl, const char *name, int64_t value);
void glsl_define_size(Glsl *glsl, const char *name, uint64_t value);

/* A list is a macro, LS_NAME(X), that applies X to each item. An item is X's arguments. */
void glsl_begin_list(Glsl *glsl, const char *name);
void glsl_add_item(Glsl *glsl, const char *format, ...) PRINTF_LIKE(2);

/* Appends an embedded file, unless it is there already. Accepts null. */
void glsl_include(Glsl *glsl, const char *file);
bool glsl_has_included(const Glsl *glsl, const char *file);
