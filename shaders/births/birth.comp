// Births. Each value is a hash of the seed, the source, the place in the source and a stream, so a
// particle is the same whichever dispatch, slice or shard makes it.

uint ls_source;  // where its source's record is
uint ls_payload; // where the words that the host sent for this particle are

uint ls_draw_word(uint at, uint mode, uint component, bool whole) {
    uint lower = ls_sources(at + LS_PARAMETER_LOWER + component);
    if (mode == LS_MODE_PAYLOAD)
        return ls_births(ls_payload + ls_sources(at + LS_PARAMETER_LOWER) + component);
    if (mode == LS_MODE_POSITION)
        return ls_words(LS_THIS.P)[component];
    if (mode == LS_MODE_CONSTANT)
        return lower;
    uint upper = ls_sources(at + LS_PARAMETER_UPPER + component);
    uint stream = ls_sources(at + LS_PARAMETER_STREAM) + (mode == LS_MODE_GRADIENT ? 0u : component);
    uint hash = ls_hash(ls_key, stream);
    if (whole) { // both ends included
        uint choices = upper - lower + 1u, choice, fraction;
        umulExtended(hash, choices, choice, fraction);
        return lower + (choices == 0u ? hash : choice);
    }
    float least = ls_raw_float(lower), most = ls_raw_float(upper);
    return ls_raw_bits(least + (most - least) * ls_unit(hash));
}

uvec4 ls_draw_parameter(uint parameter, uint components, bool whole) {
    uint at = ls_source + LS_SOURCE_PARAMETERS + parameter * LS_PARAMETER_WORDS;
    uint mode = ls_sources(at + LS_PARAMETER_MODE);
    uvec4 words = uvec4(0u);
    [[unroll]] for (uint i = 0u; i < components; i++)
        words[i] = ls_draw_word(at, mode, i, whole);
    return words;
}

#define LS_USES(parameter) ((LS_PARAMETERS_USED & (1 << parameter)) != 0)

// A parameter that no source uses gives zero, and costs nothing.
vec3 ls_vector(uint parameter) {
    return LS_USES(parameter) ? ls_vec3(ls_draw_parameter(parameter, 3u, false)) : vec3(0.0);
}

float ls_number(uint parameter) {
    return LS_USES(parameter) ? ls_float(ls_draw_parameter(parameter, 1u, false)) : 0.0;
}

// Where pulls are summed in passes of their own, those run between two dispatches of the same births.
bool ls_knows_pulls() {
    return LS_HIDDEN(ls_push.resumed) > 0u;
}

#if LS_BINDS_FIELD_PULLS
void ls_sum_field(uint row) {
    if (!ls_knows_pulls())
        return;
    ls_take_field_pull(LS_THIS, 0);
    ls_look_at(LS_END);
    ls_scale_pull(LS_THIS);
}
#elif LS_SUMS_FIELD
// A long sum goes on from one dispatch to the next.
void ls_sum_field(uint row) {
    if (LS_HIDDEN(ls_push.end_attractor) == 0u)
        return;
    if (LS_HIDDEN(ls_push.first_attractor) > 0u)
        ls_load_scratch(LS_THIS, row);
    ls_look_at(LS_END);
    LS_FOR_PIECE_OF_ATTRACTORS(ls_add_pull)
    ls_store_scratch(LS_THIS, row);
    ls_scale_pull(LS_THIS);
}
#endif

// The velocity that circles `axis` under the pull towards it.
vec3 ls_orbit_velocity(vec3 offset, vec3 axis) {
#if LS_SUMS_FIELD || LS_BINDS_NBODY_PULLS
    float factor = ls_number(LS_PARAMETER_ORBIT);
    if (factor != 0.0) {
        vec3 outward = offset - axis * dot(offset, axis);
        float speed = sqrt(max(-dot(ls_acceleration(LS_THIS), outward), 0.0));
        return cross(axis, ls_direction(outward, vec3(0.0))) * (speed * factor);
    }
#endif
    return vec3(0.0);
}

