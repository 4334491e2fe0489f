// Each row's list of its nearest neighbours: their number, and then their rows, padded with LS_NONE.

const uint LS_LIST_VECTORS = LS_LIST_LENGTH / 4u + 1u;

uint ls_list_word(uint row, uint word) {
    return ls_lists(row * LS_LIST_VECTORS + (word >> 2))[word & 3u];
}

#if LS_MAKES_LISTS
#if LS_LIST_LENGTH <= LS_LONGEST_UNROLLED_LIST
#define LS_ALONG_LIST(k) [[unroll]] for (uint k = 0u; k < LS_LIST_LENGTH; k++)
#else
#define LS_ALONG_LIST(k) for (uint k = 0u; k < LS_LIST_LENGTH; k++)
#endif

// The bits of a squared distance, which order as it does, and a row.
uvec2 ls_nearest[LS_LIST_LENGTH];

uvec2 ls_entry(vec3 offset, uint row) {
    return uvec2(ls_raw_bits(dot(offset, offset)), row);
}

bool ls_is_nearer(uvec2 a, uvec2 b) {
    return a.x < b.x + uint(a.y < b.y);
}

const uvec2 LS_NO_ENTRY = uvec2(0x7FFFFFFFu, LS_NONE);

void ls_insert(uvec2 entry) {
    LS_ALONG_LIST(k) {
        uvec2 other = ls_nearest[k];
        bvec2 nearer = bvec2(ls_is_nearer(entry, other));
        ls_nearest[k] = mix(other, entry, nearer);
        entry = mix(entry, other, nearer);
    }
}

void ls_store_list(uint row) {
    uint count = 0u;
    LS_ALONG_LIST(k) count += uint(ls_nearest[k].y != LS_NONE);
    uvec4 words = uvec4(count);
    LS_ALONG_LIST(k) {
        words = uvec4(words.yzw, ls_nearest[k].y);
        if ((k & 3u) == 2u)
            ls_lists[row * LS_LIST_VECTORS + (k >> 2)] = words;
    }
    const uint LEFT = LS_LIST_LENGTH + 1u & 3u;
    if (LEFT > 0u)
        ls_lists[(row + 1u) * LS_LIST_VECTORS - 1u] = LEFT == 1u ? words.wwww : LEFT == 2u ? words.zwww : words.yzww;
}

void ls_list_neighbors(inout LsParticle particle, uint at) {
    uint own = ls_push.slice_row + ls_row_of(0);
    if (!ls_has_row(0))
        return;
    LS_ALONG_LIST(k) {
        uint row = ls_search_is_new() ? LS_NONE : ls_list_word(own, 1u + k);
        ls_nearest[k] = LS_NO_ENTRY;
        if (row != LS_NONE)
            ls_nearest[k] = ls_entry(ls_published(row).P - particle.P, row);
    }
    LS_FOR_EACH_MET(row, particle, particle.P) {
        uvec2 entry = ls_entry(ls_met_P - particle.P, row);
        if (ls_is_nearer(entry, ls_nearest[LS_LIST_LENGTH - 1u]))
            ls_insert(entry);
    }
    ls_store_list(own);
}
#endif
