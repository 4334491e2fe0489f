// The adaptive integrator. A step is halved, and its halves halved, until each piece is within the
// tolerance. Time is counted in whole ticks, so the pieces add up to the step exactly.
//
// An attempt crosses a piece by the midpoint rule in 2, 4, 6... strides, one column after another,
// and extrapolates the results to strides of no length. Each column also looks at the piece's very
// end, or a force that jumps just before it would go unnoticed. With K columns that is of order 2K, and its
// difference from the same without the first column is the estimate of the error.
//
// The host's loop has one evaluation of the forces, and all that is needed to go on is in the
// particle. So the loop can be cut into passes, or left for another dispatch, at any turn:
//
//     begin division;  do { evaluate; extrapolate; judge } while (unfinished);  end division
//
// Sums are of how far the particle strays from a straight line and of the speed that it gains, which
// are small. With LS_SHARES_DIVISION all particles act on the worst error, and so stay in step.

const uint LS_DEEPEST = 30u, LS_TICKS = 1u << LS_DEEPEST;

#if LS_FEW_BODIES // the sums are pairs too
#define LS_SUM(field) LS_PAIR(particle, field)
#define LS_SET_SUM(field, value) LS_SET_PAIR(particle, field, value)
LsPair ls_times(LsPair a, LsPair b) { return ls_product(a, b); }
LsPair ls_plus(LsPair a, LsPair b) { return ls_sum(a, b); }
#else
#define LS_SUM(field) ls_pair(particle.field)
#define LS_SET_SUM(field, value) particle.field = (value).high;
LsPair ls_times(LsPair a, LsPair b) { return ls_pair(a.high * b.high); }
LsPair ls_plus(LsPair a, LsPair b) { return ls_pair(a.high + b.high); }
#endif

#define LS_ADD_TO_SUM(field, factor, other)                                                        \
    LS_SET_SUM(field, ls_plus(LS_SUM(field), ls_times(factor, LS_SUM(other))))

struct LsColumn {
    LsPair stride;         // as a share of the piece
    LsPair weight, excess; // in the result, and in its error
};

LsColumn ls_column(uint number) {
    uvec2 stride, weight, excess;
#define LS_PICK_COLUMN(which, its_stride, its_weight, its_excess)                                  \
    stride = number >= which ? its_stride : stride;                                                \
    weight = number >= which ? its_weight : weight;                                                \
    excess = number >= which ? its_excess : excess;
    LS_COLUMN_LIST(LS_PICK_COLUMN)
    vec4 first = ls_raw_vec4(uvec4(stride, weight) + ls_opaque_zero());
    return LsColumn(ls_pair(first.xy), ls_pair(first.zw), ls_pair(ls_vec2(excess.xyxy + ls_opaque_zero())));
}

bool ls_is_unfinished(LsParticle particle) {
    return particle.ticks < LS_TICKS;
}

// As a share of the step.
float ls_piece(LsParticle particle) {
    return ls_raw_float(127u - particle.depth << 23);
}

LsPair ls_piece_seconds(LsParticle particle) {
    return ls_pair(ls_seconds(particle) * ls_piece(particle));
}

// Where the next evaluation is in time, from -1 at the step's start to 1 at its end.
void ls_set_instant(inout LsParticle particle, float share_of_piece) {
    float share = float(particle.ticks) * (1.0 / float(LS_TICKS)) + share_of_piece * ls_piece(particle);
    particle.instant = 1.0 - 2.0 * (1.0 - share) * (1.0 - ls_share_missed(particle));
}

void ls_begin_attempt(inout LsParticle particle) {
    LS_SET_PAIR(particle, base_P, LS_PAIR(particle, P))
    LS_SET_PAIR(particle, base_v, LS_PAIR(particle, v))
    particle.column = 1u;
    particle.strides = 0u;
    ls_set_instant(particle, 0.0);
}

void ls_begin_division(inout LsParticle particle) {
    particle.ticks = particle.depth = particle.attempts = 0u;
    particle.fastest = 0.0;
    ls_begin_attempt(particle);
}

// Drag is part of the equation here, where other integrators correct for it afterwards.
vec3 ls_air_force(LsParticle particle, uint at) {
    vec4 air = ls_air(particle, particle.P);
    return ls_difference(ls_pair(air.xyz), LS_PAIR(particle, v)) * (air.w * particle.mass);
}

// A kernel's kill counts only on the path itself, and not at a point that an attempt tries.
void ls_heed_kill(inout LsParticle particle) {
    if (particle.doomed != 0u && particle.strides == 0u && ls_is_unfinished(particle))
        particle.h = 0.0;
    particle.doomed = particle.h > 0.0 ? 0u : particle.doomed;
}

// The midpoint rule leaps from the point before the last, by the slope at the last. A column ends
// with the mean of the last point and of half such a leap.
LsPair ls_leap(LsPair old, LsPair last, LsPair change, bool ends) {
    LsPair reached = ls_plus(ls_plus(old, change), ends ? last : change);
    float share = ends ? 0.5 : 1.0;
    return LsPair(share * reached.high, share * reached.low);
}

