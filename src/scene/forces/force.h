/* What the forces' descriptors share. */
#pragma once

#include "scene/descriptors.h"
#include "scene/pack.h"
#include "scene/sections.h"

extern const ForceDescriptor FORCE_GRAVITY, FORCE_DRAG, FORCE_WIND, FORCE_VORTEX, FORCE_TURBULENCE,
    FORCE_NBODY, FORCE_FLOCK, FORCE_GOAL, FORCE_CURVE, FORCE_ADVECT;

/* A descriptor numbers its values with an enum of its own. */
#define VALUE_AT(index) AT(Force, values[index])
