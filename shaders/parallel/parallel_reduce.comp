// Folds a slice's column into a result. Only integer minima reach it, so the order in
// which invocations arrive cannot matter.

layout(local_size_x = PARALLEL_GROUP) in;

layout(push_constant) uniform Push {
    ReducePush push;
};

layout(binding = 0) restrict readonly buffer Slice {
    uint slice[];
};

layout(binding = 1) coherent buffer Result {
    uint result[REDUCE_WORDS];
};

const uint GROUP_ROWS = PARALLEL_GROUP * REDUCE_ROWS;
const uint STRIDE = PARALLEL_GROUP * COMPONENTS; // neighbouring invocations read neighbouring rows

uint first_word() {
    return push.first + (THIS_GROUP * GROUP_ROWS + gl_LocalInvocationID.x) * COMPONENTS;
}

uint end_word() {
    return push.first + min((THIS_GROUP + 1u) * GROUP_ROWS, push.rows) * COMPONENTS;
}

uvec4 load(uint at) {
    return uvec4(slice[at], COMPONENTS > 1 ? slice[at + 1u] : 0u,
                 COMPONENTS > 2 ? slice[at + 2u] : 0u, COMPONENTS > 3 ? slice[at + 3u] : 0u);
}

// Floats become integers of the same order. Upper bounds are complemented, so that all are minima.
void bounds() {
    uvec4 lower = uvec4(~0u), upper = uvec4(~0u);
    for (uint at = first_word(), end = end_word(); at < end; at += STRIDE) {
        uvec4 bits = load(at);
        uvec4 ordered = bits ^ (uvec4(ivec4(bits) >> 31) | 0x80000000u);
        lower = min(lower, ordered);
        upper = min(upper, ~ordered);
    }
    for (int i = 0; i < COMPONENTS; i++) {
        if (lower[i] < result[i])
            atomicMin(result[i], lower[i]);
        if (upper[i] < result[4 + i])
            atomicMin(result[4 + i], upper[i]);
    }
}
