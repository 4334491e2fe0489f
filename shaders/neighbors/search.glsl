// Meeting a particle's neighbours: the 27 cells by y, then z, then x, and each cell's points by id.
//
// Most points that are tested are too far. So they are tested 32 at a time, in a short loop that keeps a
// subgroup together, and only then are the few that passed fetched again and visited.

struct LsLookup {
    vec3 position;
    uint row;
    float reach;   // the square of the radius
    uvec3 corner;  // the least of the 27 cells
    uint cells;    // how many of them have been opened
    uint at, end;  // the points of the open cells that are yet to be tested
    uint passed;   // a bit for each that is yet to be visited, the lowest for the one before `at`
    uint skip, allowance; // points that earlier dispatches have tested, and that this one may
};

// Where loops are capped, a stage may be dispatched again, and then adds to what it had.
bool ls_search_is_new() {
    return LS_SEARCH_POINTS == 0u || LS_HIDDEN(ls_push.resumed) == 0u;
}

float ls_search_radius() {
    return ls_raw_float(ls_grid_word(LS_GRID_RADIUS));
}

LsLookup ls_begin_search(vec3 position, uint row) {
    uvec3 cell = ls_cell_of(position, ls_raw_float(ls_grid_word(LS_GRID_DENSITY)));
    return LsLookup(position, row, ls_search_radius() * ls_search_radius(), cell - 1u,
                    ls_is_finite(position) ? 0u : 27u, 0u, 0u, 0u,
                    LS_SEARCH_POINTS * LS_HIDDEN(ls_push.resumed), LS_SEARCH_POINTS);
}

// A line of three, unless it goes round the end of its part of the table. It is false
// when there are no more, or if the visitor has broken off.
bool ls_open_cells(inout LsLookup lookup) {
    if (lookup.passed != 0u || lookup.cells == 27u)
        return false;
    uint line = lookup.cells * 11u >> 5, x = lookup.cells - 3u * line, y = line * 11u >> 5;
    uint bits = ls_grid_word(LS_GRID_BITS), size = ls_buckets_in_a_part(bits);
    uint bucket = ls_bucket_of(lookup.corner + uvec3(x, y, line - 3u * y), bits);
    uint count = min(3u - x, size - (bucket & size - 1u));
    lookup.at = ls_bucket_starts(bucket);
    lookup.end = ls_bucket_starts(bucket + count);
    lookup.cells += count;
#if LS_SEARCH_POINTS > 0
    uint skipped = min(lookup.skip, lookup.end - lookup.at);
    lookup.at += skipped;
    lookup.skip -= skipped;
    if (lookup.end - lookup.at > lookup.allowance) {
        ls_report_unfinished();
        lookup.end = lookup.at + lookup.allowance;
        lookup.cells = 27u;
    }
    lookup.allowance -= lookup.end - lookup.at;
#endif
    return true;
}

// 1 for a neighbour. Squares are not negative, so they order as their bits do.
uint ls_test(LsLookup lookup, uvec4 point) {
    vec3 d = ls_vec3(point) - lookup.position;
    return (point.w == lookup.row ? 0u : ls_raw_bits(dot(d, d)) - ls_raw_bits(lookup.reach)) >> 31;
}

bool ls_test_more(inout LsLookup lookup) {
    if (lookup.passed != 0u || lookup.at == lookup.end)
        return false;
    uint count = min(lookup.end - lookup.at, 32u), done = 0u, passed = 0u;
    for (; done < count; done += LS_GRID_UNROLL)
        [[unroll]] for (uint i = 0u; i < LS_GRID_UNROLL; i++)
            passed = passed << 1 | ls_test(lookup, ls_grid(1u + lookup.at + done + i));
    lookup.passed = passed >> done - count;
    lookup.at += count;
    return true;
}

// With no branch, so that a driver sees that the row is the one met. Even after the last it must be a real point.
bool ls_visit_next(LsLookup lookup, out uint row) {
    uvec4 point = ls_grid(lookup.at - uint(max(findMSB(lookup.passed), 0)));
    ls_met_P = ls_vec3(point);
    ls_met_row = row = point.w;
    return lookup.passed != 0u;
}

// Heads a statement, as `for` does, in which `row` is each neighbour in turn and ls_met_P its place.
#define LS_FOR_EACH_NEAR(row, position, own_row)                                                   \
    for (LsLookup ls_lookup = ls_begin_search(position, own_row); ls_open_cells(ls_lookup);)       \
        while (ls_test_more(ls_lookup))                                                            \
            for (uint row; ls_visit_next(ls_lookup, row); ls_lookup.passed ^= 1u << findMSB(ls_lookup.passed))

// For a stage. A particle that is not there meets nobody.
#define LS_FOR_EACH_MET(row, particle, position)                                                   \
    if (ls_has_row(0) && ls_exists(particle))                                                      \
        LS_FOR_EACH_NEAR(row, position, ls_push.slice_row + ls_row_of(0))
