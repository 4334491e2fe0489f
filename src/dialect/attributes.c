/* Reading and writing attributes.
 *
 * TDIn_X reads ls_self, which stays as it was until the kernel ends. X[i] lives meanwhile in an
 * array of one element: that keeps it assignable in every way that GLSL has, while its index
 * expression checks the row. */
#include "dialect/passes.h"

static const DialectAttributes ID = 1U << BUILTIN_ID, RGB = 1U << BUILTIN_CD,
                               ALPHA = 1U << BUILTIN_ALPHA;

/* Settles how much of a colour the use at `at` takes. */
static void choose_view(Translation *translation, uint32_t at, const char *name,
                        AttributeField *field) {
    const Token *after = &translation->tokens.items[token_after(translation->tokens.items, at + 1)];
    if (field->role != ROLE_COLOUR || field->view[0])
        return;
    if (token_is(after, ".")) {
        const char *swizzle = after[1].symbol->text;
        field->bits =
            (strpbrk(swizzle, "awq") ? ALPHA : 0) | (swizzle[strspn(swizzle, "awq")] ? RGB : 0);
        return;
    }
    unsigned width = token_is(after, "[") ? 4 : widths_wanted(translation, at);
    if (width == 4 || (width == 0 && (translation->wide_colour || strcmp(name, "Color") == 0)))
        field->bits = RGB | ALPHA;
    else
        field->view = ".rgb";
}

void attributes_survey_colours(Translation *translation) {
    const Token *tokens = translation->tokens.items;
    for (uint32_t i = 1; tokens[i].kind != TOKEN_END && !translation->wide_colour; i++) {
        if (!tokens[i].declaration && token_among(&tokens[i + 1], "( [") &&
            token_among(&tokens[i], "Cd oTDPoint_Cd TDIn_Cd TDInPoint_Cd")) {
            AttributeField field = {.role = ROLE_COLOUR, .view = ""};
            choose_view(translation, i, "Cd", &field);
            translation->wide_colour = field.bits & ALPHA;
        }
    }
}

static const char *viewed_type(const AttributeField *field) {
    if (field->view[0])
        return strcmp(field->view, ".a") == 0 ? "float" : "vec3";
    return ATTRIBUTE_TYPES[field->type].name;
}

/* The whole member, as found in the expression `owner`. */
static const char *value_in(Translation *translation, const AttributeField *field,
                            const char *owner) {
    if (field->role == ROLE_OWN_FORCE)
        return "vec3(0.0)";
    if (field->role == ROLE_COLOUR)
        return translation_format(translation, HELPER_PREFIX "colour(%s)", owner);
    return translation_format(translation, "%s(%s.%s)", ATTRIBUTE_TYPES[field->type].name, owner,
                              field->member);
}

static const char *particle_at_row(bool own) {
    return own ? HELPER_PREFIX "own_particle(row)" : HELPER_PREFIX "particle(row)";
}

/* Either field may be null, and then that input reads as zero. */
static void define_input(Translation *translation, const char *function,
                         const AttributeField *particle, const AttributeField *attractor,
                         const char *type, bool own) {
    Text *glsl = &translation->prologue;
    const char *owner = particle_at_row(own);
    text_printf(glsl, "%s %s(uint from, uint row) {\n", type, function);
    if (particle)
        text_printf(glsl, "    if (from == 0u) return %s%s;\n",
                    value_in(translation, particle, owner), particle->view);
    if (attractor)
        text_printf(glsl, "    if (from == 1u) return %s;\n",
                    value_in(translation, attractor, "ls_attractor(row)"));
    text_printf(glsl, "    return %s(0);\n}\n", type);
    text_printf(glsl, "%s %s(uint from, uint row, uint element) { return %s(from, row); }\n", type,
                function, function);
    text_printf(glsl, "%s %s(uint row) { return %s(0u, row); }\n", type, function, function);
    text_printf(glsl, "%s %s() { return %s(0u, ls_row); }\n", type, function, function);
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
    /* A lone argument is a row, as in the Copy POP; but a lone constant may be meant as an input.
     */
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

/* False if the row seems to be the particle's own. */
static bool note_row(Translation *translation, uint32_t row, const AttributeField *field,
                     RowReads most) {
    Dialect *result = &translation->result;
    if (!row_reads_note(translation, row, most, &result->others))
        return false;
    result->reads_of_others |= field->bits;
    result->reads_force_of_others |= field->role == ROLE_TOTAL_FORCE;
    return true;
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
               "%s:%u: array attributes are not supported, so \"%s\" has one value and the third "
               "argument of %s is ignored",
               translation->sources[token->source].path, token->line, name, token->symbol->text);
}

