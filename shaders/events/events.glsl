// The stage that follows a particle's path through the step: it has the colliders resolve it, counts
// its hits, and notes the events that spawn. event_layout.h says where those go.

// Of `doomed`: its death has been noted.
const uint LS_MOURNED = 2u;

// How a particle's step ends: alive as the step does, or earlier by its death.
struct LsFate {
    bool dies;
    float share;
    bool caught; // by a collider, at the last contact
};

// Seconds since its birth as the step starts, which is negative in its first.
float ls_lived_before(LsParticle particle) {
    return float(ls_step - particle.birth_step) * ls_dt() - particle.birth_lag;
}

float ls_share_after(LsParticle particle, float lived) {
    return clamp((max(lived, 0.0) - ls_lived_before(particle)) / ls_dt(), 0.0, 1.0);
}

LsFate ls_find_fate(LsParticle particle, bool caught) {
    LsFate fate = LsFate(particle.doomed != 0u, caught ? ls_raw_bump(ls_log.count - 1).event.w : 1.0, caught);
    if (LS_CLOCK == 0 || !ls_outlives(particle, ls_step + 1))
        return fate;
    float share = ls_share_after(particle, particle.life - particle.age_offset);
    return LsFate(true, min(share, fate.share), caught && fate.share <= share);
}

#if LS_SPAWNS
// Between contacts a path is straight, unless the host knows it for a parabola.
LsBump ls_passing_at(LsParticle particle, float share) {
    vec4 from = vec4(particle.origin, ls_share_missed(particle));
    LsBump to = LsBump(vec4(particle.P, 1.0), vec3(0.0), 0.0, particle.v, 0.0);
    for (int number = ls_log.count - 1; number >= 0; number--) {
        LsBump bump = ls_raw_bump(number);
        if (bump.event.w <= share) {
            from = bump.event;
            break;
        }
        to = bump;
    }
    float part = to.event.w > from.w ? clamp((share - from.w) / (to.event.w - from.w), 0.0, 1.0) : 1.0;
    // Along a mesh that moves, only the path's end is sure to be on the right side.
    if (LS_SWEEPS_MOVING_MESHES == 1 && ls_log.count > 0 && share >= ls_raw_bump(0).event.w)
        return LsBump(vec4(particle.P, 1.0), vec3(0.0), 0.0, particle.v, 0.0);
    vec3 place = from.xyz + (to.event.xyz - from.xyz) * part;
    vec3 gain = ls_log.count == 0 && particle.h > 0.0 ? particle.v - particle.start_v : vec3(0.0);
    if (LS_FLIGHTS_CURVE == 1)
        place -= gain * (0.5 * particle.h * part * (1.0 - part));
    return LsBump(vec4(place, share), vec3(0.0), 0.0, to.velocity - gain * (1.0 - part), 0.0);
}

void ls_store_event_words(uint at, uvec4 words, uint count) {
    [[unroll]] for (uint i = 0u; i < count; i++)
        ls_events[at + i] = words[i];
}

void ls_note_event(LsParticle parent, int each, uint spawn, LsBump bump, uint serial) {
    uint room = ls_events[LS_EVENTS_ROOM], number = atomicAdd(ls_events[LS_EVENTS_COUNT], 1u);
    if (number >= room) {
        atomicMax(ls_events[LS_EVENTS_SPILLED], 1u);
        return;
    }
    atomicAdd(ls_events[LS_EVENTS_TALLIES + spawn], 1u);
    ls_event_pairs[number] = spawn * ls_events[LS_EVENTS_ROWS] + ls_push.slice_row + ls_row_of(each);
    ls_event_pairs[room + number] = number;
    uint at = LS_EVENTS_HEADER + number * LS_EVENT_WORDS;
    ls_store_event_words(at + LS_EVENT_PLACE, ls_words(bump.event), 4u);
    ls_store_event_words(at + LS_EVENT_NORMAL, ls_words(vec4(bump.normal, bump.level)), 4u);
    ls_store_event_words(at + LS_EVENT_VELOCITY, ls_words(bump.velocity), 3u);
    ls_events[at + LS_EVENT_PARENT] = uint(parent.id);
    ls_events[at + LS_EVENT_SERIAL] = serial;
#define LS_BEQUEATH(type, field, offset, components, column)                                       \
    ls_store_event_words(at + LS_EVENT_BEQUESTS + offset, ls_words(parent.field), components);
    LS_BEQUESTS(LS_BEQUEATH)
}

