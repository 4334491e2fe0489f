/* The shape of the text: brackets and statements. The compiler judges the rest of the syntax. */
#include "base/unicode.h"
#include "dialect/passes.h"

static Status refuse_stray(Translation *translation, const Token *token) {
    const char *text = token->symbol->text;
    uint32_t code = 0;
    if (unicode_decode(text, strlen(text), &code) == 0 || code <= ' ' ||
        (code >= 0x7F && code < 0xA0))
        return translation_fail(translation, token, "the byte 0x%02X is not text",
                                (unsigned char)text[0]);
    return translation_fail(translation, token, "\"%s\" (U+%04X) is not allowed outside a comment",
                            text, code);
}

static char closer_of(const Token *opener) {
    return strchr("()[]{}", opener->symbol->text[0])[1];
}

static Status refuse_unclosed(Translation *translation, const Token *opener) {
    return translation_fail(translation, opener, "syntax error: \"%s\" has no matching \"%c\"",
                            opener->symbol->text, closer_of(opener));
}

static Status pair_brackets(Translation *translation) {
    Token *tokens = translation->tokens.items;
    uint32_t open = 0, depth = 0;
    for (uint32_t i = 1; tokens[i].kind != TOKEN_END; i++) {
        Token *token = &tokens[i];
        token->parent = open;
        if (token->kind == TOKEN_STRAY || token->kind == TOKEN_FILE_NAME ||
            token_among(token, "# ##"))
            return refuse_stray(translation, token);
        if (token_among(token, "( [ {")) {
            open = i;
            if (++depth > MAX_NESTING)
                return translation_fail(translation, token, "brackets are nested more than %d deep",
                                        MAX_NESTING);
        } else if (token_among(token, ") ] }")) {
            bool matches = open && closer_of(&tokens[open]) == token->symbol->text[0];
            if (!matches && (!open || token_is(&tokens[open], "{")))
                return translation_fail(translation, token, "syntax error: \"%s\" closes nothing",
                                        token->symbol->text);
            if (!matches)
                return refuse_unclosed(translation, &tokens[open]);
            token->partner = open;
            tokens[open].partner = i;
            token->parent = open = tokens[open].parent;
            depth--;
        }
    }
    return open ? refuse_unclosed(translation, &tokens[open]) : STATUS_OK;
}

/* The end of what is ignored at `at`, which is `at` itself if nothing is. */
static uint32_t ignored_end(const Token *tokens, uint32_t at, const Token *previous) {
    const Token *token = &tokens[at];
    if (token_is(token, "layout") && token_is(token + 1, "(")) {
        uint32_t end = token_after(tokens, at + 1);
        bool alone = token_among(&tokens[end], "in uniform") && token_is(&tokens[end + 1], ";");
        return alone ? end + 2 : end;
    }
    /* Hints such as [[unroll]] need an extension, and stray semicolons GLSL 4.60. */
    if (token_is(token, "[") && token_is(token + 1, "["))
        return token_after(tokens, at);
    bool after_function = token_is(previous, "}") && token_is(&tokens[previous->partner - 1], ")");
    bool after_statement = previous->kind == TOKEN_END || token_is(previous, ";") || after_function;
    return at + (token_is(token, ";") && !token->parent && after_statement);
}

static void remove_ignored(Tokens *list) {
    Token *tokens = list->items;
    const Token *previous = tokens;
    for (uint32_t i = 1; tokens[i].kind != TOKEN_END;) {
        uint32_t end = ignored_end(tokens, i, previous);
        if (end == i)
            previous = &tokens[i++];
        for (; i < end; i++)
            tokens[i].hidden = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (!tokens[i].hidden)
            tokens[kept++] = tokens[i];
    }
    list->count = kept;
}

Status structure_run(Translation *translation) {
    TRY(pair_brackets(translation));
    remove_ignored(&translation->tokens);
    return pair_brackets(translation);
}

static uint32_t simple_statement_end(const Token *tokens, uint32_t at) {
    if (token_is(&tokens[at], "{"))
        return tokens[at].partner;
    while (tokens[at].kind != TOKEN_END && !token_among(&tokens[at], "; ) ] }"))
        at = token_after(tokens, at);
    return at;
}

uint32_t structure_statement_end(const Token *tokens, uint32_t at) {
    uint32_t open_ifs = 0;
    for (unsigned headers = 0;; headers++) {
        if (headers < 4 * MAX_NESTING &&
            token_among(&tokens[at], "if for while switch " NEIGHBOR_LOOP) &&
            token_is(&tokens[at + 1], "(")) {
            open_ifs += token_is(&tokens[at], "if");
            at = token_after(tokens, at + 1);
            continue;
        }
        at = simple_statement_end(tokens, at);
        if (open_ifs == 0 || !token_is(&tokens[at + 1], "else"))
            return at;
        open_ifs--;
        at += 2;
    }
}
