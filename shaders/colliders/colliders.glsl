// Colliders. After every step each particle is on the free side of every collider, to within
// rounding, and has passed through none.
//
// ls_solve is collider_solver.glsl's, or with meshes mesh_solver.glsl's. Neither knows the shape of a
// primitive: collider_kind.glsl says what they ask of one. Every loop but the walk of a mesh has a
// limit in collider_layout.h, from which program/colliders.c counts the iterations for lavapipe.

// Returns whether one has killed it.
bool ls_collide(inout LsParticle particle) {
#if LS_PARTICLES_ARE_SPHERES
    ls_particle_radius = max(particle.pscale, 0.0);
#endif
    ls_particle_group = particle.group;
    ls_catch.collider = LS_NONE;
    ls_forget_near(particle.origin);
#if LS_STICKS
    ls_drop_if_lost(particle);
    if (particle.host == 0u)
        ls_solve(particle);
    if (ls_catch.collider != LS_NONE && ls_sticks(ls_catch.collider))
        ls_attach(particle);
    if (particle.host != 0u) {
        ls_follow_host(particle);
        return false;
    }
#else
    ls_solve(particle);
#endif
    bool killed = LS_CATCHES == 1 && ls_catch.collider != LS_NONE;
    if (killed)
        particle.doomed = 1u;
    return killed;
}
