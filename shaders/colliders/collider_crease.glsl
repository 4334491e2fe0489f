// The response to a contact that comes straight after others: it follows their crease.

struct LsSlide {
    LsPath path;
    LsCorner places, velocities; // the planes met since the last bounce; places are from the origin
    bool waits;
};

// A closing wedge would shoot a particle out at any speed. This is the most that it gains.
const float LS_MOST_SQUIRT = 8.0;

void ls_follow_crease(inout LsParticle particle, inout LsSlide slide, LsContact contact,
                      float place_level) {
    vec3 normal = contact.normal;
    float level = max(dot(particle.v, normal), dot(contact.surface_velocity, normal));
    vec3 v = ls_fit(slide.velocities, particle.v, normal, level);
    float most = max(ls_largest(abs(particle.v)), ls_largest(abs(slide.velocities.levels)));
    float speed = ls_largest(abs(v));
    particle.v = speed > LS_MOST_SQUIRT * most ? v * (LS_MOST_SQUIRT * most / speed) : v;
    slide.velocities.levels.x = dot(contact.surface_velocity, normal);

    vec3 place = particle.P - particle.origin;
    level = max(dot(place, normal), place_level);
    particle.P = particle.origin + ls_fit(slide.places, place, normal, level);
    slide.places.levels.x = place_level;
}
