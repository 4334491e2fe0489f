/* The strokes of the printable ASCII characters. */
#pragma once

#include <stddef.h>

/* A glyph is 6 units wide and 10 high, y up; a tail goes 3 below. A stroke with a sweep is an arc
 * of the ellipse at (x, y) with radii (u, v), in degrees. One without is a line from (x, y) to
 * (u, v). */
typedef struct Stroke {
    char glyph;
    float x, y, u, v, start, sweep;
} Stroke;

/* An empty box, which stands for any other character. */
#define GLYPH_UNKNOWN '\x7f'

/* Those of one glyph lie together. A space has none. */
const Stroke *glyph_strokes(char glyph, size_t *count);
