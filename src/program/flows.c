#include "program/flows.h"

#include "program/prop_voxels.h"
#include "scene/descriptors.h"

enum {
    SAMPLE_COST = 200
};

void flows_pack_force(const Program *program, size_t index, uint32_t *words) {
    const Force *force = &program->scene->forces[index];
    if (force_flow(force) != FLOW_NONE)
        words[4 * LS_FLOW_POSE] =
            program->constants.poses_at + props_find(&program->props, &force->shape.input)->pose_at;
}

static uint32_t count_evaluations(const Scene *scene) {
    return scene->integrator == INTEGRATOR_RK4        ? 4
           : scene->integrator == INTEGRATOR_LEAPFROG ? 2
                                                      : 1;
}

static void declare(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    bool change = false, shift = false;
    glsl_begin_list(glsl, "WINDS");
    for (size_t i = 0; i < scene->force_count; i++) {
        const Force *force = &scene->forces[i];
        if (force_flow(force) == FLOW_NONE)
            continue;
        change |= shape_deforms(&force->shape);
        shift |= prop_voxels_shift(force->shape.input.clip);
        if (force_flow(force) == FLOW_WIND)
            glsl_add_item(glsl, "%uu, %uu", program->constants.force_at[i],
                          program->constants.scopes.of_forces[i]);
    }
    glsl_define(glsl, "FLOWS_CHANGE", change);
    glsl_define(glsl, "FLOWS_SHIFT", shift);
    glsl_define_size(glsl, "FLOW_EVALUATIONS", count_evaluations(scene));
    prop_voxels_declare(glsl);
    glsl_include(glsl, "drag.glsl");
}

static void add_sampling(const Force *force, uint32_t times, Stage *stage) {
    stage->shader = force_descriptor(force)->shader;
    stage->declare = declare;
    stage->reads_props = true;
    stage->iterations += force_descriptor(force)->iterations;
    stage->cost += (double)times * SAMPLE_COST * (1 + shape_deforms(&force->shape)) *
                   (prop_voxels_shift(force->shape.input.clip) ? 3 : 1);
}

bool flows_prepare_stage(const Scene *scene, const Force *force, Stage *stage) {
    FlowMode mode = force_flow(force);
    stage->function = mode == FLOW_FORCE ? "ls_flow_force" : "ls_flow_drag";
    add_sampling(force, 1, stage);
    return mode == FLOW_FORCE || (mode == FLOW_WIND && scene->integrator == INTEGRATOR_ADAPTIVE);
}

bool flows_add_winds(Lister *lister) {
    const Scene *scene = lister->program->scene;
    Stage stage = {"advect", .function = "ls_apply_winds", .subjects = FOR_MOVING,
                   .reads = SLOTS(SLOT_START_P, SLOT_START_V, SCOPE_SLOTS),
                   .writes = SLOTS(SLOT_P, SLOT_V)};
    for (size_t i = 0; i < scene->force_count; i++)
        if (force_flow(&scene->forces[i]) == FLOW_WIND)
            add_sampling(&scene->forces[i], 1, &stage);
    if (!stage.shader || scene->integrator == INTEGRATOR_ADAPTIVE ||
        scene->integrator == INTEGRATOR_NONE)
        return false;
    lister_add_now(lister, stage);
    return true;
}

void flows_add_velocities(Lister *lister) {
    const Scene *scene = lister->program->scene;
    uint32_t evaluations = count_evaluations(scene);
    for (size_t i = 0; i < scene->force_count; i++) {
        if (force_flow(&scene->forces[i]) != FLOW_VELOCITY)
            continue;
        Stage stage = {"advect",
                       STAGE_MOVE,
                       "ls_carry",
                       lister->program->constants.force_at[i],
                       .scope_at = lister->program->constants.scopes.of_forces[i],
                       .subjects = FOR_MOVING,
                       .moment = LS_START,
                       .moments = 1U << LS_START | (evaluations > 1) << LS_MIDDLE |
                                  (evaluations > 2) << LS_END,
                       .reads = SLOTS(SLOT_START_P),
                       .writes = SLOTS(SLOT_P, SLOT_V)};
        add_sampling(&scene->forces[i], evaluations, &stage);
        lister_add(lister, stage);
    }
}
