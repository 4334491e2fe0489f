/* Declarations and their scopes. Any type followed by a name declares it, wherever it stands, so
 * that a syntax error reaches the compiler and is not mistaken here for an unknown name. */
#include "dialect/passes.h"

Declaration *scopes_add(Translation *translation, const Declaration *declaration) {
    Declaration *added = arena_allocate(&translation->arena, 1, sizeof *added);
    if (!added)
        return NULL;
    *added = *declaration;
    Declaration *last = translation->last_declaration;
    *(last ? &last->next : &translation->declarations) = added;
    translation->tokens.items[added->name].declaration = added;
    return translation->last_declaration = added;
}

static Declaration *look_up(Symbol *symbol, uint32_t at) {
    while (symbol->binding && symbol->binding->visible_to < at)
        symbol->binding = symbol->binding->shadowed;
    Declaration *found = symbol->binding;
    /* In `vec3 v = v[id]` the new name is not yet in scope. */
    for (unsigned passed = 0; found && (found->visible_from > at || found->visible_to < at);)
        found = ++passed < MAX_NESTING ? found->shadowed : NULL;
    return found;
}

static Status declare(Translation *translation, const Declaration *declaration) {
    Declaration *added = scopes_add(translation, declaration);
    if (!added)
        return error_memory(translation->error);
    Symbol *symbol = translation->tokens.items[added->name].symbol;
    if (added->kind == DECLARED_MEMBER || added->in_named_block) {
        *(added->in_named_block ? &symbol->in_block : &symbol->member) = added;
        return STATUS_OK;
    }
    added->shadowed = symbol->binding;
    symbol->binding = added;
    if (added->kind == DECLARED_FUNCTION) {
        added->overload = symbol->function;
        symbol->function = added;
    }
    return STATUS_OK;
}

static bool is_new_name(const Token *token) {
    return token->kind == TOKEN_NAME && !token->declaration && !vocabulary_is_keyword(token);
}

static uint32_t skip_sizes(const Token *tokens, uint32_t at) {
    while (token_is(&tokens[at], "["))
        at = token_after(tokens, at);
    return at;
}

static void hide(Token *tokens, uint32_t begin, uint32_t end) {
    for (; begin < end; begin++)
        tokens[begin].hidden = true;
}

static bool opens_uniform_block(const Token *tokens, uint32_t at) {
    return at >= 3 && token_is(&tokens[at], "{") && !tokens[at].parent &&
           tokens[at - 1].kind == TOKEN_NAME && token_is(&tokens[at - 2], "uniform");
}

static bool opens_struct(const Token *tokens, uint32_t at) {
    return at >= 2 && token_is(&tokens[at], "{") &&
           (token_is(&tokens[at - 1], "struct") || token_is(&tokens[at - 2], "struct"));
}

static bool opens_parameters(const Token *tokens, uint32_t at) {
    const Declaration *function = at ? tokens[at - 1].declaration : NULL;
    return function && function->kind == DECLARED_FUNCTION && function->name == at - 1;
}

static uint32_t scope_end(const Token *tokens, uint32_t open) {
    if (!open || opens_uniform_block(tokens, open))
        return UINT32_MAX;
    if (opens_parameters(tokens, open))
        return tokens[open - 1].declaration->end - 1;
    if (token_is(&tokens[open], "(") && token_among(&tokens[open - 1], "for while"))
        return structure_statement_end(tokens, token_after(tokens, open));
    return tokens[open].partner;
}

/* What all the names share in a declaration whose type begins at `at`. */
static Declaration begin_declaration(Token *tokens, uint32_t at) {
    uint32_t open = tokens[at].parent;
    Declaration shared = {.kind = opens_struct(tokens, open) ? DECLARED_MEMBER : DECLARED_VARIABLE,
                          .type = at,
                          .type_end = at + 1,
                          .type_name = tokens[at].symbol->text,
                          .visible_to = scope_end(tokens, open)};
    shared.global = shared.visible_to == UINT32_MAX;
    if (opens_uniform_block(tokens, open)) {
        shared.kind = DECLARED_UNIFORM;
        shared.in_named_block = tokens[token_after(tokens, open)].kind == TOKEN_NAME;
    }
    for (Token *before = &tokens[at - 1]; vocabulary_is_qualifier(before); before--) {
        shared.is_const |= token_is(before, "const");
        if (shared.global && token_is(before, "uniform")) {
            shared.kind = DECLARED_UNIFORM;
            before->hidden = true;
        }
    }
    return shared;
}

