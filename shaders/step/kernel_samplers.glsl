// The samplers of kernels. Each is a constant, so the driver keeps only the code for its own modes.

struct LsSampler {
    uint pose_at, extend;
    bool linear, blends, shifted;
};

struct ls_td_sampler2D {
    LsSampler of;
};

struct ls_td_sampler3D {
    LsSampler of;
};

// Along one axis: the texels on either side, or LS_NO_TEXEL, and the second's share.
struct LsTaps {
    int from, to;
    float share;
};

const int LS_NO_TEXEL = -(1 << 30);

// `index` lies from -1 to one past the period.
int ls_extend(int index, int size, uint extend) {
    if (extend == LS_EXTEND_REPEAT)
        index += index < 0 ? size : index >= size ? -size : 0;
    if (extend == LS_EXTEND_MIRROR && index >= size)
        index = 2 * size - 1 - index;
    if (extend == LS_EXTEND_ZERO && (index < 0 || index >= size))
        return LS_NO_TEXEL;
    return clamp(index, 0, size - 1);
}

LsTaps ls_find_taps(LsSampler of, float coordinate, int size) {
    if (of.extend == LS_EXTEND_REPEAT)
        coordinate -= floor(coordinate);
    else if (of.extend == LS_EXTEND_MIRROR)
        coordinate -= 2.0 * floor(0.5 * coordinate);
    float position = clamp(coordinate, -1.0, 2.0) * float(size) - (of.linear ? 0.5 : 0.0), whole = floor(position);
    // A small negative coordinate rounds up to the period, where the first texel begins again.
    if (!of.linear && of.extend == LS_EXTEND_REPEAT)
        whole = min(whole, float(size - 1));
    return LsTaps(ls_extend(int(whole), size, of.extend), ls_extend(int(whole) + 1, size, of.extend), position - whole);
}

ivec3 ls_texels(uint at) {
    return ivec3(ls_vertices(at + LS_VOXELS_SIZE).xyz);
}

vec4 ls_pixel(uint at, int x, int y) {
    ivec2 size = ls_texels(at).xy;
    bool inside = x >= 0 && y >= 0 && x < size.x && y < size.y;
    uint place = inside ? uint(y * size.x + x) : 0u;
    vec4 pixel;
    if ((ls_vertices(at + LS_VOXELS_ROOT).w & LS_VOXELS_BYTES) != 0u) {
        uint word = ls_raw_voxel_word(at + LS_VOXELS_DATA, place);
        pixel = vec4(ivec4(uvec4(word, word >> 8, word >> 16, word >> 24) & 255u)) * (1.0 / 255.0);
    } else {
        pixel = ls_vec4(ls_vertices(at + LS_VOXELS_DATA + place));
    }
    return inside ? pixel : vec4(0.0);
}

vec4 ls_filter_image(LsSampler of, uint at, vec2 uv) {
    ivec3 size = ls_texels(at);
    LsTaps x = ls_find_taps(of, uv.x, size.x), y = ls_find_taps(of, uv.y, size.y);
    if (!of.linear)
        return ls_pixel(at, x.from, y.from);
    return ls_between(ls_between(ls_pixel(at, x.from, y.from), ls_pixel(at, x.to, y.from), x.share),
                      ls_between(ls_pixel(at, x.from, y.to), ls_pixel(at, x.to, y.to), x.share), y.share);
}

vec4 ls_filter_volume(LsSampler of, uint at, vec3 uvw) {
    ivec3 size = ls_texels(at), low = ivec3(ls_vertices(at + LS_VOXELS_LOW).xyz);
    LsTaps x = ls_find_taps(of, uvw.x, size.x), y = ls_find_taps(of, uvw.y, size.y), z = ls_find_taps(of, uvw.z, size.z);
    LsVoxels voxels = ls_open_voxels(at, true);
    ivec3 from = low + ivec3(x.from, y.from, z.from);
    if (!of.linear)
        return ls_voxel(voxels, from);
    return ls_blend_voxels(voxels, from, low + ivec3(x.to, y.to, z.to), vec3(x.share, y.share, z.share));
}

vec4 ls_td_texture(ls_td_sampler2D image, vec2 uv) {
    LsVoxelPose pose = ls_voxel_pose(image.of.pose_at);
    vec4 result = vec4(0.0);
    LS_BLEND_SAMPLES(result, pose, image.of.blends && image.of.linear, ls_filter_image(image.of, ls_at, uv))
    return result;
}

vec4 ls_td_texture(ls_td_sampler3D volume, vec3 uvw) {
    LsVoxelPose pose = ls_voxel_pose(volume.of.pose_at);
    vec4 result = vec4(0.0);
    LS_BLEND_SAMPLES(result, pose, volume.of.blends && volume.of.linear, ls_filter_volume(volume.of, ls_at, uvw))
    return result;
}

vec4 ls_td_lodestone_sample(ls_td_sampler3D volume, vec3 point) {
    LsVoxelPose pose = ls_voxel_pose(volume.of.pose_at);
    vec4 result = vec4(0.0);
    LS_BLEND_SAMPLES(result, pose, volume.of.blends, ls_sample_voxels(ls_open_voxels(ls_at, true), point, volume.of.shifted))
    return result;
}

// There is only one level.
vec4 ls_td_texture(ls_td_sampler2D image, vec2 uv, float bias) { return ls_td_texture(image, uv); }
vec4 ls_td_texture(ls_td_sampler3D volume, vec3 uvw, float bias) { return ls_td_texture(volume, uvw); }
vec4 ls_td_textureLod(ls_td_sampler2D image, vec2 uv, float level) { return ls_td_texture(image, uv); }
vec4 ls_td_textureLod(ls_td_sampler3D volume, vec3 uvw, float level) { return ls_td_texture(volume, uvw); }
ivec2 ls_td_textureSize(ls_td_sampler2D image, int level) { return ls_texels(ls_voxel_pose(image.of.pose_at).first).xy; }
ivec3 ls_td_textureSize(ls_td_sampler3D volume, int level) { return ls_texels(ls_voxel_pose(volume.of.pose_at).first); }

vec4 ls_td_texelFetch(ls_td_sampler2D image, ivec2 index, int level) {
    return ls_pixel(ls_voxel_pose(image.of.pose_at).first, index.x, index.y);
}

vec4 ls_td_texelFetch(ls_td_sampler3D volume, ivec3 index, int level) {
    uint at = ls_voxel_pose(volume.of.pose_at).first;
    bool inside = all(lessThan(uvec3(index), uvec3(ls_texels(at))));
    return ls_voxel(ls_open_voxels(at, true), inside ? index + ivec3(ls_vertices(at + LS_VOXELS_LOW).xyz) : ivec3(LS_NO_TEXEL));
}
