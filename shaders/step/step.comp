// The stages of a step, in the order that they run. Each is a function of one particle, and
// pass.glsl has the main() that calls them.
// src/program/stages.c lists those that a scene needs, together with the field, the forces, the
// colliders and the user's kernels, which have files of their own.

void ls_begin_step(inout LsParticle particle) {
    ls_start_clock(particle);
    particle.origin = particle.P;
    particle.doomed = 0u;
}

// Kernels that write both force and attributes run once, between these two. What they add to the
// force holds for the step.
void ls_note_force(inout LsParticle particle) {
    particle.held_force = particle.force;
}

void ls_hold_force(inout LsParticle particle) {
    particle.held_force = particle.force - particle.held_force;
}

void ls_note_start(inout LsParticle particle) {
    particle.start_P = particle.P;
    particle.start_v = particle.v;
#if LS_PAIRS
    particle.start_P_low = particle.P_low;
    particle.start_v_low = particle.v_low;
#endif
}

// An evaluation sums the force: the field, gravity, the other forces, what is held, and kernels.
void ls_clear_force(inout LsParticle particle) {
    particle.force = vec3(0.0);
    particle.weight_sum = 0.0;
}

vec3 ls_gravity(LsParticle particle, uint at) {
    return ls_value(at).xyz * particle.mass;
}

void ls_add_held_force(inout LsParticle particle) {
    particle.force += particle.held_force;
}

// leapfrog:  half drift, evaluate, kick, half drift
// euler:     evaluate, kick, drift
// direct:    evaluate, follow the force, drift
void ls_half_drift(inout LsParticle particle) {
    ls_coast(particle, 0.5 * ls_seconds(particle));
}

void ls_drift(inout LsParticle particle) {
    ls_coast(particle, ls_seconds(particle));
}

void ls_kick(inout LsParticle particle) {
    ls_accelerate(particle, ls_seconds(particle));
}

void ls_follow_force(inout LsParticle particle) {
    ls_set_velocity(particle, ls_acceleration(particle));
}

// rk4:  four times over, evaluate and take the slope. The first three lead to where the next
// evaluation is made, and the last takes the step along their weighted mean.
int ls_evaluation;

// With pairs, the start's velocity is taken whole, and only what is gained beyond it is summed.
void ls_take_slope(inout LsParticle particle) {
    vec3 velocity = LS_PAIRS == 1 ? ls_gained(particle) : particle.v;
    vec3 acceleration = ls_acceleration(particle);
    bool first = ls_evaluation == 0, last = ls_evaluation == 3;
    float weight = last ? 1.0 : 2.0;
    particle.sum_v = first ? velocity : particle.sum_v + weight * velocity;
    particle.sum_a = first ? acceleration : particle.sum_a + weight * acceleration;
    float seconds = particle.h * (last ? 1.0 / 6.0 : ls_evaluation == 2 ? 1.0 : 0.5);
    ls_move_from_start(particle, (last ? particle.sum_v : velocity) * seconds);
    particle.v = particle.start_v;
#if LS_PAIRS
    particle.v_low = particle.start_v_low;
    ls_coast(particle, ls_seconds(particle) * (ls_evaluation >= 2 ? 1.0 : 0.5));
#endif
    ls_speed_up(particle, (last ? particle.sum_a : acceleration) * seconds);
}

// Limits the distance covered too, so that the particle really is that slow.
void ls_limit_speed(inout LsParticle particle) {
    float limit = ls_value(LS_CONSTANT_HEADER).y, speed = length(particle.v);
    if (speed > limit)
        ls_set_velocity(particle, particle.v * (limit / speed));
    vec3 moved = ls_moved(particle);
    float covered = length(moved), reach = limit * particle.h;
    if (covered > reach)
        ls_move_from_start(particle, moved * (reach / covered));
}

// Over all of dt, because a kernel moves a newborn as far as any other particle.
void ls_measure_motion(inout LsParticle particle) {
    particle.motion = (particle.P - particle.origin) / ls_dt();
}

void ls_grow_older(inout LsParticle particle) {
#if LS_CLOCK
    particle.age = ls_age(particle, ls_step + 1);
    if (ls_outlives(particle, ls_step + 1))
        particle.doomed = 1u;
#endif
    ls_apply_ramps(particle);
#if LS_DEATHS
    if (particle.doomed != 0u)
        particle.id = ~particle.id;
#endif
}
