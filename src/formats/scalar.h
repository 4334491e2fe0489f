/* The number types that files store. */
#pragma once

#include "frame/frame.h"

typedef enum ScalarKind {
    SCALAR_FLOAT = 'f',
    SCALAR_SIGNED = 'i',
    SCALAR_UNSIGNED = 'u',
} ScalarKind;

typedef struct Scalar {
    ScalarKind kind;
    unsigned bytes; /* 1, 2, 4 or 8; a float has 2 or more */
    bool big_endian;
} Scalar;

#define SCALAR_DOUBLE ((Scalar){SCALAR_FLOAT, sizeof(double), false})

/* One component of an attribute, as it is in memory. */
Scalar scalar_of_attribute(AttributeType type);

double scalar_read(Scalar scalar, const char *bytes);
