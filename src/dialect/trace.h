/* What a kernel's text shows about a value. An expression is traced back through variables,
 * parameters and returned values, ignoring the order of statements. The result is a good guess and
 * no proof, so no bit of a frame may depend on it. */
#pragma once

#include "dialect/passes.h"

/* What is known of a value. With none of these, it is a number that all particles share. */
typedef enum Trait {
    OWN = 1 << 0,      /* TDIndex() itself */
    FROM_ROW = 1 << 1, /* computed from it */
    SHIFTED = 1 << 2,  /* and then moved off it */
    OPAQUE = 1 << 3,   /* from data that only the run has */
    NOT_ZERO = 1 << 4,
    STEPS = 1 << 5,    /* a counter */
    COUNT = 1 << 6,    /* from the number of rows */
    SWEEPS = 1 << 7,   /* from a counter that runs up to that number */
    ANIMATED = 1 << 8, /* from a uniform that changes */
    NEIGHBOR = 1 << 9, /* from the row of a neighbour */
    TRACED = 1 << 10,  /* in Declaration.traits: they have been worked out */
} Trait;

typedef unsigned Traits;

enum {
    TRACE_MAX_DEPTH = 48
};

typedef struct Tracer {
    Translation *translation;
    Token *tokens;
    unsigned depth;
} Tracer;

/* trace.c */

Traits trace(Tracer *tracer, uint32_t begin, uint32_t end);

/* False once the kernel's allowance is used up, after which everything is OPAQUE. */
bool trace_spend(const Tracer *tracer, size_t tokens);

/* The first of `words` from `begin` on that is outside brackets, or `end`. */
uint32_t trace_find(const Token *tokens, uint32_t begin, uint32_t end, const char *words);

/* Null outside functions. */
const Declaration *trace_function_around(const Token *tokens, uint32_t at);

/* The next live call, after `at`, of any function with this one's name; or 0. */
uint32_t trace_next_call(const Tracer *tracer, const Declaration *function, uint32_t at);

/* Finds the condition of the `if`, `switch`, `while` or `for` at `at`. False for other tokens. */
bool trace_condition(const Token *tokens, uint32_t at, uint32_t *begin, uint32_t *end);

/* gates.c */

/* What may keep code from running, apart from the numbers of rows and of loops' turns. */
typedef enum Gate {
    GATE_NONE,
    GATE_RUN,     /* the time, or the particles' data */
    GATE_SETTING, /* a constant, or a uniform that never changes */
} Gate;

Gate gates_before(Tracer *tracer, uint32_t use);
