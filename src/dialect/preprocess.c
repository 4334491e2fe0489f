/* Directives. Nothing of them reaches the compiler, so no kernel's macros can touch another's. */
#include "dialect/passes.h"

typedef struct Conditional {
    const Token *start;
    bool active;
    bool settled; /* no later branch can be taken */
    bool in_else;
} Conditional;

typedef struct Preprocessor {
    Translation *translation;
    Tokens text; /* not yet expanded: a macro's arguments may span conditionals */
    Conditional conditionals[MAX_NESTING];
    size_t conditional_count, outer_conditionals; /* those of the including files are outer */
    const SourceFile *open[MAX_INCLUDE_DEPTH + 1];
    size_t depth;
} Preprocessor;

typedef struct Directive {
    const Token *name, *operands;
    size_t count;
} Directive;

static const struct {
    const char *name, *value;
} PREDEFINED[] = {
    {"LODESTONE", "1"}, {"__VERSION__", "460"},   {"__FILE__", "0"},
    {"VULKAN", "100"},  {"GL_core_profile", "1"},
};

static Status read_source(Preprocessor *preprocessor, const SourceFile *source);

static bool is_active(const Preprocessor *preprocessor) {
    size_t count = preprocessor->conditional_count;
    return count == 0 || preprocessor->conditionals[count - 1].active;
}

static Status flush(Preprocessor *preprocessor) {
    size_t count = preprocessor->text.count;
    preprocessor->text.count = 0;
    return macros_expand(preprocessor->translation, preprocessor->text.items, count,
                         &preprocessor->translation->tokens);
}

static Status require_name(Preprocessor *preprocessor, const Directive *directive) {
    if (directive->count == 0 || directive->operands->kind != TOKEN_NAME)
        return translation_fail(preprocessor->translation, directive->name, "#%s needs a name",
                                directive->name->symbol->text);
    return STATUS_OK;
}

static Status resolve_defined(Translation *translation, const Directive *directive, Tokens *plain) {
    const Token *operands = directive->operands;
    for (size_t i = 0; i < directive->count; i++) {
        Token token = operands[i];
        if (token_is(&token, "defined")) {
            size_t bracket = i + 1 < directive->count && token_is(&operands[i + 1], "(");
            size_t name = i + 1 + bracket;
            i = name + bracket;
            if (i >= directive->count || operands[name].kind != TOKEN_NAME ||
                (bracket && !token_is(&operands[i], ")")))
                return translation_fail(translation, &token, "\"defined\" needs a name");
            TRY(translation_make_number(translation, operands[name].symbol->macro ? "1" : "0",
                                        &token));
        }
        TRY(tokens_push(translation, plain, &token));
    }
    return STATUS_OK;
}

static Status evaluate(Translation *translation, const Directive *directive, Tokens *plain,
                       Tokens *expanded, bool *holds) {
    TRY(resolve_defined(translation, directive, plain));
    TRY(macros_expand(translation, plain->items, plain->count, expanded));
    for (size_t i = 0; i < expanded->count; i++) {
        if (expanded->items[i].kind == TOKEN_NAME)
            TRY(translation_make_number(translation, "0", &expanded->items[i]));
    }
    int64_t value;
    if (!integer_evaluate(translation, expanded->items, expanded->count, &value))
        return translation_fail(translation, directive->name,
                                "#%s needs an expression of whole numbers",
                                directive->name->symbol->text);
    *holds = value != 0;
    return STATUS_OK;
}

static Status test(Preprocessor *preprocessor, const Directive *directive, bool *holds) {
    if (token_among(directive->name, "ifdef ifndef")) {
        TRY(require_name(preprocessor, directive));
        *holds = (directive->operands->symbol->macro != NULL) == token_is(directive->name, "ifdef");
        return STATUS_OK;
    }
    Tokens plain = {0}, expanded = {0};
    Status status = evaluate(preprocessor->translation, directive, &plain, &expanded, holds);
    memory_free(plain.items);
    memory_free(expanded.items);
    return status;
}

static Status run_branch(Preprocessor *preprocessor, const Directive *directive) {
    const Token *name = directive->name;
    if (preprocessor->conditional_count == preprocessor->outer_conditionals)
        return translation_fail(preprocessor->translation, name, "#%s has no #if",
                                name->symbol->text);
    if (token_is(name, "endif")) {
        preprocessor->conditional_count--;
        return STATUS_OK;
    }
    Conditional *conditional = &preprocessor->conditionals[preprocessor->conditional_count - 1];
    if (conditional->in_else)
        return translation_fail(preprocessor->translation, name, "#%s comes after #else",
                                name->symbol->text);
    conditional->in_else = token_is(name, "else");
    conditional->active = !conditional->settled;
    if (conditional->active && !conditional->in_else)
        TRY(test(preprocessor, directive, &conditional->active));
    conditional->settled |= conditional->active;
    return STATUS_OK;
}

static Status run_if(Preprocessor *preprocessor, const Directive *directive) {
    if (preprocessor->conditional_count == MAX_NESTING)
        return translation_fail(preprocessor->translation, directive->name,
                                "conditionals are nested more than %d deep", MAX_NESTING);
    Conditional conditional = {.start = directive->name, .settled = !is_active(preprocessor)};
    preprocessor->conditionals[preprocessor->conditional_count++] = conditional;
    return run_branch(preprocessor, directive);
}

static Status run_define(Preprocessor *preprocessor, const Directive *directive) {
    TRY(require_name(preprocessor, directive));
    TRY(flush(preprocessor));
    if (token_is(directive->name, "define"))
        return macros_define(preprocessor->translation, directive->operands, directive->count);
    directive->operands->symbol->macro = NULL;
    return STATUS_OK;
}