/* Refuses a subscript after the use at `at` that cannot mean a component of `type`. */
static void check_subscript(Translation *translation, uint32_t at, const char *name,
                            const char *type) {
    const Token *tokens = translation->tokens.items;
    uint32_t open = token_after(tokens, at + 1);
    GlslType shape;
    if (!token_is(&tokens[open], "[") || !vocabulary_type(type, &shape))
        return;
    int64_t index;
    bool beyond = shape.rows == 1 || (integer_evaluate(translation, &tokens[open + 1],
                                                       tokens[open].partner - open - 1, &index) &&
                                      index >= shape.rows);
    if (beyond && translation_claim(translation, translation_format(translation, "]%s", name)))
        translation_report(translation, &tokens[at],
                           "\"%s\" is one %s, which has no such component; " NO_ARRAYS, name, type);
}

/* Defines `type function(from, row, element)`, and its shorter forms, for Nebr or NumNebrs. */
static const char *define_neighbors(Translation *translation, const Token *token,
                                    const AttributeField *field) {
    const char *value = neighbors_reader(translation, token, field);
    const char *function =
        translation_name(translation, token->live ? "near" : "unused", token->symbol->text);
    if (translation_claim(translation, function))
        text_printf(&translation->prologue,
                    "uint %s(uint from, uint row, uint element) { return from == 0u ? %s : 0u; }\n"
                    "uint %s(uint from, uint row) { return %s(from, row, 0u); }\n"
                    "uint %s(uint row) { return %s(0u, row, 0u); }\n"
                    "uint %s() { return %s(0u, ls_row, 0u); }\n",
                    function, value, function, function, function, function, function, function);
    return function;
}

void attributes_rewrite_input(Translation *translation, uint32_t at) {
    Token *token = &translation->tokens.items[at];
    const char *name = fields_input_name(token->symbol->text);
    int64_t input;
    if (!find_input(translation, at, &input))
        return;
    AttributeField particle, attractor;
    bool of_particle = input != 1 && fields_of_particle(translation, name, &particle);
    bool of_attractor = input != 0 && fields_of_attractor(translation, name, &attractor);
    of_particle = of_particle && !(of_attractor && particle.yields);
    if (of_particle && particle.role == ROLE_NEIGHBORS) {
        token->spelling = define_neighbors(translation, token, &particle);
        return;
    }
    if (!of_particle && !of_attractor) {
        fields_report_unknown(translation, token, name, input == 1, names_element(translation, at));
        return;
    }
    if (names_element(translation, at))
        warn_of_element(translation, token, name);
    translation->result.reads_attractors |= of_attractor && token->live;
    bool own = true;
    if (of_particle) {
        choose_view(translation, at, name, &particle);
        translation->result.reads |= token->live ? particle.bits : 0;
        translation->result.reads_force |= token->live && particle.role == ROLE_TOTAL_FORCE;
        own = !note_row(translation, find_row(translation->tokens.items, at), &particle,
                        input == 0 ? ROWS_OTHER : ROWS_UNKNOWN);
    }
    const char *type = viewed_type(of_particle ? &particle : &attractor);
    if (of_attractor && strcmp(type, viewed_type(&attractor)) != 0) {
        translation_report(translation, token,
                           "\"%s\" has another type on attractors than on particles, so the input "
                           "must be a constant",
                           name);
        return;
    }
    check_subscript(translation, at, name, type);
    const char *inputs = !of_attractor ? "particle" : of_particle ? "any" : "attractor";
    token->spelling = translation_name(
        translation, translation_format(translation, "%s%s%s", own ? "own" : "", inputs, type),
        token->symbol->text);
    if (translation_claim(translation, token->spelling))
        define_input(translation, token->spelling, of_particle ? &particle : NULL,
                     of_attractor ? &attractor : NULL, type, own);
}

static const char *define_storage(Translation *translation, const AttributeField *field) {
    const char *storage = translation_name(translation, "out", field->member);
    translation->result.reads_force |= field->role == ROLE_TOTAL_FORCE;
    if (translation_claim(translation, storage)) {
        text_printf(&translation->prologue, "%s %s[1];\n", ATTRIBUTE_TYPES[field->type].name,
                    storage);
        text_printf(&translation->setup, "    %s[0] = %s;\n", storage,
                    value_in(translation, field, "ls_self"));
    }
    return storage;
}

