/* Every instruction that an exact shader may contain, and what becomes of it. */
#pragma once

#include "spirv/module.h"

typedef enum Treatment {
    TREAT_REFUSE,
    TREAT_KEEP,       /* exact, and takes no floats */
    TREAT_MOVE,       /* exact, once float constants among its operands are hidden */
    TREAT_ARITHMETIC, /* the same, and it must not be fused or reordered */
    TREAT_COMPARE,
    TREAT_LOAD,
    TREAT_CALL,
    TREAT_UNDEFINED,
    TREAT_ACCESS,  /* indices are clamped */
    TREAT_EXTRACT, /* so is this one */
    TREAT_SHIFT,   /* the count is taken modulo 32 */
    TREAT_BITCAST,
    TREAT_DIVIDE,
    TREAT_POWER,
    TREAT_PRODUCT, /* of scalars, or of vectors and matrices spelled out */
    TREAT_EACH,    /* a library function for each component */
    TREAT_LIMIT,   /* the same, or a second and shorter one where the limits are plain literals */
    TREAT_SPLIT,   /* two functions for each component, for two results */
    TREAT_WHOLE,   /* a library function of whole operands */
    TREAT_SIZED,   /* the same, with the first operand's size at the end of its name */
    TREAT_COUNT,
} Treatment;

enum {
    /* Exact for tame operands, so kept as it is in trusted functions. */
    RULE_CORNER = 1 << 0,
    /* One ordinary literal operand need not be hidden. */
    RULE_LITERAL = 1 << 1,
    /* But not the first, which may settle the result: pow(1.0, y) is 1. */
    RULE_SECOND_ONLY = 1 << 2,
    /* Differs between devices, so it is refused but in fully trusted functions. */
    RULE_NATIVE = 1 << 3,
};

typedef struct Rule {
    Treatment treatment;
    unsigned flags;
    const char *function, *second_function; /* in the library, without the prefix */
    uint32_t values; /* how many leading operands are ids, where not all are */
} Rule;

/* For an instruction inside a function. */
const Rule *rule_for(const Module *module, const Instruction *instruction);

/* What a user would call a refused instruction, or null. */
const char *rule_refusal(const Instruction *instruction);
