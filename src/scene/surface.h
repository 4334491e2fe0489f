/* What a mesh is as a shape: how its triangles share the points, and whether it has an inside. */
#pragma once

#include "scene/scene.h"

static inline const float *surface_value(const MeshAttribute *attribute, size_t corner) {
    return attribute->values +
           (attribute->rows ? attribute->rows[corner] : corner) * attribute->components;
}

/* By a name such as "mask" or "Cd.r"; `values` is null if the mesh has none, or the name is null.
 * The channel is the first component of what surface_value gives. */
MeshAttribute surface_find_channel(const Mesh *mesh, const char *name);

/* Appends the names that would be found, with commas between. */
void surface_list_channels(const Mesh *mesh, Text *text);

/* A triangle's area when scaled, times its mean density if that has values. */
double surface_weight(const Mesh *mesh, const MeshAttribute *density, size_t triangle,
                      const double scale[3]);

/* closure.c. Corners at one position count as one vertex. */
typedef enum Closure {
    CLOSURE_OPEN,
    CLOSURE_CLOSED,   /* each edge has an even number of faces */
    CLOSURE_ORIENTED, /* and as many run along it one way as the other */
} Closure;

Closure closure_of(const Mesh *mesh);

/* Fails, naming an edge that keeps the mesh from being `wanted`, which it is not. */
Status closure_explain(const Mesh *mesh, Closure wanted, Error *error);

/* Of an oriented mesh. */
double closure_volume(const Mesh *mesh);
