// Particles that have stuck. Each keeps its place in the collider's own terms, so it never drifts.
//
// Its `host` is the collider's number plus one, above a mesh's triangle. On a primitive its `anchor` is
// the kind's. On a mesh that is the triangle's weights and the topology, and its `stance` is the way
// from the surface to its center, along the triangle's axes.

const uint LS_HOST_SHIFT = 24u;

uint ls_host_of(LsParticle particle) {
    return (particle.host >> LS_HOST_SHIFT) - 1u;
}

bool ls_sticks(uint collider) {
    uint traits_at = ls_collider_at(collider) + LS_COLLIDER_MIDDLE;
#if LS_MESHES
    if (collider >= LS_FIRST_MESH)
        return (ls_mesh(collider - LS_FIRST_MESH).traits & LS_TRAIT_STICKS) != 0u;
#endif
    return (ls_value_words(ls_moment, traits_at).w & LS_TRAIT_STICKS) != 0u;
}

// A collider's time may be over, and a mesh that has changed its topology no longer has the triangle.
void ls_drop_if_lost(inout LsParticle particle) {
    if (LS_COLLIDERS_SCOPED == 1 && particle.host != 0u && !ls_applies(ls_host_of(particle)))
        particle.host = 0u;
#if LS_MESHES
    uint host = ls_host_of(particle);
    if (particle.host != 0u && host >= LS_FIRST_MESH &&
        particle.anchor.z != float(ls_mesh(host - LS_FIRST_MESH).start.topology))
        particle.host = 0u;
#endif
}

void ls_attach(inout LsParticle particle) {
    particle.host = (ls_catch.collider + 1u) << LS_HOST_SHIFT | ls_catch.face.w;
#if LS_MESHES
    if (ls_catch.collider >= LS_FIRST_MESH) {
        LsMesh mesh = ls_mesh(ls_catch.collider - LS_FIRST_MESH);
        LsCourse course = ls_course(mesh, ls_catch.face);
        particle.anchor = vec3(ls_catch.weights, float(mesh.start.topology));
        particle.stance = ls_catch.normal * ls_triangle_axes(course.corners + course.motion * ls_catch.event.w);
        return;
    }
#endif
#if LS_PRIMITIVES
    LsCollider collider = ls_collider(ls_catch.collider);
    vec3 point = ls_own_point(collider, ls_catch.event);
    vec3 shape = ls_reached(collider.start_shape, collider.shape, ls_catch.event.w);
#define LS_ASK_ANCHOR(name, number)                                                                \
    if (collider.kind == number)                                                                   \
        particle.anchor = name##_anchor(point, shape);
    LS_COLLIDER_KINDS(LS_ASK_ANCHOR)
#endif
}

vec3 ls_anchored(LsCollider collider, vec3 anchor, vec3 shape) {
    vec3 point = anchor;
#define LS_ASK_ANCHORED(name, number)                                                              \
    if (collider.kind == number)                                                                   \
        point = name##_anchored(anchor, shape);
    LS_COLLIDER_KINDS(LS_ASK_ANCHORED)
    return point;
}

void ls_follow_host(inout LsParticle particle) {
    uint host = ls_host_of(particle);
#if LS_MESHES
    if (host >= LS_FIRST_MESH) {
        LsMesh mesh = ls_mesh(host - LS_FIRST_MESH);
        LsCourse course = ls_course(mesh, ls_faces(mesh.start.faces + (particle.host & ((1u << LS_HOST_SHIFT) - 1u))));
        mat3 corners = course.corners + course.motion;
        vec3 point = ls_point_on(corners, particle.anchor.xy);
        float height = ls_radius_for(mesh.traits) + LS_RESTING * ls_mesh_skin(point);
        particle.P = point + ls_triangle_axes(corners) * particle.stance * height;
        particle.v = ls_point_on(course.motion, particle.anchor.xy) / ls_dt();
        return;
    }
#endif
#if LS_PRIMITIVES
    LsCollider collider = ls_collider(host);
    vec3 first = ls_turned(collider.start_turn, ls_anchored(collider, particle.anchor, collider.start_shape));
    vec3 last = ls_turned(collider.turn, ls_anchored(collider, particle.anchor, collider.shape));
    particle.P = collider.center + last;
    particle.v = collider.velocity + (last - first) * collider.steps_a_second;
#endif
}
