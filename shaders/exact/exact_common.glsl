// GLSL's common functions.

// As IEEE 754's minimumNumber and maximumNumber: a NaN is ignored, and -0 is below +0.
float ls_math_min(const float a, const float b) {
    uint least = PICK(b < a, BITS(b), PICK(ls_math_isnan(a), BITS(b), BITS(a)));
    return REAL(PICK(a == b, BITS(a) | BITS(b), least));
}

float ls_math_max(const float a, const float b) {
    uint greatest = PICK(b > a, BITS(b), PICK(ls_math_isnan(a), BITS(b), BITS(a)));
    return REAL(PICK(a == b, BITS(a) & BITS(b), greatest));
}

float ls_math_clamp(const float x, const float low, const float high) {
    return ls_math_min(ls_math_max(x, low), high);
}

// The same three for limits that are neither NaN nor -0. As in any comparison, x is hidden.
float ls_math_min_plain(const float x, const float high) {
    return PICK(REAL(BITS(x) ^ ls_math_opaque) <= high, x, high);
}

float ls_math_max_plain(const float x, const float low) {
    return PICK(REAL(BITS(x) ^ ls_math_opaque) > low, x, low);
}

float ls_math_clamp_plain(const float x, const float low, const float high) {
    return ls_math_min_plain(ls_math_max_plain(x, low), high);
}

// Zeros and NaN are their own sign.
float ls_math_sign(const float x) {
    return PICK(MAGNITUDE(x) - 1u < EXPONENT_BITS, TIMES_SIGN_OF(1.0, x), x);
}

// The 1 is hidden too, or a driver would foresee step(x, x).
float ls_math_step(const float edge, const float x) {
    return PICK(x < edge, ZERO, REAL(BITS(1.0) ^ ls_math_opaque));
}

float ls_math_ceil(const float x) { return TIMES_SIGN_OF(abs(floor(-x)), x); }
float ls_math_trunc(const float x) { return TIMES_SIGN_OF(floor(abs(x)), x); }

// Halves go to the even neighbour.
float ls_math_round(const float x) {
    float whole = abs(x) + 8388608.0 - 8388608.0;
    return PICK(MAGNITUDE(x) < BITS(8388608.0), TIMES_SIGN_OF(whole, x), x);
}

// Always below 1, which the difference reaches for a tiny negative x.
float ls_math_fract(const float x) {
    uint bits = BITS(x - floor(x));
    return REAL(PICK(bits == BITS(1.0), BITS(1.0) - 1u, bits));
}

float ls_math_modf_fraction(const float x) {
    return TIMES_SIGN_OF(PICK(ls_math_isinf(x), ZERO, abs(x) - floor(abs(x))), x);
}

float ls_math_mod(const float x, const float y) { return x - y * floor(x / y); }
float ls_math_fma(const float a, const float b, const float c) { return a * b + c; }
float ls_math_mix(const float x, const float y, const float t) { return x * (1.0 - t) + y * t; }
float ls_math_radians(const float degrees) { return degrees * 0.0174532924; }
float ls_math_degrees(const float radians) { return radians * 57.2957802; }

float ls_math_smoothstep(const float low, const float high, const float x) {
    uint bits = BITS((x - low) / (high - low));
    float t = PICK(bits > EXPONENT_BITS, ZERO, REAL(min(bits, BITS(1.0)))); // negative or NaN
    return t * t * (3.0 - 2.0 * t);
}

// Neither zero, infinite nor NaN.
bool ls_math_is_normal(const float x) {
    return MAGNITUDE(x) - HIDDEN_BIT < EXPONENT_BITS - HIDDEN_BIT;
}

float ls_math_frexp_fraction(const float x) {
    return PICK(ls_math_is_normal(x), REAL(BITS(x) & ~EXPONENT_BITS | BITS(0.5)), x);
}

int ls_math_frexp_exponent(const float x) {
    return PICK(ls_math_is_normal(x), int(MAGNITUDE(x) >> 23) - 126, 0);
}

float ls_math_ldexp(const float x, const int exponent) {
    int field = clamp(int(MAGNITUDE(x) >> 23) + clamp(exponent, -255, 255), 0, 255);
    uint fraction = PICK(uint(field - 1) < 254u, BITS(x) & FRACTION_BITS, 0u);
    return PICK(ls_math_is_normal(x), REAL(SIGN_OF(x) | uint(field) << 23 | fraction), x);
}
