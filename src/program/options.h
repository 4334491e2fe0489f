/* The ways to run one program, which sim/plan.c chooses from the device. In exact math no choice
 * here changes a bit of the result. */
#pragma once

#include "frame/run_state.h"
#include "program/pulls.h"

typedef enum Cuts {
    CUTS_WHERE_NEEDED,
    CUTS_BEFORE_KERNELS,
    CUTS_EVERYWHERE, /* only to test what stages say that they read and write */
} Cuts;

/* Of a pass that sums pulls. */
typedef struct PullShape {
    uint32_t group_size, tile; /* invocations in a group, and points in each */
    uint32_t splits;           /* invocations that share a direct sum */
    uint32_t unroll;           /* its bodies in one turn of a loop */
    uint32_t lanes;            /* invocations that walk a tree together, if they vote */
    bool votes;                /* a subgroup walks a tree together */
    bool resumes;              /* it may need more iterations than one dispatch has */
} PullShape;

typedef struct ShaderOptions {
    uint32_t group_size, particles; /* invocations in a group, and particles in each */
    uint32_t queued_rows;           /* for each invocation, in a pass that loops; 0 for no queue */
    uint32_t unroll;                /* attractors in one turn of a loop */
    uint32_t attractor_store;       /* LS_STORE_... */
    uint32_t table_steps;           /* the most steps that the tables hold, where they vary */
    uint32_t constant_room;         /* the least vectors in the buffer of step constants */
    uint32_t loop_budget;           /* iterations that one invocation may take; 0 for any number */
    uint32_t piece_attractors;      /* the most in one dispatch; 0 for what the budget allows */
    Cuts cuts;
    Fallbacks fallbacks;
    bool sharded;
    bool texels;          /* the state, and what a pass only reads, are fetched as such */
    bool addresses;       /* buffers can be read by their addresses */
    bool one_group;       /* it holds every particle, so they can meet at a barrier */
    bool sorts_rows;      /* a pass that meets neighbours may take them in the order of the grid */
    uint32_t slice_count; /* that kernels can read among */
    uint32_t birth_runs, payload_words; /* the most in one dispatch of births */
    PullShape pulls[PULL_COUNT];
} ShaderOptions;
