#include "program/grids.h"

#include "scene/descriptors.h"

#include <stdio.h>

/* Guesses for a particle with 32 neighbours; the clock and the shaders' reports correct them. */
enum {
    MEETING_COST = 400,
    MEETING_ITERATIONS = 150,
};

bool grids_is_of_grains(const Program *program, uint32_t at) {
    return program->scene->contacts.wanted && at == program->constants.contacts_at;
}

static bool spoils_grid(const Stage *stage) {
    return stage->form == STAGE_INDEX || slots_overlap(stage->writes, SLOTS(SLOT_P, SLOT_GRAIN_P));
}

/* The stage that built a grid for this radius which still serves, or null. */
static const Stage *find_grid(const Lister *lister, uint32_t at) {
    const Stages *stages = lister->stages;
    uint32_t first = lister->moment == LS_WITHIN ? stages->loop.first : 0;
    for (uint32_t i = stages->routines[ROUTINE_STEP].end; i-- > first;) {
        const Stage *stage = &stages->items[i];
        if (stage->form == STAGE_GRID)
            return stage->argument == at && stage->moment == lister->moment ? stage : NULL;
        if (spoils_grid(stage))
            break;
    }
    return NULL;
}

/* So that no force need be kept in memory. But a loop cannot begin with a grid, since the pass
 * before it must publish the copy in each turn. */
static void put_before_clearing(Lister *lister) {
    Stage *grid = &lister->stages->items[lister->stages->routines[ROUTINE_STEP].end - 1];
    Stage before = grid[-1];
    if (slots_have(before.sets, SLOT_FORCE) && !slots_any(before.reads) &&
        lister->moment != LS_WITHIN) {
        grid[-1] = *grid;
        *grid = before;
    }
}

/* A grid's pass cannot publish, so its copy must be fresh for the meeting that follows too. */
static void add_grid(Lister *lister, uint32_t at, const Stage *meeting) {
    if (find_grid(lister, at))
        return;
    SlotSet points = grids_is_of_grains(lister->program, at)
                         ? SLOTS(SLOT_GRAIN_P, SLOT_PSCALE, SLOT_ID)
                         : SLOTS(SLOT_P, SLOT_ID);
    lister_add_now(lister, (Stage){"sort into cells", STAGE_GRID, NULL, at, .row_reads = ROWS_OTHER,
                                   .reads_of_others = slots_union(points, meeting->reads_of_others),
                                   .cost = 50});
    put_before_clearing(lister);
}

static void note_meeting(Stage *stage) {
    stage->meets = true;
    stage->row_reads = ROWS_OTHER;
    stage->iterations += MEETING_ITERATIONS;
    stage->cost += MEETING_COST;
}

void grids_add(Lister *lister, Stage meeting) {
    add_grid(lister, meeting.argument, &meeting);
    meeting.form = STAGE_MEET;
    meeting.reads = slots_union(meeting.reads, SLOTS(SLOT_ID, SLOT_BIRTH_STEP));
    meeting.in_grid_order = !grids_is_of_grains(lister->program, meeting.argument);
    note_meeting(&meeting);
    lister_add_now(lister, meeting);
}

void grids_add_meeting(Lister *lister, size_t force) {
    const ForceDescriptor *descriptor = force_descriptor(&lister->program->scene->forces[force]);
    grids_add(lister, (Stage){"meet neighbors", .function = descriptor->meeting,
                              .argument = lister->program->constants.force_at[force],
                              .shader = descriptor->shader, .reads = SLOTS(SLOT_P, SLOT_V),
                              .sets = SLOTS_OF_FLOCK, .reads_of_others = SLOTS(SLOT_V)});
}

static bool has_lists(const Lister *lister, uint32_t at) {
    const Stage *end = stages_end_of_step(lister->stages);
    for (const Stage *stage = find_grid(lister, at); stage && stage < end; stage++)
        if (stage->makes_lists)
            return true;
    return false;
}

void grids_prepare_kernel(Lister *lister, const Dialect *kernel, Stage *stage) {
    uint32_t at = lister->program->constants.neighbors_at;
    if (kernel->lists_neighbors && !has_lists(lister, at))
        grids_add(lister, (Stage){"list neighbors", .function = "ls_list_neighbors", .argument = at,
                                  .reads = SLOTS(SLOT_P), .reads_of_others = SLOTS(SLOT_P),
                                  .makes_lists = true, .cost = MEETING_COST});
    stage->reads_lists = stage->awaits_all = kernel->lists_neighbors;
    stage->in_grid_order = kernel->lists_neighbors || kernel->meets_neighbors;
    if (!kernel->meets_neighbors)
        return;
    add_grid(lister, at, stage);
    slots_add(&stage->reads, SLOT_P, true);
    note_meeting(stage);
}

void grids_name_radius(const Program *program, uint32_t at, char *name, size_t size) {
    const Scene *scene = program->scene;
    snprintf(name, size, "%s",
             grids_is_of_grains(program, at) ? "the largest radius" : "neighbors.radius");
    for (size_t i = 0; i < scene->force_count; i++)
        if (force_descriptor(&scene->forces[i])->meeting && program->constants.force_at[i] == at)
            snprintf(name, size, "forces[%zu].radius", i);
}
