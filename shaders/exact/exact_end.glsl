// The compiler drops functions that nothing calls, so this calls each one that the rewrite may need.
// It never runs: the rewrite removes the call, and then every function that is still not called.
#define CALL_GEOMETRY(v, size)                                                                     \
    ls_math_length##size(v), ls_math_distance##size(v, v), ls_math_normalize##size(v),             \
    ls_math_reflect##size(v, v), ls_math_faceforward##size(v, v, v), ls_math_divide##size(v, v),       \
    ls_math_refract##size(v, v, x)

uint ls_math_keep() {
    const float x = 1.0;
    const uint u = 1u;
    const int i = 1;
    ls_math_float_to_bits(x), ls_math_bits_to_float(u), ls_math_isnan(x), ls_math_isinf(x);
    ls_math_int_to_float(i), ls_math_uint_to_float(u);
    ls_math_float_to_int(x), ls_math_float_to_uint(x);
    ls_math_uint_divide(u, u), ls_math_uint_modulo(u, u), ls_math_uint_clamp(u, u, u);
    ls_math_int_divide(i, i), ls_math_int_modulo(i, i), ls_math_int_clamp(i, i, i);
    ls_math_field_insert(u, u, u, u), ls_math_uint_field(u, u, u), ls_math_int_field(u, u, u);
    ls_math_pack_unorm_bytes(vec4(x)), ls_math_unpack_unorm_bytes(u);
    ls_math_pack_snorm_bytes(vec4(x)), ls_math_unpack_snorm_bytes(u);
    ls_math_pack_unorm_shorts(vec2(x)), ls_math_unpack_unorm_shorts(u);
    ls_math_pack_snorm_shorts(vec2(x)), ls_math_unpack_snorm_shorts(u);
    ls_math_pack_halves(vec2(x)), ls_math_unpack_halves(u);

    ls_math_reciprocal(x), ls_math_sqrt(x), ls_math_inversesqrt(x), ls_math_multiply(x, x);

    ls_math_min(x, x), ls_math_max(x, x), ls_math_clamp(x, x, x), ls_math_sign(x);
    ls_math_min_plain(x, x), ls_math_max_plain(x, x), ls_math_clamp_plain(x, x, x);
    ls_math_step(x, x), ls_math_smoothstep(x, x, x), ls_math_mix(x, x, x), ls_math_fma(x, x, x);
    ls_math_ceil(x), ls_math_trunc(x), ls_math_round(x), ls_math_fract(x), ls_math_mod(x, x);
    ls_math_modf_fraction(x), ls_math_frexp_fraction(x), ls_math_frexp_exponent(x);
    ls_math_ldexp(x, i), ls_math_radians(x), ls_math_degrees(x);

    ls_math_exp2(x), ls_math_exp(x), ls_math_log2(x), ls_math_log(x), ls_math_pow(x, x, x);
    ls_math_sinh(x), ls_math_cosh(x), ls_math_tanh(x);
    ls_math_asinh(x), ls_math_acosh(x), ls_math_atanh(x);

    ls_math_sin(x), ls_math_cos(x), ls_math_tan(x);
    ls_math_asin(x), ls_math_acos(x), ls_math_atan(x), ls_math_atan2(x, x);

    CALL_GEOMETRY(x, 1), CALL_GEOMETRY(vec2(x), 2);
    CALL_GEOMETRY(vec3(x), 3), CALL_GEOMETRY(vec4(x), 4), ls_math_cross(vec3(x), vec3(x));
    ls_math_determinant2(mat2(x)), ls_math_determinant3(mat3(x)), ls_math_determinant4(mat4(x));
    ls_math_inverse2(mat2(x)), ls_math_inverse3(mat3(x)), ls_math_inverse4(mat4(x));
    return ls_opaque_zero();
}

uint ls_math_kept = ls_math_keep();

#undef CALL_GEOMETRY
#undef DIVISION
#undef DIVISION_FUSED
#undef DIVISION_NATIVE
#undef RARELY
#undef BITS
#undef REAL
#undef PICK
#undef SIGN_BIT
#undef EXPONENT_BITS
#undef FRACTION_BITS
#undef HIDDEN_BIT
#undef NAN_BITS
#undef ZERO
#undef MAGNITUDE
#undef SIGN_OF
#undef TIMES_SIGN_OF
#undef UPPER_HALF
#undef ROUNDER
