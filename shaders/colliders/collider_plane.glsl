// A half space. Its shape is the normal, which is shorter than 1 while it turns within a step.

LsContact ls_plane(LsSweep path) {
    float height = dot(path.to, path.shape_to);
    return LsContact(ls_crossing(dot(path.from, path.shape_from), height), path.shape_to, height,
                     -dot(path.to, path.growth) * path.shape_to, vec3(0.0));
}

// One step of Newton's method stands in for dividing by the normal's length.
LsSurface ls_plane_surface(vec3 point, vec3 shape) {
    return LsSurface(dot(point, shape) * (1.5 - 0.5 * dot(shape, shape)), shape);
}

LsSweep ls_plane_grown(LsSweep path, float skin) {
    path.from -= path.shape_from * skin;
    path.to -= path.shape_to * skin;
    return path;
}

vec3 ls_plane_anchored(vec3 anchor, vec3 shape) {
    return anchor - shape * (dot(anchor, shape) / dot(shape, shape));
}

vec3 ls_plane_anchor(vec3 point, vec3 shape) {
    return ls_plane_anchored(point, shape);
}
