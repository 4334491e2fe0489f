#include "spirv/rewrite.h"

#include "base/memory.h"
#include "spirv/glsl.h"
#include "spirv/lower.h"

#include <stdio.h>

/* What is known of a variable in a function, from a walk through its instructions in order. */
typedef struct Variable {
    uint32_t written_in; /* the label of the block that last wrote all of it */
    bool always_written, read_unwritten;
} Variable;

typedef struct Rewrite {
    Module module;
    Assembler assembler;
    Variable *variables; /* by id */
    bool *rewritten;     /* by function id */
    const char *file;
    uint32_t line, refused_line;
    Error *error;
    bool refused;
} Rewrite;

static const struct {
    const char *prefix;
    Trust trust;
} TRUSTED_NAMES[] = {
    {"ls_math_", TRUST_CORNERS},
    {"ls_raw_", TRUST_CORNERS},
    {"ls_opaque_zero(", TRUST_CORNERS},
    {"ls_native_", TRUST_ALL},
};

static Trust trust_in(const Module *module, uint32_t function) {
    for (size_t i = 0; i < COUNT_OF(TRUSTED_NAMES); i++)
        if (module_name_starts(module, function, TRUSTED_NAMES[i].prefix))
            return TRUSTED_NAMES[i].trust;
    return TRUST_NONE;
}

/* Once for each line of source. */
static void refuse(Rewrite *rewrite, const char *what) {
    if (!rewrite->refused)
        *rewrite->error = (Error){0};
    else if (rewrite->line == rewrite->refused_line)
        return;
    rewrite->refused = true;
    rewrite->refused_line = rewrite->line;
    error_add(rewrite->error, STATUS_INVALID,
              "%s:%u: %s cannot give the same bits on every device; avoid it, or use fast math",
              rewrite->file, rewrite->line, what);
}

static void refuse_instruction(Rewrite *rewrite, const Instruction *instruction) {
    char number[48];
    snprintf(number, sizeof number, "SPIR-V instruction %u", (unsigned)instruction->opcode);
    const char *name = rule_refusal(instruction);
    refuse(rewrite, name ? name : number);
}

/* Declarations have no line of their own, so a foreign thing is blamed where it is used. */
static const char *foreign_use(const Module *module, const Instruction *instruction) {
    SpvOp opcode = instruction->opcode;
    if (opcode == SpvOpVariable || opcode == SpvOpFunction || opcode == SpvOpFunctionParameter)
        return NULL;
    if (opcode != SpvOpLoad && opcode != SpvOpStore && opcode != SpvOpAccessChain)
        return module->ids[instruction->type].foreign;
    uint32_t pointer = instruction->operands[0];
    const char *variable = module->ids[pointer].foreign;
    return variable ? variable : module->ids[module_definition(module, pointer).type].foreign;
}

/* Errs towards "read unwritten": any other mention counts as a read, even a literal's. */
static void trace_variables(Rewrite *rewrite, const uint32_t *body) {
    uint32_t first_block = 0, block = 0;
    for (Instruction at = instruction_at(body); at.opcode != SpvOpFunctionEnd;
         at = instruction_at(at.end)) {
        if (at.opcode == SpvOpLabel) {
            block = at.result;
            first_block = first_block ? first_block : block;
        } else if (at.opcode == SpvOpVariable) {
            rewrite->variables[at.result] = (Variable){0};
        }
        for (uint32_t i = 0; i < at.operand_count && at.opcode != SpvOpLine; i++) {
            if (at.operands[i] >= rewrite->module.bound)
                continue;
            Variable *variable = &rewrite->variables[at.operands[i]];
            if (at.opcode == SpvOpStore && i == 0) {
                variable->written_in = block;
                variable->always_written |= block == first_block;
            }
            variable->read_unwritten |= !variable->always_written && variable->written_in != block;
        }
    }
}

/* Gives zero to the variables declared from `from` up to `to` that may be read before written. */
static void initialise_variables(Rewrite *rewrite, const uint32_t *from, const uint32_t *to) {
    Assembler *assembler = &rewrite->assembler;
    for (Instruction at = instruction_at(from); at.start < to; at = instruction_at(at.end)) {
        if (at.opcode != SpvOpVariable || at.result == assembler->opaque_zero)
            continue;
        bool is_local = at.operands[0] == SpvStorageClassFunction;
        if (!is_local && module_name_starts(&rewrite->module, at.result, "ls_raw_"))
            continue;
        bool has_initialiser = at.operand_count > 1;
        if (is_local ? !has_initialiser && !rewrite->variables[at.result].read_unwritten
                     : at.operands[0] != SpvStorageClassPrivate)
            continue;
        if (has_initialiser && rewrite->module.ids[at.type].has_table)
            continue; /* its values are hidden as they are loaded */
        uint32_t type = type_pointee(&rewrite->module, at.type);
        Operand first =
            has_initialiser ? (Operand){at.operands[1], type} : emit_null(assembler, type);
        uint32_t hidden = emit_hidden_to_move(assembler, first).id;
        emit_words(&assembler->code, SpvOpStore, WORDS(at.result, hidden));
    }
}

