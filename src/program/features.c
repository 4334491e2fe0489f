#include "program/features.h"

#include "program/program.h"
#include "scene/births.h"
#include "scene/descriptors.h"

#include <math.h>

/* Above this, a force worth having may come from terms too small for a float. */
static const double STRONG_FIELD = 1e6;

static bool points_have(const Frame *points, const char *name) {
    return points && frame_find(&points->source.info, name) >= 0;
}

bool features_source_sets(const Source *source, Builtin attribute) {
    const bool by_key[BUILTIN_COUNT] = {
        [BUILTIN_V] = source->velocity.given || source->velocity_spread.given ||
                      source->radial_speed.given || source->spin.given ||
                      source->circular_orbit.given || source->inherit_velocity.given ||
                      source->normal_speed.given || source->speed.given || source->virial,
        [BUILTIN_LIFE] = source->life.given,
        [BUILTIN_MASS] = source->mass.given,
        [BUILTIN_PSCALE] = source->radius.given || source->radius_over_life.count > 0,
        [BUILTIN_CD] = source->color.given || source->color_over_life.count > 0 ||
                       (source->inherit >> HERITAGE_CD & 1),
    };
    return by_key[attribute] || points_have(source->points, BUILTIN_ATTRIBUTES[attribute].name);
}

SlotSet features_kernel_reads(const Dialect *kernel) {
    SlotSet slots = slots_of_attributes(kernel->reads);
    slots_add(&slots, SLOT_DRAG, kernel->reads_drag);
    return slots;
}

SlotSet features_kernel_writes(const Dialect *kernel) {
    SlotSet slots = slots_of_attributes(kernel->writes);
    slots_add(&slots, SLOT_DRAG, kernel->writes_drag);
    return slots;
}

KernelRole features_kernel_role(const Program *program, size_t kernel) {
    const Dialect *dialect = program->kernels[kernel];
    if (program->scene->kernels[kernel].when == KERNEL_AT_BIRTH)
        return KERNEL_BIRTH;
    if (!dialect->writes_force)
        return KERNEL_LATE;
    if (slots_any(features_kernel_writes(dialect)))
        return KERNEL_EARLY;
    return kernel == 0 && program->scene->field.kind == FIELD_KERNEL ? KERNEL_FIELD : KERNEL_FORCE;
}

static void note_kernels(const Program *program, Features *features) {
    for (size_t i = 0; i < program->scene->kernel_count; i++) {
        const Dialect *kernel = program->kernels[i];
        KernelRole role = features_kernel_role(program, i);
        features->kernels_with[role]++;
        features->kernel_reads = slots_union(features->kernel_reads, features_kernel_reads(kernel));
        SlotSet *written =
            role == KERNEL_BIRTH ? &features->from_sources : &features->kernel_writes;
        *written = slots_union(*written, features_kernel_writes(kernel));
        slots_add(&features->kernel_writes, SLOT_DRAG, kernel->writes_drag);
        features->fixed_lives &=
            !slots_overlap(features_kernel_writes(kernel), SLOTS(SLOT_LIFE, SLOT_AGE));
        features->deaths |= kernel->kills;
        features->lists |= kernel->lists_neighbors;
        features->grids |= kernel->lists_neighbors || kernel->meets_neighbors;
        features->early_field |= role == KERNEL_EARLY && kernel->reads_force;
    }
}

static void note_attractors(const Scene *scene, Features *features) {
    const Value *falloff = &scene->field.falloff;
    features->field = scene->field.kind == FIELD_BUILT_IN && scene->attractor_count > 0;
    features->strong_field = scene->field.strength.kind == VALUE_CONSTANT &&
                             fabs(scene->field.strength.numbers[0]) > STRONG_FIELD;
    features->bare_field =
        scene->integrator == INTEGRATOR_ADAPTIVE && value_is_zero(&scene->field.softening);
    features->falloff = -1;
    for (int whole = 0; whole <= 3 && falloff->kind == VALUE_CONSTANT; whole++)
        if (falloff->numbers[0] == whole || (whole == 0 && falloff->numbers[0] < 0))
            features->falloff = whole;

    features->unit_weights = scene->field.method != FIELD_TREE;
    uint32_t first = 0;
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        const AttractorGroup *group = &scene->attractor_groups[i];
        if (group->weight.kind != VALUE_CONSTANT || group->weight.numbers[0] != 1 ||
            group->moving || points_have(group->points, "weight"))
            features->unit_weights = false;
        if (group->count > 0 &&
            (!value_is_zero(&group->kill_radius) || points_have(group->points, "kill_radius"))) {
            if (features->end_of_killers == 0)
                features->first_killer = first;
            features->end_of_killers = first + group->count;
        }
        features->births_on_meshes |= group->shape.input.clip != NULL;
        first += group->count;
    }
}

