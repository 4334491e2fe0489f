/* The stage of shaders/step/orient.glsl. */
#include "program/colliders.h"
#include "program/generate.h"
#include "program/lister.h"

void generate_orient(const Program *program, Glsl *glsl) {
    const Scene *scene = program->scene;
    text_printf(glsl->text, "\n#define LS_ORIENT %s",
                slot_info(scene, slot_named(scene, "orient")).field);
    glsl_define(glsl, "MOVED_BY_KERNELS", program->features.motion);
    glsl_define(glsl, "MAY_REST", scene->collider_count > 0);
    glsl_define(glsl, "MAY_STICK", colliders_stick(scene));
    glsl_include(glsl, "orient.glsl");
}

void orient_add_stage(Lister *lister) {
    const Scene *scene = lister->program->scene;
    SlotSet reads = SLOTS(SLOT_TURNING, SLOT_P, SLOT_V, SLOT_MOTION);
    slots_add(&reads, SLOT_HOST, colliders_stick(scene));
    lister_add(lister, (Stage){"orient", .function = "ls_orient", .declare = generate_orient,
                               .subjects = FOR_MOVING, .reads = reads,
                               .writes = SLOTS(slot_named(scene, "orient")), .cost = 30});
}
