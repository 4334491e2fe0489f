#include "program/advice.h"

#include "program/extent.h"
#include "program/program.h"
#include "scene/births.h"
#include "scene/descriptors.h"

static bool writes(const Program *program, size_t kernel, Builtin attribute) {
    return features_kernel_role(program, kernel) != KERNEL_BIRTH &&
           (program->kernels[kernel]->writes & frame_mask_of(attribute)) != 0;
}

static void warn_of_moving_twice(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    for (size_t i = 0; i < scene->kernel_count; i++)
        if (writes(program, i, BUILTIN_P) && !scene->integrator_given)
            report(reporter, REPORT_WARNING,
                   "%s: the kernel writes P and the integrator moves particles too, so they may "
                   "move twice; set \"integrator\" to \"none\", or to \"leapfrog\" to keep both",
                   scene->kernels[i].place);
}

static void warn_of_overwritten(const Program *program, const Reporter *reporter) {
    const struct {
        bool ramps;
        Builtin attribute;
        const char *key;
    } ramped[] = {{program->features.color_ramps, BUILTIN_CD, "color_over_life"},
                  {program->features.radius_ramps, BUILTIN_PSCALE, "radius_over_life"}};
    for (size_t i = 0; i < program->scene->kernel_count; i++)
        for (size_t j = 0; j < COUNT_OF(ramped); j++)
            if (ramped[j].ramps && writes(program, i, ramped[j].attribute))
                report(reporter, REPORT_WARNING,
                       "%s: the kernel writes %s, which \"%s\" then replaces in the sources that "
                       "have it; to keep both, fade in the kernel, by age / life",
                       program->scene->kernels[i].place,
                       BUILTIN_ATTRIBUTES[ramped[j].attribute].name, ramped[j].key);
}

static bool attractors_are_used(const Program *program) {
    const Features *has = &program->features;
    bool force_is_used = program->scene->integrator != INTEGRATOR_NONE || has->orbits;
    for (size_t i = 0; i < program->scene->kernel_count; i++) {
        if (program->kernels[i]->reads_attractors)
            return true;
        force_is_used |= program->kernels[i]->reads_force;
    }
    return has->end_of_killers > 0 || (has->field && force_is_used);
}

static void warn_of_unused_attractors(const Program *program, const Reporter *reporter) {
    static const char *const CAUSES[] = {
        [FIELD_BUILT_IN] = "their pull moves nothing while the integrator is \"none\"; choose "
                           "another integrator",
        [FIELD_KERNEL] = "field.kernel takes the place of their pull, and no kernel reads input 1; "
                         "to keep their pull, move the kernel from \"field\" to \"kernels\"",
        [FIELD_OFF] = "\"field\" is false, and no kernel reads input 1; to have them pull, remove "
                      "\"field\"",
    };
    const Scene *scene = program->scene;
    if (scene->attractor_count > 0 && !attractors_are_used(program))
        report(reporter, REPORT_WARNING,
               "%s: attractors: nothing reads the attractors: %s, or else remove them", scene->path,
               CAUSES[scene->field.kind]);
}

static void warn_of_unused_neighbors(const Program *program, const Reporter *reporter) {
    bool used = program->features.lists;
    for (size_t i = 0; i < program->scene->kernel_count; i++)
        used |= program->kernels[i]->meets_neighbors;
    if (program->scene->neighbors.radius.given && !used)
        report(reporter, REPORT_WARNING,
               "%s: neighbors: does nothing, since no kernel reads Nebr or NumNebrs or has "
               "lodestone_for_neighbors; a flock and contacts have radii of their own",
               program->scene->path);
}

static bool some_attractor_pulls(const Scene *scene) {
    Interval strength = extent_of_number(scene, &scene->field.strength);
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        const AttractorGroup *group = &scene->attractor_groups[i];
        Interval weight = extent_of_column(scene, group->points, "weight", &group->weight);
        if (group->count > 0 &&
            (strength.most * weight.most > 0 || strength.least * weight.least > 0))
            return true;
    }
    return false;
}

static void warn_of_still_orbits(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    if (!program->features.orbits || program->features.nbody ||
        (program->features.field && some_attractor_pulls(scene)))
        return;
    size_t source = 0;
    while (value_is_zero(&scene->sources[source].circular_orbit))
        source++;
    report(reporter, REPORT_WARNING,
           "%s: particles[%zu].circular_orbit: gives zero velocity, because no attractor pulls; "
           "add to \"attractors\" one of positive weight to circle, or turn the source with "
           "\"spin\" instead",
           scene->path, source);
}

