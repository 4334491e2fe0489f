// Builds the grid of the published copy, in the phases that src/sim/index.c dispatches:
//
//   measure  finds the largest radius, if the points are grains
//   keys     gives each row its bucket, for the sort that follows
//   gather   copies the points in that order
//   table    finds where each bucket begins
//
// The sort is stable, so a cell's points are in order of id. The dead, and any that have become NaN,
// get a bucket beyond the last, where no search looks.

bool ls_of_grains() {
    return LS_CONTACTS == 1 && LS_HIDDEN(ls_push.of_grains) != 0u;
}

vec3 ls_position(LsParticle particle) {
#if LS_CONTACTS
    if (ls_of_grains())
        return particle.grain_P;
#endif
    return particle.P;
}

float ls_wanted_radius() {
    if (!ls_of_grains())
        return ls_value(ls_push.radius_at).x;
    return clamp(ls_raw_float(ls_grid_word(LS_GRID_LARGEST)) * (2.0 + 2.0 * LS_COHESION_RANGE), 1e-15, 1e15);
}

void ls_measure(uint row) {
    LsParticle particle = ls_published(row);
    uint radius = particle.pscale > 0.0 ? ls_raw_bits(particle.pscale) : 0u;
    if (ls_alive(particle) && radius > ls_grid_word(LS_GRID_LARGEST))
        atomicMax(ls_grid[0][LS_GRID_LARGEST], radius);
}

void ls_make_key(uint row, uint bits) {
    LsParticle particle = ls_published(row);
    vec3 position = ls_position(particle);
    float radius = ls_wanted_radius(), density = ls_cell_density(radius);
    uint bucket = ls_bucket_of(ls_cell_of(position, density), bits);
    ls_pairs[row] = ls_alive(particle) && ls_is_finite(position) ? bucket : 1u << bits;
    ls_pairs[ls_push.point_count + row] = row;
    if (row == 0u) {
        ls_grid[0][LS_GRID_RADIUS] = ls_raw_bits(radius);
        ls_grid[0][LS_GRID_DENSITY] = ls_raw_bits(density);
        ls_grid[0][LS_GRID_BITS] = bits;
    }
}

// Points that all neighbour each other lie in eight cells at most.
void ls_look_for_crowd(uint place, uint bits) {
    uint last = place + clamp(ls_push.point_count / 10u, 100u, 1000u);
    bool crowded = last < ls_push.point_count && ls_pairs[last] == ls_pairs[place] && ls_pairs[place] >> bits == 0u;
    if (crowded && ls_push.radius_at < ls_status[LS_STATUS_CROWDED])
        atomicMin(ls_status[LS_STATUS_CROWDED], ls_push.radius_at);
}

void ls_gather(uint place, uint bits) {
    uint row = ls_pairs[ls_push.point_count + place];
    ls_grid[1u + place] = uvec4(ls_words(ls_position(ls_published(row))).xyz, row);
    ls_look_for_crowd(place, bits);
}

// By bisection, since a run of empty buckets may be of any length. Four at once wait no longer than one.
void ls_find_starts(uint quartet) {
    uvec4 buckets = 4u * quartet + uvec4(0u, 1u, 2u, 3u), starts = uvec4(0u);
    uint count = LS_HIDDEN(ls_push.point_count);
    for (uint stride = 1u << findMSB(count); stride > 0u; stride >>= 1) {
        uvec4 tried = min(starts + stride, count);
        uvec4 keys = uvec4(ls_pairs[tried.x - 1u], ls_pairs[tried.y - 1u], ls_pairs[tried.z - 1u], ls_pairs[tried.w - 1u]);
        starts = mix(starts, tried, lessThan(keys, buckets));
    }
    [[unroll]] for (uint i = 0u; i < 4u; i++)
        ls_bucket_starts[buckets[i]] = starts[i];
}

void main() {
    uint number = ls_row_of(0) + ls_open_uniform_buffers();
    uint phase = LS_HIDDEN(ls_push.phase), bits = LS_HIDDEN(ls_push.level);
    ls_look_at(int(ls_push.moment));
    if (!ls_has_row(0))
        return;
    if (phase == LS_GRID_KEYS)
        ls_make_key(number, bits);
    else if (phase == LS_GRID_GATHER)
        ls_gather(number, bits);
    else if (phase == LS_GRID_TABLE)
        ls_find_starts(number);
    else if (LS_CONTACTS == 1)
        ls_measure(number);
}
