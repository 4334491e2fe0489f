/* How far the values of a frame may be from a reference's. */
#pragma once

#include "frame/frame.h"

#include <math.h>

/* One number for each attribute. */
typedef struct Allowance {
    double others; /* for those that are not named */
    size_t count;
    struct {
        char name[FRAME_NAME_CAPACITY];
        double amount;
    } named[FRAME_MAX_ATTRIBUTES];
} Allowance;

/* False if the name is there already, is too long, or is one too many. */
bool allowance_add(Allowance *allowance, const char *name, size_t length, double amount);

/* Unless `given`, values must be the same, to the sign of a zero. Otherwise each component must
 * satisfy |a - b| <= absolute + relative * |b|. NaN passes neither way. */
typedef struct Tolerance {
    bool given;
    Allowance absolute, relative;
} Tolerance;

/* A Tolerance as it applies to one attribute. */
typedef struct Leeway {
    double absolute, relative;
} Leeway;

Leeway tolerance_for(const Tolerance *tolerance, const char *attribute);

static inline double leeway_around(Leeway leeway, double reference) {
    return leeway.absolute + leeway.relative * fabs(reference);
}
