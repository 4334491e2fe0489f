// The first repair: take the step again as a witness, which cannot go where it should not.
//
// The path is swept against colliders a skin thicker, and a contact lifts it three skins, so that
// the next sweep starts clear. The response is the proposal's, except that a contact straight after
// another does not bounce, and follows their crease. When its rounds are spent, or a leg fails, the
// particle waits where it is, and moves only as far as moving colliders push it.

LsHit ls_first_skin_hit(vec4 from, vec3 to) {
    LsHit hit = ls_no_hit();
    float skin = ls_skin();
    LS_WHILE_NEAR(left) {
        LsCollider collider = ls_take(left);
        LsSweep sweep = ls_sweep_of(collider, from, vec4(to, 1.0));
        sweep = ls_grown(collider, sweep, ls_catches(collider) ? 0.0 : skin);
        LsContact contact = ls_contact(collider, sweep);
        if (contact.at < hit.contact.at && contact.height < 0.0)
            hit = ls_hit(collider, contact, 4.0 * skin);
    }
    return hit;
}

// `hit` has brought the particle to the start of the slide's path, `at_once` or after some way.
void ls_respond(inout LsParticle particle, inout LsSlide slide, LsHit hit, bool at_once) {
#if LS_LOGS_CONTACTS
    if (!slide.waits)
        ls_log_contact(particle, slide.path, hit, vec4(slide.path.from, slide.path.done));
#endif
    hit.contact.at = 0.0;
    hit.contact.height -= (LS_LIFTED - 1.0) * ls_skin();
    float level = dot(particle.P - particle.origin, hit.contact.normal) - hit.contact.height;
    if (at_once && slide.places.normals[0] != vec3(0.0))
        hit.bounce = 0.0;
    if (!at_once && !slide.waits)
        slide.places = slide.velocities = ls_no_corner();
    slide.path.support = vec3(0.0);
    if (!slide.waits)
        ls_resolve(particle, slide.path, hit);
    ls_follow_crease(particle, slide, hit.contact, level);
}

// Takes up from `witness`, which has come from `before` and met `hit` if it `advanced`.
void ls_carry_on(inout LsParticle particle, inout LsSlide slide, LsHit hit, vec4 witness,
                 vec3 before, bool advanced, int turn) {
    slide.path.from = witness.xyz;
    slide.path.done = witness.w;
    if (turn == 0) // being put back is no part of its motion
        particle.P += witness.xyz - before;
    bool at_once = ls_largest(abs(witness.xyz - before)) < 32.0 * ls_skin();
    bool touched = advanced && hit.collider != LS_NONE;
    if (touched && !ls_is_hidden(hit.collider, hit.contact.normal, witness))
        ls_respond(particle, slide, hit, at_once);
    if (!slide.waits && (!advanced || turn == LS_SLIDE_TURNS)) {
        particle.P = witness.xyz;
        slide = LsSlide(slide.path, ls_no_corner(), ls_no_corner(), true);
    }
    ls_extent = max(ls_extent, ls_largest(max(abs(witness.xyz), abs(particle.P) * LS_OVERSHOOT)));
    ls_cover(particle.P, 4096.0 * ls_skin());
}

// Returns whether it reached the end of the step, or was caught. If not, P is the last witness.
bool ls_slide(inout LsParticle particle, LsPath path, bool bounces) {
    LsSlide slide = LsSlide(path, ls_no_corner(), ls_no_corner(), false);
    vec4 witness = vec4(path.from, path.done), goal = witness;
    LsHit hit = ls_no_hit();
    bool ended = false, crushed = false;
    for (int turn = 0; turn < LS_SLIDE_TURNS + LS_WAIT_TURNS; turn++) {
        vec3 before = witness.xyz;
        bool advanced = ls_advance(witness, goal, LS_RANK_MOVING);
        ended = advanced && !crushed && turn > 0 && (hit.catches || hit.collider == LS_NONE);
        if (ended || crushed || (!advanced && turn == 0))
            break;
        crushed = !advanced && slide.waits;
        if (crushed) { // it is carried nearly to where the room runs out
            goal = witness + (goal - witness) * 0.999;
        } else {
            ls_carry_on(particle, slide, hit, witness, before, advanced, turn);
            hit = ls_first_skin_hit(witness, particle.P);
            hit.bounce = bounces ? hit.bounce : 0.0;
            goal = hit.collider == LS_NONE ? vec4(particle.P, 1.0)
                                           : ls_event_of(slide.path, particle.P, hit.contact.at);
        }
    }
#if LS_LOGS_CONTACTS
    if (ended && hit.catches)
        ls_log_bare_contact(particle, slide.path, hit, witness);
#endif
    particle.P = witness.xyz;
    if (ended && hit.catches)
        ls_note_catch(hit.collider, witness);
    return ended;
}