/* Runs after a function's declarations, which end at `code`. */
static void add_prologue(Rewrite *rewrite, const Instruction *function, const uint32_t *code) {
    const Module *module = &rewrite->module;
    Assembler *assembler = &rewrite->assembler;
    if (function->result == module->entry_point) {
        uint32_t source = module_find(module, "ls_opaque_zero");
        uint32_t zero = emit_call(assembler, source, module->uint_type, NULL, 0).id;
        emit_words(&assembler->code, SpvOpStore, WORDS(assembler->opaque_zero, zero));
        initialise_variables(rewrite, module->first, module->functions);
    }
    if (trust_in(module, function->result) == TRUST_NONE) {
        trace_variables(rewrite, function->start);
        initialise_variables(rewrite, function->start, code);
    }
}

static void rewrite_instruction(Rewrite *rewrite, const Instruction *instruction, Trust trust) {
    const Rule *rule = rule_for(&rewrite->module, instruction);
    const char *foreign = trust == TRUST_ALL ? NULL : foreign_use(&rewrite->module, instruction);
    rewrite->assembler.used[instruction->result] = true;
    if (foreign)
        refuse(rewrite, foreign);
    else if (rule->treatment == TREAT_REFUSE || ((rule->flags & RULE_NATIVE) && trust != TRUST_ALL))
        refuse_instruction(rewrite, instruction);
    else if (!rewrite->refused || rule->treatment == TREAT_CALL)
        lower_instruction(&rewrite->assembler, instruction, rule, trust);
}

static void rewrite_function(Rewrite *rewrite, uint32_t id) {
    Instruction function = module_definition(&rewrite->module, id);
    Trust trust = trust_in(&rewrite->module, id);
    unsigned blocks = 0;
    bool declaring = true;
    for (Instruction at = function;; at = instruction_at(at.end)) {
        if (at.opcode == SpvOpLine) {
            rewrite->file =
                (const char *)module_definition(&rewrite->module, at.operands[0]).operands;
            rewrite->line = at.operands[1];
            continue;
        }
        if (declaring && blocks > 0 && at.opcode != SpvOpVariable) {
            declaring = false;
            add_prologue(rewrite, &function, at.start);
        }
        blocks += at.opcode == SpvOpLabel;
        rewrite_instruction(rewrite, &at, trust);
        if (at.opcode == SpvOpFunctionEnd)
            return;
    }
}

/* Rewriting a function marks those that it calls, on either side of it. */
static void rewrite_called_functions(Rewrite *rewrite) {
    rewrite->assembler.used[rewrite->module.entry_point] = true;
    for (bool found = true; found;) {
        found = false;
        for (uint32_t id = rewrite->module.bound; id-- > 1;) {
            if (!rewrite->assembler.used[id] || rewrite->rewritten[id] ||
                module_definition(&rewrite->module, id).opcode != SpvOpFunction)
                continue;
            found = rewrite->rewritten[id] = true;
            rewrite_function(rewrite, id);
        }
    }
}

static bool is_dropped(const Rewrite *rewrite, const Instruction *global) {
    SpvOp opcode = global->opcode;
    if (opcode == SpvOpName || opcode == SpvOpDecorate) {
        uint32_t target = global->operands[0];
        if (rewrite->module.ids[target].definition >= rewrite->module.functions &&
            !rewrite->assembler.used[target])
            return true;
    }
    if (opcode == SpvOpDecorate)
        return global->operands[1] == SpvDecorationNoContraction ||
               global->operands[1] == SpvDecorationRelaxedPrecision;
    if (opcode == SpvOpMemberDecorate)
        return global->operands[2] == SpvDecorationRelaxedPrecision;
    return (opcode >= SpvOpSourceContinued && opcode <= SpvOpSourceExtension) ||
           opcode == SpvOpString || opcode == SpvOpLine || opcode == SpvOpModuleProcessed;
}

static bool is_allowed(const Instruction *global) {
    SpvOp opcode = global->opcode;
    if (opcode == SpvOpCapability)
        return global->operands[0] == SpvCapabilityShader ||
               global->operands[0] == SpvCapabilityGroupNonUniform ||
               global->operands[0] == SpvCapabilitySampledBuffer ||
               global->operands[0] == SpvCapabilityGroupNonUniformVote;
    if (opcode == SpvOpExecutionMode)
        return global->operands[1] == SpvExecutionModeLocalSize;
    return opcode < SpvOpSpecConstantTrue || opcode > SpvOpSpecConstantOp;
}

