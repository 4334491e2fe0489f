// What one contact does to a particle: bounce, rest and friction.

// What is left of a particle's path through the step.
struct LsPath {
    vec3 from;
    float done; // the share of the step before `from`
    vec3 acceleration;
    vec3 extent;  // the size of the coordinates involved, which sets the rounding error
    vec3 support; // the normal of the last surface that the particle came to rest on, or zero
};

LsPath ls_whole_path(LsParticle particle) {
    LsPath path = LsPath(particle.origin, ls_share_missed(particle), vec3(0.0),
                         max(abs(particle.origin), abs(particle.P)), vec3(0.0));
#if !LS_INTEGRATOR_DIRECT
    path.acceleration = (particle.v - particle.start_v) / particle.h;
#endif
    return path;
}

struct LsHit {
    LsContact contact;
    uint collider;
    float bounce, friction;
    float slack; // the rounding error of heights here
    bool catches;
};

LsHit ls_no_hit() {
    return LsHit(ls_no_contact(), LS_NONE, 0.0, 0.0, 0.0, false);
}

LsHit ls_hit(LsCollider collider, LsContact contact, float slack) {
    contact.surface_velocity += collider.velocity;
    return LsHit(contact, collider.number, collider.bounce, collider.friction, slack,
                 ls_catches(collider));
}

// Where the particle's path has ended on a collider that catches it. The last three are of a mesh.
struct LsCatch {
    uint collider; // or LS_NONE
    vec4 event;
    uvec4 face;
    vec2 weights;
    vec3 normal;
};

LsCatch ls_catch;

void ls_note_catch(uint collider, vec4 event) {
    ls_catch = LsCatch(collider, event, uvec4(0u), vec2(0.0), vec3(0.0));
}

// The speed into the surface where the path met it.
float ls_impact(float sinking, float fall, float depth) {
    return sqrt(max(sinking * sinking - 2.0 * fall * depth, 0.0));
}

// A hollow wall turns a particle that set out along it, and takes none of its energy.
bool ls_follow_wall(inout LsParticle particle, LsContact contact, vec3 acceleration,
                    float seconds) {
    vec3 relative = particle.v - contact.surface_velocity;
    float sinking = -dot(relative, contact.normal);
    float leaving = dot(relative - acceleration * seconds, contact.first_normal);
    if (contact.first_normal == vec3(0.0) || 16.0 * abs(leaving) >= sinking)
        return false;
    vec3 slip = relative + contact.normal * sinking;
    float impact = ls_impact(sinking, -dot(acceleration, contact.normal), -contact.height);
    particle.v += ls_direction(slip, vec3(0.0)) * length(vec2(length(slip), impact)) - slip;
    return true;
}

// The particle's height and speed off the surface at the end of the step. They are exact under
// constant acceleration, so a bounce keeps its energy, and one that would land again comes to rest.
vec2 ls_rebound(LsHit hit, float sinking, float fall, float seconds) {
    float depth = max(-hit.contact.height, 0.0);
    float impact = ls_impact(sinking, fall, depth);
    float since = min(2.0 * depth / (sinking + impact), seconds);
    float speed = LS_INTEGRATOR_DIRECT == 1 ? 0.0 : hit.bounce * impact; // it takes inertia
    float height = (speed - 0.5 * fall * since) * since;
    bool rests = height < 0.0 || (fall > 0.0 && speed * speed <= 4.0 * fall * hit.slack);
    return rests ? vec2(0.0) : vec2(height, speed - fall * since);
}

void ls_resolve(inout LsParticle particle, inout LsPath path, LsHit hit) {
    vec3 normal = hit.contact.normal, surface = hit.contact.surface_velocity;
    float seconds = (1.0 - path.done) * ls_dt();
    float sinking = dot(surface - particle.v, normal);
    vec2 after = vec2(max(hit.contact.height, 0.0), -sinking);
    if (LS_CONTAINERS == 1 && ls_follow_wall(particle, hit.contact, path.acceleration, seconds))
        after = vec2(0.0);
    else if (sinking > 0.0)
        after = ls_rebound(hit, sinking, -dot(path.acceleration, normal), seconds);
    float lifted = after.x - hit.contact.height, pushed = after.y + sinking;

    path.from += (particle.P - path.from) * hit.contact.at;
    path.done += (1.0 - path.done) * hit.contact.at;
    vec3 slip = particle.v - surface + normal * sinking;
    vec3 slide = particle.P - path.from - surface * ((1.0 - path.done) * ls_dt());
    slide -= normal * dot(slide, normal);

    // In a narrow crease, leave this surface along the other, or the two would push in turn.
    float opposed = dot(normal, path.support);
    vec3 away = normal;
    if (opposed < 0.0 && opposed > -0.999)
        away = (normal - path.support * opposed) / (1.0 - opposed * opposed);
    path.extent = max(path.extent, abs(away * lifted));
    path.support = after.x <= hit.slack ? normal : vec3(0.0);

    // Coulomb friction, on the position as well, so that a particle can stand on a slope.
    particle.P += away * lifted - ls_at_most(slide, hit.friction * max(lifted, 0.0));
    particle.v += away * pushed - ls_at_most(slip, hit.friction * max(pushed, 0.0));
}