static void finish_once(Translation *translation, const char *statement) {
    if (translation_claim(translation, statement))
        text_printf(&translation->finish, "    %s;\n", statement);
}

static void record_write(Translation *translation, const AttributeField *field,
                         const char *storage) {
    translation->result.writes |= field->bits;
    translation->result.writes_force |= field->role >= ROLE_OWN_FORCE;
    if (field->role == ROLE_OWN_FORCE) {
        translation->own_force = storage;
    } else if (field->role != ROLE_COLOUR) {
        finish_once(translation,
                    translation_format(translation, "ls_self.%s = %s[0]", field->member, storage));
    }
    if (field->bits & RGB)
        finish_once(translation,
                    translation_format(translation, "ls_self.Cd = %s[0].rgb", storage));
    if (field->bits & ALPHA)
        finish_once(translation,
                    translation_format(translation, "ls_self.Alpha = %s[0].a", storage));
}

static void rewrite_write(Translation *translation, uint32_t at, const AttributeField *field) {
    Token *token = &translation->tokens.items[at];
    if (field->bits & ID) {
        translation_report(translation, token,
                           "\"%s\" cannot be written: a particle keeps its id for life",
                           token->symbol->text);
        return;
    }
    uint32_t site = (uint32_t)translation->request.kernel << SITE_KERNEL_SHIFT | at;
    token->spelling = define_storage(translation, field);
    token[1].spelling = "[" HELPER_PREFIX "own_row(uint(";
    translation->tokens.items[token[1].partner].spelling =
        translation_format(translation, "), %uu)]%s", site, field->view);
    if (token->live)
        record_write(translation, field, token->spelling);
}

static void rewrite_read(Translation *translation, uint32_t at, const AttributeField *field) {
    Token *token = &translation->tokens.items[at];
    const char *storage = define_storage(translation, field);
    bool own = !note_row(translation, at + 2, field, ROWS_OTHER);
    token->spelling = translation_name(translation, own ? "readown" : "read", token->symbol->text);
    token[1].spelling = "(uint(";
    translation->tokens.items[token[1].partner].spelling =
        translation_format(translation, "))%s", field->view);
    if (translation_claim(translation, token->spelling))
        text_printf(&translation->prologue,
                    "%s %s(uint row) {\n"
                    "    if (" HELPER_PREFIX "is_own(row)) return %s[0];\n"
                    "    return %s;\n}\n",
                    ATTRIBUTE_TYPES[field->type].name, token->spelling, storage,
                    value_in(translation, field, particle_at_row(own)));
}

static void rewrite_neighbors(Translation *translation, uint32_t at, const AttributeField *field) {
    Token *tokens = translation->tokens.items, *token = &tokens[at];
    uint32_t index = token_after(tokens, at + 1);
    if (usage_is_written(translation, at, index)) {
        translation_report(translation, token,
                           "\"%s\" cannot be written: the search for neighbours fills it",
                           token->symbol->text);
        return;
    }
    if (field->length && !token_is(&tokens[index], "[")) {
        translation_report(translation, token, "\"%s\" is an array; write %s[row][index]",
                           token->symbol->text, token->symbol->text);
        return;
    }
    token->spelling = define_neighbors(translation, token, field);
    token[1].spelling = "(0u, uint(";
    tokens[index - 1].spelling = field->length ? "), " : "))";
    if (field->length) {
        tokens[index].spelling = "uint(";
        tokens[tokens[index].partner].spelling = "))";
    }
}

void attributes_rewrite_output(Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items;
    const char *name = fields_output_name(tokens[at].symbol->text);
    AttributeField field;
    if (!fields_of_particle(translation, name, &field)) {
        fields_report_unknown(translation, &tokens[at], name, false, false);
        return;
    }
    if (field.role == ROLE_NEIGHBORS) {
        rewrite_neighbors(translation, at, &field);
        return;
    }
    choose_view(translation, at, name, &field);
    check_subscript(translation, at, name, viewed_type(&field));
    /* A write counts as a read too: what it leaves alone keeps the input's value. */
    translation->result.reads |= tokens[at].live ? field.bits : 0;
    if (usage_is_written(translation, at, token_after(tokens, at + 1)))
        rewrite_write(translation, at, &field);
    else
        rewrite_read(translation, at, &field);
}
