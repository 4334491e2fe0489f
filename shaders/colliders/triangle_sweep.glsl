// Where a point first comes within some distance of a moving triangle, by conservative advancement.
//
// Everything is relative to the point: `corners` has a column for each corner as a leg begins, and
// `motion` for how far each goes during it. A plane that has all three corners behind it shows that
// the point is safe for a while. The planes turn with the face or the edge that they lie on, or
// sliding would take endless turns. A plane is always tried against all the corners, so a normal
// that rounding has spoilt, as a sliver's is, can cost time but never lets a point through.

// Heights over a mesh, in skins.
const float LS_RESTING = 8.0;     // a particle is put this high
const float LS_FIRST_TOUCH = 8.5; // and touches from here when its step begins...
const float LS_LATER_TOUCH = 6.5; // ...and from here once it has been put somewhere
const float LS_LEEWAY = 0.5;      // above either
const float LS_EDGE_INSET = 1.5;  // edges are met this much later, so that none shows through a face
const float LS_DEEP = 4.0;        // below this it must first be lifted
const float LS_ON_SURFACE = 1.0;  // and below this it has no side, and is given the front

// How near a leg may come. Distances are from the particle's center.
struct LsReach {
    float radius, skin;
    float touch; // the distance at which it touches a face
    float front; // 1, or -1 for a mesh that is mirrored
    bool lifts;  // lying deep counts as touching, even if it is leaving
};

// A triangle seen from the point, with its corners in an order that puts the nearest edge first.
struct LsView {
    mat3 corners, motion;
    int first; // the corner that now comes first
    vec3 weights;   // of the nearest point
    vec3 offset;    // from there to the point
    vec3 edge;      // weights that give the edge on which that lies; zero at a corner
    bool over_face; // it is within the face
    vec3 across;    // from the first edge's line to the third corner
    float foot;     // where on that edge it begins
};

vec3 ls_column_dots(mat3 a, mat3 b) {
    return vec3(dot(a[0], b[0]), dot(a[1], b[1]), dot(a[2], b[2]));
}

mat3 ls_from_corner(mat3 corners, int first) {
    return mat3(first == 0 ? corners[0] : first == 1 ? corners[1] : corners[2],
                first == 0 ? corners[1] : first == 1 ? corners[2] : corners[0],
                first == 0 ? corners[2] : first == 1 ? corners[0] : corners[1]);
}

const float LS_LEAST_SQUARE = 1e-36;

int ls_nearest_edge(mat3 corners) {
    mat3 edges = ls_from_corner(corners, 1) - corners;
    vec3 along = clamp(-ls_column_dots(corners, edges) / (ls_column_dots(edges, edges) + LS_LEAST_SQUARE), 0.0, 1.0);
    mat3 nearest = corners + mat3(edges[0] * along.x, edges[1] * along.y, edges[2] * along.z);
    vec3 squares = ls_column_dots(nearest, nearest);
    return squares.x <= squares.y && squares.x <= squares.z ? 0 : squares.y <= squares.z ? 1 : 2;
}

// Rounding may have chosen the wrong one of the two edges at a corner.
void ls_try_other_edge(inout LsView view) {
    vec3 edge = vec3(0.0, 0.0, 1.0) - view.weights, way = view.corners * edge;
    float along = dot(view.offset, way);
    view.edge = vec3(0.0);
    if (along > 0.0) {
        along = min(along / (dot(way, way) + LS_LEAST_SQUARE), 1.0);
        view.offset -= way * along;
        view.weights += edge * along;
        view.edge = edge;
    }
}

