// A damped spring to a point of the shape. Where that moves, it is found at the step's start, middle
// and end, and the parabola through those gives its place and its velocity.

vec3 ls_goal_part(uint moment, uint at, uint part) {
    return ls_vec3(ls_value_words(moment, at + LS_GOAL_GEOMETRY + part));
}

LsShape ls_goal_shape(uint moment, uint at) {
    uint record = at + LS_FORCE_SHAPE;
    return ls_make_shape(ls_value_words(moment, record), ls_value_words(moment, record + 1u),
                         ls_value_words(moment, record + 2u), uvec4(0u), ls_goal_part(moment, at, LS_GEOMETRY_SIZE),
                         ls_goal_part(moment, at, LS_GEOMETRY_AXIS), ls_goal_part(moment, at, LS_GEOMETRY_RADII));
}

// What a particle's goal is in all poses of a step.
struct LsAnchor {
    bool exists;
#if LS_SOME_SHAPE(LS_SHAPE_MESH)
    LsPose start;
    LsSite site;
#endif
};

LsAnchor ls_find_anchor(LsShape shape) {
    LsAnchor anchor;
    anchor.exists = true;
#if LS_SOME_SHAPE(LS_SHAPE_MESH)
    if (LS_SHAPE_IS(shape, LS_SHAPE_MESH)) {
        anchor.start = ls_still_pose(shape);
        if (LS_SHAPE_IS(shape, LS_SHAPE_POSED))
            anchor.start = ls_pose(ls_moment_of(LS_START), shape.pose_at);
        anchor.exists = anchor.start.count > 0u;
        if (anchor.exists)
            anchor.site = ls_choose_site(shape, LsStretch(anchor.start, anchor.start, 0.0));
    }
#endif
    return anchor;
}

// From the shape's center.
vec3 ls_goal_offset(LsAnchor anchor, uint moment, uint at) {
    LsShape shape = ls_goal_shape(moment, at);
    vec3 point = ls_sample_shape(shape);
#if LS_SOME_SHAPE(LS_SHAPE_MESH)
    if (LS_SHAPE_IS(shape, LS_SHAPE_MESH)) {
        LsPose pose = anchor.start;
        if (LS_SHAPE_IS(shape, LS_SHAPE_POSED))
            pose = ls_pose_after(pose, moment, shape.pose_at);
        point = ls_at_site(pose, anchor.site, 0u) * shape.size;
    }
#endif
    if (LS_SHAPE_IS(shape, LS_SHAPE_TURNED))
        point = ls_shape_turn(ls_goal_part(moment, at, LS_GEOMETRY_TURN), ls_goal_part(moment, at, LS_GEOMETRY_TURN + 1u)) * point;
    return point;
}

// The goal's place and velocity.
mat2x3 ls_goal_state(LsAnchor anchor, uint at) {
#if LS_SOME_SHAPE(LS_SHAPE_MOVING)
    uint middle = ls_moment_of(LS_MIDDLE);
    mat3 offsets = mat3(0.0);
    [[dont_unroll]] for (uint i = 0u; i < LS_HIDDEN(ls_push.three); i++)
        offsets = mat3(offsets[1], offsets[2], ls_goal_offset(anchor, middle + i - 1u, at));
    vec3 center = ls_goal_part(middle, at, LS_GEOMETRY_CENTER);
    vec3 before = (ls_goal_part(middle - 1u, at, LS_GEOMETRY_CENTER) - center) + (offsets[0] - offsets[1]);
    vec3 after = (ls_goal_part(middle + 1u, at, LS_GEOMETRY_CENTER) - center) + (offsets[2] - offsets[1]);
    float instant = LS_ADAPTIVE == 1 && ls_within ? ls_instant : float(int(ls_moment - middle));
    vec3 travel = after - before, bend = (after + before) * instant;
    // Euler looks only at the start, where the parabola through a jump would run backwards.
    vec3 velocity = (LS_INTEGRATOR_EULER == 1 ? travel : travel + 2.0 * bend) / ls_dt();
    return mat2x3(center + offsets[1] + (0.5 * instant) * (travel + bend), velocity);
#else
    return mat2x3(ls_goal_part(ls_moment, at, LS_GEOMETRY_CENTER) + ls_goal_offset(anchor, ls_moment, at), vec3(0.0));
#endif
}

vec3 ls_goal(LsParticle particle, uint at) {
    vec2 strength_damping = ls_value(at).xy;
    if (strength_damping == vec2(0.0))
        return vec3(0.0);
    ls_place = uint(particle.id);
    ls_key = ls_hash(ls_value_words(ls_moment, at + LS_FORCE_SHAPE)[LS_SHAPE_KEY], ls_place);
    LsAnchor anchor = ls_find_anchor(ls_goal_shape(ls_moment, at));
    if (!anchor.exists)
        return vec3(0.0);
    mat2x3 goal = ls_goal_state(anchor, at);
    return (strength_damping.x * (goal[0] - particle.P) + strength_damping.y * (goal[1] - particle.v)) * particle.mass;
}
