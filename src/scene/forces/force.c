/* An item of `forces`. */
#include "scene/forces/force.h"

#include "scene/scope.h"

/* Fingerprints take the first for the default. */
static const Variant *const TYPES[] = {
    &FORCE_GRAVITY.variant,
    &FORCE_DRAG.variant,
    &FORCE_WIND.variant,
    &FORCE_VORTEX.variant,
    &FORCE_TURBULENCE.variant,
    &FORCE_NBODY.variant,
    &FORCE_FLOCK.variant,
    &FORCE_GOAL.variant,
    &FORCE_CURVE.variant,
    &FORCE_ADVECT.variant,
    NULL,
};

static const Key COMMON_KEYS[] = {
    {"type", &KIND_TYPE, "Which force."},
    SCOPE_KEYS(Force),
    {"region", &KIND_REGION, "It acts only within this shape.", AT(Force, region),
     .section = &REGION_SECTION},
};

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    const Force *force = record;
    scope_check(reader, node, &force->scope);
    if (sound && force_descriptor(force) == &FORCE_NBODY && force_is_limited(force))
        reader_mistake(reader, node,
                       "nbody is mutual, so it takes no only, from, until or region; make a source "
                       "\"passive\", or give G keys");
}

const Section FORCE_SECTION = {"force", KEYS(COMMON_KEYS), sizeof(Force), .types = TYPES,
                               .finish = finish};

const ForceDescriptor *force_descriptor(const Force *force) {
    return (const ForceDescriptor *)TYPES[force->type];
}

size_t scene_meeting_forces(const Scene *scene) {
    size_t count = 0;
    for (size_t i = 0; i < scene->force_count; i++)
        count += force_descriptor(&scene->forces[i])->meeting != NULL;
    return count;
}

bool force_varies(const Force *force) {
    const ForceDescriptor *descriptor = force_descriptor(force);
    return section_is_animated(&FORCE_SECTION, force) || scope_is_timed(&force->scope) ||
           (force->region.given && section_is_animated(&REGION_SECTION, &force->region)) ||
           shape_deforms(&force->shape) || (descriptor->evolves && descriptor->evolves(force));
}
