// The first triangle that a leg meets. A leg goes straight from one event to another.
//
// Each triangle is swept by itself, and the tree only leaves out those that are too far to touch.
// Of two at the same instant the nearer wins, and then the lower number, so the order in which the
// tree offers them changes nothing.

// lavapipe takes long to compile each copy of a test of boxes.
#if LS_LOOPS_ARE_CAPPED && LS_MESHES_MOVE
#define LS_EACH_CHILD(child) [[dont_unroll]] for (uint child = 0u; child <= LS_HIDDEN(ls_push.three); child++)
#else
#define LS_EACH_CHILD(child) [[unroll]] for (uint child = 0u; child < 4u; child++)
#endif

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

struct LsLeg {
    vec4 from, to;
    float touch; // in skins
    bool lifts;  // see LsReach
    uint rank;   // moving colliders are left out if this is below theirs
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
    if (ls_is_fixed(mesh) && ls_plainly_misses(corners, travel, reach.touch + 2.0 * reach.skin))
        return;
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

// Whether the way from the origin to `travel` may meet a box. Written so that a NaN does.
bool ls_may_meet(vec3 travel, vec3 middle, vec3 reach) {
    vec3 span = abs(travel), sweep = reach.yzx * span.zxy + reach.zxy * span.yzx;
    bvec3 apart = greaterThan(abs(middle - 0.5 * travel), reach + (0.5 + LS_ROUNDING) * span);
    return !any(apart) && !any(greaterThan(abs(cross(middle, travel)), sweep));
}

// In cells.
mat2x3 ls_node_box(uvec4 node) {
    return mat2x3(vec3(ivec3(node.xyz & ((1u << LS_BOX_BITS) - 1u))), vec3(ivec3(node.xyz >> LS_BOX_BITS)));
}

#if LS_MESHES_MOVE
mat2x3 ls_sample_box(uint nodes, uint place) {
    vec4 grid = ls_vec4(ls_nodes[nodes + LS_NODES_GRID]);
    mat2x3 box = ls_node_box(ls_nodes[nodes + place]) * grid.w;
    return mat2x3(box[0] + grid.xyz, box[1] + grid.w);
}

mat2x3 ls_posed_box(LsPose pose, uint place) {
    mat2x3 box = ls_sample_box(pose.nodes.x, place);
    box += (ls_sample_box(pose.nodes.y, place) - box) * pose.blend;
    mat3 spread = mat3(abs(pose.axes[0]), abs(pose.axes[1]), abs(pose.axes[2]));
    return mat2x3(pose.center + pose.axes * box[0], spread * box[1]);
}

// `share` of the leg is asked about.
bool ls_may_meet_moving(LsMesh mesh, uint place, LsLeg leg, float share, float margin) {
    mat2x3 first = ls_posed_box(mesh.start, place), last = ls_posed_box(mesh.end, place);
    vec3 motion = last[0] - first[0];
    vec3 travel = leg.to.xyz - leg.from.xyz - motion * (leg.to.w - leg.from.w);
    return ls_may_meet(travel * share, first[0] + motion * leg.from.w - leg.from.xyz,
                       max(first[1], last[1]) + margin);
}
#endif

// Links that wait for their turn. The first ends the walk.
uint ls_raw_links[3 * LS_BOX_LEVELS + 1];

void ls_raw_push_link(inout uint count, uint link) {
    ls_raw_links[count++] = link;
}

uint ls_raw_pop_link(inout uint count) {
    return ls_raw_links[--count];
}

// A leg in the cells of a tree that never moves.
struct LsCellLeg {
    vec3 from, travel;
    float margin;
};

// Returns the link to a child that the leg may meet, or LS_NONE, and leaves any others waiting.
uint ls_open_node(LsMesh mesh, uint link, LsLeg leg, LsCellLeg cells, float share, float margin,
                  inout uint waiting) {
    uint next = LS_NONE;
    LS_EACH_CHILD(child) {
        uvec4 node = ls_nodes[mesh.start.nodes.x + link + child];
        mat2x3 box = ls_node_box(node);
        bool meets;
#if LS_MESHES_MOVE
        if (!ls_is_fixed(mesh))
            meets = ls_may_meet_moving(mesh, link + child, leg, share, margin);
        else
#endif
            meets = ls_may_meet(cells.travel * share, box[0] - cells.from, box[1] + cells.margin);
        if (meets && next != LS_NONE)
            ls_raw_push_link(waiting, next);
        next = meets ? node.w : next;
    }
    return next;
}

void ls_walk_mesh(inout LsMeeting met, LsMesh mesh, LsLeg leg, LsReach reach) {
    float margin = reach.touch + 4.0 * reach.skin;
    vec3 corner = ls_vec3(ls_nodes[mesh.start.nodes.x + LS_NODES_GRID]);
    float inverse = ls_float(ls_nodes[mesh.start.nodes.x + LS_NODES_INVERSE]);
    LsCellLeg cells = LsCellLeg((leg.from.xyz - corner) * inverse,
                                (leg.to.xyz - leg.from.xyz) * inverse, margin * inverse + 1.0);
    uint waiting = 0u, link = LS_NODES_ROOT;
    ls_raw_push_link(waiting, LS_NONE);
    while (link != LS_NONE) {
        while ((link & LS_LINK_LEAF) == 0u) {
            link = ls_open_node(mesh, link, leg, cells, min(met.hit.contact.at, 1.0), margin, waiting);
            if (link == LS_NONE)
                link = ls_raw_pop_link(waiting);
        }
        if (link == LS_NONE)
            break;
        uint first = mesh.start.faces + (link & LS_LINK_PLACE);
        uint end = first + ((link & ~LS_LINK_LEAF) >> LS_LINK_COUNT);
        for (uint place = first; place < end; place++)
            ls_try_triangle(met, mesh, leg, reach, ls_faces[place]);
        link = ls_raw_pop_link(waiting);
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
        if ((mesh.traits & LS_TRAIT_RANK) <= leg.rank && ls_may_meet(leg.to.xyz - leg.from.xyz, middle, bounds))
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
