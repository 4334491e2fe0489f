/* Where a collider can be during one step, for the shader to leave distant ones out.
 *
 * What must stay true: whatever the bounds call free is free throughout the step, by far more than
 * the shader's rounding. They may be as loose as they like. */
#pragma once

#include "scene/scene.h"

typedef struct ColliderPose {
    double center[4], shape[3];
    bool turned;
    double axes[3][3]; /* if it is */
} ColliderPose;

bool collider_pose_turns(const ColliderPose *start, const ColliderPose *end);

/* For a solid, a box that holds it; for a container, a box that it holds. `reach` is half the box's
 * size. For a plane it is the normal of a plane through `middle` that has only free space above
 * it, or zero if there is none. */
typedef struct ColliderBounds {
    double middle[3], reach[3];
    double thickness; /* the radius of a ball that the solid holds all through the step */
    double size;      /* of the center's coordinates, as far as their rounding moves the surface */
} ColliderBounds;

ColliderBounds collider_bounds(const Collider *collider, const ColliderPose *start,
                               const ColliderPose *end);
