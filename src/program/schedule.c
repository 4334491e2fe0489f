#include "program/schedule.h"

#include "program/adaptive.h"
#include "program/program.h"
#include "program/transfers.h"
#include "shaders/gravity/gravity_layout.h"
#include "shaders/shared.h"

#include <assert.h>

enum {
    INDEX_GROUP_SIZE = 128,
    BIRTH_KERNEL_COST = 10000, /* births are not paced by the clock, so this is a wary guess */
};

/* With the test that ends each of its two loops. */
static uint64_t range_iterations(uint32_t attractors, const ShaderOptions *options) {
    return attractors / options->unroll + attractors % options->unroll + 2;
}

/* Of one step. Those of kernels are only guessed, so they may be left out. */
static uint64_t step_iterations(const Program *program, const ShaderOptions *options,
                                bool with_kernels) {
    const Stages *stages = &program->stages;
    uint64_t iterations = 1 + 2 * program->features.evaluations;
    for (const Stage *stage = stages->items; stage < stages_end_of_step(stages); stage++) {
        if (stage->form == STAGE_KERNEL && !with_kernels)
            continue;
        iterations += (uint64_t)stage->iterations * options->particles;
        if (stage->form == STAGE_ATTRACTORS)
            iterations += range_iterations(stage->end_attractor - stage->first_attractor, options);
        if ((stage->sweeps || stage->form == STAGE_PULL) && options->one_group)
            iterations += options->group_size;
    }
    return iterations;
}

/* The most attractors for one dispatch, or 0 if the whole step fits into one. */
static uint32_t choose_piece(const Program *program, const ShaderOptions *options) {
    if (options->piece_attractors > 0)
        return options->piece_attractors;
    if (options->loop_budget == 0 ||
        step_iterations(program, options, false) <= options->loop_budget)
        return 0;
    return (uint32_t)size_divide_up(options->loop_budget, 2) * options->unroll;
}

static bool splits_kernels(const ShaderOptions *options) {
    return options->cuts == CUTS_BEFORE_KERNELS || (options->fallbacks & FALLBACK_SPLIT_KERNELS);
}

static bool resumes_meeting(const ShaderOptions *options, const Stage *stage) {
    return stage->form == STAGE_MEET && splits_kernels(options) && options->loop_budget > 0;
}

static bool cuts_before(const Schedule *schedule, const Stage *stage, uint32_t piece) {
    const ShaderOptions *options = &schedule->options;
    bool in_pieces =
        piece > 0 && (stage[0].form == STAGE_ATTRACTORS || stage[-1].form == STAGE_ATTRACTORS);
    bool resumes = resumes_meeting(options, stage) || resumes_meeting(options, stage - 1);
    /* In the grid's order, each column that a pass loads or stores is a scattered access. */
    bool unsorts = options->sorts_rows && stage[-1].in_grid_order && !stage->in_grid_order;
    bool waits = stage->awaits_all && (stage->form == STAGE_REDUCE || !options->one_group);
    return options->cuts == CUTS_EVERYWHERE || in_pieces || resumes || unsorts || waits ||
           (splits_kernels(options) && stage->form == STAGE_KERNEL);
}

static bool reads_copy(const Schedule *schedule, const Stage *stage) {
    return schedule_publishes_for(schedule, stage) && !schedule->options.one_group;
}

static PassKind kind_for(const Pass *model, const Stage *stage) {
    if (pass_skips(model, stage))
        return PASS_STEP;
    return stage->form == STAGE_INDEX  ? PASS_INDEX
           : stage->form == STAGE_PULL ? PASS_PULL
           : stage->form == STAGE_GRID ? PASS_GRID
                                       : PASS_STEP;
}

/* `model` is an empty pass of the step. */
static Pass begin_pass(const Schedule *schedule, const Pass *model, const Stage *stage,
                       uint32_t number) {
    Pass pass = *model;
    pass.kind = kind_for(model, stage);
    pass.first_stage = number;
    pass.resumes = resumes_meeting(&schedule->options, stage);
    if (pass.kind == PASS_STEP)
        return pass;
    pass.pull = pass.kind == PASS_GRID ? 0 : (Pull)stage->argument;
    pass.moment = stage->moment == LS_WITHIN ? LS_MIDDLE : stage->moment;
    pass.pulls_in_group = false;
    PullShape shape = {INDEX_GROUP_SIZE, 1, 1};
    if (pass.kind == PASS_PULL)
        shape = schedule->options.pulls[pass.pull];
    if (pass.routine == ROUTINE_MEASURE) /* which is too rare to be worth a shader for tiles */
        shape.tile = 1;
    pass.group_size = shape.group_size;
    pass.particles = shape.tile;
    pass.group_rows = shape.group_size / shape.splits * shape.tile;
    pass.resumes = shape.resumes;
    return pass;
}

