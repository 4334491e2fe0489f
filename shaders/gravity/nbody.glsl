// Gravity between particles:  a = sum of G m d / (d^2 + softening^2)^(3/2).
//
// With LS_MEASURES the same passes sum G m / sqrt(d^2 + softening^2) in x instead, and in z the
// weight of the bodies in the point's very place, of which it is usually the only one.

// G, the exponent of r2, and softening^2, as the field's law has them; and G's low part.
vec4 ls_nbody_law() {
    return ls_value(LS_NBODY_AT);
}

// The weight goes in before the last factor, which could otherwise underflow.
float ls_nbody_scale(float r2, float weight) {
    vec2 factors = ls_raw_inverse_cube(r2);
    return factors.x * (weight * factors.y);
}

// A body pulls itself too, with an offset of zero. Only without softening does that need a test.
vec3 ls_pull_along(vec3 d, float weight, vec4 law) {
    float square = d.x * d.x + d.y * d.y + d.z * d.z;
#if LS_EXACT || LS_UNSOFTENED
    float r2 = square + law.z;
#else
    float r2 = fma(d.z, d.z, fma(d.y, d.y, fma(d.x, d.x, law.z)));
#endif
    float scale = ls_nbody_scale(r2, weight);
    return d * (LS_UNSOFTENED == 0 || square > 0.0 ? scale : 0.0);
}

vec3 ls_potential_along(vec3 d, float weight, vec4 law) {
    float square = dot(d, d);
    return square > 0.0 ? vec3(weight * inversesqrt(square + law.z), 0.0, 0.0) : vec3(0.0, 0.0, weight);
}

void ls_add_body(inout vec3 pull, vec3 position, vec4 body, vec4 law) {
    pull += ls_pull_along(body.xyz - position, body.w, law);
}

// A point, with the low parts of its position and its weight if LS_KEEPS_LOWS.
struct LsPoint {
    vec4 high, low;
};

#if LS_FEW_BODIES
LsPair ls_add_sums(LsPair a, LsPair b) {
    return ls_sum(a, b);
}

void ls_add_point(inout LsPair sum, LsPoint target, LsPoint body, vec4 law) {
    LsPair d = ls_sum(LsPair(body.high.xyz, body.low.xyz), LsPair(-target.high.xyz, -target.low.xyz));
    LsPair square = ls_square_length(d), weight = ls_pair(vec2(body.high.w, body.low.w));
    LsPair inverse = ls_inverse_root(ls_sum(square, ls_pair(law.zzz)));
    LsPair potential = ls_product(weight, inverse), none = ls_pair(vec3(0.0));
#if LS_MEASURES
    LsPair apart = LsPair(vec3(potential.high.x, 0.0, 0.0), vec3(potential.low.x, 0.0, 0.0));
    sum = ls_sum(sum, square.high.x > 0.0 ? apart : ls_pair(vec3(0.0, 0.0, body.high.w)));
#else
    LsPair pull = ls_product(d, ls_product(potential, ls_product(inverse, inverse)));
    sum = ls_sum(sum, square.high.x > 0.0 ? pull : none);
#endif
}
#else
LsPair ls_add_sums(LsPair a, LsPair b) {
    return ls_pair(a.high + b.high);
}

void ls_add_point(inout LsPair sum, LsPoint target, LsPoint body, vec4 law) {
#if LS_KEEPS_LOWS
    vec3 d = ls_difference(LsPair(body.high.xyz, body.low.xyz), LsPair(target.high.xyz, target.low.xyz));
#else
    vec3 d = body.high.xyz - target.high.xyz;
#endif
#if LS_MEASURES
    sum.high += ls_potential_along(d, body.high.w, law);
#else
    sum.high += ls_pull_along(d, body.high.w, law);
#endif
}
#endif

