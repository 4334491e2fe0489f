// Accelerations along the nearest line of a curve, towards it and around it. Of two lines that are
// as near the lower number wins, so the shape of the tree changes nothing.

// The adaptive integrator's instants lie on the parabola through a step's three poses.
#define LS_CURVES_BEND (LS_CURVES_MOVE == 1 && LS_ADAPTIVE == 1)

struct LsCurve {
    LsPose pose;
#if LS_CURVES_BEND
    LsPose first, last;
    vec2 weights; // of those two
#endif
};

LsCurve ls_curve_now(uint pose_at) {
    LsPose pose = ls_pose(ls_moment, pose_at);
#if LS_CURVES_BEND
    if (!ls_within)
        return LsCurve(pose, pose, pose, vec2(0.0));
    LsPose first = ls_pose(ls_moment - 1u, pose_at), last = ls_pose_after(first, ls_moment + 1u, pose_at);
    return LsCurve(ls_pose_after(first, ls_moment, pose_at), first, last,
                   (0.5 * ls_instant) * (ls_instant + vec2(-1.0, 1.0)));
#else
    return LsCurve(pose);
#endif
}

vec3 ls_curve_vertex(LsCurve curve, uint number) {
#if LS_CURVES_BEND
    vec3 vertex = ls_vertex(curve.pose, number);
    return vertex + mat2x3(ls_vertex(curve.first, number) - vertex, ls_vertex(curve.last, number) - vertex) * curve.weights;
#elif LS_CURVES_MOVE
    return ls_vertex(curve.pose, number);
#else
    return ls_vec3(ls_vertices(curve.pose.vertices.x + number));
#endif
}

mat2x3 ls_box_in_pose(LsPose pose, uint place) {
    mat2x3 box = ls_own_box(pose, place);
    mat3 spread = mat3(abs(pose.axes[0]), abs(pose.axes[1]), abs(pose.axes[2]));
    return mat2x3(pose.center + pose.axes * box[0], spread * box[1] + abs(pose.center) * 1e-6);
}

mat2x3 ls_curve_box(LsCurve curve, uint place) {
#if LS_CURVES_BEND
    mat2x3 box = ls_box_in_pose(curve.pose, place);
    mat2x3 first = ls_box_in_pose(curve.first, place), last = ls_box_in_pose(curve.last, place);
    return mat2x3(box[0] + mat2x3(first[0] - box[0], last[0] - box[0]) * curve.weights,
                  box[1] * (1.0 - curve.weights.x - curve.weights.y) + mat2x3(first[1], last[1]) * abs(curve.weights));
#elif LS_CURVES_MOVE
    return ls_box_in_pose(curve.pose, place);
#else
    return ls_box_in_sample(curve.pose.nodes.x, place);
#endif
}

struct LsNearestLine {
    uvec4 line;   // its number is LS_NONE until one is found
    float square; // of the distance
    float along;  // from 0 to 1
    vec3 inward;  // from the particle to there
};

void ls_try_line(inout LsNearestLine nearest, LsCurve curve, vec3 point, uvec4 line) {
    vec3 from = ls_curve_vertex(curve, line.x), span = ls_curve_vertex(curve, line.y) - from;
    float size = dot(span, span), along = clamp(dot(point - from, span) / max(size, 1e-37), 0.0, 1.0);
    vec3 inward = (from - point) + span * along;
    float square = dot(inward, inward);
    if (size > 0.0 && (square < nearest.square || (square == nearest.square && line.w < nearest.line.w)))
        nearest = LsNearestLine(line, square, along, inward);
}

// A node's link, and the bits of a little less than the square of its distance, which sort as it does.
uvec2 ls_weigh_node(LsCurve curve, vec3 point, uint place) {
    mat2x3 box = ls_curve_box(curve, place);
    vec3 gap = max(abs(box[0] - point) * 0.999999 - box[1], 0.0);
    return uvec2(ls_nodes(curve.pose.nodes.x + place).w, ls_raw_bits(dot(gap, gap)));
}

