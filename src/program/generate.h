/* The shader of one pass. The algorithms are all in shaders/; what is generated is only what the
 * schedule knows: switches for the scene's features, the buffers, lists of columns, and
 * ls_take_step(), which calls the pass's stages in order. */
#pragma once

#include "program/glsl.h"
#include "program/resources.h"
#include "spirv/spirv.h"

typedef struct PassSource {
    const Program *program;
    const Schedule *schedule;
    const Resources *resources;
    const Pass *pass;
    ExactWays ways; /* of the device that will run it, or zeros */
} PassSource;

/* Appends the whole shader. */
void generate_pass(const PassSource *source, Text *text);

/* Mistakes in users' kernels are reported in their own terms. */
Status generate_spirv(const PassSource *source, Spirv *spirv, Error *error);

/* For generate_pass: what follows the part that all passes share. */
void generate_step(const PassSource *source, Glsl *glsl);
void generate_birth(const PassSource *source, Glsl *glsl);
void generate_grid(const PassSource *source, Glsl *glsl);
void generate_index(const PassSource *source, Glsl *glsl);
void generate_pull(const PassSource *source, Glsl *glsl);

/* For those: reading the published copy, meeting neighbours, the functions of the stages in
 * pulls.h, and those of the built-in field. */
void generate_copies(const PassSource *source, Glsl *glsl);
void generate_search(const PassSource *source, Glsl *glsl);
void generate_pull_stages(const PassSource *source, Glsl *glsl);
void generate_field(const Program *program, Glsl *glsl);
void generate_field_potential(const Program *program, Glsl *glsl);

/* The kernels that the pass runs, and the functions of `orient`. */
void generate_kernels(const PassSource *source, Glsl *glsl);
void generate_orient(const Program *program, Glsl *glsl);

/* A list whose items are: type, field, offset, components, and the column's number. */
void generate_columns(const Scene *scene, const char *list, const Columns *columns, SlotSet wanted,
                      Glsl *glsl);
