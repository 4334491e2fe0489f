// Contacts between grains. After the integrator, the step is taken again in LS_ROUNDS short rounds, at
// the acceleration that it found. A grain that touches none in any round keeps the integrator's result.
//
//     begin;  { advance; (grid); meet; push } for each round;  end
//
// Each pair works out an impulse that would stop it closing, and both get the same, so momentum is
// kept. A grain offers each of its contacts only a share of its mass, which keeps them from pushing too
// far together. Under a load, what is left over shows as a slight overlap, which acts as a spring.
//
// Static friction needs a memory. A grain's `shift` is its recent displacement, up to a short length,
// and the difference between two grains' shifts acts as a spring along their surfaces.
//
// A grain's `fit` scales its radius. It is born as large as it has room for, and then grows.

const float LS_SPRING = 0.7;       // the share of an overlap that a round tries to undo
const float LS_CROWDING = 0.7;     // contacts seldom all push one way, so each counts as less than one
const float LS_UNLOADING = 128.0;  // a spring lets go if it would be undone in fewer rounds, or heaps would hop
const float LS_NEARLY = 0.004;     // a gap that is counted, since a count that flickered would shake a heap
const float LS_SHALLOW = 0.025;
const float LS_MOST_SHIFT = 0.05;  // these four are shares of radii
const float LS_MOST_OVERLAP = 0.25; // beyond which grains shrink, where they would else be thrown out
const float LS_GROWTH = 2.0;       // of the fit, in a second
const float LS_FADING = 40.0;      // of the longest shift, in a second

float ls_round_seconds() {
    return ls_dt() * (1.0 / float(LS_ROUNDS));
}

float ls_grain_radius(LsParticle grain) {
    return max(grain.pscale, 0.0);
}

void ls_begin_contacts(inout LsParticle grain) {
    grain.grain_P = grain.start_P;
    grain.grain_v = grain.h > 0.0 ? grain.start_v : vec3(0.0);
    grain.rounds = grain.touched = 0u;
}

// To where it would be after this round if it touched nothing. One that waits for its release is a wall.
void ls_advance_grain(inout LsParticle grain) {
    grain.give = 0.0;
    if (grain.h == 0.0)
        return;
    grain.grain_v += ls_gained(grain) * (1.0 / float(LS_ROUNDS));
    grain.grain_P += grain.grain_v * (grain.h * (1.0 / float(LS_ROUNDS)));
    grain.give = max(grain.touches * LS_CROWDING, 1.0) / grain.mass;
}

// Grains that are still growing push a little aside, as their ids choose. Else those born in one place
// could not part, and those born along a line would stand on each other for ever.
vec3 ls_normal(vec3 offset, float distance, float stray, int id, int other) {
    if (stray == 0.0 && distance > 0.0)
        return offset * (1.0 / distance);
    uint key = ls_hash(ls_mix(uint(min(id, other))), uint(max(id, other)));
    vec3 aside = (vec3(ls_unit(key), ls_unit(ls_mix(key)), ls_unit(ls_mix(~key))) - 0.5) * (id < other ? 1.0 : -1.0);
    return ls_direction(offset + aside * stray, vec3(id < other ? 1.0 : -1.0, 0.0, 0.0));
}

// The overlap that a spring still pushes with, when the pair parts at this speed. A deep one lets go of a
// fast rebound. A shallow one, as in a heap at rest, must not, or it would chatter; but between very
// unequal masses even that holds too much energy.
float ls_held_overlap(float overlap, float parting, float radii, vec2 masses) {
    float likeness = min(4.0 * min(masses.x, masses.y) / max(masses.x, masses.y), 1.0);
    float haste = (parting - radii * LS_GROWTH) * ls_round_seconds();
    return min(overlap, max(2.0 * overlap - LS_UNLOADING * haste, radii * LS_SHALLOW * likeness));
}

// The speed at which a pair should part, or may close if that is negative. `gap` is as the round begins.
float ls_wanted_parting(float gap, float parting, float bounce, float radii, vec2 masses, float rate) {
    if (gap <= 0.0)
        return LS_SPRING * rate * ls_held_overlap(-gap, parting, radii, masses);
    return parting < -gap * rate && bounce > 0.0 ? -bounce * parting : -gap * rate;
}

// `law` is friction, bounce and cohesion.
void ls_meet_grain(inout LsParticle grain, LsParticle other, vec3 offset, vec3 law, float rate) {
    float radii = ls_grain_radius(grain) + ls_grain_radius(other), range = radii * LS_COHESION_RANGE;
    float square = dot(offset, offset);
    if (square >= (radii + range) * (radii + range))
        return;
    float distance = sqrt(square), fit = min(grain.fit, other.fit), give = grain.give + other.give;
    vec3 normal = ls_normal(offset, distance, radii * fit * (1.0 - fit), grain.id, other.id);
    vec3 relative = grain.grain_v - other.grain_v;
    float parting = dot(relative, normal), gap = distance - radii * fit - parting * ls_round_seconds();
    // Two that are held cannot part, so they stay small enough not to overlap at all.
    grain.near_overlap = max(grain.near_overlap, (give > 0.0 ? 0.0 : LS_MOST_OVERLAP) - gap / radii);
    if (fit == 0.0 || give == 0.0)
        return;

    float hold = 0.0, mass = 1.0 / give;
    if (law.z > 0.0) {
        float reduced = 2.0 / (1.0 / grain.mass + 1.0 / other.mass);
        hold = law.z * ls_round_seconds() * reduced * clamp(1.0 - gap / range, 0.0, 1.0);
    }
    float wanted = ls_wanted_parting(gap, parting, law.y, radii, vec2(grain.mass, other.mass), rate);
    float push = max((wanted - parting) * mass, -hold);
    // The spring gets no more than friction could hold, or it would keep sliding from being damped.
    float grip = law.x * (push + hold);
    vec3 stretch = grain.shift - other.shift;
    vec3 spring = ls_at_most((stretch - normal * dot(stretch, normal)) * (LS_SPRING * rate * mass), grip);
    grain.near_push += normal * push - ls_at_most(spring + (relative - normal * parting) * mass, grip);
    grain.near_weight += float(push != 0.0 || distance < radii * (fit + LS_NEARLY));
    grain.touched |= uint(push != 0.0);
}

#if LS_MEETS
void ls_meet_grains(inout LsParticle grain, uint at) {
    if (ls_search_is_new()) {
        grain.near_push = vec3(0.0);
        grain.near_weight = 0.0;
        grain.near_overlap = -1.0;
    }
    vec3 law = ls_value(at).xyz;
    float rate = 1.0 / ls_round_seconds();
    LS_FOR_EACH_MET(row, grain, grain.grain_P)
        ls_meet_grain(grain, ls_published(row), grain.grain_P - ls_met_P, law, rate);
}
#endif

void ls_end_contacts(inout LsParticle grain) {
    if (grain.touched == 0u)
        return;
    grain.P = grain.grain_P;
    grain.v = grain.grain_v;
}
