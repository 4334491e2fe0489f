// How stages change a particle's P and v. With LS_PAIRS each has a low part too (pairs.glsl), so
// that changes too small for a float still add up.

#if LS_PAIRS
// Of this step, for which the particle moves.
vec2 ls_seconds(LsParticle particle) {
    return vec2(particle.h, particle.h == ls_dt() ? ls_raw_float(ls_push.dt_low) : 0.0);
}

void ls_move(inout LsParticle particle, vec3 change) {
    LS_SET_PAIR(particle, P, ls_nudged(LS_PAIR(particle, P), change))
}

void ls_speed_up(inout LsParticle particle, vec3 change) {
    LS_SET_PAIR(particle, v, ls_nudged(LS_PAIR(particle, v), change))
}

void ls_set_velocity(inout LsParticle particle, vec3 velocity) {
    LS_SET_PAIR(particle, v, ls_pair(velocity))
}

// Since the integrator began.
vec3 ls_moved(LsParticle particle) {
    return ls_difference(LS_PAIR(particle, P), LS_PAIR(particle, start_P));
}

vec3 ls_gained(LsParticle particle) {
    return ls_difference(LS_PAIR(particle, v), LS_PAIR(particle, start_v));
}

void ls_move_from_start(inout LsParticle particle, vec3 change) {
    LS_SET_PAIR(particle, P, ls_nudged(LS_PAIR(particle, start_P), change))
}

// In fast math the product is rounded. The small terms go in first, where they still count.
void ls_coast(inout LsParticle particle, vec2 seconds) {
#if LS_EXACT || LS_FEW_BODIES
    LsPair change = ls_untidy_product(LS_PAIR(particle, v), ls_pair(seconds));
    LS_SET_PAIR(particle, P, ls_sum(LS_PAIR(particle, P), change))
#else
    vec3 small = particle.P_low + particle.v_low * seconds.x + particle.v * seconds.y;
    LS_SET_PAIR(particle, P, ls_tidy(particle.P, small + particle.v * seconds.x))
#endif
}

// Only the pull of a few bodies has a low part.
LsPair ls_whole_acceleration(LsParticle particle) {
    return LsPair(ls_acceleration(particle), LS_FEW_BODIES == 1 ? particle.pull_low : vec3(0.0));
}

void ls_accelerate(inout LsParticle particle, vec2 seconds) {
#if LS_FEW_BODIES
    LsPair change = ls_product(ls_whole_acceleration(particle), ls_pair(seconds));
    LS_SET_PAIR(particle, v, ls_sum(LS_PAIR(particle, v), change))
#else
    LS_SET_PAIR(particle, v, ls_tidy(particle.v, ls_acceleration(particle) * seconds.x + particle.v_low))
#endif
}

// Kernels and colliders see only the floats. A component that one changes is just that float.
#define LS_IN_FLOATS(statement)                                                                    \
    {                                                                                              \
        vec3 ls_old_P = LS_THIS.P, ls_old_v = LS_THIS.v;                                           \
        statement                                                                                  \
        LS_THIS.P_low = mix(vec3(0.0), LS_THIS.P_low, equal(LS_THIS.P, ls_old_P));                 \
        LS_THIS.v_low = mix(vec3(0.0), LS_THIS.v_low, equal(LS_THIS.v, ls_old_v));                 \
    }
#else
#define LS_IN_FLOATS(statement) statement
vec2 ls_seconds(LsParticle particle) { return vec2(particle.h, 0.0); }
void ls_move(inout LsParticle particle, vec3 change) { particle.P += change; }
void ls_speed_up(inout LsParticle particle, vec3 change) { particle.v += change; }
void ls_set_velocity(inout LsParticle particle, vec3 velocity) { particle.v = velocity; }
vec3 ls_moved(LsParticle particle) { return particle.P - particle.start_P; }
vec3 ls_gained(LsParticle particle) { return particle.v - particle.start_v; }
void ls_move_from_start(inout LsParticle particle, vec3 change) { particle.P = particle.start_P + change; }
void ls_coast(inout LsParticle particle, vec2 seconds) { particle.P += particle.v * seconds.x; }
void ls_accelerate(inout LsParticle particle, vec2 seconds) { particle.v += ls_acceleration(particle) * seconds.x; }
#endif
