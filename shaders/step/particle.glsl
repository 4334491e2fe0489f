// A particle in registers, and its columns in a slice of rows.
//
// A slice holds one packed array for each column, at the column's offset times the slice's capacity.
// Scratch lies likewise in a buffer of its own. A field that the pass does not load keeps its
// default, and the driver removes what nothing reads.

layout(local_size_x = LS_GROUP_SIZE) in;

layout(push_constant) uniform LsPushBlock {
    LsPush ls_push;
};

#if LS_LOOPS_ARE_CAPPED // that is, on lavapipe
#define LS_HIDDEN(words) LS_VARYING(words)
#else
#define LS_HIDDEN(words) (words)
#endif

uint ls_opaque_zero() {
    return LS_HIDDEN(ls_push.zero);
}

// Words in buffers are already free of subnormals, so these casts need no guard in exact math.
float ls_raw_float(uint word) {
    return uintBitsToFloat(word);
}

vec4 ls_raw_vec4(uvec4 words) {
    return uintBitsToFloat(words);
}

uint ls_raw_bits(float value) {
    return floatBitsToUint(value);
}

float ls_dt() {
    return ls_raw_float(LS_HIDDEN(ls_raw_bits(ls_push.dt)));
}

// Words to values of each attribute type and back, and the components of each.
float ls_float(uvec4 words) { return ls_raw_float(words.x); }
vec2 ls_vec2(uvec4 words) { return ls_raw_vec4(words).xy; }
vec3 ls_vec3(uvec4 words) { return ls_raw_vec4(words).xyz; }
vec4 ls_vec4(uvec4 words) { return ls_raw_vec4(words); }
int ls_int(uvec4 words) { return int(words.x); }
uint ls_uint(uvec4 words) { return words.x; }

uvec4 ls_words(float value) { return uvec4(ls_raw_bits(value), 0u, 0u, 0u); }
uvec4 ls_words(vec2 value) { return uvec4(ls_raw_bits(value.x), ls_raw_bits(value.y), 0u, 0u); }
uvec4 ls_words(vec3 value) { return uvec4(ls_words(value.xy).xy, ls_raw_bits(value.z), 0u); }
uvec4 ls_words(vec4 value) { return uvec4(ls_words(value.xyz).xyz, ls_raw_bits(value.w)); }
uvec4 ls_words(int value) { return uvec4(uint(value), 0u, 0u, 0u); }
uvec4 ls_words(uint value) { return uvec4(value, 0u, 0u, 0u); }

// In [0, 1), from the top 24 bits.
float ls_unit(uint hash) {
    return float(int(hash >> 8)) * (1.0 / 16777216.0);
}

vec3 ls_direction(vec3 vector, vec3 otherwise) {
    float square = dot(vector, vector);
    return square > 0.0 ? vector / sqrt(square) : otherwise;
}

// The same direction, and no longer than `most`.
vec3 ls_at_most(vec3 vector, float most) {
    float size = length(vector);
    return size > most ? vector * (most / size) : vector;
}

#define LS_DECLARE_FIELD(type, field, initial) type field;
struct LsParticle {
    LS_FIELDS(LS_DECLARE_FIELD)
};

// One invocation steps several particles, which share each fetch of an attractor.
LsParticle ls_particles[LS_PARTICLES];
#define LS_THIS ls_particles[ls_each]
#if LS_PARTICLES > 1
#define LS_EACH [[unroll]] for (int ls_each = 0; ls_each < LS_PARTICLES; ls_each++)
#else // no loop at all, because SwiftShader would keep it, and with it the particle in memory
#define LS_EACH
const int ls_each = 0;
#endif

// The invocation's share of the dispatch.
uint ls_place_of(int each) {
    return ls_push.first_row + gl_WorkGroupID.x * LS_GROUP_ROWS + uint(each) * LS_GROUP_SIZE +
           gl_LocalInvocationID.x;
}

// In the slice.
#if LS_CHOOSES_ROWS
uint ls_chosen_row; // by main, which runs no stage without one
uint ls_row_of(int each) { return ls_chosen_row; }
bool ls_has_row(int each) { return true; }
#else
uint ls_row_of(int each) { return ls_place_of(each); }
bool ls_has_row(int each) { return ls_place_of(each) < ls_push.end_row; }
#endif

LsParticle ls_default_particle() {
    LsParticle particle;
#define LS_SET_DEFAULT(type, field, initial) particle.field = type(initial);
    LS_FIELDS(LS_SET_DEFAULT)
    return particle;
}