LsView ls_view(mat3 corners, mat3 motion) {
    LsView view;
    view.first = ls_nearest_edge(corners);
    view.corners = ls_from_corner(corners, view.first);
    view.motion = ls_from_corner(motion, view.first);
    vec3 edge = view.corners[1] - view.corners[0], third = view.corners[2] - view.corners[0];
    float inverse = 1.0 / (dot(edge, edge) + LS_LEAST_SQUARE);
    float along = clamp(-dot(view.corners[0], edge) * inverse, 0.0, 1.0);
    // An offset of a few skins is square to the edge only after a second try.
    view.offset = -view.corners[0] - edge * along;
    float more = clamp(dot(view.offset, edge) * inverse, -along, 1.0 - along);
    view.offset -= edge * more;
    along += more;
    view.weights = vec3(1.0 - along, along, 0.0);
    view.edge = vec3(-1.0, 1.0, 0.0);
    view.foot = dot(third, edge) * inverse;
    view.across = third - edge * view.foot;

    float inward = dot(view.offset, view.across), square = dot(view.across, view.across);
    bool at_corner = along <= 0.0 || along >= 1.0;
    view.over_face = !at_corner && inward > 0.0 && inward < square;
    if (view.over_face)
        view.weights += vec3(view.foot - 1.0, -view.foot, 1.0) * (inward / square);
    if (at_corner)
        ls_try_other_edge(view);
    return view;
}

// A plane whose normal is  normal + turn s + bend s^2  after a further share s of the leg.
struct LsFence {
    vec3 normal, turn, bend;
};

// `square` is too small for a direction that is worth anything.
float ls_inverse_length(float square) {
    return square > LS_LEAST_SQUARE ? inversesqrt(square) : 0.0;
}

// Its normal is on the front, or zero if the triangle has no area.
LsFence ls_face_fence(LsView view) {
    vec3 edge = view.corners[1] - view.corners[0];
    vec3 edge_motion = view.motion[1] - view.motion[0];
    vec3 across_motion = view.motion[2] - view.motion[0] - edge_motion * view.foot;
    float edge_scale = ls_inverse_length(dot(edge, edge));
    vec3 normal = cross(edge * edge_scale, view.across);
    float scale = ls_inverse_length(dot(normal, normal));
    LsFence fence = LsFence(normal * scale, vec3(0.0), vec3(0.0));
#if LS_MESHES_MOVE
    edge_motion *= edge_scale;
    across_motion *= scale;
    fence.turn = cross(edge_motion, view.across * scale) + cross(edge * edge_scale, across_motion);
    fence.bend = cross(edge_motion, across_motion);
#endif
    return fence;
}

LsFence ls_edge_fence(LsView view, vec3 normal) {
    LsFence fence = LsFence(normal, vec3(0.0), vec3(0.0));
#if LS_MESHES_MOVE
    vec3 edge = view.corners * view.edge, motion = view.motion * view.edge;
    fence.turn = (normal * dot(edge, motion) - edge * dot(normal, motion)) / (dot(edge, edge) + LS_LEAST_SQUARE);
#endif
    return fence;
}

// For what share of the leg, up to `left`, the point surely stays `least` above the fence.
float ls_safe_share(LsView view, LsFence fence, float least, float left) {
    vec3 room = -(fence.normal * view.corners) - least;
#if LS_MESHES_MOVE
    // Each corner's room is a cubic, bounded here by a parabola, as the normal's length is too.
    float growth = 0.5 * dot(fence.turn, fence.turn) + dot(fence.normal, fence.bend) +
                   left * (max(dot(fence.turn, fence.bend), 0.0) + 0.5 * left * dot(fence.bend, fence.bend));
    vec3 fall = fence.normal * view.motion + fence.turn * view.corners + least * dot(fence.normal, fence.turn);
    vec3 drop = fence.turn * view.motion + fence.bend * view.corners +
                max(fence.bend * view.motion, 0.0) * left + least * growth;
    vec3 discriminant = fall * fall + 4.0 * room * drop, root = sqrt(max(discriminant, 0.0));
    bvec3 falls = greaterThan(fall, vec3(0.0));
    vec3 above = mix(root - fall, 2.0 * room, falls), below = mix(2.0 * drop, root + fall, falls);
    vec3 shares = mix(above / below, vec3(left), lessThanEqual(min(below, discriminant), vec3(0.0)));
    float share = min(shares.x, min(shares.y, shares.z));
#else
    float fall = dot(fence.normal, view.motion[0]);
    float share = fall > 0.0 ? min(room.x, min(room.y, room.z)) / fall : left;
#endif
    return all(greaterThanEqual(room, vec3(0.0))) && share > 0.0 ? share : 0.0;
}

struct LsTriangleHit {
    float at;           // the share of the leg; above 1 for none
    vec3 normal;        // towards the point
    float height, rise; // over the tangent plane there, and what a whole leg would add to that
    float distance;
    vec2 weights; // of the second and the third corner
    bool over_face;
};