// The parts of a shape that move are sent with each birth, as they were then.
vec3 ls_geometry(uint part) {
    uint moving = ls_sources(ls_source + LS_SOURCE_MOVES), bit = 1u << part;
    if ((LS_MOVING_GEOMETRY & bit) != 0u && (moving & bit) != 0u)
        return LS_VEC3_AT(ls_births, ls_payload + 3u * uint(bitCount(moving & (bit - 1u))));
    return LS_VEC3_AT(ls_sources, ls_source + LS_SOURCE_GEOMETRY + 3u * part);
}

uvec4 ls_shape_words(uint first) {
    uint at = ls_source + LS_SOURCE_SHAPE + first;
    return uvec4(LS_UVEC3_AT(ls_sources, at), ls_sources(at + 3u));
}

// What the shape gives a newborn.
struct LsCradle {
    LsShape shape;
    vec3 center, point, axis; // the point is relative to the center
#if LS_SOME_SHAPE(LS_SHAPE_MESH)
    LsBirthplace there;
#endif
};

bool ls_opens_run() {
    return ls_sources(ls_source + LS_SOURCE_OPENS_RUN) != 0u;
}

// `share` of the step has passed.
LsCradle ls_find_cradle(float share) {
    LsCradle cradle;
    LsShape shape = cradle.shape =
        ls_make_shape(ls_shape_words(0u), ls_shape_words(LS_SHAPE_OWN), ls_shape_words(LS_SHAPE_PLANES),
                      ls_shape_words(LS_SHAPE_PLANES + 4u), ls_geometry(LS_GEOMETRY_SIZE),
                      ls_geometry(LS_GEOMETRY_AXIS), ls_geometry(LS_GEOMETRY_RADII));
    mat3 turn = ls_shape_turn(ls_geometry(LS_GEOMETRY_TURN), ls_geometry(LS_GEOMETRY_TURN + 1u));
    cradle.center = ls_geometry(LS_GEOMETRY_CENTER);
#if LS_SOME_SHAPE(LS_SHAPE_SEQUENCE)
    if (LS_SHAPE_IS(shape, LS_SHAPE_SEQUENCE))
        shape.own.x = ls_choose_voxels(shape.pose_at, share);
#endif
    cradle.point = ls_sample_shape(shape);
    cradle.axis = shape.axis;
#if LS_SOME_SHAPE(LS_SHAPE_MESH)
    if (LS_SHAPE_IS(shape, LS_SHAPE_MESH)) {
        cradle.there = ls_find_birthplace(shape, turn, share, ls_opens_run());
        cradle.point = ls_at_site(cradle.there.stretch.start, cradle.there.site, 0u) * shape.size;
    }
#endif
    if (LS_SHAPE_IS(shape, LS_SHAPE_TURNED)) {
        cradle.point = turn * cradle.point;
        cradle.axis = turn * cradle.axis;
    }
#if LS_SOME_SHAPE(LS_SHAPE_POSED)
    if (LS_SHAPE_IS(shape, LS_SHAPE_POSED)) {
        cradle.center = ls_part_way(cradle.there.stretch.start.center, cradle.there.stretch.end.center, share);
        cradle.point = ls_offset_there(cradle.there);
    }
#endif
#if LS_SPAWNS
    if (ls_event != LS_NONE) {
        cradle.center = ls_event_vector(LS_EVENT_PLACE).xyz;
        cradle.axis = ls_direction(ls_event_vector(LS_EVENT_NORMAL).xyz, vec3(0.0, 1.0, 0.0));
    }
#endif
    return cradle;
}

// Terms are added only where they are not zero, so that one source's bits, the signs of its zeros
// included, do not depend on what the other sources use.
void ls_add(inout vec3 sum, vec3 term) {
    sum = mix(sum + term, sum, equal(term, vec3(0.0)));
}

vec3 ls_cradle_velocity(LsCradle cradle) {
#if LS_SPAWNS
    if (ls_event != LS_NONE)
        return ls_event_vector(LS_EVENT_VELOCITY).xyz;
#endif
    vec3 velocity = ls_geometry(LS_GEOMETRY_VELOCITY);
    if (LS_SHAPE_IS(cradle.shape, LS_SHAPE_TURNED))
        ls_add(velocity, cross(ls_geometry(LS_GEOMETRY_SPIN), cradle.point));
#if LS_SOME_SHAPE(LS_SHAPE_POSED)
    if (LS_SHAPE_IS(cradle.shape, LS_SHAPE_POSED))
        ls_add(velocity, ls_motion_there(cradle.shape, cradle.there, ls_opens_run()));
#endif
    return velocity;
}

