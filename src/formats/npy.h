/* A plain numpy array of floats or integers, in a file that is in memory. */
#pragma once

#include "formats/scalar.h"

typedef struct NpyArray {
    Scalar scalar;
    size_t dimensions;
    uint64_t sizes[4], strides[4]; /* strides are in bytes */
    const char *data;              /* all of it is there */
} NpyArray;

/* From the start of a file. */
bool npy_has_grid_shape(const char *bytes, size_t size);

Status npy_parse_array(const char *bytes, size_t size, NpyArray *array, Error *error);
