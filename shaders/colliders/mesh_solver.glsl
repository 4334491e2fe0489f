// The colliders' stage in a scene that has meshes.
//
// A mesh has no inside, so nothing but its past says on which side a particle belongs. Here the
// particle's place is therefore a witness: it moves only along legs that a sweep has found clear of
// every collider, and stays a few skins off them. P is merely where it is bound. Each turn sweeps one
// leg, and what that meets chooses the next.

const uint LS_FLYING = 0u;  // towards P, and each contact gets the usual response
const uint LS_LIFTING = 1u; // off what it lies too deep in, while time stands still
// No straight leg can slide along a surface that twists. So the witness is carried to the end of the
// step, clear of whatever moves, and flies on from there among colliders that have stopped.
const uint LS_CARRIED = 2u;
const uint LS_CRUSHED = 3u; // there was no way on, and only colliders that stand still now stop it
const uint LS_ARRIVED = 4u;

struct LsJourney {
    uint mode;
    LsLeg leg;
    LsSlide slide;
    LsContacts contacts;
    int tries;           // legs in this mode
    bool buried;         // it could not be lifted
    LsCorner planes;     // that the legs of this mode have met
    vec3 drift, carrier; // the velocity with which it is carried, and that of the first surface
    LsMeeting mount;     // on the first of the moving meshes that it has touched
    float mounted;       // when that was
};

#if LS_PRIMITIVES
void ls_meet_primitives(inout LsMeeting met, LsLeg leg, bool buried) {
    float extent = ls_largest(max(abs(leg.from.xyz), abs(leg.to.xyz)));
    ls_cover(leg.from.xyz, 0.0);
    ls_cover(leg.to.xyz, 16.0 * LS_ROUNDING * (extent + ls_meshes_size()));
    ls_extent = extent + max(ls_meshes_size() - ls_near.size, 0.0);
    float skin = ls_skin(), touch = (leg.touch == LS_FIRST_TOUCH ? LS_FIRST_TOUCH : LS_DEEP) * skin;
    LS_WHILE_NEAR(left) {
        LsCollider collider = ls_take(left);
        float start = ls_surface(collider, leg.from).height, level = ls_catches(collider) ? 0.0 : touch;
        LsContact contact = ls_contact(collider, ls_grown(collider, ls_sweep_of(collider, leg.from, leg.to), level));
        bool deep = leg.lifts && !ls_catches(collider) && start < (LS_DEEP - LS_LEEWAY) * skin;
        bool counts = collider.rank <= leg.rank && !(buried && start < LS_SUNKEN * skin && !ls_catches(collider));
        contact.at = deep ? 0.0 : contact.height < 0.0 ? contact.at : 2.0;
        contact.height += level - LS_RESTING * skin;
        if (counts && ls_comes_first(met, contact.at, min(start, touch), collider.number, 0u))
            met = LsMeeting(ls_hit(collider, contact, 4.0 * skin), start - LS_RESTING * skin, min(start, touch),
                            skin, deep, collider.rank, uvec4(0u), vec2(0.0), false);
    }
}
#endif

void ls_enter_mode(inout LsJourney journey, uint mode) {
    journey.mode = mode;
    journey.tries = 0;
    journey.planes = ls_no_corner();
}

void ls_fly_on(inout LsJourney journey, vec3 goal) {
    journey.mode = LS_FLYING;
    journey.leg.to = vec4(goal, 1.0);
    journey.leg.touch = journey.contacts.count == 0 ? LS_FIRST_TOUCH : LS_LATER_TOUCH;
}

void ls_advance_to(inout LsJourney journey, LsMeeting met) {
    LsLeg leg = journey.leg;
    journey.leg.from = met.hit.collider == LS_NONE ? leg.to : leg.from + (leg.to - leg.from) * met.hit.contact.at;
}

// Being lifted is no part of the particle's motion.
void ls_go_on_lifting(inout LsParticle particle, inout LsJourney journey, LsMeeting met) {
    vec3 lift = journey.leg.to.xyz - journey.leg.from.xyz, normal = met.hit.contact.normal;
    bool clear = met.hit.collider == LS_NONE;
    if (!clear && ++journey.tries < LS_LIFT_TURNS) {
        lift = ls_fit(journey.planes, lift, normal, dot(lift, normal) - met.hit.contact.height);
        journey.leg.to.xyz = journey.leg.from.xyz + lift;
        return;
    }
    journey.buried = !clear;
    if (clear) {
        journey.leg.from = journey.leg.to;
        journey.slide.path.from += lift;
        journey.contacts.energy -= 2.0 * dot(journey.slide.path.acceleration, lift);
        particle.P += lift;
    }
    ls_fly_on(journey, particle.P);
}