static void note_sources(const Scene *scene, Features *features) {
    const Timeline *time = &scene->time;
    int64_t first_step = births_first_step(time);
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        features->late_births |= source->rate > 0 || source_spawns(source) ||
                                 births_before(time, source, first_step) < source->count;
        for (Builtin attribute = 0; attribute < BUILTIN_COUNT; attribute++)
            slots_add(&features->from_sources, (Slot)attribute,
                      features_source_sets(source, attribute));
        features->release |= !value_is_zero(&source->release);
        features->color_ramps |= source->color_over_life.count > 0;
        features->radius_ramps |= source->radius_over_life.count > 0;
        features->spawns |= source_spawns(source);
        features->spawns_on_hits |= source_spawns(source) && source->spawn.on == TRIGGER_COLLISION;
        features->orients |= source_orients(source);
        features->passive |= source->passive;
        features->births_on_meshes |= source->shape.input.clip != NULL;
        features->births_follow_meshes |=
            source_follows_mesh(scene, source) || shape_deforms(&source->shape);
        features->virial |= source->virial;
        features->orbits |= !value_is_zero(&source->circular_orbit);
    }
}

static void note_forces(const Scene *scene, Features *features) {
    bool inertia = scene->integrator != INTEGRATOR_DIRECT && scene->integrator != INTEGRATOR_NONE;
    features->evaluations = scene->integrator == INTEGRATOR_RK4 ? 4 : 1;
    for (size_t i = 0; i < scene->force_count; i++) {
        ForceEffect effect = force_descriptor(&scene->forces[i])->effect;
        features->gravity |= effect == FORCE_ACCELERATES && !force_is_limited(&scene->forces[i]);
        features->nbody |= effect == FORCE_ATTRACTS;
        features->pushes |= effect == FORCE_PUSHES;
        features->goals |= force_descriptor(&scene->forces[i])->shape == FORCE_SEEKS_POINT;
        features->drag |= inertia && effect == FORCE_DRAGS;
    }
    features->grids |= scene->contacts.wanted || scene_meeting_forces(scene) > 0;
    for (size_t i = 0; i < scene->collider_count; i++)
        features->deaths |= scene->colliders[i].kill;
}

/* Kernels move the particles, and nothing keeps a velocity that would say how. */
static bool only_kernels_move(const Scene *scene, const Features *features) {
    bool pushed = features->field || scene->force_count > 0 || features_kernels_push(features);
    bool integrator_writes_v = scene->integrator != INTEGRATOR_NONE &&
                               (pushed || slots_have(features->from_sources, SLOT_V));
    return slots_have(features->kernel_writes, SLOT_P) &&
           !slots_have(features->kernel_writes, SLOT_V) && !integrator_writes_v;
}

static bool age_is_seen(const Scene *scene, const Features *features) {
    for (size_t i = 0; i < scene->output.attribute_count; i++)
        if (slot_named(scene, scene->output.attributes[i]) == SLOT_AGE)
            return true;
    return slots_have(features->kernel_reads, SLOT_AGE);
}

Features features_of(const Program *program) {
    const Scene *scene = program->scene;
    Features features = {.fixed_lives = true};
    note_kernels(program, &features);
    note_attractors(scene, &features);
    note_sources(scene, &features);
    note_forces(scene, &features);

    bool mortal = slots_have(slots_union(features.from_sources, features.kernel_writes), SLOT_LIFE);
    features.deaths |= mortal || features.end_of_killers > 0;
    features.clock = mortal || features.late_births || features.release || features.color_ramps ||
                     features.radius_ramps || age_is_seen(scene, &features);
    features.motion = only_kernels_move(scene, &features);
    return features;
}
