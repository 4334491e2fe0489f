// Where a prop's vertices are. Through a step each moves straight from its place in the pose at the
// start to that in the pose at the end.

struct LsPose {
    uvec2 vertices, nodes; // of the two samples
    float blend;           // the second's share
    uint topology, faces, count;
    mat3 axes;
    vec3 center;
};

LsPose ls_pose(uint moment, uint at) {
    uvec4 samples = ls_value_words(moment, at + LS_POSE_VERTICES);
    uvec4 faces = ls_value_words(moment, at + LS_POSE_FACES);
    vec4 x = ls_raw_vec4(ls_value_words(moment, at + LS_POSE_AXES));
    vec4 y = ls_raw_vec4(ls_value_words(moment, at + LS_POSE_AXES + 1u));
    vec4 z = ls_raw_vec4(ls_value_words(moment, at + LS_POSE_AXES + 2u));
    return LsPose(samples.xy, faces.zw, ls_raw_float(samples.z), samples.w, faces.x, faces.y,
                  mat3(x.xyz, y.xyz, z.xyz), vec3(x.w, y.w, z.w));
}

// The pose at the end of a step. A mesh whose topology changes in it keeps the shape that it had.
LsPose ls_end_pose(LsPose start, uint at) {
    LsPose end = ls_pose(ls_moment_of(LS_END), at), held = start;
    held.axes = end.axes;
    held.center = end.center;
    return end.topology == start.topology ? end : held;
}

// As the file has it.
vec3 ls_own_vertex(LsPose pose, uint number) {
    vec3 first = ls_vec3(ls_vertices(pose.vertices.x + number));
    return first + (ls_vec3(ls_vertices(pose.vertices.y + number)) - first) * pose.blend;
}

vec3 ls_vertex(LsPose pose, uint number) {
    return pose.center + pose.axes * ls_own_vertex(pose, number);
}

// A column for each corner.
mat3 ls_corners(LsPose pose, uvec4 face) {
    return mat3(ls_vertex(pose, face.x), ls_vertex(pose, face.y), ls_vertex(pose, face.z));
}

// The weights are those of the second and the third corner.
vec3 ls_point_on(mat3 corners, vec2 weights) {
    return corners[0] + (corners[1] - corners[0]) * weights.x + (corners[2] - corners[0]) * weights.y;
}
