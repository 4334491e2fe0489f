/* TDIn_X(...). It reads ls_self, which stays as it was until the kernel ends. */
#include "dialect/passes.h"

/* Each value is an expression in `row` and `element`, or null if that input reads as zero. */
static void define_input(Translation *translation, const char *function, const char *type,
                         const char *of_particle, const char *of_attractor) {
    Text *glsl = &translation->prologue;
    text_printf(glsl, "%s %s(uint from, uint row, uint element) {\n", type, function);
    if (of_particle)
        text_printf(glsl, "    if (from == 0u) return %s;\n", of_particle);
    if (of_attractor)
        text_printf(glsl, "    if (from == 1u) return %s;\n", of_attractor);
    text_printf(glsl, "    return %s(0);\n}\n", type);
    text_printf(glsl, "%s %s(uint from, uint row) { return %s(from, row, 0u); }\n", type, function,
                function);
    text_printf(glsl, "%s %s(uint row) { return %s(0u, row, 0u); }\n", type, function, function);
    text_printf(glsl, "%s %s() { return %s(0u, ls_row, 0u); }\n", type, function, function);
}

/* The input that the call at `at` reads, or -1 if only the run can tell. False after a report. */
static bool find_input(Translation *translation, uint32_t at, int64_t *input) {
    const Token *tokens = translation->tokens.items;
    uint32_t first = at + 2, end = token_item_end(tokens, first);
    *input = 0;
    if (first == end)
        return true;
    bool constant = integer_evaluate(translation, &tokens[first], end - first, input);
    bool alone = !token_is(&tokens[end], ",");
    /* A lone argument is a row, as in the Copy POP; but a constant may be meant as an input. */
    if (!constant)
        *input = alone ? 0 : -1;
    else if (alone)
        translation_report(translation, &tokens[at],
                           "%s takes an input and then a row, as in (0, id)",
                           tokens[at].symbol->text);
    else if (*input != 0 && *input != 1)
        translation_report(translation, &tokens[at],
                           "there is no input %d: 0 is the particles and 1 the attractors",
                           (int)*input);
    return !constant || (!alone && (*input == 0 || *input == 1));
}

/* Where the row begins in the call at `at`, or 0 if it has no arguments. */
static uint32_t find_row(const Token *tokens, uint32_t at) {
    uint32_t second = token_item(tokens, at + 1, 1);
    return second ? second : token_is(&tokens[at + 2], ")") ? 0 : at + 2;
}

/* Whether the call at `at` has a third argument, an array's index, that may not be 0. */
static bool names_element(const Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items;
    uint32_t first = token_item(tokens, at + 1, 2);
    int64_t index;
    return first && (!integer_evaluate(translation, &tokens[first],
                                       token_item_end(tokens, first) - first, &index) ||
                     index != 0);
}

/* Not a mistake: TouchDesigner too reads the only element, whatever the index. */
static void warn_of_element(Translation *translation, const Token *token, const char *name) {
    if (token->live && translation_claim(translation, translation_format(translation, "[%s", name)))
        report(translation->request.reporter, REPORT_WARNING,
               "%s:%u: \"%s\" is not an array, so the third "
               "argument of %s is ignored",
               translation->sources[token->source].path, token->line, name, token->symbol->text);
}

/* Either field may be null. */
static void respell(Translation *translation, uint32_t at, const AttributeField *particle,
                    const AttributeField *attractor, const char *type, bool own) {
    Token *token = &translation->tokens.items[at];
    const char *inputs = !attractor ? "particle" : particle ? "any" : "attractor";
    const char *variant = translation_format(translation, "%s%s%s%s", token->live ? "" : "unused",
                                             own ? "own" : "", inputs, type);
    token->spelling = translation_name(translation, variant, token->symbol->text);
    if (!translation_claim(translation, token->spelling))
        return;
    const char *of_particle = NULL, *of_attractor = NULL;
    if (particle)
        of_particle = translation_format(translation, "%s%s",
                                         attributes_value_at_row(translation, at, particle, own),
                                         particle->view);
    if (attractor)
        of_attractor = attributes_value_in(translation, attractor, "ls_attractor(row)");
    define_input(translation, token->spelling, type, of_particle, of_attractor);
}

void inputs_rewrite(Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items, *token = &tokens[at];
    const char *name = fields_input_name(token->symbol->text);
    int64_t input;
    if (!find_input(translation, at, &input))
        return;
    AttributeField particle, attractor;
    bool of_attractor = input != 0 && fields_of_attractor(translation, name, &attractor);
    bool of_particle = input != 1 && fields_of_particle(translation, name, &particle) &&
                       !(of_attractor && particle.yields);
    if (!of_particle && !of_attractor) {
        fields_report_unknown(translation, token, name, input == 1, names_element(translation, at));
        return;
    }
    const AttributeField *field = of_particle ? &particle : &attractor;
    if (!field->length && names_element(translation, at))
        warn_of_element(translation, token, name);
    translation->result.reads_attractors |= of_attractor && token->live;
    bool own = true;
    if (of_particle) {
        attributes_choose_view(translation, at, name, &particle);
        attributes_note_use(translation, at, &particle);
        own = !attributes_note_row(translation, find_row(tokens, at), &particle,
                                   input == 0 ? ROWS_OTHER : ROWS_UNKNOWN);
    }
    const char *type = attributes_viewed_type(field);
    if (of_attractor && strcmp(type, attributes_viewed_type(&attractor)) != 0) {
        translation_report(translation, token,
                           "\"%s\" has another type on attractors than on particles, so the input "
                           "must be a constant",
                           name);
        return;
    }
    attributes_check_subscript(translation, at, name, field);
    respell(translation, at, of_particle ? &particle : NULL, of_attractor ? &attractor : NULL, type,
            own);
}
