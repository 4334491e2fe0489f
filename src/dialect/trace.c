#include "dialect/trace.h"

#include <math.h>
#include <stdlib.h>

bool trace_spend(const Tracer *tracer, size_t tokens) {
    tracer->translation->tracing_effort += tokens;
    return tracer->translation->tracing_effort < MAX_EFFORT;
}

/* Of a value that is either of two. */
static Traits either(Traits a, Traits b) {
    return ((a | b) & ~OWN) | (a & b & OWN);
}

static Traits trace_item(Tracer *tracer, uint32_t at) {
    return trace(tracer, at, token_item_end(tracer->tokens, at));
}

uint32_t trace_find(const Token *tokens, uint32_t begin, uint32_t end, const char *words) {
    while (begin < end && !token_among(&tokens[begin], words))
        begin = token_after(tokens, begin);
    return begin < end ? begin : end;
}

const Declaration *trace_function_around(const Token *tokens, uint32_t at) {
    while (tokens[at].parent)
        at = tokens[at].parent;
    if (token_is(&tokens[at], "{") && token_is(&tokens[at - 1], ")"))
        at = tokens[at - 1].partner;
    const Declaration *function = token_is(&tokens[at], "(") ? tokens[at - 1].declaration : NULL;
    return function && function->kind == DECLARED_FUNCTION && function->name == at - 1 ? function
                                                                                       : NULL;
}

uint32_t trace_next_call(const Tracer *tracer, const Declaration *function, uint32_t at) {
    const Token *tokens = tracer->tokens;
    for (at++; tokens[at].kind != TOKEN_END; at++) {
        const Token *token = &tokens[at];
        if (token->symbol == tokens[function->name].symbol && token->live &&
            token_is(token + 1, "(") && !(token->declaration && token->declaration->name == at))
            return at;
    }
    return 0;
}

static Traits trace_arguments(Tracer *tracer, const Declaration *function, uint32_t parameter) {
    uint32_t index = token_item_index(tracer->tokens, parameter, UINT32_MAX);
    Traits traits = OWN;
    for (uint32_t call = 0; (call = trace_next_call(tracer, function, call));) {
        uint32_t argument = token_item(tracer->tokens, call + 1, index);
        traits = either(traits, argument ? trace_item(tracer, argument) : OPAQUE);
    }
    return traits;
}

static Traits trace_initial_value(Tracer *tracer, const Declaration *variable) {
    const Token *tokens = tracer->tokens;
    const Declaration *function = trace_function_around(tokens, variable->name);
    if (variable->is_neighbor)
        return OPAQUE | NEIGHBOR;
    if (function && tokens[variable->name].parent == function->name + 1)
        return trace_arguments(tracer, function, variable->name);
    return variable->value < variable->end ? trace(tracer, variable->value + 1, variable->end) : 0;
}

bool trace_condition(const Token *tokens, uint32_t at, uint32_t *begin, uint32_t *end) {
    if (!token_among(&tokens[at], "if switch while for") || !token_is(&tokens[at + 1], "("))
        return false;
    *begin = at + 2;
    *end = tokens[at + 1].partner;
    if (token_is(&tokens[at], "for")) {
        *begin = trace_find(tokens, *begin, *end, ";") + 1;
        *end = trace_find(tokens, *begin, *end, ";");
    }
    return true;
}

/* Is the counter at `at` stepped in a loop whose condition involves the number of rows? */
static bool counts_rows(Tracer *tracer, uint32_t at) {
    const Token *tokens = tracer->tokens;
    uint32_t open = tokens[at].parent, begin, end;
    if (open && token_is(&tokens[open], "{") && token_is(&tokens[open - 1], ")"))
        open = tokens[open - 1].partner; /* from the body to the head */
    return open && token_among(&tokens[open - 1], "for while") &&
           trace_condition(tokens, open - 1, &begin, &end) && (trace(tracer, begin, end) & COUNT);
}

/* What the write to the variable at `at` adds to the traits that it has. */
static Traits trace_write(Tracer *tracer, uint32_t at, Traits before) {
    const Token *tokens = tracer->tokens;
    uint32_t after = usage_skip_selectors(tokens, at + 1);
    bool increments = token_among(&tokens[after], "++ --") || token_among(&tokens[at - 1], "++ --");
    if (!increments && !vocabulary_is_assignment(&tokens[after]))
        return OPAQUE;
    Traits operand = increments ? NOT_ZERO : trace_item(tracer, after + 1);
    bool adds = increments || token_among(&tokens[after], "+= -=");
    if (!adds || !(operand & (NOT_ZERO | STEPS)) || (operand & FROM_ROW))
        return operand;
    return operand | STEPS | (before & FROM_ROW ? SHIFTED : 0) |
           (counts_rows(tracer, at) ? SWEEPS : 0);
}

