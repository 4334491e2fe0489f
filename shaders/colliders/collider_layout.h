/* How the host lays colliders out for the shaders, in the common subset of C and GLSL. */
#ifndef LS_COLLIDER_LAYOUT_H
#define LS_COLLIDER_LAYOUT_H

/* A primitive is a collider that is not a mesh. These are its vectors in a moment; from the motion
 * to the spin they describe the whole step. */
#define LS_COLLIDER_CENTER 0 /* and bounce */
#define LS_COLLIDER_SHAPE 1  /* and friction */
#define LS_COLLIDER_MOTION 2 /* the center's velocity, and 1 / dt */
#define LS_COLLIDER_MIDDLE 3 /* of its bounds, and its traits */
#define LS_COLLIDER_REACH 4  /* half its bounds, or their normal; and the size of its coordinates */
#define LS_COLLIDER_SPIN 5   /* its angular velocity; only where some primitive has `rotate`... */
#define LS_COLLIDER_TURN 6   /* ...as is this quaternion */
#define LS_COLLIDER_VECTORS(turned) ((turned) ? 7U : 5U)

/* A mesh's vectors. The last two describe the whole step. */
#define LS_MESH_HEADER 0 /* the place of its pose, its traits, bounce and friction */
#define LS_MESH_MIDDLE 1 /* of its bounds; the first mesh has the size of the coordinates of all */
#define LS_MESH_REACH 2  /* half its bounds, and -1 if it is mirrored, else 1 */
#define LS_MESH_VECTORS 3U
#define LS_FIRST_MESH 128U /* a mesh's number among all colliders is this plus its own */

/* A collider's traits. Unless they say otherwise, all that is outside its bounds is free. */
#define LS_TRAIT_RANK 3U        /* a mask */
#define LS_TRAIT_SOLID 4U       /* a particle could pass through it, and come out free */
#define LS_TRAIT_FREE_WITHIN 8U /* its bounds are a box that is free */
#define LS_TRAIT_FREE_ABOVE 16U /* it is flat, and its bounds are a plane */
#define LS_TRAIT_SPHERES 32U    /* it meets particles at their radius */
#define LS_TRAIT_STICKS 64U
#define LS_TRAIT_PLACED 128U    /* see Prop */
#define LS_TRAIT_KIND 8U        /* a shift, to a byte */
#define LS_TRAIT_THICKNESS 0xFFFF0000U /* the upper half of a float */
#define LS_BOUNDS_PAD (1.0 / 1024.0) /* as a share of the coordinates' size */

/* Where colliders leave no room, the lower rank wins. */
#define LS_RANK_FIXED 0U  /* it never moves */
#define LS_RANK_PAUSED 1U /* not in this step */
#define LS_RANK_MOVING 2U
#define LS_RANK_CATCHES 3U /* a particle's path ends on it: it kills, or sticks */

/* The limits of the loops in shaders/colliders. */
#define LS_COLLISION_ROUNDS 8
#define LS_SETTLE_PUSHES 5
#define LS_SLIDE_TURNS 7
#define LS_WAIT_TURNS 6
#define LS_ESCAPE_PUSHES 9
#define LS_MESH_CONTACTS 16
#define LS_LIFT_TURNS 8
#define LS_CARRY_TURNS 12
#define LS_MESH_TURNS (LS_MESH_CONTACTS + LS_LIFT_TURNS + LS_CARRY_TURNS + 5)
#define LS_ADVANCE_TURNS 32 /* for one triangle */
#define LS_SUPPORT_TURNS 3
/* Enough for every try at every rank, where lavapipe's iterations allow it. */
#define LS_ESCAPE_TRIES(colliders) ((colliders) <= 48U ? 48U : (colliders) <= 80U ? 32U : 18U)

#endif
