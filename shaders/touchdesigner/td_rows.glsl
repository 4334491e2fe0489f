// Rows and inputs. Every comparison with ls_row folds away when the row is TDIndex().

uint ls_td_TDIndex() {
    return ls_row;
}

uint ls_td_TDNumElements() {
    return ls_rows;
}

uint ls_td_TDInputNumPoints(uint from) {
    return from == 0u ? ls_rows : from == 1u ? ls_attractor_count() : 0u;
}

uint ls_td_TDInputNumPoints() {
    return ls_rows;
}

uint ls_td_TDInputNumElements(uint from) {
    return ls_td_TDInputNumPoints(from);
}

uint ls_td_TDInputNumElements() {
    return ls_rows;
}

// A row out of range means the last one, which may be this particle's.
bool ls_td_is_own(uint row) {
    return row == ls_row || min(row, ls_rows - 1u) == ls_row;
}

LsParticle ls_td_particle(uint row) {
    if (LS_READS_COPY == 0 && ls_td_is_own(row))
        return ls_self;
    return ls_other(min(row, ls_rows - 1u));
}

// For a row that the dialect took for this particle's. If it is not, the run starts again.
LsParticle ls_td_own_particle(uint row) {
#if LS_PUBLISHES_ALL
    return ls_td_particle(row);
#else
    ls_read_another = ls_read_another || !ls_td_is_own(row);
    return ls_self;
#endif
}

// The index into an output's array of one element.
uint ls_td_own_row(uint row, uint site) {
    if (row != ls_row)
        ls_foreign_write(site);
    return 0u;
}

// An array's output is indexed by row * size + element. A particle's own row is recognised even
// where that wraps.
uint ls_td_row_of_element(uint index, uint size) {
    return index - ls_row * size < size ? ls_row : index / size;
}

// The index into an array's output, which holds only this particle's elements.
uint ls_td_own_element(uint index, uint size, uint site) {
    uint element = index - ls_row * size;
    if (element >= size)
        ls_foreign_write(site);
    return min(element, size - 1u);
}

vec4 ls_td_colour(LsParticle particle) {
    return vec4(particle.Cd, particle.Alpha);
}
