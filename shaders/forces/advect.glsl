// Fields of vectors. src/program/flows.c says which of these a mode uses.

// The field's vector, and then how far the point is inside it, from 0 to 1. The vector has faded by
// as much.
vec4 ls_flow(vec3 point, uint at) {
    uint pose_at = ls_value_words(ls_moment, at + LS_FLOW_POSE).x, map = pose_at + LS_VOXEL_POSE_MAP;
    LsVoxelPose pose = ls_voxel_pose(pose_at);
    vec3 own = ls_by_rows(ls_value(map), ls_value(map + 1u), ls_value(map + 2u), point);
    vec4 flow = vec4(0.0);
    LS_BLEND_SAMPLES(flow, pose, LS_FLOWS_CHANGE == 1,
                     ls_sample_voxels(ls_open_voxels(ls_at, false), own, LS_FLOWS_SHIFT == 1))
    uint turn = pose_at + LS_VOXEL_POSE_TURN;
    vec3 vector = ls_value(turn).xyz * flow.x + ls_value(turn + 1u).xyz * flow.y + ls_value(turn + 2u).xyz * flow.z;
    return vec4(vector * ls_value(at).y, flow.w);
}

vec3 ls_flow_force(LsParticle particle, uint at) {
    return ls_flow(particle.P, at).xyz * ls_value(at).x;
}

// Wind, for the adaptive integrator.
vec3 ls_flow_drag(LsParticle particle, uint at) {
    vec4 flow = ls_flow(particle.P, at);
    return (flow.xyz - flow.w * particle.v) * (ls_value(at).x * particle.mass);
}

// For the others, all winds and drags make one air, as it is half-way through the step.
void ls_apply_winds(inout LsParticle particle) {
    vec3 middle = particle.start_P + particle.start_v * (0.5 * particle.h);
    vec4 air = ls_air_sums(particle, middle);
#define LS_ADD_WIND(at, scope_at)                                                                  \
    air += ls_flow(middle, at) * (ls_value(at).x * (scope_at == 0u ? 1.0 : ls_scope_weight(particle, middle, scope_at)));
    LS_WINDS(LS_ADD_WIND)
    if (air.w > 1e-30)
        ls_relax(particle, vec4(air.xyz / air.w, air.w));
}

// Takes the step again along the field alone, by Euler's, the midpoint or the classical rule. A point
// that has left the field goes on as it last moved.
void ls_carry(inout LsParticle particle, uint at) {
    uint moment = ls_moment, turn = 0u;
    vec3 velocity = vec3(0.0), sum = vec3(0.0);
    bool inside = ls_moves(particle);
    [[dont_unroll]] do {
        uint half_steps = (turn + 1u) >> 1;
        ls_look_at(LS_START + int(half_steps));
        vec4 flow = ls_flow(particle.start_P + velocity * (0.5 * float(half_steps) * particle.h), at);
        if (flow.w >= 0.5)
            velocity = flow.xyz * (ls_value(at).x / flow.w);
        else if (turn == 0u)
            inside = false;
        sum += half_steps == 1u ? 2.0 * velocity : velocity;
    } while (LS_FLOW_EVALUATIONS > 1u && inside && ++turn < LS_FLOW_EVALUATIONS);
    ls_moment = moment;
    if (!inside)
        return;
    ls_set_velocity(particle, velocity);
    ls_move_from_start(particle, (LS_FLOW_EVALUATIONS == 4u ? sum * (1.0 / 6.0) : velocity) * particle.h);
}
