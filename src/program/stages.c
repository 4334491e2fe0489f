#include "program/stages.h"

#include "program/colliders.h"
#include "program/events.h"
#include "program/flows.h"
#include "program/generate.h"
#include "program/grids.h"
#include "program/shapes.h"
#include "scene/descriptors.h"
#include "shaders/shared.h"

enum {
    KERNEL_ITERATIONS = 16 /* a guess; the shader reports a spent budget */
};

#define CLOCK_SLOTS SLOT_BIRTH_STEP, SLOT_BIRTH_LAG, SLOT_AGE_OFFSET

static void add_kernel(Lister *lister, uint32_t index) {
    const Scene *scene = lister->program->scene;
    const Dialect *kernel = lister->program->kernels[index];
    Stage stage = {.name = scene->kernels[index].path,
                   .form = STAGE_KERNEL,
                   .argument = index,
                   .scope_at = lister->program->constants.scopes.of_kernels[index],
                   .subjects = FOR_EXISTING,
                   .reads = features_kernel_reads(kernel),
                   .writes = features_kernel_writes(kernel),
                   .in_floats = true,
                   .row_reads = kernel->others.rows,
                   .sweeps = kernel->others.sweeps,
                   .reads_of_others = slots_of_attributes(kernel->reads_of_others),
                   .reads_attractors = true,
                   .reads_props = kernel->reads_samplers,
                   .iterations = scene->attractor_count + KERNEL_ITERATIONS,
                   .cost = 4.0 * scene->attractor_count + 100};
    slots_add(&stage.reads, SLOT_FORCE, kernel->reads_force);
    slots_add(&stage.reads, SLOT_RELEASE, true);
    slots_add(&stage.reads, SLOT_BIRTH_LAG, slots_have(stage.writes, SLOT_AGE));
    slots_add(&stage.writes, SLOT_AGE_OFFSET, slots_have(stage.writes, SLOT_AGE));
    slots_add(&stage.writes, SLOT_FORCE, kernel->writes_force);
    slots_add(&stage.writes, SLOT_DOOMED, kernel->kills);
    slots_add(&stage.reads_of_others, SLOT_FORCE, kernel->reads_force_of_others);
    slots_add(&stage.reads_of_others, SLOT_DRAG, kernel->reads_drag_of_others);
    if (kernel->asks_alive && lister->has->deaths) {
        RowReads rows = kernel->alive.rows > ROWS_UNKNOWN ? kernel->alive.rows : ROWS_UNKNOWN;
        stage.row_reads = rows > stage.row_reads ? rows : stage.row_reads;
        slots_add(&stage.reads_of_others, SLOT_ID, true);
    }
    grids_prepare_kernel(lister, kernel, &stage);
    lister_add_now(lister, stage);
}

static void add_kernels(Lister *lister, KernelRole role) {
    for (uint32_t i = 0; i < lister->program->scene->kernel_count; i++)
        if (features_kernel_role(lister->program, i) == role)
            add_kernel(lister, i);
}

static SlotSet field_sums(const Lister *lister) {
    SlotSet sums = SLOTS(SLOT_FORCE);
    slots_add(&sums, SLOT_WEIGHT_SUM, lister->program->scene->field.normalize);
    return sums;
}

static void add_clearing(Lister *lister) {
    lister_add(lister,
               (Stage){"clear force", .function = "ls_clear_force", .sets = field_sums(lister)});
}

static void add_field(Lister *lister) {
    uint32_t count = lister->program->scene->attractor_count;
    if (lister->program->pulls[PULL_FIELD].used)
        pulls_add_stages(lister, PULL_FIELD);
    else
        lister_add_now(lister,
                       (Stage){"field", STAGE_ATTRACTORS, "ls_add_pull", .declare = generate_field,
                               .reads = SLOTS(SLOT_P), .writes = field_sums(lister),
                               .reads_attractors = true, .end_attractor = count, .cost = count});
    lister_add_now(lister, (Stage){"scale field", .function = "ls_scale_pull",
                                   .declare = generate_field, .reads = SLOTS(SLOT_MASS),
                                   .writes = field_sums(lister), .reads_attractors = true});
}

