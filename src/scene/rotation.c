#include "scene/rotation.h"

#include "base/trig.h"

#include <math.h>

static const double RADIANS_A_DEGREE = 0.017453292519943295;

static void turn_about(int axis, double degrees, double vector[3]) {
    int next = (axis + 1) % 3, last = (axis + 2) % 3;
    double sine, cosine, across = vector[next], up = vector[last];
    trig_sin_cos(degrees / 360, &sine, &cosine);
    vector[next] = across * cosine - up * sine;
    vector[last] = across * sine + up * cosine;
}

void rotation_axes(const Value *degrees, const Moment *moment, double axes[3][3]) {
    double angles[4];
    value_evaluate(degrees, moment, angles);
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < 3; i++)
            axes[axis][i] = i == axis;
        for (int about = 0; about < 3; about++)
            turn_about(about, angles[about], axes[axis]);
    }
}

void rotation_apply(const Value *degrees, const Moment *moment, double vector[3]) {
    double angles[4];
    value_evaluate(degrees, moment, angles);
    for (int about = 0; about < 3; about++)
        turn_about(about, angles[about], vector);
}

void rotation_quaternion(const Value *degrees, const Moment *moment, double quaternion[4]) {
    double angles[4], s[3], c[3];
    value_evaluate(degrees, moment, angles);
    for (int axis = 0; axis < 3; axis++)
        trig_sin_cos(angles[axis] / 720, &s[axis], &c[axis]);
    quaternion[0] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    quaternion[1] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    quaternion[2] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
    quaternion[3] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
}

/* Each angle turns about its own axis, as the later angles have turned that. */
void rotation_spin(const Value *degrees, const Moment *from, const Moment *to, double spin[3]) {
    double first[4], last[4];
    value_evaluate(degrees, from, first);
    value_evaluate(degrees, to, last);
    spin[0] = spin[1] = spin[2] = 0;
    for (int axis = 0; axis < 3; axis++) {
        double change = remainder(last[axis] - first[axis], 360);
        turn_about(axis, first[axis] + change / 2, spin);
        spin[axis] += change * RADIANS_A_DEGREE / (to->time - from->time);
    }
}

void rotation_spin_at(const double angles[3], const double rates[3], double spin[3]) {
    spin[0] = spin[1] = spin[2] = 0;
    for (int axis = 0; axis < 3; axis++) {
        turn_about(axis, angles[axis], spin);
        spin[axis] += rates[axis] * RADIANS_A_DEGREE;
    }
}
