// A tree of bodies, in which a far group pulls as its moments do, to the quadrupole.
//
// The bodies lie in the order of their keys, and every node is a range of them. Leaf j is node 2j,
// and the inner nodes have the odd numbers. A node leads `down` to its first child, and `on` to
// whatever follows all that is below it, so a walk needs no stack.
//
// The same tree serves the particles and the attractors, with any falloff and weights of any sign.

#if LS_OF_FIELD
#define ls_bodies ls_field_bodies
#define ls_tree ls_field_tree
#define ls_pulls ls_field_pulls
vec4 ls_law() { return ls_value(LS_CONSTANT_FIELD); }
#else
#define ls_bodies ls_nbody_bodies
#define ls_tree ls_nbody_tree
#define ls_pulls ls_nbody_pulls
#define LS_MAX_RADIUS 0
vec4 ls_law() { return ls_value(LS_NBODY_AT); }
#endif

uint ls_body_count() {
    return ls_bodies(0)[LS_HEADER_COUNT];
}

vec4 ls_body(uint number) {
    return ls_raw_vec4(ls_bodies(1u + number));
}

// The row that the sort put in this place. The keys come first in the buffer.
uint ls_sorted_row(uint place) {
    return ls_pairs[ls_push.point_count + place];
}

// About the center, and divided by `weight`, so that they stay within the range of floats.
struct LsMoments {
    float monopole; // 1 where all weights are positive
    vec3 dipole;    // then it only makes up for the rounding of the center
    vec3 diagonal, across; // of the second moment: xx yy zz, and xy xz yz
    float trace;
    float spread; // the trace, were all weights positive
};

struct LsNode {
    vec3 center;
    float weight; // the sum of the weights' magnitudes
    float radius; // within which all its bodies lie
    float reach;  // the square of the distance at which its moments err by a pull of about 1
    uint on;
    uint down; // of a leaf: 16 times its first body, plus their count
};

const uint LS_NODE_VECTORS = 5u;
const uint LS_NO_NODE = ~0u;

bool ls_is_leaf(uint node) {
    return (node & 1u) == 0u;
}

uint ls_root() {
    return ls_body_count() == 0u ? LS_NO_NODE : uint(ls_body_count() > LS_LEAF_SPACING);
}

// The second moment times a vector.
vec3 ls_turned(LsMoments moments, vec3 n) {
    return moments.diagonal * n + moments.across.xxy * n.yxx + moments.across.yzz * n.zzy;
}

const uint LS_PASS_BY = 0u, LS_ACCEPT = 1u, LS_OPEN = 2u;

// By field.max_radius alone: a node lies beyond it, within it, or across it.
uint ls_judge_range(LsNode node, float square, vec4 law) {
#if LS_MAX_RADIUS
    float inner = sqrt(law.w) - node.radius * 1.1, outer = sqrt(law.w) + node.radius * 1.1;
    if (node.radius == 0.0 ? square > law.w : square > outer * outer)
        return LS_PASS_BY;
    if (node.radius > 0.0 && square >= inner * abs(inner))
        return LS_OPEN;
#endif
    return LS_ACCEPT;
}

#if LS_TREE
LsNode ls_node(uint number) {
    vec4 place = ls_raw_vec4(ls_tree(number * LS_NODE_VECTORS));
    uvec4 rest = ls_tree(number * LS_NODE_VECTORS + 1u);
    return LsNode(place.xyz, place.w, ls_raw_float(rest.x), ls_raw_float(rest.y), rest.z, rest.w);
}

LsMoments ls_moments(uint number) {
    vec4 low = ls_raw_vec4(ls_tree(number * LS_NODE_VECTORS + 2u));
    vec4 diagonal = ls_raw_vec4(ls_tree(number * LS_NODE_VECTORS + 3u));
    vec4 across = ls_raw_vec4(ls_tree(number * LS_NODE_VECTORS + 4u));
    return LsMoments(low.w, low.xyz, diagonal.xyz, across.xyz, diagonal.w, across.w);
}
#endif
