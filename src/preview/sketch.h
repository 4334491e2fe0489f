/* Lines and faint surfaces, as seen through a lens. Lines behind a surface are dimmed, not dropped.
 * Places are offsets along the camera's axes. */
#pragma once

#include "preview/camera.h"
#include "preview/light.h"

typedef struct Sketch Sketch;

/* Needs sketch_destroy even after a failure. */
Status sketch_create(const Lens *lens, Sketch **sketch, Error *error);

/* Accepts null. */
void sketch_destroy(Sketch *sketch);

const Lens *sketch_lens(const Sketch *sketch);

void sketch_clear(Sketch *sketch);

/* In any order. What is not finite is dropped. */
void sketch_triangle(Sketch *sketch, Place a, Place b, Place c, Light ink);
void sketch_line(Sketch *sketch, Place from, Place to, Light ink);

/* `across` and `along` are its radii. */
void sketch_ellipse(Sketch *sketch, Place center, Place across, Place along, Light ink);

/* The rim of a ball, as the camera sees it. */
void sketch_rim(Sketch *sketch, Place center, double radius, Light ink);

/* A cross whose arms are `size` times a usual length in the picture; a dot if that is 0. */
void sketch_mark(Sketch *sketch, Place place, double size, Light ink);

/* Adds it all to a plane of the lens's size. Fails if memory ran out on the way. */
Status sketch_shine(Sketch *sketch, const Plane *light, Error *error);