static Status declare_function(Translation *translation, Declaration function, uint32_t name) {
    const Token *tokens = translation->tokens.items;
    function.kind = DECLARED_FUNCTION;
    function.name = function.visible_from = name;
    function.global = true;
    function.value = function.end = token_after(tokens, name + 1);
    if (token_is(&tokens[function.value], "{"))
        function.end = token_after(tokens, function.value);
    return declare(translation, &function);
}

/* An initialiser that runs on into the next statement would hide its name from that statement. */
static Status check_initialiser(Translation *translation, const Declaration *variable) {
    const Token *tokens = translation->tokens.items;
    for (uint32_t at = variable->value; at < variable->end; at = token_after(tokens, at)) {
        const Token *next = &tokens[token_after(tokens, at)], *last = next - 1;
        if ((last->kind != TOKEN_PUNCTUATION || last->partner) &&
            (next->kind == TOKEN_NAME || next->kind == TOKEN_NUMBER))
            return translation_fail(translation, last,
                                    "syntax error: \";\" or an operator is missing before \"%s\"",
                                    next->symbol->text);
    }
    return STATUS_OK;
}

/* Declares `a = 1, b[2], c` from `name` on. */
static Status declare_variables(Translation *translation, Declaration variable, uint32_t name) {
    const Token *tokens = translation->tokens.items;
    bool parameter = opens_parameters(tokens, tokens[name].parent);
    for (bool more = is_new_name(&tokens[name]); more; name = variable.end + 1) {
        variable.name = name;
        variable.value = variable.end = skip_sizes(tokens, name + 1);
        variable.is_array = variable.value > name + 1 || variable.type_end > variable.type + 1;
        if (token_is(&tokens[variable.value], "="))
            variable.end = token_item_end(tokens, variable.value);
        variable.visible_from = variable.end;
        TRY(check_initialiser(translation, &variable));
        TRY(declare(translation, &variable));
        more = !parameter && token_is(&tokens[variable.end], ",") &&
               is_new_name(&tokens[variable.end + 1]);
    }
    return STATUS_OK;
}

static Status read_struct(Translation *translation, uint32_t at) {
    Token *tokens = translation->tokens.items;
    bool named = is_new_name(&tokens[at + 1]);
    uint32_t open = at + 1 + named;
    if (!token_is(&tokens[open], "{"))
        return STATUS_OK;
    Declaration shared = begin_declaration(tokens, at);
    if (named) {
        Declaration type = shared;
        type.kind = DECLARED_STRUCT;
        type.name = type.visible_from = type.value = type.end = shared.type = at + 1;
        shared.type_end = open;
        TRY(declare(translation, &type));
    } else {
        /* Starting a global afresh takes the name of its type. */
        shared.type_name =
            translation_name(translation, "anonymous", translation_format(translation, "%u", at));
        tokens[open].spelling = translation_format(translation, " %s {", shared.type_name);
    }
    return declare_variables(translation, shared, token_after(tokens, open));
}

/* The members become loose uniforms. */
static Status read_uniform_block(Translation *translation, uint32_t open) {
    Token *tokens = translation->tokens.items;
    uint32_t close = tokens[open].partner, name = close + 1;
    bool named = is_new_name(&tokens[name]);
    if (!token_is(&tokens[name + named], ";"))
        return translation_fail(translation, &tokens[close],
                                "a uniform block must end with \";\", or one name and \";\"");
    hide(tokens, open - 2, open + 1);
    hide(tokens, close, name + named + 1);
    Declaration block = {.kind = DECLARED_BLOCK,
                         .type_name = "",
                         .name = name,
                         .visible_from = name,
                         .visible_to = UINT32_MAX};
    return named ? declare(translation, &block) : STATUS_OK;
}

