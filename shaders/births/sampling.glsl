// What shapes draw their points with. A shape is a function from an LsShape to a uniform point in
// it, relative to its center.

uint ls_place; // the newborn's place in its source, or the id of a particle that has a goal
uint ls_key;   // its random numbers' key

struct LsShape {
    vec3 size, axis;
    float radius, inner_radius, thickness;
    bool surface;
    uint type, flags, pose_at;
    uvec4 own;     // the words that its descriptor packs
    uvec4 planes, corner_planes;
};

// Whether any shape of this shader has a flag, and whether this one does.
#define LS_SOME_SHAPE(flag) ((LS_SHAPES_USE & (flag)) != 0)
#define LS_SHAPE_IS(shape, flag) (LS_SOME_SHAPE(flag) && (shape.flags & (flag)) != 0u)

#define LS_UVEC3_AT(array, at) uvec3(array(at), array((at) + 1u), array((at) + 2u))
#define LS_VEC3_AT(array, at) ls_vec3(uvec4(LS_UVEC3_AT(array, at), 0u))

// Streams from 0 belong to the shape, and from 8 to the direction of the velocity spread.
float ls_draw(uint stream) {
    return ls_unit(ls_hash(ls_key, stream));
}

vec2 ls_on_circle(uint stream) {
    float angle = (ls_draw(stream) - 0.5) * 6.28318530718;
    return vec2(cos(angle), sin(angle));
}

vec3 ls_on_sphere(uint stream) {
    float y = 1.0 - 2.0 * ls_draw(stream);
    vec2 around = ls_on_circle(stream + 1u) * sqrt((1.0 - y) * (1.0 + y));
    return vec3(around.x, y, around.y);
}

// The largest of three uniform numbers is distributed as the cube root of one.
float ls_ball_radius(uint stream) {
    return max(ls_draw(stream), max(ls_draw(stream + 1u), ls_draw(stream + 2u)));
}

// Turns `local` so that its Y lies along `axis`, by the branchless basis of Duff and others (2017).
vec3 ls_about_axis(vec3 axis, vec3 local) {
    float side = axis.y < 0.0 ? -1.0 : 1.0;
    vec3 bisector = vec3(axis.x, axis.y + side, axis.z);
    float along = (local.x * axis.x + local.z * axis.z) / abs(bisector.y);
    return vec3(local.x, 0.0, local.z) - bisector * along + axis * local.y;
}