void ls_stride(inout LsParticle particle, LsPair seconds) {
    bool ends = particle.strides == 2u * particle.column;
    LsPair stray = ls_leap(LS_SUM(old_stray), LS_SUM(stray), ls_times(seconds, LS_SUM(gain)), ends);
    LsPair gain = ls_leap(LS_SUM(old_gain), LS_SUM(gain), ls_times(seconds, ls_whole_acceleration(particle)), ends);
    LS_SET_SUM(old_stray, LS_SUM(stray))
    LS_SET_SUM(old_gain, LS_SUM(gain))
    LS_SET_SUM(stray, stray)
    LS_SET_SUM(gain, gain)
    particle.strides++;
}

void ls_end_column(inout LsParticle particle, LsColumn column) {
    LS_ADD_TO_SUM(all_stray, column.weight, stray)
    LS_ADD_TO_SUM(all_gain, column.weight, gain)
    LS_ADD_TO_SUM(bad_stray, column.excess, stray)
    LS_ADD_TO_SUM(bad_gain, column.excess, gain)
    particle.column++;
    particle.strides = 0u;
}

// The first stride of every column is Euler's, with the same slope.
void ls_begin_column(inout LsParticle particle, LsPair seconds) {
    LsPair none = ls_pair(vec3(0.0));
    LS_SET_SUM(old_stray, none)
    LS_SET_SUM(old_gain, none)
    LS_SET_SUM(stray, none)
    LS_SET_SUM(gain, ls_times(seconds, LS_SUM(slope)))
    particle.strides = 1u;
}

void ls_note_slope(inout LsParticle particle) {
    LsPair none = ls_pair(vec3(0.0));
    LS_SET_SUM(slope, ls_whole_acceleration(particle))
    LS_SET_SUM(all_stray, none)
    LS_SET_SUM(all_gain, none)
    LS_SET_SUM(bad_stray, none)
    LS_SET_SUM(bad_gain, none)
}

void ls_place_at(inout LsParticle particle, LsPair seconds, LsPair stray, LsPair gain) {
    LsPair straight = ls_product(LS_PAIR(particle, base_v), seconds);
    LS_SET_PAIR(particle, P, ls_sum(LS_PAIR(particle, base_P), ls_sum(straight, stray)))
    LS_SET_PAIR(particle, v, ls_sum(LS_PAIR(particle, base_v), gain))
}

// The bits of a number that is not negative, which order as it does. A NaN counts as infinite.
uint ls_rank(float value) {
    return min(ls_raw_bits(value) & 0x7FFFFFFFu, 0x7F800000u);
}

float ls_speed(LsParticle particle) {
    return max(ls_size(particle.base_v), ls_size(particle.v));
}

// The attempt's error over what it may be. That is the tolerance times the speed, but never less
// than the rounding of the forces, nor than what would move the particle by less than P can show.
uint ls_excess(LsParticle particle) {
    float seconds = particle.h * ls_piece(particle);
    if (seconds == 0.0 || !ls_has_row(0))
        return 0u;
    float error = ls_size(particle.bad_gain) + ls_size(particle.bad_stray) / seconds;
    float speed = max(ls_speed(particle), particle.fastest * (1.0 / 1024.0));
    // No piece is short enough to cross a jump in the force within the finest tolerances.
    float tolerance = max(ls_raw_float(ls_push.tolerance), particle.depth == LS_DEEPEST ? 1e-6 : 1e-30);
    float rounding = ls_raw_float(LS_FORCE_ROUNDING + ls_opaque_zero()) * ls_size(particle.all_gain) +
                     ls_raw_float(LS_PLACE_ROUNDING + ls_opaque_zero()) * ls_size(particle.base_P) / particle.h;
    // Rounding does not grow with the piece as a real error does, and must not keep pieces short.
    float beyond = error - 0.5 * rounding;
    return beyond <= 0.0 ? 0u : ls_rank(beyond / (tolerance * speed + 0.5 * rounding));
}

bool ls_attempt_is_over(LsParticle particle) {
    return particle.column > LS_COLUMNS;
}

// An attempt that has gone astray may have any speed, which must not excuse the others.
uvec2 ls_verdict(LsParticle particle) {
    uint excess = ls_excess(particle);
    bool sound = excess <= ls_rank(1.0) && particle.h > 0.0 && ls_has_row(0);
    return uvec2(excess, ls_rank(sound ? ls_speed(particle) : 0.0));
}

#if LS_SHARES_DIVISION && LS_ONE_GROUP
shared uint ls_worst, ls_fastest;

