// A site is a point of a mesh, told by its triangles, so that it can be found again in any pose. One
// inside the mesh lies on the straight line between two spots of the surface.

struct LsSpot {
    uvec4 face;
    vec2 weights;
};

struct LsSite {
    LsSpot near, far;
    float depth; // from the one to the other
};

// A mesh part of the way from one pose to another of the same topology.
struct LsStretch {
    LsPose start, end;
    float share;
};

LsPose ls_still_pose(LsShape shape) {
    return LsPose(shape.own.xx, shape.own.zz, 0.0, 0u, shape.own.y, shape.own.w, mat3(1.0), vec3(0.0));
}

vec3 ls_part_way(vec3 start, vec3 end, float share) {
#if LS_SOME_SHAPE(LS_SHAPE_POSED)
    return share >= 1.0 ? end : start + (end - start) * share;
#else
    return start;
#endif
}

// A vertex, or a vector of a plane.
vec3 ls_own_vector(LsPose pose, uint place) {
#if LS_SOME_SHAPE(LS_SHAPE_POSED)
    return ls_own_vertex(pose, place);
#else
    return ls_vec3(ls_vertices(pose.vertices.x + place));
#endif
}

vec3 ls_stretched_vector(LsStretch stretch, uint place) {
    return ls_part_way(ls_own_vector(stretch.start, place), ls_own_vector(stretch.end, place), stretch.share);
}

// A column for each corner: its position, or with a plane of corners, its value.
mat3 ls_own_corners(LsPose pose, uvec4 face, uint plane) {
#if LS_SOME_SHAPE(LS_SHAPE_LOOSE)
    bool loose = face.w >= LS_FACE_LOOSE && plane == 0u;
    vec3 third = ls_vec3(face);
    face.w &= ~LS_FACE_LOOSE;
    if (loose)
        face.xyz = 2u * face.w + uvec3(0u, 1u, 1u);
#if LS_SOME_SHAPE(LS_SHAPE_POSED)
    third += (third - third) * pose.blend; // as ls_own_vertex does, which turns -0 into 0
#endif
#endif
    uvec3 places = plane == 0u ? face.xyz : plane + 3u * face.w + uvec3(0u, 1u, 2u);
    mat3 corners = mat3(ls_own_vector(pose, places.x), ls_own_vector(pose, places.y), ls_own_vector(pose, places.z));
#if LS_SOME_SHAPE(LS_SHAPE_LOOSE)
    if (loose)
        corners[2] = third;
#endif
    return corners;
}

vec3 ls_at_spot(LsPose pose, LsSpot spot, uint plane) {
    return ls_point_on(ls_own_corners(pose, spot.face, plane), spot.weights);
}

vec3 ls_at_site(LsPose pose, LsSite site, uint plane) {
    vec3 near = ls_at_spot(pose, site.near, plane);
#if LS_SOME_SHAPE(LS_SHAPE_FILLED)
    return near + (ls_at_spot(pose, site.far, plane) - near) * site.depth;
#else
    return near;
#endif
}
