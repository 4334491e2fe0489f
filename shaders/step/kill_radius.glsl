// Kills the particles whose path comes near an attractor. The path is swept, because a particle is
// fastest just where it passes an attractor.

float ls_kill_radius(uint moment, uint row) {
    return ls_raw_float(ls_attractor_word(moment, row, 4u));
}

#if LS_ADAPTIVE
// The point of a piece's path that is nearest to the origin. The path is the cubic with the right
// velocity at both ends, which strays from the chord by `leaves` and `arrives`. From the chord's
// nearest point, it moves three times to that of the tangent.
vec3 ls_nearest_on_curve(vec3 from, vec3 to, vec3 leaves, vec3 arrives) {
    vec3 point = from, tangent = to - from;
    float share = 0.0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        share = clamp(share - dot(point, tangent) / max(dot(tangent, tangent), 1e-37), 0.0, 1.0);
        vec3 bend = leaves + (arrives - leaves) * share;
        point = from + (to - from + bend * (1.0 - share)) * share;
        tangent = to - from + bend * (1.0 - 2.0 * share) + (arrives - leaves) * (share * (1.0 - share));
    }
    return point;
}

// Each piece of the step is tried as soon as it is crossed, and the particle then stays there.
void ls_try_kill_radius(uint row) {
    if (LS_THIS.passed_instant > 1.0 || LS_THIS.h == 0.0)
        return;
    vec3 point = ls_attractor_point(ls_moment, row).xyz;
    vec3 from = LS_THIS.passed_P - point - ls_attractor_shift(row, LS_THIS.passed_instant).xyz;
    vec3 to = LS_THIS.P - point - ls_attractor_shift(row, LS_THIS.instant).xyz;
    vec3 arrives = LS_THIS.all_stray - LS_THIS.all_gain * LS_THIS.passed_seconds;
    vec3 nearest = ls_nearest_on_curve(from, to, -LS_THIS.all_stray, arrives);
    float radius = ls_kill_radius(ls_moment, row);
    if (min(dot(nearest, nearest), min(dot(from, from), dot(to, to))) < radius * radius) {
        LS_THIS.doomed = 1u;
        LS_THIS.h = 0.0;
    }
}
#else
// `from` and `to` are the path's ends, as seen from the attractor.
bool ls_enters(vec3 from, vec3 to, float first_radius, float radius) {
    float least = min(radius, first_radius);
    vec3 travel = to - from, miss = cross(from, travel);
    bool passes = dot(from, travel) < 0.0 && dot(to, travel) > 0.0 &&
                  dot(miss, miss) < radius * radius * dot(travel, travel);
    return passes || dot(from, from) < least * least || dot(to, to) < radius * radius;
}

void ls_try_kill_radius(uint row) {
    uint first = ls_moment_of(LS_START);
    float first_radius = ls_kill_radius(first, row), radius = ls_kill_radius(ls_moment, row);
    vec3 start = ls_attractor_point(first, row).xyz, end = ls_attractor_point(ls_moment, row).xyz;
    LS_EACH {
        vec3 from = LS_THIS.origin - start;
        if (LS_ATTRACTOR_STRIDE > 0u) // a newborn is safe from where the attractor was before
            from -= (end - start) * ls_share_missed(LS_THIS);
        bool enters = ls_enters(from, LS_THIS.P - end, first_radius, radius);
        if (LS_THIS.h > 0.0 && enters && LS_THIS.doomed == 0u)
            LS_THIS.doomed = 1u;
    }
}
#endif
