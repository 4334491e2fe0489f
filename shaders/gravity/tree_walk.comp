// The pull of a tree on each point.
//
// A point walks the tree twice. The first walk opens only the nodes that it is nearly inside, and
// gives a rough pull. The second also opens each node whose error would count beside that. So the
// accuracy is relative, and nothing is kept from one evaluation to the next. Where pulls cancel, as
// inside a shell, a walk may find far less than it expected. The point then walks again, with more care.
//
// What a point adds up, and in which order, depends on nothing but it and the tree. For speed alone,
// points that are neighbours on the curve walk together and share each fetch: they go down if any
// of them must, and those that need not wait at the node after.

// A node is opened within this many radii, whatever its error seems to be.
const float LS_NEAR = 1.1;

struct LsWalker {
    vec3 position;
    vec4 pull;  // and the sum of the weights' magnitudes, for field.normalize
    float care; // times a node's reach, the square of the distance to open it within; 0 at first
    float gross; // about what the pull would be if nothing cancelled, from the first walk
    uint next;  // the node at which it waits
};

LsWalker ls_walkers[LS_PARTICLES];
#define LS_WALKER ls_walkers[ls_each]

#if LS_OF_FIELD
float ls_strength(vec4 law) { return LS_STRONG_FIELD == 1 ? law.x : 1.0; }
float ls_scale(float r2, vec4 law, float weight) { return ls_field_scale(r2, law.y, weight * ls_strength(law)); }
float ls_pull_unit(vec4 law) { return (LS_FALLOFF == 2 ? LS_CUBE_SCALE : 1.0) / abs(ls_strength(law)); }

// Else the node's bodies are in the walker's own place, and give no direction.
bool ls_is_apart(vec3 d, float r2, LsNode node) { return r2 > 0.0 && (node.radius > 0.0 || d != vec3(0.0)); }

void ls_add_near(inout LsWalker walker, vec4 body, vec4 law) {
    vec3 pull = walker.pull.xyz;
    ls_add_attractor(pull, walker.pull.w, walker.position, body, body.w * ls_strength(law), law);
    walker.pull.xyz = pull;
}
#else
float ls_scale(float r2, vec4 law, float weight) { return ls_nbody_scale(r2, weight); }
float ls_pull_unit(vec4 law) { return LS_CUBE_SCALE; }
bool ls_is_apart(vec3 d, float r2, LsNode node) { return LS_UNSOFTENED == 0 || r2 > 0.0; }

void ls_add_near(inout LsWalker walker, vec4 body, vec4 law) {
    vec3 pull = walker.pull.xyz;
    ls_add_body(pull, walker.position, body, law);
    walker.pull.xyz = pull;
}
#endif

// The sum of weight * d * r2^e over a node's bodies, to second order in their offsets from its center.
void ls_add_far(inout LsWalker walker, vec4 offset, LsNode node, LsMoments moments, vec4 law) {
    vec3 d = offset.xyz;
    float r2 = offset.w + law.z, e = LS_OF_FIELD == 1 ? law.y : -1.5;
    float inverse = LS_OF_FIELD == 0 && LS_EXACT == 0 ? ls_raw_inverse_cube(r2).x : 1.0 / r2;
    vec3 n = d * ((2.0 * e) * inverse);
    vec3 turned = ls_turned(moments, n);
    float along = moments.monopole + (e * moments.trace) * inverse +
                  dot(n, moments.dipole + (0.5 - 0.5 / e) * turned);
    if (ls_is_apart(d, r2, node))
        walker.pull.xyz += (d * along + moments.dipole + turned) * ls_scale(r2, law, node.weight);
    walker.pull.w += LS_OF_FIELD == 1 ? node.weight : 0.0;
}

#if LS_VOTES
bool ls_native_any(const bool mine) { return subgroupAny(mine); }
#else
bool ls_native_any(const bool mine) { return mine; }
#endif

uint ls_judge(LsWalker walker, LsNode node, float square, vec4 law) {
    uint verdict = ls_judge_range(node, square, law);
    float r2 = square + law.z, near = node.radius * LS_NEAR;
    bool too_near = r2 < near * near, too_wrong = r2 < node.reach * walker.care;
    return verdict == LS_ACCEPT && (too_near || too_wrong) ? LS_OPEN : verdict;
}

void ls_add_leaf(LsNode leaf, uint verdicts[LS_PARTICLES], vec4 law) {
    for (uint i = 0u; i < (leaf.down & 15u); i++) {
        vec4 body = ls_body((leaf.down >> 4) + i);
        LS_EACH if (verdicts[ls_each] == LS_OPEN)
            ls_add_near(LS_WALKER, body, law);
    }
}

