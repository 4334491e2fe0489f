// A ball, and a round container. The shape's x is the radius.

// The path meets the sphere where  a s^2 + 2 b s + c = 0.  Returns a, b, c and b^2 - a c, the last
// in a form that does not cancel for a small sphere far away.
vec4 ls_sphere_quadratic(LsSweep path) {
    vec3 travel = path.to - path.from;
    float radius = path.shape_from.x, grown = path.shape_to.x - radius;
    vec3 reach = travel * radius - path.from * grown, miss = cross(path.from, travel);
    return vec4(dot(travel, travel) - grown * grown, dot(path.from, travel) - radius * grown,
                dot(path.from, path.from) - radius * radius, dot(reach, reach) - dot(miss, miss));
}

LsContact ls_sphere(LsSweep path) {
    vec4 q = ls_sphere_quadratic(path);
    float at = 0.0;
    if (q.z > 0.0) {
        float divisor = sqrt(max(q.w, 0.0)) - q.y;
        if (q.w < 0.0 || divisor < q.z)
            return ls_no_contact();
        at = q.z / divisor;
    }
    vec3 normal = ls_direction(path.from + (path.to - path.from) * at, vec3(0.0, 1.0, 0.0));
    return LsContact(at, normal, dot(path.to, normal) - path.shape_to.x, normal * path.growth.x,
                     vec3(0.0));
}

LsSurface ls_sphere_surface(vec3 point, vec3 shape) {
    return LsSurface(length(point) - shape.x, point);
}

LsSweep ls_sphere_grown(LsSweep path, float skin) {
    path.shape_from.x = max(path.shape_from.x + skin, 0.0);
    path.shape_to.x = max(path.shape_to.x + skin, 0.0);
    return path;
}

// The path ends within it, or comes nearest between its ends and is then within it.
bool ls_sphere_blocks(LsSweep path) {
    vec4 q = ls_sphere_quadratic(path);
    bool ends_within = dot(path.to, path.to) < path.shape_to.x * path.shape_to.x;
    return ends_within || (q.y < 0.0 && q.x + q.y > 0.0 && q.w > 0.0);
}

LsContact ls_sphere_inside(LsSweep path) {
    vec4 q = ls_sphere_quadratic(path);
    float at = q.x > 0.0 ? clamp((sqrt(max(q.w, 0.0)) - q.y) / q.x, 0.0, 1.0) : 0.0;
    vec3 normal = -ls_direction(path.from + (path.to - path.from) * at, vec3(0.0, -1.0, 0.0));
    float height = dot(path.to, normal) + path.shape_to.x;
    // A particle that slides along the wall leaves through the curve, not through a tangent plane.
    float radial_height = path.shape_to.x - length(path.to);
    vec3 first = -ls_direction(path.from, vec3(0.0)), last = -ls_direction(path.to, -normal);
    bool hugs = dot(first, last) > 0.9 && abs(q.z) < 1e-3 * (path.shape_from.x * path.shape_from.x);
    if (hugs || radial_height >= 0.0 || height > 0.5 * radial_height) {
        normal = last;
        height = radial_height;
    }
    return LsContact(at, normal, height, -normal * path.growth.x, hugs ? first : vec3(0.0));
}

vec3 ls_sphere_anchor(vec3 point, vec3 shape) {
    return ls_direction(point, vec3(0.0, 1.0, 0.0));
}

vec3 ls_sphere_anchored(vec3 anchor, vec3 shape) {
    return anchor * shape.x;
}
