// Whether a proposal keeps the promise. Nothing here changes the particle.

// Whether a particle has all but stayed in place, though its velocity `claims` a long way.
bool ls_is_stuck(float moved, float claims, float travel) {
    float rounding = ls_skin() + travel * LS_ROUNDING;
    return moved < 256.0 * rounding && claims > 4.0 * (rounding + moved);
}

// Contacts that undo each other can hold a particle in place with a velocity, or shake one out of
// its rest. `push` is how far it would have gone if nothing had been in its way.
bool ls_is_restless(LsParticle particle, vec3 push) {
    vec3 move = particle.P - particle.origin;
    float moved = ls_largest(abs(move)), travel = ls_largest(abs(push));
    float speed = ls_largest(abs(particle.v)), start_speed = ls_largest(abs(particle.start_v));
    // An honest bounce may end where it began, but it has then lost what a damped contact takes,
    // and its last leg is as long as its speed claims.
    float last_leg = speed * ((1.0 - ls_track.last_contact) * ls_dt());
    bool gains = ls_track.damped && speed > 0.9 * start_speed;
    // An elastic one that is too fast for its rounds may end anywhere on its way, the start too.
    float covered = ls_track.damped ? moved : ls_track.spread;
    bool stuck = (gains || last_leg > 2.0 * ls_track.spread) &&
                 ls_is_stuck(covered, gains ? speed * particle.h : last_leg, travel);
    bool was_at_rest = start_speed * particle.h < 4.0 * ls_skin() && !ls_track.driven;
    // From rest it cannot go against the push, or gather speed without going anywhere.
    bool recoils = dot(move, push) < -4.0 * ls_skin() * travel;
    bool races = last_leg > 4.0 * (ls_track.spread + ls_skin());
    bool shaken = was_at_rest && ls_track.contacts > 1 && (recoils || races);
    return travel > 4.0 * ls_skin() && (stuck || shaken);
}

// Whether narrow creases aimed the particle far beyond where it was bound, and where it ended.
bool ls_is_wild(LsParticle particle, vec3 push) {
    float way = ls_largest(abs(push)) + ls_largest(abs(particle.P - particle.origin));
    float aimed = ls_largest(ls_near.reach) - ls_largest(abs(particle.origin)) * 0.125;
    return !ls_track.driven && ls_track.contacts > 1 && aimed > 256.0 * way;
}

// Whether a witness can follow the track. Each goal keeps the lift that the one before needed, or
// a leg that slides off a box would sink onto its edge. The last leg drops that lift again, so
// that the next step finds its witness on the same side.
bool ls_can_follow_track(bool caught) {
    vec4 witness = ls_track.start;
    vec3 lift = vec3(0.0);
    float skin = ls_skin();
    uint rank = caught ? LS_RANK_MOVING : LS_RANK_CATCHES;
    bool follows = true;
    int end = ls_track.contacts + 1, legs = end + 2;
    for (int leg = 0; follows && leg < legs; leg++) {
        LsTouch touch = ls_touch(leg);
        lift += touch.normal * (LS_LIFTED * skin - dot(lift, touch.normal));
        if (leg > end)
            lift = vec3(0.0);
        if (leg >= end && lift == vec3(0.0))
            legs = 0;
        follows = ls_advance(witness, touch.event + vec4(lift, 0.0), rank);
        if (touch.collider != LS_NONE && ls_is_hidden(touch.collider, touch.normal, witness))
            follows = false;
        lift = clamp(witness.xyz - touch.event.xyz, -4.0 * skin, 4.0 * skin);
    }
    return follows;
}

// One plane cannot go wrong: the response puts the particle on it, and there is nothing else.
bool ls_needs_check() {
    return ls_near.count > ((ls_near.traits & LS_TRAIT_FREE_ABOVE) != 0u ? 1u : 0u);
}

// The commonest case needs no witness: the track keeps well away from all colliders but one, and
// only touches that one, which is thicker than rounding. There is then no seam to slip into.
bool ls_is_plainly_sound() {
    float skin = ls_skin();
    bool sound = ls_is_covered(ls_track.end.xyz, 0.0);
    vec4 to = ls_track.start;
    for (int leg = 0; sound && leg <= ls_track.contacts; leg++) {
        vec4 from = to;
        to = ls_touch(leg + 1).event;
        LS_WHILE_NEAR(left) {
            LsCollider collider = ls_take(left);
            float least = (collider.number == ls_track.first_collider ? LS_SUNKEN : LS_AWAY) * skin;
            if (collider.solid) {
                LsSweep path = ls_grown(collider, ls_sweep_of(collider, from, to), least);
                sound = sound && !ls_blocks(collider, path) && collider.thickness > LS_AWAY * skin;
            } else {
                sound = sound && ls_surface(collider, to).height >= least;
            }
        }
    }
    return sound;
}

bool ls_is_sound(LsParticle particle, bool caught) {
    if (!caught && ls_is_plainly_sound())
        return true;
    // The way out of a solid that it starts in need not lie along the track, but is no longer.
    float way_out = ls_track.starts_within ? 2.0 * ls_track.spread : 0.0;
    ls_cover(particle.P, 64.0 * ls_skin() + way_out);
    uint number;
    float height = ls_lowest(vec4(particle.P, 1.0), LS_RANK_CATCHES, number);
    if (!caught && height < LS_SUNKEN * ls_skin())
        return false;
    // Without solids the free space is convex, and there is nothing to pass through.
    return (ls_near.traits & LS_TRAIT_SOLID) == 0u || ls_can_follow_track(caught);
}
