/* The outline of a mesh: its borders, its creases, and where it turns away from the camera. */
#pragma once

#include "formats/mesh.h"
#include "preview/sketch.h"

/* Start from {0}. They hold for every mesh with the same triangles. */
typedef struct Edges {
    struct Edge *items;
    size_t count;
} Edges;

/* Vertices at one place count as one, since files split them along seams. */
Status edges_find(const Mesh *mesh, Edges *edges, Error *error);
void edges_free(Edges *edges);

/* `places` has each vertex as the camera sees it. The triangles may be wound either way. */
void edges_draw(const Edges *edges, const Place *places, Sketch *sketch, Light ink);
