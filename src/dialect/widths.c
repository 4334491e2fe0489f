/* Kernels use a colour as a vec3 or a vec4 without saying which, even both in one line. This works
 * out enough of the types around each use to tell. A width is a vector's size, or 0 if unknown. */
#include "dialect/passes.h"

typedef struct WidthOperand {
    unsigned width;
    unsigned indices; /* that it takes to reach a vector */
    bool is_struct;
} WidthOperand;

static unsigned range_width(Translation *translation, uint32_t begin, uint32_t end);

/* The caller refuses the kernel once the effort is spent. */
static bool may_continue(Translation *translation) {
    return ++translation->effort < MAX_EFFORT;
}

static WidthOperand of_type(const char *name, bool is_array) {
    GlslType type;
    if (!vocabulary_type(name, &type))
        return (WidthOperand){.indices = is_array, .is_struct = true};
    return (WidthOperand){.width = type.rows, .indices = is_array + (type.columns > 1U)};
}

static unsigned group_width(Translation *translation, uint32_t open) {
    return range_width(translation, open + 1, translation->tokens.items[open].partner);
}

static bool overloads_agree(Translation *translation, const Declaration *function) {
    for (const Declaration *other = function; other && may_continue(translation);) {
        if (strcmp(other->type_name, function->type_name) != 0)
            return false;
        other = other->overload;
    }
    return true;
}

static WidthOperand of_attribute(Translation *translation, const char *name) {
    AttributeField field;
    if ((!fields_of_particle(translation, name, &field) || field.yields) &&
        !fields_of_attractor(translation, name, &field))
        return (WidthOperand){0};
    if (field.role == ROLE_COLOUR)
        return (WidthOperand){.width = field.view[0] != '\0'};
    return (WidthOperand){.width = ATTRIBUTE_TYPES[field.type].components};
}

/* Reads a name with its arguments or its row, and leaves `at` after them. */
static WidthOperand read_name(Translation *translation, uint32_t *at) {
    const Token *tokens = translation->tokens.items, *token = &tokens[(*at)++];
    const Declaration *declaration = token->declaration;
    const char *name = token->symbol->text, *input = fields_input_name(name);
    uint32_t open = *at;
    if (!token_is(&tokens[open], "(") && declaration)
        return of_type(declaration->type_name, declaration->is_array);
    if (!token_among(&tokens[open], "( [") || token_among(token, "return else"))
        return (WidthOperand){0};
    *at = token_after(tokens, open);
    if (vocabulary_is_type(token))
        return of_type(name, false);
    if (declaration && declaration->kind == DECLARED_STRUCT)
        return (WidthOperand){.is_struct = true};
    if (declaration && overloads_agree(translation, declaration))
        return of_type(declaration->type_name, false);
    if (input || token_is(&tokens[open], "["))
        return of_attribute(translation, input ? input : fields_output_name(name));
    unsigned width = functions_result_width(name);
    return (WidthOperand){.width = width ? width : group_width(translation, open)};
}

/* A member of a struct or uniform block, or else a swizzle. */
static WidthOperand select_field(WidthOperand whole, const Token *field) {
    const Declaration *member = field->declaration ? field->declaration : field->symbol->member;
    size_t length = strlen(field->symbol->text);
    if (member && (whole.is_struct || length > 4))
        return of_type(member->type_name, member->is_array);
    return (WidthOperand){.width = (unsigned)length % 5};
}

static unsigned read_operand(Translation *translation, uint32_t *at) {
    const Token *tokens = translation->tokens.items;
    WidthOperand operand = {.width = tokens[*at].kind == TOKEN_NUMBER};
    if (tokens[*at].kind == TOKEN_NAME) {
        operand = read_name(translation, at);
    } else {
        if (token_is(&tokens[*at], "("))
            operand.width = group_width(translation, *at);
        *at = token_after(tokens, *at);
    }
    for (;; *at = token_after(tokens, *at)) {
        if (token_is(&tokens[*at], "[")) {
            operand.width = operand.indices ? operand.width : 1;
            operand.indices -= operand.indices > 0;
        } else if (token_is(&tokens[*at], ".") && tokens[*at + 1].kind == TOKEN_NAME) {
            operand = select_field(operand, &tokens[++*at]);
        } else {
            return operand.width;
        }
    }
}

