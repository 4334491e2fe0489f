/* What the host and the shaders must agree on, in the common subset of C and GLSL. */
#ifndef LS_SHARED_H
#define LS_SHARED_H

#ifdef __STDC__
#include <stdint.h>
#define LS_FUNCTION static inline
#else
#define uint32_t uint
#define int32_t int
#define LS_FUNCTION
#endif

/* Where constants alone decide a branch or a loop, lavapipe may compile the shader anew around
 * their values for every dispatch, which is slow, leaks, and would let it fold what exact math
 * hides. Adding the group's y, which is always zero, keeps a word from looking constant. */
#define LS_VARYING(words) ((words) + gl_WorkGroupID.y)

/* Where the shader finds attractors. Only the speed depends on it. */
#define LS_STORE_UNIFORM 0
#define LS_STORE_STORAGE 1
#define LS_STORE_SHARED 2
#define LS_STORE_PRIVATE 3 /* a few, in registers */
#define LS_STORE_IS_UNIFORM(store) ((store) == LS_STORE_UNIFORM || (store) == LS_STORE_PRIVATE)

/* The status buffer. Every word starts as LS_NONE and is only lowered, so order cannot matter. */
#define LS_NONE 0xFFFFFFFFU
#define LS_STATUS_FOREIGN_READ 0
#define LS_STATUS_FOREIGN_WRITE 1 /* the site */
#define LS_STATUS_LOOPS_SPENT 2
#define LS_STATUS_UNFINISHED 3 /* the pass must be dispatched again */
#define LS_STATUS_WORST 4      /* these two are complemented; see adaptive.glsl */
#define LS_STATUS_FASTEST 5
#define LS_STATUS_INTOLERABLE 6 /* the least id whose step could not reach the tolerance */
#define LS_STATUS_CROWDED                                                                          \
    7 /* where the radius of a grid with a very full cell is in the constants */
#define LS_STATUS_SQUEEZED 8   /* the least id of a grain that was pressed far into another */
#define LS_STATUS_NOT_FINITE 9 /* for each column, the least id */
#define LS_STATUS_WORDS (LS_STATUS_NOT_FINITE + 128)

/* A step looks at the scene's values at up to three moments: its start, middle and end. */
#define LS_START 0
#define LS_MIDDLE 1
#define LS_END 2
#define LS_WITHIN 3 /* the adaptive integrator's own instant, by a parabola through those */

/* At the pieces of one step, after which the adaptive integrator gives up. */
#define LS_MOST_ATTEMPTS 65536U

/* A frame's diagnostics: the largest exponent of each kind of term, and then each one's sum, in
 * limbs from the lowest up. A limb's sum has two words. */
#define LS_TERMS 8U
#define LS_LIMBS 3U
#define LS_LIMB_BITS 18
#define LS_SUMS_EXPONENTS 0U
#define LS_SUMS_LIMBS LS_TERMS
#define LS_SUMS_WORDS (LS_SUMS_LIMBS + 2U * LS_TERMS * LS_LIMBS)
#define LS_NOT_A_SUM 1000U /* the exponent where a term is not finite */

/* The step constants of one moment, in vectors of four words. Forces, colliders and uniforms
 * follow. */
#define LS_CONSTANT_HEADER 0  /* rows, max_speed, colliders that are not meshes */
#define LS_CONSTANT_FIELD 1   /* strength, exponent of r2, softening^2 + 1e-9, max_radius^2 */
#define LS_CONSTANT_AIR 2     /* velocity, drag per second */
#define LS_CONSTANT_GRAVITY 3 /* acceleration */
#define LS_CONSTANT_FIXED_VECTORS 4

/* A scope's vectors. The first word of the first has the groups that it acts on in this step. A
 * force's has then the share of the step at which it begins, whether a region follows, and where it
 * ends. */
#define LS_SCOPE_SUM 1U /* an acceleration; or a wind times its strength, and that strength */
#define LS_SCOPE_VECTORS 2U
#define LS_REGION_MIDDLE 2U /* and the fade */
#define LS_REGION_EXTENT 3U /* half its size, and its radius */
#define LS_REGION_AXES 4U
#define LS_REGION_VECTORS 7U
#define LS_GROUP_OTHERS 0x80000000U /* of sources whose name, if any, nothing refers to */

/* The exact inverse-square law leaves this factor out of every pair, for the host to put into
 * the strength. */
#define LS_INVERSE_CUBE_SCALE 8.6079935

/* A particle's `ramps` holds its first stop, then the counts of its colour and radius stops. */
#define LS_RAMP_BITS 9

