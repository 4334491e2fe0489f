// A kernel's PartDrag: a force of drag * speed^2 against the motion.
// Over a fixed step it may stop a particle, but never turns it back.
void ls_add_own_drag(inout LsParticle particle) {
    float rate = particle.drag * length(particle.v);
    particle.force -= particle.v * (LS_ADAPTIVE == 1 ? rate : min(rate, particle.mass / ls_dt()));
}