// A tree has only floats, so with extended precision it gets positions from an origin of its own.
LsPoint ls_body_of(LsParticle particle) {
    vec4 law = ls_nbody_law();
    vec2 weight = vec2(law.x * particle.mass, 0.0);
    vec3 low = vec3(0.0);
#if LS_FEW_BODIES
    LsPair whole = ls_product(ls_pair(law.xw), ls_pair(vec3(particle.mass)));
    weight = vec2(whole.high.x, whole.low.x);
#endif
#if LS_KEEPS_LOWS
    low = particle.P_low;
#elif LS_EXTENDED
    particle.P = ls_difference(LS_PAIR(particle, P), ls_pair(ls_vec3(uvec4(LS_ORIGIN_X, LS_ORIGIN_Y, LS_ORIGIN_Z, 0u) + ls_opaque_zero())));
#endif
    bool killed = LS_ADAPTIVE == 1 && particle.doomed != 0u && particle.h == 0.0; // earlier in this step
    weight = particle.passive != 0u || killed ? vec2(0.0) : weight;
    return LsPoint(ls_point_of(particle, weight.x), ls_is_present(particle) ? vec4(low, weight.y) : vec4(0.0));
}

#if LS_PUBLISHES_POINTS
void ls_publish_body(inout LsParticle particle, int each) {
    LsPoint body = ls_body_of(particle);
    LS_PUBLISH_POINT(ls_points, body.high)
#if LS_KEEPS_LOWS
    LS_PUBLISH_POINT(ls_point_lows, body.low)
#endif
}
#endif

#if LS_PULLS_IN_GROUP
shared uvec4 ls_group_highs[LS_GROUP_SIZE], ls_group_lows[LS_KEEPS_LOWS == 1 ? LS_GROUP_SIZE : 1u];

// One group holds all the particles, which are no more than one part of the direct sum. So this
// gives the bits of direct.comp.
LsPair ls_nbody_sum(LsParticle particle, int each) {
    LsPoint target = ls_body_of(particle);
    vec4 law = ls_nbody_law();
    barrier(); // everyone has finished with the last evaluation's
    ls_group_highs[gl_LocalInvocationID.x] = ls_words(target.high);
    if (LS_KEEPS_LOWS == 1)
        ls_group_lows[gl_LocalInvocationID.x] = ls_words(target.low);
    barrier();
    LsPair sum = ls_pair(vec3(0.0));
    for (uint row = 0u; row < LS_HIDDEN(ls_push.end_row); row++) {
        LsPoint body = LsPoint(ls_raw_vec4(ls_group_highs[row]), ls_raw_vec4(ls_group_lows[row * LS_KEEPS_LOWS]));
        if (body.high.w != 0.0)
            ls_add_point(sum, target, body, law);
    }
    return sum;
}
#elif LS_BINDS_NBODY_PULLS && LS_FEW_BODIES
LsPair ls_nbody_sum(LsParticle particle, int each) {
    return LsPair(LS_PULL_ON(ls_nbody_pulls).xyz, LS_PULL_ON(ls_pull_lows).xyz);
}
#elif LS_BINDS_NBODY_PULLS
LsPair ls_nbody_sum(LsParticle particle, int each) {
    return ls_pair(LS_PULL_ON(ls_nbody_pulls).xyz);
}
#endif

#if LS_PULLS_IN_GROUP || LS_BINDS_NBODY_PULLS
#if LS_MEASURES
// Each pair's energy is shared between the two, and a body has none with itself.
void ls_add_nbody_potential(inout LsParticle particle, int each) {
    LsPair sum = ls_nbody_sum(particle, each);
    float softening = ls_nbody_law().z, others_here = sum.high.z - ls_body_of(particle).high.w;
    sum = ls_nudged(sum, vec3(softening > 0.0 ? others_here * inversesqrt(softening) : 0.0));
    ls_add_potential(particle, LsPair(-0.5 * sum.high.xxx, -0.5 * sum.low.xxx));
}
#elif LS_FEW_BODIES
// The force stays a float, as kernels see it. What that loses of this pull is kept beside it.
void ls_add_nbody(inout LsParticle particle, int each) {
    LsPair pull = ls_nbody_sum(particle, each);
    precise vec3 force = pull.high * particle.mass;
    LsParticle alone = particle;
    alone.force = force;
    particle.force += force;
    particle.pull_low = ls_difference(pull, ls_pair(ls_acceleration(alone)));
}
#else
void ls_add_nbody(inout LsParticle particle, int each) {
    particle.force += ls_nbody_sum(particle, each).high * LS_CUBE_SCALE * particle.mass;
}
#endif
#endif