static void extend_pass(const Schedule *schedule, Pass *pass, const Stage *stage, uint32_t number,
                        uint32_t piece) {
    pass->end_stage = number + 1;
    pass->reads_attractors |= stage->reads_attractors;
    pass->reads_props |= stage->reads_props;
    pass->notes_events |= stage->notes_events;
    pass->runs_kernels |= stage->form == STAGE_KERNEL;
    pass->reduces |= stage->form == STAGE_REDUCE;
    pass->meets |= stage->meets;
    pass->makes_lists |= stage->makes_lists;
    pass->reads_lists |= stage->reads_lists;
    pass->sorted |= schedule->options.sorts_rows && stage->in_grid_order;
    pass->cost += stage->cost;
    pass->sweeps += schedule->coupled && stage->sweeps;
    pass->publishes_points |= stage->form == STAGE_PUBLISH && !pass_skips(pass, stage);
    if (stage->form == STAGE_ADD_PULL)
        pass->adds_pull[stage->argument] |= !pass_skips(pass, stage - 1);
    if (stage->form == STAGE_ATTRACTORS && piece > 0) {
        pass->first_attractor = stage->first_attractor;
        pass->end_attractor = stage->end_attractor;
        pass->piece_attractors = piece;
    }
}

static Pass empty_pass(const Program *program, const ShaderOptions *options, Routine routine) {
    const PullMethod *nbody = &program->pulls[PULL_NBODY];
    bool fits_group = options->one_group && options->group_size <= LS_LEAST_PART;
    return (Pass){PASS_STEP,
                  routine,
                  .reads_copy = NO_COPY,
                  .publishes_copy = NO_COPY,
                  .group_size = options->group_size,
                  .particles = options->particles,
                  .group_rows = options->group_size * options->particles,
                  .pulls_in_group =
                      nbody->used && !nbody->tree && fits_group && routine != ROUTINE_ORBITS,
                  .cost = 1};
}

static bool needs_cut(const Schedule *schedule, const Pass *model, const Stage *stage,
                      uint32_t piece) {
    return cuts_before(schedule, stage, piece) ||
           kind_for(model, stage) != kind_for(model, stage - 1);
}

static bool loop_has_own_passes(const Program *program, const Schedule *schedule, uint32_t piece) {
    Stretch loop = program->stages.loop;
    Pass model = empty_pass(program, &schedule->options, ROUTINE_STEP);
    for (uint32_t i = loop.first; i < loop.end; i++)
        if (schedule->options.loop_budget > 0 || reads_copy(schedule, &program->stages.items[i]) ||
            needs_cut(schedule, &model, &program->stages.items[i], piece))
            return true;
    return false;
}

/* The copy that was published last. */
typedef struct Copy {
    int number;    /* or NO_COPY */
    SlotSet stale; /* what has been written since */
} Copy;

static bool needs_fresh_copy(const Schedule *schedule, const Copy *copy, const Stage *stage) {
    SlotSet read = schedule_publishes_all(schedule) ? copy->stale : stage->reads_of_others;
    return reads_copy(schedule, stage) &&
           (copy->number == NO_COPY || slots_overlap(copy->stale, read));
}

static void cut(const Program *program, Routine routine, uint32_t piece, Schedule *schedule) {
    Stretch stages = program->stages.routines[routine], loop = program->stages.loop;
    Stretch *passes = &schedule->routines[routine];
    passes->first = passes->end = routine == ROUTINE_STEP ? 0 : schedule->routines[routine - 1].end;
    Pass model = empty_pass(program, &schedule->options, routine);
    bool loop_apart = loop_has_own_passes(program, schedule, piece);
    Copy copy = {NO_COPY};
    for (uint32_t i = stages.first; i < stages.end; i++) {
        const Stage *stage = &program->stages.items[i];
        bool at_loop = loop_apart && (i == loop.first || i == loop.end);
        if (at_loop) {
            *(i == loop.first ? &schedule->loop.first : &schedule->loop.end) = passes->end;
            copy.number = NO_COPY;
        }
        bool publishes = needs_fresh_copy(schedule, &copy, stage);
        if (publishes) {
            Pass *before = &schedule->passes[passes->end - 1];
            assert(before->kind == PASS_STEP);
            copy = (Copy){before->publishes_copy = before->reads_copy == 0 ? 1 : 0};
        }
        if (i == stages.first || at_loop || publishes || needs_cut(schedule, &model, stage, piece))
            schedule->passes[passes->end++] = begin_pass(schedule, &model, stage, i);
        Pass *pass = &schedule->passes[passes->end - 1];
        extend_pass(schedule, pass, stage, i, piece);
        pass->reads_copy = reads_copy(schedule, stage) ? copy.number : pass->reads_copy;
        copy.stale = slots_union(copy.stale, stage->writes);
    }
}

