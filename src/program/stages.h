/* A step, as the list of what is done to a particle, in order. Under leapfrog, with gravity and a
 * floor:
 *
 *     begin, note start, drift, clear force, gravity, kick, drift, collide
 *
 * Each stage is one GLSL function of a particle, together with everything that the host must know
 * about it. The list says nothing of dispatches: schedule.h cuts it into passes. rk4's four
 * evaluations are written out, one after another; the adaptive integrator's are a loop.
 *
 * What must stay true: a stage names every slot that its function reads or writes. A pass loads and
 * stores nothing else, so a slot that is left out reads as its default. The tests find that by
 * giving each stage a pass of its own. */
#pragma once

#include "dialect/dialect.h"
#include "program/features.h"
#include "program/pulls.h"
#include "program/routine.h"

/* What each row of a sweep adds to a stage's cost. */
#define SWEPT_ROW_COST 4.0

typedef struct Glsl Glsl;

/* How the generator calls a stage's function. */
typedef enum StageForm {
    STAGE_PLAIN,      /* function(particle) */
    STAGE_FORCE,      /* particle.force += function(particle, argument) */
    STAGE_MOVE,       /* function(particle, argument) */
    STAGE_KERNEL,     /* the user's kernel number `argument` */
    STAGE_ATTRACTORS, /* function(row) for a range of attractors; it visits the particles itself */
    STAGE_REDUCE,     /* function(particle, its number in the invocation), into the frame's sums */
    STAGE_NOTE,       /* called likewise; see events.h */
    /* The stages of grids.h, whose `argument` is the place of the radius in the constants: */
    STAGE_GRID, /* a pass of its own */
    STAGE_MEET, /* function(particle, argument), which can go on in another dispatch */
    /* The stages of pulls.h, whose `argument` is the Pull: */
    STAGE_PUBLISH,  /* called as STAGE_REDUCE is */
    STAGE_INDEX,    /* a pass of its own */
    STAGE_PULL,     /* that too */
    STAGE_ADD_PULL, /* called as STAGE_PUBLISH is */
} StageForm;

typedef enum Subjects {
    FOR_ALL,
    FOR_EXISTING, /* born and not dead */
    FOR_MOVING,   /* and not waiting for their release either */
} Subjects;

enum {
    NO_EVALUATION = -1,
    /* A field, every force and every kernel with a grid and a meeting, and some more: before the
     * integrator, four times in it, and after it; the other routines; and contacts. */
    MAX_STAGES = 7 * (SCENE_MAX_FORCES + 3 * SCENE_MAX_KERNELS + 2 * SCENE_MAX_MEETING_FORCES + 15 +
                      PULL_COUNT * PULL_MAX_STAGES) +
                 4 * SCENE_MAX_CONTACT_ITERATIONS + 2,
};

typedef struct Stage {
    const char *name;
    StageForm form;
    const char *function;
    uint32_t argument;
    uint32_t scope_at;  /* of a force or a kernel, in the constants; or 0 */
    const char *shader; /* the file that holds the function; null for step.comp */
    void (*declare)(const Program *program, Glsl *glsl); /* or null; for more than one file */
    Subjects subjects;
    int evaluation; /* of the integrator, from 0; or NO_EVALUATION */

    int moment;            /* whose constants it sees: LS_START, LS_MIDDLE, LS_END or LS_WITHIN */
    unsigned moments;      /* a bit for each that it reads, if any */
    SlotSet reads, writes; /* what is written may be written in part, and so is read too */
    SlotSet sets;          /* written whole, for every particle, without being read */
    bool in_floats;        /* it changes P or v, and knows nothing of their low parts */
    bool awaits_all;       /* every particle must have done the stage before */
    RowReads row_reads;
    bool sweeps; /* through all the rows */
    SlotSet reads_of_others;
    bool meets, makes_lists, reads_lists; /* of neighbours */
    bool in_grid_order;                   /* it is quicker so; the grid is then one of P */
    bool reads_attractors, reads_props, notes_events;
    uint32_t first_attractor, end_attractor; /* of STAGE_ATTRACTORS */

    uint32_t iterations; /* of its loops for one particle, apart from that range */
    double cost;         /* for one particle, in particle-attractor pairs; a guess for a kernel */
} Stage;

typedef struct Stages {
    Stage items[MAX_STAGES];
    Stretch routines[ROUTINE_COUNT];
    Stretch loop;     /* of the step, repeated until the adaptive integrator has crossed it */
    unsigned moments; /* a bit for each that is read, by a stage or by births; never none */
    RowReads row_reads;
    bool sweep;
} Stages;

/* Needs all the rest of the program. */
void stages_list(const Program *program, Stages *stages);

static inline const Stage *stages_end_of_step(const Stages *stages) {
    return stages->items + stages->routines[ROUTINE_STEP].end;
}