// Turns the offset of a node's center into a pull, softened by its radius so as to err on the weak side.
float ls_blurred_scale(LsNode node, float square, vec4 law) {
    float scale = ls_scale(square + (law.z + 0.25 * (node.radius * node.radius)), law, node.weight);
    return square > 0.0 ? scale : 0.0;
}

// Returns the node to visit next.
uint ls_visit(uint number, vec4 law) {
    LsNode node = ls_node(number);
    uint down = ls_is_leaf(number) ? node.on : node.down, verdicts[LS_PARTICLES], any_verdict = 0u;
    vec4 offsets[LS_PARTICLES]; // and their squares
    LS_EACH {
        vec3 d = node.center - LS_WALKER.position;
        offsets[ls_each] = vec4(d, dot(d, d));
        bool here = LS_WALKER.next == number;
        uint verdict = ls_judge(LS_WALKER, node, offsets[ls_each].w, law);
        LS_WALKER.next = !here ? LS_WALKER.next : verdict == LS_OPEN ? down : node.on;
        any_verdict |= verdicts[ls_each] = here ? verdict : LS_PASS_BY;
    }
    if ((any_verdict & LS_ACCEPT) != 0u) {
        LsMoments moments = ls_moments(number);
        LS_EACH if (verdicts[ls_each] == LS_ACCEPT)
            ls_add_far(LS_WALKER, offsets[ls_each], node, moments, law);
    }
    if (LS_OF_FIELD == 1 && ls_walkers[0].care == 0.0)
        LS_EACH if (verdicts[ls_each] == LS_ACCEPT || (verdicts[ls_each] == LS_OPEN && ls_is_leaf(number)))
            LS_WALKER.gross += ls_size(offsets[ls_each].xyz) * abs(ls_blurred_scale(node, offsets[ls_each].w, law));
    bool opens = (any_verdict & LS_OPEN) != 0u;
    if (opens && ls_is_leaf(number))
        ls_add_leaf(node, verdicts, law);
    return ls_native_any(opens) ? down : node.on;
}

// The first walk among particles, whose pulls seldom cancel, can be rougher and a third as long.
uint ls_glance(uint number, vec4 law) {
    LsNode node = ls_node(number);
    float near = ls_is_leaf(number) ? 0.0 : 0.6 * (node.radius * node.radius);
    bool any_opens = false;
    LS_EACH {
        vec3 d = node.center - LS_WALKER.position;
        bool here = LS_WALKER.next == number, within = dot(d, d) + law.z < near;
        LS_WALKER.next = !here ? LS_WALKER.next : within ? node.down : node.on;
        any_opens = any_opens || (here && within);
        if (here && !within) {
            float scale = ls_blurred_scale(node, dot(d, d), law);
            LS_WALKER.pull.xyz += d * scale;
            LS_WALKER.gross += ls_size(d) * scale;
        }
    }
    return ls_native_any(any_opens) ? node.down : node.on;
}

// What one node may err by, as the logarithm of a share of the pull. The errors of many nodes add up,
// and there are more of them at a finer accuracy, and where only a small share of the gross pull is
// left. The field has a margin for steep laws and for weights of both signs. The numbers are fitted to
// the clouds of tests/e2e/bodies.py.
float ls_log_share(float log_left, vec4 law) {
    float falloff = -2.0 * law.y - 1.0;
    float margin = LS_OF_FIELD == 1 ? 1.1 + 0.15 * falloff * falloff * falloff : 0.7;
    float cancelling = 0.35 * min(log_left + 3.0, 0.0);
    return 1.28 * log2(ls_raw_float(ls_push.accuracy)) + 1.2 + cancelling - log2(margin);
}

// To half a word, which is the room that a resumed walk has for it.
float ls_shortened(float positive) {
    return ls_raw_float(ls_raw_bits(positive > 1e-37 ? min(positive, 1e37) : 1e-37) & 0xFFFF0000u);
}

// A pull that cancels to less than this share of the gross gets no longer walk. For the field that is
// where rounding sets in. Among particles, the few at a cluster's very center would keep all waiting.
const float LS_LEAST_LEFT = LS_OF_FIELD == 1 ? 1e-5 : 1.0 / 64.0;

