// The colliders' stage in a scene without meshes.
//
//   collider_propose.glsl   sweeps the path and resolves contacts one at a time
//   collider_check.glsl     accepts that only if it is plainly sound, or a witness can follow it
//   collider_slide.glsl     otherwise takes the step again, as a witness
//   collider_escape.glsl    and if there is no way on, finds the nearest place with room

#if !LS_LONE_PLANE
// `extent` is the size of the particle's coordinates before the proposal, which may have flung it.
void ls_repair(inout LsParticle particle, LsPath path, float extent, bool bounces) {
    float travel = ls_largest(abs(particle.P - particle.origin)), size = ls_near.size;
    ls_extent = extent;
#if LS_LOGS_CONTACTS
    ls_begin_log(particle);
#endif
    bool ended = ls_slide(particle, path, bounces);
    // A narrow wedge may have aimed it far away, which says nothing of the rounding where it is.
    ls_extent = max(extent, ls_largest(abs(particle.P)));
    ls_near.size = size;
    if (!ended) {
        ls_escape(particle);
        ls_catch_at_end(particle.P);
    }
    float moved = ls_largest(abs(particle.P - particle.origin));
    bool rallies = ended && bounces && !ls_track.damped;
    if (!rallies && ls_is_stuck(moved, ls_largest(abs(particle.v)) * particle.h, travel))
        particle.v = vec3(0.0);
}

// Returns whether the proposal stands. If not, the particle has been repaired.
bool ls_check_or_repair(inout LsParticle particle, LsPath path, LsParticle proposed, bool caught) {
    // A repair would hide a particle that has blown up, which the user must hear of.
    if (!ls_needs_check() || !ls_is_finite(particle.P) || !ls_is_finite(particle.v))
        return true;
    float extent = ls_largest(max(abs(particle.origin), abs(particle.P) * LS_OVERSHOOT));
    ls_extent = extent;
    vec3 push = particle.P - particle.origin;
    bool wild = ls_is_wild(proposed, push);
    if (wild) { // distant colliders must not set the size of a skin
        ls_forget_near(particle.origin);
        ls_cover(particle.P, 0.0);
    }
    bool restless = !caught && ls_is_restless(proposed, push);
    ls_extent = max(extent, ls_track.extent);
    bool stands = !wild && !restless && ls_is_sound(proposed, caught);
    if (!stands)
        ls_repair(particle, path, extent, !restless);
    return stands;
}
#endif

void ls_solve(inout LsParticle particle) {
    LsParticle proposed = particle;
    LsPath path = ls_whole_path(particle);
    bool caught = ls_propose(proposed, path), stands = true;
#if !LS_LONE_PLANE
    stands = ls_check_or_repair(particle, path, proposed, caught);
#endif
    if (stands) {
        particle.P = proposed.P;
        particle.v = proposed.v;
        if (caught)
            ls_note_catch(ls_track.last_collider, ls_track.end);
    }
}
