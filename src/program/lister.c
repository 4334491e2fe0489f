#include "program/lister.h"

#include "shaders/shared.h"

#include <assert.h>

/* A stage that names a slot has its low part too, where the scene has that. */
static SlotSet with_low_parts(const Scene *scene, SlotSet slots) {
    for (Slot slot = 0; slot < SLOT_COUNT; slot++)
        if (slots_have(slots, slot) && slot_has_low_part(scene, slot))
            slots_add(&slots, slot_low_part(slot), true);
    return slots;
}

void lister_add(Lister *lister, Stage stage) {
    const Scene *scene = lister->program->scene;
    Stages *stages = lister->stages;
    Stretch *routine = &stages->routines[lister->routine];
    assert(routine->end < MAX_STAGES);
    if (stage.subjects == FOR_EXISTING)
        stage.reads = slots_union(stage.reads, SLOTS(SLOT_ID, SLOT_BIRTH_STEP));
    if (stage.scope_at != 0)
        stage.reads = slots_union(stage.reads, SLOTS(SCOPE_SLOTS));
    slots_add(&stage.reads, SLOT_H, stage.subjects == FOR_MOVING);
    slots_add(&stage.reads, SLOT_INSTANT, stage.moments != 0 && stage.moment == LS_WITHIN);
    stage.sets = with_low_parts(scene, stage.sets);
    stage.reads = with_low_parts(scene, slots_union(stage.reads, stage.writes));
    stage.writes = with_low_parts(scene, slots_union(stage.writes, stage.sets));
    stage.evaluation = lister->evaluation;
    stages->moments |= stage.moments;
    stages->sweep |= stage.sweeps;
    if (stage.row_reads > stages->row_reads)
        stages->row_reads = stage.row_reads;
    stages->items[routine->end++] = stage;
}

void lister_add_now(Lister *lister, Stage stage) {
    const unsigned all = 1 << LS_START | 1 << LS_MIDDLE | 1 << LS_END;
    stage.moment = lister->moment;
    stage.moments |= lister->moment == LS_WITHIN ? all : 1U << lister->moment;
    lister_add(lister, stage);
}
