#include "job/corrections.h"

#include "dialect/dialect.h"
#include "program/colliders.h"

#include <string.h>

static bool has_more_than_a_plane(const Program *program) {
    const Scene *scene = program_scene(program);
    return scene->collider_count > 0 && !colliders_are_one_plane(scene);
}

static bool may_index_outside_uniform(const Program *program) {
    for (size_t i = 0; i < program_scene(program)->kernel_count; i++)
        if (program->kernels[i]->may_index_outside_uniform)
            return true;
    return false;
}

static bool reads_other_points(const Program *program) {
    return program_scene(program)->inputs_corrected;
}

static const struct {
    const char *name, *description;
    bool (*touches)(const Program *program);
} CORRECTIONS[] = {
    {"colliders",
     "particles no longer pass through or end inside colliders, and a wedged one has no velocity",
     has_more_than_a_plane},
    {"uniform_index", "an index outside a uniform array reads the nearest element, not 0",
     may_index_outside_uniform},
    {CORRECTION_OF_INPUTS,
     "a table's header or total is no point, its rows named #1 are, and a bgeo's \"velocity\" is "
     "read",
     reads_other_points},
};

_Static_assert(COUNT_OF(CORRECTIONS) <= CORRECTION_MAX_COUNT, "a list must hold them all");

CorrectionList corrections_of(const Program *program) {
    CorrectionList list = {.recorded = true};
    for (size_t i = 0; i < COUNT_OF(CORRECTIONS); i++)
        if (CORRECTIONS[i].touches(program))
            correction_list_add(&list, CORRECTIONS[i].name);
    return list;
}

const char *corrections_describe(const char *name) {
    for (size_t i = 0; i < COUNT_OF(CORRECTIONS); i++)
        if (strcmp(CORRECTIONS[i].name, name) == 0)
            return CORRECTIONS[i].description;
    return "a later release made it, and this one lacks it";
}