// A contact that follows on from resting does not bounce, and follows their crease.
// Returns whether this was one.
bool ls_respond_to(inout LsParticle particle, inout LsSlide slide, LsMeeting met, int contacts) {
    LsHit hit = met.hit;
    vec3 normal = hit.contact.normal;
    bool touching = met.clearance <= 2.0 * met.skin;
    bool rested = slide.path.support != vec3(0.0) || contacts > LS_MESH_CONTACTS / 2;
    bool follows = rested && (touching || dot(normal, slide.path.support) > 0.9);
    if (follows)
        hit.bounce = 0.0;
    else
        slide.places = slide.velocities = ls_no_corner();
    hit.contact.at = touching ? 0.0 : ls_crossing(met.clearance, hit.contact.height);
    float level = dot(particle.P - particle.origin, normal) - hit.contact.height;
    slide.path.support = vec3(0.0);
    ls_resolve(particle, slide.path, hit);
    ls_follow_crease(particle, slide, hit.contact, level);
    return follows;
}

#if LS_COLLIDERS_MOVE
// It leaves each surface with some room to spare, for the surface's turning.
void ls_steer_clear(inout LsJourney journey, LsMeeting met) {
    vec3 normal = met.hit.contact.normal, surface = met.hit.contact.surface_velocity * ls_dt();
    float left = 1.0 - journey.leg.from.w;
    if (journey.tries++ == 0)
        journey.drift = journey.carrier = surface;
    float room = (2.0 * LS_RESTING * met.skin + 0.25 * ls_particle_radius) * float(journey.tries);
    room = room / max(left, LS_ROUNDING) + 0.25 * ls_size(surface - journey.carrier);
    journey.drift = ls_fit(journey.planes, journey.drift, normal, dot(surface, normal) + room);
    journey.leg.to = vec4(journey.leg.from.xyz + journey.drift * left, 1.0);
}

// Just off the triangle that it touched, as the step ends; a little inward, where no other is near.
vec3 ls_ride(LsJourney journey) {
#if LS_MESHES_MOVE
    LsMeeting mount = journey.mount;
    if (mount.hit.collider != LS_NONE) {
        LsCourse course = ls_course(ls_mesh(mount.hit.collider - LS_FIRST_MESH), mount.face);
        vec3 stance = mount.hit.contact.normal * ls_triangle_axes(course.corners + course.motion * journey.mounted);
        vec2 weights = mount.over_face ? mount.weights + (1.0 / 3.0 - mount.weights) / 16.0 : mount.weights;
        mat3 corners = course.corners + course.motion;
        return ls_point_on(corners, weights) + ls_triangle_axes(corners) * stance * (LS_RESTING * mount.skin);
    }
#endif
    return journey.leg.from.xyz;
}

void ls_go_on_carried(inout LsParticle particle, inout LsJourney journey, LsMeeting met) {
    if (met.hit.collider == LS_NONE) {
        ls_fly_on(journey, particle.P);
        journey.mode = journey.contacts.count < LS_MESH_CONTACTS ? LS_FLYING : LS_ARRIVED;
    } else if (journey.tries < LS_CARRY_TURNS) {
        ls_steer_clear(journey, met);
    } else {
        journey.mode = LS_CRUSHED;
        journey.leg.to = vec4(ls_ride(journey), 1.0);
        journey.leg.rank = LS_RANK_PAUSED;
    }
}

bool ls_is_moving_mesh(LsMeeting met) {
    return met.hit.collider != LS_NONE && met.hit.collider >= LS_FIRST_MESH &&
           (met.traits & LS_TRAIT_RANK) == LS_RANK_MOVING;
}

void ls_note_mount(inout LsJourney journey, LsMeeting met) {
    bool better = met.hit.collider < journey.mount.hit.collider ||
                  (met.hit.collider == journey.mount.hit.collider && met.over_face);
    if (ls_is_moving_mesh(met) && better) {
        journey.mount = met;
        journey.mounted = journey.leg.from.w;
    }
}
#endif