/* Operators and most built-in functions give the width of their widest operand. */
static unsigned range_width(Translation *translation, uint32_t begin, uint32_t end) {
    const Token *tokens = translation->tokens.items;
    uint64_t settled = 0, widest = 0;
    for (uint32_t at = begin; at < end && may_continue(translation);) {
        if (vocabulary_is_assignment(&tokens[at]) || token_among(&tokens[at], ", :"))
            settled = size_max(settled, widest);
        if (token_is(&tokens[at], "?"))
            widest = 0;
        widest = size_max(widest, read_operand(translation, &at));
    }
    return (unsigned)size_max(settled, widest);
}

static uint32_t expression_start(Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items;
    while (at - 1 > tokens[at].parent && !token_among(&tokens[at - 1], ", ; } else do return") &&
           may_continue(translation)) {
        uint32_t previous = tokens[at - 1].partner ? tokens[at - 1].partner : at - 1;
        if (token_among(&tokens[previous - 1], "if for while") ||
            token_heads_neighbor_loop(&tokens[previous - 1]))
            break;
        at = previous;
    }
    return at;
}

static unsigned result_width(const Token *tokens, uint32_t at) {
    while (tokens[at].parent)
        at = tokens[at].parent;
    uint32_t parameters = tokens[at - 1].partner;
    const Declaration *function = parameters ? tokens[parameters - 1].declaration : NULL;
    return function ? of_type(function->type_name, false).width : 0;
}

/* What is left for the argument at `at` of a vector's constructor. */
static unsigned remaining_width(Translation *translation, uint32_t at, unsigned width) {
    const Token *tokens = translation->tokens.items;
    uint32_t open = tokens[at].parent;
    bool alone = at == open + 1 && token_item_end(tokens, at) == tokens[open].partner;
    return alone && width == 4 ? 4 : 3;
}

static unsigned parameter_width(Translation *translation, const Declaration *callee, uint32_t at) {
    const Token *tokens = translation->tokens.items;
    translation->effort += at - tokens[at].parent;
    uint32_t index = token_item_index(tokens, at, MAX_NESTING);
    if (callee->kind == DECLARED_STRUCT) {
        const Declaration *member = callee;
        for (uint32_t passed = 0; passed <= index && (member = member->next);)
            passed += member->kind == DECLARED_MEMBER;
        return member ? of_type(member->type_name, false).width : 0;
    }
    unsigned seen = 0;
    for (bool is_output; callee && may_continue(translation); callee = callee->overload) {
        uint32_t type = scopes_parameter(tokens, callee, index, &is_output);
        seen |= 1U << of_type(tokens[type].symbol->text, false).width;
    }
    bool three = seen & 1U << 3, four = seen & 1U << 4;
    return three == four ? 0 : 3 + four;
}

/* Asks the call or brackets around the expression at `at`. False if they just pass it on. */
static bool ask_brackets(Translation *translation, uint32_t at, unsigned *width) {
    const Token *tokens = translation->tokens.items;
    uint32_t open = tokens[at].parent;
    const Token *callee = &tokens[open - 1], *after = &tokens[token_after(tokens, open)];
    GlslType type;
    if (token_is(callee, "]"))
        *width = of_type(tokens[callee->partner - 1].symbol->text, false).width;
    else if (vocabulary_type(callee->symbol->text, &type))
        *width = type.columns > 1 ? type.rows : remaining_width(translation, at, type.rows);
    else if (callee->declaration)
        *width = parameter_width(translation, callee->declaration, at);
    else if (token_among(callee, "cross TDRGBToHSV TDHSVToRGB"))
        *width = 3;
    else
        *width = group_width(translation, open);
    if (*width < 3 && token_is(after, ".") && strpbrk(after[1].symbol->text, "awq"))
        *width = 4;
    return *width >= 3 || token_among(after, ". [") ||
           functions_result_width(callee->symbol->text) > 0;
}

unsigned widths_wanted(Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items;
    unsigned width = 0;
    while (may_continue(translation)) {
        uint32_t start = expression_start(translation, at), open = tokens[at].parent;
        width = range_width(translation, start, token_item_end(tokens, at));
        if (width < 3 && token_is(&tokens[start - 1], "return"))
            width = result_width(tokens, at);
        bool in_list = token_is(&tokens[open], "{") && token_is(&tokens[open - 1], "=");
        if (width >= 3 || (!token_is(&tokens[open], "(") && !in_list) ||
            ask_brackets(translation, start, &width))
            break;
        at = open;
    }
    return width >= 3 ? width : 0;
}
