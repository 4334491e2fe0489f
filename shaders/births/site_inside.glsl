// A site inside a closed mesh. Points are drawn in its bounds until one is inside, which the
// triangles that cross a line through it along X decide.
//
// Two triangles work out the same products for the edge that they share, so the line passes through
// just one. Where it meets the edge itself, the point is drawn again.

// lavapipe has 65,535 for all the loops of a step, and rk4 looks for a goal four times.
const uint LS_FILL_TURNS = LS_TAKES_STEPS == 1 ? 14000u : 50000u;

struct LsSounding {
    vec3 point;
    LsSpot behind, ahead; // the nearest crossings
    vec2 distances;       // to those
    int winding;
    bool spoiled;
};

LsSounding ls_begin_sounding(LsShape shape, LsStretch stretch, uint try) {
    uint key = ls_hash(ls_hash(ls_key, 7u), try), bounds = shape.planes[LS_PLANE_BOUNDS];
    vec3 low = ls_stretched_vector(stretch, bounds), high = ls_stretched_vector(stretch, bounds + 1u);
    vec3 shares = vec3(ls_unit(ls_hash(key, 0u)), ls_unit(ls_hash(key, 1u)), ls_unit(ls_hash(key, 2u)));
    LsSpot none = LsSpot(uvec4(LS_NONE), vec2(0.0));
    return LsSounding(low + (high - low) * shares, none, none, vec2(3e38), 0, false);
}

void ls_keep_nearer(inout LsSpot kept, inout float least, LsSpot spot, float distance) {
    if (distance < least || (distance == least && spot.face.w < kept.face.w)) {
        kept = spot;
        least = distance;
    }
}

void ls_sound_triangle(inout LsSounding sounding, LsStretch stretch, uint plane, uvec4 face) {
    precise vec3 a = ls_stretched_vector(stretch, plane + face.x) - sounding.point;
    precise vec3 b = ls_stretched_vector(stretch, plane + face.y) - sounding.point;
    precise vec3 c = ls_stretched_vector(stretch, plane + face.z) - sounding.point;
    precise vec3 areas = vec3(b.y, c.y, a.y) * vec3(c.z, a.z, b.z) - vec3(b.z, c.z, a.z) * vec3(c.y, a.y, b.y);
    bool beside = any(greaterThan(min(a, min(b, c)).yz, vec2(0.0))) || any(lessThan(max(a, max(b, c)).yz, vec2(0.0)));
    bool forwards = any(greaterThan(areas, vec3(0.0)));
    if (beside || forwards == any(lessThan(areas, vec3(0.0))))
        return;
    sounding.spoiled = sounding.spoiled || any(equal(areas, vec3(0.0)));
    LsSpot spot = LsSpot(face, areas.yz / (areas.x + areas.y + areas.z));
    float x = ls_point_on(mat3(a, b, c), spot.weights).x;
    if (x > 0.0) {
        sounding.winding += forwards ? 1 : -1;
        ls_keep_nearer(sounding.ahead, sounding.distances.y, spot, x);
    } else {
        ls_keep_nearer(sounding.behind, sounding.distances.x, spot, -x);
    }
}

void ls_sound_node(vec3 point, LsStretch stretch, uint link, inout uint waiting) {
    [[unroll]] for (uint child = 0u; child < 4u; child++) {
#if LS_SOME_SHAPE(LS_SHAPE_POSED) && LS_TAKES_STEPS == 0
        mat2x3 box = ls_own_box(stretch.start, link + child);
        box += (ls_own_box(stretch.end, link + child) - box) * stretch.share;
#else
        mat2x3 box = ls_box_in_sample(stretch.start.nodes.x, link + child);
#endif
        if (all(lessThanEqual(abs(box[0] - point).yz, box[1].yz)))
            ls_raw_defer(waiting, uvec2(ls_nodes(stretch.start.nodes.x + link + child).w, 0u));
    }
}

// Parts that overlap are filled once, if the faces say which side is out.
bool ls_is_inside(LsShape shape, LsSounding sounding) {
    bool wound = LS_SHAPE_IS(shape, LS_SHAPE_ORIENTED) ? sounding.winding != 0 : (sounding.winding & 1) != 0;
    return wound && !sounding.spoiled && sounding.behind.face.w != LS_NONE;
}

// Leaves the site as it is if no point is found. One loop does it all, so that no invocation waits
// for the walks of another.
void ls_move_inside(inout LsSite site, LsShape shape, LsStretch stretch) {
    LsSounding sounding = ls_begin_sounding(shape, stretch, 0u);
    uint waiting = 0u, tries = 0u;
    ls_raw_defer(waiting, uvec2(LS_NODES_ROOT, 0u));
    for (uint turn = 0u; turn < LS_FILL_TURNS && waiting > 0u; turn++) {
        uint link = ls_raw_resume(waiting).x;
        if ((link & LS_LINK_LEAF) == 0u) {
            ls_sound_node(sounding.point, stretch, link, waiting);
        } else if (ls_leaf_count(link) > 0u) {
            ls_sound_triangle(sounding, stretch, shape.planes[LS_PLANE_REST],
                              ls_faces(stretch.start.faces + (link & LS_LINK_PLACE)));
            if (ls_leaf_count(link) > 1u)
                ls_raw_defer(waiting, uvec2(ls_rest_of_leaf(link), 0u));
        }
        if (waiting == 0u && !ls_is_inside(shape, sounding) && ++tries < LS_FILL_TRIES) {
            sounding = ls_begin_sounding(shape, stretch, tries);
            ls_raw_defer(waiting, uvec2(LS_NODES_ROOT, 0u));
        }
    }
    if (waiting == 0u && ls_is_inside(shape, sounding))
        site = LsSite(sounding.behind, sounding.ahead,
                      sounding.distances.x / (sounding.distances.x + sounding.distances.y));
}
