/* Decides what each name becomes. */
#include "dialect/passes.h"

static bool is_engine_name(const char *name) {
    return text_starts_with(name, "ls_") || text_starts_with(name, "Ls") ||
           text_starts_with(name, "LS_");
}

/* One of these drags many unknown names in its wake, so the first ends the translation. */
static Status refuse_unsupported(Translation *translation) {
    for (const Token *token = translation->tokens.items + 1; token->kind != TOKEN_END; token++) {
        const char *reason =
            token_is_free(token) && !samplers_offer(token) ? vocabulary_refusal(token) : NULL;
        if (reason)
            return translation_fail(translation, token, "\"%s\": %s", token->symbol->text, reason);
    }
    return STATUS_OK;
}

static const char *nearest_name(const Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items;
    const SceneKernel *kernel = translation_kernel(translation);
    Suggestion suggestion = {.word = tokens[at].symbol->text};
    for (size_t i = 0; i < kernel->uniform_count; i++)
        suggest_offer(&suggestion, kernel->uniforms[i].name);
    for (const Declaration *each = translation->declarations; each; each = each->next) {
        if (each->kind != DECLARED_MEMBER && each->visible_from <= at && at <= each->visible_to)
            suggest_offer(&suggestion, tokens[each->name].symbol->text);
    }
    return suggestion.best;
}

static void report_undeclared(Translation *translation, uint32_t at) {
    const Token *token = &translation->tokens.items[at];
    const char *name = token->symbol->text;
    AttributeField field;
    if (token->symbol->reported || translation->mistakes >= MAX_MISTAKES)
        return;
    token->symbol->reported = true;
    if (token[1].declaration && token[1].declaration->type == at)
        translation_report(translation, token, "unknown type \"%s\"", name);
    else if (fields_input_name(name))
        translation_report(translation, token, "\"%s\" is a function; write %s()", name, name);
    else if (fields_of_particle(translation, name, &field) && strcmp(name, "id") != 0)
        translation_report(translation, token,
                           "\"%s\" is not declared; for the attribute write %s[TDIndex()], and for "
                           "a uniform add it to this kernel's \"uniforms\" in the scene",
                           name, name);
    else
        translation_report(translation, token,
                           "\"%s\" is not declared%s if it is a uniform, add it to this kernel's "
                           "\"uniforms\" in the scene",
                           name, translation_hint(translation, nearest_name(translation, at)));
}

static void rewrite_call(Translation *translation, uint32_t at) {
    Token *token = &translation->tokens.items[at];
    const char *name = token->symbol->text;
    if (fields_input_name(name)) {
        inputs_rewrite(translation, at);
    } else if (token_is(token, NEIGHBOR_LOOP)) {
        neighbors_rewrite_loop(translation, at);
    } else if (token_is(token, "lodestone_kill")) {
        translation->result.kills |= token->live;
    } else if (token_is(token, "lodestone_random")) {
        translation->result.draws_random |= token->live;
    } else if (token_is(token, "lodestone_alive")) {
        (void)row_reads_note(translation, at + 2, ROWS_OTHER, &translation->result.alive);
        translation->result.asks_alive |= token->live;
    } else if (is_engine_name(name)) {
        token->spelling = translation_name(translation, "", name);
    } else if (!dimensions_rewrite(translation, token) && !functions_rewrite(translation, token) &&
               text_starts_with(name, "TD") && !token->symbol->reported &&
               translation->mistakes < MAX_MISTAKES) {
        Suggestion suggestion = {.word = name};
        functions_suggest(&suggestion);
        dimensions_suggest(&suggestion);
        token->symbol->reported = true;
        translation_report(translation, token,
                           "Lodestone has no function \"%s\"%s to use your own, define it above "
                           "this line",
                           name, translation_hint(translation, suggestion.best));
    }
}

static void rewrite_free_name(Translation *translation, uint32_t at) {
    Token *token = &translation->tokens.items[at];
    if (token_is(token, "gl_GlobalInvocationID"))
        token->spelling = "uvec3(ls_row, 0u, 0u)";
    else if (samplers_offer(token))
        samplers_rewrite(translation, token);
    else if (token_is(token + 1, "("))
        rewrite_call(translation, at);
    else if (token_is(token + 1, "["))
        outputs_rewrite(translation, at);
    else
        report_undeclared(translation, at);
}

static void rewrite_name(Translation *translation, uint32_t at) {
    Token *token = &translation->tokens.items[at];
    const Declaration *declaration = token->declaration;
    const char *name = token->symbol->text;
    bool is_function = declaration && declaration->kind == DECLARED_FUNCTION;
    if (is_function && declaration->name == at)
        functions_forward(translation, declaration);
    if (is_function && token_is(token + 1, "["))
        outputs_rewrite(translation, at);
    else if (is_function && token->constant && functions_rewrite(translation, token))
        return; /* only the built-in of that name can give a constant */
    else if (token_is_free(token))
        rewrite_free_name(translation, at);
    else if (declaration && declaration->in_named_block)
        token->spelling = translation_name(translation, "block", name);
    else if ((declaration && declaration->global) || is_engine_name(name))
        token->spelling = translation_name(translation, "", name);
}

Status rewrite_run(Translation *translation) {
    TRY(refuse_unsupported(translation));
    attributes_survey_colours(translation);
    const Token *tokens = translation->tokens.items;
    for (uint32_t i = 1; tokens[i].kind != TOKEN_END; i++) {
        TRY(translation_spend(translation, &tokens[i]));
        if (tokens[i].kind == TOKEN_NAME && !tokens[i].hidden && !vocabulary_is_keyword(&tokens[i]))
            rewrite_name(translation, i);
    }
    return STATUS_OK;
}
