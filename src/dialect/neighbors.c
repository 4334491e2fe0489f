/* The loop over a particle's neighbours, and the lists Nebr and NumNebrs.
 *
 * The engine searches only for a kernel that can reach one of them, so code that cannot run gets
 * stand-ins that ask nothing of it. */
#include "dialect/passes.h"

bool neighbors_require(Translation *translation, const Token *token) {
    bool missing = token->live && !translation->request.scene->neighbors.radius.given;
    if (missing && translation_claim(translation, "?neighbors"))
        translation_report(translation, token,
                           "\"%s\" needs to know how far to look; add \"neighbors\": {\"radius\": "
                           "...} at the top level of the scene",
                           token->symbol->text);
    return token->live && !missing;
}

void neighbors_rewrite_loop(Translation *translation, uint32_t at) {
    Token *token = &translation->tokens.items[at];
    if (neighbors_require(translation, token)) {
        token->spelling = "LS_FOR_NEIGHBORS";
        translation->result.meets_neighbors = true;
    } else {
        token->spelling = "for";
        token[1].spelling = "(uint ";
        translation->tokens.items[token[1].partner].spelling = " = 0u; false;)";
    }
}

const char *neighbors_reader(Translation *translation, const Token *token,
                             const AttributeField *field) {
    bool runs = neighbors_require(translation, token);
    translation->result.lists_neighbors |= runs;
    if (!runs)
        return "0u";
    return field->length ? "ls_neighbor(row, element)" : "ls_neighbor_count(row)";
}
