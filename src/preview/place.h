/* Points and directions in space. */
#pragma once

#include <math.h>

typedef struct Place {
    double x, y, z;
} Place;

static inline Place place_of(const double numbers[3]) {
    return (Place){numbers[0], numbers[1], numbers[2]};
}

static inline Place place_of_floats(const float numbers[3]) {
    return (Place){numbers[0], numbers[1], numbers[2]};
}

/* `from`, and `times` the step. */
static inline Place place_step(Place from, Place step, double times) {
    return (Place){from.x + times * step.x, from.y + times * step.y, from.z + times * step.z};
}

static inline Place place_minus(Place a, Place b) {
    return place_step(a, b, -1);
}

static inline Place place_times(Place a, double factor) {
    return place_step((Place){0}, a, factor);
}

static inline Place place_between(Place from, Place to, double share) {
    return place_step(from, place_minus(to, from), share);
}

static inline double place_dot(Place a, Place b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Place place_cross(Place a, Place b) {
    return (Place){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double place_length(Place a) {
    return sqrt(place_dot(a, a));
}

/* Two unit directions, square to each other and to a unit `axis`. For +Y they are X and Z. */
static inline void place_square_to(Place axis, Place *across, Place *along) {
    Place first = place_cross(axis, fabs(axis.z) < 0.9 ? (Place){0, 0, 1} : (Place){0, 1, 0});
    *across = place_times(first, 1 / place_length(first));
    *along = place_cross(*across, axis);
}

/* Takes a point to `origin` plus each of its coordinates times an axis. */
typedef struct Space {
    Place axes[3], origin;
} Space;

static inline Place space_turn(const Space *space, Place direction) {
    Place turned = place_times(space->axes[0], direction.x);
    return place_step(place_step(turned, space->axes[1], direction.y), space->axes[2], direction.z);
}

static inline Place space_apply(const Space *space, Place point) {
    return place_step(space->origin, space_turn(space, point), 1);
}

/* First `inner`, then `outer`. */
static inline Space space_within(const Space *outer, const Space *inner) {
    return (Space){{space_turn(outer, inner->axes[0]), space_turn(outer, inner->axes[1]),
                    space_turn(outer, inner->axes[2])},
                   space_apply(outer, inner->origin)};
}
