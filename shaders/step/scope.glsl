// Whom a force, a collider or a kernel acts on. shared.h lays out their vectors.

// `at` holds the groups that it acts on in this step, which may be none.
bool ls_is_in_scope(uint group, uint at) {
    return (ls_value_words(ls_moment, at).x & group) != 0u;
}

// The region is a box with rounded corners: a sphere is one of no size.
float ls_region_weight(vec3 point, uint at) {
    vec4 middle = ls_value(at + LS_REGION_MIDDLE), extent = ls_value(at + LS_REGION_EXTENT);
    mat3 axes = mat3(ls_value(at + LS_REGION_AXES).xyz, ls_value(at + LS_REGION_AXES + 1u).xyz,
                     ls_value(at + LS_REGION_AXES + 2u).xyz);
    float outside = length(max(abs((point - middle.xyz) * axes) - extent.xyz, 0.0)) - extent.w;
    return outside <= 0.0 ? 1.0 : outside >= middle.w ? 0.0 : 1.0 - smoothstep(0.0, middle.w, outside);
}

// How much of a force the particle feels at `point`.
float ls_scope_weight(LsParticle particle, vec3 point, uint at) {
    uvec4 gate = ls_value_words(ls_moment, at);
    float born = ls_step == particle.birth_step ? particle.birth_lag / ls_dt() : 0.0;
    float lasts = ls_raw_float(gate.w) - max(ls_raw_float(gate.y), born);
    float share = (gate.x & particle.group) != 0u && lasts > 0.0 ? lasts / (1.0 - born) : 0.0;
    return gate.z != 0u && share > 0.0 ? share * ls_region_weight(point, at) : share;
}

#define LS_ADD_SCOPED_FORCE(function, at, scope_at)                                                \
    {                                                                                              \
        float weight = ls_scope_weight(LS_THIS, LS_THIS.P, scope_at);                              \
        if (weight > 0.0)                                                                          \
            LS_THIS.force += function(LS_THIS, at) * weight;                                       \
    }

// The sum of each wind and drag's strength times its velocity, and of their strengths.
vec4 ls_air_sums(LsParticle particle, vec3 point) {
    vec4 air = ls_value(LS_CONSTANT_AIR);
    air.xyz *= air.w;
#define LS_ADD_SCOPED_AIR(at) air += ls_value(at + LS_SCOPE_SUM) * ls_scope_weight(particle, point, at);
    LS_SCOPED_AIRS(LS_ADD_SCOPED_AIR)
    return air;
}

// The velocity of the air, and its drag.
vec4 ls_air(LsParticle particle, vec3 point) {
    if (LS_AIR_IS_SCOPED == 0)
        return ls_value(LS_CONSTANT_AIR);
    vec4 air = ls_air_sums(particle, point);
    return air.w > 1e-30 ? vec4(air.xyz / air.w, air.w) : vec4(0.0);
}