static bool is_whole_number(const Declaration *variable) {
    return !variable->is_array &&
           (strcmp(variable->type_name, "uint") == 0 || strcmp(variable->type_name, "int") == 0);
}

static Traits trace_variable(Tracer *tracer, Declaration *variable) {
    const Token *tokens = tracer->tokens;
    if (variable->traits & TRACED)
        return variable->traits & ~TRACED;
    if (!trace_spend(tracer, tracer->translation->tokens.count / 8))
        return OPAQUE;
    variable->traits = TRACED | OPAQUE; /* for a value that depends on itself */
    Traits traits = trace_initial_value(tracer, variable);
    if (!is_whole_number(variable))
        traits &= ~OWN;
    for (uint32_t at = variable->end; at <= variable->visible_to && tokens[at].kind != TOKEN_END;
         at++) {
        if (tokens[at].declaration != variable ||
            !usage_is_written(tracer->translation, at, at + 1))
            continue;
        traits &= ~OWN;
        variable->traits = TRACED | traits;
        traits |= trace_write(tracer, at, traits) & ~OWN;
    }
    variable->traits = TRACED | traits;
    return traits;
}

static Traits trace_result(Tracer *tracer, Declaration *function) {
    if (function->traits & TRACED)
        return function->traits & ~TRACED;
    function->traits = TRACED | OPAQUE;
    Traits traits = 0;
    for (const Declaration *each = tracer->tokens[function->name].symbol->function; each;
         each = each->overload) {
        if (!trace_spend(tracer, each->end - each->value))
            return OPAQUE;
        for (uint32_t at = each->value; at < each->end; at++)
            if (token_is(&tracer->tokens[at], "return"))
                traits |= trace_item(tracer, at + 1) & ~OWN;
    }
    function->traits = TRACED | traits;
    return traits;
}

static Traits trace_uniform(const Tracer *tracer, const Token *name) {
    const Uniform *uniform = uniforms_value(tracer->translation, name->symbol->text);
    if (!uniform)
        return 0;
    Traits traits = NOT_ZERO;
    for (size_t i = 0; i < uniform->part_count; i++) {
        if (value_is_animated(&uniform->parts[i]))
            return ANIMATED;
        for (unsigned j = 0; j < uniform->parts[i].components; j++)
            traits &= fabs(uniform->parts[i].numbers[j]) >= 1 ? NOT_ZERO : 0;
    }
    return traits;
}

static Traits trace_attribute(const Tracer *tracer, const char *name) {
    AttributeField field;
    bool is_list = fields_of_particle(tracer->translation, name, &field) &&
                   field.role == ROLE_NEIGHBORS && field.length;
    return is_list ? OPAQUE | NEIGHBOR : OPAQUE;
}

/* Of the name at `at`, without any arguments that follow it. */
static Traits trace_name(Tracer *tracer, uint32_t at) {
    const Token *token = &tracer->tokens[at];
    Declaration *declaration = token->declaration;
    if (declaration && declaration->kind == DECLARED_VARIABLE)
        return trace_variable(tracer, declaration);
    if (declaration && declaration->kind == DECLARED_FUNCTION) /* it may overload one of ours */
        return text_starts_with(token->symbol->text, "TD") ? OPAQUE
                                                           : trace_result(tracer, declaration);
    if (declaration)
        return declaration->kind == DECLARED_UNIFORM ? trace_uniform(tracer, token) : 0;
    if (token_is(token, "TDIndex"))
        return OWN | FROM_ROW;
    if (token_is(token, "gl_GlobalInvocationID"))
        return FROM_ROW | (token_is(token + 1, ".") && token_is(token + 2, "x") ? OWN : 0);
    if (token_among(token, "TDNumElements TDInputNumPoints TDInputNumElements"))
        return token_among(token + 2, ") 0 0u 0U") ? COUNT : 0;
    if (token_is(token, "lodestone_random"))
        return FROM_ROW | SHIFTED;
    const char *input = fields_input_name(token->symbol->text);
    if (input)
        return trace_attribute(tracer, input);
    bool is_output = token_is(token + 1, "[") && !vocabulary_is_type(token);
    return is_output ? trace_attribute(tracer, fields_output_name(token->symbol->text)) : 0;
}

/* The value of a whole number as written. A fraction gives 0, since kernels add one only to round.
 */
static int64_t literal(const Token *token) {
    char *end;
    int64_t value =
        token->kind == TOKEN_NUMBER ? (uint32_t)strtoull(token->symbol->text, &end, 0) : 0;
    return value != 0 && !end[strspn(end, "uU")] ? value : 0;
}

static Traits trace_group(Tracer *tracer, uint32_t open) {
    return trace(tracer, open + 1, tracer->tokens[open].partner);
}

