/* How one sample of a volume or an image is laid out, in the common subset of C and GLSL. It lies
 * among ls_vertices, and places in it count from its first vector.
 *
 * A volume that is sampled is a tree. The root is a table of links to nodes, each 128 voxels wide.
 * It has one more entry along each axis, for all that lies outside. A node is 16^3 links to leaves,
 * and a leaf is 8^3 values. X changes fastest in all three. A link is a word's place, doubled; plus
 * LS_LINK_VARIES, unless the node or leaf is the same throughout and has only one entry.
 *
 * An image that is sampled is its texels, from the bottom row up.
 *
 * One that points are drawn from has shares instead: for each item, the share of the points that
 * come before it, out of 2^32. A volume has 512 for each leaf, and then a cell for each leaf and
 * each tile: its corner and its share. An image has one for each row, then one for each texel within
 * its row, and then perhaps three floats of colour for each texel; it counts as one cell, or none
 * if it is empty. */
#ifndef LS_VOXEL_LAYOUT_H
#define LS_VOXEL_LAYOUT_H

#define LS_VOXELS_ROOT 0U   /* its nodes along each axis, or the counts of cells and leaves; flags */
#define LS_VOXELS_MAP 1U    /* three rows, from the file's space to voxels, or back for shares */
#define LS_VOXELS_LOW 4U    /* the first voxel of the box of those that are active */
#define LS_VOXELS_SIZE 5U   /* of that box */
#define LS_VOXELS_SHIFTS 6U /* three: what to add to a position to find each component */
#define LS_VOXELS_DATA 9U

#define LS_VOXELS_SCALAR 1U  /* a value is one float, not four */
#define LS_VOXELS_BYTES 2U   /* a value is four bytes */
#define LS_VOXELS_SHIFTED 4U /* some shift is not zero */
#define LS_VOXELS_BOXED 8U   /* it fills its box to the faces, and ends there */

#define LS_LINK_VARIES 1U
#define LS_LEAF_VOXELS 512U
#define LS_CELL_SIDE 7U /* these bits of a cell's X and Y are the logarithm of its side, in octal */

/* The pose of a volume or an image. */
#define LS_VOXEL_POSE_SAMPLES 0U /* where each is, the second's share, and its gain in half a step */
#define LS_VOXEL_POSE_MAP 1U     /* three rows, from the scene to the file's space */
#define LS_VOXEL_POSE_TURN 4U    /* three columns, which take its vectors to the scene */
#define LS_VOXEL_POSE_VECTORS 7U

#endif