uvec2 ls_shared_verdict(LsParticle particle) {
    uvec2 own = ls_verdict(particle);
    barrier();
    if (gl_LocalInvocationID.x == 0u)
        ls_worst = ls_fastest = 0u;
    barrier();
    atomicMax(ls_worst, own.x);
    atomicMax(ls_fastest, own.y);
    barrier();
    return uvec2(ls_worst, ls_fastest);
}
#elif LS_SHARES_DIVISION // through the status words, from one pass to the next
void ls_share_verdict(LsParticle particle) {
    uvec2 own = ~ls_verdict(particle);
    if (own.x < ls_status[LS_STATUS_WORST])
        atomicMin(ls_status[LS_STATUS_WORST], own.x);
    if (own.y < ls_status[LS_STATUS_FASTEST])
        atomicMin(ls_status[LS_STATUS_FASTEST], own.y);
}

uvec2 ls_shared_verdict(LsParticle particle) {
    return ~uvec2(ls_status[LS_STATUS_WORST], ls_status[LS_STATUS_FASTEST]);
}
#else
uvec2 ls_shared_verdict(LsParticle particle) {
    return uvec2(ls_excess(particle), 0u);
}
#endif

// Takes in the evaluation just made, and puts the particle where the next is wanted.
void ls_extrapolate(inout LsParticle particle) {
    ls_heed_kill(particle);
    if (!ls_is_unfinished(particle))
        return;
    particle.last_force = particle.force;
    LsPair piece = ls_piece_seconds(particle);
    LsColumn column = ls_column(particle.column);
    if (particle.strides == 0u)
        ls_note_slope(particle);
    else
        ls_stride(particle, ls_times(piece, column.stride));
    if (particle.strides > 2u * particle.column)
        ls_end_column(particle, column);
    LsPair stride = ls_column(particle.column).stride;
    if (particle.strides == 0u)
        ls_begin_column(particle, ls_times(piece, stride));

    bool over = ls_attempt_is_over(particle);
    LsPair share = over ? ls_pair(vec3(1.0)) : ls_times(stride, ls_pair(vec3(particle.strides)));
    ls_place_at(particle, ls_product(piece, share), over ? LS_SUM(all_stray) : LS_SUM(stray),
                over ? LS_SUM(all_gain) : LS_SUM(gain));
    ls_set_instant(particle, share.high.x);
#if LS_SHARES_DIVISION && !LS_ONE_GROUP
    if (over)
        ls_share_verdict(particle);
#endif
}

// The particle that is to blame is made NaN, so that its later steps fail at once.
void ls_give_up(inout LsParticle particle, uint worst) {
    particle.ticks = LS_TICKS;
    bool near_the_worst = ls_excess(particle) + (1u << 23) >= worst;
    if (!near_the_worst || particle.h == 0.0 || !ls_has_row(0))
        return;
    atomicMin(ls_status[LS_STATUS_INTOLERABLE], uint(particle.id));
    particle.v = vec3(ls_raw_float(0x7FC00000u | ls_opaque_zero()));
}

// Halving a piece divides its error by about 2 to this power.
const uint LS_ORDER = 2u * LS_COLUMNS - 1u;

void ls_accept(inout LsParticle particle, uint worst) {
    uint ticks = LS_TICKS >> particle.depth;
    particle.ticks += ticks;
    bool room_to_double = worst < ls_rank(0.75) - (LS_ORDER << 23);
    if (room_to_double && (particle.ticks & ticks) == 0u && particle.depth > 0u)
        particle.depth--;
}

void ls_reject(inout LsParticle particle, uint worst) {
    uint halvings = 1u + min((worst - ls_rank(1.0) >> 23) / LS_ORDER, 2u);
    particle.depth = min(particle.depth + halvings, LS_DEEPEST);
    LS_SET_PAIR(particle, P, LS_PAIR(particle, base_P))
    LS_SET_PAIR(particle, v, LS_PAIR(particle, base_v))
}

// Leaves in the `passed` slots the start and the length of a piece that has just been crossed.
void ls_judge_attempt(inout LsParticle particle) {
    particle.passed_instant = 2.0;
    if (!ls_is_unfinished(particle) || !ls_attempt_is_over(particle))
        return;
    uvec2 verdict = ls_shared_verdict(particle);
    bool fails = verdict.x > ls_rank(1.0);
    if ((fails && particle.depth == LS_DEEPEST) || ++particle.attempts == LS_MOST_ATTEMPTS) {
        ls_give_up(particle, verdict.x);
        return;
    }
    particle.fastest = ls_raw_float(verdict.y);
    if (fails) {
        ls_reject(particle, verdict.x);
    } else {
        ls_set_instant(particle, 0.0);
        particle.passed_instant = particle.instant;
        particle.passed_P = particle.base_P;
        particle.passed_seconds = particle.h * ls_piece(particle);
        ls_accept(particle, verdict.x);
    }
    ls_begin_attempt(particle);
}

// However many turns the loop took after this particle had finished.
void ls_end_division(inout LsParticle particle) {
    particle.force = particle.last_force;
}

// The host asks after each attempt, or after each dispatch if that takes many turns.
void ls_report_division(LsParticle particle, bool at_any_turn) {
    if (ls_has_row(0) && ls_is_unfinished(particle) && (at_any_turn || particle.strides == 0u))
        ls_report_unfinished();
}