void ls_farther_first(inout uvec2 a, inout uvec2 b) {
    uvec2 farther = a.y < b.y ? b : a;
    b = a.y < b.y ? a : b;
    a = farther;
}

void ls_defer_children(LsCurve curve, vec3 point, uint link, uint reach, inout uint waiting) {
    uvec2 a = ls_weigh_node(curve, point, link), b = ls_weigh_node(curve, point, link + 1u);
    uvec2 c = ls_weigh_node(curve, point, link + 2u), d = ls_weigh_node(curve, point, link + 3u);
    ls_farther_first(a, b);
    ls_farther_first(c, d);
    ls_farther_first(a, c);
    ls_farther_first(b, d);
    ls_farther_first(b, c);
    if (a.y <= reach) ls_raw_defer(waiting, a);
    if (b.y <= reach) ls_raw_defer(waiting, b);
    if (c.y <= reach) ls_raw_defer(waiting, c);
    if (d.y <= reach) ls_raw_defer(waiting, d);
}

LsNearestLine ls_find_nearest_line(LsCurve curve, vec3 point, float radius) {
    LsNearestLine nearest = LsNearestLine(uvec4(LS_NONE), radius * radius, 0.0, vec3(0.0));
    uint waiting = 0u;
    ls_raw_defer(waiting, uvec2(LS_NODES_ROOT, 0u));
    while (waiting > 0u) {
        uvec2 next = ls_raw_resume(waiting);
        uint link = next.x, reach = ls_raw_bits(nearest.square);
        if (next.y > reach)
            continue;
        if ((link & LS_LINK_LEAF) == 0u) {
            ls_defer_children(curve, point, link, reach, waiting);
        } else if (ls_leaf_count(link) > 0u) {
            ls_try_line(nearest, curve, point, ls_faces(curve.pose.faces + (link & LS_LINK_PLACE)));
            if (ls_leaf_count(link) > 1u)
                ls_raw_defer(waiting, uvec2(ls_rest_of_leaf(link), next.y));
        }
    }
    return nearest;
}

// It turns evenly to half-way between two lines at their corner, from a radius before that or from
// the line's middle.
vec3 ls_curve_tangent(LsCurve curve, LsNearestLine nearest, uint neighbors, float radius) {
    vec3 from = ls_curve_vertex(curve, nearest.line.x), to = ls_curve_vertex(curve, nearest.line.y);
    bool late = nearest.along > 0.5;
    vec3 beyond = ls_curve_vertex(curve, neighbors + 2u * nearest.line.w + uint(late));
    float size = length(to - from), to_corner = size * min(nearest.along, 1.0 - nearest.along);
    vec3 own = (to - from) / size, other = ls_direction(late ? beyond - to : from - beyond, own);
    return ls_direction(own + (other - own) * max(0.5 - 0.5 * to_corner / min(radius, 0.5 * size), 0.0), own);
}

vec3 ls_curve(LsParticle particle, uint at) {
    vec4 values = ls_value(at); // follow, suction, orbit and radius
    float radius = values.w;
    LsCurve curve = ls_curve_now(ls_value_words(ls_moment, at + LS_FORCE_SHAPE)[LS_SHAPE_POSE]);
    LsNearestLine nearest = ls_find_nearest_line(curve, particle.P, radius);
    if (nearest.line.w == LS_NONE)
        return vec3(0.0);
    uint neighbors = ls_value_words(ls_moment, at + LS_FORCE_SHAPE + LS_SHAPE_PLANES / 4u).x;
    vec3 tangent = ls_curve_tangent(curve, nearest, neighbors, radius);
    // Only across the curve, so that nothing is held back at its end; and softened at its core.
    vec3 inward = (nearest.inward - tangent * dot(nearest.inward, tangent)) / radius;
    inward /= sqrt(dot(inward, inward) + 0.01);
    float fade = 1.0 - nearest.square / (radius * radius);
    return (values.x * tangent + values.y * inward + values.z * cross(inward, tangent)) * (fade * fade * particle.mass);
}
