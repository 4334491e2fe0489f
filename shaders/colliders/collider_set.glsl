// Sets of colliders, with a bit for each. Most scenes need only one word.

#if LS_COLLIDER_ROOM <= 32

#define LsSet uint

LsSet ls_set_of(uint number) {
    return 1u << number;
}

// A shift by all 32 bits is undefined, so it takes two.
LsSet ls_set_below(uint count) {
    return ((1u << (count >> 1)) << (count - (count >> 1))) - 1u;
}

uint ls_remove_lowest(inout LsSet set) {
    uint lowest = uint(findLSB(set | 0x80000000u));
    set &= set - 1u;
    return lowest;
}

#else

#define LsSet uvec4

LsSet ls_set_of(uint number) {
    return uvec4(equal(uvec4(number >> 5), uvec4(0u, 1u, 2u, 3u))) << (number & 31u);
}

LsSet ls_set_below(uint count) {
    uvec4 bits = uvec4(clamp(int(count) - ivec4(0, 32, 64, 96), 0, 32));
    return ((uvec4(1u) << (bits >> 1)) << (bits - (bits >> 1))) - 1u;
}

uint ls_remove_lowest(inout LsSet set) {
    uint word = set.x != 0u ? 0u : set.y != 0u ? 1u : set.z != 0u ? 2u : 3u;
    uint bits = set.x != 0u ? set.x : set.y != 0u ? set.y : set.z != 0u ? set.z : set.w;
    set &= set - uvec4(equal(uvec4(word), uvec4(0u, 1u, 2u, 3u)));
    return 32u * word + uint(findLSB(bits | 0x80000000u));
}

#endif
