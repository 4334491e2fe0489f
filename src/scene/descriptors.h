/* Forces, colliders and shapes. Each type is one descriptor, in a file of its own under forces/,
 * colliders/ or shapes/: its keys, how their values are packed for the device, and the GLSL
 * function that reads them. The parser, the schema, the fingerprint and the generated shaders all
 * follow from it, so nothing else in the source names a type.
 *
 * A descriptor packs in doubles and with our own sine and cosine, so that every host sends the same
 * bits. */
#pragma once

#include "scene/keys.h"
#include "scene/scene.h"

/* Forces that are the same everywhere are summed on the host, and cost the device one term. */
typedef struct ForceSums {
    double acceleration[3];
    double drag;    /* per second */
    double wind[3]; /* each velocity of the air, times its drag */
} ForceSums;

typedef enum ForceEffect {
    FORCE_PUSHES,      /* through its own `function` */
    FORCE_ACCELERATES, /* through `sum` */
    FORCE_DRAGS,       /* through `sum` */
    FORCE_ATTRACTS,    /* through passes of its own; see nbody.h */
} ForceEffect;

/* What a force makes of its `shape`. See program/shapes.h for how that is packed. */
typedef enum ForceShape {
    FORCE_HAS_NO_SHAPE,
    FORCE_SEEKS_POINT, /* each particle has one of its own on it, chosen by its id */
    FORCE_SEEKS_LINES,
} ForceShape;

typedef struct ForceDescriptor {
    Variant variant;
    ForceEffect effect;
    void (*sum)(const Force *force, const Moment *moment, ForceSums *sums);
    /* `vec3 function(LsParticle, uint at)`, where `at` is the first of the vectors that `pack`
     * fills. It may read P, v and mass. */
    const char *function, *shader;
    /* Null, or `void meeting(inout LsParticle, uint at)`, which first sums over the neighbours
     * within the radius that `pack` puts in the first word; see program/grids.h. */
    const char *meeting;
    uint32_t vectors;
    void (*pack)(const Scene *scene, const Force *force, const Moment *moment, uint32_t *words);
    bool (*evolves)(const Force *force); /* with time, though no value is animated; may be null */
    uint32_t iterations;                 /* of its loops, at most */
    ForceShape shape;
    bool ignores_mass; /* its function gives an acceleration times the mass */
} ForceDescriptor;

/* A mesh has only its variant; see program/mesh_colliders.h. */
typedef struct ColliderDescriptor {
    Variant variant;
    const char *function, *shader; /* the NAME of the queries in collider_kind.glsl */
    /* The three numbers that those take as its shape. */
    void (*measure)(const Collider *collider, const Moment *moment, double shape[3]);
    /* Half the size of a box about its center that holds it or, for `inside`, that it holds. Null
     * for a half space, whose shape is the normal. */
    void (*bound)(const double shape[3], bool inside, double half_size[3]);
} ColliderDescriptor;

enum {
    SHAPE_OWN_WORDS = 4
};

/* A mesh has only its variant; see program/props.h. */
typedef struct ShapeDescriptor {
    Variant variant;
    const char *function, *shader; /* `vec3 function(LsShape)`: a point, relative to the center */
    void (*pack)(const Shape *shape, uint32_t words[SHAPE_OWN_WORDS]); /* may be null */
} ShapeDescriptor;

const ForceDescriptor *force_descriptor(const Force *force);
const ColliderDescriptor *collider_descriptor(const Collider *collider);
const ShapeDescriptor *shape_descriptor(const Shape *shape);

/* What `advect` makes of its field. Its descriptor has no `function`; see program/flows.h. */
typedef enum FlowMode {
    FLOW_NONE, /* any other force */
    FLOW_WIND,
    FLOW_VELOCITY,
    FLOW_FORCE,
} FlowMode;

FlowMode force_flow(const Force *force);

size_t scene_meeting_forces(const Scene *scene);

/* Does what is packed for it change with time? */
bool force_varies(const Force *force);
bool collider_varies(const Collider *collider);

bool collider_moves(const Collider *collider); /* or changes its shape, at any time */
bool collider_is_mesh(const Collider *collider);
bool shape_is_point(const Shape *shape);
bool shape_is_plummer(const Shape *shape);
bool shape_is_mesh(const Shape *shape);
bool shape_is_image(const Shape *shape);
bool shape_has_voxels(const Shape *shape); /* it is a volume or an image */
bool shape_deforms(const Shape *shape);    /* its file is animated */
bool shape_moves(const Shape *shape);      /* or changes in any other way */

/* Are its particles born on a mesh whose vertices each go straight through a step, as those of a
 * collider do? Else the mesh is placed anew for each birth, as other shapes are. */
bool source_follows_mesh(const Scene *scene, const Source *source);
