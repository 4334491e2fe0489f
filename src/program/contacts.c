/* The stages of shaders/neighbors/contacts.glsl and grain_push.glsl. */
#include "program/colliders.h"
#include "program/glsl.h"
#include "program/grids.h"

static void declare(const Program *program, Glsl *glsl) {
    glsl_define_size(glsl, "ROUNDS", program->scene->contacts.iterations);
    glsl_include(glsl, "grid_layout.h");
    glsl_include(glsl, "contacts.glsl");
}

static void declare_push(const Program *program, Glsl *glsl) {
    declare(program, glsl);
    glsl_define(glsl, "COLLIDES", program->scene->collider_count > 0);
    if (program->scene->collider_count > 0)
        colliders_declare_surfaces(program, glsl);
    glsl_include(glsl, "grain_push.glsl");
}

static void add_round(Lister *lister) {
    uint32_t colliders = (uint32_t)lister->program->scene->collider_count;
    uint32_t sweep = colliders_mesh_iterations(lister->program->scene);
    SlotSet course = SLOTS(SLOT_GRAIN_P, SLOT_GRAIN_V);
    SlotSet sums = SLOTS(SLOT_NEAR_PUSH, SLOT_NEAR_WEIGHT, SLOT_NEAR_OVERLAP);
    SlotSet grain = slots_union(
        course, SLOTS(SLOT_ID, SLOT_MASS, SLOT_PSCALE, SLOT_FIT, SLOT_SHIFT, SLOT_GIVE));
    lister_add(lister,
               (Stage){"advance grains", .function = "ls_advance_grain", .declare = declare,
                       .reads = SLOTS(SLOT_H, SLOT_V, SLOT_START_V, SLOT_TOUCHES, SLOT_MASS),
                       .writes = course, .sets = SLOTS(SLOT_GIVE)});
    grids_add(lister, (Stage){"meet grains", .function = "ls_meet_grains",
                              .argument = lister->program->constants.contacts_at,
                              .declare = declare, .reads = grain, .writes = SLOTS(SLOT_TOUCHED),
                              .sets = sums, .reads_of_others = grain});
    lister_add_now(lister,
                   (Stage){"push grains", .function = "ls_push_grain", .declare = declare_push,
                           .subjects = FOR_EXISTING, .moments = 1 << LS_START,
                           .reads = slots_union(sums, SLOTS(SLOT_H, SLOT_MASS, SLOT_PSCALE, SLOT_V,
                                                            SLOT_START_V, SLOT_GROUP)),
                           .writes = slots_union(
                               course, SLOTS(SLOT_FIT, SLOT_SHIFT, SLOT_TOUCHES, SLOT_ROUNDS)),
                           .reads_props = sweep > 0, .iterations = 2 * colliders + 2 + sweep,
                           .cost = 20 + 4.0 * colliders + sweep});
}

void contacts_add_stages(Lister *lister) {
    lister_add(lister,
               (Stage){"begin contacts", .function = "ls_begin_contacts", .declare = declare,
                       .reads = SLOTS(SLOT_START_P, SLOT_START_V, SLOT_H),
                       .sets = SLOTS(SLOT_GRAIN_P, SLOT_GRAIN_V, SLOT_ROUNDS, SLOT_TOUCHED)});
    for (uint32_t round = 0; round < lister->program->scene->contacts.iterations; round++)
        add_round(lister);
    lister_add(lister, (Stage){"end contacts", .function = "ls_end_contacts", .declare = declare,
                               .subjects = FOR_MOVING, .in_floats = true,
                               .reads = SLOTS(SLOT_GRAIN_P, SLOT_GRAIN_V, SLOT_TOUCHED),
                               .writes = SLOTS(SLOT_P, SLOT_V)});
}
