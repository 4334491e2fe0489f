// Place i takes lattice point i, modulo their number. X changes fastest.
vec3 ls_shape_grid(LsShape shape) {
    uvec3 points = shape.own.xyz;
    uvec3 cell = uvec3(ls_place, ls_place / points.x, ls_place / points.x / points.y) % points;
    vec3 gaps = vec3(points - 1u);
    return (vec3(cell) - 0.5 * gaps) * shape.size / max(gaps, vec3(1.0));
}
