#include "dialect/translation.h"

#include "base/hash.h"
#include "dialect/passes.h"

#include <stdarg.h>
#include <stdio.h>

bool token_among(const Token *token, const char *words) {
    const char *text = token->symbol->text;
    size_t length = strlen(text);
    for (const char *at = words; length > 0 && (at = strstr(at, text)); at++) {
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

uint32_t token_item_end(const Token *tokens, uint32_t at) {
    while (tokens[at].kind != TOKEN_END && !token_among(&tokens[at], ", ; ) ] }"))
        at = token_after(tokens, at);
    return at;
}

uint32_t token_item(const Token *tokens, uint32_t open, uint32_t index) {
    uint32_t at = open + 1, close = tokens[open].partner;
    for (; index > 0 && at < close; index--)
        at = token_item_end(tokens, at) + 1;
    return at < close ? at : 0;
}

uint32_t token_item_index(const Token *tokens, uint32_t at, uint32_t limit) {
    uint32_t index = 0, end = token_item_end(tokens, tokens[at].parent + 1);
    for (; end < at && index < limit; index++)
        end = token_item_end(tokens, end + 1);
    return index;
}

Status translation_spend(Translation *translation, const Token *token) {
    if (++translation->effort > MAX_EFFORT)
        return translation_fail(translation, token,
                                "macros or includes expand too far, or a statement is too "
                                "involved; the limit is %d steps",
                                MAX_EFFORT);
    return STATUS_OK;
}

Status tokens_push(Translation *translation, Tokens *tokens, const Token *token) {
    TRY(translation_spend(translation, token));
    if (tokens->count >= MAX_TOKENS)
        return translation_fail(translation, token,
                                "the kernel is too long; the limit is %d tokens, with macros and "
                                "includes expanded",
                                MAX_TOKENS);
    if (!token->symbol ||
        !memory_reserve(&tokens->items, &tokens->capacity, tokens->count + 1, sizeof *token))
        return error_memory(translation->error);
    tokens->items[tokens->count++] = *token;
    return STATUS_OK;
}

static size_t bucket_of(const char *text) {
    return hash_bytes(text, strlen(text)) % SYMBOL_BUCKETS;
}

static Symbol *search(Symbol *symbol, const char *text) {
    while (symbol && strcmp(symbol->text, text) != 0)
        symbol = symbol->next;
    return symbol;
}

const Symbol *translation_find_symbol(const Translation *translation, const char *text) {
    return search(translation->symbols[bucket_of(text)], text);
}

Symbol *translation_symbol(Translation *translation, const char *text) {
    Symbol **bucket = &translation->symbols[bucket_of(text)];
    Symbol *symbol = search(*bucket, text);
    if (symbol)
        return symbol;
    size_t size = strlen(text) + 1;
    symbol = arena_allocate(&translation->arena, 1, sizeof *symbol + size);
    if (!symbol) {
        translation->out_of_memory = true;
        return NULL;
    }
    memcpy(symbol->text, text, size);
    symbol->next = *bucket;
    return *bucket = symbol;
}

Status translation_make_number(Translation *translation, const char *digits, Token *token) {
    token->kind = TOKEN_NUMBER;
    token->symbol = translation_symbol(translation, digits);
    return token->symbol ? STATUS_OK : error_memory(translation->error);
}

bool translation_claim(Translation *translation, const char *key) {
    Symbol *symbol = translation_symbol(translation, key);
    if (!symbol || symbol->claimed)
        return false;
    symbol->claimed = true;
    return true;
}

const char *translation_format(Translation *translation, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_allocate(&translation->arena, size, 1);
    if (!text) {
        translation->out_of_memory = true;
        return "";
    }
    va_start(arguments, format);
    (void)vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

const char *translation_name(Translation *translation, const char *variant, const char *name) {
    return translation_format(translation, USER_PREFIX "%zu%s_%s", translation->request.kernel,
                              variant, name);
}

void translation_report(Translation *translation, const Token *at, const char *format, ...) {
    if (translation->mistakes++ == 0)
        translation->error->status = STATUS_OK;
    if (translation->mistakes > MAX_MISTAKES)
        return;
    char message[ERROR_CAPACITY / 2];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sources_report(&translation->sources[at->source], at->line, message, translation->error);
}

const char *translation_hint(Translation *translation, const char *best) {
    return best ? translation_format(translation, "; did you mean \"%s\"?", best) : ";";
}
