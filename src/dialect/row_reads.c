/* Whose row does a read name? A wrong answer costs no bit, since a read that was not expected to
 * leave its row is checked as the kernel runs. But ROWS_OTHER forbids shards, so doubt ends below
 * it. */
#include "dialect/trace.h"

static RowReads classify(Tracer *tracer, uint32_t row, Traits traits) {
    static const RowReads BEHIND[] = {
        [GATE_NONE] = ROWS_OTHER, [GATE_RUN] = ROWS_GATED, [GATE_SETTING] = ROWS_UNKNOWN};
    if (traits & OWN)
        return ROWS_OWN;
    if (traits & NEIGHBOR) /* the search needs every particle, whatever follows it */
        return ROWS_OTHER;
    bool other = (traits & SHIFTED) || !(traits & (FROM_ROW | OPAQUE));
    return other ? BEHIND[gates_before(tracer, row)] : ROWS_UNKNOWN;
}

bool row_reads_note(Translation *translation, uint32_t row, RowReads most, OthersRead *others) {
    Token *tokens = translation->tokens.items;
    if (!row || !tokens[row].live)
        return false;
    size_t effort = translation->effort; /* tracing has an allowance of its own */
    Tracer tracer = {translation, tokens};
    Traits traits = trace(&tracer, row, token_item_end(tokens, row));
    RowReads reads = classify(&tracer, row, traits);
    translation->effort = effort;
    reads = reads < most || (traits & NEIGHBOR) ? reads : most;
    others->rows = reads > others->rows ? reads : others->rows;
    others->sweeps |= (traits & SWEEPS) != 0;
    return reads != ROWS_OWN;
}

bool row_reads_is_own(Translation *translation, uint32_t row) {
    Token *tokens = translation->tokens.items;
    size_t effort = translation->effort;
    Traits traits = trace(&(Tracer){translation, tokens}, row, token_item_end(tokens, row));
    translation->effort = effort;
    return tokens[row].live && (traits & OWN);
}
