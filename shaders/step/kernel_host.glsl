// The engine's side of kernel_api.glsl.

uint ls_foreign_site = LS_NONE;
bool ls_killed;

LsParticle ls_other(uint row) {
    LsParticle other = ls_published(row);
    other.id = ls_alive(other) ? other.id : ~other.id;
    if (LS_MEETS == 1 && row == ls_met_row)
        other.P = ls_met_P;
    return other;
}

#if LS_READS_LISTS
uint ls_neighbor_count(uint row) {
    return ls_list_word(min(row, ls_rows - 1u), 0u);
}

uint ls_neighbor(uint row, uint index) {
    return ls_list_word(min(row, ls_rows - 1u), 1u + min(index, LS_LIST_LENGTH - 1u));
}
#endif

bool lodestone_alive(uint row) {
    if (LS_DEATHS == 0 || row >= ls_rows || row == ls_row)
        return row < ls_rows;
    return ls_alive(ls_published(row));
}

void ls_foreign_write(uint site) {
    ls_foreign_site = min(ls_foreign_site, site);
}

void ls_report_foreign_rows() {
    if (ls_read_another)
        atomicMin(ls_status[LS_STATUS_FOREIGN_READ], 0u);
    if (ls_foreign_site != LS_NONE)
        atomicMin(ls_status[LS_STATUS_FOREIGN_WRITE], ls_foreign_site);
}

uint ls_attractor_count() {
    return LS_ATTRACTORS;
}

uvec4 ls_attractor_words(uint row, uint word, uint components) {
    uvec4 words = uvec4(0u);
    [[unroll]] for (uint i = 0u; i < components; i++)
        words[i] = ls_attractor_word(ls_moment, row, word + i);
    return words;
}

// With no attractors the table holds one row of zeros.
LsAttractor ls_attractor(uint row) {
    row = min(row, max(LS_ATTRACTORS, 1u) - 1u);
    vec4 point = ls_attractor_point(ls_moment, row);
#if LS_ADAPTIVE
    point += ls_attractor_shift(row, ls_instant);
#endif
    LsAttractor attractor;
    attractor.P = point.xyz;
    attractor.weight = point.w;
#define LS_READ_ATTRACTOR(type, field, word, components)                                           \
    attractor.field = ls_##type(ls_attractor_words(row, word, components));
    LS_ATTRACTOR_FIELDS(LS_READ_ATTRACTOR)
    return attractor;
}

uint ls_uniform_word(uint word) {
    // The driver may simplify the kernel around uniforms that never change; in exact math, only pow.
#define LS_RETURN_FIXED(fixed_word, bits) if (word == fixed_word) return bits;
    LS_FIXED_UNIFORMS(LS_RETURN_FIXED)
    // Animated floats follow the adaptive integrator through the step.
#define LS_RETURN_BLENDED(first, count)                                                            \
    if (word - first < count) return ls_raw_bits(ls_value(LS_UNIFORMS_AT + (word >> 2))[word & 3u]);
    LS_BLENDED_UNIFORMS(LS_RETURN_BLENDED)
    return ls_value_words(ls_moment, LS_UNIFORMS_AT + (word >> 2))[word & 3u];
}

float lodestone_random(uint stream) {
    uint key = LS_TAKES_STEPS == 1 ? ls_hash(ls_hash(ls_push.seed, LS_KEY_KERNELS), uint(ls_step))
                                   : ls_hash(ls_push.seed, LS_KEY_BIRTH_KERNELS);
    return ls_unit(ls_hash(ls_hash(key, uint(ls_self.id)), stream));
}

void lodestone_kill() {
    ls_killed = true;
}

void ls_enter_kernel(LsParticle particle, uint row) {
    ls_self = particle;
    ls_killed = false;
    ls_met_row = LS_NONE;
    ls_row = ls_whole_row(ls_push.slice_row + row);
    ls_rows = ls_value_words(ls_moment, LS_CONSTANT_HEADER).x;
#if LS_ADDRESSES_COPY // nothing else keeps a read inside it
    ls_rows = clamp(ls_rows, 1u, ls_push.capacity);
#endif
}

void ls_leave_kernel(inout LsParticle particle) {
#if LS_KERNELS_WRITE_AGE
    if (ls_self.age != particle.age)
        ls_self.age_offset = ls_self.age - ls_time_lived(particle, ls_step);
#endif
#if LS_RELEASE
    if (particle.release > 0.0) {
        ls_self.P = particle.P;
        ls_self.v = particle.v;
    }
#endif
    particle = ls_self;
    if (ls_killed)
        particle.doomed = 1u;
}

#define LS_RUN_KERNEL(kernel)                                                                      \
    if (ls_has_row(ls_each) && ls_exists(LS_THIS)) {                                               \
        ls_enter_kernel(LS_THIS, ls_row_of(ls_each));                                              \
        kernel();                                                                                  \
        ls_leave_kernel(LS_THIS);                                                                  \
    }
