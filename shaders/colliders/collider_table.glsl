// Colliders as data: reading one from the step's table, and putting a kind's queries to it.
//
// An event is a place and, in w, a share of the step. Through a step a collider's center and shape
// change evenly from their values at its start to those at its end.

struct LsCollider {
    uint number, kind, rank;
    bool solid;  // it has a far side, as a plane or a container has not
    bool hollow; // a container
    vec3 start_center, start_shape, center, shape;
    vec3 velocity;
    float steps_a_second, bounce, friction;
    vec3 half_bounds;
    float thickness; // it holds a ball of this radius
    float size; // of its coordinates, which sets their rounding error
};

// Where particles are spheres, this is the radius of the one in question, and is not negative. The
// colliders are read as its center meets them, so that everything else can take it for a point.
float ls_particle_radius;

uint ls_collider_at(uint number) {
    return LS_COLLIDERS_AT + number * LS_COLLIDER_VECTORS;
}

float ls_thickness(uint traits) {
    return ls_raw_float(traits & LS_TRAIT_THICKNESS);
}

LsCollider ls_bare_collider(uint number) {
    uint at = ls_collider_at(number), start = ls_moment_of(LS_START);
    vec4 center = ls_value(at + LS_COLLIDER_CENTER), shape = ls_value(at + LS_COLLIDER_SHAPE);
    vec4 motion = ls_value(at + LS_COLLIDER_MOTION), reach = ls_value(at + LS_COLLIDER_REACH);
    uint traits = ls_value_words(ls_moment, at + LS_COLLIDER_MIDDLE).w;
    bool hollow = LS_CONTAINERS == 1 && (traits & LS_TRAIT_FREE_WITHIN) != 0u;
    return LsCollider(number, (traits >> LS_TRAIT_KIND) & 0xFFu, traits & LS_TRAIT_RANK,
                      (traits & LS_TRAIT_SOLID) != 0u, hollow,
                      ls_vec3(ls_value_words(start, at + LS_COLLIDER_CENTER)),
                      ls_vec3(ls_value_words(start, at + LS_COLLIDER_SHAPE)), center.xyz, shape.xyz,
                      motion.xyz, motion.w, center.w, shape.w, reach.xyz,
                      ls_thickness(traits), reach.w);
}

LsSweep ls_grown(LsCollider collider, LsSweep path, float skin) {
    LsSweep grown = path;
#define LS_ASK_GROWN(name, number)                                                                 \
    if (collider.kind == number)                                                                   \
        grown = name##_grown(path, collider.hollow ? -skin : skin);
    LS_COLLIDER_KINDS(LS_ASK_GROWN)
    return grown;
}

LsCollider ls_collider(uint number) {
    LsCollider collider = ls_bare_collider(number);
#if LS_PARTICLES_ARE_SPHERES
    // A kind that grows by moving, as a plane does, moves this path from its center the other way.
    LsSweep rest = LsSweep(vec3(0.0), vec3(0.0), collider.start_shape, collider.shape, vec3(0.0),
                           vec3(0.0));
    LsSweep grown = ls_grown(collider, rest, ls_particle_radius);
    collider.start_center -= grown.from;
    collider.center -= grown.to;
    collider.start_shape = grown.shape_from;
    collider.shape = grown.shape_to;
    collider.half_bounds += ls_particle_radius;
    collider.thickness += ls_particle_radius;
    collider.size += ls_particle_radius;
#endif
    return collider;
}

bool ls_kills(LsCollider collider) {
    return LS_DEATHS == 1 && collider.rank == LS_RANK_KILLS;
}

vec3 ls_between(vec3 start, vec3 end, float share) {
    return start + (end - start) * share;
}

// The same for a collider's center or shape. Adding zero gives the bits that working it out would.
vec3 ls_passing(vec3 start, vec3 end, float share) {
    return LS_MOMENT_STRIDE == 0u ? end + 0.0 : ls_between(start, end, share);
}

// The same again, but exact at the end.
vec3 ls_reached(vec3 start, vec3 end, float share) {
    return LS_MOMENT_STRIDE == 0u || share >= 1.0 ? end : ls_between(start, end, share);
}

LsSweep ls_sweep_of(LsCollider collider, vec4 from, vec4 to) {
    return LsSweep(from.xyz - ls_passing(collider.start_center, collider.center, from.w),
                   to.xyz - ls_reached(collider.start_center, collider.center, to.w),
                   ls_passing(collider.start_shape, collider.shape, from.w),
                   ls_reached(collider.start_shape, collider.shape, to.w),
                   (collider.shape - collider.start_shape) * collider.steps_a_second, vec3(0.0));
}

LsContact ls_contact(LsCollider collider, LsSweep path) {
    LsContact contact = ls_no_contact();
#define LS_ASK_CONTACT(function, number, is_hollow)                                                \
    if (collider.kind == number && collider.hollow == is_hollow)                                   \
        contact = function(path);
    LS_COLLIDER_SWEEPS(LS_ASK_CONTACT)
    return contact;
}

// A container is all that its kind's solid is not.
LsSurface ls_surface(LsCollider collider, vec4 event) {
    vec3 point = event.xyz - ls_reached(collider.start_center, collider.center, event.w);
    vec3 shape = ls_reached(collider.start_shape, collider.shape, event.w);
    LsSurface surface = LsSurface(0.0, vec3(0.0));
#define LS_ASK_SURFACE(name, number)                                                               \
    if (collider.kind == number)                                                                   \
        surface = name##_surface(point, shape);
    LS_COLLIDER_KINDS(LS_ASK_SURFACE)
    return collider.hollow ? LsSurface(-surface.height, -surface.normal) : surface;
}

bool ls_blocks(LsCollider collider, LsSweep path) {
    bool blocks = false;
#define LS_ASK_BLOCKS(name, number)                                                                \
    if (collider.kind == number)                                                                   \
        blocks = name##_blocks(path);
    LS_COLLIDER_SOLIDS(LS_ASK_BLOCKS)
    return blocks;
}
