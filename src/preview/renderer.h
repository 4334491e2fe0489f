/* From particles to a picture. Particles glow and hide nothing, and brightness follows the
 * logarithm of their density, so that a core does not burn out the wisps around it. */
#pragma once

#include "preview/sketch.h"

typedef enum Coloring {
    COLORING_AUTO, /* Cd if there is one, else speed if anything moves, else density */
    COLORING_CD,
    COLORING_SPEED,
    COLORING_DENSITY,
    COLORING_COUNT,
} Coloring;

extern const char *const COLORING_NAMES[COLORING_COUNT];

typedef struct RendererOptions {
    const Lens *lens;
    const Survey *survey;
    Coloring coloring;
    double exposure; /* in stops */
} RendererOptions;

/* What one picture shows. With `marks`, the particles are only a dim backdrop for those. */
typedef struct Shot {
    Frame *particles;
    Frame *marks; /* or null; P and Cd */
} Shot;

typedef struct Renderer Renderer;

Status renderer_create(const RendererOptions *options, Renderer **renderer, Error *error);

/* Accepts null. */
void renderer_destroy(Renderer *renderer);

/* Lets a frame count toward the exposure. Meter first, then draw, and nothing flickers. */
void renderer_meter(Renderer *renderer, const Frame *particles);

/* `sketch` may be null. */
Status renderer_draw(Renderer *renderer, const Shot *shot, Sketch *sketch, const Picture *picture,
                     Error *error);