/* A shape's geometry, in vectors of three words. */
#define LS_GEOMETRY_CENTER 0
#define LS_GEOMETRY_SIZE 1
#define LS_GEOMETRY_AXIS 2
#define LS_GEOMETRY_RADII 3 /* radius, inner radius, thickness */
#define LS_GEOMETRY_TURN 4  /* two: where `rotate` takes X and Y */
#define LS_GEOMETRY_VELOCITY 6
#define LS_GEOMETRY_SPIN 7
#define LS_GEOMETRY_VECTORS 8

/* A shape's record, in words: all of it that never changes. */
#define LS_SHAPE_TYPE 0
#define LS_SHAPE_FLAGS 1
#define LS_SHAPE_KEY 2    /* of its random numbers */
#define LS_SHAPE_POSE 3   /* where that is in the constants */
#define LS_SHAPE_OWN 4    /* from its descriptor; or a prop's vertices, faces, nodes and count */
#define LS_SHAPE_PLANES 8 /* of its prop */
#define LS_SHAPE_WORDS 16

/* Its flags. They have no suffix, which the preprocessor of GLSL could not work with. */
#define LS_SHAPE_SURFACE 1
#define LS_SHAPE_TURNED 2
#define LS_SHAPE_MESH 4
#define LS_SHAPE_POSED 8
#define LS_SHAPE_FILLED 16
#define LS_SHAPE_ORIENTED 32
#define LS_SHAPE_PAINTED 64 /* it has a density */
#define LS_SHAPE_MOVING 128
#define LS_SHAPE_LOOSE 256       /* see LS_FACE_LOOSE */
#define LS_SHAPE_VOXELS 0x1000   /* a volume or an image... */
#define LS_SHAPE_SEQUENCE 0x2000 /* ...that changes with time */
#define LS_SHAPE_COLORED 0x4000  /* an image whose colours are inherited */

/* The vectors of a force that has a shape: one of its own, the record, and a goal's geometry. */
#define LS_FORCE_SHAPE 1U
#define LS_CURVE_VECTORS (LS_FORCE_SHAPE + LS_SHAPE_WORDS / 4U)
#define LS_GOAL_GEOMETRY LS_CURVE_VECTORS
#define LS_GOAL_VECTORS (LS_GOAL_GEOMETRY + LS_GEOMETRY_VELOCITY)

/* Those of `advect`: its strength and scale, and where its pose is. */
#define LS_FLOW_POSE 1U
#define LS_FLOW_VECTORS 2U

/* What a kernel's sampler finds beyond its edges. */
#define LS_EXTEND_HOLD 0U
#define LS_EXTEND_ZERO 1U
#define LS_EXTEND_REPEAT 2U
#define LS_EXTEND_MIRROR 3U

/* A birth parameter says how a newborn gets one value. It has four lower and four upper words. */
#define LS_PARAMETER_MODE 0
#define LS_PARAMETER_STREAM 1 /* of its random numbers; each component takes the next */
#define LS_PARAMETER_LOWER 2
#define LS_PARAMETER_UPPER 6
#define LS_PARAMETER_WORDS 10
#define LS_MODE_CONSTANT 0
#define LS_MODE_RANGE 1
#define LS_MODE_GRADIENT 2 /* a range with one random number for all components */
#define LS_MODE_PAYLOAD 3  /* the first lower word is a place in the particle's payload */
#define LS_MODE_POSITION 4

/* The parameters' places in a source's record. */
#define LS_PARAMETER_OFFSET 0 /* added to the shape's point */
#define LS_PARAMETER_VELOCITY 1
#define LS_PARAMETER_OWN_VELOCITY 2
#define LS_PARAMETER_SPREAD 3
#define LS_PARAMETER_RADIAL 4
#define LS_PARAMETER_SPIN 5
#define LS_PARAMETER_ORBIT 6
#define LS_PARAMETER_INHERIT 7
#define LS_PARAMETER_RELEASE 8
#define LS_PARAMETER_AGE 9
#define LS_PARAMETER_LIFE 10
#define LS_PARAMETER_MASS 11
#define LS_PARAMETER_PSCALE 12
#define LS_PARAMETER_CD 13
#define LS_PARAMETER_ALPHA 14
#define LS_PARAMETER_OFFSET_LOW 15
#define LS_PARAMETER_OWN_VELOCITY_LOW 16
#define LS_PARAMETER_NORMAL 17
#define LS_PARAMETER_SPEED 18
#define LS_PARAMETER_DIRECTION 19
#define LS_PARAMETER_CONE 20
#define LS_PARAMETER_TUMBLE 21
#define LS_PARAMETER_CUSTOM 22 /* and on, for each of the scene's attributes */

