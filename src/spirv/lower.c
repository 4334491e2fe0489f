/* Drivers fold what they can foresee, and not as they compute it: lavapipe makes x * 0 a plain +0,
 * and folds products into subnormals that it would flush. So outside trusted functions no float is
 * ever foreseeable. Constants are hidden where they are used, and the library hides what it
 * converts from integers. */
#include "spirv/lower.h"

#include "base/memory.h"
#include "spirv/table.h"

#include <float.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <stdio.h>
#include <string.h>

enum {
    EXPONENT_SHIFT = 23,
    FRACTION_MASK = (1 << EXPONENT_SHIFT) - 1,
    LARGEST_EXPONENT_FIELD = 254,
    ONE_BITS = 127 << EXPONENT_SHIFT,
};

/* The instruction being lowered, as a copy whose operands may be replaced. */
typedef struct Lowering {
    Assembler *assembler;
    const Module *module;
    const Rule *rule;
    Instruction instruction;
    uint32_t *ids; /* the operands that are ids, within the copy */
    uint32_t count;
    const uint32_t *original_ids;
    Trust trust;
} Lowering;

/* The value that stands for the result, or none if the (perhaps changed) instruction stays. */
typedef Operand Lowerer(Lowering *lowering);

static const Operand STAYS = {0};

static Operand operand(const Lowering *lowering, uint32_t index) {
    return (Operand){lowering->ids[index],
                     module_definition(lowering->module, lowering->original_ids[index]).type};
}

static bool is_constant(const Module *module, uint32_t id) {
    SpvOp opcode = module_definition(module, id).opcode;
    return opcode >= SpvOpConstantTrue && opcode <= SpvOpConstantNull;
}

/* The bits of each component of a scalar or vector constant, and how many. 0 for anything else. */
static uint32_t literal_bits(const Module *module, uint32_t id, uint32_t bits[4]) {
    Instruction whole = module_definition(module, id);
    if (whole.opcode == SpvOpConstant) {
        bits[0] = whole.operands[0];
        return 1;
    }
    if (whole.opcode != SpvOpConstantComposite ||
        module_definition(module, whole.type).opcode != SpvOpTypeVector)
        return 0;
    for (uint32_t i = 0; i < whole.operand_count; i++)
        bits[i] = module_definition(module, whole.operands[i]).operands[0];
    return whole.operand_count;
}

static bool is_normal(uint32_t float_bits) {
    uint32_t field = float_bits << 1 >> (EXPONENT_SHIFT + 1);
    return field >= 1 && field <= LARGEST_EXPONENT_FIELD;
}

static bool is_ordinary_literal(const Module *module, uint32_t id) {
    uint32_t bits[4], count = literal_bits(module, id, bits);
    for (uint32_t i = 0; i < count; i++)
        if (!is_normal(bits[i]))
            return false;
    return count > 0;
}

static void hide_constants(Lowering *lowering) {
    bool may_show = (lowering->rule->flags & RULE_LITERAL) && lowering->count == 2;
    Operand (*hide)(Assembler *, Operand) =
        lowering->rule->treatment == TREAT_MOVE ? emit_hidden_to_move : emit_hidden;
    for (uint32_t i = lowering->count; i-- > 0;) {
        if (may_show && is_ordinary_literal(lowering->module, lowering->ids[i]))
            may_show = false;
        else if (is_constant(lowering->module, lowering->ids[i]))
            lowering->ids[i] = hide(lowering->assembler, operand(lowering, i)).id;
        may_show &= !(lowering->rule->flags & RULE_SECOND_ONLY);
    }
}

static Operand lower_nothing(Lowering *lowering) {
    (void)lowering;
    return STAYS;
}

static Operand lower_arithmetic(Lowering *lowering) {
    emit_no_contraction(lowering->assembler, lowering->instruction.result);
    return STAYS;
}

/* Subnormals count as zero, so x > 0 is x >= FLT_MIN, and so on. That literal need not be hidden,
 * which lets a test of a fixed uniform vanish. */
