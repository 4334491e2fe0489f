/* GLSL compute shaders to SPIR-V for Vulkan 1.1, or 1.2 if exact, through a disk cache. */
#pragma once

#include "base/text.h"
#include "spirv/ways.h"

/* Raised by any change to the bits that exact math produces. */
enum {
    NUMERICS_VERSION = 1
};

typedef struct SpirvRequest {
    /* Whole, starting with "#version 450" and its #extension lines; `#line N "file"` is allowed.
     * It defines `uint ls_opaque_zero()`, which returns a zero that the driver cannot foresee. */
    const char *source;
    /* Adds the math library and rewrites the result, so that every device gives the same bits.
     * Functions named ls_raw_* are trusted with their corners: they keep their constants, bit
     * casts, shifts, indices, conversions, integer division, min, max and uninitialised variables
     * as written. What is inexact for any operands (/, sqrt, dot...) is rewritten there too.
     * A global variable of such a name is left uninitialised. */
    bool exact;
    ExactWays ways; /* from the self-test of the device that will run it, or zeros */
    /* The compiler then starts in half the time, having fewer built-ins to read. Of 4.50, our own
     * shaders need only GL_EXT_shader_integer_mix; users' kernels may need more. */
    bool as_glsl_440;
} SpirvRequest;

typedef struct Spirv {
    uint32_t *words;
    size_t count;
} Spirv;

/* A shader that is wrong, or cannot be made exact, gives STATUS_INVALID with a line
 * "file:line: cause" for each mistake. Safe on several threads. */
Status spirv_compile(const SpirvRequest *request, Spirv *spirv, Error *error);

void spirv_free(Spirv *spirv);

/* The compiler takes 0.07 s to start. A caller that is sure to need it can spend that now. */
void spirv_warm_up(void);

/* The library's stand-in for a built-in function that the compiler would fold with the host's
 * arithmetic, or null if the built-in is safe as it is. Exact shaders can call it by that name,
 * except where GLSL demands a constant expression. */
const char *spirv_exact_builtin(const char *name);
