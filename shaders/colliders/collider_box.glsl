// A block, and a container with square corners. The shape is half the size.

vec3 ls_sides(vec3 point) {
    return mix(vec3(1.0), vec3(-1.0), lessThan(point, vec3(0.0)));
}

vec3 ls_crossings(vec3 from, vec3 to) {
    return vec3(ls_crossing(from.x, to.x), ls_crossing(from.y, to.y), ls_crossing(from.z, to.z));
}

// The slab test: the path is inside from its last entry into a slab to its first exit from one.
// Lifted, a sliding particle meets a box that stands on its floor, and not one flush with it.
LsContact ls_box(LsSweep path) {
    vec3 sides = ls_sides(path.from);
    vec3 from = sides * (path.from + path.lift), to = sides * (path.to + path.lift);
    vec3 near_from = from - path.shape_from, near_to = to - path.shape_to;
    vec3 entries = ls_crossings(near_from, near_to);
    bvec3 outside = greaterThan(near_from, vec3(0.0));
    vec3 exits = ls_crossings(from + path.shape_from, to + path.shape_to);
    exits = min(exits, mix(ls_crossings(-near_from, -near_to), vec3(1.0), outside));
    // A path that starts inside leaves by the nearest face.
    vec3 axis = ls_largest_axis(mix(near_from, entries, outside));
    float at = dot(entries, axis);
    exits = max(exits, axis);
    bool beside = any(greaterThan(min(near_from, near_to) * (1.0 - axis), vec3(0.0)));
    if (beside || at > min(exits.x, min(exits.y, exits.z)))
        return ls_no_contact();
    return LsContact(at, sides * axis, dot(sides * path.to - path.shape_to, axis),
                     sides * axis * path.growth, vec3(0.0));
}

// The face that the point is highest above, so that a grown box is still a box.
LsSurface ls_box_surface(vec3 point, vec3 shape) {
    vec3 heights = abs(point) - shape;
    return LsSurface(ls_largest(heights), ls_sides(point) * ls_largest_axis(heights));
}

LsSweep ls_box_grown(LsSweep path, float skin) {
    path.shape_from = max(path.shape_from + skin, 0.0);
    path.shape_to = max(path.shape_to + skin, 0.0);
    return path;
}

// Whether the path rises over one of three faces before it has sunk under the face that it
// `enters`. Each is given by the path's heights at both ends, whose products order the crossings.
bool ls_leaves_before(vec2 enters, vec3 from, vec3 to) {
    bool sooner = any(greaterThan(enters.x * max(to, 0.0), enters.y * min(from, 0.0)));
    return enters.x > 0.0 && sooner;
}

// The slab test again, without dividing.
bool ls_box_blocks(LsSweep path) {
    vec3 sides = ls_sides(path.from), from = sides * path.from, to = sides * path.to;
    vec3 near_from = from - path.shape_from, near_to = to - path.shape_to;
    vec3 far_from = -from - path.shape_from, far_to = -to - path.shape_to;
    // Where the path ends outside a slab, it is the face on that side that it left by.
    vec3 out_from = mix(near_from, far_from, greaterThan(far_to, near_to));
    vec3 out_to = max(near_to, far_to);
    bool beside = any(greaterThan(min(near_from, near_to), vec3(0.0)));
    return !(beside || ls_leaves_before(vec2(near_from.x, near_to.x), out_from, out_to) ||
             ls_leaves_before(vec2(near_from.y, near_to.y), out_from, out_to) ||
             ls_leaves_before(vec2(near_from.z, near_to.z), out_from, out_to));
}

LsContact ls_box_inside(LsSweep path) {
    vec3 sides = ls_sides(path.to), heights = path.shape_to - sides * path.to;
    vec3 exits = ls_crossings(path.shape_from - sides * path.from, heights);
    vec3 axis = ls_largest_axis(-mix(exits, 1.0 + heights, greaterThanEqual(heights, vec3(0.0))));
    return LsContact(dot(exits, axis), -sides * axis, dot(heights, axis),
                     sides * axis * path.growth, vec3(0.0));
}

vec3 ls_box_anchor(vec3 point, vec3 shape) {
    vec3 face = ls_largest_axis(abs(point) - shape);
    return ls_sides(point) * clamp(abs(point) / max(shape, 1e-30), face, vec3(1.0));
}

vec3 ls_box_anchored(vec3 anchor, vec3 shape) {
    return anchor * shape;
}
