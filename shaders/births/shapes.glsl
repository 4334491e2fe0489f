// Any shape but a mesh, for which see site.glsl.

// From the four vectors of its record, and its geometry.
LsShape ls_make_shape(uvec4 header, uvec4 own, uvec4 planes, uvec4 corner_planes, vec3 size, vec3 axis, vec3 radii) {
    uint flags = header[LS_SHAPE_FLAGS];
    return LsShape(size, axis, radii.x, radii.y, radii.z, (flags & LS_SHAPE_SURFACE) != 0u, header[LS_SHAPE_TYPE],
                   flags, header[LS_SHAPE_POSE], own, planes, corner_planes);
}

vec3 ls_sample_shape(LsShape shape) {
    vec3 point = vec3(0.0);
#define LS_SAMPLE(function, number) if (shape.type == number) point = function(shape);
    LS_SHAPES(LS_SAMPLE)
    return point;
}

mat3 ls_shape_turn(vec3 x, vec3 y) {
    return mat3(x, y, cross(x, y));
}