/* Of a call, from those of its name and of the arguments that `open` begins. */
static Traits trace_call(Tracer *tracer, const Token *name, Traits traits, uint32_t open) {
    if (name->declaration)
        return traits | (trace_group(tracer, open) & (FROM_ROW | OPAQUE | STEPS | ANIMATED));
    if (traits & (OPAQUE | FROM_ROW | COUNT)) /* one of ours, whose arguments do not matter */
        return traits;
    Traits arguments = trace_group(tracer, open);
    if (token_among(name, "uint int"))
        return arguments;
    return arguments & ~(Traits)(vocabulary_is_type(name) ? OWN : OWN | NOT_ZERO);
}

/* One literal, name, call or bracket, with its members and subscripts. Moves `*at` past them. */
static Traits trace_operand(Tracer *tracer, uint32_t *at) {
    const Token *tokens = tracer->tokens, *first = &tokens[*at];
    Traits traits = literal(first) != 0 ? NOT_ZERO : 0;
    if (first->kind == TOKEN_NAME)
        traits = trace_name(tracer, *at);
    else if (first->partner > *at)
        traits = trace_group(tracer, *at);
    for (*at = token_after(tokens, *at);; *at = token_after(tokens, *at)) {
        if (token_is(&tokens[*at], "(") && first->kind == TOKEN_NAME) {
            traits = trace_call(tracer, first, traits, *at);
        } else if (token_is(&tokens[*at], "[")) {
            bool varies = trace_group(tracer, *at) & (FROM_ROW | OPAQUE);
            traits = (traits & ~OWN) | (varies ? OPAQUE : 0);
        } else if (token_is(&tokens[*at], ".")) {
            ++*at;
        } else {
            return traits;
        }
    }
}

static Traits trace_product(Tracer *tracer, uint32_t begin, uint32_t end) {
    uint32_t at = begin;
    Traits traits = trace_operand(tracer, &at);
    while (at < end) {
        bool multiplies = token_is(&tracer->tokens[at], "*");
        Traits operand = ++at < end ? trace_operand(tracer, &at) : 0;
        Traits not_zero = multiplies ? traits & operand & NOT_ZERO : 0;
        traits = ((traits | operand) & ~(OWN | NOT_ZERO)) | not_zero;
    }
    return traits;
}

static Traits trace_sum(Tracer *tracer, uint32_t begin, uint32_t end) {
    const Token *tokens = tracer->tokens;
    if (trace_find(tokens, begin, end, "+ - ^") == end)
        return trace_product(tracer, begin, end);
    Traits of_row = 0, others = 0;
    int64_t literals = 0;
    for (uint32_t at = begin, next; at < end; at = next + 1) {
        next = trace_find(tokens, at, end, "+ - ^");
        bool negative = at > begin && token_is(&tokens[at - 1], "-");
        if (next == at + 1 && tokens[at].kind == TOKEN_NUMBER) {
            literals += negative ? -literal(&tokens[at]) : literal(&tokens[at]);
        } else if (next > at) {
            Traits term = trace_product(tracer, at, next);
            *(term & FROM_ROW ? &of_row : &others) |= term;
        }
    }
    others |= literals != 0 ? NOT_ZERO : 0;
    if (of_row && (others & STEPS))
        of_row |= SHIFTED;
    else if (of_row && (others & NOT_ZERO))
        of_row ^= SHIFTED; /* a second shift may undo the first */
    return (of_row | others) & ~OWN;
}

static Traits trace_choices(Tracer *tracer, uint32_t begin, uint32_t end) {
    static const char *const LOOSE = ", : = < > <= >= == != && || ^^ | & << >> ! ~";
    const Token *tokens = tracer->tokens;
    uint32_t question = trace_find(tokens, begin, end, "?");
    if (question < end) {
        Traits condition = trace(tracer, begin, question) & (FROM_ROW | OPAQUE | ANIMATED);
        return condition | (trace(tracer, question + 1, end) & ~OWN);
    }
    if (trace_find(tokens, begin, end, LOOSE) == end)
        return trace_sum(tracer, begin, end);
    Traits traits = 0;
    for (uint32_t at = begin, next; at < end; at = next + 1) {
        next = trace_find(tokens, at, end, LOOSE);
        traits |= next > at ? trace_sum(tracer, at, next) : 0;
    }
    return traits & ~OWN;
}

Traits trace(Tracer *tracer, uint32_t begin, uint32_t end) {
    if (begin >= end)
        return 0;
    if (tracer->depth == TRACE_MAX_DEPTH || !trace_spend(tracer, end - begin))
        return OPAQUE;
    tracer->depth++;
    Traits traits = trace_choices(tracer, begin, end);
    tracer->depth--;
    return traits;
}
