#include "program/scopes.h"

#include "program/program.h"
#include "scene/births.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "scene/rotation.h"
#include "shaders/shared.h"

#include <math.h>

static uint32_t take(ScopeTable *table, uint32_t vectors) {
    table->end += vectors;
    return table->end - vectors;
}

ScopeTable scopes_lay_out(const Scene *scene, uint32_t first) {
    ScopeTable table = {.end = first};
    for (size_t i = 0; i < scene->force_count; i++) {
        const Force *force = &scene->forces[i];
        if (force_is_limited(force))
            table.of_forces[i] =
                take(&table, force->region.given ? LS_REGION_VECTORS : LS_SCOPE_VECTORS);
    }
    for (size_t i = 0; i < scene->kernel_count; i++) {
        table.varies |= scope_is_timed(&scene->kernels[i].scope);
        if (scope_is_limited(&scene->kernels[i].scope))
            table.of_kernels[i] = take(&table, 1);
    }
    for (size_t i = 0; i < scene->collider_count; i++) {
        table.varies |= scope_is_timed(&scene->colliders[i].scope);
        if (table.of_colliders == 0 && scope_is_limited(&scene->colliders[i].scope))
            table.of_colliders = take(&table, (uint32_t)scene->collider_count);
    }
    return table;
}

/* In steps from the start of the moment's own. */
typedef struct Window {
    double from, until;
} Window;

static Window window_of(const Scene *scene, const Scope *scope, const Moment *moment) {
    double from = scope->from.given ? scope->from.numbers[0] : -INFINITY;
    double until = scope->until.given ? scope->until.numbers[0] : INFINITY;
    return (Window){births_steps_at(&scene->time, from) - moment->step,
                    births_steps_at(&scene->time, until) - moment->step};
}

static Groups groups_of(const Scope *scope) {
    return scope->only ? scope->only : ~(Groups)0;
}

/* `share` of the step is the instant that decides. */
static Groups groups_at(const Scene *scene, const Scope *scope, const Moment *moment,
                        double share) {
    Window window = window_of(scene, scope, moment);
    return window.from <= share && share < window.until ? groups_of(scope) : 0;
}

static void pack_region(const Region *region, const Moment *moment, uint32_t *words) {
    double size[4] = {0}, radius = 0, axes[3][3];
    if (region->type == REGION_BOX)
        value_evaluate(&region->size, moment, size);
    else
        radius = value_scalar(&region->radius, moment);
    pack_value(words + 4 * LS_REGION_MIDDLE, &region->center, value_scalar(&region->fade, moment),
               moment);
    pack_vec4(words + 4 * LS_REGION_EXTENT, (const double[]){size[0] / 2, size[1] / 2, size[2] / 2},
              radius);
    rotation_axes(&region->rotate, moment, axes);
    for (size_t axis = 0; axis < 3; axis++)
        pack_vec3(words + 4 * (LS_REGION_AXES + axis), axes[axis]);
}

static void pack_force(const Scene *scene, const Force *force, const Moment *moment,
                       uint32_t *words) {
    const ForceDescriptor *descriptor = force_descriptor(force);
    Window window = window_of(scene, &force->scope, moment);
    words[0] = groups_of(&force->scope);
    words[1] = pack_float(fmax(window.from, 0));
    words[3] = pack_float(fmin(window.until, 1));
    words[2] = force->region.given;
    ForceSums sums = {0};
    if (descriptor->sum)
        descriptor->sum(force, moment, &sums);
    pack_vec4(words + 4 * LS_SCOPE_SUM,
              descriptor->effect == FORCE_DRAGS ? sums.wind : sums.acceleration, sums.drag);
    if (force->region.given)
        pack_region(&force->region, moment, words);
}

static void pack_colliders(const Scene *scene, const Moment *moment, uint32_t *words) {
    for (int meshes = 0; meshes <= 1; meshes++) {
        for (size_t i = 0; i < scene->collider_count; i++) {
            if (collider_is_mesh(&scene->colliders[i]) != meshes)
                continue;
            words[0] = groups_at(scene, &scene->colliders[i].scope, moment, 0.5);
            words += 4;
        }
    }
}

void scopes_pack(const Program *program, const Moment *moment, uint32_t *words) {
    const Scene *scene = program->scene;
    const ScopeTable *table = &program->constants.scopes;
    for (size_t i = 0; i < scene->force_count; i++)
        if (table->of_forces[i])
            pack_force(scene, &scene->forces[i], moment, words + 4 * table->of_forces[i]);
    /* A burst at `from` is born as the step before it ends. */
    for (size_t i = 0; i < scene->kernel_count; i++)
        if (table->of_kernels[i])
            words[4 * table->of_kernels[i]] =
                groups_at(scene, &scene->kernels[i].scope, moment,
                          scene->kernels[i].when == KERNEL_AT_BIRTH ? 1 : 0.5);
    if (table->of_colliders)
        pack_colliders(scene, moment, words + 4 * table->of_colliders);
}

void scopes_declare(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    bool any = false;
    glsl_begin_list(glsl, "SCOPED_AIRS");
    for (size_t i = 0; i < scene->force_count; i++) {
        uint32_t at = program->constants.scopes.of_forces[i];
        if (at == 0 || force_descriptor(&scene->forces[i])->effect != FORCE_DRAGS)
            continue;
        glsl_add_item(glsl, "%uu", at);
        any = true;
    }
    glsl_define(glsl, "AIR_IS_SCOPED", any);
    glsl_include(glsl, "scope.glsl");
}
