// What the searches of shapes and curves share: a prop's boxes, and its poses within a step.

// The pose at a moment, but with the samples of `start` if the topology has changed since.
LsPose ls_pose_after(LsPose start, uint moment, uint at) {
    LsPose pose = ls_pose(moment, at), held = start;
    held.axes = pose.axes;
    held.center = pose.center;
    return pose.topology == start.topology ? pose : held;
}

// A node's middle and half its size, as the file has them, with room for rounding.
mat2x3 ls_box_in_sample(uint nodes, uint place) {
    vec4 grid = ls_vec4(ls_nodes(nodes + LS_NODES_GRID));
    uvec3 words = ls_nodes(nodes + place).xyz;
    vec3 middle = vec3(ivec3(words & ((1u << LS_BOX_BITS) - 1u))) * grid.w + grid.xyz;
    return mat2x3(middle, vec3(ivec3(words >> LS_BOX_BITS) + 1) * grid.w + abs(middle) * 1e-6);
}

mat2x3 ls_own_box(LsPose pose, uint place) {
    mat2x3 box = ls_box_in_sample(pose.nodes.x, place);
    return box + (ls_box_in_sample(pose.nodes.y, place) - box) * pose.blend;
}

// Links that wait for their turn, each with a word of the search's own.
uvec2 ls_raw_deferred[3 * LS_BOX_LEVELS + 2];

void ls_raw_defer(inout uint count, uvec2 item) {
    ls_raw_deferred[count++] = item;
}

uvec2 ls_raw_resume(inout uint count) {
    return ls_raw_deferred[--count];
}

uint ls_leaf_count(uint link) {
    return (link & ~LS_LINK_LEAF) >> LS_LINK_COUNT;
}

// The same leaf without its first triangle.
uint ls_rest_of_leaf(uint link) {
    return link + 1u - (1u << LS_LINK_COUNT);
}
