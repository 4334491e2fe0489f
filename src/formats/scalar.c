#include "formats/scalar.h"

#include <math.h>
#include <string.h>

Scalar scalar_of_attribute(AttributeType type) {
    ScalarKind kind = type == ATTRIBUTE_INT    ? SCALAR_SIGNED
                      : type == ATTRIBUTE_UINT ? SCALAR_UNSIGNED
                                               : SCALAR_FLOAT;
    return (Scalar){kind, (unsigned)attribute_component_bytes(type), false};
}

static uint64_t read_bits(Scalar scalar, const char *bytes) {
    uint64_t bits = (unsigned char)bytes[0];
    if (scalar.bytes == 8)
        memcpy(&bits, bytes, 8);
    else if (scalar.bytes == 4)
        memcpy(&bits, bytes, 4);
    else if (scalar.bytes == 2)
        memcpy(&bits, bytes, 2);
    return scalar.big_endian ? __builtin_bswap64(bits) >> (64 - 8 * scalar.bytes) : bits;
}

static double widen_half(unsigned bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                                 : (double)(fraction + (exponent > 0 ? 1024 : 0)) *
                                       (1U << (exponent + !exponent)) * 0x1p-25;
    return bits >> 15 ? -size : size;
}

double scalar_read(Scalar scalar, const char *bytes) {
    uint64_t bits = read_bits(scalar, bytes), sign = (uint64_t)1 << (8 * scalar.bytes - 1);
    if (scalar.kind == SCALAR_UNSIGNED)
        return (double)bits;
    if (scalar.kind == SCALAR_SIGNED)
        return (double)(int64_t)((bits ^ sign) - sign);
    if (scalar.bytes == 2)
        return widen_half((unsigned)bits);
    float single;
    double full;
    memcpy(&single, &bits, sizeof single);
    memcpy(&full, &bits, sizeof full);
    return scalar.bytes == sizeof single ? single : full;
}