static void add_force(Lister *lister, Stage stage) {
    stage.form = STAGE_FORCE;
    stage.iterations++; /* it may be called in a loop */
    stage.reads = slots_union(stage.reads, SLOTS(SLOT_P, SLOT_V, SLOT_MASS));
    stage.writes = SLOTS(SLOT_FORCE);
    lister_add_now(lister, stage);
}

static void add_push(Lister *lister, size_t index) {
    const Scene *scene = lister->program->scene;
    const ForceDescriptor *force = force_descriptor(&scene->forces[index]);
    Stage stage = {force->variant.name,
                   .function = force->function,
                   .argument = lister->program->constants.force_at[index],
                   .scope_at = lister->program->constants.scopes.of_forces[index],
                   .shader = force->shader,
                   .reads = force->meeting ? SLOTS_OF_FLOCK : NO_SLOTS,
                   .in_grid_order = force->meeting != NULL,
                   .iterations = force->iterations,
                   .cost = 20};
    shapes_prepare_stage(scene, &scene->forces[index], &stage);
    if (force_flow(&scene->forces[index]) == FLOW_NONE ||
        flows_prepare_stage(scene, &scene->forces[index], &stage))
        add_force(lister, stage);
}

/* All but the force kernels. */
static void add_forces(Lister *lister) {
    const Scene *scene = lister->program->scene;
    add_clearing(lister);
    if (lister->has->field)
        add_field(lister);
    add_kernels(lister, KERNEL_FIELD);
    if (lister->has->nbody)
        pulls_add_stages(lister, PULL_NBODY);
    if (lister->has->gravity)
        add_force(lister,
                  (Stage){"gravity", .function = "ls_gravity", .argument = LS_CONSTANT_GRAVITY});
    for (size_t i = 0; i < scene->force_count; i++) {
        const ForceDescriptor *force = force_descriptor(&scene->forces[i]);
        uint32_t scope_at = lister->program->constants.scopes.of_forces[i];
        if (force->effect == FORCE_ACCELERATES && scope_at != 0)
            add_force(lister, (Stage){"gravity", .function = "ls_gravity",
                                      .argument = scope_at + LS_SCOPE_SUM, .scope_at = scope_at});
        if (force->meeting)
            grids_add_meeting(lister, i);
        if (force->effect == FORCE_PUSHES)
            add_push(lister, i);
    }
    if (slots_have(lister->has->kernel_writes, SLOT_DRAG))
        lister_add(lister,
                   (Stage){"own drag", .function = "ls_add_own_drag", .shader = "own_drag.glsl",
                           .reads = SLOTS(SLOT_V, SLOT_MASS, SLOT_DRAG),
                           .writes = SLOTS(SLOT_FORCE), .cost = 5});
}

static void add_beginning(Lister *lister) {
    Stage stage = {"begin", .function = "ls_begin_step",
                   .reads = SLOTS(SLOT_P, SLOT_ID, CLOCK_SLOTS),
                   .sets = SLOTS(SLOT_ORIGIN, SLOT_DOOMED)};
    /* Else h is always its default, and needs no memory. */
    slots_add(&stage.sets, SLOT_H,
              lister->has->clock || lister->has->deaths ||
                  lister->program->scene->integrator == INTEGRATOR_ADAPTIVE);
    slots_add(&stage.sets, SLOT_AGE, lister->has->clock);
    slots_add(&stage.reads, SLOT_LAUNCH, lister->has->release);
    if (lister->has->release)
        stage.writes = SLOTS(SLOT_V, SLOT_RELEASE);
    lister_add(lister, stage);
}

/* What these kernels add to the force holds for the whole step. */
static void add_early_kernels(Lister *lister) {
    lister->moment = LS_START;
    if (lister->has->early_field)
        add_forces(lister);
    else
        add_clearing(lister);
    lister_add(lister, (Stage){"note force", .function = "ls_note_force",
                               .reads = SLOTS(SLOT_FORCE), .sets = SLOTS(SLOT_HELD_FORCE)});
    add_kernels(lister, KERNEL_EARLY);
    lister_add(lister, (Stage){"hold force", .function = "ls_hold_force",
                               .reads = SLOTS(SLOT_FORCE), .writes = SLOTS(SLOT_HELD_FORCE)});
}

