// The primitives near the particle, which are all that any other loop walks.
//
// A box around the particle's path is tested against each collider's bounds for the step. Every
// event that the solver asks about must be covered by the box first. Both are padded by far more
// than rounding, so a collider that is left out could have had no contact.

struct LsNear {
    vec3 origin;        // the particle's
    vec3 middle, reach; // of the box; the reach is negative until there is one
    LsSet set;
    uint count;
    uint traits; // of all in the set together
    float size;  // the largest of theirs
};

LsNear ls_near;

// Written so that a NaN is near everything.
bool ls_is_far(uint traits, vec3 offset, vec3 bounds) {
    vec3 reach = ls_near.reach;
#if LS_PARTICLES_ARE_SPHERES
    reach += ls_particle_radius * (1.0 + LS_BOUNDS_PAD);
#endif
    if ((traits & LS_TRAIT_FREE_ABOVE) != 0u)
        return dot(offset, bounds) > dot(reach, abs(bounds));
    if (LS_CONTAINERS == 1 && (traits & LS_TRAIT_FREE_WITHIN) != 0u)
        return all(lessThan(abs(offset) + reach, bounds));
    return any(greaterThan(abs(offset) - reach, bounds));
}

void ls_forget_near(vec3 origin) {
    ls_near = LsNear(origin, origin, vec3(-1.0), LsSet(0u), 0u, 0u, 0.0);
}

uint ls_collider_count() {
    return ls_value_words(ls_moment, LS_CONSTANT_HEADER).z;
}

uint ls_particle_group;

// To the particle, in this step. The scopes of the meshes follow those of the primitives.
bool ls_applies(uint collider) {
    uint place = collider < LS_FIRST_MESH ? collider : collider - LS_FIRST_MESH + ls_collider_count();
    return LS_COLLIDERS_SCOPED == 0 || ls_is_in_scope(ls_particle_group, LS_COLLIDER_SCOPES_AT + place);
}

void ls_add_near(uint number, uint traits, float size) {
#if LS_PARTICLES_ARE_SPHERES
    size += ls_particle_radius;
#endif
    ls_near.set |= ls_set_of(number);
    ls_near.size = max(ls_near.size, size);
    ls_near.count++;
    ls_near.traits |= traits;
}

bool ls_is_covered(vec3 point, float margin) {
    return all(lessThanEqual(abs(point - ls_near.middle) + margin, ls_near.reach));
}

// Makes the box hold all within `margin` of `point`, and all that it held. The first box fits the
// path closely, since most meet nothing. A later one has room for a bounce in any direction.
void ls_cover(vec3 point, float margin) {
    vec3 travel = point - ls_near.origin;
    float way = abs(travel.x) + abs(travel.y) + abs(travel.z);
    float pad = (ls_largest(abs(point)) + way) * LS_BOUNDS_PAD + margin;
    bool covered = ls_is_covered(point, pad);
    if (!covered) {
        bool first = ls_near.reach.x < 0.0;
        vec3 held = abs(ls_near.middle - ls_near.origin) + ls_near.reach;
        ls_forget_near(ls_near.origin);
        ls_near.middle += first ? 0.5 * travel : vec3(0.0);
        ls_near.reach = (first ? 0.5 * abs(travel) : vec3(max(way, ls_largest(held)))) + 2.0 * pad;
    }
    uint count = covered ? 0u : ls_collider_count();
    for (uint number = 0u; number < count; number++) {
        uvec4 middle = ls_value_words(ls_moment, ls_collider_at(number) + LS_COLLIDER_MIDDLE);
        vec4 reach = ls_value(ls_collider_at(number) + LS_COLLIDER_REACH);
        if (!ls_is_far(middle.w, ls_near.middle - ls_vec3(middle), reach.xyz) && ls_applies(number))
            ls_add_near(number, middle.w, reach.w);
    }
}

// For a search that may lead anywhere. The size stays that of the colliders that are really near.
void ls_cover_everything() {
    ls_near.set = ls_set_below(ls_collider_count());
    for (uint number = 0u; LS_COLLIDERS_SCOPED == 1 && number < ls_collider_count(); number++)
        ls_near.set &= ls_applies(number) ? ~LsSet(0u) : ~ls_set_of(number);
    ls_near.reach = vec3(LS_HUGE);
}

// Removes the lowest collider from a set, and returns it.
LsCollider ls_take(inout LsSet set) {
    return ls_collider(ls_remove_lowest(set));
}

// Heads a loop whose body calls ls_take(left). They come in the scene's order, which breaks ties.
#define LS_WHILE_NEAR(left) for (LsSet left = ls_near.set; left != LsSet(0u);)