void ls_go_on_flying(inout LsParticle particle, inout LsJourney journey, LsMeeting met) {
    if (met.deep && journey.leg.lifts) {
        ls_enter_mode(journey, LS_LIFTING);
        journey.leg = LsLeg(journey.leg.from, journey.leg.from, LS_LATER_TOUCH, false, journey.leg.rank);
        return;
    }
    bool spent = journey.contacts.count == LS_MESH_CONTACTS, carried = false;
#if LS_COLLIDERS_MOVE
    bool slides = journey.slide.path.support != vec3(0.0) || met.hit.contact.height > LS_LEEWAY * met.skin;
    carried = journey.leg.from.w < 1.0 && (spent || (slides && ls_is_moving_mesh(met)));
#endif
    // One that must wait here does so with the velocity that leaves.
    if (spent || !carried) {
        bool creased = ls_respond_to(particle, journey.slide, met, journey.contacts.count);
        ls_count_contact(journey.contacts, met.hit, creased);
        ls_keep_energy(particle, journey.contacts, journey.leg.from.xyz, journey.slide.path, met.hit.friction);
        ls_fly_on(journey, particle.P);
        journey.mode = spent ? LS_ARRIVED : LS_FLYING;
    }
#if LS_COLLIDERS_MOVE
    if (carried) {
        ls_enter_mode(journey, LS_CARRIED);
        journey.leg.touch = LS_LATER_TOUCH;
        ls_steer_clear(journey, met);
    }
#endif
}

void ls_take_leg(inout LsParticle particle, inout LsJourney journey) {
    LsMeeting met = ls_no_meeting();
#if LS_PRIMITIVES
    ls_meet_primitives(met, journey.leg, journey.buried);
#endif
    ls_meet_meshes(met, journey.leg);
    if (journey.mode == LS_LIFTING && !met.hit.catches) {
        ls_go_on_lifting(particle, journey, met);
        return;
    }
    ls_advance_to(journey, met);
#if LS_COLLIDERS_MOVE
    ls_note_mount(journey, met);
#endif
#if LS_LOGS_CONTACTS
    bool flies = journey.mode == LS_FLYING && !(met.deep && journey.leg.lifts);
    if (met.hit.catches || (flies && met.hit.collider != LS_NONE))
        ls_log_contact(particle, journey.slide.path, met.hit, journey.leg.from);
#endif
    if (met.hit.catches) {
        ls_catch = LsCatch(met.hit.collider, journey.leg.from, met.face, met.weights, met.hit.contact.normal);
        journey.mode = LS_ARRIVED;
#if LS_COLLIDERS_MOVE
    } else if (journey.mode == LS_CARRIED) {
        ls_go_on_carried(particle, journey, met);
#endif
    } else if (met.hit.collider == LS_NONE || journey.mode == LS_CRUSHED) {
        journey.mode = LS_ARRIVED;
    } else {
        ls_go_on_flying(particle, journey, met);
    }
}

#if LS_PRIMITIVES
// For one that has ended within a collider that has an inside, or is `buried` in a seam of two.
void ls_dig_out(inout LsParticle particle, bool buried) {
    uint number;
    ls_extent = ls_largest(abs(particle.P)) + ls_meshes_size();
    ls_forget_near(particle.P);
    ls_cover(particle.P, 0.0);
    if (ls_lowest(vec4(particle.P, 1.0), LS_RANK_MOVING, number) < (buried ? LS_CLEAR : LS_SUNKEN) * ls_skin())
        ls_escape(particle);
    ls_catch_at_end(particle.P);
}
#endif

void ls_solve(inout LsParticle particle) {
    // The user must hear of a particle that has blown up.
    if (!ls_is_finite(particle.P) || !ls_is_finite(particle.v))
        return;
    LsPath path = ls_whole_path(particle);
    LsLeg leg = LsLeg(vec4(path.from, path.done), vec4(particle.P, 1.0), LS_FIRST_TOUCH, true, LS_RANK_CATCHES);
    LsJourney journey = LsJourney(LS_FLYING, leg, LsSlide(path, ls_no_corner(), ls_no_corner(), false),
                                  ls_no_contacts(particle, path.acceleration), 0, false, ls_no_corner(),
                                  vec3(0.0), vec3(0.0), ls_no_meeting(), 0.0);
    // Each mode has a limit, and none comes twice but flying.
    for (int turn = 0; turn < LS_MESH_TURNS && journey.mode != LS_ARRIVED; turn++)
        ls_take_leg(particle, journey);
    particle.P = journey.leg.from.xyz;
    if (ls_is_held(particle, journey.contacts, path.acceleration))
        particle.v = vec3(0.0);
#if LS_PRIMITIVES
    if (ls_catch.collider == LS_NONE)
        ls_dig_out(particle, journey.buried);
#endif
}
