#include "program/adaptive.h"

#include "program/lister.h"
#include "scene/pack.h"
#include "shaders/shared.h"

/* A finer tolerance is reached sooner at a higher order. These decide bits. */
static uint32_t columns_for(const Scene *scene) {
    return scene->tolerance >= 1e-7 ? 3 : scene->tolerance >= 1e-10 ? 4 : 5;
}

uint32_t adaptive_evaluations(const Scene *scene) {
    return 1 + columns_for(scene) * (columns_for(scene) + 1);
}

bool adaptive_shares_division(const Program *program) {
    return program->scene->integrator == INTEGRATOR_ADAPTIVE &&
           (program->features.nbody || program->stages.row_reads != ROWS_OWN);
}

/* Lagrange's, at zero, among the squared strides of the columns from `first` to `last`. */
static double weight_of(uint32_t column, uint32_t first, uint32_t last) {
    double weight = column >= first, square = (double)column * column;
    for (uint32_t other = first; other <= last; other++)
        if (other != column)
            weight *= square / (square - (double)other * other);
    return weight;
}

static void list_columns(const Scene *scene, Glsl *glsl) {
    uint32_t last = columns_for(scene);
    glsl_define_size(glsl, "COLUMNS", last);
    glsl_begin_list(glsl, "COLUMN_LIST");
    for (uint32_t column = 1; column <= last; column++) {
        double stride = 0.5 / column, weight = weight_of(column, 1, last);
        double excess = weight - weight_of(column, 2, last);
        glsl_add_item(glsl, "%uu, uvec2(%uu, %uu), uvec2(%uu, %uu), uvec2(%uu, %uu)", column,
                      pack_float(stride), pack_low_part(stride), pack_float(weight),
                      pack_low_part(weight), pack_float(excess), pack_low_part(excess));
    }
}

static bool forces_are_pairs(const Program *program) {
    const Features *has = &program->features;
    return program->pulls[PULL_NBODY].few && program->scene->force_count == 1 && !has->field &&
           !features_kernels_push(has);
}

/* Does a force see only the floats of P? No piece is short enough to get under their rounding. */
static bool forces_see_floats(const Program *program) {
    const uint32_t *kernels = program->features.kernels_with;
    return program->features.pushes || kernels[KERNEL_FIELD] + kernels[KERNEL_FORCE] > 0 ||
           program->pulls[PULL_NBODY].tree || program->pulls[PULL_FIELD].tree;
}

void adaptive_declare(const Program *program, Glsl *glsl) {
    bool in_floats = program->scene->precision == PRECISION_SINGLE || forces_see_floats(program);
    list_columns(program->scene, glsl);
    glsl_define(glsl, "SHARES_DIVISION", adaptive_shares_division(program));
    glsl_define_size(glsl, "FORCE_ROUNDING",
                     pack_float(forces_are_pairs(program) ? 0x1p-47 : 0x1p-22));
    glsl_define_size(glsl, "PLACE_ROUNDING", pack_float(in_floats ? 0x1p-28 : 0x1p-52));
    glsl_include(glsl, "adaptive.glsl");
}

static SlotSet slots_from(Slot first, Slot last) {
    SlotSet slots = {0};
    for (Slot slot = first; slot <= last; slot++)
        slots_add(&slots, slot, true);
    return slots;
}

void adaptive_add_stages(Lister *lister) {
    Stages *stages = lister->stages;
    SlotSet course = slots_from(SLOT_TICKS, SLOT_BASE_V),
            sums = slots_from(SLOT_SLOPE, SLOT_BAD_GAIN);
    SlotSet changed = slots_union(course, SLOTS(SLOT_P, SLOT_V));
    lister_add(lister, (Stage){"begin division", .function = "ls_begin_division",
                               .reads = SLOTS(SLOT_P, SLOT_V, SLOT_H), .sets = course});
    stages->loop.first = stages->routines[ROUTINE_STEP].end;
    stages_add_evaluation(lister, LS_WITHIN);
    if (lister->has->drag)
        lister_add_now(lister, (Stage){"drag", STAGE_FORCE, "ls_air_force", LS_CONSTANT_AIR,
                                       .reads = SLOTS(SLOT_P, SLOT_V, SLOT_MASS, SCOPE_SLOTS),
                                       .writes = SLOTS(SLOT_FORCE)});
    lister_add(lister, (Stage){"extrapolate", .function = "ls_extrapolate",
                               .reads = SLOTS(SLOT_FORCE, SLOT_MASS, SLOT_PULL_LOW),
                               .writes = slots_union(slots_union(changed, sums),
                                                     SLOTS(SLOT_H, SLOT_DOOMED, SLOT_LAST_FORCE)),
                               .cost = 20});
    lister_add(lister,
               (Stage){"judge", .function = "ls_judge_attempt",
                       .reads = slots_union(sums, SLOTS(SLOT_H, SLOT_ID)),
                       .writes = slots_union(changed, SLOTS(SLOT_PASSED_P, SLOT_PASSED_SECONDS)),
                       .sets = SLOTS(SLOT_PASSED_INSTANT),
                       .awaits_all = adaptive_shares_division(lister->program)});
    stages_add_kill_radii(lister);
    stages->loop.end = stages->routines[ROUTINE_STEP].end;
    lister_add(lister, (Stage){"end division", .function = "ls_end_division",
                               .reads = SLOTS(SLOT_LAST_FORCE), .sets = SLOTS(SLOT_FORCE)});
}
