#include "program/collider_bounds.h"

#include "scene/descriptors.h"
#include "shaders/colliders/collider_layout.h"

#include <math.h>

static double larger_size(double a, double b) {
    return fmax(fabs(a), fabs(b));
}

bool collider_pose_turns(const ColliderPose *start, const ColliderPose *end) {
    bool turns = false;
    for (int i = 0; i < 9 && start->turned; i++)
        turns |= start->axes[i / 3][i % 3] != end->axes[i / 3][i % 3];
    return turns;
}

static double largest_size(const double vector[3]) {
    return larger_size(vector[0], larger_size(vector[1], vector[2]));
}

/* With its normal along the scene's axes. */
static ColliderPose unturn_plane(const ColliderPose *pose) {
    ColliderPose plain = *pose;
    for (int i = 0; i < 3 && pose->turned; i++)
        plain.shape[i] = pose->axes[0][i] * pose->shape[0] + pose->axes[1][i] * pose->shape[1] +
                         pose->axes[2][i] * pose->shape[2];
    return plain;
}

static ColliderBounds plane_bounds(const ColliderPose *start, const ColliderPose *end) {
    ColliderBounds bounds = {0};
    double rise = 0;
    bool turns = collider_pose_turns(start, end);
    if (start->turned) /* turning mixes the coordinates */
        bounds.size = fmax(largest_size(start->center), largest_size(end->center));
    for (int axis = 0; axis < 3; axis++) {
        bounds.size += larger_size(start->center[axis], end->center[axis]) *
                       larger_size(start->shape[axis], end->shape[axis]);
        rise += (end->center[axis] - start->center[axis]) * end->shape[axis];
        turns |= start->shape[axis] != end->shape[axis];
    }
    const ColliderPose *higher = rise > 0 ? end : start;
    for (int axis = 0; axis < 3; axis++) {
        bounds.middle[axis] = higher->center[axis] + end->shape[axis] * bounds.size * LS_BOUNDS_PAD;
        bounds.reach[axis] = turns ? 0 : end->shape[axis];
    }
    return bounds;
}

static double thickness_of(const ColliderDescriptor *descriptor, const ColliderPose *pose) {
    double held[3];
    descriptor->bound(pose->shape, true, held);
    return fmin(held[0], fmin(held[1], held[2]));
}

/* Half the size of the descriptor's box, made to serve along the scene's axes. While it `turns`,
 * that is for any turn. */
static void bound_pose(const Collider *collider, const ColliderPose *pose, bool turns,
                       double half_size[3]) {
    double own[3];
    collider_descriptor(collider)->bound(pose->shape, collider->inside, own);
    double held = fmin(own[0], fmin(own[1], own[2])) / sqrt(3);
    double radius = sqrt(own[0] * own[0] + own[1] * own[1] + own[2] * own[2]);
    for (int i = 0; i < 3; i++) {
        double spread = fabs(pose->axes[0][i]) * own[0] + fabs(pose->axes[1][i]) * own[1] +
                        fabs(pose->axes[2][i]) * own[2];
        half_size[i] = !pose->turned ? own[i] : collider->inside ? held : turns ? radius : spread;
    }
}

ColliderBounds collider_bounds(const Collider *collider, const ColliderPose *start,
                               const ColliderPose *end) {
    const ColliderDescriptor *descriptor = collider_descriptor(collider);
    if (!descriptor->bound) {
        const ColliderPose plain[] = {unturn_plane(start), unturn_plane(end)};
        return plane_bounds(&plain[0], &plain[1]);
    }
    double first[3], last[3], width = 0;
    bound_pose(collider, start, collider_pose_turns(start, end), first);
    bound_pose(collider, end, collider_pose_turns(start, end), last);
    ColliderBounds bounds = {
        .thickness = fmin(thickness_of(descriptor, start), thickness_of(descriptor, end))};
    for (int axis = 0; axis < 3; axis++) {
        bounds.size = fmax(bounds.size, larger_size(start->center[axis], end->center[axis]));
        width = fmax(width, fmax(first[axis], last[axis]));
    }
    if (start->turned) /* which rounds all its own coordinates */
        bounds.size += largest_size(start->shape);
    /* A container's box is what both poses have in common, and may be less than nothing. */
    double outward = collider->inside ? -1 : 1, pad = (bounds.size + width) * LS_BOUNDS_PAD;
    for (int axis = 0; axis < 3; axis++) {
        double from = start->center[axis], to = end->center[axis];
        double above = outward * fmax(outward * (first[axis] + from), outward * (last[axis] + to));
        double below = outward * fmax(outward * (first[axis] - from), outward * (last[axis] - to));
        bounds.middle[axis] = (above - below) / 2;
        bounds.reach[axis] = (above + below) / 2 + outward * pad;
    }
    return bounds;
}