/* Is the burst born at the very end of a step that a written frame ends with? The first frame of a
 * run without pre-roll does not count: that is the initial state, as everyone expects. */
static bool lands_on_frame(const Scene *scene, const Source *source, int32_t *frame) {
    const Timeline *time = &scene->time;
    double frames = births_instant(time, source, 0) / time->substeps;
    if (source->rate > 0 || source->count == 0 || frames <= -time->preroll ||
        time->start + frames > time->end || frames != (double)(int64_t)frames)
        return false;
    *frame = (int32_t)(time->start + frames);
    return frame_list_contains(&scene->output.frames, *frame);
}

static bool awaits_kernel(const Program *program, const Source *source, Builtin attribute) {
    for (size_t i = 0; i < program->scene->kernel_count; i++)
        if (features_kernel_role(program, i) == KERNEL_BIRTH &&
            (program->kernels[i]->writes >> attribute & 1))
            return false;
    return slots_have(program->features.kernel_writes, (Slot)attribute) &&
           frame_find(program_output(program), BUILTIN_ATTRIBUTES[attribute].name) >= 0 &&
           !features_source_sets(source, attribute);
}

static void warn_of_raw_burst(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        bool color = awaits_kernel(program, source, BUILTIN_CD);
        bool radius = awaits_kernel(program, source, BUILTIN_PSCALE);
        int32_t frame;
        if (!(color || radius) || !lands_on_frame(scene, source, &frame))
            continue;
        const char *and = color && radius ? " and " : "";
        report(reporter, REPORT_WARNING,
               "%s: particles[%zu]: the burst is born as frame %d is written, before any kernel "
               "has run on it, so there it is %s%s%s; give the source a %s%s%s, or have it born "
               "just before, with \"at\": \"%.2ff\"",
               scene->path, i, frame, color ? "white" : "", and, radius ? "of radius 0.01" : "",
               color ? "\"color\"" : "", and, radius ? "\"radius\"" : "", frame - 0.01);
        return;
    }
}

static bool some_force_is_divided(const Scene *scene) {
    for (size_t i = 0; i < scene->force_count; i++) {
        const ForceDescriptor *force = force_descriptor(&scene->forces[i]);
        FlowMode flow = force_flow(&scene->forces[i]);
        if (force->effect == FORCE_PUSHES && !force->ignores_mass && flow != FLOW_WIND &&
            flow != FLOW_VELOCITY)
            return true;
    }
    return false;
}

static bool masses_matter(const Program *program) {
    const Scene *scene = program->scene;
    const Features *has = &program->features;
    bool divided = some_force_is_divided(scene) || has->nbody || scene->contacts.wanted ||
                   (has->field && !scene->field.scale_by_mass) || features_kernels_push(has);
    return divided || slots_have(has->kernel_reads, SLOT_MASS);
}

static void warn_of_lost_masses(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        if (!source->points || !scene_points_are_baked(source->points) ||
            features_source_sets(source, BUILTIN_MASS) || !masses_matter(program))
            continue;
        report(reporter, REPORT_WARNING,
               "%s: particles[%zu].file: this frame of a bake holds no mass, so every mass is 1 "
               "here; bake it with \"mass\" in output.attributes, or give this source a \"mass\"",
               scene->path, i);
        return;
    }
}

static void warn_of_immortal_parents(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    for (size_t i = 0; i < scene->source_count && !program->features.deaths; i++)
        if (source_spawns(&scene->sources[i]) && scene->sources[i].spawn.on == TRIGGER_DEATH)
            report(reporter, REPORT_WARNING,
                   "%s: particles[%zu].spawn.on: nothing spawns, as nothing dies; give the parents "
                   "a \"life\"",
                   scene->path, i);
}

void advice_give(const Program *program, const Reporter *reporter) {
    if (!reporter)
        return;
    warn_of_moving_twice(program, reporter);
    warn_of_overwritten(program, reporter);
    warn_of_unused_attractors(program, reporter);
    warn_of_unused_neighbors(program, reporter);
    warn_of_still_orbits(program, reporter);
    warn_of_raw_burst(program, reporter);
    warn_of_lost_masses(program, reporter);
    warn_of_immortal_parents(program, reporter);
    advice_on_scale(program, reporter);
    advice_on_nbody(program, reporter);
}
