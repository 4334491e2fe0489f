/* An item of `colliders`. */
#include "scene/colliders/collider.h"

#include "scene/rotation.h"
#include "scene/scope.h"

/* Fingerprints take the first for the default. */
static const Variant *const TYPES[] = {&COLLIDER_PLANE.variant, &COLLIDER_SPHERE.variant,
                                       &COLLIDER_BOX.variant, &COLLIDER_MESH.variant, NULL};

static const Key COMMON_KEYS[] = {
    {"type", &KIND_TYPE, "Which collider."},
    {"center", &KIND_VECTOR, "Its middle, or any point of a plane.", AT(Collider, center),
     .flags = KEY_POSITION},
    ROTATE_KEY(Collider, rotate),
    {"bounce", &KIND_SCALAR, "The share of the speed into the surface that comes back.",
     AT(Collider, bounce), .flags = KEY_ANIMATED, .initial = {0.5}, .limit = &FRACTION},
    {"friction", &KIND_SCALAR, "The Coulomb coefficient.", AT(Collider, friction),
     .flags = KEY_ANIMATED, .limit = &NOT_NEGATIVE},
    {"inside", &KIND_BOOL, "Keep particles in, not out; or behind a plane.", AT(Collider, inside)},
    {"kill", &KIND_BOOL, "Particles die on contact.", AT(Collider, kill)},
    {"stick", &KIND_BOOL, "Particles stay where they touch, and move with it.",
     AT(Collider, stick)},
    {"use_radius", &KIND_BOOL, "Particles meet it as spheres of their radius, not as points.",
     AT(Collider, use_radius)},
    SCOPE_KEYS(Collider),
};

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    const Collider *collider = record;
    Node stick = node_member(node, "stick");
    scope_check(reader, node, &collider->scope);
    if (sound && collider->kill && collider->stick)
        reader_mistake(reader, &stick, "give kill or stick, not both");
}

const Section COLLIDER_SECTION = {"collider", KEYS(COMMON_KEYS), sizeof(Collider), .types = TYPES,
                                  .finish = finish};

const ColliderDescriptor *collider_descriptor(const Collider *collider) {
    return (const ColliderDescriptor *)TYPES[collider->type];
}

bool collider_is_mesh(const Collider *collider) {
    return collider_descriptor(collider) == &COLLIDER_MESH;
}

bool collider_varies(const Collider *collider) {
    return section_is_animated(&COLLIDER_SECTION, collider) ||
           (collider_is_mesh(collider) && clip_is_animated(collider->input.clip));
}

bool collider_moves(const Collider *collider) {
    Collider geometry = *collider;
    geometry.bounce = geometry.friction = (Value){0};
    return collider_varies(&geometry);
}