/* Kernels' own loops are only guessed, so half of the budget is left for them. */
static void note_loop(const Program *program, Schedule *schedule) {
    Stretch loop = program->stages.loop;
    const ShaderOptions *options = &schedule->options;
    for (Pass *pass = schedule->passes; pass < schedule->passes + schedule->pass_count; pass++) {
        pass->loops = stretch_length(loop) > 0 && pass->first_stage <= loop.first &&
                      pass->end_stage >= loop.end;
        if (!pass->loops)
            continue;
        pass->cost *= adaptive_evaluations(program->scene);
        pass->queues = options->queued_rows > 0 && options->loop_budget == 0 &&
                       schedule->pass_count == 1 && !schedule->coupled &&
                       !adaptive_shares_division(program);
        if (pass->queues)
            pass->group_rows *= options->queued_rows;
        if (options->loop_budget > 0)
            pass->turns = (uint32_t)size_max(
                options->loop_budget / 2 / step_iterations(program, options, true), 1);
    }
}

/* A circular orbit needs the field's pull, which is summed as the step sums it. */
static Pass birth_pass(const Program *program, const Schedule *schedule, uint32_t piece) {
    SlotSet state = program->layout.state.slots;
    Pass pass = {PASS_BIRTH,
                 .stores = state,
                 .checks = transfers_checked(program->scene, state),
                 .reads_copy = NO_COPY,
                 .publishes_copy = NO_COPY,
                 .group_size = schedule->options.group_size,
                 .particles = 1,
                 .group_rows = schedule->options.group_size,
                 .reads_props = program->features.births_on_meshes};
    for (Pull pull = 0; pull < PULL_COUNT; pull++)
        pass.adds_pull[pull] = program->features.orbits && program->pulls[pull].used;
    pass.runs_kernels = program->features.kernels_with[KERNEL_BIRTH] > 0;
    for (size_t i = 0; i < program->scene->kernel_count; i++)
        pass.reads_props |=
            features_kernel_role(program, i) == KERNEL_BIRTH && program->kernels[i]->reads_samplers;
    bool sums_field = program->features.orbits && program->features.field;
    pass.reads_attractors = sums_field || pass.runs_kernels;
    pass.cost = program->features.kernels_with[KERNEL_BIRTH] * BIRTH_KERNEL_COST;
    if (!sums_field || pass.adds_pull[PULL_FIELD])
        return pass;
    pass.end_attractor = program->scene->attractor_count;
    pass.cost += pass.end_attractor;
    pass.piece_attractors = piece;
    if (pass_pieces(&pass) > 1) {
        pass.loads = slots_common(schedule->scratch.slots, SLOTS(SLOT_FORCE, SLOT_WEIGHT_SUM));
        pass.stores = slots_union(state, pass.loads);
    }
    return pass;
}

static uint32_t most_steps(const Program *program, const Schedule *schedule) {
    const ShaderOptions *options = &schedule->options;
    /* Births that orbit need the other particles as they are then. */
    bool awaits_births =
        stretch_length(schedule->routines[ROUTINE_ORBITS]) > 0 && program->features.late_births;
    if (schedule->pass_count > 1 || awaits_births || program->features.spawns ||
        (options->fallbacks & FALLBACK_SINGLE_STEPS))
        return 1;
    uint64_t steps = program_tables_vary(program) ? options->table_steps : INT32_MAX;
    if (options->loop_budget > 0)
        steps = size_min(steps, options->loop_budget / step_iterations(program, options, true));
    return (uint32_t)size_max(steps, 1);
}

void schedule_make(const Program *program, const ShaderOptions *options, Schedule *schedule) {
    uint32_t piece = choose_piece(program, options);
    schedule->options = *options;
    schedule->coupled = program_is_coupled(program, options->sharded, options->fallbacks);
    schedule->options.one_group &=
        (schedule->coupled || program->features.nbody) && !program->features.grids;
    schedule->loop = (Stretch){0};
    for (Routine routine = 0; routine < ROUTINE_COUNT; routine++)
        cut(program, routine, piece, schedule);
    schedule->pass_count = schedule->routines[ROUTINE_STEP].end;
    note_loop(program, schedule);
    transfers_choose(program, schedule);
    schedule->birth = birth_pass(program, schedule, piece);
    schedule->most_steps = most_steps(program, schedule);
}
