/* Colour as whole numbers. Only + - * / are used, so every machine gives the same bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* From an encoded value in [0, 1] to linear light. */
double srgb_decode(double encoded);

/* The linear value of each 8-bit code. */
const float *srgb_levels(void);

/* Writes the nearest 8-bit codes of `rows` linear RGB triples, `stride` bytes apart. Values are
 * clamped to [0, 1]. */
void srgb_encode(const void *colors, size_t rows, char *out, size_t stride);

/* Decodes in place. Values above 1 follow the same curve. */
void srgb_decode_floats(float *values, size_t count);

/* Gives values that were decoded from whole numbers up to `white` as fractions of that, in place.
 * False if memory runs out. */
bool srgb_undo_decoding(float *values, size_t count, uint32_t white);
