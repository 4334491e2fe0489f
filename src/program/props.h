/* Props: the clips of a scene as the device has them. shaders/props/prop_layout.h lays them out.
 *
 * Each prop has a few slots in each of three buffers, and a slot holds one sample. Which sample is
 * in which slot is up to sim/feeder.h; a pose in the step constants says where those of its moment
 * are. A clip is never all on the device, so its length costs no memory. */
#pragma once

#include "scene/scene.h"
#include "shaders/props/prop_layout.h"

typedef enum PropArray {
    PROP_VERTICES,
    PROP_FACES,
    PROP_NODES,
    PROP_ARRAY_COUNT,
} PropArray;

enum {
    PROP_MOST_SLOTS = 6 /* each moment of a step may lie between two samples */
};

typedef struct Prop {
    const ClipInput *input;
    const Value *center, *rotate, *size;
    bool has_faces; /* in the file's order */
    bool has_tree;
    bool placed; /* it never moves, so its vertices are sent where they are in the scene */

    const Shape *shape; /* on which points are drawn; null for a collider or a curve */
    bool of_lines;      /* each is a triangle with a repeated corner */
    bool unposed;       /* it has one sample and no pose; its shape's record says where it is */
    bool loose;         /* see LS_FACE_LOOSE */
    bool material;      /* its points, and its tree, are those of each topology's first sample */
    bool skips_jumps;   /* see constants_moment_for_forces */
    /* Before the run's first frame, it is as it will be so long after. A burst that opens the run
     * then sees how the mesh moves on. */
    bool mirrors_time;
    double first_frame;
    uint32_t planes[LS_PLANES]; /* where each is among a slot's vertices, or 0 */

    double half_step; /* in frames */
    uint32_t pose_at; /* among the props' vectors of a moment */
    uint32_t slots;
    uint64_t first[PROP_ARRAY_COUNT], room[PROP_ARRAY_COUNT]; /* vectors; the room is of a slot */
} Prop;

typedef struct Props {
    Prop *items;
    size_t count, capacity;
    uint64_t vectors[PROP_ARRAY_COUNT];
    uint32_t pose_vectors;
    bool vary; /* some pose changes with time */
} Props;

Status props_list(const Scene *scene, Props *props, Error *error);

/* For its parts. Any plane that is not 0 is given its place. */
Status props_add(const Scene *scene, Props *props, Prop prop, Error *error);
void props_free(Props *props);

const Prop *props_find(const Props *props, const ClipInput *input);

/* The two samples between which a prop lies, which may be the same. */
typedef struct SampleMix {
    size_t samples[2];
    double share; /* of the second */
} SampleMix;

SampleMix prop_mix(const Prop *prop, const Moment *moment);

/* Takes a point of the file to `center` plus each of its coordinates times an axis. */
typedef struct Placement {
    double axes[3][3], center[4];
} Placement;

Placement prop_placement(const Prop *prop, const Moment *moment);
void placement_apply(const Placement *placement, const double point[3], double placed[3]);

/* `slots` hold the samples of the moment's blend. */
void prop_pack_pose(const Prop *prop, const Moment *moment, const uint32_t slots[2],
                    uint32_t *words);
