/* X[...]. While the kernel runs, this particle's part of it lives in a small array: that keeps it
 * assignable in every way that GLSL has, while its index expression checks the row.
 *
 * As in TouchDesigner, element k of an array attribute is X[row * size + k]. */
#include "dialect/passes.h"

static const char *define_storage(Translation *translation, const AttributeField *field) {
    const char *storage = translation_name(translation, "out", field->member);
    translation->result.reads_force |= field->role == ROLE_TOTAL_FORCE;
    if (!translation_claim(translation, storage))
        return storage;
    if (field->length) {
        attributes_define_array(translation, field, storage);
        return storage;
    }
    /* Whatever the type of one use of PartId, all of them share this. */
    AttributeField stored = *field;
    stored.type = field->bits >> BUILTIN_ID & 1 ? ATTRIBUTE_INT : field->type;
    text_printf(&translation->prologue, "%s %s[1];\n", ATTRIBUTE_TYPES[stored.type].name, storage);
    text_printf(&translation->setup, "    %s[0] = %s;\n", storage,
                attributes_value_in(translation, &stored, "ls_self"));
    return storage;
}

static void finish_once(Translation *translation, const char *statement) {
    if (translation_claim(translation, statement))
        text_printf(&translation->finish, "    %s;\n", statement);
}

static void finish_colour(Translation *translation, DialectAttributes bits, const char *storage) {
    if (bits & COLOUR_RGB)
        finish_once(translation,
                    translation_format(translation, "ls_self.Cd = %s[0].rgb", storage));
    if (bits & COLOUR_ALPHA)
        finish_once(translation,
                    translation_format(translation, "ls_self.Alpha = %s[0].a", storage));
}

static void finish_array(Translation *translation, const AttributeField *array,
                         const char *storage) {
    if (!translation_claim(translation, translation_format(translation, "=%s", storage)))
        return;
    for (uint32_t i = 0; i < array->length; i++)
        text_printf(&translation->finish, "    ls_self.custom_%u = %s[%u];\n", array->first + i,
                    storage, i);
}

static void record_write(Translation *translation, const AttributeField *field,
                         const char *storage) {
    Dialect *result = &translation->result;
    result->writes |= field->bits;
    result->writes_force |= field->role == ROLE_OWN_FORCE || field->role == ROLE_TOTAL_FORCE;
    result->writes_drag |= field->role == ROLE_DRAG;
    result->kills |= field->role == ROLE_DEATH;
    if (field->role == ROLE_OWN_FORCE)
        translation->own_force = storage;
    else if (field->role == ROLE_COLOUR)
        finish_colour(translation, field->bits, storage);
    else if (field->role == ROLE_DEATH)
        finish_once(translation,
                    translation_format(translation, "if (%s[0] != 0u) lodestone_kill()", storage));
    else if (field->length)
        finish_array(translation, field, storage);
    else
        finish_once(translation,
                    translation_format(translation, "ls_self.%s = %s[0]", field->member, storage));
}

/* Why the use at `at` cannot be written, or null. */
static const char *refuse_write(Translation *translation, uint32_t at, const char *name,
                                const AttributeField *field) {
    if (field->bits >> BUILTIN_ID & 1)
        return "cannot be written: a particle keeps its id for life";
    if (field->bits >> OFFERED_FIRST_BIT)
        return "cannot be written: the engine keeps it; for one of your own, declare it in the "
               "scene's \"attributes\"";
    if (field->role == ROLE_NEIGHBORS)
        return "cannot be written: the search for neighbours fills it";
    if (field->length > 1 && row_reads_is_own(translation, at + 2))
        return translation_format(
            translation, "is an array; write element k as %s[TDIndex() * cTDArraySize_%s + k]",
            translation->tokens.items[at].symbol->text, name);
    return NULL;
}

static void rewrite_write(Translation *translation, uint32_t at, const char *name,
                          const AttributeField *field) {
    Token *token = &translation->tokens.items[at];
    const char *refusal = refuse_write(translation, at, name, field);
    if (refusal) {
        translation_report(translation, token, "\"%s\" %s", token->symbol->text, refusal);
        return;
    }
    uint32_t site = (uint32_t)translation->request.kernel << SITE_KERNEL_SHIFT | at;
    const char *size = field->length ? translation_format(translation, "%uu, ", field->length) : "";
    token->spelling = define_storage(translation, field);
    token[1].spelling =
        field->length ? "[" HELPER_PREFIX "own_element(uint(" : "[" HELPER_PREFIX "own_row(uint(";
    translation->tokens.items[token[1].partner].spelling =
        translation_format(translation, "), %s%uu)]%s", size, site, field->view);
    if (token->live)
        record_write(translation, field, token->spelling);
}

static void define_reader(Translation *translation, uint32_t at, const AttributeField *field,
                          bool own) {
    const char *storage = field->role == ROLE_NEIGHBORS ? NULL : define_storage(translation, field);
    const char *value = attributes_value_at_row(translation, at, field, own);
    Text *glsl = &translation->prologue;
    text_printf(glsl, "%s %s(uint %s) {\n", ATTRIBUTE_TYPES[field->type].name,
                translation->tokens.items[at].spelling, field->length ? "index" : "row");
    if (field->length)
        text_printf(glsl,
                    "    uint row = " HELPER_PREFIX "row_of_element(index, %uu);\n"
                    "    uint element = index - row * %uu;\n",
                    field->length, field->length);
    if (storage)
        text_printf(glsl, "    if (" HELPER_PREFIX "is_own(row)) return %s[%s];\n", storage,
                    field->length ? "element" : "0");
    text_printf(glsl, "    return %s;\n}\n", value);
}

static void rewrite_read(Translation *translation, uint32_t at, const AttributeField *field) {
    Token *token = &translation->tokens.items[at];
    /* An array's index is more than a row, so its text says little of whose that is. */
    RowReads most = field->length ? ROWS_UNKNOWN : ROWS_OTHER;
    bool own = !attributes_note_row(translation, at + 2, field, most);
    const char *variant = translation_format(translation, "%sread%s%s", token->live ? "" : "unused",
                                             own ? "own" : "", ATTRIBUTE_TYPES[field->type].name);
    token->spelling = translation_name(translation, variant, token->symbol->text);
    token[1].spelling = "(uint(";
    translation->tokens.items[token[1].partner].spelling =
        translation_format(translation, "))%s", field->view);
    if (translation_claim(translation, token->spelling))
        define_reader(translation, at, field, own);
}

void outputs_rewrite(Translation *translation, uint32_t at) {
    const Token *tokens = translation->tokens.items;
    const char *name = fields_output_name(tokens[at].symbol->text);
    AttributeField field;
    if (!fields_of_particle(translation, name, &field)) {
        fields_report_unknown(translation, &tokens[at], name, false, false);
        return;
    }
    attributes_choose_view(translation, at, name, &field);
    attributes_check_subscript(translation, at, name, &field);
    attributes_note_use(translation, at, &field);
    if (usage_is_written(translation, at, token_after(tokens, at + 1)))
        rewrite_write(translation, at, name, &field);
    else
        rewrite_read(translation, at, &field);
}
