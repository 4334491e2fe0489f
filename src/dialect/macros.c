/* #define and macro expansion, by the C rules that GLSL adopts. */
#include "dialect/passes.h"

enum {
    MAX_PARAMETERS = 64
};

struct Macro {
    const Token *parameters; /* with commas between them; null if it takes no parentheses */
    size_t parameter_count;
    const Token *body;
    size_t body_count;
    bool active;
};

/* One run of expansion. A TOKEN_END in `pending` marks the end of the macro that it names. */
typedef struct Expansion {
    Translation *translation;
    Tokens pending; /* last first */
    unsigned depth;
} Expansion;

typedef struct MacroCall {
    Token name;
    Tokens arguments;
    size_t starts[MAX_PARAMETERS + 2], count;
    Tokens result;
} MacroCall;

static Status expand(Translation *translation, const Token *input, size_t count, unsigned depth,
                     Tokens *output);

static Status read_parameters(Translation *translation, const Token *name, const Token *end,
                              Macro *macro) {
    const Token *at = macro->parameters = name + 2;
    while (end - at >= 2 && at->kind == TOKEN_NAME && macro->parameter_count < MAX_PARAMETERS) {
        macro->parameter_count++;
        if (!token_is(++at, ","))
            break;
        at++;
    }
    if (at == end || !token_is(at, ")") || token_is(at - 1, ","))
        return translation_fail(translation, name,
                                "the parameters of \"%s\" must be up to %d names between commas",
                                name->symbol->text, MAX_PARAMETERS);
    macro->body = at + 1;
    return STATUS_OK;
}

Status macros_define(Translation *translation, const Token *tokens, size_t count) {
    Macro *macro = arena_allocate(&translation->arena, 1, sizeof *macro);
    if (!macro)
        return error_memory(translation->error);
    macro->body = tokens + 1;
    if (count > 1 && token_is(&tokens[1], "(") && !tokens[1].spaced)
        TRY(read_parameters(translation, tokens, tokens + count, macro));
    macro->body_count = (size_t)(tokens + count - macro->body);
    if (macro->body_count > 0 &&
        (token_is(macro->body, "##") || token_is(&tokens[count - 1], "##")))
        return translation_fail(translation, tokens, "## needs something on each side");
    tokens->symbol->macro = macro;
    return STATUS_OK;
}

static Status push_reversed(Expansion *expansion, const Token *tokens, size_t count) {
    while (count > 0)
        TRY(tokens_push(expansion->translation, &expansion->pending, &tokens[--count]));
    return STATUS_OK;
}

/* The next token, or null. Macros whose expansions are used up can expand again. */
static const Token *peek(Expansion *expansion) {
    Tokens *pending = &expansion->pending;
    for (; pending->count > 0; pending->count--) {
        const Token *top = &pending->items[pending->count - 1];
        if (top->kind != TOKEN_END)
            return top;
        top->symbol->macro->active = false;
    }
    return NULL;
}

static bool pop(Expansion *expansion, Token *token) {
    const Token *top = peek(expansion);
    if (!top)
        return false;
    *token = *top;
    token->frozen |= token->symbol->macro && token->symbol->macro->active;
    expansion->pending.count--;
    return true;
}

static Status read_arguments(Expansion *expansion, MacroCall *call) {
    Translation *translation = expansion->translation;
    const char *name = call->name.symbol->text;
    size_t wanted = call->name.symbol->macro->parameter_count, depth = 0;
    for (Token token; pop(expansion, &token);) {
        depth -= token_is(&token, ")");
        bool ends_argument =
            depth == 0 ? token_is(&token, ")") : depth == 1 && token_is(&token, ",");
        if (ends_argument && ++call->count <= wanted)
            call->starts[call->count] = call->arguments.count;
        else if (!ends_argument && depth > 0)
            TRY(tokens_push(translation, &call->arguments, &token));
        depth += token_is(&token, "(");
        if (depth > 0)
            continue;
        if (call->count == wanted || (wanted == 0 && call->count == 1 && !call->arguments.count))
            return STATUS_OK;
        return translation_fail(translation, &call->name, "the macro \"%s\" takes %zu argument%s",
                                name, wanted, text_plural(wanted));
    }
    return translation_fail(translation, &call->name,
                            "the call of the macro \"%s\" lacks its \")\"", name);
}

