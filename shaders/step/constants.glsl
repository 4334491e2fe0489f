// The step constants: the scene's values, as the host evaluated them for each moment of each step.
// src/program/constants.h lays them out. Where nothing is animated there is one block, and its
// stride is zero.

int ls_step;        // the number of the step being taken
uint ls_table_step = 0u; // and its place in the tables
uint ls_moment;     // the table that is being looked at

bool ls_within;     // and the instant, from -1 to 1, if that is not the table's own
float ls_instant;

// The host fills only the moments in LS_MOMENT_MASK.
uint ls_moment_of(int moment) {
    return ls_table_step * LS_MOMENTS + uint(bitCount(LS_MOMENT_MASK & ((1 << moment) - 1)));
}

void ls_look_at(int moment) {
    ls_moment = ls_moment_of(moment);
    ls_within = false;
}

#if LS_ADAPTIVE
void ls_look_within(float instant) {
    ls_look_at(LS_MIDDLE);
    ls_within = true;
    ls_instant = instant;
}

// The parabola that is `before` at -1, zero at 0, and `after` at 1.
vec4 ls_parabola(vec4 before, vec4 after, float instant) {
    return (0.5 * instant) * ((after - before) + instant * (after + before));
}
#endif

uvec4 ls_native_constant(const uint at) {
#if LS_TEXELS
    return ls_constants(at);
#else
    return LS_HIDDEN(ls_constants[at]);
#endif
}

uvec4 ls_value_words(uint moment, uint vector) {
    return ls_native_constant(LS_RAMP_STOPS + moment * LS_MOMENT_STRIDE + vector);
}

vec4 ls_value(uint vector) {
    vec4 value = ls_raw_vec4(ls_value_words(ls_moment, vector));
#if LS_ADAPTIVE
    if (LS_MOMENT_STRIDE > 0u && ls_within) { // never beyond the three, where it might be negative
        vec4 first = ls_raw_vec4(ls_value_words(ls_moment - 1u, vector));
        vec4 last = ls_raw_vec4(ls_value_words(ls_moment + 1u, vector));
        return clamp(value + ls_parabola(first - value, last - value, ls_instant),
                     min(value, min(first, last)), max(value, max(first, last)));
    }
#endif
    return value;
}

// Zero; main must use it before any loop or branch. lavapipe 26 works out a uniform buffer's address
// where it is first read, for the lanes that are on. If that is in a loop with no lane on, a later
// read follows a null pointer. This makes the first reads.
uint ls_open_uniform_buffers() {
#if LS_LOOPS_ARE_CAPPED && LS_READS_ATTRACTORS
    return (ls_constants[0].x | ls_attractors[0].x) & ls_opaque_zero();
#elif LS_LOOPS_ARE_CAPPED
    return ls_constants[0].x & ls_opaque_zero();
#else
    return 0u;
#endif
}