// Gives up on a touch that would be later than `latest`. One that takes too many turns to find is
// reported early.
LsTriangleHit ls_sweep_triangle(mat3 corners, mat3 motion, LsReach reach, float latest) {
    LsTriangleHit hit;
    hit.at = 0.0;
    for (int turn = 1; hit.at <= latest; turn++) {
        LsView view = ls_view(corners + motion * hit.at, motion);
        LsFence face = ls_face_fence(view);
        float over = -dot(face.normal, view.corners[0]), square = dot(view.offset, view.offset);
        float inverse = ls_inverse_length(square), left = 1.0 - hit.at;
        hit.distance = view.over_face ? abs(over) : square * inverse;
        bool on_surface = hit.distance < LS_ON_SURFACE * reach.skin;
        float side = on_surface ? reach.front : over < 0.0 ? -1.0 : 1.0;
        face = LsFence(face.normal * side, face.turn * side, face.bend * side);
        over *= side;

        // Where the face's own plane will do, no edge tilts the normal.
        float deep = reach.radius + LS_DEEP * reach.skin;
        bool flat_on = over >= min(deep, hit.distance - LS_LEEWAY * reach.skin) || on_surface;
        float edge_touch = reach.touch - LS_EDGE_INSET * reach.skin;
        float touch = flat_on ? reach.touch : edge_touch;
        LsFence edge = ls_edge_fence(view, view.offset * inverse);
        hit.normal = flat_on ? face.normal : edge.normal;
        hit.height = flat_on ? over : hit.distance;
        hit.rise = -dot(hit.normal, view.motion * view.weights);
        hit.weights = view.first == 0 ? view.weights.yz : view.first == 1 ? view.weights.xy : view.weights.zx;
        hit.over_face = view.over_face;
        if (hit.normal == vec3(0.0) && on_surface) // on a triangle that has no area, and so no sides
            return LsTriangleHit(2.0, vec3(0.0), 0.0, 0.0, 0.0, vec2(0.0), false);

        bool touches = hit.distance <= touch + LS_LEEWAY * reach.skin;
        bool stays = hit.height + hit.rise * left < touch || (reach.lifts && hit.height < deep);
        if ((touches && stays) || turn == LS_ADVANCE_TURNS)
            break;
        float least = touches ? hit.height - 0.5 * LS_LEEWAY * reach.skin : LS_HUGE;
        float share = ls_safe_share(view, face, flat_on ? min(reach.touch, least) : reach.touch, left);
        if (!view.over_face && !(touches && flat_on))
            share = max(share, ls_safe_share(view, edge, min(edge_touch, least), left));
        if (share == 0.0) { // no plane will do, but no corner can get here sooner
            float fastest = max(ls_size(motion[0]), max(ls_size(motion[1]), ls_size(motion[2])));
            share = max(hit.distance - touch, LS_LEEWAY * reach.skin / float(LS_ADVANCE_TURNS)) / fastest;
        }
        hit.at = share >= left ? 2.0 : hit.at + (share > 0.0 ? share : 0.0);
    }
    hit.at = hit.at <= latest ? hit.at : 2.0;
    return hit;
}

// A quick test for a triangle that stands still: the leg keeps to one side of its plane, or its
// line passes beside it. `margin` is at least a skin, and so covers the rounding.
bool ls_plainly_misses(mat3 corners, vec3 travel, float margin) {
    vec3 second = corners[1] - corners[0], third = corners[2] - corners[0];
    vec3 normal = cross(second, third), moment = cross(corners[0], travel);
    float climb = dot(normal, travel), start = dot(normal, corners[0]), end = start - climb;
    float plane = margin * ls_size(second) * ls_size(third);
    vec3 sides = vec3(-dot(moment, second), dot(moment, third), 0.0);
    sides.z = climb - sides.x - sides.y;
    float line = margin * ls_size(travel) * (ls_size(second) + ls_size(third));
    return (start > plane && end > plane) || (start < -plane && end < -plane) ||
           (any(greaterThan(sides, vec3(line))) && any(lessThan(sides, vec3(-line))));
}
