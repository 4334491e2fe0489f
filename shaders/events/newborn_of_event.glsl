// What a newborn takes from the event that spawned it.

uint ls_event = LS_NONE; // where that is, if it was spawned

vec4 ls_event_vector(uint word) {
    uint at = ls_event + word;
    return ls_vec4(uvec4(LS_UVEC3_AT(ls_events, at), ls_events(at + 3u)));
}

// The source's events begin at `first` among the sorted pairs, and each has so many `children`.
// A child's random numbers follow from its parent, whatever others there are.
void ls_find_event(uint first, uint children, uint source_key) {
    uint number = ls_event_pairs(ls_events(LS_EVENTS_ROOM) + first + ls_place / children);
    ls_event = LS_EVENTS_HEADER + number * LS_EVENT_WORDS;
    ls_place %= children;
    ls_key = ls_hash(ls_hash(source_key, ls_events(ls_event + LS_EVENT_PARENT)), ls_events(ls_event + LS_EVENT_SERIAL));
    ls_key = ls_hash(ls_key, ls_place);
}

uvec4 ls_bequest(uint offset, uint components) {
    uvec4 words = uvec4(0u);
    [[unroll]] for (uint i = 0u; i < components; i++)
        words[i] = ls_events(ls_event + LS_EVENT_BEQUESTS + offset + i);
    return words;
}

// A colour tints the source's own, as a mesh's does.
void ls_take_after_parent(inout LsParticle child, uint bequests) {
    vec3 tint = child.Cd;
#define LS_TAKE_BEQUEST(type, field, offset, components, column)                                   \
    if ((bequests >> column & 1u) != 0u)                                                           \
        child.field = ls_##type(ls_bequest(offset, components));
    LS_BEQUESTS(LS_TAKE_BEQUEST)
    if ((bequests & LS_BEQUEST_OF_COLOR) != 0u)
        child.Cd *= tint;
    child.parent = int(ls_events(ls_event + LS_EVENT_PARENT));
}

// One that would head into the surface is mirrored, and leaves at least as fast as that comes on.
vec3 ls_off_surface(vec3 velocity) {
    vec4 surface = ls_event_vector(LS_EVENT_NORMAL);
    float leaving = dot(velocity, surface.xyz);
    return leaving < surface.w ? velocity + surface.xyz * (max(-leaving, surface.w) - leaving) : velocity;
}