// Of a mesh, or of an impact.
vec3 ls_cradle_normal(LsCradle cradle) {
#if LS_SOME_SHAPE(LS_SHAPE_MESH)
    if (LS_SHAPE_IS(cradle.shape, LS_SHAPE_MESH))
        return ls_normal_there(cradle.shape, cradle.there);
#endif
    return cradle.axis;
}

// Uniform over the cap that the cone cuts from the sphere.
vec3 ls_within_cone(vec3 axis) {
    vec3 given = ls_vector(LS_PARAMETER_DIRECTION);
    axis = given == vec3(0.0) ? axis : normalize(given / ls_size(given));
    float sine = sin(ls_number(LS_PARAMETER_CONE) * (3.14159265359 / 360.0));
    float drop = 2.0 * sine * sine * ls_draw(LS_STREAM_CONE);
    vec2 around = ls_on_circle(LS_STREAM_CONE + 1u) * sqrt(max(drop * (2.0 - drop), 0.0));
    return ls_about_axis(axis, vec3(around.x, 1.0 - drop, around.y));
}

vec3 ls_initial_velocity(vec3 offset, LsCradle cradle) {
    vec3 velocity = ls_vector(LS_PARAMETER_VELOCITY);
    ls_add(velocity, ls_vector(LS_PARAMETER_OWN_VELOCITY));
#if LS_USES(LS_PARAMETER_SPREAD)
    ls_add(velocity, ls_on_sphere(8u) * (ls_ball_radius(10u) * ls_number(LS_PARAMETER_SPREAD)));
#endif
#if LS_USES(LS_PARAMETER_RADIAL)
    ls_add(velocity, ls_direction(offset, ls_on_sphere(13u)) * ls_number(LS_PARAMETER_RADIAL));
#endif
#if LS_USES(LS_PARAMETER_SPIN)
    ls_add(velocity, cross(ls_vector(LS_PARAMETER_SPIN), offset));
#endif
#if LS_USES(LS_PARAMETER_INHERIT)
    ls_add(velocity, ls_cradle_velocity(cradle) * ls_number(LS_PARAMETER_INHERIT));
#endif
#if LS_USES(LS_PARAMETER_NORMAL)
    ls_add(velocity, ls_cradle_normal(cradle) * ls_number(LS_PARAMETER_NORMAL));
#endif
#if LS_USES(LS_PARAMETER_SPEED)
    ls_add(velocity, ls_within_cone(cradle.axis) * ls_number(LS_PARAMETER_SPEED));
#endif
#if LS_VIRIAL
    float depth = ls_raw_float(ls_sources(ls_source + LS_SOURCE_DEPTH));
    if (depth > 0.0)
        ls_add(velocity, ls_virial_velocity(offset, ls_geometry(LS_GEOMETRY_RADII).x, depth));
#endif
    ls_add(velocity, ls_orbit_velocity(offset, cradle.axis));
    return velocity;
}

#if LS_EXTENDED
// A shape's own points are floats, but their center and a file's points are not.
void ls_place_in_pairs(vec3 high_center, vec3 offset) {
    LsPair center = LsPair(high_center, LS_VEC3_AT(ls_sources, ls_source + LS_SOURCE_CENTER_LOW));
    LS_SET_PAIR(LS_THIS, P, ls_sum(center, LsPair(offset, ls_vector(LS_PARAMETER_OFFSET_LOW))))
}

// `velocity` is the float sum of the scene's, the file's and the rest.
void ls_launch_in_pairs(vec3 velocity) {
    LsPair given = LsPair(ls_vector(LS_PARAMETER_VELOCITY), LS_VEC3_AT(ls_sources, ls_source + LS_SOURCE_VELOCITY_LOW));
    LsPair own = LsPair(ls_vector(LS_PARAMETER_OWN_VELOCITY), ls_vector(LS_PARAMETER_OWN_VELOCITY_LOW));
    precise vec3 rest = velocity - (given.high + own.high);
    LS_SET_PAIR(LS_THIS, v, ls_sum(ls_sum(given, own), ls_pair(rest)))
}
#endif