float ls_care_for(LsWalker walker, vec4 law) {
    vec3 sizes = abs(walker.pull.xyz);
    float net = max(max(sizes.x, sizes.y), max(sizes.z, max(walker.gross * LS_LEAST_LEFT, 1e-37)));
    float log_share = ls_log_share(log2(net) - log2(walker.gross), law);
    return ls_shortened(exp2((log2(net) + log2(ls_pull_unit(law)) + log_share) / (law.y - 1.0)));
}

// After the first walk, and after any that allowed its nodes over twice the error that it should have.
bool ls_walks_again(inout LsWalker walker, vec4 law) {
    walker.gross = ls_shortened(walker.gross);
    float care = ls_care_for(walker, law);
    if (care <= walker.care * exp2(1.0 / (1.0 - law.y)))
        return false;
    walker = LsWalker(walker.position, vec4(0.0), care, walker.gross, ls_root());
    return true;
}

// In the sorted order; those past the end repeat the last. The walkers that a subgroup works on at once
// are the closest together, so that it can often skip a node for all of them.
uint ls_walkers_place(int each) {
    uint invocation = gl_WorkGroupID.x * LS_GROUP_SIZE + gl_LocalInvocationID.x;
    uint lane = invocation % LS_WALK_LANES;
    return ls_push.first_row + (invocation - lane) * LS_PARTICLES + uint(each) * LS_WALK_LANES + lane;
}

// A walk that runs out of iterations leaves its state where the sort's keys and spares were.
// In the first walk, the gross pull takes the place of the sum of the weights.
uint ls_load_walker(out LsWalker walker, uint place) {
    uint row = ls_sorted_row(place);
    walker = LsWalker(ls_vec3(ls_points[row]), vec4(0.0), 0.0, 0.0, ls_root());
#if LS_RESUMES
    if (LS_HIDDEN(ls_push.resumed) > 0u) {
        walker.pull = ls_raw_vec4(ls_pulls[row]);
        walker.care = ls_raw_float(ls_pairs[place] & 0xFFFF0000u);
        walker.gross = walker.care == 0.0 ? walker.pull.w : ls_raw_float(ls_pairs[place] << 16);
        walker.next = ls_spare_pairs[2u * place];
        return ls_spare_pairs[2u * place + 1u];
    }
#endif
    return ls_root();
}

void ls_store_walker(LsWalker walker, uint place, uint at) {
#if LS_RESUMES
    walker.pull.w = walker.care == 0.0 ? walker.gross : walker.pull.w;
    ls_pairs[place] = ls_raw_bits(walker.care) | ls_raw_bits(walker.gross) >> 16;
    ls_spare_pairs[2u * place] = walker.next;
    ls_spare_pairs[2u * place + 1u] = at;
#endif
    ls_pulls[ls_sorted_row(place)] = ls_words(walker.pull);
}

// Starts the next walk if one is over, and any of those that walk together needs another.
void ls_turn(inout uint at, vec4 law) {
    if (at != LS_NO_NODE)
        return;
    bool again = false;
    LS_EACH again = ls_walks_again(LS_WALKER, law) || again;
    at = ls_native_any(again) ? ls_root() : LS_NO_NODE;
}

#if LS_RESUMES // two walks have half of the iterations each, and a visit may go through a leaf
const uint LS_VISITS = max(LS_LOOP_BUDGET / (4u * LS_LEAF_SPACING + 2u), 1u);
#define LS_WALK(visit) for (uint i = 0u; i < LS_VISITS && at != LS_NO_NODE; i++) at = visit(at, law);
#define LS_WALKS for (uint walk = 0u; walk <= LS_OF_FIELD && (LS_OF_FIELD == 1 || ls_walkers[0].care > 0.0); walk++)
#else
#define LS_WALK(visit) while (at != LS_NO_NODE) at = visit(at, law);
#define LS_WALKS while (at != LS_NO_NODE)
#endif

void main() {
    uint end = ls_push.end_row + ls_open_uniform_buffers(), at;
    ls_look_at(int(ls_push.moment));
    vec4 law = ls_law();
    if (ls_walkers_place(0) >= end)
        return;
    LS_EACH at = ls_load_walker(LS_WALKER, min(ls_walkers_place(ls_each), end - 1u));
    if (LS_OF_FIELD == 0 && ls_walkers[0].care == 0.0) {
        LS_WALK(ls_glance)
        ls_turn(at, law);
    }
    LS_WALKS {
        LS_WALK(ls_visit)
        ls_turn(at, law);
    }
    LS_EACH if (ls_walkers_place(ls_each) < end)
        ls_store_walker(LS_WALKER, ls_walkers_place(ls_each), at);
    if (at != LS_NO_NODE)
        ls_report_unfinished();
    ls_check_loops();
}
