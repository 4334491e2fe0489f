/* A schedule cuts the stages of a step into passes. A pass is one shader, which loads a particle,
 * runs some stages with it in registers, and stores it. Like the stages, a schedule is plain data,
 * made without a device.
 *
 * Particles that ignore each other need no cut, and one dispatch of the only pass then takes many
 * steps. There are four reasons to cut:
 *
 * - A stage reads other particles. It begins a pass, and the pass before it publishes a packed copy
 *   of just the slots that are read. So no particle sees another half-way, and rows never move.
 *
 *       pass 0:  begin, drift, clear force      -> state, scratch, published copy
 *       pass 1:  kernel, kick, drift            <- state, scratch, everyone's copy
 *
 *   If one group holds all the particles, a barrier takes the place of the cut.
 *
 *   A copy serves later stages too, until what they read of it is changed.
 *
 * - A grid is built of that copy (grids.h), in a pass of its own kind.
 *
 * - Pulls are summed (pulls.h). The index and the sum are passes of their own kinds, which work on
 *   all the slices at once.
 *
 * - A loop over attractors is longer than the driver allows. It gets a pass of its own, which is
 *   dispatched once for each piece of the range.
 *
 * The adaptive integrator's loop stays inside a pass where it can. If anything cuts it, or the
 * driver caps loops, it gets passes of its own, and the host repeats them.
 *
 * Scratch gets memory if one pass writes it and a later one reads it. */
#pragma once

#include "program/options.h"
#include "program/stages.h"

typedef enum PassKind {
    PASS_BIRTH, /* has no stages */
    PASS_STEP,
    PASS_GRID,
    PASS_INDEX,
    PASS_PULL,
} PassKind;

enum {
    NO_COPY = -1
};

typedef struct Pass {
    PassKind kind;
    Routine routine;
    uint32_t first_stage, end_stage;
    SlotSet loads, stores;
    SlotSet checks; /* for NaN and infinity, when a frame ends */
    /* Which of two copies of the particles; a pass that does both needs them apart. */
    int reads_copy, publishes_copy;
    bool reads_attractors, reads_props, runs_kernels, notes_events;
    uint32_t group_size, particles; /* invocations in a group, and rows in each */
    uint32_t group_rows;
    Pull pull;  /* of an index or a pull pass */
    int moment; /* that such a pass looks at */
    bool publishes_points, adds_pull[PULL_COUNT];
    bool pulls_in_group; /* nbody's stages are done by the last of them, at a barrier */
    bool meets, makes_lists, reads_lists;
    bool sorted;    /* it takes its rows in the order of the grid */
    bool reduces;   /* into the frame's sums */
    bool resumes;   /* it is dispatched until it no longer reports being unfinished */
    bool loops;     /* it holds all of the stages' loop... */
    uint32_t turns; /* ...and leaves it after so many, unless this is 0 */
    bool queues;    /* and its invocations take their rows from a queue */
    /* With piece_attractors > 0, the pass is dispatched for each so many of this range. */
    uint32_t first_attractor, end_attractor, piece_attractors;
    double cost;     /* for one row, in particle-attractor pairs */
    uint32_t sweeps; /* stages that go through all the rows, each a pair */
} Pass;

typedef struct Schedule {
    ShaderOptions options;
    Pass birth;
    Pass passes[MAX_STAGES];
    uint32_t pass_count; /* of the step */
    Stretch routines[ROUTINE_COUNT];
    Stretch loop; /* passes that the host repeats; none if a shader does all of the stages' loop */
    Columns scratch, published;
    bool coupled;        /* kernels can read other particles */
    uint32_t most_steps; /* in one dispatch */
} Schedule;

void schedule_make(const Program *program, const ShaderOptions *options, Schedule *schedule);

static inline uint32_t schedule_all_passes(const Schedule *schedule) {
    return schedule->routines[ROUTINE_COUNT - 1].end;
}

/* Once a run has read a row that the dialect did not foresee, none of its guesses is relied on. */
static inline bool schedule_publishes_all(const Schedule *schedule) {
    return schedule->options.fallbacks & FALLBACK_COUPLED;
}

/* Do the particles have to wait for each other before this stage? */
static inline bool schedule_publishes_for(const Schedule *schedule, const Stage *stage) {
    if (schedule_publishes_all(schedule))
        return stage->form == STAGE_KERNEL || stage->row_reads != ROWS_OWN;
    return schedule->coupled && stage->row_reads != ROWS_OWN;
}

/* A sweep is quicker if it reads the copy by its address. Only kernels may then read it, since only
 * the rows that they name are clamped. */
static inline bool pass_addresses_copy(const Schedule *schedule, const Pass *pass) {
    return schedule->options.addresses && schedule->options.slice_count == 1 &&
           pass->reads_copy != NO_COPY && pass->sweeps > 0 && !pass->meets && !pass->reads_lists;
}

/* Dispatches of the pass for one step. */
static inline uint32_t pass_pieces(const Pass *pass) {
    uint32_t attractors = pass->end_attractor - pass->first_attractor;
    return pass->piece_attractors ? (uint32_t)size_divide_up(attractors, pass->piece_attractors)
                                  : 1;
}

/* Is the stage's work done by a later one? */
static inline bool pass_skips(const Pass *pass, const Stage *stage) {
    return pass->pulls_in_group && stage->form >= STAGE_PUBLISH && stage->form < STAGE_ADD_PULL &&
           stage->argument == PULL_NBODY;
}
