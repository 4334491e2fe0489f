// The proposal. The path through the step is swept against each collider, in that collider's own
// moving frame; the earliest contact is resolved, and the rest of the path is swept again.
//
// Users' goldens pin this arithmetic, with that of the response and of each kind's sweep. It is
// right for one surface and most meetings of several; collider_check.glsl finds where it was not.

// The events that the proposal passed through: its start, each contact and its end.
struct LsTrack {
    vec4 start, end;
    int contacts;
    uint first_collider; // that it touched, or LS_NONE
    uint last_collider;  // that caught it
    float extent;        // the size of the events' coordinates
    float spread;        // the farthest that any is from the start
    float last_contact;  // its share of the step
    bool starts_within;  // a solid, or on it
    bool damped;         // some contact had a bounce below 1
    bool driven;         // some contact was with a moving surface
};

struct LsTouch {
    vec4 event;
    vec3 normal;
    uint collider;
};

LsTrack ls_track;
LsTouch ls_raw_touches[LS_COLLISION_ROUNDS]; // only the track's contacts are set

void ls_track_event(vec4 event) {
    ls_track.extent = max(ls_track.extent, ls_largest(abs(event.xyz)));
    ls_track.spread = max(ls_track.spread, ls_largest(abs(event.xyz - ls_near.origin)));
}

void ls_track_contact(vec4 event, LsHit hit) {
#if !LS_LONE_PLANE
    ls_track_event(event);
    ls_track.first_collider = ls_track.contacts == 0 ? hit.collider : ls_track.first_collider;
    ls_raw_touches[ls_track.contacts++] = LsTouch(event, hit.contact.normal, hit.collider);
    ls_track.last_contact = event.w;
    ls_track.damped = ls_track.damped || hit.bounce < 1.0;
    ls_track.driven = ls_track.driven || hit.contact.surface_velocity != vec3(0.0);
#endif
}

// The start is number 0, and any number past the contacts is the end. Neither touches anything.
LsTouch ls_touch(int number) {
    LsTouch touch = LsTouch(number == 0 ? ls_track.start : ls_track.end, vec3(0.0), LS_NONE);
    if (number > 0 && number <= ls_track.contacts)
        touch = ls_raw_touches[number - 1];
    return touch;
}

// Merely touching counts in the first round, so that a resting particle gathers no speed.
void ls_keep_earlier(inout LsHit hit, LsCollider collider, LsPath path, vec3 to, bool first) {
    vec3 extent = path.extent + abs(collider.center);
#if LS_TURNED // which mixes the coordinates, and their errors
    extent = collider.turn.xyz == vec3(0.0) ? extent : vec3(2.0 * ls_largest(extent));
#endif
    LsSweep sweep = ls_sweep_of(collider, vec4(path.from, path.done), vec4(to, 1.0));
    sweep.lift = ls_unturned(sweep.turn, path.support * (ls_largest(extent) * (4.0 * LS_ROUNDING)));
    LsContact contact = ls_contact(collider, sweep);
    float slack = dot(extent, abs(contact.normal)) * LS_ROUNDING;
    float least = ls_catches(collider) ? 0.0 : first ? slack : -slack;
    if (first && collider.solid && contact.at <= 0.0)
        ls_track.starts_within = true;
    if (contact.at < hit.contact.at && contact.height < least)
        hit = ls_hit(collider, contact, slack);
}

LsHit ls_first_hit(LsPath path, vec3 to, bool first) {
    LsHit hit = ls_no_hit();
#if LS_LONE_PLANE
    ls_keep_earlier(hit, ls_collider(0u), path, to, first);
#else
    ls_cover(to, ls_largest(path.extent) * (16.0 * LS_ROUNDING));
    LS_WHILE_NEAR(left) ls_keep_earlier(hit, ls_take(left), path, to, first);
#endif
    return hit;
}

vec4 ls_event_of(LsPath path, vec3 to, float share) {
    return vec4(ls_between(path.from, to, share), path.done + (1.0 - path.done) * share);
}

// Returns whether the particle was caught, in which case the track ends there.
bool ls_propose(inout LsParticle particle, LsPath path) {
    vec4 start = vec4(path.from, path.done), end = start;
    ls_track = LsTrack(start, end, 0, LS_NONE, LS_NONE, 0.0, 0.0, 1.0, false, false, false);
    ls_track_event(start);
    bool caught = false;
    for (int turn = 0; turn <= LS_COLLISION_ROUNDS; turn++) {
        LsHit hit = ls_first_hit(path, particle.P, turn == 0);
        caught = hit.catches;
        ls_track.last_collider = hit.collider;
        end = ls_event_of(path, particle.P, hit.contact.at);
#if LS_LOGS_CONTACTS
        if (hit.contact.at <= 1.0 && (hit.catches || turn < LS_COLLISION_ROUNDS))
            ls_log_bare_contact(particle, path, hit, end);
#endif
        if (hit.catches || hit.contact.at > 1.0)
            break;
        // Out of rounds, it waits where it last touched.
        if (turn == LS_COLLISION_ROUNDS) {
            particle.P = path.from + hit.contact.surface_velocity * ((1.0 - path.done) * ls_dt());
        } else {
            ls_track_contact(end, hit);
            ls_resolve(particle, path, hit);
        }
    }
    ls_track.end = caught ? end : vec4(particle.P, 1.0);
    ls_track_event(ls_track.end);
    return caught;
}
