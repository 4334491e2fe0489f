#version 450
#extension GL_EXT_shader_integer_mix : require
// What exact math relies on, over pseudo-random and special inputs. Each check sums a hash of its
// results, in the order of the table in src/sim/selftest.c.

layout(local_size_x = 64) in;
layout(push_constant) uniform Push { uint zero; };
layout(binding = 0) buffer Sums { uint sums[]; };

uint ls_opaque_zero() { return zero; }

uint scramble(uint h) {
    h = (h ^ h >> 16) * 0x85ebca6bu;
    h = (h ^ h >> 13) * 0xc2b2ae35u;
    return h ^ h >> 16;
}

void record(uint check, uvec4 results) {
    uint h = scramble(gl_GlobalInvocationID.x ^ results.x);
    atomicAdd(sums[check], scramble(scramble(scramble(h ^ results.y) ^ results.z) ^ results.w));
}

// Between 1/8 and 32, of either sign.
float ordinary(uint bits) { return uintBitsToFloat((bits & 0x83ffffffu) + 0x3e000000u); }

float special(uint index) {
    const uvec4 MAGNITUDES = uvec4(0u, 0x3f800000u, 0x7f800000u, 0x7fc00000u);
    return uintBitsToFloat(MAGNITUDES[index & 3u] | index >> 2 << 31);
}

// Casts without guards, on which the sweep would spend most of its time.
float ls_raw_real(const uint bits) { return uintBitsToFloat(bits); }
uint ls_raw_bits(const float x) { return floatBitsToUint(x); }

// Every significand, under an even and an odd exponent: 4096 of them in each of 4096 rows.
uvec4 sweep(uint row) {
    uint first = (95u + 2u * (row & 31u) << 23) + (row << 12) + zero;
    uvec3 hashes = uvec3(0u);
    for (uint i = 0u; i < 4096u; i++) {
        float x = ls_raw_real(first + i);
        float dividend = ls_raw_real(((first + i) * 0x9e3779b1u >> 9) + 0x3f800000u);
        uvec3 bits = uvec3(ls_raw_bits(sqrt(x)), ls_raw_bits(1.0 / x), ls_raw_bits(dividend / x));
        hashes = hashes * 33u + bits;
    }
    return uvec4(hashes, 0u);
}

// Each exponent and sign, with the significands next to a power of two.
uvec4 ends(uint row, uint any_bits) {
    float x = uintBitsToFloat((row >> 3 << 23) + (row & 7u) - 4u);
    vec2 quotients = vec2(uintBitsToFloat(any_bits), special(any_bits)) / x;
    return floatBitsToUint(vec4(quotients, 1.0 / x, inversesqrt(x)));
}

void main() {
    uint row = gl_GlobalInvocationID.x;
    uint u = scramble(row + 1u), v = scramble(u), w = scramble(v);
    float x = ordinary(u), y = ordinary(v), z = ordinary(w);
    record(0u, floatBitsToUint(vec4(x + y, x - z, x * y, floor(z))));
    record(1u, floatBitsToUint(vec4(x * y + z, x + 1e4 - 1e4, x * y * z, x * 3.0 * 0.1)));

    // Fused, these products would not overflow.
    float huge = x * 1e37;
    record(2u, floatBitsToUint(vec4(huge * 2.0 - huge, huge * 4.0 + y * 1e37, 0.0, 0.0)));

    // Products and differences on both sides of the least normal number, scaled back into view.
    float tiny = x * 1e-37, least = uintBitsToFloat(0x00800000u + (u & 3u));
    float nearly_one = uintBitsToFloat(0x3f800000u - (v & 7u));
    vec4 small = vec4(tiny * y * 0.1, tiny - z * 1e-37, least * nearly_one, least - 1.2e-38);
    record(3u, floatBitsToUint(small * 1e30));

    float p = special(row), q = special(row >> 3);
    record(4u, uvec4(floatBitsToUint(vec3(p - p + q, p * 0.0 - q, -min(p, q))),
                     uint(p < q) | uint(!(p >= q)) << 1 | uint(p != q) << 2));

    uvec2 wide;
    umulExtended(u, v, wide.x, wide.y);
    record(5u, uvec4(floatBitsToUint(vec2(float(u), float(int(v)))), int(x * 1e8), wide.x / w));
    record(6u, floatBitsToUint(vec4(x / y, p / q, sqrt(abs(z)), sqrt(p))));
    record(7u, sweep(row));
    record(8u, ends(row, w));
    record(9u, floatBitsToUint(vec4(pow(abs(x), y), sin(x * 300.0), fract(z), 0.0)));
}
