#include "scene/forces/force.h"

enum {
    RADIUS,
    SEPARATION,
    ALIGNMENT,
    COHESION,
    SPEED
};

static const Key KEY_TABLE[] = {
    {"radius", &KIND_SCALAR, "A particle heeds those that are closer than this.", VALUE_AT(RADIUS),
     .flags = KEY_ANIMATED, .initial = {0.25}, .limit = &SEARCH_RADII},
    {"separation", &KIND_SCALAR, "The acceleration away from each that is very close.",
     VALUE_AT(SEPARATION), .flags = KEY_ANIMATED, .initial = {1}},
    {"alignment", &KIND_SCALAR, "The rate, per second, at which it takes on their mean velocity.",
     VALUE_AT(ALIGNMENT), .flags = KEY_ANIMATED, .initial = {1}},
    {"cohesion", &KIND_SCALAR, "The acceleration towards their middle, were that a radius away.",
     VALUE_AT(COHESION), .flags = KEY_ANIMATED, .initial = {1}},
    {"speed", &KIND_SCALAR, "Its speed returns to this in about a second; 0 leaves it free.",
     VALUE_AT(SPEED), .flags = KEY_ANIMATED, .limit = &NOT_NEGATIVE},
};

static void pack(const Scene *scene, const Force *force, const Moment *moment, uint32_t *words) {
    (void)scene;
    words[0] = pack_float(value_scalar(&force->values[RADIUS], moment));
    words[1] = pack_float(value_scalar(&force->values[SPEED], moment));
    for (int i = SEPARATION; i <= COHESION; i++)
        words[4 + i - SEPARATION] = pack_float(value_scalar(&force->values[i], moment));
}

const ForceDescriptor FORCE_FLOCK = {
    .variant = {"flock", "a flock", KEYS(KEY_TABLE)},
    .function = "ls_flock",
    .meeting = "ls_meet_flock",
    .shader = "flock.glsl",
    .vectors = 2,
    .pack = pack,
};