static Status read_member(Translation *translation, uint32_t at) {
    Token *tokens = translation->tokens.items;
    const Declaration *owner = tokens[at - 2].declaration;
    if (!owner || owner->kind != DECLARED_BLOCK)
        return STATUS_OK;
    Declaration *member = tokens[at].symbol->in_block;
    if (!member)
        return translation_fail(translation, &tokens[at], "the uniform block has no \"%s\"",
                                tokens[at].symbol->text);
    tokens[at].declaration = member;
    hide(tokens, at - 2, at);
    return STATUS_OK;
}

static Status read_neighbor_loop(Translation *translation, uint32_t at) {
    Token *tokens = translation->tokens.items;
    uint32_t name = at + 2 + token_is(&tokens[at + 2], "uint"), close = tokens[at + 1].partner;
    if (!tokens[at].parent || !is_new_name(&tokens[name]) || name + 1 != close)
        return translation_fail(translation, &tokens[at],
                                "this loop stands in a function and names one new variable, the "
                                "neighbour's row, as in " NEIGHBOR_LOOP "(j) { ... }");
    hide(tokens, at + 2, name);
    Declaration row = {.kind = DECLARED_VARIABLE,
                       .type_name = "uint",
                       .name = name,
                       .value = close,
                       .end = close,
                       .visible_from = close,
                       .visible_to = structure_statement_end(tokens, close + 1),
                       .is_neighbor = true};
    translation->effort += row.visible_to - at;
    return declare(translation, &row);
}

static Status read_name(Translation *translation, uint32_t at) {
    Token *tokens = translation->tokens.items, *token = &tokens[at];
    if (token_is(token - 1, "."))
        return read_member(translation, at);
    if (token_is(token, "struct"))
        return read_struct(translation, at);
    if (token[1].kind == TOKEN_NAME && opens_uniform_block(tokens, at + 2))
        return read_uniform_block(translation, at + 2);
    bool is_type = vocabulary_is_type(token);
    if (!is_type && vocabulary_is_keyword(token))
        return STATUS_OK;
    token->declaration = look_up(token->symbol, at);
    if (token_heads_neighbor_loop(token))
        return read_neighbor_loop(translation, at);
    is_type |= token->declaration && token->declaration->kind == DECLARED_STRUCT;
    /* An unknown name just before another on its line can only be meant as a type. */
    is_type |= !token->declaration && token[1].kind == TOKEN_NAME && token[1].line == token->line;
    uint32_t name = is_type ? skip_sizes(tokens, at + 1) : 0;
    if (!is_new_name(&tokens[name]))
        return STATUS_OK;
    Declaration shared = begin_declaration(tokens, at);
    shared.type_end = name;
    /* Finding the end of a loop meant walking its body. */
    translation->effort += token_is(&tokens[token->parent], "(") ? shared.visible_to - at : 0;
    if (token_is(&tokens[name + 1], "("))
        return declare_function(translation, shared, name);
    return declare_variables(translation, shared, name);
}

Status scopes_run(Translation *translation) {
    const Token *tokens = translation->tokens.items;
    for (uint32_t i = 1; tokens[i].kind != TOKEN_END; i++) {
        TRY(translation_spend(translation, &tokens[i]));
        if (tokens[i].kind == TOKEN_NAME && !tokens[i].declaration && !tokens[i].hidden)
            TRY(read_name(translation, i));
    }
    return STATUS_OK;
}

uint32_t scopes_first_size(const Token *tokens, const Declaration *variable) {
    if (!variable->is_array || !variable->type)
        return 0;
    return token_is(&tokens[variable->name + 1], "[") ? variable->name + 1 : variable->type + 1;
}

uint32_t scopes_parameter(const Token *tokens, const Declaration *function, uint32_t index,
                          bool *is_output) {
    uint32_t at = token_item(tokens, function->name + 1, index);
    for (*is_output = false; vocabulary_is_qualifier(&tokens[at]); at++)
        *is_output |= token_among(&tokens[at], "out inout");
    return token_is(&tokens[at], "void") ? 0 : at;
}
