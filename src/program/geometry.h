/* Where a shape is, and how large, at one instant: the LS_GEOMETRY vectors of shaders/shared.h. */
#pragma once

#include "scene/scene.h"

/* A bit for each vector. */
typedef unsigned GeometryParts;

/* All that a shape has of itself; and with its velocity and spin, if the source inherits those. */
GeometryParts geometry_of_shape(void);
GeometryParts geometry_of_source(const Source *source);

/* Those that differ between the source's births. */
GeometryParts geometry_moving(const Source *source);

/* Each of `parts`, at its own place. `steps` counts from the start frame. */
void geometry_pack(const Scene *scene, const Shape *shape, GeometryParts parts, double steps,
                   uint32_t *words);

/* All that the shape has of itself, with a vector of four words for each part. */
void geometry_pack_vectors(const Shape *shape, const Moment *moment, uint32_t *words);

/* Three words for each of the moving parts, `stride` apart for up to VALUE_MOST_TIMES instants. */
void geometry_pack_births(const Scene *scene, const Source *source, const double *steps,
                          size_t count, size_t stride, uint32_t *words);
