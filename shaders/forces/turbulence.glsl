// Curl noise, in octaves.

// Each component is uniform in (-1, 1).
vec3 ls_lattice_vector(uint hash) {
    ivec3 digits = ivec3(uvec3(hash, hash >> 10, hash >> 20) & 1023u);
    return (vec3(digits) - 511.5) * (1.0 / 512.0);
}

// The curl of the potential  sum over the cell's corners of  weight * (g x d) / 2,  where g is the
// corner's random vector and d leads from the corner. Being a curl it has no divergence, and it
// equals g at a corner. `blend` turns one pattern of vectors into the next.
vec3 ls_curl_noise(vec3 point, uvec2 keys, vec2 blend) {
    vec3 cell = floor(point), f = point - cell, g = 1.0 - f;
    vec3 fade = f * f * f * (f * (f * 6.0 - 15.0) + 10.0);
    vec3 slope = 30.0 * (f * g) * (f * g);
    uvec3 base = uvec3(ivec3(cell));
    vec3 curl = vec3(0.0);
    [[unroll]] for (uint i = 0u; i < 8u; i++) {
        uvec3 corner = uvec3(i, i >> 1, i >> 2) & 1u;
        bvec3 upper = bvec3(corner);
        vec3 w = mix(1.0 - fade, fade, upper), dw = mix(-slope, slope, upper);
        uvec3 at = base + corner;
        uint place = ls_mix(ls_mix(ls_mix(at.z) + at.y) + at.x);
        vec3 vector = blend.x * ls_lattice_vector(ls_mix(place + keys.x)) +
                      blend.y * ls_lattice_vector(ls_mix(place + keys.y));
        vec3 gradient = dw * w.yxx * w.zzy;
        curl += (w.x * w.y * w.z) * vector + 0.5 * cross(gradient, cross(vector, mix(f, -g, upper)));
    }
    return curl;
}

vec3 ls_turbulence(LsParticle particle, uint at) {
    vec4 offset_frequency = ls_value(at), strength_roughness_blend = ls_value(at + 1u);
    uvec3 keys_octaves = ls_value_words(ls_moment, at + 2u).xyz;
    // The blend belongs to the keys' moment, and not to an instant near it.
    strength_roughness_blend.zw = ls_raw_vec4(ls_value_words(ls_moment, at + 1u)).zw;
    vec3 point = (particle.P - offset_frequency.xyz) * offset_frequency.w, force = vec3(0.0);
    float strength = strength_roughness_blend.x;
    uint octave = 0u;
    do { // lavapipe 22 would go through the body of a for loop once more, with no lane on
        // The shift keeps the octaves' lattices apart, and away from the axes.
        point += vec3(0.3719, 0.6173, 0.1831);
        uvec2 keys = keys_octaves.xy + octave * 0x9E3779B9u;
        force += strength * ls_curl_noise(point, keys, strength_roughness_blend.zw);
        point *= 2.0;
        strength *= strength_roughness_blend.y;
    } while (++octave < keys_octaves.z);
    return force;
}