#define LS_STREAM_VIRIAL 1024U /* and the next seven */
#define LS_STREAM_CONE 1052U   /* two */
#define LS_STREAM_TUMBLE 1056U /* five */

/* How a particle's `orient` is kept. */
#define LS_TURNING_ALIGNS 1.0
#define LS_TURNING_TUMBLES 2.0

/* A source's record, in words. */
#define LS_SOURCE_SHAPE 0
#define LS_SOURCE_RAMPS 16
#define LS_SOURCE_PAYLOAD_WORDS 17 /* what the host sends for each particle */
#define LS_SOURCE_MOVES 18 /* a bit for each vector of the geometry that is in the payload */
#define LS_SOURCE_PASSIVE 19
#define LS_SOURCE_DEPTH 20      /* for `virial`: twice G times the mass */
#define LS_SOURCE_INHERITS 21   /* a bit each for Cd, N and uv */
#define LS_SOURCE_OPENS_RUN 22  /* it is a burst at the very first instant */
#define LS_SOURCE_CENTER_LOW 23 /* three each, for extended precision */
#define LS_SOURCE_VELOCITY_LOW 26
#define LS_SOURCE_INDEX 29
#define LS_SOURCE_GROUP 30    /* 0 for attractors */
#define LS_SOURCE_CHILDREN 31 /* of each event; 0 unless it spawns */
#define LS_SOURCE_BEQUESTS 32 /* a bit for each that it inherits */
#define LS_SOURCE_INSTANT                                                                          \
    33 /* for a keyed rate, where a birth's instant is in its payload, plus 1 */
#define LS_SOURCE_TURNING 34 /* four */
#define LS_SOURCE_GEOMETRY 38
#define LS_SOURCE_PARAMETERS (LS_SOURCE_GEOMETRY + 3 * LS_GEOMETRY_VECTORS)

/* A run is consecutive rows that one source fills in one step. */
#define LS_RUN_ROW 0
#define LS_RUN_SOURCE 1
#define LS_RUN_PLACE 2 /* of its first particle in the source */
#define LS_RUN_ID 3
#define LS_RUN_STEP 4
#define LS_RUN_LAG 5       /* seconds into the step of the source's first birth in it... */
#define LS_RUN_LAG_PLACE 6 /* ...that birth's place... */
#define LS_RUN_INTERVAL 7  /* ...and the seconds between births */
#define LS_RUN_PAYLOAD 8
#define LS_RUN_TABLE_STEP 9
#define LS_RUN_AT_END 10 /* a burst as the table's step ends */
#define LS_RUN_EVENT 11  /* where the source's begin among the sorted events */
#define LS_RUN_ROWS 12   /* of the whole bake, once the source's births of the step are all there */
#define LS_RUN_WORDS 13

/* Push constants of all passes. */
struct LsPush {
    uint32_t zero, three; /* numbers that the driver cannot foresee */
    uint32_t capacity;    /* of a slice, in rows */
    uint32_t slice_row;   /* the number of this slice's first row */
    uint32_t first_row, end_row;
    uint32_t shard, shard_count;
    uint32_t seed;
    float dt;
    uint32_t dt_low, tolerance; /* floats' bits */
    int32_t first_step;
    uint32_t step_count;
    uint32_t table_step;                     /* where first_step is in the tables of moments */
    uint32_t first_attractor, end_attractor; /* of a pass that runs in pieces, and of births */
    uint32_t ends_frame;
    uint32_t run_count;
    uint32_t resumed; /* how often this work has been dispatched before */
    /* Of the passes that sum pulls, or build a grid: */
    uint32_t moment, point_count, accuracy;
    uint32_t phase, level, of_attractors;
    uint32_t radius_at, of_grains;
    uint32_t copy_low, copy_high; /* of a sweep: the address of the published copy */
};

/* An integer permutation with good avalanche: Chris Wellons's "lowbias32" constants. */
LS_FUNCTION uint32_t ls_mix(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x7FEB352DU;
    x = (x ^ (x >> 15)) * 0x846CA68BU;
    return x ^ (x >> 16);
}

/* The first number after the seed says what the random numbers are for. */
#define LS_KEY_SOURCES 0U
#define LS_KEY_ATTRACTORS 1U
#define LS_KEY_KERNELS 2U
#define LS_KEY_TURBULENCE 3U
#define LS_KEY_GOALS 4U
#define LS_KEY_BIRTH_KERNELS 5U

/* Folds one more number into a key. Random numbers are chains of this from the scene's seed. */
LS_FUNCTION uint32_t ls_hash(uint32_t key, uint32_t number) {
    return ls_mix(key + ls_mix(number ^ 0x9E3779B9U));
}

#endif