// As an emitter's, child n is born (n + 1/2) / rate into the parent's life.
uint ls_children_by(float lived, float rate) {
    return uint(max(lived, 0.0) * rate + 0.5);
}

// The numbers of the events of one kind that it may have had, from the first until the last.
uvec2 ls_possible_events(LsParticle particle, LsFate fate, uint trigger, float rate) {
    if (trigger != LS_ON_LIFE)
        return uvec2(0u, trigger == LS_ON_DEATH ? uint(fate.dies) : uint(ls_log.count));
    float lived = fate.share < 1.0 ? ls_lived_before(particle) + fate.share * ls_dt()
                                   : ls_time_lived(particle, ls_step + 1);
    return uvec2(ls_children_by(ls_time_lived(particle, ls_step), rate), ls_children_by(lived, rate));
}

// Where a child that is not swept until the step has ended is still on its parent's side of all that moves.
vec3 ls_refuge(LsParticle particle, LsFate fate) {
    if (!fate.caught)
        return particle.P;
    LsBump last = ls_raw_bump(ls_log.count - 1);
    return last.event.xyz + last.normal * (last.level * (1.0 - last.event.w) * ls_dt());
}

// `triggers` has a bit for each kind that is wanted.
void ls_note_events(LsParticle particle, int each, LsFate fate, uint triggers) {
    for (uint spawn = 0u; spawn < LS_HIDDEN(uint(LS_SPAWNS)); spawn++) {
        uint at = LS_SPAWNS_AT + spawn * LS_SPAWN_VECTORS, hits = uint(particle.hits);
        uvec2 whose = ls_value_words(ls_moment, at + LS_SPAWN_WHOSE).xy;
        vec4 when = ls_value(at + LS_SPAWN_WHEN);
        bool concerned = (whose.x & particle.group) != 0u && (triggers >> whose.y & 1u) != 0u;
        uvec2 numbers = concerned ? ls_possible_events(particle, fate, whose.y, when.y) : uvec2(0u);
        for (uint number = numbers.x; number < numbers.y; number++) {
            bool hit = whose.y == LS_ON_COLLISION, along = whose.y == LS_ON_LIFE;
            float share = along ? min(ls_share_after(particle, (float(number) + 0.5) / when.y), fate.share) : fate.share;
            LsBump bump = hit || (fate.caught && !along) ? ls_raw_bump(hit ? int(number) : ls_log.count - 1)
                                                         : ls_passing_at(particle, share);
            share = hit ? bump.event.w : share;
            if (LS_CHILDREN_ARE_OVERTAKEN == 1)
                bump.event.xyz = ls_refuge(particle, fate);
            hits += uint(bump.impact > 0.0);
            bool counts = !hit || (bump.impact > 0.0 && bump.impact >= when.x && share <= fate.share);
            if (counts && share >= when.z && share < when.w)
                ls_note_event(particle, each, spawn, bump, hit ? hits : number);
        }
    }
}

// For a death that comes after its path is known, at the step's end.
void ls_note_late_death(inout LsParticle particle, int each) {
    ls_log.count = 0;
    if (ls_has_row(each) && ls_exists(particle) && particle.doomed == 1u)
        ls_note_events(particle, each, LsFate(true, 1.0, false), 1u << LS_ON_DEATH);
}
#endif

void ls_count_hits(inout LsParticle particle, LsFate fate) {
    for (int number = 0; number < ls_log.count; number++) {
        LsBump bump = ls_raw_bump(number);
        if (bump.impact > 0.0 && bump.event.w <= fate.share) {
            particle.hits++;
            particle.hit_P = bump.event.xyz;
            particle.hit_N = bump.normal;
        }
    }
    particle.supports = ls_pack_support(ls_log.support) | ls_pack_support(ls_log.old_support) << 16;
}

void ls_follow_path(inout LsParticle particle, int each) {
    if (!ls_exists(particle))
        return;
    ls_begin_log(particle);
    bool caught = false;
#if LS_COLLIDES
    if (ls_moves(particle))
        caught = ls_collide(particle) && ls_log.count > 0;
#endif
    LsFate fate = ls_find_fate(particle, caught);
#if LS_SPAWNS
    if (ls_has_row(each))
        ls_note_events(particle, each, fate, ~0u);
    particle.doomed = fate.dies ? LS_MOURNED : 0u;
#endif
    if (LS_HITS == 1)
        ls_count_hits(particle, fate);
}