static Operand compare_with_zero(Lowering *lowering) {
    static const struct {
        SpvOp asked, made;
        float bound;
    } ORDERS[] = {
        {SpvOpFOrdGreaterThan, SpvOpFOrdGreaterThanEqual, FLT_MIN},
        {SpvOpFOrdGreaterThanEqual, SpvOpFOrdGreaterThan, -FLT_MIN},
        {SpvOpFOrdLessThan, SpvOpFOrdLessThanEqual, -FLT_MIN},
        {SpvOpFOrdLessThanEqual, SpvOpFOrdLessThan, FLT_MIN},
    };
    uint32_t bits[4];
    if (literal_bits(lowering->module, lowering->original_ids[1], bits) != 1 || bits[0] != 0)
        return STAYS;
    for (size_t i = 0; i < COUNT_OF(ORDERS); i++) {
        if (ORDERS[i].asked != lowering->instruction.opcode)
            continue;
        memcpy(bits, &ORDERS[i].bound, sizeof bits[0]);
        Operand bound = emit_constant(lowering->assembler, operand(lowering, 1).type, bits[0]);
        return emit(lowering->assembler, ORDERS[i].made, lowering->instruction.type,
                    WORDS(lowering->ids[0], bound.id));
    }
    return STAYS;
}

/* Otherwise a driver may take x != x for false, and a < b ? a : b for its own min. */
static Operand lower_compare(Lowering *lowering) {
    uint32_t index = is_constant(lowering->module, lowering->original_ids[0]) ? 1 : 0;
    lowering->ids[index] = emit_hidden(lowering->assembler, operand(lowering, index)).id;
    if (index == 0)
        return compare_with_zero(lowering);
    return STAYS;
}

