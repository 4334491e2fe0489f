// The end of a round of contacts.glsl: a grain is moved by the impulses that it got, as far as colliders let it.

#if LS_COLLIDES
// Only the speed that the grain `brought` bounces, not what others have just pushed it with.
vec3 ls_borne(vec3 velocity, vec3 brought, vec3 normal, float height, vec3 surface, vec2 law, float seconds) {
    vec3 relative = velocity - surface;
    float sinking = -dot(relative, normal), excess = sinking - max(height, 0.0) / seconds;
    if (excess <= 0.0)
        return velocity;
    float rebound = law.x * min(-dot(brought - surface, normal), sinking);
    excess = rebound > 0.0 ? sinking + rebound : excess;
    return velocity + (normal * excess - ls_at_most(relative + normal * sinking, law.y * excess));
}

// The velocity with which the grain sinks no further into any collider. So a floor bears a heap in every
// round. The promise that nothing gets through is left to the colliders' own stage.
vec3 ls_supported(LsParticle grain, vec3 velocity, float seconds) {
    vec3 from = grain.grain_P - grain.grain_v * seconds;
    vec3 brought = grain.grain_v - ls_gained(grain) * (1.0 / float(LS_ROUNDS));
    float share = 1.0 - float(LS_ROUNDS - grain.rounds) * seconds / ls_dt();
    ls_particle_radius = ls_grain_radius(grain);
    ls_particle_group = grain.group;
#if LS_PRIMITIVES
    ls_forget_near(from);
    ls_cover(from + velocity * seconds, 0.0);
    LS_WHILE_NEAR(left) {
        LsCollider collider = ls_take(left);
        LsSurface surface = ls_surface(collider, vec4(from, share));
        if (!ls_catches(collider))
            velocity = ls_borne(velocity, brought, ls_direction(surface.normal, vec3(0.0)), surface.height,
                                ls_velocity_at(collider, from), vec2(collider.bounce, collider.friction), seconds);
    }
#endif
#if LS_MESHES
    for (int turn = 0; turn < LS_SUPPORT_TURNS; turn++) {
        LsMeeting met = ls_no_meeting();
        vec4 start = vec4(from, share), end = start + vec4(velocity, 1.0 / ls_dt()) * seconds;
        ls_meet_meshes(met, LsLeg(start, end, turn == 0 ? LS_FIRST_TOUCH : LS_LATER_TOUCH, false, LS_RANK_MOVING));
        if (met.hit.collider == LS_NONE)
            break;
        LsContact contact = met.hit.contact;
        velocity = ls_borne(velocity, brought, contact.normal, met.clearance, contact.surface_velocity,
                            vec2(met.hit.bounce, met.hit.friction), seconds);
        from -= contact.normal * min(met.clearance, 0.0); // so that the next turn can find another
    }
#endif
    return velocity;
}
#else
vec3 ls_supported(LsParticle grain, vec3 velocity, float seconds) {
    return velocity;
}
#endif

void ls_refit(inout LsParticle grain) {
    float squeeze = max(grain.near_overlap - LS_MOST_OVERLAP, 0.0);
    if (squeeze > 0.0 && grain.h > 0.0 && ls_has_row(0))
        atomicMin(ls_status[LS_STATUS_SQUEEZED], uint(grain.id));
    float room = grain.fit == 0.0 ? -grain.near_overlap : grain.fit - squeeze;
    grain.fit = min(max(room, 0.0) + LS_GROWTH * ls_round_seconds(), 1.0);
}

// Two grains whose shifts were both at the limit could slide on with no spring between them. So a long
// shift fades, by a power so steep that one which holds a load hardly does.
void ls_shift(inout LsParticle grain, float seconds) {
    float most = ls_grain_radius(grain) * LS_MOST_SHIFT;
    vec3 shift = ls_at_most(grain.shift + grain.grain_v * seconds, most);
    float square = most > 0.0 ? dot(shift / most, shift / most) : 0.0;
    grain.shift = shift / (1.0 + LS_FADING * seconds * (square * square * square));
}

void ls_push_grain(inout LsParticle grain) {
    ls_refit(grain);
    grain.touches = grain.near_weight;
    if (grain.h > 0.0) {
        float seconds = grain.h * (1.0 / float(LS_ROUNDS));
        vec3 velocity = ls_supported(grain, grain.grain_v + grain.near_push / grain.mass, seconds);
        grain.grain_P += (velocity - grain.grain_v) * seconds;
        grain.grain_v = velocity;
        ls_shift(grain, seconds);
    }
    grain.rounds++;
}
