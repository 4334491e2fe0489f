// The contacts that one particle has had in this step, and which of them were impacts.
//
// A contact is no impact if the particle is resting or sliding on that surface. That takes memory:
// `supports` has the normals of the last two surfaces that it could not hop from for two steps. Each is
// halved in every step that does not renew it, and forgotten in the third.

// A place on the particle's path.
struct LsBump {
    vec4 event;
    vec3 normal; // or zero
    float level; // the surface's speed along it
    vec3 velocity;
    float impact; // its speed; zero if this is none
};

const int LS_MOST_BUMPS = 18;
LsBump ls_raw_bumps[LS_MOST_BUMPS];

struct LsLog {
    int count;
    vec3 support, old_support;
};

LsLog ls_log;

LsBump ls_raw_bump(int number) {
    return ls_raw_bumps[number];
}

void ls_raw_add_bump(LsBump bump) {
    ls_log.count = min(ls_log.count + 1, LS_MOST_BUMPS);
    ls_raw_bumps[ls_log.count - 1] = bump;
}

// Half a word: five bits for each component, and one for having been renewed. Zero for none.
uint ls_pack_support(vec3 support) {
    float square = dot(support, support);
    if (square < 0.1)
        return 0u;
    uvec3 parts = uvec3(ivec3(support * (square > 0.5 ? 15.0 : 30.0) + 16.5));
    return parts.x | parts.y << 5 | parts.z << 10 | uint(square > 0.5) << 15;
}

vec3 ls_faded_support(uint bits) {
    vec3 parts = vec3(ivec3(uvec3(bits, bits >> 5, bits >> 10) & 31u) - 16);
    return bits == 0u ? vec3(0.0) : parts * (bits >> 15 != 0u ? 1.0 / 30.0 : 1.0 / 60.0);
}

void ls_begin_log(LsParticle particle) {
    ls_log = LsLog(0, ls_faded_support(particle.supports & 0xFFFFu), ls_faded_support(particle.supports >> 16));
}

#if LS_COLLIDES
// Within about 30 degrees.
bool ls_is_like(vec3 normal, vec3 support) {
    float along = dot(normal, support);
    return along > 0.0 && along * along > 0.75 * dot(support, support);
}

float ls_impact_speed(LsParticle particle, LsPath path, LsHit hit) {
    vec3 normal = hit.contact.normal, surface = hit.contact.surface_velocity;
    float seconds = (1.0 - path.done) * ls_dt(), fall = -dot(path.acceleration, normal);
    float sinking = dot(surface - particle.v, normal);
    float descent = dot(path.from - particle.P + surface * seconds, normal);
    float speed = sinking > 0.0 ? ls_impact(sinking, fall, max(-hit.contact.height, 0.0)) : 0.0;
    // Euler's straight line, or a kernel that sets P, can arrive with no such speed.
    if (speed == 0.0 && descent + hit.contact.height > 4.0 * hit.slack && seconds > 0.0)
        speed = max(descent, 0.0) / seconds;
    bool felt = speed * speed > 8.0 * abs(fall) * hit.slack && speed * ls_dt() > hit.slack;
    bool rests = ls_is_like(normal, ls_log.support) || ls_is_like(normal, ls_log.old_support);
    // In a crease, one face passes a step's fall on to the next.
    bool pressed = ls_log.support != vec3(0.0) && sinking <= 2.0 * fall * particle.h;
    return felt && !rests && !pressed ? speed : 0.0;
}

// Before the response to `hit`, which is at `event`.
void ls_log_contact(LsParticle particle, LsPath path, LsHit hit, vec4 event) {
    vec3 normal = hit.contact.normal;
    float impact = LS_HITS == 1 ? ls_impact_speed(particle, path, hit) : 0.0;
    vec3 velocity = particle.v - path.acceleration * ((1.0 - event.w) * ls_dt());
    ls_raw_add_bump(LsBump(event, normal, dot(hit.contact.surface_velocity, normal), velocity, impact));
    if (LS_HITS == 1 && hit.bounce * impact <= length(path.acceleration) * ls_dt()) {
        ls_log.old_support = ls_is_like(normal, ls_log.support) ? ls_log.old_support : ls_log.support;
        ls_log.support = normal;
    }
}

// For a solver whose contacts are on the surface itself, to within rounding.
void ls_log_bare_contact(LsParticle particle, LsPath path, LsHit hit, vec4 event) {
    vec3 normal = hit.contact.normal, passing = hit.contact.surface_velocity * ((1.0 - event.w) * ls_dt());
    float height = hit.contact.at > 0.0 ? 0.0 : hit.contact.height + dot(event.xyz - particle.P + passing, normal);
    event.xyz += normal * (2.0 * hit.slack - min(height, 0.0));
    ls_log_contact(particle, path, hit, event);
}
#endif
