/* A tree of boxes around triangles, four children to a node, split by the surface area heuristic.
 * It is built once for a topology and fitted to each sample. Its shape changes only the speed. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Triangles, whose vertices are vectors of four floats. */
typedef struct Triangles {
    const float *vertices;
    const uint32_t *corners;
    size_t count;
} Triangles;

typedef struct BoxTree {
    uint32_t *order; /* the triangles' numbers, leaf by leaf */
    uint32_t *links; /* of each node; a leaf's counts from the start of `order` */
    size_t node_count;
} BoxTree;

uint64_t box_tree_most_nodes(uint64_t triangles);

/* Replaces what `tree` holds. */
Status box_tree_build(const Triangles *triangles, BoxTree *tree, Error *error);
void box_tree_free(BoxTree *tree);

/* Fills the grid and the nodes of shaders/props/prop_layout.h, for triangles that lie among the
 * faces from `first_face` on. */
void box_tree_fit(const BoxTree *tree, const Triangles *triangles, uint32_t first_face,
                  uint32_t *words);
