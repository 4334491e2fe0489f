// Numbers that are each the sum of two floats, and so have about 48 bits, three at a time.
//
// The rounding error of a float sum or product is itself a float, and can be found with a few more
// operations. None is a fused multiply-add, which some devices lack. `precise` keeps a driver from
// simplifying them away in fast math.

struct LsPair {
    vec3 high, low;
};

#define LS_PAIR(particle, field) LsPair(particle.field, particle.field##_low)
#define LS_SET_PAIR(particle, field, value)                                                        \
    {                                                                                              \
        LsPair ls_set = value;                                                                     \
        particle.field = ls_set.high;                                                              \
        particle.field##_low = ls_set.low;                                                         \
    }

LsPair ls_pair(vec3 value) {
    return LsPair(value, vec3(0.0));
}

// One number, in all three places.
LsPair ls_pair(vec2 number) {
    return LsPair(number.xxx, number.yyy);
}

LsPair ls_negated(LsPair a) {
    return LsPair(-a.high, -a.low);
}

// The same sum, with `high` its nearest float. Exact where `small` is the smaller.
LsPair ls_tidy(vec3 large, vec3 small) {
    precise vec3 high = large + small, low = small - (high - large);
    return LsPair(high, low);
}

LsPair ls_sum(LsPair a, LsPair b) {
    precise vec3 sum = a.high + b.high, taken = sum - a.high;
    precise vec3 error = ((a.high - (sum - taken)) + (b.high - taken)) + (a.low + b.low);
    return ls_tidy(sum, error);
}

// Quicker, and good to the rounding of `change` itself.
LsPair ls_nudged(LsPair a, vec3 change) {
    precise vec3 small = change + a.low;
    return ls_tidy(a.high, small);
}

// a - b, as a float.
vec3 ls_difference(LsPair a, LsPair b) {
    precise vec3 difference = (a.high - b.high) + (a.low - b.low);
    return difference;
}

// The upper 12 bits of each significand. Products of such halves are exact.
vec3 ls_raw_upper_half(vec3 value) {
    return uintBitsToFloat(floatBitsToUint(value) & 0xFFFFF000u);
}

// Its low part may be too large to be kept, but not to be added.
LsPair ls_untidy_product(LsPair a, LsPair b) {
    vec3 a_upper = ls_raw_upper_half(a.high), b_upper = ls_raw_upper_half(b.high);
    precise vec3 a_lower = a.high - a_upper, b_lower = b.high - b_upper, product = a.high * b.high;
    precise vec3 error = (a_upper * b_upper - product) + a_upper * b_lower + a_lower * b_upper +
                         a_lower * b_lower + (a.high * b.low + a.low * b.high);
    return LsPair(product, error);
}

LsPair ls_product(LsPair a, LsPair b) {
    LsPair product = ls_untidy_product(a, b);
    return ls_tidy(product.high, product.low);
}

// In all three places.
LsPair ls_square_length(LsPair a) {
    LsPair squares = ls_product(a, a);
    LsPair two = ls_sum(LsPair(squares.high.xxx, squares.low.xxx), LsPair(squares.high.yyy, squares.low.yyy));
    return ls_sum(two, LsPair(squares.high.zzz, squares.low.zzz));
}

// One step of Newton's method, with its second-order term, from the float's result.
LsPair ls_inverse_root(LsPair a) {
    vec3 guess = inversesqrt(a.high);
    LsPair nearly_one = ls_product(ls_product(a, ls_pair(guess)), ls_pair(guess));
    vec3 miss = ls_difference(ls_pair(vec3(1.0)), nearly_one);
    return ls_tidy(guess, guess * (miss * (0.5 + 0.375 * miss)));
}
