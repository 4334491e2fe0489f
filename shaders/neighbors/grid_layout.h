/* What the host and the shaders of the grid must agree on, in the common subset of C and GLSL. */
#ifndef LS_GRID_LAYOUT_H
#define LS_GRID_LAYOUT_H

/* The grid is a header vector with these words, and then each point's position and row. */
#define LS_GRID_RADIUS 0U
#define LS_GRID_DENSITY 1U /* cells in a unit of length */
#define LS_GRID_BITS 2U    /* of a bucket's number */
#define LS_GRID_LARGEST 3U /* of the grains' radii */

/* A search tests this many points in a turn, and so reads a few beyond the last. */
#define LS_GRID_UNROLL 4U
#define LS_GRID_EXTRA_POINTS (1U + LS_GRID_UNROLL)

/* There are more buckets than rows, and at least 2 to this power. */
#define LS_LEAST_BUCKET_BITS 6U

/* Grains this far apart, as a share of their radii's sum, can still hold each other. */
#define LS_COHESION_RANGE 0.1

/* The phases of the grid's shader, in order. */
#define LS_GRID_MEASURE 0U
#define LS_GRID_KEYS 1U
#define LS_GRID_GATHER 2U
#define LS_GRID_TABLE 3U

#endif
