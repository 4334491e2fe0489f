// Witnesses, on which the promise rests.
//
// A particle on a surface is on one side of it or the other by chance, and touching solids may have
// a crack between them. So nothing is concluded from its own position. Its witness is an event
// nearby that is two skins clear of every collider, a skin being a few rounding errors. A witness
// only ever moves in straight legs that enter no solid, and pass between no two that touch.

// The size of the particle's coordinates in this step. Where it would have gone but for a contact
// passes through few operations, and counts for only a share of its size.
float ls_extent;
const float LS_OVERSHOOT = 0.25;

float ls_skin() {
    return max((ls_extent + ls_near.size) * LS_ROUNDING, 1e-30);
}

// Heights, in skins.
const float LS_AWAY = 8.0;    // from here there is room for a witness, whatever else is touched
const float LS_CLEAR = 2.0;   // a witness is at least this high
const float LS_LIFTED = 3.0;  // and is put this high when it is not
const float LS_SUNKEN = -2.0; // a particle that is lower than this is on the wrong side
const float LS_BURIED = -5.0; // and lower than this, it is not merely pinched

// Of the colliders up to `rank`, the one that the event is lowest over, and that height.
float ls_lowest(vec4 event, uint rank, out uint number) {
    float lowest = LS_HUGE;
    number = 0u;
    LS_WHILE_NEAR(left) {
        LsCollider collider = ls_take(left);
        float height = ls_surface(collider, event).height;
        if (collider.rank <= rank && height < lowest) {
            lowest = height;
            number = collider.number;
        }
    }
    return lowest;
}

// The tangent plane of a solid's surface towards `side`, or of the nearest if that is zero.
LsSurface ls_way_out(LsCollider collider, vec4 event, ivec3 side) {
    vec3 away = collider.solid ? vec3(side) * collider.half_bounds * 2.0 : vec3(0.0);
    LsSurface there = ls_surface(collider, event + vec4(away, 0.0));
    float square = dot(there.normal, there.normal);
    vec3 normal = square > 0.0 ? there.normal * inversesqrt(square) : vec3(0.0, 1.0, 0.0);
    return LsSurface(there.height - dot(away, normal), normal);
}

// Pushes `event` out of the colliders up to `rank`, and returns whether it is then clear of them.
// It leaves solids towards `side`, or by their nearest faces if that is zero, and tries to stay out
// of the planes of `corner`, whose levels are measured from the event.
bool ls_settle(inout vec4 event, uint rank, ivec3 side, LsCorner corner, int pushes) {
    vec3 start = event.xyz, moved = vec3(0.0);
    float skin = ls_skin();
    bool clear = false;
    for (int push = 0; push <= pushes; push++) {
        uint number;
        clear = ls_lowest(event, rank, number) >= LS_CLEAR * skin;
        if (clear)
            break;
        LsCollider collider = ls_collider(number);
        LsSurface surface = ls_way_out(collider, event, side);
        float extent = ls_largest(abs(event.xyz - surface.normal * surface.height));
        skin = max(skin, (extent + collider.size) * LS_ROUNDING);
        float level = dot(moved, surface.normal) + (LS_LIFTED * skin - surface.height);
        moved = ls_fit(corner, moved, surface.normal, level);
        event.xyz = start + moved;
    }
    return clear && ls_is_covered(event.xyz, LS_LIFTED * skin);
}

// What a leg passes through. Of several solids, it is the one of the lowest rank.
struct LsBlocker {
    uint rank; // LS_NONE if the leg is clear
    uint number;
    bool is_joined; // the leg starts within a solid that never moves, which others may adjoin
};

// A leg is blocked if it enters a solid, or comes within a skin of two: that may be their seam. A
// solid that `from` is not clear of is shrunk until it is, and one that it is within is ignored.
LsBlocker ls_blocker(vec4 from, vec4 to) {
    LsBlocker blocker = LsBlocker(LS_NONE, 0u, false);
    float skin = ls_skin();
    bool grazed = false, blocked = false;
    bool again = false; // the first solid that it grazes is taken once more, without the skin
    LS_WHILE_NEAR(left) {
        LsSet unvisited = left;
        LsCollider collider = ls_take(left);
        if (!collider.solid)
            continue;
        float room = ls_surface(collider, from).height - skin;
        LsSweep leg = ls_sweep_of(collider, from, to);
        bool meets = ls_blocks(collider, ls_grown(collider, leg, min(room, again ? 0.0 : skin)));
        again = false;
        if (room < LS_BURIED * skin) {
            blocker.is_joined = blocker.is_joined || collider.rank == LS_RANK_FIXED;
        } else if (meets) {
            blocker.number = collider.rank < blocker.rank ? collider.number : blocker.number;
            blocker.rank = min(blocker.rank, collider.rank);
            blocked = grazed;
            again = !grazed;
            grazed = true;
        }
        left = again ? unvisited : left;
    }
    blocker.rank = blocked ? blocker.rank : LS_NONE;
    return blocker;
}

// Moves a witness to `goal`, or to a clear event beside it, unless a solid up to `rank` blocks it.
bool ls_advance(inout vec4 witness, vec4 goal, uint rank) {
    bool clear = ls_settle(goal, LS_RANK_MOVING, ivec3(0), ls_no_corner(), LS_SETTLE_PUSHES);
    if (clear && goal != witness)
        clear = ls_blocker(witness, goal).rank > rank;
    if (clear)
        witness = goal;
    return clear;
}

// Whether a contact was with a face that another solid hides, as where two boxes are flush. The
// contact's witness is then not in front of that face, but above the solid's edge.
bool ls_is_hidden(uint number, vec3 normal, vec4 witness) {
    LsCollider collider = ls_collider(number);
    float skin = ls_skin();
    vec4 nearer = witness - vec4(normal * (LS_CLEAR * skin), 0.0);
    float drop = ls_surface(collider, witness).height - ls_surface(collider, nearer).height;
    return collider.solid && drop < skin;
}
