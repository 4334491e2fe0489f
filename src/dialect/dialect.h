/* A user's kernel, in TouchDesigner's GLSL POP dialect, translated to plain GLSL.
 *
 * Kernel N of the scene becomes `void ls_kernel_N()`, with every other global name made its own. It
 * works on `ls_self`, and talks to the engine only through what shaders/step/kernel_api.glsl
 * declares.
 */
#pragma once

#include "base/report.h"
#include "base/text.h"
#include "scene/scene.h"

/* Bit i is Builtin i; bit BUILTIN_COUNT + i is Scene.attributes[i]; the Offered follow. */
typedef AttributeMask DialectAttributes;

/* Whose rows a kernel reads, as far as its text shows. Each includes those before it. */
typedef enum RowReads {
    ROWS_OWN,
    ROWS_UNKNOWN, /* only running it will tell */
    ROWS_GATED,   /* others', if the time or the particles' data lead there */
    ROWS_OTHER,
} RowReads;

typedef struct OthersRead {
    RowReads rows;
    bool sweeps; /* in a loop up to the number of rows */
} OthersRead;

typedef enum UniformScalar {
    UNIFORM_FLOAT,
    UNIFORM_INT,
    UNIFORM_UINT,
    UNIFORM_BOOL,
} UniformScalar;

/* A uniform that the kernel uses. Each component takes one word, in the order that the scene gives
 * them, and the kernel reads it with ls_uniform_word(first_word + i). */
typedef struct DialectUniform {
    const Uniform *uniform;
    UniformScalar scalar;
    uint32_t first_word, words;
} DialectUniform;

typedef struct Dialect {
    Text glsl;     /* with #line directives that name the user's files */
    uint64_t hash; /* of the kernel and its includes, blind to comments, layout and paths */
    DialectAttributes reads, writes;
    bool writes_force, kills, reads_attractors, draws_random;
    bool reads_force;                  /* names the running total, PartForce, in any way */
    OthersRead others, alive;          /* for attributes, and for lodestone_alive */
    DialectAttributes reads_of_others; /* in rows that may not be its own */
    bool reads_force_of_others, asks_alive;
    bool meets_neighbors, lists_neighbors; /* by lodestone_for_neighbors; by Nebr or NumNebrs */
    bool reads_drag, writes_drag, reads_drag_of_others; /* PartDrag, unless the scene declares it */
    bool may_index_outside_uniform; /* by something other than a constant in the array's range */
    /* It names a sampler's type or function anywhere; it uses one. That of uniforms[i] in kernel k
     * has no words, and is LS_SAMPLER_k_i. */
    bool names_samplers, reads_samplers;
    DialectUniform *uniforms;
    size_t uniform_count;
    uint32_t uniform_words; /* of this kernel alone */
} Dialect;

typedef struct DialectRequest {
    const Scene *scene;
    size_t kernel;
    uint32_t first_uniform_word; /* where this kernel's uniforms begin among all kernels' */
    const Reporter *reporter;
} DialectRequest;

/* The result borrows from the scene. */
Status dialect_translate(const DialectRequest *request, Dialect **dialect, Error *error);

/* Accepts null. */
void dialect_destroy(Dialect *dialect);

/* The path of the kernel (index 0) or of a file that it includes; null past the last. */
const char *dialect_file(const Dialect *dialect, size_t index);

/* Of that file alone, blind to comments and layout. */
uint64_t dialect_file_digest(const Dialect *dialect, size_t index);

/* Appends, once for all kernels and before them, the TouchDesigner helpers that they call. */
void dialect_append_helpers(Dialect *const *dialects, size_t count, Text *glsl);

/* Restates spirv_compile's message in the user's own names, with the offending lines shown. */
void dialect_explain(Dialect *const *dialects, size_t count, Error *error);

/* Fills `error` for a `site` that a kernel passed to ls_foreign_write, naming its file and line. */
Status dialect_foreign_write_error(Dialect *const *dialects, size_t count, uint32_t site,
                                   Error *error);
