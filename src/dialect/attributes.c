/* What reading and writing attributes share: the type of each use, its value, and what it costs. */
#include "dialect/passes.h"

/* Settles how much of a colour the use at `at` takes. */
static void choose_colour(Translation *translation, uint32_t at, const char *name,
                          AttributeField *field) {
    const Token *after = &translation->tokens.items[token_after(translation->tokens.items, at + 1)];
    if (field->role != ROLE_COLOUR || field->view[0])
        return;
    if (token_is(after, ".")) {
        const char *swizzle = after[1].symbol->text;
        field->bits = (strpbrk(swizzle, "awq") ? COLOUR_ALPHA : 0) |
                      (swizzle[strspn(swizzle, "awq")] ? COLOUR_RGB : 0);
        return;
    }
    unsigned width = token_is(after, "[") ? 4 : widths_wanted(translation, at);
    if (width == 4 || (width == 0 && (translation->wide_colour || strcmp(name, "Color") == 0)))
        field->bits = COLOUR_RGB | COLOUR_ALPHA;
    else
        field->view = ".rgb";
}

void attributes_survey_colours(Translation *translation) {
    const Token *tokens = translation->tokens.items;
    for (uint32_t i = 1; tokens[i].kind != TOKEN_END && !translation->wide_colour; i++) {
        if (!tokens[i].declaration && token_among(&tokens[i + 1], "( [") &&
            token_among(&tokens[i], "Cd oTDPoint_Cd TDIn_Cd TDInPoint_Cd")) {
            AttributeField field = {.role = ROLE_COLOUR, .view = ""};
            choose_colour(translation, i, "Cd", &field);
            translation->wide_colour = field.bits & COLOUR_ALPHA;
        }
    }
}

void attributes_choose_view(Translation *translation, uint32_t at, const char *name,
                            AttributeField *field) {
    if (strcmp(name, "PartId") == 0)
        field->type = part_id_type(translation, at);
    choose_colour(translation, at, name, field);
}

const char *attributes_viewed_type(const AttributeField *field) {
    if (field->view[0])
        return strcmp(field->view, ".a") == 0 ? "float" : "vec3";
    return ATTRIBUTE_TYPES[field->type].name;
}

void attributes_define_array(Translation *translation, const AttributeField *array,
                             const char *name) {
    text_printf(&translation->prologue, "%s %s[%u];\n", ATTRIBUTE_TYPES[array->type].name, name,
                array->length);
    for (uint32_t i = 0; i < array->length; i++)
        text_printf(&translation->setup, "    %s[%u] = ls_self.custom_%u;\n", name, i,
                    array->first + i);
}

/* Defines `function(particle, element)`, which reads the last element for any beyond it. */
static const char *define_element(Translation *translation, const AttributeField *array) {
    const char *function = translation_name(translation, "pick", array->member);
    if (!translation_claim(translation, function))
        return function;
    Text *glsl = &translation->prologue;
    const char *type = ATTRIBUTE_TYPES[array->type].name;
    text_printf(glsl, "%s %s(LsParticle particle, uint element) {\n", type, function);
    text_printf(glsl, "    %s value = particle.custom_%u;\n", type,
                array->first + array->length - 1);
    for (uint32_t i = 0; i + 1 < array->length; i++)
        text_printf(glsl, "    value = element == %uu ? particle.custom_%u : value;\n", i,
                    array->first + i);
    text_append(glsl, "    return value;\n}\n");
    return function;
}

const char *attributes_value_in(Translation *translation, const AttributeField *field,
                                const char *owner) {
    if (field->role == ROLE_OWN_FORCE)
        return "vec3(0.0)";
    if (field->role == ROLE_DEATH)
        return "0u";
    if (field->role == ROLE_COLOUR)
        return translation_format(translation, HELPER_PREFIX "colour(%s)", owner);
    if (field->length)
        return translation_format(translation, "%s(%s, element)",
                                  define_element(translation, field), owner);
    return translation_format(translation, "%s(%s.%s)", ATTRIBUTE_TYPES[field->type].name, owner,
                              field->member);
}

/* A choice among all the elements, in a loop that the driver unrolls, is slow to compile. So the
 * particle's own are copied to a real array. */
static const char *own_element(Translation *translation, const AttributeField *array) {
    const char *copy = translation_name(translation, "in", array->member);
    if (translation_claim(translation, copy))
        attributes_define_array(translation, array, copy);
    return translation_format(
        translation, "(row == ls_row ? %s[min(element, %uu)] : %s)", copy, array->length - 1,
        attributes_value_in(translation, array, HELPER_PREFIX "own_particle(row)"));
}

const char *attributes_value_at_row(Translation *translation, uint32_t at,
                                    const AttributeField *field, bool own) {
    if (field->role == ROLE_NEIGHBORS)
        return neighbors_reader(translation, &translation->tokens.items[at], field);
    if (own && field->length)
        return own_element(translation, field);
    return attributes_value_in(translation, field,
                               own ? HELPER_PREFIX "own_particle(row)"
                                   : HELPER_PREFIX "particle(row)");
}

void attributes_note_use(Translation *translation, uint32_t at, const AttributeField *field) {
    Dialect *result = &translation->result;
    if (!translation->tokens.items[at].live)
        return;
    result->reads |= field->bits;
    result->reads_force |= field->role == ROLE_TOTAL_FORCE;
    result->reads_drag |= field->role == ROLE_DRAG;
}

bool attributes_note_row(Translation *translation, uint32_t row, const AttributeField *field,
                         RowReads most) {
    Dialect *result = &translation->result;
    if (field->role == ROLE_NEIGHBORS || field->role == ROLE_DEATH ||
        !row_reads_note(translation, row, most, &result->others))
        return false;
    result->reads_of_others |= field->bits;
    result->reads_force_of_others |= field->role == ROLE_TOTAL_FORCE;
    result->reads_drag_of_others |= field->role == ROLE_DRAG;
    return true;
}

void attributes_check_subscript(Translation *translation, uint32_t at, const char *name,
                                const AttributeField *field) {
    const Token *tokens = translation->tokens.items;
    const char *type = attributes_viewed_type(field);
    uint32_t open = token_after(tokens, at + 1);
    GlslType shape;
    if (!token_is(&tokens[open], "[") || !vocabulary_type(type, &shape))
        return;
    int64_t index;
    bool beyond = shape.rows == 1 || (integer_evaluate(translation, &tokens[open + 1],
                                                       tokens[open].partner - open - 1, &index) &&
                                      index >= shape.rows);
    if (!beyond || !translation_claim(translation, translation_format(translation, "]%s", name)))
        return;
    if (field->length)
        translation_report(translation, &tokens[at],
                           "an element of \"%s\" is one %s, which has no such component; element k "
                           "is TDIn_%s(0, id, k), or %s[id * cTDArraySize_%s + k]",
                           name, type, name, name, name);
    else
        translation_report(translation, &tokens[at],
                           "\"%s\" is one %s, which has no such component; an array has a "
                           "\"size\" in the scene's \"attributes\"",
                           name, type);
}
