// Age, release, and what changes over a life. Ages come from step numbers, never from adding up dt.

// Ages that only rounding keeps apart count as equal: 24 steps of 1/24 s use up a life of 1 s.
const float LS_AGE_SLACK = 1.0 - 1.0 / 2097152.0;

float ls_time_lived(LsParticle particle, int step) {
    return max(float(step - particle.birth_step) * ls_dt() - particle.birth_lag, 0.0);
}

// The age when `step` starts.
float ls_age(LsParticle particle, int step) {
    return ls_time_lived(particle, step) + particle.age_offset;
}

bool ls_outlives(LsParticle particle, int step) {
    return ls_age(particle, step) >= particle.life * LS_AGE_SLACK;
}

bool ls_exists(LsParticle particle) {
    return ls_alive(particle) && (LS_CLOCK == 0 || ls_step >= particle.birth_step);
}

// Sets h, the seconds of this step for which the particle moves.
void ls_start_clock(inout LsParticle particle) {
    particle.h = ls_dt();
#if LS_CLOCK
    particle.age = ls_age(particle, ls_step);
    if (ls_step == particle.birth_step)
        particle.h -= particle.birth_lag;
#endif
    if (!ls_exists(particle))
        particle.h = 0.0;
#if LS_RELEASE
    if (particle.release > 0.0 && particle.h > 0.0) {
        float end_age = particle.age + particle.h;
        if (end_age * LS_AGE_SLACK > particle.release) {
            particle.h = min(particle.h, end_age - particle.release);
            particle.v += particle.launch;
            particle.release = 0.0;
        } else {
            particle.h = 0.0;
        }
    }
#endif
}

bool ls_moves(LsParticle particle) {
    return (LS_CLOCK == 0 && LS_DEATHS == 0) || particle.h > 0.0;
}

// The share of the step that passed before the particle began to move.
float ls_share_missed(LsParticle particle) {
    return 1.0 - particle.h / ls_dt();
}

vec3 ls_ramp(uint first, uint count, float share) {
    vec4 stop = ls_raw_vec4(ls_constants[first]);
    vec3 factor = stop.xyz;
    for (uint i = 1u; i < count && share > stop.w; i++) {
        vec4 next = ls_raw_vec4(ls_constants[first + i]);
        factor = next.xyz;
        if (share < next.w)
            factor = stop.xyz + (next.xyz - stop.xyz) * ((share - stop.w) / (next.w - stop.w));
        stop = next;
    }
    return factor;
}

void ls_apply_ramps(inout LsParticle particle) {
#if LS_RAMPS
    uvec3 ramps = uvec3(particle.ramps) >> uvec3(0, LS_RAMP_BITS, 2 * LS_RAMP_BITS);
    ramps &= (1u << LS_RAMP_BITS) - 1u;
    float share = particle.age / particle.life;
    if (ramps.y > 0u)
        particle.Cd = particle.birth_Cd * ls_ramp(ramps.x, ramps.y, share);
    if (ramps.z > 0u)
        particle.pscale = particle.birth_pscale * ls_ramp(ramps.x + ramps.y, ramps.z, share).x;
#endif
}
