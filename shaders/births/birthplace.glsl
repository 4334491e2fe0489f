// Where on a mesh a particle is born, and what it finds there.

struct LsBirthplace {
    LsStretch stretch;
    LsSite site;
    bool held; // the mesh stands still until its topology changes, so only the file knows its motion
};

// `share` of the step has passed. The step that leads to the run's first instant runs backwards.
LsBirthplace ls_find_birthplace(LsShape shape, mat3 turn, float share, bool backwards) {
    LsPose start = ls_still_pose(shape);
    start.axes = mat3(turn[0] * shape.size.x, turn[1] * shape.size.y, turn[2] * shape.size.z);
    LsPose end = start;
    bool held = false;
#if LS_SOME_SHAPE(LS_SHAPE_POSED)
    if (LS_SHAPE_IS(shape, LS_SHAPE_POSED)) {
        start = ls_pose(ls_moment_of(LS_START), shape.pose_at);
        end = ls_pose(ls_moment_of(LS_END), shape.pose_at);
        held = start.topology != end.topology ||
               ls_value_words(ls_moment_of(backwards ? LS_END : LS_START), shape.pose_at + LS_POSE_HELD).x != 0u;
        if (start.topology != end.topology && ((share >= 1.0 && end.count > 0u) || start.count == 0u))
            start = end;
        end = ls_end_pose(start, shape.pose_at);
    }
#endif
    LsStretch stretch = LsStretch(start, end, share);
    return LsBirthplace(stretch, ls_choose_site(shape, stretch), held);
}

vec3 ls_value_there(LsBirthplace there, uint plane) {
    LsStretch stretch = there.stretch;
    return ls_part_way(ls_at_site(stretch.start, there.site, plane), ls_at_site(stretch.end, there.site, plane),
                       stretch.share);
}

// From the center, of a mesh that has poses.
vec3 ls_offset_there(LsBirthplace there) {
    LsStretch stretch = there.stretch;
    return ls_part_way(stretch.start.axes * ls_at_site(stretch.start, there.site, 0u),
                       stretch.end.axes * ls_at_site(stretch.end, there.site, 0u), stretch.share);
}

mat3 ls_axes_there(LsBirthplace there) {
    mat3 start = there.stretch.start.axes, end = there.stretch.end.axes;
    float share = there.stretch.share;
    return mat3(ls_part_way(start[0], end[0], share), ls_part_way(start[1], end[1], share),
                ls_part_way(start[2], end[2], share));
}

// So that its square neither overflows nor vanishes.
vec3 ls_safe_direction(vec3 vector, vec3 otherwise) {
    float size = ls_size(vector);
    return size > 0.0 ? ls_direction(vector / size, otherwise) : otherwise;
}

// Outward, also where the mesh is mirrored.
vec3 ls_normal_there(LsShape shape, LsBirthplace there) {
    LsStretch stretch = there.stretch;
    mat3 start = ls_own_corners(stretch.start, there.site.near.face, 0u);
    mat3 end = ls_own_corners(stretch.end, there.site.near.face, 0u);
    vec3 corner = ls_part_way(start[0], end[0], stretch.share), none = vec3(0.0), up = vec3(0.0, 1.0, 0.0);
    vec3 normal = cross(ls_safe_direction(ls_part_way(start[1], end[1], stretch.share) - corner, none),
                        ls_safe_direction(ls_part_way(start[2], end[2], stretch.share) - corner, none));
    if (shape.corner_planes.y != 0u)
        normal = ls_safe_direction(ls_value_there(there, shape.corner_planes.y), normal);
    mat3 axes = ls_axes_there(there);
    mat3 cofactors = mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return ls_safe_direction(cofactors * (dot(cofactors[2], axes[2]) < 0.0 ? -normal : normal), up);
}

// The velocity with which the mesh deforms.
vec3 ls_motion_there(LsShape shape, LsBirthplace there, bool backwards) {
    vec3 moved = ls_at_site(there.stretch.end, there.site, 0u) - ls_at_site(there.stretch.start, there.site, 0u);
    vec3 velocity = (backwards ? -moved : moved) / ls_dt();
    if (there.held)
        velocity = shape.corner_planes.w != 0u ? ls_value_there(there, shape.corner_planes.w) : vec3(0.0);
    return ls_axes_there(there) * velocity;
}

void ls_inherit_Cd(inout vec3 color, LsShape shape, LsBirthplace there) {
    color *= max(ls_value_there(there, shape.corner_planes.x), 0.0);
}

void ls_inherit_N(out vec3 normal, LsShape shape, LsBirthplace there) {
    normal = ls_normal_there(shape, there);
}

void ls_inherit_uv(out vec2 uv, LsShape shape, LsBirthplace there) {
    uv = ls_value_there(there, shape.corner_planes.z).xy;
}