static bool is_subnormal_constant(const Module *module, const Instruction *global) {
    return global->opcode == SpvOpConstant && module->ids[global->type].has_float &&
           (global->operands[0] & 0x7f800000U) == 0;
}

static void append_section(Text *exact, const Text *section) {
    text_append_bytes(exact, text_string(section), section->length);
}

/* Without this mode a driver may assume that there are no NaNs, infinities or negative zeros, and
 * Mesa then takes x - x for 0. It is core from SPIR-V 1.4; as an extension it would turn off
 * SwiftShader's removal of dead code. Modes for rounding and subnormals stay out: some drivers lack
 * them, and RoundingModeRTE makes NVIDIA's keep subnormals. */
static void keep_special_values(const Instruction *global, Text *exact) {
    if (global->opcode == SpvOpCapability && global->operands[0] == SpvCapabilityShader) {
        emit_words(exact, SpvOpCapability, WORDS(SpvCapabilitySignedZeroInfNanPreserve));
    } else if (global->opcode == SpvOpEntryPoint) {
        emit_words(exact, SpvOpExecutionMode,
                   WORDS(global->operands[1], SpvExecutionModeSignedZeroInfNanPreserve, 32));
    }
}

static void rewrite_global(Rewrite *rewrite, const Instruction *global, Text *exact) {
    if (!is_allowed(global) && !rewrite->refused)
        refuse(rewrite, "a declaration that needs an extension or a specialisation constant");
    if (is_subnormal_constant(&rewrite->module, global))
        emit_words(exact, SpvOpConstant,
                   WORDS(global->type, global->result, global->operands[0] & 0x80000000U));
    else if (!is_dropped(rewrite, global))
        emit_unchanged(exact, global);
    keep_special_values(global, exact);
}

static void assemble(Rewrite *rewrite, Text *exact) {
    const Module *module = &rewrite->module;
    const uint32_t *old = module->header;
    uint32_t header[MODULE_HEADER_WORDS] = {old[0], old[1], old[2], rewrite->assembler.bound, 0};
    text_append_bytes(exact, header, sizeof header);
    bool decorated = false;
    for (Instruction at = instruction_at(module->first); at.start < module->functions;
         at = instruction_at(at.end)) {
        if (!decorated && at.opcode >= SpvOpTypeVoid && at.opcode <= SpvOpTypeFunction) {
            append_section(exact, &rewrite->assembler.decorations);
            decorated = true;
        }
        rewrite_global(rewrite, &at, exact);
    }
    append_section(exact, &rewrite->assembler.constants);
    append_section(exact, &rewrite->assembler.code);
}

static Status rewrite_module(Rewrite *rewrite, ExactWays ways, Text *exact, Error *error) {
    const Module *module = &rewrite->module;
    Assembler *assembler = &rewrite->assembler;
    *assembler = (Assembler){.module = module,
                             .ways = ways,
                             .bound = module->bound,
                             .opaque_zero = module_find(module, "ls_math_opaque"),
                             .used = memory_allocate(module->bound, sizeof(bool))};
    rewrite->variables = memory_allocate(module->bound, sizeof(Variable));
    rewrite->rewritten = memory_allocate(module->bound, sizeof(bool));
    if (!assembler->used || !rewrite->variables || !rewrite->rewritten)
        return error_memory(error);
    rewrite_called_functions(rewrite);
    rewrite->file = GLSL_UNNAMED_FILE;
    rewrite->line = 1;
    assemble(rewrite, exact);
    if (rewrite->refused)
        return STATUS_INVALID;
    bool failed = assembler->failed || assembler->decorations.failed ||
                  assembler->constants.failed || assembler->code.failed;
    return failed ? error_memory(error) : text_check(exact, error);
}

Status rewrite_exact(const Text *native, ExactWays ways, Text *exact, Error *error) {
    Rewrite rewrite = {.file = GLSL_UNNAMED_FILE, .error = error};
    TRY(module_open(native, &rewrite.module, error));
    Status status = rewrite_module(&rewrite, ways, exact, error);
    text_free(&rewrite.assembler.decorations);
    text_free(&rewrite.assembler.constants);
    text_free(&rewrite.assembler.code);
    memory_free(rewrite.assembler.used);
    memory_free(rewrite.variables);
    memory_free(rewrite.rewritten);
    module_close(&rewrite.module);
    return status;
}
