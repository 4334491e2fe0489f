#include "spirv/emit.h"

#include "base/memory.h"

#include <spirv/unified1/GLSL.std.450.h>

static void append_opcode(Text *section, SpvOp opcode, size_t following_words) {
    uint32_t word = (uint32_t)(following_words + 1) << SpvWordCountShift | opcode;
    text_append_bytes(section, &word, sizeof word);
}

void emit_words(Text *section, SpvOp opcode, const uint32_t *words, size_t count) {
    append_opcode(section, opcode, count);
    text_append_bytes(section, words, count * sizeof *words);
}

void emit_unchanged(Text *section, const Instruction *instruction) {
    text_append_bytes(section, instruction->start,
                      (size_t)(instruction->end - instruction->start) * sizeof(uint32_t));
}

Operand emit(Assembler *assembler, SpvOp opcode, uint32_t type, const uint32_t *operands,
             size_t count) {
    uint32_t head[] = {type, assembler->bound++};
    append_opcode(&assembler->code, opcode, COUNT_OF(head) + count);
    text_append_bytes(&assembler->code, head, sizeof head);
    text_append_bytes(&assembler->code, operands, count * sizeof *operands);
    return (Operand){head[1], type};
}

Operand emit_vector(Assembler *assembler, uint32_t type, const uint32_t *parts) {
    uint32_t length = type_length(assembler->module, type);
    return length ? emit(assembler, SpvOpCompositeConstruct, type, parts, length)
                  : (Operand){parts[0], type};
}

static Operand emit_splat(Assembler *assembler, uint32_t type, uint32_t scalar) {
    return emit_vector(assembler, type, (const uint32_t[]){scalar, scalar, scalar, scalar});
}

Operand emit_spread(Assembler *assembler, uint32_t type, Operand value) {
    return value.type == type ? value : emit_splat(assembler, type, value.id);
}

Operand emit_constant(Assembler *assembler, uint32_t type, uint32_t bits) {
    uint32_t id = assembler->bound++, scalar_type = type_part(assembler->module, type, 0);
    emit_words(&assembler->constants, SpvOpConstant, WORDS(scalar_type, id, bits));
    return emit_splat(assembler, type, id);
}

Operand emit_null(Assembler *assembler, uint32_t type) {
    uint32_t id = assembler->bound++;
    emit_words(&assembler->constants, SpvOpConstantNull, WORDS(type, id));
    return (Operand){id, type};
}

Operand emit_part(Assembler *assembler, Operand whole, uint32_t index) {
    uint32_t type = type_part(assembler->module, whole.type, index);
    if (type == whole.type)
        return whole;
    return emit(assembler, SpvOpCompositeExtract, type, WORDS(whole.id, index));
}

void emit_no_contraction(Assembler *assembler, uint32_t id) {
    emit_words(&assembler->decorations, SpvOpDecorate, WORDS(id, SpvDecorationNoContraction));
}

Operand emit_arithmetic(Assembler *assembler, SpvOp opcode, Operand a, Operand b) {
    Operand result = emit(assembler, opcode, a.type, WORDS(a.id, b.id));
    emit_no_contraction(assembler, result.id);
    return result;
}

static Operand emit_cast(Assembler *assembler, uint32_t type, Operand value) {
    return value.type == type ? value : emit(assembler, SpvOpBitcast, type, WORDS(value.id));
}

Operand emit_call(Assembler *assembler, uint32_t function, uint32_t type, const Operand *arguments,
                  size_t count) {
    Instruction callee = module_definition(assembler->module, function);
    const uint32_t *signature = module_definition(assembler->module, callee.operands[1]).operands;
    uint32_t operands[1 + EMIT_MOST_ARGUMENTS] = {function};
    for (size_t i = 0; i < count; i++)
        operands[1 + i] = emit_cast(assembler, signature[1 + i], arguments[i]).id;
    assembler->used[function] = true;
    Operand result = emit(assembler, SpvOpFunctionCall, callee.type, operands, 1 + count);
    return emit_cast(assembler, type, result);
}

Operand emit_clamped_index(Assembler *assembler, Operand index, uint32_t length) {
    bool is_signed = module_definition(assembler->module, index.type).operands[1];
    uint32_t first = emit_constant(assembler, index.type, 0).id;
    uint32_t last = emit_constant(assembler, index.type, length - 1).id;
    uint32_t clamp = is_signed ? GLSLstd450SClamp : GLSLstd450UClamp;
    return emit(assembler, SpvOpExtInst, index.type,
                WORDS(assembler->module->builtins, clamp, index.id, first, last));
}

/* A hidden 0.0 is the opaque zero itself. Once that is a variable's value in a loop or a branch,
 * lavapipe 22 keeps it in memory, and LLVM takes a time that grows with the square of its many
 * uses. So there a 0.0 that is moved is hidden by another zero. */
static Operand zero_for_moving(Assembler *assembler, Operand bits, Operand zero) {
    uint32_t boolean = module_find_type(assembler->module, SpvOpTypeBool);
    uint32_t none = emit_constant(assembler, bits.type, 0).id;
    uint32_t is_zero = emit(assembler, SpvOpIEqual, boolean, WORDS(bits.id, none)).id;
    uint32_t other = emit(assembler, SpvOpSNegate, zero.type, WORDS(zero.id)).id;
    return emit(assembler, SpvOpSelect, zero.type, WORDS(is_zero, other, zero.id));
}

static Operand hide_floats(Assembler *assembler, Operand floats, bool moved) {
    uint32_t type = type_as_uint(assembler->module, floats.type);
    Operand zero =
        emit(assembler, SpvOpLoad, assembler->module->uint_type, WORDS(assembler->opaque_zero));
    Operand bits = emit_cast(assembler, type, floats);
    if (moved && type == zero.type && assembler->ways.flattens_branches)
        zero = zero_for_moving(assembler, bits, zero);
    Operand zeros = emit_splat(assembler, type, zero.id);
    Operand hidden = emit(assembler, SpvOpBitwiseXor, type, WORDS(bits.id, zeros.id));
    return emit_cast(assembler, floats.type, hidden);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the type's nesting */
static Operand hide(Assembler *assembler, Operand value, bool moved) {
    const Module *module = assembler->module;
    SpvOp kind = module_definition(module, value.type).opcode;
    uint32_t length = type_length(module, value.type);
    if (!module->ids[value.type].has_float ||
        (kind == SpvOpTypeArray && length > MODULE_TABLE_LENGTH))
        return value;
    if (kind == SpvOpTypeFloat || kind == SpvOpTypeVector)
        return hide_floats(assembler, value, moved);
    uint32_t *parts = memory_allocate(length, sizeof *parts);
    if (!parts) {
        assembler->failed = true;
        return value;
    }
    for (uint32_t i = 0; i < length; i++)
        parts[i] = hide(assembler, emit_part(assembler, value, i), moved).id;
    value = emit(assembler, SpvOpCompositeConstruct, value.type, parts, length);
    memory_free(parts);
    return value;
}

Operand emit_hidden(Assembler *assembler, Operand value) {
    return hide(assembler, value, false);
}

Operand emit_hidden_to_move(Assembler *assembler, Operand constant) {
    return hide(assembler, constant, true);
}