/* The engine alone reaches other memory, and minds its own indices. */
static bool is_own_memory(const Module *module, uint32_t pointer_type) {
    SpvStorageClass storage = module_definition(module, pointer_type).operands[0];
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

/* The constants in a table were not hidden on their way in, so they are on their way out. */
static Operand lower_load(Lowering *lowering) {
    Instruction root = module_definition(lowering->module, lowering->ids[0]);
    while (root.opcode == SpvOpAccessChain)
        root = module_definition(lowering->module, root.operands[0]);
    if (!lowering->module->ids[root.type].has_table || !is_own_memory(lowering->module, root.type))
        return STAYS;
    Assembler *assembler = lowering->assembler;
    Operand loaded = {0};
    if (assembler->ways.selects_from_tables)
        loaded = table_select(assembler, lowering->ids[0]);
    if (!loaded.id)
        loaded = emit(assembler, SpvOpLoad, lowering->instruction.type, lowering->ids, 1);
    return emit_hidden(assembler, loaded);
}

static Operand lower_undefined(Lowering *lowering) {
    return emit_hidden(lowering->assembler,
                       emit_null(lowering->assembler, lowering->instruction.type));
}

static Operand lower_call(Lowering *lowering) {
    if (module_name_starts(lowering->module, lowering->ids[0], "ls_math_keep("))
        return lower_undefined(lowering);
    lowering->assembler->used[lowering->ids[0]] = true;
    return STAYS;
}

static void clamp_index(Lowering *lowering, uint32_t position, uint32_t length) {
    lowering->ids[position] =
        emit_clamped_index(lowering->assembler, operand(lowering, position), length).id;
}

static Operand lower_access(Lowering *lowering) {
    const Module *module = lowering->module;
    if (!is_own_memory(module, lowering->instruction.type))
        return STAYS;
    uint32_t type = type_pointee(module, operand(lowering, 0).type);
    for (uint32_t i = 1; i < lowering->count; i++) {
        uint32_t index[4] = {0}, length = type_length(module, type);
        if (!literal_bits(module, lowering->ids[i], index) || index[0] >= length)
            clamp_index(lowering, i, length);
        type = type_part(module, type, index[0]);
    }
    return STAYS;
}

static Operand lower_extract(Lowering *lowering) {
    clamp_index(lowering, 1, type_length(lowering->module, operand(lowering, 0).type));
    return STAYS;
}

static Operand lower_shift(Lowering *lowering) {
    Operand count = operand(lowering, 1);
    uint32_t bits[4];
    if (literal_bits(lowering->module, count.id, bits) == 1 && bits[0] < 32)
        return STAYS;
    uint32_t mask = emit_constant(lowering->assembler, count.type, 31).id;
    lowering->ids[1] =
        emit(lowering->assembler, SpvOpBitwiseAnd, count.type, WORDS(count.id, mask)).id;
    return STAYS;
}

/* `size` ends the name, unless it is 0. */
static uint32_t library_function(const Lowering *lowering, const char *name, uint32_t size) {
    char full_name[64];
    snprintf(full_name, sizeof full_name, "ls_math_%s%.0u", name, size);
    return module_find(lowering->module, full_name);
}

/* Scalar operands go to every component's call. */
static Operand call_with_parts(Lowering *lowering, const char *name, uint32_t type,
                               const Operand *operands, uint32_t count) {
    uint32_t function = library_function(lowering, name, 0), parts[4];
    uint32_t part_type = type_part(lowering->module, type, 0);
    for (uint32_t part = 0; part < size_max(type_length(lowering->module, type), 1); part++) {
        Operand arguments[EMIT_MOST_ARGUMENTS];
        for (uint32_t i = 0; i < count; i++)
            arguments[i] = emit_part(lowering->assembler, operands[i], part);
        parts[part] = emit_call(lowering->assembler, function, part_type, arguments, count).id;
    }
    return emit_vector(lowering->assembler, type, parts);
}

static Operand call_for_each(Lowering *lowering, const char *name, uint32_t type, uint32_t count) {
    Operand operands[EMIT_MOST_ARGUMENTS];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = operand(lowering, i);
    return call_with_parts(lowering, name, type, operands, count);
}

static Operand lower_each(Lowering *lowering) {
    return call_for_each(lowering, lowering->rule->function, lowering->instruction.type,
                         lowering->count);
}

/* The second result goes through a pointer if there is one, and otherwise into a struct. */
static Operand lower_split(Lowering *lowering) {
    bool through_pointer = lowering->count == 2;
    uint32_t type = lowering->instruction.type;
    Operand first = call_for_each(lowering, lowering->rule->function, operand(lowering, 0).type, 1);
    Operand second =
        call_for_each(lowering, lowering->rule->second_function,
                      through_pointer ? type : type_part(lowering->module, type, 1), 1);
    if (!through_pointer)
        return emit(lowering->assembler, SpvOpCompositeConstruct, type, WORDS(first.id, second.id));
    emit_words(&lowering->assembler->code, SpvOpStore, WORDS(lowering->ids[1], second.id));
    return first;
}

static Operand lower_whole(Lowering *lowering) {
    Operand arguments[EMIT_MOST_ARGUMENTS];
    for (uint32_t i = 0; i < lowering->count; i++)
        arguments[i] = operand(lowering, i);
    uint32_t size = 0;
    if (lowering->rule->treatment != TREAT_WHOLE)
        size = (uint32_t)size_max(type_length(lowering->module, operand(lowering, 0).type), 1);
    return emit_call(lowering->assembler,
                     library_function(lowering, lowering->rule->function, size),
                     lowering->instruction.type, arguments, lowering->count);
}

static Operand lower_bitcast(Lowering *lowering) {
    uint32_t type = lowering->instruction.type;
    if (lowering->module->ids[operand(lowering, 0).type].has_float)
        return lower_each(lowering);
    if (lowering->module->ids[type].has_float)
        return call_for_each(lowering, lowering->rule->second_function, type, 1);
    return STAYS;
}

/* A product with such a literal is exact, or no smaller than the other factor. */
static bool never_needs_mending(const Module *module, Operand factor) {
    uint32_t bits[4], count = literal_bits(module, factor.id, bits);
    for (uint32_t i = 0; i < count; i++)
        if ((bits[i] & FRACTION_MASK) && (bits[i] & INT32_MAX) < ONE_BITS)
            return false;
    return count > 0;
}

static Operand hide_power_of_two(Lowering *lowering, Operand factor) {
    uint32_t bits[4], count = literal_bits(lowering->module, factor.id, bits);
    for (uint32_t i = 0; i < count && lowering->assembler->ways.hides_powers_of_two; i++)
        if (!(bits[i] & FRACTION_MASK) && (bits[i] & INT32_MAX) >= ONE_BITS)
            return emit_hidden(lowering->assembler, factor);
    return factor;
}

/* `b` may be a scalar where `a` is a vector. */
static Operand multiply(Lowering *lowering, Operand a, Operand b) {
    Assembler *assembler = lowering->assembler;
    bool mends = assembler->ways.mends_products && !never_needs_mending(lowering->module, a) &&
                 !never_needs_mending(lowering->module, b);
    a = hide_power_of_two(lowering, a);
    b = hide_power_of_two(lowering, b);
    if (mends)
        return call_with_parts(lowering, "multiply", a.type, (const Operand[]){a, b}, 2);
    return emit_arithmetic(assembler, SpvOpFMul, a, emit_spread(assembler, a.type, b));
}

/* The bits of a literal whose components are all the same, and otherwise 0. */
static uint32_t uniform_literal(const Module *module, uint32_t id) {
    uint32_t bits[4] = {0}, count = literal_bits(module, id, bits);
    for (uint32_t i = 1; i < count; i++)
        if (bits[i] != bits[0])
            return 0;
    return bits[0];
}

/* The scalar that fills every component of a vector, or 0. */
static uint32_t spread_scalar(const Module *module, uint32_t id) {
    Instruction vector = module_definition(module, id);
    if (vector.opcode != SpvOpCompositeConstruct)
        return 0;
    for (uint32_t i = 1; i < vector.operand_count; i++)
        if (vector.operands[i] != vector.operands[0])
            return 0;
    return vector.operands[0];
}

/* Every component is a literal that is normal, or +0. */
static bool is_plain_limit(const Module *module, uint32_t id) {
    uint32_t scalar = spread_scalar(module, id);
    uint32_t bits[4], count = literal_bits(module, scalar ? scalar : id, bits);
    for (uint32_t i = 0; i < count; i++)
        if (bits[i] != 0 && !is_normal(bits[i]))
            return false;
    return count > 0;
}

static Operand lower_limit(Lowering *lowering) {
    for (uint32_t i = 1; i < lowering->count; i++)
        if (!is_plain_limit(lowering->module, lowering->original_ids[i]))
            return lower_each(lowering);
    return call_for_each(lowering, lowering->rule->second_function, lowering->instruction.type,
                         lowering->count);
}

/* Multiplying by the reciprocal of a power of two gives the same bits as dividing. */
static Operand lower_divide(Lowering *lowering) {
    Assembler *assembler = lowering->assembler;
    uint32_t type = lowering->instruction.type;
    uint32_t scalar = spread_scalar(lowering->module, lowering->ids[1]);
    uint32_t divisor = uniform_literal(lowering->module, scalar ? scalar : lowering->ids[1]);
    uint32_t reciprocal = ((uint32_t)LARGEST_EXPONENT_FIELD << EXPONENT_SHIFT) - divisor;
    if (!(divisor & FRACTION_MASK) && is_normal(divisor) && is_normal(reciprocal)) {
        Operand factor = emit_constant(assembler, type, reciprocal);
        if (scalar || assembler->ways.hides_powers_of_two) /* a spread literal was hidden too */
            factor = emit_hidden(assembler, factor);
        return emit_arithmetic(assembler, SpvOpFMul, operand(lowering, 0), factor);
    }
    if (uniform_literal(lowering->module, lowering->ids[0]) == ONE_BITS)
        return call_with_parts(lowering, "reciprocal", type,
                               (const Operand[]){operand(lowering, 1)}, 1);
    return lower_whole(lowering);
}

/* Hiding twice is no hiding, so this lets the driver see a hidden constant, also behind a minus. */
static Operand uncovered(Lowering *lowering, Operand value) {
    Assembler *assembler = lowering->assembler;
    Instruction definition = module_definition(lowering->module, value.id);
    if (is_constant(lowering->module, value.id))
        return value;
    if (definition.opcode != SpvOpFNegate)
        return emit_hidden(assembler, value);
    Operand positive = emit_hidden(assembler, (Operand){definition.operands[0], value.type});
    return emit(assembler, SpvOpFNegate, value.type, WORDS(positive.id));
}

static Operand lower_power(Lowering *lowering) {
    Operand base = operand(lowering, 0), exponent = operand(lowering, 1);
    const Operand operands[] = {base, exponent, uncovered(lowering, exponent)};
    return call_with_parts(lowering, lowering->rule->function, base.type, operands,
                           COUNT_OF(operands));
}

/* The parts of `a` weighted by the components of `b`: a dot product, or matrix times vector. */
static Operand weighted_sum(Lowering *lowering, Operand a, Operand b) {
    Assembler *assembler = lowering->assembler;
    Operand sum = {0};
    for (uint32_t i = 0; i < type_length(lowering->module, b.type); i++) {
        Operand part = emit_part(assembler, a, i);
        Operand term = multiply(lowering, part, emit_part(assembler, b, i));
        sum = i == 0 ? term : emit_arithmetic(assembler, SpvOpFAdd, sum, term);
    }
    return sum;
}

static Operand product_part(Lowering *lowering, Operand a, Operand b, uint32_t index) {
    SpvOp opcode = lowering->instruction.opcode;
    if (opcode == SpvOpMatrixTimesScalar)
        return multiply(lowering, emit_part(lowering->assembler, a, index), b);
    if (opcode == SpvOpOuterProduct)
        return multiply(lowering, a, emit_part(lowering->assembler, b, index));
    return weighted_sum(lowering, a, emit_part(lowering->assembler, b, index));
}

static Operand lower_product(Lowering *lowering) {
    SpvOp opcode = lowering->instruction.opcode;
    Operand a = operand(lowering, 0), b = operand(lowering, 1);
    if (opcode == SpvOpFMul || opcode == SpvOpVectorTimesScalar)
        return multiply(lowering, a, b);
    if (opcode == SpvOpDot || opcode == SpvOpMatrixTimesVector)
        return weighted_sum(lowering, a, b);
    uint32_t parts[4], length = type_length(lowering->module, lowering->instruction.type);
    for (uint32_t i = 0; i < length; i++)
        parts[i] = product_part(lowering, a, b, i).id;
    return emit(lowering->assembler, SpvOpCompositeConstruct, lowering->instruction.type, parts,
                length);
}

/* The device's own instruction, which still must not be fused or reordered. Its min is the one that
 * ignores a NaN. */
static Operand lower_native(Lowering *lowering) {
    const Instruction *instruction = &lowering->instruction;
    SpvOp opcode = instruction->opcode;
    if (opcode == SpvOpFunctionCall)
        return lower_call(lowering);
    if (opcode == SpvOpExtInst && instruction->operands[1] == GLSLstd450FMin)
        lowering->ids[-1] = GLSLstd450NMin; /* the function's number comes before its operands */
    bool computes = opcode == SpvOpExtInst || (opcode >= SpvOpFNegate && opcode <= SpvOpFDiv);
    return computes && lowering->module->ids[instruction->type].has_float
               ? lower_arithmetic(lowering)
               : STAYS;
}

static Lowerer *const LOWERERS[TREAT_COUNT] = {
    [TREAT_KEEP] = lower_nothing,
    [TREAT_MOVE] = lower_nothing,
    [TREAT_ARITHMETIC] = lower_arithmetic,
    [TREAT_COMPARE] = lower_compare,
    [TREAT_LOAD] = lower_load,
    [TREAT_CALL] = lower_call,
    [TREAT_UNDEFINED] = lower_undefined,
    [TREAT_ACCESS] = lower_access,
    [TREAT_EXTRACT] = lower_extract,
    [TREAT_SHIFT] = lower_shift,
    [TREAT_BITCAST] = lower_bitcast,
    [TREAT_DIVIDE] = lower_divide,
    [TREAT_POWER] = lower_power,
    [TREAT_PRODUCT] = lower_product,
    [TREAT_EACH] = lower_each,
    [TREAT_LIMIT] = lower_limit,
    [TREAT_SPLIT] = lower_split,
    [TREAT_WHOLE] = lower_whole,
    [TREAT_SIZED] = lower_whole,
};

static void lower_copy(Lowering *lowering) {
    const Instruction *instruction = &lowering->instruction;
    if (lowering->trust == TRUST_NONE)
        hide_constants(lowering);
    Lowerer *lower =
        lowering->trust == TRUST_ALL ? lower_native : LOWERERS[lowering->rule->treatment];
    Operand result = lower(lowering);
    if (result.id)
        emit_words(&lowering->assembler->code, SpvOpCopyObject,
                   WORDS(instruction->type, instruction->result, result.id));
    else
        emit_unchanged(&lowering->assembler->code, instruction);
}

/* One for which the source asks nothing. */
static bool is_plain_branch(const Instruction *instruction) {
    return instruction->opcode == SpvOpSelectionMerge &&
           instruction->operands[1] == SpvSelectionControlMaskNone;
}

void lower_instruction(Assembler *assembler, const Instruction *instruction, const Rule *rule,
                       Trust trust) {
    if (assembler->ways.flattens_branches && is_plain_branch(instruction)) {
        emit_words(&assembler->code, SpvOpSelectionMerge,
                   WORDS(instruction->operands[0], SpvSelectionControlFlattenMask));
        return;
    }
    if (rule->treatment == TREAT_KEEP || (trust == TRUST_CORNERS && (rule->flags & RULE_CORNER))) {
        emit_unchanged(&assembler->code, instruction);
        return;
    }
    size_t length = (size_t)(instruction->end - instruction->start);
    uint32_t *copy = memory_allocate(length, sizeof *copy);
    if (!copy) {
        assembler->failed = true;
        return;
    }
    memcpy(copy, instruction->start, length * sizeof *copy);
    uint32_t skipped = instruction->opcode == SpvOpExtInst ? 2 : 0; /* the set and the number */
    lower_copy(&(Lowering){
        .assembler = assembler,
        .module = assembler->module,
        .rule = rule,
        .instruction = instruction_at(copy),
        .ids = copy + (instruction->operands - instruction->start) + skipped,
        .count = rule->values ? rule->values : instruction->operand_count - skipped,
        .original_ids = instruction->operands + skipped,
        .trust = trust,
    });
    memory_free(copy);
}
