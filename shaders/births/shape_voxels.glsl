// The shapes `volume` and `image`. The first of a shape's own words is where its sample is.

vec3 ls_pixel_color; // where the last point was drawn on an image that has colours

// These need more random numbers than a shape has streams.
uint ls_voxel_hash(uint stream) {
    return ls_hash(ls_hash(ls_key, 0u), stream);
}

vec3 ls_voxel_draws(uint stream) {
    return vec3(ls_unit(ls_voxel_hash(stream)), ls_unit(ls_voxel_hash(stream + 1u)), ls_unit(ls_voxel_hash(stream + 2u)));
}

// One of `count` items, by their shares.
uint ls_choose_by_share(uint at, uint first, uint stride, uint count, uint stream) {
    uint low = 0u, value = min(ls_voxel_hash(stream), 0xFFFFFFFEu);
    while (count > 1u) {
        uint lower_half = count >> 1;
        if (ls_raw_voxel_word(at + LS_VOXELS_DATA, first + (low + lower_half) * stride) <= value)
            low += lower_half;
        count -= lower_half;
    }
    return low;
}

// `share` of the step has passed. Each sample gives its share of the points, unless it is empty.
uint ls_choose_voxels(uint pose_at, float share) {
    uvec4 start = ls_value_words(ls_moment_of(LS_START), pose_at + LS_VOXEL_POSE_SAMPLES);
    uvec4 end = ls_value_words(ls_moment_of(LS_END), pose_at + LS_VOXEL_POSE_SAMPLES);
    uvec4 pose = ls_draw(5u) < share ? end : start;
    uint chosen = ls_draw(6u) < ls_raw_float(pose.z) ? pose.y : pose.x;
    return ls_vertices(chosen + LS_VOXELS_ROOT).x > 0u ? chosen : chosen == start.x ? end.y : start.x;
}

// The sum of two uniform numbers spreads a voxel's points as trilinear filtering spreads its value.
vec3 ls_shape_volume(LsShape shape) {
    uint at = shape.own.x;
    uvec4 root = ls_vertices(at + LS_VOXELS_ROOT);
    uint cells = root.y * LS_LEAF_VOXELS, chosen = ls_choose_by_share(at, cells + 3u, 4u, root.x, 0u);
    uvec3 cell = ls_vertices(at + LS_VOXELS_DATA + cells / 4u + chosen).xyz;
    uint side = 1u << ((cell.x & LS_CELL_SIDE) | (cell.y & LS_CELL_SIDE) << 3);
    cell &= ~LS_CELL_SIDE;
    if (chosen < root.y) {
        uint voxel = ls_choose_by_share(at, chosen * LS_LEAF_VOXELS, 1u, LS_LEAF_VOXELS, 1u);
        cell += uvec3(voxel, voxel >> 3, voxel >> 6) & 7u;
        side = 1u;
    }
    vec3 position = vec3(ivec3(cell)) + (ls_voxel_draws(2u) * float(int(side)) - ls_voxel_draws(5u));
    if ((root.w & LS_VOXELS_BOXED) != 0u) {
        vec3 size = vec3(ivec3(ls_vertices(at + LS_VOXELS_SIZE).xyz));
        position = size - abs(size - abs(position + 0.5)) - 0.5;
    }
    return ls_map_voxels(at, position) * shape.size;
}

// It stands upright, and faces its axis. Lying flat, its right is +X.
vec3 ls_shape_image(LsShape shape) {
    uint at = shape.own.x;
    uvec2 size = ls_vertices(at + LS_VOXELS_SIZE).xy;
    uint row = ls_choose_by_share(at, 0u, 1u, size.y, 0u);
    uint column = ls_choose_by_share(at, size.y + row * size.x, 1u, size.x, 1u);
    if (LS_SHAPE_IS(shape, LS_SHAPE_COLORED)) {
        uint color = size.y + size.x * size.y + 3u * (row * size.x + column), data = at + LS_VOXELS_DATA;
        ls_pixel_color = ls_vec3(uvec4(ls_raw_voxel_word(data, color), ls_raw_voxel_word(data, color + 1u),
                                       ls_raw_voxel_word(data, color + 2u), 0u));
    }
    vec2 pixels = vec2(ivec2(size)), point = (vec2(int(column), int(row)) + ls_voxel_draws(2u).xy) / pixels - 0.5;
    point *= vec2(shape.size.x, shape.size.y > 0.0 ? shape.size.y : shape.size.x * pixels.y / pixels.x);
    vec3 right = ls_direction(vec3(shape.axis.z, 0.0, -shape.axis.x), vec3(1.0, 0.0, 0.0));
    return right * point.x + cross(shape.axis, right) * point.y;
}
