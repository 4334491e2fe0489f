// The exact math library. The files that src/spirv/library.c lists are put in front of every exact
// shader, and the rewrite turns inexact instructions into calls of these functions.
//
// Rules for code here, whose bits users' goldens pin for good:
// - Float add, subtract and multiply are never fused or reordered, and flush subnormals to zero.
// - Division, square root and the other inexact built-ins become calls into this library.
// - Nothing else is guarded: shifts, conversions, min and max must be given tame operands.
// - Drivers mishandle a zero that they can see, so a zero result is ZERO, not 0.0. So is what a sum
//   is compared with: they turn a + b < 0.0 into a < -b, which differs if the sum is flushed.
// - A NaN's sign and payload differ between devices, and must not reach a result that is a number.
// - No loops, which would spend lavapipe's budget of iterations. Parameters are const, which
//   passes them by value.
// - In a function named ls_native_*, nothing is rewritten: / and fma are the device's own.

#extension GL_EXT_control_flow_attributes : enable
#extension GL_EXT_shader_integer_mix : enable

uint ls_opaque_zero();

// The rewrite sets this to ls_opaque_zero() before anything else runs.
uint ls_math_opaque;

#define BITS(x) floatBitsToUint(x)
#define REAL(x) uintBitsToFloat(x)
#define PICK(condition, yes, no) mix(no, yes, condition) // ?: without a branch
#define RARELY [[dont_flatten]]

#define SIGN_BIT 0x80000000u
#define EXPONENT_BITS 0x7f800000u // also those of infinity
#define FRACTION_BITS 0x007fffffu
#define HIDDEN_BIT 0x00800000u // also those of the least normal number
#define NAN_BITS 0x7fc00000u

#define ZERO REAL(ls_math_opaque)
#define MAGNITUDE(x) (BITS(x) & ~SIGN_BIT)
#define SIGN_OF(x) (BITS(x) & SIGN_BIT)
#define TIMES_SIGN_OF(value, x) REAL(BITS(value) ^ SIGN_OF(x))

// The upper 12 bits of a significand. The product of two such halves is exact.
#define UPPER_HALF(x) REAL(BITS(x) & 0xfffff000u)

// Added to a float below 2^22, this rounds it to a whole number held in the sum's lowest bits.
#define ROUNDER 12582912.0

uint ls_math_upper_product(const uint a, const uint b) {
    uint upper, lower;
    umulExtended(a, b, upper, lower);
    return upper;
}

int ls_math_upper_signed_product(const int a, const int b) {
    int upper, lower;
    imulExtended(a, b, upper, lower);
    return upper;
}

// The compiler folds built-ins of constants with the host's libm, or with multiply-adds that the
// host may fuse. A comma expression is never a constant, so these stand-ins run on the device.
#define ls_exact_sin(x) sin((0, x))
#define ls_exact_cos(x) cos((0, x))
#define ls_exact_tan(x) tan((0, x))
#define ls_exact_asin(x) asin((0, x))
#define ls_exact_acos(x) acos((0, x))
#define ls_exact_sinh(x) sinh((0, x))
#define ls_exact_cosh(x) cosh((0, x))
#define ls_exact_tanh(x) tanh((0, x))
#define ls_exact_asinh(x) asinh((0, x))
#define ls_exact_acosh(x) acosh((0, x))
#define ls_exact_atanh(x) atanh((0, x))
#define ls_exact_pow(x, y) pow((0, x), y)
#define ls_exact_exp(x) exp((0, x))
#define ls_exact_log(x) log((0, x))
#define ls_exact_exp2(x) exp2((0, x))
#define ls_exact_log2(x) log2((0, x))
#define ls_exact_dot(x, y) dot((0, x), y)
#define ls_exact_cross(x, y) cross((0, x), y)
#define ls_exact_length(x) length((0, x))
#define ls_exact_distance(x, y) distance((0, x), y)
#define ls_exact_normalize(x) normalize((0, x))
#define ls_exact_reflect(i, n) reflect((0, i), n)
#define ls_exact_refract(i, n, eta) refract((0, i), n, eta)
#define ls_exact_faceforward(n, i, reference) faceforward((0, n), i, reference)

// A macro cannot take either one argument or two.
#define ATAN_STAND_INS(Type)                                                                       \
    Type ls_exact_atan(const Type x) { return atan(x); }                                           \
    Type ls_exact_atan(const Type y, const Type x) { return atan(y, x); }
ATAN_STAND_INS(float)
ATAN_STAND_INS(vec2)
ATAN_STAND_INS(vec3)
ATAN_STAND_INS(vec4)
#undef ATAN_STAND_INS
