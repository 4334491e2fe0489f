// Turns a window of a table's rows into bytes. The window's columns are gathered in the work buffer,
// hashed there, coded in place, and then interleaved. All passes are one shader, which a bake waits
// for.

layout(local_size_x = PARALLEL_GROUP) in;

layout(push_constant) uniform Push {
    PackPush push;
};

layout(binding = 0) restrict readonly buffer Slice {
    uint slice[];
};

// XXH3's secret comes first.
layout(binding = 1) restrict buffer Work {
    uint work[];
};

layout(binding = 2) restrict writeonly buffer Packed {
    uint packed_words[];
};

// Of 64-bit numbers, as a low and a high word.
uvec2 add(uvec2 a, uvec2 b) {
    uvec2 sum = a + b;
    return uvec2(sum.x, sum.y + uint(sum.x < a.x));
}

uvec2 pair_at(uint word) {
    return uvec2(work[word], work[word + 1u]);
}

uvec2 product_of_halves(uvec2 number) {
    uvec2 product;
    umulExtended(number.x, number.y, product.y, product.x);
    return product;
}

// What the 16 stripes of a block add to two of XXH3's eight accumulators; see base/hash.h.
void sum_block(uint item) {
    uint block = item / 4u, lanes = item % 4u * 4u;
    uvec2 even = uvec2(0u), odd = uvec2(0u);
    [[unroll]] for (uint stripe = 0u; stripe < 16u; stripe++) {
        uint at = push.from + block * 256u + stripe * 16u + lanes, key = stripe * 2u + lanes;
        uvec2 first = pair_at(at), second = pair_at(at + 2u);
        even = add(even, add(second, product_of_halves(first ^ pair_at(key))));
        odd = add(odd, add(first, product_of_halves(second ^ pair_at(key + 2u))));
    }
    uvec4 sums = uvec4(even, odd);
    for (uint i = 0u; i < 4u; i++)
        packed_words[push.to + 4u * item + i] = sums[i];
}

// Floats that are not negative order as their bits do.
uint code_of(uint bits) {
    uint code = 0u;
    for (uint step = 128u; step > 0u; step >>= 1)
        code += int(bits) >= int(work[push.from + code + step]) ? step : 0u;
    return int(bits) > 0x7F800000 ? work[push.from] : code;
}

uint interleave(uint word) {
    uint row = 4u * word / push.stride, place = 4u * word - row * push.stride, bytes = 0u;
    for (uint i = 0u; i < 4u; i++) {
        uvec2 origin = pair_at(push.from + 2u * place);
        uint source = work[origin.x + row * (origin.y >> 8)];
        bytes |= (source >> (origin.y & 31u) & 255u) << 8u * i;
        bool ends_row = ++place == push.stride;
        row += uint(ends_row);
        place = ends_row ? 0u : place;
    }
    return bytes;
}

void take(uint pass, uint item) {
    if (pass == PACK_GATHER)
        work[push.to + item] = slice[push.from + item];
    else if (pass == PACK_NUMBER)
        work[push.to + item] = push.from + item * push.stride;
    else if (pass == PACK_SUM)
        sum_block(item);
    else if (pass == PACK_CODE)
        work[push.to + item] = code_of(work[push.to + item]);
    else
        packed_words[push.to + item] = interleave(item);
}

void pack() {
    uint pass = VARYING(push.pass), items = PACK_ITEMS(pass);
    uint item = THIS_GROUP * PARALLEL_GROUP * items + gl_LocalInvocationID.x;
    for (uint i = 0u; i < items && item < push.count; i++, item += PARALLEL_GROUP)
        take(pass, item);
}
