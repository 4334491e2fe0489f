/* Failures that come to light after translation, restated in the user's own terms. */
#include "dialect/passes.h"

#include <stdlib.h>

#define LINKER_MARK "Linking compute stage: "
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct Restatement {
    Dialect *const *dialects;
    size_t count;
    const Translation *translation; /* that has the source */
    const SourceFile *source;       /* or null */
    uint32_t line;
    bool placed; /* some line so far had a source */
    char message[ERROR_CAPACITY];
    size_t length;
} Restatement;

static const Translation *find_kernel(Dialect *const *dialects, size_t count, size_t kernel) {
    for (size_t i = 0; i < count; i++) {
        const Translation *translation = (const Translation *)dialects[i];
        if (translation->request.kernel == kernel)
            return translation;
    }
    return NULL;
}

/* Reads "PLACEHOLDER:line: ", and returns what follows; or `text` if it has no such place. */
static const char *read_place(Restatement *restatement, const char *text) {
    const char *placeholder = strstr(text, SOURCE_PREFIX);
    const char *linker = strstr(text, LINKER_MARK);
    if (!placeholder)
        return linker ? linker + strlen(LINKER_MARK) : text;
    char *at;
    size_t kernel = strtoul(placeholder + strlen(SOURCE_PREFIX), &at, 10);
    const Translation *translation = find_kernel(restatement->dialects, restatement->count, kernel);
    size_t source = *at == '_' ? strtoul(at + 1, &at, 10) : SIZE_MAX;
    if (!translation || source >= translation->source_count || *at != ':')
        return text;
    restatement->translation = translation;
    restatement->source = &translation->sources[source];
    restatement->line = (uint32_t)strtoul(at + 1, &at, 10);
    return at + strspn(at, ": ");
}

/* The linker names a function but no line. */
static void place_at_function(Restatement *restatement, size_t kernel, const char *name) {
    const Translation *translation = find_kernel(restatement->dialects, restatement->count, kernel);
    const Symbol *symbol = translation ? translation_find_symbol(translation, name) : NULL;
    if (!restatement->source && symbol && symbol->function) {
        const Token *token = &translation->tokens.items[symbol->function->name];
        restatement->translation = translation;
        restatement->source = &translation->sources[token->source];
        restatement->line = token->line;
    }
}

static void append(Restatement *restatement, const char *text, size_t length) {
    length = size_min(length, sizeof restatement->message - 1 - restatement->length);
    memcpy(restatement->message + restatement->length, text, length);
    restatement->length += length;
    restatement->message[restatement->length] = '\0';
}

static void append_word(Restatement *restatement, const char *word, size_t length) {
    const char *end = word + length, *original = functions_original(word, length);
    const char *own = text_starts_with(word, USER_PREFIX)
                          ? memchr(word + strlen(USER_PREFIX), '_', length - strlen(USER_PREFIX))
                          : NULL;
    size_t start = restatement->length;
    if (original) {
        append(restatement, original, strlen(original));
    } else if (own) {
        append(restatement, own + 1, (size_t)(end - own - 1));
        place_at_function(restatement, strtoul(word + strlen(USER_PREFIX), NULL, 10),
                          restatement->message + start);
    } else {
        word = text_skip_prefix(word, HELPER_PREFIX);
        append(restatement, word, (size_t)(end - word));
    }
}

/* The compiler repeats itself for each statement of a line. */
static void add_once(Error *error, const Error *addition) {
    if (error->status == STATUS_OK || !strstr(error->message, addition->message))
        error_add(error, STATUS_INVALID, "%s", addition->message);
}

static bool is_on_line(const Restatement *restatement, const Token *token) {
    return &restatement->translation->sources[token->source] == restatement->source &&
           token->line == restatement->line;
}

/* TouchDesigner keeps a uniform's type out of the kernel, so the one that it gets may be wrong. */
static void note_implied_types(const Restatement *restatement, Error *error) {
    const Translation *translation = restatement->translation;
    for (const Token *token = translation->tokens.items + 1; token->kind != TOKEN_END; token++) {
        const Uniform *uniform =
            is_on_line(restatement, token) ? uniforms_untyped(translation, token) : NULL;
        if (!uniform)
            continue;
        Error note;
        error_replace(&note, STATUS_INVALID,
                      "%s: this value makes \"%s\" a %s%s; for another type, write {\"type\": ..., "
                      "\"value\": ...}",
                      uniform->place, uniform->name, token->declaration->type_name,
                      token->declaration->is_array ? " array" : "");
        add_once(error, &note);
    }
}

/* The compiler speaks only of arrays whose sizes differ. */
static void note_dimensions(const Restatement *restatement, Error *error) {
    const Translation *translation = restatement->translation;
    for (const Token *token = translation->tokens.items + 1; token->kind != TOKEN_END; token++) {
        const char *dimensions =
            is_on_line(restatement, token) ? dimensions_describe(translation, token) : NULL;
        if (!dimensions)
            continue;
        Error note;
        error_replace(&note, STATUS_INVALID, "%s: the input of %s has %s",
                      translation->request.scene->path, token->symbol->text, dimensions);
        add_once(error, &note);
    }
}

static void report_placed(const Restatement *restatement, Error *error) {
    Error placed = {0};
    sources_report(restatement->source, restatement->line, restatement->message, &placed);
    add_once(error, &placed);
    if (strstr(restatement->message, "syntax error"))
        return;
    note_implied_types(restatement, error);
    note_dimensions(restatement, error);
}

static void explain_line(Restatement *restatement, const char *text, Error *error) {
    restatement->source = NULL;
    restatement->length = 0;
    restatement->message[0] = '\0';
    for (text = read_place(restatement, text); *text;) {
        size_t length = size_max(strspn(text, NAME_CHARACTERS), 1);
        append_word(restatement, text, length);
        text += length;
    }
    /* Once the user's code has a mistake, any in generated code only follows from it. */
    restatement->placed |= restatement->source != NULL;
    if (restatement->source)
        report_placed(restatement, error);
    else if (!restatement->placed)
        error_add(error, STATUS_INVALID, "%s", restatement->message);
}

void dialect_explain(Dialect *const *dialects, size_t count, Error *error) {
    if (error->status != STATUS_INVALID || count == 0)
        return;
    Error original = *error;
    Restatement restatement = {.dialects = dialects, .count = count};
    error->status = STATUS_OK;
    for (char *line = original.message, *end; line; line = end ? end + 1 : NULL) {
        end = strchr(line, '\n');
        if (end)
            *end = '\0';
        explain_line(&restatement, line, error);
    }
}

Status dialect_foreign_write_error(Dialect *const *dialects, size_t count, uint32_t site,
                                   Error *error) {
    const Translation *translation = find_kernel(dialects, count, site >> SITE_KERNEL_SHIFT);
    uint32_t at = site & ((1U << SITE_KERNEL_SHIFT) - 1);
    if (!translation || at >= translation->tokens.count)
        return error_set(error, STATUS_INVALID, "a kernel wrote to another particle's row");
    const Token *token = &translation->tokens.items[at];
    error->status = STATUS_OK;
    sources_report(&translation->sources[token->source], token->line,
                   "this writes to another particle's row; a kernel may write only at TDIndex(), "
                   "so let each particle read what it needs from the others",
                   error);
    return STATUS_INVALID;
}