/* Appends one token of the body, or the argument that it names. */
static Status append_piece(Expansion *expansion, MacroCall *call, const Token *piece,
                           bool verbatim) {
    Translation *translation = expansion->translation;
    const Macro *macro = call->name.symbol->macro;
    size_t index = 0;
    while (index < macro->parameter_count && macro->parameters[2 * index].symbol != piece->symbol)
        index++;
    if (index == macro->parameter_count) {
        Token placed = *piece;
        placed.source = call->name.source;
        placed.line = call->name.line;
        return tokens_push(translation, &call->result, &placed);
    }
    size_t start = call->starts[index], count = call->starts[index + 1] - start;
    TRY(translation_spend(translation, &call->name));
    if (!verbatim && count > 0)
        return expand(translation, &call->arguments.items[start], count, expansion->depth + 1,
                      &call->result);
    for (size_t i = 0; i < count; i++)
        TRY(tokens_push(translation, &call->result, &call->arguments.items[start + i]));
    return STATUS_OK;
}

static Status substitute(Expansion *expansion, MacroCall *call) {
    const Macro *macro = call->name.symbol->macro;
    Tokens *result = &call->result;
    size_t chain_start = 0; /* of the pieces that ## is joining, any of which may be empty */
    for (size_t i = 0; i < macro->body_count; i++) {
        bool joins_last = token_is(&macro->body[i], "##");
        i += joins_last;
        bool joins_next = i + 1 < macro->body_count && token_is(&macro->body[i + 1], "##");
        size_t seam = result->count;
        if (!joins_last)
            chain_start = seam;
        TRY(append_piece(expansion, call, &macro->body[i], joins_last || joins_next));
        if (chain_start < seam && seam < result->count) {
            Token *right = &result->items[seam];
            TRY(lexer_paste(expansion->translation, right - 1, right));
            memmove(right, right + 1, (--result->count - seam) * sizeof *right);
        }
    }
    return STATUS_OK;
}

static Status replace(Expansion *expansion, MacroCall *call) {
    Macro *macro = call->name.symbol->macro;
    if (macro->parameters)
        TRY(read_arguments(expansion, call));
    TRY(substitute(expansion, call));
    if (call->result.count > 0) {
        call->result.items[0].spaced = call->name.spaced;
        call->result.items[0].indent = call->name.indent;
    }
    Token end = call->name;
    end.kind = TOKEN_END;
    TRY(push_reversed(expansion, &end, 1));
    macro->active = true;
    return push_reversed(expansion, call->result.items, call->result.count);
}

static bool is_call(Expansion *expansion, const Token *token) {
    const Macro *macro = token->symbol->macro;
    if (token->kind != TOKEN_NAME || !macro || token->frozen)
        return false;
    const Token *next = macro->parameters ? peek(expansion) : NULL;
    return !macro->parameters || (next && token_is(next, "("));
}

static Status expand_pending(Expansion *expansion, Tokens *output) {
    Translation *translation = expansion->translation;
    for (Token token; pop(expansion, &token);) {
        if (is_call(expansion, &token)) {
            MacroCall call = {.name = token};
            Status status = replace(expansion, &call);
            memory_free(call.arguments.items);
            memory_free(call.result.items);
            TRY(status);
            continue;
        }
        if (token_is(&token, "__LINE__"))
            TRY(translation_make_number(translation,
                                        translation_format(translation, "%u", token.line), &token));
        TRY(tokens_push(translation, output, &token));
    }
    return STATUS_OK;
}

static Status expand(Translation *translation, const Token *input, size_t count, unsigned depth,
                     Tokens *output) {
    if (depth > MAX_NESTING)
        return translation_fail(translation, input, "macro calls are nested more than %d deep",
                                MAX_NESTING);
    Expansion expansion = {.translation = translation, .depth = depth};
    Status status = push_reversed(&expansion, input, count);
    if (status == STATUS_OK)
        status = expand_pending(&expansion, output);
    memory_free(expansion.pending.items);
    return status;
}

Status macros_expand(Translation *translation, const Token *input, size_t count, Tokens *output) {
    return expand(translation, input, count, 0, output);
}
