#include "program/transfers.h"

#include "program/program.h"

static SlotSet written_by(const Stages *stages, uint32_t first, uint32_t end) {
    SlotSet written = {0};
    for (uint32_t i = first; i < end; i++)
        written = slots_union(written, stages->items[i].writes);
    return written;
}

SlotSet transfers_checked(const Scene *scene, SlotSet slots) {
    SlotSet shown = {0};
    for (Slot slot = 0; slot < SLOT_SCRATCH; slot++) {
        if (!slots_have(slots, slot))
            continue;
        SlotInfo info = slot_info(scene, slot);
        slots_add(&shown, slot, info.shown && !ATTRIBUTE_TYPES[info.attribute.type].integer);
    }
    return shown;
}

static SlotSet scratch_among(SlotSet slots) {
    SlotSet scratch = {0};
    for (Slot slot = SLOT_SCRATCH; slot < SLOT_COUNT; slot++)
        slots_add(&scratch, slot, slots_have(slots, slot));
    return scratch;
}

/* A slot with no memory has the same value for everyone, or follows from the row. */
static void lay_out_published(const Program *program, Schedule *schedule) {
    const Stages *stages = &program->stages;
    SlotSet read = {0};
    for (const Stage *stage = stages->items; stage < stages_end_of_step(stages); stage++) {
        if (!schedule_publishes_for(schedule, stage))
            continue;
        read = slots_union(read, stage->reads_of_others);
        if (schedule_publishes_all(schedule) && stage->form == STAGE_KERNEL)
            read = slots_union(read, stage->reads);
    }
    read = slots_union(slots_common(read, program->layout.state.slots), scratch_among(read));
    columns_lay_out(program->scene, read, &schedule->published);
}

/* What must be right when the pass begins, for `needed` to be right when it ends. */
static SlotSet needed_before(const Stages *stages, const Schedule *schedule, const Pass *pass,
                             SlotSet needed) {
    if (pass->publishes_copy != NO_COPY)
        needed = slots_union(needed, schedule->published.slots);
    for (uint32_t i = pass->end_stage; i-- > pass->first_stage;) {
        const Stage *stage = &stages->items[i];
        needed = slots_union(slots_without(needed, stage->sets), stage->reads);
        if (pass->resumes) /* and then goes on from what it has set */
            needed = slots_union(needed, stage->sets);
        if (schedule->options.one_group && schedule_publishes_for(schedule, stage))
            needed = slots_union(needed, schedule->published.slots);
    }
    return needed;
}

/* `awaited` is the scratch that later passes need. Returns the same for the passes before. */
static SlotSet choose_transfers(const Program *program, const Schedule *schedule, Pass *pass,
                                SlotSet awaited) {
    const Stages *stages = &program->stages;
    SlotSet state = program->layout.state.slots, results = pass->checks;
    /* Such a pass comes both before and after itself. */
    bool repeats = pass_pieces(pass) > 1 || pass->resumes;
    bool in_loop = stretch_has(schedule->loop, (uint32_t)(pass - schedule->passes));
    uint32_t earlier = in_loop ? stages->loop.end : repeats ? pass->end_stage : pass->first_stage;
    SlotSet in_memory =
        scratch_among(written_by(stages, stages->routines[pass->routine].first, earlier));
    slots_add(&results, SLOT_ID, slots_any(pass->checks)); /* a failed check names the particle */
    pass->loads =
        slots_common(needed_before(stages, schedule, pass, results), slots_union(state, in_memory));
    if (repeats)
        awaited = slots_union(awaited, scratch_among(pass->loads));
    pass->stores = slots_common(written_by(stages, pass->first_stage, pass->end_stage),
                                slots_union(state, awaited));
    return slots_common(needed_before(stages, schedule, pass, awaited), in_memory);
}

/* What the loop's next turn needs, beside what is awaited after it. */
static SlotSet awaited_by_loop(const Program *program, Schedule *schedule, SlotSet awaited) {
    SlotSet carried = awaited;
    for (uint32_t i = schedule->loop.end; i-- > schedule->loop.first;)
        carried = choose_transfers(program, schedule, &schedule->passes[i], carried);
    return slots_union(awaited, carried);
}

void transfers_choose(const Program *program, Schedule *schedule) {
    lay_out_published(program, schedule);
    const Stages *stages = &program->stages;
    SlotSet changed = slots_common(program->layout.state.slots,
                                   written_by(stages, 0, stages->routines[ROUTINE_STEP].end));
    schedule->passes[schedule->pass_count - 1].checks = transfers_checked(program->scene, changed);
    SlotSet awaited = {0}, transferred = {0};
    for (uint32_t i = schedule_all_passes(schedule); i-- > 0;) {
        Pass *pass = &schedule->passes[i];
        if (i + 1 == schedule->loop.end)
            awaited = awaited_by_loop(program, schedule, awaited);
        awaited = choose_transfers(program, schedule, pass, awaited);
        transferred = slots_union(transferred, slots_union(pass->loads, pass->stores));
    }
    columns_lay_out(program->scene, scratch_among(transferred), &schedule->scratch);
}
