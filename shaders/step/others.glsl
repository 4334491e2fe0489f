// Other particles. They are read from a copy that was published before the stage began, which holds
// only the slots that are read, row by row, so that one fetch brings a neighbour.

// Noted here and reported once, because an atomic in a kernel's inner loop would be slow.
bool ls_read_another = false;

// The neighbour that a search met last, whose position need not be fetched again.
uint ls_met_row = LS_NONE;
vec3 ls_met_P;

#if LS_COPY_IN_GROUP
shared uvec4 ls_copy[LS_GROUP_SIZE * LS_COPY_VECTORS];
#endif

#if LS_PUBLISHES || LS_COPY_IN_GROUP
void ls_publish(LsParticle particle, uint row) {
    uvec4 vectors[LS_COPY_VECTORS];
#define LS_SET_WORD(word, value) vectors[(word) >> 2][(word) & 3u] = value;
#define LS_PUBLISH(type, field, offset, components, column)                                        \
    [[unroll]] for (uint i = 0u; i < components; i++)                                              \
        LS_SET_WORD(offset + i, ls_words(particle.field)[i])
    LS_PUBLISHED(LS_PUBLISH)
    [[unroll]] for (uint i = 0u; i < LS_COPY_VECTORS; i++)
        ls_copy[row * LS_COPY_VECTORS + i] = vectors[i];
}
#endif

#if LS_COPY_IN_GROUP
void ls_publish_to_group() {
    barrier(); // everyone has finished with the last copy
    ls_publish(ls_particles[0], gl_LocalInvocationID.x);
    barrier();
}
#endif

#if LS_ADDRESSES_COPY
layout(buffer_reference, buffer_reference_align = 16) restrict readonly buffer LsCopy {
    uvec4 vectors[];
};
#endif

#if LS_READS_COPY
uvec4 ls_copied_vector(uint slice, uint at) {
#if LS_COPY_IN_GROUP
    return ls_copy[at];
#elif LS_ADDRESSES_COPY
    return LsCopy(uvec2(ls_push.copy_low, ls_push.copy_high)).vectors[at];
#else
#define LS_READ_SLICE(number) if (number > 0 && slice == uint(number)) return ls_copy_##number[at];
    LS_COPIES(LS_READ_SLICE)
    return ls_copy_0[at];
#endif
}

uint ls_copied_word(uint slice, uint row, uint word) {
    return ls_copied_vector(slice, row * LS_COPY_VECTORS + (word >> 2))[word & 3u];
}

uvec4 ls_copied_words(uint slice, uint row, uint offset, uint components) {
    uvec4 words = uvec4(ls_copied_word(slice, row, offset), 0u, 0u, 0u);
    if (components > 1u) words.y = ls_copied_word(slice, row, offset + 1u);
    if (components > 2u) words.z = ls_copied_word(slice, row, offset + 2u);
    if (components > 3u) words.w = ls_copied_word(slice, row, offset + 3u);
    return words;
}

LsParticle ls_published(uint whole_row) {
    uint slice = LS_COPY_SLICES == 1u ? 0u : whole_row / ls_push.capacity;
    uint row = whole_row - slice * ls_push.capacity;
    LsParticle other = ls_default_particle();
    other.id = int(whole_row);
#define LS_FETCH(type, field, offset, components, column)                                          \
    other.field = ls_##type(ls_copied_words(slice, row, offset, components));
    LS_PUBLISHED(LS_FETCH)
    return other;
}
#else
// Nothing was published, so the host must start again with a schedule that does. Until then the
// live row serves, so that a kernel that follows links from row to row still comes to an end.
LsParticle ls_published(uint whole_row) {
    ls_read_another = true;
    return ls_load(min(whole_row - ls_push.slice_row, ls_push.capacity - 1u));
}
#endif
