/* New SPIR-V instructions for a module that is being rewritten. Running out of memory is sticky. */
#pragma once

#include "spirv/module.h"
#include "spirv/ways.h"

typedef struct Operand {
    uint32_t id, type;
} Operand;

enum {
    EMIT_MOST_ARGUMENTS = 4
};

typedef struct Assembler {
    const Module *module;
    ExactWays ways;
    Text decorations, constants, code; /* of words, for three sections of the new module */
    uint32_t bound;
    uint32_t opaque_zero; /* the library's variable */
    bool *used;           /* by id in the old module: functions called, and other ids defined */
    bool failed;
} Assembler;

/* An array of words and its length, as two arguments. */
#define WORDS(...)                                                                                 \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

void emit_words(Text *section, SpvOp opcode, const uint32_t *words, size_t count);
void emit_unchanged(Text *section, const Instruction *instruction);

/* An instruction with a new id. */
Operand emit(Assembler *assembler, SpvOp opcode, uint32_t type, const uint32_t *operands,
             size_t count);

/* A scalar constant, or a vector with those bits in each component. */
Operand emit_constant(Assembler *assembler, uint32_t type, uint32_t bits);
Operand emit_null(Assembler *assembler, uint32_t type);

/* A component, column, element or member. A scalar is its own part. */
Operand emit_part(Assembler *assembler, Operand whole, uint32_t index);

/* A scalar or vector from `parts`, which holds as many as it has components. */
Operand emit_vector(Assembler *assembler, uint32_t type, const uint32_t *parts);

/* `value` itself if it has that type, and otherwise a vector with it in each component. */
Operand emit_spread(Assembler *assembler, uint32_t type, Operand value);

/* Forbids the driver to fuse or reorder the float operation that defines `id`. */
void emit_no_contraction(Assembler *assembler, uint32_t id);

/* OpFAdd or OpFMul with that guard. */
Operand emit_arithmetic(Assembler *assembler, SpvOp opcode, Operand a, Operand b);

/* Integers whose signedness differs from the function's are cast, and so is the result. */
Operand emit_call(Assembler *assembler, uint32_t function, uint32_t type, const Operand *arguments,
                  size_t count);

/* An index into `length` parts, moved to the nearest that exists. */
Operand emit_clamped_index(Assembler *assembler, Operand index, uint32_t length);

/* The same value, with floats in it that the driver can no longer foresee. Tables stay visible. */
Operand emit_hidden(Assembler *assembler, Operand value);

/* The same for a constant that is only stored or passed on. */
Operand emit_hidden_to_move(Assembler *assembler, Operand constant);
