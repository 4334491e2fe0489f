/* Small sums on vectors. */
#pragma once

static inline double triple_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void triple_cross(const double a[3], const double b[3], double product[3]) {
    for (int i = 0; i < 3; i++)
        product[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

/* From Z up to Y up: (x, y, z) becomes (x, z, -y). Subtracting from 0 makes no -0. */
static inline void triple_turn_upright(double vector[3]) {
    double depth = 0 - vector[1];
    vector[1] = vector[2];
    vector[2] = depth;
}

static inline void triple_turn_floats_upright(float vector[3]) {
    float depth = 0 - vector[1];
    vector[1] = vector[2];
    vector[2] = depth;
}
