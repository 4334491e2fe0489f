// Meeting a particle's neighbours: the 27 cells by y, then z, then x, and each cell's points by id.
//
// Most points that are tested are too far. With LS_SIFTS they are tested 32 at a time, in a short loop
// that keeps a subgroup together, and only then are the few that passed fetched again and visited.

struct LsLookup {
    vec3 position;
    uint row;
    float reach;   // the square of the radius
    uvec3 corner;  // the least of the 27 cells
    uint cells;    // how many of them have been opened
    uint at, end;  // the points of the open cells that are yet to be tested
    uint first;    // of those tested last...
    uint passed;   // ...and a bit for each that is yet to be visited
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
                    ls_is_finite(position) ? 0u : 27u, 0u, 0u, 0u, 0u,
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
    lookup.at = ls_bucket_starts[bucket];
    lookup.end = ls_bucket_starts[bucket + count];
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

bool ls_is_neighbor(LsLookup lookup, uvec4 point) {
    vec3 d = ls_vec3(point) - lookup.position;
    return all(bvec2(dot(d, d) < lookup.reach, point.w != lookup.row));
}

uint ls_meet(uvec4 point) {
    ls_met_P = ls_vec3(point);
    return ls_met_row = point.w;
}

#if LS_SIFTS
bool ls_test_more(inout LsLookup lookup) {
    if (lookup.passed != 0u || lookup.at == lookup.end)
        return false;
    uint count = min(lookup.end - lookup.at, 32u);
    for (uint done = 0u; done < count; done += LS_GRID_UNROLL) {
        uint passed = 0u;
        [[unroll]] for (uint i = 0u; i < LS_GRID_UNROLL; i++)
            passed |= ls_is_neighbor(lookup, ls_grid[1u + lookup.at + done + i]) ? 1u << i : 0u;
        lookup.passed |= passed << done;
    }
    lookup.passed &= count == 32u ? ~0u : (1u << count) - 1u;
    lookup.first = lookup.at;
    lookup.at += count;
    return true;
}

bool ls_visit_next(LsLookup lookup, out uint row) {
    if (lookup.passed == 0u)
        return false;
    row = ls_meet(ls_grid[1u + lookup.first + uint(findLSB(lookup.passed))]);
    return true;
}

#define LS_FOR_OPEN_CELLS(row)                                                                     \
    while (ls_test_more(ls_lookup))                                                                \
        for (uint row; ls_visit_next(ls_lookup, row); ls_lookup.passed &= ls_lookup.passed - 1u)
#else
bool ls_test_next(inout LsLookup lookup, out uint row) {
    if (lookup.at == lookup.end)
        return false;
    uvec4 point = ls_grid[1u + lookup.at++];
    lookup.passed = uint(ls_is_neighbor(lookup, point));
    row = ls_meet(point);
    return true;
}

#define LS_FOR_OPEN_CELLS(row)                                                                     \
    for (uint row; ls_test_next(ls_lookup, row); ls_lookup.passed = 0u)                            \
        if (ls_lookup.passed == 0u) {} else
#endif

// Heads a statement, as `for` does, in which `row` is each neighbour in turn and ls_met_P its place.
#define LS_FOR_EACH_NEAR(row, position, own_row)                                                   \
    for (LsLookup ls_lookup = ls_begin_search(position, own_row); ls_open_cells(ls_lookup);)       \
        LS_FOR_OPEN_CELLS(row)

// For a stage. A particle that is not there meets nobody.
#define LS_FOR_EACH_MET(row, particle, position)                                                   \
    if (ls_has_row(0) && ls_exists(particle))                                                      \
        LS_FOR_EACH_NEAR(row, position, ls_push.slice_row + ls_row_of(0))
