/* How the host lays props out for the shaders, in the common subset of C and GLSL. Places are
 * counted in vectors of four words.
 *
 *     ls_vertices   for each vertex, its position
 *     ls_faces      for each triangle, its three vertices; in the file's order, and then, with that
 *                   number in the fourth word, in the order of the tree
 *     ls_nodes      the tree's grid, and then its nodes, four siblings at a time */
#ifndef LS_PROP_LAYOUT_H
#define LS_PROP_LAYOUT_H

/* A still surface whose triangles share few vertices is laid out loose, so that no one binding has
 * more than 36 bytes of a triangle. Its vertices are the first two corners of each triangle in
 * turn. A face is the position of the third corner, and the triangle's number with this bit. */
#define LS_FACE_LOOSE 0x80000000U

/* A prop's vectors in a moment. It lies between two samples, which may be the same. */
#define LS_POSE_VERTICES                                                                           \
    0                   /* where those of each sample are, the second's share, and the topology */
#define LS_POSE_FACES 1 /* where they are, how many, and where the nodes of each sample are */
#define LS_POSE_AXES 2  /* three, scaled; their fourth words are the center */
#define LS_POSE_VECTORS 5
#define LS_POSE_HELD 5U /* only a shape has it: the next sample has another topology */

/* After a sample's vertices come its planes, which only some props have. A plane that is not there
 * has the place 0. */
#define LS_PLANE_SHARES 0    /* a word a triangle: the share of the points before it, out of 2^32 */
#define LS_PLANE_DENSITIES 1 /* a vector a triangle, scaled so that the greatest is 1 */
#define LS_PLANE_BOUNDS 2    /* two corners */
#define LS_PLANE_REST 3      /* the vertices of the topology's first sample */
#define LS_PLANE_COLORS 4    /* these four have a vector for each corner of each triangle */
#define LS_PLANE_NORMALS 5
#define LS_PLANE_UVS 6
#define LS_PLANE_VELOCITIES 7
#define LS_PLANE_NEIGHBORS 8 /* of a curve: for each line, the points before and after it */
#define LS_PLANES 9

/* Rejection gives up after so many. */
#define LS_FILL_TRIES 1024U

/* A tree's boxes are measured in the cells of a grid. Each of a node's first three words has the
 * middle of its box along one axis, and above that half its size. The fourth is its link: where its
 * children are among the nodes, or for a leaf, where its triangles are among the faces. */
#define LS_NODES_GRID 0    /* its corner, and the size of a cell */
#define LS_NODES_INVERSE 1 /* of that size */
#define LS_NODES_ROOT 2U
#define LS_BOX_BITS 16
#define LS_LINK_LEAF 0x80000000U
#define LS_LINK_COUNT 28U /* a shift, to three bits */
#define LS_LINK_PLACE 0x0FFFFFFFU
#define LS_BOX_LEVELS 16

#endif
