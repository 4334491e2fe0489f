/* What value.h keeps to this module. */
#pragma once

#include "scene/value.h"

typedef enum Interpolation {
    INTERPOLATION_LINEAR,
    INTERPOLATION_SMOOTH,
    INTERPOLATION_STEP,
} Interpolation;

typedef struct Keyframe {
    double time, numbers[4]; /* unused components are zero */
} Keyframe;

typedef struct Keyframes {
    const Keyframe *keys; /* at least one, at ascending times */
    size_t count;
    Interpolation interpolation;
    bool loop;
} Keyframes;

/* The last key at or before `time`, or the first. */
size_t keyframes_find(const Keyframes *curve, double time);

/* Of the first component, from a key that is not the last to a time no later than the next. */
double keyframes_integrate_from(const Keyframes *curve, size_t key, double to);

typedef struct Orbit {
    Value center, radius, axis;  /* the axis is constant */
    double start[3], quarter[3]; /* the directions from the center at phase 0 and 1/4 */
    double period, phase;        /* seconds, not zero; turns */
} Orbit;

/* The Value's kind says which. */
struct Animation {
    union {
        Keyframes keyframes;
        Orbit orbit;
    };
};

/* Scales a vector to unit length. One with no length becomes +Y. */
void value_normalize(const double vector[3], double unit[3]);

/* Sets `start` and `quarter` from the axis. */
void orbit_find_plane(Orbit *orbit);