static void add_drift(Lister *lister, const char *function) {
    lister_add(lister, (Stage){"drift", .function = function, .subjects = FOR_MOVING,
                               .reads = SLOTS(SLOT_V), .writes = SLOTS(SLOT_P)});
}

static void add_kick(Lister *lister, const char *function) {
    lister_add(lister, (Stage){"kick", .function = function, .subjects = FOR_MOVING,
                               .reads = SLOTS(SLOT_FORCE, SLOT_MASS, SLOT_PULL_LOW),
                               .writes = SLOTS(SLOT_V), .cost = 4});
}

void stages_add_evaluation(Lister *lister, int moment) {
    lister->moment = moment;
    add_forces(lister);
    if (lister->has->kernels_with[KERNEL_EARLY] > 0)
        lister_add(lister, (Stage){"add held force", .function = "ls_add_held_force",
                                   .reads = SLOTS(SLOT_HELD_FORCE), .writes = SLOTS(SLOT_FORCE)});
    add_kernels(lister, KERNEL_FORCE);
}

static void add_rk4(Lister *lister) {
    static const int moments[] = {LS_START, LS_MIDDLE, LS_MIDDLE, LS_END};
    for (lister->evaluation = 0; lister->evaluation < 4; lister->evaluation++) {
        stages_add_evaluation(lister, moments[lister->evaluation]);
        lister_add(lister,
                   (Stage){"rk4", .function = "ls_take_slope", .subjects = FOR_MOVING,
                           .reads = SLOTS(SLOT_FORCE, SLOT_MASS, SLOT_START_P, SLOT_START_V),
                           .writes = SLOTS(SLOT_P, SLOT_V, SLOT_SUM_V, SLOT_SUM_A), .cost = 4});
    }
    lister->evaluation = NO_EVALUATION;
}

static void add_integrator(Lister *lister) {
    lister_add(lister,
               (Stage){"note start", .function = "ls_note_start", .reads = SLOTS(SLOT_P, SLOT_V),
                       .sets = SLOTS(SLOT_START_P, SLOT_START_V)});
    switch (lister->program->scene->integrator) {
    case INTEGRATOR_LEAPFROG:
        add_drift(lister, "ls_half_drift");
        stages_add_evaluation(lister, LS_MIDDLE);
        add_kick(lister, "ls_kick");
        add_drift(lister, "ls_half_drift");
        break;
    case INTEGRATOR_EULER:
        stages_add_evaluation(lister, LS_START);
        add_kick(lister, "ls_kick");
        add_drift(lister, "ls_drift");
        break;
    case INTEGRATOR_DIRECT:
        stages_add_evaluation(lister, LS_START);
        add_kick(lister, "ls_follow_force");
        add_drift(lister, "ls_drift");
        break;
    case INTEGRATOR_RK4:
        add_rk4(lister);
        break;
    case INTEGRATOR_ADAPTIVE:
        adaptive_add_stages(lister);
        break;
    case INTEGRATOR_NONE: /* kernels may still read the total force */
        stages_add_evaluation(lister, LS_START);
        break;
    }
}

static void add_resistance(Lister *lister) {
    const Scene *scene = lister->program->scene;
    lister->moment = LS_MIDDLE;
    if (!flows_add_winds(lister) && lister->has->drag && scene->integrator != INTEGRATOR_ADAPTIVE)
        lister_add_now(lister, (Stage){"drag", .function = "ls_apply_drag", .shader = "drag.glsl",
                                       .subjects = FOR_MOVING,
                                       .reads = SLOTS(SLOT_START_P, SLOT_START_V, SCOPE_SLOTS),
                                       .writes = SLOTS(SLOT_P, SLOT_V), .cost = 20});
    flows_add_velocities(lister);
    lister->moment = LS_END;
    if (scene->contacts.wanted)
        contacts_add_stages(lister);
    if (scene->max_speed.given && scene->integrator != INTEGRATOR_NONE)
        lister_add_now(lister,
                       (Stage){"limit speed", .function = "ls_limit_speed", .subjects = FOR_MOVING,
                               .reads = SLOTS(SLOT_START_P), .writes = SLOTS(SLOT_P, SLOT_V)});
}

