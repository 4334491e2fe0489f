// The leaves of a mesh's tree that a leg may come near. A leg goes straight from one event to another.

// lavapipe takes long to compile each copy of a test of boxes.
#if LS_LOOPS_ARE_CAPPED && LS_MESHES_MOVE
#define LS_EACH_CHILD(child) [[dont_unroll]] for (uint child = 0u; child <= LS_HIDDEN(ls_push.three); child++)
#else
#define LS_EACH_CHILD(child) [[unroll]] for (uint child = 0u; child < 4u; child++)
#endif

struct LsLeg {
    vec4 from, to;
    float touch; // in skins
    bool lifts;  // see LsReach
    uint rank;   // moving colliders are left out if this is below theirs
};

// Its middle and half its size, in cells.
mat2x3 ls_raw_node_box(uvec4 node) {
    return mat2x3(vec3(ivec3(node.xyz & ((1u << LS_BOX_BITS) - 1u))), vec3(ivec3(node.xyz >> LS_BOX_BITS)));
}

// Whether the way from the origin to `travel` may meet a box. Written so that a NaN does.
bool ls_may_meet(vec3 travel, vec3 middle, vec3 reach) {
    vec3 span = abs(travel), sweep = reach.yzx * span.zxy + reach.zxy * span.yzx;
    bvec3 apart = greaterThan(abs(middle - 0.5 * travel), reach + (0.5 + LS_ROUNDING) * span);
    return !any(apart) && !any(greaterThan(abs(cross(middle, travel)), sweep));
}

#if LS_MESHES_MOVE
mat2x3 ls_sample_box(uint nodes, uint place) {
    vec4 grid = ls_vec4(ls_nodes(nodes + LS_NODES_GRID));
    mat2x3 box = ls_raw_node_box(ls_nodes(nodes + place)) * grid.w;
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

// A leg in the cells of a tree that never moves, as shares of it. All are finite.
struct LsCellLeg {
    vec3 inverse;      // for each cell along an axis
    vec3 from, margin; // before its start, and within its reach
};

LsCellLeg ls_cell_leg(LsMesh mesh, LsLeg leg, float margin) {
    vec3 corner = ls_vec3(ls_nodes(mesh.start.nodes.x + LS_NODES_GRID));
    float scale = ls_float(ls_nodes(mesh.start.nodes.x + LS_NODES_INVERSE));
    vec3 from = (leg.from.xyz - corner) * scale, travel = (leg.to.xyz - leg.from.xyz) * scale;
    // The extra cell in the margin covers this least travel too.
    vec3 inverse = 1.0 / mix(travel, vec3(1.0 / 16.0), lessThan(abs(travel), vec3(1.0 / 16.0)));
    margin = margin * scale + 1.0;
    bool tame = ls_size(from) + ls_size(travel) + margin < 1e24;
    return tame ? LsCellLeg(inverse, from * inverse, margin * abs(inverse))
                : LsCellLeg(vec3(0.0), vec3(0.0), vec3(0.0)); // meets every box
}

bool ls_raw_may_meet_cells(LsCellLeg leg, uvec4 node, float share) {
    mat2x3 box = ls_raw_node_box(node);
    vec3 middle = box[0] * leg.inverse - leg.from, reach = box[1] * abs(leg.inverse) + leg.margin;
    vec3 enters = middle - reach, leaves = middle + reach;
    return max(max(enters.x, enters.y), max(enters.z, 0.0)) <= min(min(leaves.x, leaves.y), min(leaves.z, share));
}

struct LsWalk {
    uint link;    // the next, or LS_NONE at the end
    uint waiting; // links
    float margin;
    LsCellLeg cells;
};

uint ls_raw_links[3 * LS_BOX_LEVELS + 1];

void ls_raw_push_link(inout LsWalk walk) {
    ls_raw_links[walk.waiting++] = walk.link;
}

void ls_raw_pop_link(inout LsWalk walk) {
    walk.link = ls_raw_links[--walk.waiting];
}

LsWalk ls_begin_walk(LsMesh mesh, LsLeg leg, float margin) {
    LsWalk walk = LsWalk(LS_NONE, 0u, margin, ls_cell_leg(mesh, leg, margin));
    ls_raw_push_link(walk);
    walk.link = LS_NODES_ROOT;
    return walk;
}

// Goes to a child that the leg may meet, and leaves any others waiting.
void ls_open_node(inout LsWalk walk, LsMesh mesh, LsLeg leg, float share) {
    uint first = walk.link;
    walk.link = LS_NONE;
    LS_EACH_CHILD(child) {
        uvec4 node = ls_nodes(mesh.start.nodes.x + first + child);
        bool meets;
#if LS_MESHES_MOVE
        if (!ls_is_fixed(mesh))
            meets = ls_may_meet_moving(mesh, first + child, leg, share, walk.margin);
        else
#endif
            meets = ls_raw_may_meet_cells(walk.cells, node, share);
        if (meets && walk.link != LS_NONE)
            ls_raw_push_link(walk);
        walk.link = meets ? node.w : walk.link;
    }
    if (walk.link == LS_NONE)
        ls_raw_pop_link(walk);
}

// Returns whether the walk's link is now a leaf that `share` of the leg may meet.
bool ls_find_leaf(inout LsWalk walk, LsMesh mesh, LsLeg leg, float share) {
    while ((walk.link & LS_LINK_LEAF) == 0u)
        ls_open_node(walk, mesh, leg, share);
    return walk.link != LS_NONE;
}
