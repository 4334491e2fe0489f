// The last resort, for a particle that was born on the wrong side or is being crushed: put it at
// the nearest clear place that a few tries can find, at the end of the step.
//
// It gets clear of one rank after another: colliders that never move, then those that stand still
// in this step, then moving ones. A move counts only if it ends clear of every rank so far, and
// passes through no solid of an earlier one. So where there is no room, the stiller collider wins.

// The tries leave solids by the nearest face, twice; then along each axis; then each diagonal.
const int LS_FIRST_AXIS_TRY = 2, LS_FIRST_DIAGONAL_TRY = 8, LS_END_OF_TRIES = 16;

ivec3 ls_escape_side(int attempt) {
    int way = attempt - LS_FIRST_AXIS_TRY;
    ivec3 axis = ivec3(equal(ivec3(way >> 1), ivec3(1, 0, 2))) * (1 - 2 * (way & 1));
    ivec3 diagonal = 1 - 2 * ((ivec3(attempt) >> ivec3(0, 2, 1)) & 1);
    return attempt < LS_FIRST_DIAGONAL_TRY ? axis : diagonal;
}

// A push can carry a try right over a thin solid. Later tries then keep to this side of it.
LsCorner ls_with_fence(LsCorner fences, uint number, vec4 event) {
    LsSurface surface = ls_way_out(ls_collider(number), event, ivec3(0));
    if (surface.normal == fences.normals[0] || surface.normal == fences.normals[1])
        return fences;
    return ls_with_plane(fences, surface.normal, LS_LIFTED * ls_skin() - surface.height);
}

// The search for a place that is clear of the colliders up to one rank.
struct LsEscape {
    uint rank;
    int attempt;
    LsCorner fences;
    vec3 from, best;
    float cost; // of the best, or LS_HUGE while there is none
};

LsEscape ls_new_escape(uint rank, vec3 from) {
    return LsEscape(rank, 0, ls_no_corner(), from, from, LS_HUGE);
}

#if LS_MESHES
// No mesh may be passed through, unless it moves and the colliders in question do not.
bool ls_keeps_sides(inout LsEscape search, vec4 found) {
    LsMeeting met = ls_no_meeting();
    vec4 from = vec4(search.from, 1.0);
    if (found != from)
        ls_meet_meshes(met, LsLeg(from, found, LS_DEEP, false, max(search.rank, LS_RANK_PAUSED)));
    vec3 normal = met.hit.contact.normal;
    if (met.hit.collider != LS_NONE && normal != search.fences.normals[0] && normal != search.fences.normals[1])
        search.fences = ls_with_plane(search.fences, normal, -met.clearance);
    return met.hit.collider == LS_NONE;
}
#endif

void ls_try_escape(inout LsEscape search) {
    vec4 from = vec4(search.from, 1.0), found = from;
    ivec3 side = ls_escape_side(search.attempt++);
    bool clear = ls_settle(found, search.rank, side, search.fences, LS_ESCAPE_PUSHES);
    LsBlocker blocker = ls_blocker(from, found);
    if (blocker.rank < search.rank)
        search.fences = ls_with_fence(search.fences, blocker.number, from);
#if LS_MESHES
    clear = clear && ls_keeps_sides(search, found);
#endif
    // Passing through an equal is for where nothing else will do.
    bool trespasses = blocker.rank == search.rank && !blocker.is_joined;
    float cost = distance(found.xyz, from.xyz) * (trespasses ? 1024.0 : 1.0);
    if (clear && blocker.rank >= search.rank && cost < search.cost) {
        search.best = found.xyz;
        search.cost = cost;
    }
}

// It takes a place close by at once, and otherwise the best that the axes have led to.
bool ls_has_found(LsEscape search) {
    return search.cost < (search.attempt < LS_FIRST_DIAGONAL_TRY ? 64.0 * ls_skin() : LS_HUGE);
}

void ls_escape(inout LsParticle particle) {
    ls_cover_everything();
    LsEscape search = ls_new_escape(LS_RANK_FIXED, particle.P);
    uint count = ls_collider_count();
    for (uint tries = LS_ESCAPE_TRIES(count); tries > 0u; tries--) {
        ls_try_escape(search);
        if (ls_has_found(search))
            search = ls_new_escape(search.rank + 1u, search.best);
        if (search.rank > LS_RANK_MOVING || search.attempt == LS_END_OF_TRIES)
            break;
    }
    particle.P = search.best;
}

// For a place at the step's end that no sweep has led to: a collider that kills or sticks may hold it.
void ls_catch_at_end(vec3 place) {
#if LS_CATCHES
    uint number;
    float height = ls_lowest(vec4(place, 1.0), LS_RANK_CATCHES, number);
    if (height < 0.0 && ls_catches(ls_collider(number)))
        ls_note_catch(number, vec4(place, 1.0));
#endif
}
