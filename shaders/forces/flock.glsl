// Steering as in a flock. Each neighbour's say fades to nothing at the radius, so no force jumps.

#if LS_MEETS
void ls_meet_flock(inout LsParticle particle, uint at) {
    if (ls_search_is_new()) {
        particle.near_weight = 0.0;
        particle.near_offset = particle.near_velocity = particle.near_push = vec3(0.0);
    }
    float inverse_radius = 1.0 / ls_search_radius();
    LS_FOR_EACH_MET(row, particle, particle.P) {
        vec3 d = (ls_met_P - particle.P) * inverse_radius;
        float square = dot(d, d), inverse = square > 0.0 ? inversesqrt(square) : 0.0;
        float weight = (1.0 - square) * (1.0 - square), closeness = 1.0 - square * inverse;
        closeness *= closeness;
        particle.near_weight += weight;
        particle.near_offset += d * weight;
        particle.near_velocity += (ls_published(row).v - particle.v) * weight;
        particle.near_push -= d * (inverse * (closeness * closeness));
    }
}
#endif

// The first vector has the radius and the speed, and the second the three strengths.
vec3 ls_flock(LsParticle particle, uint at) {
    vec3 strengths = ls_value(at + 1u).xyz;
    float speed = ls_value(at).y;
    vec3 mean = (particle.near_velocity * strengths.y + particle.near_offset * strengths.z) /
                max(particle.near_weight, 1.0);
    vec3 cruise = speed > 0.0 ? ls_direction(particle.v, vec3(0.0)) * speed - particle.v : vec3(0.0);
    return (particle.near_push * strengths.x + mean + cruise) * particle.mass;
}
