// Corrects the integrator's step to the exact solution of  dv/dt = a - k (v - wind),  with a the
// step's mean acceleration. So it is stable for any k, and terminal speed does not depend on dt.
// `air` is the wind, and k.
void ls_relax(inout LsParticle particle, vec4 air) {
    float x = air.w * particle.h;
    vec3 relative = particle.start_v - air.xyz, gained = ls_gained(particle);
    // With phi1 = (1 - e^-x) / x and phi2 = (1 - phi1) / x, these are 1 - phi1 and 1 - 2 phi2.
    float lost1, lost2;
    if (x < 0.5) {
        lost2 = x * (1.0 / 3.0 - x * (1.0 / 12.0 - x * (1.0 / 60.0 - x * (1.0 / 360.0 -
                x * (1.0 / 2520.0 - x * (1.0 / 20160.0 - x * (1.0 / 181440.0)))))));
        lost1 = 0.5 * x * (1.0 - lost2);
        ls_speed_up(particle, -((x * (1.0 - lost1)) * relative + lost1 * gained));
    } else {
        float kept = exp(-x), phi1 = (1.0 - kept) / x;
        lost1 = 1.0 - phi1;
        lost2 = 1.0 - 2.0 * lost1 / x;
        ls_set_velocity(particle, air.xyz + kept * relative + phi1 * gained);
    }
    // Euler moved by all of the gain, the others by half of it.
    float overshoot = 0.5 * (lost2 + float(LS_INTEGRATOR_EULER));
    ls_move(particle, -(particle.h * (lost1 * relative + overshoot * gained)));
}

void ls_apply_drag(inout LsParticle particle) {
    ls_relax(particle, ls_air(particle, particle.start_P + particle.start_v * (0.5 * particle.h)));
}