/* A file may include itself once its guard is defined, so only depth reveals a true circle. */
static Status refuse_depth(Preprocessor *preprocessor, const Token *name, const SourceFile *file) {
    for (size_t i = 0; i < preprocessor->depth; i++) {
        if (preprocessor->open[i]->hash == file->hash)
            return translation_fail(preprocessor->translation, name,
                                    "circular include: \"%s\" comes to include itself; remove "
                                    "the #include, or begin the file with #pragma once",
                                    name->symbol->text);
    }
    return translation_fail(preprocessor->translation, name,
                            "includes are nested more than %d deep", MAX_INCLUDE_DEPTH);
}

/* Files are told apart by their contents, since many paths can lead to one. */
static Status run_include(Preprocessor *preprocessor, const Directive *directive) {
    Translation *translation = preprocessor->translation;
    if (directive->count == 0 || directive->operands->kind != TOKEN_FILE_NAME)
        return translation_fail(translation, directive->name,
                                "#include needs a file name in straight double quotes");
    SourceFile *file;
    TRY(sources_include(translation, directive->operands, &file));
    for (size_t i = 0; i < translation->source_count; i++) {
        if (translation->sources[i].once && translation->sources[i].hash == file->hash)
            return STATUS_OK;
    }
    if (preprocessor->depth == COUNT_OF(preprocessor->open))
        return refuse_depth(preprocessor, directive->operands, file);
    return read_source(preprocessor, file);
}

static Status run_pragma(Preprocessor *preprocessor, const Directive *directive) {
    if (directive->count > 0 && token_is(directive->operands, "once"))
        preprocessor->translation->sources[directive->name->source].once = true;
    return STATUS_OK;
}

static Status run_directive(Preprocessor *preprocessor, const Directive *directive) {
    const Token *name = directive->name;
    if (token_among(name, "if ifdef ifndef"))
        return run_if(preprocessor, directive);
    if (token_among(name, "elif else endif"))
        return run_branch(preprocessor, directive);
    /* The engine chooses version and extensions, and messages name real lines. */
    if (!is_active(preprocessor) || token_among(name, "version extension line"))
        return STATUS_OK;
    if (token_among(name, "define undef"))
        return run_define(preprocessor, directive);
    if (token_is(name, "include"))
        return run_include(preprocessor, directive);
    if (token_is(name, "pragma"))
        return run_pragma(preprocessor, directive);
    if (token_is(name, "error"))
        return translation_fail(preprocessor->translation, name, "the kernel stops with #error");
    return translation_fail(preprocessor->translation, name, "unknown directive");
}

static Status read_line(Preprocessor *preprocessor, const Token *tokens, size_t count) {
    if (token_is(tokens, "#")) {
        Directive directive = {.name = &tokens[1], .count = count - 2};
        if (count < 2)
            return STATUS_OK;
        directive.operands = &tokens[2];
        return run_directive(preprocessor, &directive);
    }
    for (size_t i = 0; i < count && is_active(preprocessor); i++)
        TRY(tokens_push(preprocessor->translation, &preprocessor->text, &tokens[i]));
    return STATUS_OK;
}

static Status read_source(Preprocessor *preprocessor, const SourceFile *source) {
    size_t outer = preprocessor->outer_conditionals;
    preprocessor->outer_conditionals = preprocessor->conditional_count;
    preprocessor->open[preprocessor->depth++] = source;
    const Token *tokens = source->tokens.items;
    for (size_t start = 0, end = 0; start < source->tokens.count; start = end) {
        do
            TRY(translation_spend(preprocessor->translation, &tokens[end++]));
        while (end < source->tokens.count && !tokens[end].starts_line);
        TRY(read_line(preprocessor, &tokens[start], end - start));
    }
    if (preprocessor->conditional_count > preprocessor->outer_conditionals) {
        const Token *start = preprocessor->conditionals[preprocessor->conditional_count - 1].start;
        return translation_fail(preprocessor->translation, start, "#%s has no #endif",
                                start->symbol->text);
    }
    preprocessor->depth--;
    preprocessor->outer_conditionals = outer;
    return STATUS_OK;
}

static Status predefine(Translation *translation) {
    for (size_t i = 0; i < COUNT_OF(PREDEFINED); i++) {
        Token *tokens = arena_allocate(&translation->arena, 2, sizeof *tokens);
        Symbol *name = translation_symbol(translation, PREDEFINED[i].name);
        if (!tokens || !name)
            return error_memory(translation->error);
        tokens[0].symbol = name;
        TRY(translation_make_number(translation, PREDEFINED[i].value, &tokens[1]));
        TRY(macros_define(translation, tokens, 2));
    }
    return STATUS_OK;
}

static Status read_kernel(Preprocessor *preprocessor) {
    Translation *translation = preprocessor->translation;
    const SceneKernel *kernel = translation_kernel(translation);
    SourceFile *source;
    Status status = sources_load(translation, kernel->path, &source);
    if (status == STATUS_INVALID && translation->mistakes == 0)
        return error_prefix(translation->error, "%s: ", kernel->place);
    TRY(status);
    TRY(predefine(translation));
    Token end = {.symbol = translation_symbol(translation, ""), .line = 1};
    TRY(tokens_push(translation, &translation->tokens, &end));
    TRY(read_source(preprocessor, source));
    TRY(flush(preprocessor));
    end.line = source->tokens.count ? source->tokens.items[source->tokens.count - 1].line : 1;
    TRY(tokens_push(translation, &translation->tokens, &end));
    return tokens_push(translation, &translation->tokens, &end);
}

Status preprocess_run(Translation *translation) {
    Preprocessor preprocessor = {.translation = translation};
    Status status = read_kernel(&preprocessor);
    memory_free(preprocessor.text.items);
    return status;
}
