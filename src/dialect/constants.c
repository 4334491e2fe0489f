/* TouchDesigner's constants become numbers, which later passes can then compute with. */
#include "dialect/passes.h"

/* The attribute in cTDArraySize_X or cTDArraySizePoint_X, or null. */
static const char *array_named(const char *name) {
    const char *attribute = text_skip_prefix(name, "cTDArraySize_");
    if (attribute == name)
        attribute = text_skip_prefix(name, "cTDArraySizePoint_");
    return attribute != name ? attribute : NULL;
}

static uint32_t array_size(Translation *translation, const Token *token, const char *name) {
    AttributeField field;
    if (!fields_of_particle(translation, name, &field) &&
        !fields_of_attractor(translation, name, &field)) {
        fields_report_unknown(translation, token, name, false, false);
        return 1;
    }
    if (field.role == ROLE_NEIGHBORS)
        (void)neighbors_require(translation, token);
    return field.length ? field.length : 1;
}

Status constants_run(Translation *translation) {
    for (Token *token = translation->tokens.items + 1; token->kind != TOKEN_END; token++) {
        if (!token_is_free(token))
            continue;
        const char *array = array_named(token->symbol->text);
        uint32_t value =
            array ? array_size(translation, token, array) : dimensions_count(translation, token);
        if (value != 0)
            TRY(translation_make_number(translation, translation_format(translation, "%uu", value),
                                        token));
    }
    return STATUS_OK;
}
