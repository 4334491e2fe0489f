// Primitives as data: reading one from the step's table, and putting a kind's queries to it.
//
// An event is a place and, in w, a share of the step. Through a step a collider's center, turn
// and shape change evenly from their values at its start to those at its end.

struct LsCollider {
    uint number, traits, kind, rank;
    bool solid;  // it has a far side, as a plane or a container has not
    bool hollow; // a container
    vec3 start_center, start_shape, center, shape;
    vec3 velocity;
    float steps_a_second, bounce, friction;
    vec3 half_bounds;
    float thickness; // it holds a ball of this radius
    float size; // of its coordinates, which sets their rounding error
    vec4 start_turn, turn;
    vec3 spin;
};

// Where particles are spheres, this is the radius of the one in question, and is not negative. The
// colliders are read as its center meets them, so that everything else can take it for a point.
float ls_particle_radius;

uint ls_collider_at(uint number) {
    return LS_COLLIDERS_AT + number * LS_COLLIDER_VECTORS(LS_TURNED == 1);
}

float ls_thickness(uint traits) {
    return ls_raw_float(traits & LS_TRAIT_THICKNESS);
}

float ls_radius_for(uint traits) {
    return LS_PARTICLES_ARE_SPHERES == 1 && (traits & LS_TRAIT_SPHERES) != 0u ? ls_particle_radius : 0.0;
}

// By a quaternion, which is shorter than 1 between the ends of a step.
vec3 ls_turned(vec4 turn, vec3 vector) {
#if LS_TURNED
    float scale = LS_MOMENT_STRIDE == 0u ? 2.0 : 2.0 / dot(turn, turn);
    vector += cross(turn.xyz, cross(turn.xyz, vector) + vector * turn.w) * scale;
#endif
    return vector;
}

vec3 ls_unturned(vec4 turn, vec3 vector) {
    return ls_turned(vec4(turn.xyz, -turn.w), vector);
}

vec4 ls_turn_at(LsCollider collider, float share) {
    bool reached = LS_MOMENT_STRIDE == 0u || share >= 1.0;
    return reached ? collider.turn : collider.start_turn + (collider.turn - collider.start_turn) * share;
}

LsCollider ls_bare_collider(uint number) {
    uint at = ls_collider_at(number), start = ls_moment_of(LS_START);
    vec4 center = ls_value(at + LS_COLLIDER_CENTER), shape = ls_value(at + LS_COLLIDER_SHAPE);
    vec4 motion = ls_value(at + LS_COLLIDER_MOTION), reach = ls_value(at + LS_COLLIDER_REACH);
    uint traits = ls_value_words(ls_moment, at + LS_COLLIDER_MIDDLE).w;
    bool hollow = LS_CONTAINERS == 1 && (traits & LS_TRAIT_FREE_WITHIN) != 0u;
    vec4 start_turn = vec4(0.0), turn = vec4(0.0), spin = vec4(0.0);
#if LS_TURNED
    turn = ls_value(at + LS_COLLIDER_TURN);
    start_turn = ls_vec4(ls_value_words(start, at + LS_COLLIDER_TURN));
    start_turn = dot(start_turn, turn) < 0.0 ? -start_turn : start_turn; // the shorter way
    spin = ls_value(at + LS_COLLIDER_SPIN);
#endif
    return LsCollider(number, traits, (traits >> LS_TRAIT_KIND) & 0xFFu, traits & LS_TRAIT_RANK,
                      (traits & LS_TRAIT_SOLID) != 0u, hollow,
                      ls_vec3(ls_value_words(start, at + LS_COLLIDER_CENTER)),
                      ls_vec3(ls_value_words(start, at + LS_COLLIDER_SHAPE)), center.xyz, shape.xyz,
                      motion.xyz, motion.w, center.w, shape.w, reach.xyz,
                      ls_thickness(traits), reach.w, start_turn, turn, spin.xyz);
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
                           vec3(0.0), collider.turn);
    float radius = ls_radius_for(collider.traits);
    LsSweep grown = ls_grown(collider, rest, radius);
    collider.start_center -= ls_turned(collider.start_turn, grown.from);
    collider.center -= ls_turned(collider.turn, grown.to);
    collider.start_shape = grown.shape_from;
    collider.shape = grown.shape_to;
    collider.half_bounds += radius;
    collider.thickness += radius;
    collider.size += radius;
#endif
    return collider;
}

bool ls_catches(LsCollider collider) {
    return LS_CATCHES == 1 && collider.rank == LS_RANK_CATCHES;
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

vec3 ls_own_point(LsCollider collider, vec4 event) {
    vec3 offset = event.xyz - ls_reached(collider.start_center, collider.center, event.w);
    return ls_unturned(ls_turn_at(collider, event.w), offset);
}

LsSweep ls_sweep_of(LsCollider collider, vec4 from, vec4 to) {
    vec3 offset = from.xyz - ls_passing(collider.start_center, collider.center, from.w);
    return LsSweep(ls_unturned(ls_turn_at(collider, from.w), offset), ls_own_point(collider, to),
                   ls_passing(collider.start_shape, collider.shape, from.w),
                   ls_reached(collider.start_shape, collider.shape, to.w),
                   (collider.shape - collider.start_shape) * collider.steps_a_second, vec3(0.0),
                   ls_turn_at(collider, to.w));
}

// Its vectors are along the scene's axes, as the collider is turned at the path's end.
LsContact ls_contact(LsCollider collider, LsSweep path) {
    LsContact contact = ls_no_contact();
#define LS_ASK_CONTACT(function, number, is_hollow)                                                \
    if (collider.kind == number && collider.hollow == is_hollow)                                   \
        contact = function(path);
    LS_COLLIDER_SWEEPS(LS_ASK_CONTACT)
#if LS_TURNED
    vec3 arm = ls_turned(path.turn, ls_between(path.from, path.to, min(contact.at, 1.0)));
    contact.normal = ls_turned(path.turn, contact.normal);
    contact.first_normal = ls_turned(path.turn, contact.first_normal);
    contact.surface_velocity = ls_turned(path.turn, contact.surface_velocity) + cross(collider.spin, arm);
#endif
    return contact;
}

// Of the collider's own stuff at a point, but for its growth.
vec3 ls_velocity_at(LsCollider collider, vec3 point) {
    return LS_TURNED == 1 ? collider.velocity + cross(collider.spin, point - collider.center) : collider.velocity;
}

// A container is all that its kind's solid is not.
LsSurface ls_surface(LsCollider collider, vec4 event) {
    vec3 point = ls_own_point(collider, event);
    vec3 shape = ls_reached(collider.start_shape, collider.shape, event.w);
    LsSurface surface = LsSurface(0.0, vec3(0.0));
#define LS_ASK_SURFACE(name, number)                                                               \
    if (collider.kind == number)                                                                   \
        surface = name##_surface(point, shape);
    LS_COLLIDER_KINDS(LS_ASK_SURFACE)
    surface.normal = ls_turned(ls_turn_at(collider, event.w), surface.normal);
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