void stages_add_kill_radii(Lister *lister) {
    const Features *has = lister->has;
    if (has->end_of_killers == 0)
        return;
    SlotSet path = SLOTS(SLOT_P, SLOT_ORIGIN, SLOT_H);
    if (lister->moment == LS_WITHIN) /* as the loop's last stage, it reports its course too */
        path = SLOTS(SLOT_P, SLOT_PASSED_P, SLOT_PASSED_INSTANT, SLOT_PASSED_SECONDS,
                     SLOT_ALL_STRAY, SLOT_ALL_GAIN, SLOT_TICKS, SLOT_STRIDES);
    SlotSet fate = SLOTS(SLOT_DOOMED);
    slots_add(&fate, SLOT_H, lister->moment == LS_WITHIN);
    lister_add_now(lister, (Stage){"kill radii", STAGE_ATTRACTORS, "ls_try_kill_radius",
                                   .shader = "kill_radius.glsl", .moments = 1 << LS_START,
                                   .reads = path, .writes = fate, .reads_attractors = true,
                                   .first_attractor = has->first_killer,
                                   .end_attractor = has->end_of_killers,
                                   .cost = has->end_of_killers - has->first_killer});
}

static void add_ending(Lister *lister) {
    const Program *program = lister->program;
    SlotSet state = program->layout.state.slots;
    if (slots_have(state, SLOT_MOTION))
        lister_add(lister, (Stage){"measure motion", .function = "ls_measure_motion",
                                   .subjects = FOR_EXISTING, .reads = SLOTS(SLOT_P, SLOT_ORIGIN),
                                   .writes = SLOTS(SLOT_MOTION)});
    if (slots_have(state, SLOT_TURNING))
        orient_add_stage(lister);
    if (!lister->has->clock && !lister->has->deaths)
        return;
    Stage stage = {"age",
                   .function = "ls_grow_older",
                   .subjects = FOR_EXISTING,
                   .reads =
                       SLOTS(CLOCK_SLOTS, SLOT_LIFE, SLOT_RAMPS, SLOT_BIRTH_CD, SLOT_BIRTH_PSCALE),
                   .writes = SLOTS(SLOT_ID, SLOT_AGE, SLOT_DOOMED),
                   .iterations = program->constants.ramp_stops + 2};
    slots_add(&stage.writes, SLOT_CD, slots_have(state, SLOT_BIRTH_CD));
    slots_add(&stage.writes, SLOT_PSCALE, slots_have(state, SLOT_BIRTH_PSCALE));
    lister_add(lister, stage);
}

static void add_step(Lister *lister) {
    const Program *program = lister->program;
    add_beginning(lister);
    if (lister->has->kernels_with[KERNEL_EARLY] > 0)
        add_early_kernels(lister);
    add_integrator(lister);
    add_resistance(lister);
    lister->moment = LS_END;
    add_kernels(lister, KERNEL_LATE);
    if (events_follow_paths(program))
        events_add_path(lister);
    else if (program->scene->collider_count > 0)
        lister_add(lister, colliders_stage(program));
    if (program->scene->integrator != INTEGRATOR_ADAPTIVE && lister->has->end_of_killers > 0) {
        stages_add_kill_radii(lister);
        if (lister->has->spawns)
            events_add_late_deaths(lister);
    }
    add_ending(lister);
}

static void begin_routine(Lister *lister, Routine routine) {
    uint32_t first = lister->stages->routines[routine - 1].end;
    lister->stages->routines[routine] = (Stretch){first, first};
    lister->routine = routine;
    lister->moment = LS_END;
}

void stages_list(const Program *program, Stages *stages) {
    const Features *has = &program->features;
    Lister lister = {program, has, stages, ROUTINE_STEP, NO_EVALUATION};
    add_step(&lister);
    begin_routine(&lister, ROUTINE_ORBITS);
    for (Pull pull = 0; pull < PULL_COUNT && has->orbits; pull++)
        if (program->pulls[pull].used)
            pulls_add_stages(&lister, pull);
    begin_routine(&lister, ROUTINE_MEASURE);
    if (program->scene->diagnostics.recorded)
        diagnostics_add_stages(&lister);
    if (has->births_follow_meshes)
        stages->moments |= 1U << LS_START | 1U << LS_END;
    if (has->orbits || has->kernels_with[KERNEL_BIRTH] > 0 || stages->moments == 0)
        stages->moments |= 1U << LS_END;
}