// GLSL cannot pass a buffer to a function.
#define LS_AT(offset, components, word) offset * ls_push.capacity + row * components + word

#define LS_READ(array, offset, components)                                                        \
    uvec4(array(LS_AT(offset, components, 0u)),                                                   \
          components > 1u ? array(LS_AT(offset, components, 1u)) : 0u,                            \
          components > 2u ? array(LS_AT(offset, components, 2u)) : 0u,                            \
          components > 3u ? array(LS_AT(offset, components, 3u)) : 0u)

#define LS_WRITE(array, offset, components, words)                                                \
    array[LS_AT(offset, components, 0u)] = words.x;                                               \
    if (components > 1u) array[LS_AT(offset, components, 1u)] = words.y;                          \
    if (components > 2u) array[LS_AT(offset, components, 2u)] = words.z;                          \
    if (components > 3u) array[LS_AT(offset, components, 3u)] = words.w;

// A row's number in the whole bake, which is also its id where nothing dies.
uint ls_whole_row(uint row) {
    return row * ls_push.shard_count + ls_push.shard;
}

void ls_load_scratch(inout LsParticle particle, uint row) {
#define LS_LOAD_SCRATCH(type, field, offset, components, column)                                   \
    particle.field = ls_##type(LS_READ(ls_scratch, offset, components));
    LS_SCRATCH_LOADED(LS_LOAD_SCRATCH)
}

void ls_store_scratch(LsParticle particle, uint row) {
    uvec4 words;
#define LS_STORE_SCRATCH(type, field, offset, components, column)                                  \
    words = ls_words(particle.field);                                                              \
    LS_WRITE(ls_scratch, offset, components, words)
    LS_SCRATCH_STORED(LS_STORE_SCRATCH)
}

LsParticle ls_load(uint row) {
    LsParticle particle = ls_default_particle();
    particle.id = int(ls_whole_row(ls_push.slice_row + row));
#define LS_LOAD(type, field, offset, components, column)                                           \
    particle.field = ls_##type(LS_READ(ls_state, offset, components));
    LS_STATE_LOADED(LS_LOAD)
    ls_load_scratch(particle, row);
    return particle;
}

vec3 ls_acceleration(LsParticle particle) {
#if LS_MASSES
    return particle.force / particle.mass;
#else
    return particle.force;
#endif
}

// The dead keep their rows until the frame ends, marked by the complement of their id.
bool ls_alive(LsParticle particle) {
    return LS_DEATHS == 0 || particle.id >= 0;
}

// Unlike a maximum, this keeps a NaN.
float ls_size(vec3 vector) {
    return abs(vector.x) + abs(vector.y) + abs(vector.z);
}

// These two test the bits, because a driver may assume that there is no NaN.
bool ls_is_finite(vec3 v) {
    return all(notEqual(ls_words(v).xyz & 0x7F800000u, uvec3(0x7F800000u)));
}

void ls_check_finite(uvec4 words, uint column, int id) {
    if (any(equal(words & 0x7F800000u, uvec4(0x7F800000u))))
        atomicMin(ls_status[LS_STATUS_NOT_FINITE + column], uint(id));
}

void ls_store_state(LsParticle particle, uint row) {
    uvec4 words;
#define LS_STORE(type, field, offset, components, column)                                          \
    words = ls_words(particle.field);                                                              \
    LS_WRITE(ls_state, offset, components, words)
    LS_STATE_STORED(LS_STORE)
    if (LS_HIDDEN(ls_push.ends_frame) != 0u && ls_alive(particle)) {
#define LS_CHECK(type, field, offset, components, column)                                          \
    ls_check_finite(ls_words(particle.field), column, particle.id);
        LS_STATE_CHECKED(LS_CHECK)
    }
}

void ls_store(LsParticle particle, uint row) {
    ls_store_state(particle, row);
    ls_store_scratch(particle, row);
}

// Once lavapipe has spent an invocation's budget of iterations, every loop runs just once.
void ls_check_loops() {
#if LS_LOOPS_ARE_CAPPED
    uint sum = 0u;
    for (uint i = 0u; i < LS_HIDDEN(ls_push.three); i++)
        sum = sum * 2u + 1u;
    if (sum != 7u)
        atomicMin(ls_status[LS_STATUS_LOOPS_SPENT], 0u);
#endif
}

void ls_report_unfinished() {
    atomicMin(ls_status[LS_STATUS_UNFINISHED], 0u);
}
