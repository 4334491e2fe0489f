// Mesh colliders as data: reading one from the step's table, and finding a place on it again.

struct LsMesh {
    uint number, traits;
    LsPose start, end;
};

uint ls_mesh_at(uint number) {
    return LS_MESHES_AT + number * LS_MESH_VECTORS;
}

LsMesh ls_mesh(uint number) {
    uvec4 header = ls_value_words(ls_moment, ls_mesh_at(number) + LS_MESH_HEADER);
    LsPose start = ls_pose(ls_moment_of(LS_START), header.x);
    return LsMesh(number, header.y, start, LS_MESHES_MOVE == 1 ? ls_end_pose(start, header.x) : start);
}

// Its vertices are then given where they are in the scene.
bool ls_is_fixed(LsMesh mesh) {
    return LS_MESHES_MOVE == 0 || (mesh.traits & LS_TRAIT_PLACED) != 0u;
}

// Of the coordinates of all meshes. They share it, so that particles lie as high on each.
float ls_meshes_size() {
    return ls_value(ls_mesh_at(0u) + LS_MESH_MIDDLE).w;
}

// Unlike the skin of other colliders, it does not grow with the travel, which might be far larger
// than the mesh.
float ls_mesh_skin(vec3 from) {
    return max((ls_largest(abs(from)) + ls_meshes_size()) * LS_ROUNDING, 1e-15);
}

// A triangle as the step begins, and how far each corner goes in it.
struct LsCourse {
    mat3 corners, motion;
};

mat3 ls_fixed_corners(LsMesh mesh, uvec4 face) {
    uvec3 places = mesh.start.vertices.x + face.xyz;
    return mat3(ls_vec3(ls_vertices(places.x)), ls_vec3(ls_vertices(places.y)), ls_vec3(ls_vertices(places.z)));
}

LsCourse ls_course(LsMesh mesh, uvec4 face) {
    if (ls_is_fixed(mesh))
        return LsCourse(ls_fixed_corners(mesh, face), mat3(0.0));
    mat3 corners = ls_corners(mesh.start, face);
    return LsCourse(corners, ls_corners(mesh.end, face) - corners);
}

// Along a triangle's first edge, across that, and along its normal.
mat3 ls_triangle_axes(mat3 corners) {
    vec3 along = ls_direction(corners[1] - corners[0], vec3(1.0, 0.0, 0.0));
    vec3 normal = ls_direction(cross(along, corners[2] - corners[0]), vec3(0.0));
    return mat3(along, cross(normal, along), normal);
}