void ls_place_and_launch(uint row, float share) {
    LsCradle cradle = ls_find_cradle(share);
    vec3 offset = ls_vector(LS_PARAMETER_OFFSET);
    ls_add(offset, cradle.point);
    LS_THIS.P = offset;
    ls_add(LS_THIS.P, cradle.center);
#if LS_EXTENDED
    ls_place_in_pairs(cradle.center, offset);
#endif
#define LS_DRAW(type, field, parameter, components, whole)                                          \
    LS_THIS.field = ls_##type(ls_draw_parameter(parameter, components, whole));
    LS_DRAWN(LS_DRAW)
#define LS_INHERIT(field, bit, function)                                                            \
    if ((ls_sources(ls_source + LS_SOURCE_INHERITS) & bit) != 0u)                                   \
        function(LS_THIS.field, cradle.shape, cradle.there);
    LS_INHERITED(LS_INHERIT)
#if LS_SOME_SHAPE(LS_SHAPE_COLORED)
    if (LS_SHAPE_IS(cradle.shape, LS_SHAPE_COLORED))
        LS_THIS.Cd *= ls_pixel_color;
#endif
#if LS_SUMS_FIELD
    ls_sum_field(row);
#endif
#if LS_BINDS_NBODY_PULLS
    if (ls_knows_pulls())
        ls_add_nbody(LS_THIS, 0);
#endif
    LS_THIS.v = ls_initial_velocity(offset, cradle);
#if LS_SPAWNS
    if (ls_event != LS_NONE) {
        LS_THIS.v = ls_off_surface(LS_THIS.v);
        ls_take_after_parent(LS_THIS, ls_sources(ls_source + LS_SOURCE_BEQUESTS));
    }
#endif
#if LS_EXTENDED
    ls_launch_in_pairs(LS_THIS.v);
#endif
}

// Seconds into its step.
float ls_birth_lag(uint run) {
#if LS_SPAWNS
    if (ls_event != LS_NONE)
        return ls_births(run + LS_RUN_AT_END) != 0u ? 0.0 : ls_event_vector(LS_EVENT_PLACE).w * ls_dt();
#endif
    uint instant = LS_KEYED_RATES == 1 ? ls_sources(ls_source + LS_SOURCE_INSTANT) : 0u;
    if (instant != 0u) { // a step, and a share of it
        float steps = float(int(ls_births(ls_payload + instant - 1u) - ls_births(run + LS_RUN_STEP)));
        return clamp(steps + ls_raw_float(ls_births(ls_payload + instant)), 0.0, 1.0) * ls_dt();
    }
    float later = float(ls_place - ls_births(run + LS_RUN_LAG_PLACE)) *
                  ls_raw_float(ls_births(run + LS_RUN_INTERVAL));
    return min(ls_raw_float(ls_births(run + LS_RUN_LAG)) + later, ls_dt());
}

#if LS_ORIENTS
void ls_start_turning(inout LsParticle particle) {
    uint at = ls_source + LS_SOURCE_TURNING;
    particle.turning = ls_vec4(uvec4(LS_UVEC3_AT(ls_sources, at), ls_sources(at + 3u)));
    ls_align(particle, particle.v);
    if (particle.turning.w != LS_TURNING_TUMBLES)
        return;
    particle.turning.xyz = ls_on_sphere(LS_STREAM_TUMBLE) * ls_number(LS_PARAMETER_TUMBLE);
    float share = ls_draw(LS_STREAM_TUMBLE + 2u); // Shoemake's uniform rotation
    particle.LS_ORIENT = vec4(ls_on_circle(LS_STREAM_TUMBLE + 3u) * sqrt(1.0 - share),
                              ls_on_circle(LS_STREAM_TUMBLE + 4u) * sqrt(share));
}
#endif

#if LS_RUNS_KERNELS
// Attractors are in no group.
void ls_run_kernels(uint row, uint run) {
    ls_step = LS_THIS.birth_step;
    ls_look_at(LS_END);
    bool killed = false;
#define LS_RUN_BIRTH_KERNEL(kernel, scope_at)                                                       \
    if (scope_at == 0u ? LS_THIS.group != 0u : ls_is_in_scope(LS_THIS.group, scope_at)) {           \
        ls_enter_kernel(LS_THIS, row);                                                              \
        ls_rows = ls_births(run + LS_RUN_ROWS);                                                     \
        kernel();                                                                                   \
        killed = killed || ls_killed;                                                               \
        LS_IN_FLOATS(LS_THIS = ls_self;)                                                            \
    }
    LS_BIRTH_KERNELS(LS_RUN_BIRTH_KERNEL)
    LS_THIS.age_offset = LS_THIS.age;
    LS_THIS.id = killed ? ~LS_THIS.id : LS_THIS.id;
    ls_report_foreign_rows();
}
#endif

