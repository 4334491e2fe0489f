// Keeps the quaternion `orient`, whose field is LS_ORIENT. The last component of `turning` says how,
// and the others are the way up, or the spin in radians a second.

vec4 ls_after_turn(vec4 turn, vec4 orient) {
    return vec4(turn.w * orient.xyz + orient.w * turn.xyz + cross(turn.xyz, orient.xyz),
                turn.w * orient.w - dot(turn.xyz, orient.xyz));
}

vec3 ls_oriented(vec4 orient, vec3 vector) {
    return vector + 2.0 * cross(orient.xyz, cross(orient.xyz, vector) + orient.w * vector);
}

// Of the four ways to it from the axes, the longest is the best conditioned.
vec4 ls_quaternion_of(vec3 x, vec3 y, vec3 z) {
    vec4 best = vec4(y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z);
    vec4 by_x = vec4(1.0 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, best.x);
    vec4 by_y = vec4(by_x.y, 1.0 - x.x + y.y - z.z, y.z + z.y, best.y);
    vec4 by_z = vec4(by_x.z, by_y.z, 1.0 - x.x - y.y + z.z, best.z);
    float most = max(max(best.w, by_x.x), max(by_y.y, by_z.z));
    return normalize(most == best.w ? best : most == by_x.x ? by_x : most == by_y.y ? by_y : by_z);
}

// Straight up or down, it keeps its side. The sign follows on too, for renderers that interpolate.
vec4 ls_aligned(vec4 orient, vec3 velocity, vec3 up) {
    float size = ls_size(velocity);
    if (!(size > 0.0))
        return orient;
    vec3 forward = normalize(velocity / size), side = cross(up, forward);
    if (dot(side, side) < 1e-8)
        side = ls_oriented(orient, vec3(1.0, 0.0, 0.0));
    vec3 top = cross(forward, side);
    if (dot(top, top) < 1e-10)
        top = cross(forward, ls_oriented(orient, vec3(0.0, 0.0, 1.0)));
    top = ls_direction(top, up);
    vec4 aligned = ls_quaternion_of(cross(top, forward), top, forward);
    return dot(aligned, orient) < 0.0 ? -aligned : aligned;
}

void ls_align(inout LsParticle particle, vec3 velocity) {
    if (particle.turning.w == LS_TURNING_ALIGNS)
        particle.LS_ORIENT = ls_aligned(particle.LS_ORIENT, velocity, particle.turning.xyz);
}

void ls_orient(inout LsParticle particle) {
    vec3 velocity = LS_MOVED_BY_KERNELS == 1 ? particle.motion : particle.v;
    // What a surface leaves of a resting particle's velocity is rounding, and points anywhere.
    if (LS_MAY_REST == 0 || ls_size(velocity) * ls_dt() > 1e-7 * (ls_size(particle.P) + 1e-2))
        ls_align(particle, velocity);
    float rate = length(particle.turning.xyz), angle = 0.5 * rate * particle.h;
#if LS_MAY_STICK
    angle = particle.host != 0u ? 0.0 : angle;
#endif
    if (particle.turning.w != LS_TURNING_TUMBLES || angle == 0.0)
        return;
    vec4 turned = ls_after_turn(vec4(particle.turning.xyz * (sin(angle) / rate), cos(angle)), particle.LS_ORIENT);
    particle.LS_ORIENT = dot(turned, turned) > 0.0 ? normalize(turned) : turned;
}
