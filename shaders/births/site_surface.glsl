// A site on the surface: a triangle is chosen by its weight, and then a point in it.

// Between samples, each gives its share of the points.
uint ls_choose_sample(LsStretch stretch) {
#if LS_SOME_SHAPE(LS_SHAPE_POSED)
    LsPose pose = ls_draw(5u) < stretch.share ? stretch.end : stretch.start;
    return ls_draw(6u) < pose.blend ? pose.vertices.y : pose.vertices.x;
#else
    return stretch.start.vertices.x;
#endif
}

// The last whose share is at most `value`.
uint ls_find_triangle(uint shares, uint count, uint value) {
    uint low = 0u;
    while (count > 1u) {
        uint lower_half = count >> 1, middle = low + lower_half;
        uvec4 four = ls_vertices(shares + (middle >> 2));
        uvec2 two = (middle & 2u) == 0u ? four.xy : four.zw;
        if (((middle & 1u) == 0u ? two.x : two.y) <= value)
            low = middle;
        count -= lower_half;
    }
    return low;
}

vec2 ls_even_weights() {
    vec2 weights = vec2(ls_draw(1u), ls_draw(2u));
    return weights.x + weights.y > 1.0 ? 1.0 - weights : weights;
}

// A linear density is the sum of three, each of which is zero along an edge. Three uniform numbers
// cut the unit into four gaps, and the corner that is chosen takes two of them.
vec2 ls_painted_weights(vec3 densities) {
    float a = ls_draw(1u), b = ls_draw(2u), c = ls_draw(3u);
    float least = min(a, min(b, c)), most = max(a, max(b, c)), middle = max(min(a, b), min(max(a, b), c));
    float pick = ls_draw(4u) * (densities.x + densities.y + densities.z);
    int corner = int(pick >= densities.x) + int(pick >= densities.x + densities.y);
    return vec2(corner == 1 ? middle : least, (corner == 2 ? 1.0 : most) - middle);
}

// The mesh has triangles.
LsSite ls_choose_site(LsShape shape, LsStretch stretch) {
    uint vertices = ls_choose_sample(stretch);
    uint triangle = ls_find_triangle(vertices + shape.planes[LS_PLANE_SHARES], stretch.start.count, ls_hash(ls_key, 0u));
    LsSpot spot = LsSpot(ls_faces(stretch.start.faces + triangle), ls_even_weights());
    if (LS_SHAPE_IS(shape, LS_SHAPE_PAINTED))
        spot.weights = ls_painted_weights(ls_vec3(ls_vertices(vertices + shape.planes[LS_PLANE_DENSITIES] + triangle)));
    LsSite site = LsSite(spot, spot, 0.0);
#if LS_SOME_SHAPE(LS_SHAPE_FILLED)
    if (LS_SHAPE_IS(shape, LS_SHAPE_FILLED))
        ls_move_inside(site, shape, stretch);
#endif
    return site;
}
