/* Images in linear light, and what a lens and a film do to them. */
#pragma once

#include "preview/picture.h"

/* Red, green and blue, then the amount of matter that gave them. */
typedef float Light __attribute__((vector_size(4 * sizeof(float))));

enum {
    LIGHT_DENSITY = 3
};

typedef struct Plane {
    int width, height;
    Light *cells;
} Plane;

Status plane_create(Plane *plane, int width, int height, Error *error);

/* Accepts a zeroed plane. */
void plane_free(Plane *plane);

static inline size_t plane_size(const Plane *plane) {
    return (size_t)plane->width * (size_t)plane->height;
}

static inline Light *plane_at(const Plane *plane, int x, int y) {
    return &plane->cells[(size_t)y * (size_t)plane->width + (size_t)x];
}

void plane_clear(const Plane *plane);

/* Shares `light` among the four cells around a place, given in cells from the top left corner.
 * Places outside the plane, and NaN, are dropped. */
void plane_splat(const Plane *plane, double x, double y, Light light);

/* Gaussian, with `sigma` in cells. `scratch` is at least as large as the plane. */
void plane_blur(const Plane *plane, float sigma, const Plane *scratch);

/* Spreads a little of each cell's light widely around it. */
Status plane_add_glow(const Plane *plane, const Plane *scratch, Error *error);

/* Tone-maps onto the background. The picture is of the plane's size. */
void plane_develop(const Plane *plane, const Picture *picture);

/* What plane_develop makes of no light. */
Pixel light_background(void);

/* From deep blue at 0, through violet and coral, to pale gold at 1. */
Light light_ramp(float position);
