/* Colliders and shapes that a few numbers describe, drawn about the origin of their own space. */
#pragma once

#include "preview/sketch.h"
#include "scene/scene.h"

/* `space` takes the thing's own places to the camera's, and neither shears nor stretches. */
typedef struct Pen {
    Sketch *sketch;
    Space space;
    Light ink;
} Pen;

/* Not for a mesh. */
void solid_draw_collider(const Pen *pen, const Collider *collider, const Moment *moment);

/* Not for a point, a mesh, a volume or an image. */
void solid_draw_shape(const Pen *pen, const Shape *shape, const Moment *moment);