void ls_set_identity(inout LsParticle particle, uint run) {
    particle.source = int(ls_sources(ls_source + LS_SOURCE_INDEX));
    particle.group = ls_sources(ls_source + LS_SOURCE_GROUP);
    particle.birth_step = int(ls_births(run + LS_RUN_STEP));
    particle.birth_lag = ls_birth_lag(run);
#if LS_SPAWNS
    if (ls_event != LS_NONE && particle.birth_lag >= ls_dt()) { // it starts with the next, as a burst would
        particle.birth_step++;
        particle.birth_lag = 0.0;
    }
#endif
    particle.age = ls_age(particle, particle.birth_step);
}

void ls_start_life(inout LsParticle particle) {
    if (particle.release > particle.age) {
        particle.launch = particle.v;
        ls_set_velocity(particle, vec3(0.0));
    } else {
        particle.release = 0.0;
    }
    particle.motion = particle.v;
    particle.ramps = ls_sources(ls_source + LS_SOURCE_RAMPS);
    particle.passive = ls_sources(ls_source + LS_SOURCE_PASSIVE);
    particle.birth_Cd = particle.Cd;
    particle.birth_pscale = particle.pscale;
    ls_apply_ramps(particle);
}

// The last of the runs that begins at or before `row`.
uint ls_find_run(uint count, uint row) {
    uint low = 0u;
    while (count > 1u) {
        uint lower_half = count >> 1;
        if (ls_births((low + lower_half) * LS_RUN_WORDS + LS_RUN_ROW) <= row)
            low += lower_half;
        count -= lower_half;
    }
    return low * LS_RUN_WORDS;
}

void ls_give_birth(uint row) {
    uint run = ls_find_run(LS_HIDDEN(ls_push.run_count), row);
    uint nth = row - ls_births(run + LS_RUN_ROW);
    ls_source = ls_births(run + LS_RUN_SOURCE);
    ls_place = ls_births(run + LS_RUN_PLACE) + nth * ls_push.shard_count;
    ls_key = ls_hash(ls_sources(ls_source + LS_SOURCE_SHAPE + LS_SHAPE_KEY), ls_place);
    ls_payload = ls_births(run + LS_RUN_PAYLOAD) + nth * ls_sources(ls_source + LS_SOURCE_PAYLOAD_WORDS);
    ls_table_step = ls_births(run + LS_RUN_TABLE_STEP);
#if LS_SPAWNS
    if (ls_sources(ls_source + LS_SOURCE_CHILDREN) > 0u)
        ls_find_event(ls_births(run + LS_RUN_EVENT), ls_sources(ls_source + LS_SOURCE_CHILDREN),
                      ls_sources(ls_source + LS_SOURCE_SHAPE + LS_SHAPE_KEY));
#endif

    LS_THIS = ls_default_particle();
    LS_THIS.id = int(ls_births(run + LS_RUN_ID) + nth * ls_push.shard_count);
    ls_place_and_launch(row, ls_births(run + LS_RUN_AT_END) != 0u ? 1.0 : ls_birth_lag(run) / ls_dt());
    ls_set_identity(LS_THIS, run);
#if LS_ORIENTS
    ls_start_turning(LS_THIS);
#endif
#if LS_RUNS_KERNELS
    ls_run_kernels(row, run);
#endif
#if LS_ORIENTS && LS_RUNS_KERNELS
    ls_align(LS_THIS, LS_THIS.v);
#endif
    ls_start_life(LS_THIS);
    ls_store_state(LS_THIS, row);
}

void main() {
    uint row = ls_row_of(0) + ls_open_uniform_buffers();
#if LS_READS_ATTRACTORS
    ls_fetch_attractors();
#endif
    if (ls_has_row(0))
        ls_give_birth(row);
    ls_check_loops();
}
