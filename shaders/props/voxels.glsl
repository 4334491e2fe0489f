// Reads the volumes that voxel_layout.h lays out. All filtering is plain arithmetic on what is
// loaded, so that it is exact.

struct LsVoxels {
    uint at, flags;
    uvec3 nodes;
    bool scalar;
};

LsVoxels ls_open_voxels(uint at, bool may_be_scalar) {
    uvec4 root = ls_vertices(at + LS_VOXELS_ROOT);
    return LsVoxels(at, root.w, root.xyz, may_be_scalar && (root.w & LS_VOXELS_SCALAR) != 0u);
}

uint ls_raw_voxel_word(uint at, uint word) {
    return ls_vertices(at + (word >> 2))[word & 3u];
}

vec3 ls_by_rows(vec4 x, vec4 y, vec4 z, vec3 point) {
    return vec3(x.x, y.x, z.x) * point.x + vec3(x.y, y.y, z.y) * point.y + vec3(x.z, y.z, z.z) * point.z +
           vec3(x.w, y.w, z.w);
}

vec3 ls_map_voxels(uint at, vec3 point) {
    at += LS_VOXELS_MAP;
    return ls_by_rows(ls_vec4(ls_vertices(at)), ls_vec4(ls_vertices(at + 1u)), ls_vec4(ls_vertices(at + 2u)), point);
}

// The link to the leaf that holds a voxel, which may lie anywhere.
uint ls_raw_find_leaf(LsVoxels voxels, uint x, uint y, uint z) {
    uvec3 node = min(uvec3(x, y, z) >> 7, voxels.nodes), leaf = (uvec3(x, y, z) >> 3) & 15u;
    uint link = ls_raw_voxel_word(voxels.at + LS_VOXELS_DATA,
                                  node.x + (voxels.nodes.x + 1u) * (node.y + (voxels.nodes.y + 1u) * node.z));
    return ls_raw_voxel_word(voxels.at, (link >> 1) + (link & LS_LINK_VARIES) * (leaf.x + 16u * leaf.y + 256u * leaf.z));
}

vec4 ls_raw_leaf_value(LsVoxels voxels, uint link, uint place) {
    place *= link & LS_LINK_VARIES;
    if (voxels.scalar)
        return vec4(ls_raw_float(ls_raw_voxel_word(voxels.at, (link >> 1) + place)), 0.0, 0.0, 1.0);
    return ls_raw_vec4(ls_vertices(voxels.at + (link >> 3) + place));
}

vec4 ls_voxel(LsVoxels voxels, ivec3 index) {
    uvec3 at = uvec3(index), within = at & 7u;
    return ls_raw_leaf_value(voxels, ls_raw_find_leaf(voxels, at.x, at.y, at.z), within.x + 8u * within.y + 64u * within.z);
}

vec4 ls_between(vec4 from, vec4 to, float share) {
    return from + (to - from) * share;
}

// The eight voxels between two corners. Two times in three they share a leaf.
vec4 ls_blend_voxels(LsVoxels voxels, ivec3 from, ivec3 to, vec3 shares) {
    uvec3 a = uvec3(from), b = uvec3(to);
    bvec3 apart = greaterThan(a ^ b, uvec3(7u));
    uint aaa = ls_raw_find_leaf(voxels, a.x, a.y, a.z);
    uint baa = apart.x ? ls_raw_find_leaf(voxels, b.x, a.y, a.z) : aaa;
    uint aba = aaa, bba = baa;
    if (apart.y) {
        aba = ls_raw_find_leaf(voxels, a.x, b.y, a.z);
        bba = ls_raw_find_leaf(voxels, b.x, b.y, a.z);
    }
    uint aab = aaa, bab = baa, abb = aba, bbb = bba;
    if (apart.z) {
        aab = ls_raw_find_leaf(voxels, a.x, a.y, b.z);
        bab = ls_raw_find_leaf(voxels, b.x, a.y, b.z);
        abb = ls_raw_find_leaf(voxels, a.x, b.y, b.z);
        bbb = ls_raw_find_leaf(voxels, b.x, b.y, b.z);
    }
    a = (a & 7u) * uvec3(1u, 8u, 64u);
    b = (b & 7u) * uvec3(1u, 8u, 64u);
#define LS_ALONG_X(near, far, row)                                                                 \
    ls_between(ls_raw_leaf_value(voxels, near, a.x + row), ls_raw_leaf_value(voxels, far, b.x + row), shares.x)
    return ls_between(ls_between(LS_ALONG_X(aaa, baa, a.y + a.z), LS_ALONG_X(aba, bba, b.y + a.z), shares.y),
                      ls_between(LS_ALONG_X(aab, bab, a.y + b.z), LS_ALONG_X(abb, bbb, b.y + b.z), shares.y), shares.z);
}

// `position` is in voxels, whose centres are whole numbers.
vec4 ls_voxels_at(LsVoxels voxels, vec3 position) {
    vec3 least = vec3(-2.0), most = vec3(33554432.0);
    if ((voxels.flags & LS_VOXELS_BOXED) != 0u) {
        least = vec3(0.0);
        most = vec3(ivec3(ls_vertices(voxels.at + LS_VOXELS_SIZE).xyz) - 1);
        if (any(lessThan(position, vec3(-0.5))) || any(greaterThan(position, most + 0.5)))
            position = least = most = vec3(-2.0);
    }
    position = clamp(position, least, most);
    vec3 whole = floor(position);
    ivec3 from = ivec3(whole);
    return ls_blend_voxels(voxels, from, from + 1, position - whole);
}

// At a point of the file's space. Where the components lie apart, the fourth is the greatest of three.
vec4 ls_sample_voxels(LsVoxels voxels, vec3 point, bool may_be_shifted) {
    vec3 position = ls_map_voxels(voxels.at, point);
    if (!may_be_shifted)
        return ls_voxels_at(voxels, position);
    vec4 result = vec4(0.0);
    uint turn = 0u, turns = (voxels.flags & LS_VOXELS_SHIFTED) != 0u ? 3u : 1u;
    [[dont_unroll]] do {
        vec4 value = ls_voxels_at(voxels, position + ls_vec3(ls_vertices(voxels.at + LS_VOXELS_SHIFTS + turn)));
        result = turn == 0u ? value : vec4(result.x, turn == 1u ? value.y : result.y, value.z, max(result.w, value.w));
    } while (++turn < turns);
    return result;
}

// The two samples between which a pose lies.
struct LsVoxelPose {
    uint first, second;
    float share;
};

// A step never crosses a frame, so its middle has the samples of any instant within it.
LsVoxelPose ls_voxel_pose(uint at) {
    uvec4 words = ls_value_words(ls_moment, at + LS_VOXEL_POSE_SAMPLES);
    float share = ls_raw_float(words.z);
    if (LS_ADAPTIVE == 1 && ls_within)
        share += ls_instant * ls_raw_float(words.w);
    return LsVoxelPose(words.x, words.y, share);
}

// Sets `result` to `expression`, which reads the sample at `ls_at`, blended between a pose's samples.
#define LS_BLEND_SAMPLES(result, pose, blends, expression)                                         \
    {                                                                                              \
        uint ls_at = pose.first;                                                                   \
        bool ls_again = false;                                                                     \
        [[dont_unroll]] do {                                                                       \
            vec4 ls_found = expression;                                                            \
            result = ls_again ? ls_between(result, ls_found, pose.share) : ls_found;               \
            ls_again = (blends) && ls_at != pose.second;                                           \
            ls_at = pose.second;                                                                   \
        } while (ls_again);                                                                        \
    }
