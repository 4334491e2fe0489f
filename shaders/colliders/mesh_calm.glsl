// Takes from a particle the motion that several contacts in one step have left it by mistake.

struct LsContacts {
    int count;
    bool creased; // the last followed on from another
    bool damped;  // some had a bounce below 1
    float drive;  // the speed of the fastest surface
    float energy; // twice the most that the particle can have at its origin, for a mass of 1
};

// Twice the energy of a fall of half a skin.
float ls_least_energy(LsParticle particle, vec3 acceleration) {
    return ls_size(acceleration) * ls_mesh_skin(particle.origin);
}

// `particle` has met nothing yet. Integrators differ in which end of its path shows more energy.
LsContacts ls_no_contacts(LsParticle particle, vec3 acceleration) {
    float last = dot(particle.v, particle.v) - 2.0 * dot(acceleration, particle.P - particle.origin);
    float most = max(dot(particle.start_v, particle.start_v), last);
    return LsContacts(0, false, false, 0.0, most + ls_least_energy(particle, acceleration));
}

void ls_count_contact(inout LsContacts contacts, LsHit hit, bool creased) {
    contacts.count++;
    contacts.creased = creased;
    contacts.damped = contacts.damped || hit.bounce < 1.0;
    contacts.drive = max(contacts.drive, ls_largest(abs(hit.contact.surface_velocity)));
}

bool ls_are_several_and_still(LsContacts contacts, LsParticle particle) {
    return contacts.count > 1 && contacts.drive * particle.h < ls_mesh_skin(particle.origin);
}

// A path that turns at a crease has been sped up all the way as if along its first face. What it
// gains by that would rock it in a groove for ever. It is now at `from`, and bound for P. The face
// that it rests on, whose `friction` this is, bears at least half of what it would alone.
void ls_keep_energy(inout LsParticle particle, LsContacts contacts, vec3 from, LsPath path, float friction) {
    if (!ls_are_several_and_still(contacts, particle))
        return;
    float here = max(contacts.energy + 2.0 * dot(path.acceleration, from - particle.origin), 0.0);
    float rubbed = friction * max(-dot(path.acceleration, path.support), 0.0) * length(particle.P - from);
    float there = here + 2.0 * dot(path.acceleration, particle.P - from) - rubbed;
    float square = dot(particle.v, particle.v);
    if (there < 0.0)
        particle.P = ls_between(from, particle.P, here / (here - there));
    // One that a corner turns uphill, more slowly than a step can follow, would rock there undamped.
    bool slow = square < dot(path.acceleration, path.acceleration) * (particle.h * particle.h);
    if (path.support != vec3(0.0) && slow && dot(particle.v, particle.start_v) <= 0.0 &&
        dot(particle.v, path.acceleration) < 0.0)
        there = min(there, square) * 0.25;
    if (square > there)
        particle.v *= there > 0.0 ? sqrt(there / square) : 0.0;
}

// An honest bounce may end where it began too, but not with the velocity that it had.
bool ls_is_held(LsParticle particle, LsContacts contacts, vec3 acceleration) {
    float skin = ls_mesh_skin(particle.P), moved = ls_largest(abs(particle.P - particle.origin));
    float speed = ls_largest(abs(particle.v));
    bool still = ls_are_several_and_still(contacts, particle);
    bool repeats = ls_largest(abs(particle.v - particle.start_v)) < 0.25 * speed;
    bool claims = ((contacts.creased && (still || repeats)) || (contacts.damped && repeats)) &&
                  speed * particle.h > 4.0 * moved + skin;
    bool rattles = still && dot(particle.v, particle.start_v) < 0.0 && speed * speed < ls_least_energy(particle, acceleration);
    return contacts.count > 1 && moved < 256.0 * skin && (claims || rattles);
}
