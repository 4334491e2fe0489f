/* The generated part of whatever shader has to do with grids.h. */
#include "program/generate.h"

#include "program/grids.h"

/* What one dispatch may test, if each is a neighbour, and a list's loops run to their ends. */
static uint32_t search_points(const PassSource *source) {
    const Pass *pass = source->pass;
    uint32_t iterations = 3 + (pass->makes_lists ? source->program->scene->neighbors.most + 1 : 0);
    return pass->resumes
               ? (uint32_t)size_max(source->schedule->options.loop_budget / 2 / iterations, 1)
               : 0;
}

void generate_search(const PassSource *source, Glsl *glsl) {
    const Pass *pass = source->pass;
    glsl_define(glsl, "MEETS", pass->meets);
    glsl_define(glsl, "READS_LISTS", pass->reads_lists);
    if (pass->meets) {
        glsl_define(glsl, "SEARCH_POINTS", search_points(source));
        glsl_include(glsl, "grid_layout.h");
        glsl_include(glsl, "cells.glsl");
        glsl_include(glsl, "search.glsl");
    }
    if (pass->reads_lists || pass->makes_lists) {
        glsl_define(glsl, "LIST_LENGTH", source->program->scene->neighbors.most);
        glsl_define(glsl, "LONGEST_UNROLLED_LIST", LONGEST_UNROLLED_LIST);
        glsl_define(glsl, "MAKES_LISTS", pass->makes_lists);
        glsl_include(glsl, "lists.glsl");
    }
}

void generate_grid(const PassSource *source, Glsl *glsl) {
    glsl_define(glsl, "CONTACTS", source->program->scene->contacts.wanted);
    generate_copies(source, glsl);
    glsl_include(glsl, "grid_layout.h");
    glsl_include(glsl, "cells.glsl");
    glsl_include(glsl, "grid.comp");
}
