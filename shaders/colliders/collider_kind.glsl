// What a kind of primitive offers. The solver knows no shapes, and asks only these of a kind NAME:
//
//   LsContact NAME(LsSweep path)                    where a straight path first meets the solid
//   LsContact NAME_inside(LsSweep path)             the same for a container
//   LsSurface NAME_surface(vec3 point, vec3 shape)  how far a point is outside the solid
//   LsSweep NAME_grown(LsSweep path, float skin)    the same path, with the solid `skin` thicker
//   bool NAME_blocks(LsSweep path)                  whether a path from outside enters the solid
//   vec3 NAME_anchor(vec3 point, vec3 shape)        the nearest place on it, in terms that outlast growth
//   vec3 NAME_anchored(vec3 anchor, vec3 shape)     and where that place is
//
// A kind with no far side needs neither _inside nor _blocks. The first two are asked in two places
// and the rest in many, each of which is compiled anew, so the rest should not divide.
//
// Points are relative to the collider's center, along its own axes. A shape is what the host
// measured: a plane's normal, a box's half size, or a sphere's radius in x.

// Of a coordinate, after the few operations of a sweep, as a share of its size.
const float LS_ROUNDING = 1.0 / 2097152.0;
const float LS_HUGE = 3e38;

// A path, with the collider's shape at both ends.
struct LsSweep {
    vec3 from, to, shape_from, shape_to;
    vec3 growth; // of the shape, per second
    vec3 lift;   // a few rounding errors off the surface that the particle rests on, or zero
    vec4 turn;   // of the collider's axes, at the path's end; no kind needs it
};

// A path that starts on the wrong side has a contact at once, with the nearest surface.
struct LsContact {
    float at;     // the share of the path before it; above 1 for none
    vec3 normal;  // towards the free side
    float height; // of the path's end above the surface's tangent plane
    vec3 surface_velocity;
    vec3 first_normal; // of a path that starts on a hollow wall and stays near it, or zero
};

// The height may understate a distance. The normal may have any length.
struct LsSurface {
    float height;
    vec3 normal;
};

LsContact ls_no_contact() {
    return LsContact(2.0, vec3(0.0), 0.0, vec3(0.0), vec3(0.0));
}

// Where a height that goes from `from` to `to` reaches zero.
float ls_crossing(float from, float to) {
    return from <= 0.0 ? 0.0 : to >= 0.0 ? 1.0 : from / (from - to);
}

// The unit vector along the largest component.
vec3 ls_largest_axis(vec3 v) {
    return v.y >= v.x && v.y >= v.z ? vec3(0.0, 1.0, 0.0)
           : v.x >= v.z             ? vec3(1.0, 0.0, 0.0)
                                    : vec3(0.0, 0.0, 1.0);
}

float ls_largest(vec3 v) {
    return max(v.x, max(v.y, v.z));
}
