/* The type of PartId: a uint in TouchDesigner, and an int in kernels written for Lodestone 1.0.
 *
 * GLSL turns an int into a uint wherever one is wanted, and an id is never negative, so the two
 * agree but for signed arithmetic that goes below zero, and for the choice among overloads. Such
 * arithmetic stays signed, with a warning. A call that an int would make ambiguous gets a uint. */
#include "dialect/passes.h"

#define INTEGER_OPERATORS "+ - * / % << >> & | ^ ~"

enum {
    MAX_EXAMINED = 256, /* tokens of an expression */
    MAX_PARAMETERS = 8,
};

static bool names_part_id(const Token *token) {
    return token_is_free(token) &&
           token_among(token, "PartId oTDPoint_PartId TDIn_PartId TDInPoint_PartId") &&
           token_among(token + 1, "( [");
}

static bool is_signed_operand(const Token *token) {
    const char *text = token->symbol->text;
    if (token->kind == TOKEN_NUMBER)
        return !strpbrk(text,
                        text[0] == '0' && (text[1] == 'x' || text[1] == 'X') ? "uU" : ".uUeE");
    const Declaration *variable = token->declaration;
    return variable && variable->kind != DECLARED_FUNCTION && !variable->is_array &&
           strcmp(variable->type_name, "int") == 0;
}

/* Is the range made only of PartId, ints and `punctuation`? */
static bool is_signed(const Token *tokens, uint32_t begin, uint32_t end, const char *punctuation) {
    if (end - begin > MAX_EXAMINED)
        return false;
    for (uint32_t at = begin; at < end; at++) {
        if (names_part_id(&tokens[at]))
            at = tokens[at + 1].partner;
        else if (!is_signed_operand(&tokens[at]) && !token_among(&tokens[at], punctuation))
            return false;
    }
    return true;
}

static bool mentions(const Token *tokens, uint32_t begin, uint32_t end, const char *words) {
    for (uint32_t at = begin; at < end; at++) {
        if (names_part_id(&tokens[at]))
            at = tokens[at + 1].partner;
        else if (token_among(&tokens[at], words))
            return true;
    }
    return false;
}

/* The innermost brackets around `at` that do more than group; or 0. */
static uint32_t enclosing_list(const Token *tokens, uint32_t at) {
    uint32_t open = tokens[at].parent;
    while (token_is(&tokens[open], "(") &&
           (tokens[open - 1].kind != TOKEN_NAME || token_is(&tokens[open - 1], "return")))
        open = tokens[open].parent;
    return open;
}

static uint32_t count_items(const Token *tokens, uint32_t open) {
    uint32_t count = 0;
    while (count <= MAX_PARAMETERS && token_item(tokens, open, count))
        count++;
    return count;
}

/* How many of a function's parameters have the type `type`. */
static uint32_t count_taking(const Token *tokens, const Declaration *function, uint32_t parameters,
                             const char *type) {
    uint32_t count = 0;
    bool is_output;
    for (uint32_t i = 0; i < parameters; i++) {
        uint32_t at = scopes_parameter(tokens, function, i, &is_output);
        count += token_is(&tokens[at], type) && !is_output &&
                 !token_is(&tokens[token_item_end(tokens, at) - 1], "]");
    }
    return count;
}

/* Ints suit an overload of uints and one of floats equally, unless a third takes an int. */
static bool is_ambiguous_call(Translation *translation, uint32_t open) {
    const Token *tokens = translation->tokens.items;
    const Declaration *function =
        token_is(&tokens[open], "(") ? tokens[open - 1].declaration : NULL;
    if (!function || function->kind != DECLARED_FUNCTION ||
        functions_exists(tokens[open - 1].symbol->text) ||
        !is_signed(tokens, open + 1, tokens[open].partner, INTEGER_OPERATORS " ( ) ,"))
        return false;
    uint32_t count = count_items(tokens, open);
    bool uints = false, floats = false;
    for (; function && count <= MAX_PARAMETERS; function = function->overload) {
        translation->effort += (size_t)(function->value - function->name) * MAX_PARAMETERS;
        if (count_items(tokens, function->name + 1) != count)
            continue;
        if (translation->effort > MAX_EFFORT || count_taking(tokens, function, count, "int") > 0)
            return false;
        uints |= count_taking(tokens, function, count, "uint") == count;
        floats |= count_taking(tokens, function, count, "float") == count;
    }
    return uints && floats;
}

/* Whether the signed arithmetic around `at` can go below zero where the sign then matters. */
static bool sign_may_show(const Token *tokens, uint32_t at) {
    static const char *const PUNCTUATION = INTEGER_OPERATORS " < > <= >= ( )";
    for (unsigned depth = 0; depth < MAX_NESTING; depth++) {
        uint32_t open = tokens[at].parent, begin = at, end = at;
        while (at - begin < MAX_EXAMINED && begin - 1 > open &&
               !token_among(&tokens[begin - 1], ", ; } ? : && || == != return") &&
               !vocabulary_is_assignment(&tokens[begin - 1]))
            begin = tokens[begin - 1].partner ? tokens[begin - 1].partner : begin - 1;
        while (end - at < MAX_EXAMINED && tokens[end].kind != TOKEN_END &&
               !token_among(&tokens[end], ", ; ) ] } ? : && || == !="))
            end = token_after(tokens, end);
        if (!open || !is_signed(tokens, begin, end, PUNCTUATION))
            return false;
        bool to_float = token_among(&tokens[open - 1], "float vec2 vec3 vec4");
        if (mentions(tokens, begin, end, "- * << ~") &&
            (to_float || mentions(tokens, begin, end, "/ % >> < > <= >=")))
            return true;
        if (enclosing_list(tokens, at) == open)
            return false;
        at = open;
    }
    return false;
}

AttributeType part_id_type(Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items, *token = &tokens[at];
    translation->effort += MAX_EXAMINED;
    if (is_ambiguous_call(translation, enclosing_list(tokens, at)))
        return ATTRIBUTE_UINT;
    if (token->live && sign_may_show(tokens, at) && translation_claim(translation, "-PartId"))
        report(
            translation->request.reporter, REPORT_WARNING,
            "%s:%u: among ints, PartId is signed here and unsigned in TouchDesigner, so a "
            "negative result would differ; put it in uint(...) or int(...) to say which you mean",
            translation->sources[token->source].path, token->line);
    return ATTRIBUTE_INT;
}
