// The first triangle that a leg meets.
//
// Each triangle is swept by itself, and the tree only leaves out those that are too far to touch.
// Of two at the same instant the nearer wins, and then the lower number, so the order in which the
// tree offers them changes nothing.

// What a leg met: a triangle, or in mesh_solver.glsl another collider too.
struct LsMeeting {
    LsHit hit;        // the contact's height is that of the leg's end, over where a particle rests
    float clearance;  // and this is that of its start
    float distance;   // from the surface, at the contact
    float skin;
    bool deep;
    uint traits;
    uvec4 face;
    vec2 weights;
    bool over_face;
};

LsMeeting ls_no_meeting() {
    return LsMeeting(ls_no_hit(), 0.0, LS_HUGE, 0.0, false, 0u, uvec4(0u), vec2(0.0), false);
}

bool ls_comes_first(LsMeeting met, float at, float distance, uint collider, uint triangle) {
    bool lower = collider == met.hit.collider && triangle < met.face.w;
    bool nearer = distance < met.distance || (distance == met.distance && lower);
    return at <= 1.0 && (at < met.hit.contact.at || (at == met.hit.contact.at && nearer));
}

void ls_try_triangle(inout LsMeeting met, LsMesh mesh, LsLeg leg, LsReach reach, uvec4 face) {
    LsCourse course = ls_course(mesh, face);
    vec3 travel = leg.to.xyz - leg.from.xyz;
    mat3 corners = course.corners - mat3(leg.from.xyz, leg.from.xyz, leg.from.xyz);
    mat3 motion = mat3(-travel, -travel, -travel);
#if LS_MESHES_MOVE
    corners += course.motion * leg.from.w;
    motion += course.motion * (leg.to.w - leg.from.w);
#endif
    LsTriangleHit hit = ls_sweep_triangle(corners, motion, reach, min(met.hit.contact.at, 1.0));
    uint collider = LS_FIRST_MESH + mesh.number;
    if (!ls_comes_first(met, hit.at, hit.distance - reach.radius, collider, face.w))
        return;
    float height = hit.height - reach.radius - LS_RESTING * reach.skin;
    vec3 velocity = LS_MESHES_MOVE == 1 ? ls_point_on(course.motion, hit.weights) / ls_dt() : vec3(0.0);
    met.hit.contact = LsContact(hit.at, hit.normal, height + hit.rise * (1.0 - hit.at), velocity, vec3(0.0));
    met.hit.collider = collider;
    met.clearance = height - hit.rise * hit.at;
    met.distance = hit.distance - reach.radius;
    met.deep = height < (LS_DEEP - LS_RESTING) * reach.skin;
    met.face = face;
    met.weights = hit.weights;
    met.over_face = hit.over_face;
}

// Triangles wait until there are a few, so that a GPU's invocations sweep theirs at the same time.
const uint LS_GATHERED = 3u;
uint ls_raw_gathered[LS_GATHERED + 7u];

void ls_raw_gather(inout uint count, uint place) {
    ls_raw_gathered[count++] = place;
}

uint ls_raw_last_gathered(inout uint count) {
    return ls_raw_gathered[--count];
}

void ls_gather_leaf(inout uint gathered, LsMesh mesh, uint link, LsLeg leg, float margin) {
    uint first = mesh.start.faces + (link & LS_LINK_PLACE);
    uint end = first + ((link & ~LS_LINK_LEAF) >> LS_LINK_COUNT);
    mat3 from = mat3(leg.from.xyz, leg.from.xyz, leg.from.xyz);
    for (uint place = first; place < end; place++)
        if (!ls_is_fixed(mesh) ||
            !ls_plainly_misses(ls_fixed_corners(mesh, ls_faces(place)) - from, leg.to.xyz - leg.from.xyz, margin))
            ls_raw_gather(gathered, place);
}

void ls_walk_mesh(inout LsMeeting met, LsMesh mesh, LsLeg leg, LsReach reach) {
    LsWalk walk = ls_begin_walk(mesh, leg, reach.touch + 4.0 * reach.skin);
    while (walk.link != LS_NONE) {
        uint gathered = 0u;
        float share = min(met.hit.contact.at, 1.0);
        while (gathered < LS_GATHERED && ls_find_leaf(walk, mesh, leg, share)) {
            ls_gather_leaf(gathered, mesh, walk.link, leg, reach.touch + 2.0 * reach.skin);
            ls_raw_pop_link(walk);
        }
        while (gathered > 0u)
            ls_try_triangle(met, mesh, leg, reach, ls_faces(ls_raw_last_gathered(gathered)));
    }
}

bool ls_catches_by(uint traits) {
    return LS_CATCHES == 1 && (traits & LS_TRAIT_RANK) == LS_RANK_CATCHES;
}

// Keeps `met` unless a mesh comes before it.
void ls_meet_meshes(inout LsMeeting met, LsLeg leg) {
    float skin = ls_mesh_skin(leg.from.xyz);
    for (uint number = 0u; number < LS_HIDDEN(uint(LS_MESHES)); number++) {
        LsMesh mesh = ls_mesh(number);
        float radius = ls_radius_for(mesh.traits);
        LsReach reach = LsReach(radius, skin, radius + leg.touch * skin, ls_value(ls_mesh_at(number) + LS_MESH_REACH).w,
                                leg.lifts && !ls_catches_by(mesh.traits));
        vec3 middle = ls_value(ls_mesh_at(number) + LS_MESH_MIDDLE).xyz - leg.from.xyz;
        vec3 bounds = ls_value(ls_mesh_at(number) + LS_MESH_REACH).xyz + (reach.touch + 4.0 * skin);
        if ((mesh.traits & LS_TRAIT_RANK) <= leg.rank && ls_applies(LS_FIRST_MESH + number) &&
            ls_may_meet(leg.to.xyz - leg.from.xyz, middle, bounds))
            ls_walk_mesh(met, mesh, leg, reach);
    }
    if (met.hit.collider == LS_NONE || met.hit.collider < LS_FIRST_MESH)
        return;
    uvec4 header = ls_value_words(ls_moment, ls_mesh_at(met.hit.collider - LS_FIRST_MESH) + LS_MESH_HEADER);
    met.hit.bounce = ls_raw_float(header.z);
    met.hit.friction = ls_raw_float(header.w);
    met.hit.catches = ls_catches_by(met.traits = header.y);
    met.hit.slack = 4.0 * (met.skin = skin);
}
