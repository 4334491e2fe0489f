/* The key `rotate`: degrees about X, then Y, then Z. */
#pragma once

#include "scene/value.h"

/* clang-format off */
#define ROTATE_KEY(type, member) \
    {"rotate", &KIND_VECTOR, "Degrees about X, then Y, then Z, around the center.", \
     AT(type, member), .flags = KEY_ANIMATED}
/* clang-format on */

/* Where it takes each axis. Quarter turns are exact. */
void rotation_axes(const Value *degrees, const Moment *moment, double axes[3][3]);

void rotation_apply(const Value *degrees, const Moment *moment, double vector[3]);

/* As x, y, z, w. */
void rotation_quaternion(const Value *degrees, const Moment *moment, double quaternion[4]);

/* Its angular velocity half-way from one moment to a later one, in radians a second. Each
 * angle goes the shorter way, so that keys can loop from 360 back to 0. */
void rotation_spin(const Value *degrees, const Moment *from, const Moment *to, double spin[3]);

/* Its angular velocity at an instant, where its angles change by `rates` degrees a second. */
void rotation_spin_at(const double angles[3], const double rates[3], double spin[3]);
