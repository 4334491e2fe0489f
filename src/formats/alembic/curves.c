#include "formats/alembic/curves.h"

#include "formats/alembic/alembic.h"

#include <math.h>

/* The three numbers of STRUCTURE_BASIS are a degree, 1 if periodic, and a basis. */
enum {
    DEGREE_CUBIC,
    DEGREE_LINEAR,
    DEGREE_OF_EACH,
};

enum {
    BASIS_NONE,
    BASIS_BEZIER,
    BASIS_B_SPLINE,
    BASIS_CATMULL_ROM,
    BASIS_HERMITE,
    BASIS_POWER,
    BASIS_COUNT,
};

typedef struct Cubic {
    unsigned step;        /* control points from one span to the next; 0 for a B-spline */
    double weights[4][4]; /* of each of a span's control points, as multiples of 1, u, u² and u³ */
} Cubic;

static const Cubic CUBICS[BASIS_COUNT] = {
    [BASIS_BEZIER] = {3, {{1, -3, 3, -1}, {0, 3, -6, 3}, {0, 0, 3, -3}, {0, 0, 0, 1}}},
    [BASIS_CATMULL_ROM] =
        {1, {{0, -.5, 1, -.5}, {1, 0, -2.5, 1.5}, {0, .5, 2, -1.5}, {0, 0, -.5, .5}}},
    [BASIS_HERMITE] = {2, {{1, 0, -3, 2}, {0, 1, -2, 1}, {0, 0, 3, -2}, {0, 0, -1, 1}}},
    [BASIS_POWER] = {4, {{0, 0, 0, 1}, {0, 0, 1, 0}, {0, 1, 0, 0}, {1, 0, 0, 0}}},
};

/* What the curves of one object share. */
typedef struct CurveSet {
    const Numbers *counts, *orders;
    const Numbers *knots; /* null unless every curve has all of its own */
    const Blend *weights; /* null unless every control point has one */
    unsigned degree, basis;
    bool periodic;
} CurveSet;

/* A B-spline unless it has a `cubic`. One of order 2 joins its control points with lines. */
typedef struct Curve {
    const CurveSet *set;
    uint32_t number, first, count;
    unsigned order;
    const Cubic *cubic;
    const Numbers *knots; /* null if they are evenly spaced */
    size_t first_knot;
    uint32_t spans;
    bool wraps;     /* its last spans use its first control points */
    bool overhangs; /* its spans begin a control point early, and its ends repeat */
} Curve;

/* 0 for one that is out of range. */
static unsigned stated_order(const CurveSet *set, size_t curve) {
    if (set->degree != DEGREE_OF_EACH || curve >= set->orders->count)
        return set->degree == DEGREE_LINEAR ? 2 : 4;
    double order = numbers_at(set->orders, curve);
    return order >= 1 && order <= ALEMBIC_MAX_ORDER ? (unsigned)fmax(order, 2) : 0;
}

static Status describe_set(const Numbers structure[STRUCTURE_COUNT], const Blend *weights,
                           CurveSet *set, Error *error) {
    const Numbers *basis = &structure[STRUCTURE_BASIS];
    if (basis->count < 3 || basis->type != NUMBER_UINT8 || numbers_at(basis, 0) > DEGREE_OF_EACH ||
        numbers_at(basis, 2) >= BASIS_COUNT)
        return ogawa_damaged(error, "its curves are of an unknown type");
    *set =
        (CurveSet){&structure[STRUCTURE_COUNTS], &structure[STRUCTURE_ORDERS],
                   .degree = (unsigned)numbers_at(basis, 0),
                   .basis = (unsigned)numbers_at(basis, 2), .periodic = numbers_at(basis, 1) > 0};
    uint64_t controls = 0, orders = 0;
    for (size_t i = 0; i < set->counts->count; i++) {
        if (stated_order(set, i) == 0)
            return error_set(error, STATUS_INVALID,
                             "curve %zu: its order is not from 2 to %d; export it as a polyline", i,
                             ALEMBIC_MAX_ORDER);
        controls += (uint64_t)numbers_at(set->counts, i);
        orders += stated_order(set, i);
    }
    bool knotted = structure[STRUCTURE_KNOTS].count == controls + orders;
    set->knots = knotted && set->degree != DEGREE_LINEAR ? &structure[STRUCTURE_KNOTS] : NULL;
    set->weights = weights->before.count == controls ? weights : NULL;
    return STATUS_OK;
}

/* False if the count of control points does not suit the basis. */
static bool plan_cubic(Curve *curve, const Cubic *cubic) {
    const CurveSet *set = curve->set;
    /* Blender calls its Catmull-Rom curves linear, and they reach their first and last points. */
    curve->overhangs = set->basis == BASIS_CATMULL_ROM && set->degree == DEGREE_LINEAR;
    curve->wraps = set->periodic && curve->count % cubic->step == 0;
    if (curve->overhangs || curve->wraps)
        curve->spans = curve->count / cubic->step - !curve->wraps;
    else if (curve->count >= 4 && (curve->count - 4) % cubic->step == 0)
        curve->spans = (curve->count - 4) / cubic->step + 1;
    else
        return false;
    curve->cubic = cubic;
    curve->order = 4;
    return true;
}

static void plan_curve(Curve *curve) {
    const CurveSet *set = curve->set;
    bool cubic = set->basis == BASIS_CATMULL_ROM || curve->order == 4;
    if (CUBICS[set->basis].step > 0 && cubic) {
        if (plan_cubic(curve, &CUBICS[set->basis]))
            return;
        curve->order = 2;
    } else if (set->knots && curve->count >= curve->order) {
        curve->knots = set->knots;
    } else if (!set->periodic && curve->count < curve->order) {
        curve->order = 2;
    }
    curve->wraps = set->periodic && !curve->knots;
    curve->spans = curve->wraps ? curve->count : curve->count + 1 - curve->order;
}

static double knot(const Curve *curve, size_t index) {
    if (curve->knots)
        return numbers_at(curve->knots, curve->first_knot + index);
    /* Blender leaves out the knots of its NURBS. Those of its paths reach both ends. */
    bool pinned = curve->set->degree == DEGREE_OF_EACH && !curve->wraps && !curve->cubic;
    return (double)(pinned ? size_min(size_max(index, curve->order - 1), curve->count) : index);
}

static bool has_length(const Curve *curve, uint32_t span) {
    return knot(curve, span + curve->order - 1) < knot(curve, span + curve->order);
}

static bool has_sound_knots(const Curve *curve) {
    for (size_t i = 1; i < curve->count + curve->order; i++)
        if (!isfinite(knot(curve, i) - knot(curve, i - 1)) || knot(curve, i) < knot(curve, i - 1))
            return false;
    return knot(curve, curve->order - 1) < knot(curve, curve->count);
}

/* By the recurrence of Cox and de Boor, raising the order by one at a time. */
static void weigh_b_spline(const Curve *curve, uint32_t span, double along, double *weights) {
    size_t left = span + curve->order - 1;
    double at = knot(curve, left) + along * (knot(curve, left + 1) - knot(curve, left));
    weights[0] = 1;
    for (unsigned order = 1; order < curve->order; order++) {
        weights[order] = 0;
        for (unsigned i = order; i-- > 0;) {
            double low = knot(curve, left + 1 + i - order), high = knot(curve, left + 1 + i);
            double rise = (at - low) / (high - low);
            weights[i + 1] += weights[i] * rise;
            weights[i] *= 1 - rise;
        }
    }
}

static void weigh_cubic(const Cubic *cubic, double along, double *weights) {
    for (int i = 0; i < 4; i++) {
        const double *terms = cubic->weights[i];
        weights[i] = terms[0] + along * (terms[1] + along * (terms[2] + along * terms[3]));
    }
}

static uint32_t control_of(const Curve *curve, uint32_t span, unsigned place) {
    uint32_t index = span * (curve->cubic ? curve->cubic->step : 1) + place;
    if (curve->wraps)
        return curve->first + (index + curve->count - curve->overhangs) % curve->count;
    if (curve->overhangs)
        index = (uint32_t)size_min(size_max(index, 1), curve->count) - 1;
    return curve->first + index;
}

static void make_rational(const Blend *weights, CurveTerm *terms, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        terms[i].weight *= blend_at(weights, terms[i].control);
        sum += terms[i].weight;
    }
    for (size_t i = 0; i < count; i++)
        terms[i].weight /= sum;
}

static Status add_vertex(const Curve *curve, uint32_t span, double along, Polylines *lines,
                         Error *error) {
    if (!memory_reserve(&lines->vertices, &lines->capacity, lines->count + 1,
                        sizeof(CurveVertex)) ||
        !memory_reserve(&lines->terms, &lines->term_capacity, lines->term_count + curve->order,
                        sizeof(CurveTerm)))
        return error_memory(error);
    double weights[ALEMBIC_MAX_ORDER] = {0};
    if (curve->cubic)
        weigh_cubic(curve->cubic, along, weights);
    else
        weigh_b_spline(curve, span, along, weights);
    CurveTerm *terms = lines->terms + lines->term_count;
    uint32_t count = 0, end = span + 1 < curve->spans + !curve->wraps ? span + 1 : 0;
    for (unsigned i = 0; i < curve->order; i++)
        if (weights[i] != 0)
            terms[count++] = (CurveTerm){control_of(curve, span, i), weights[i]};
    if (curve->set->weights && curve->order > 2)
        make_rational(curve->set->weights, terms, count);
    lines->vertices[lines->count] = (CurveVertex){lines->term_count,
                                                  count,
                                                  curve->number,
                                                  (uint32_t)lines->count + 1,
                                                  {lines->end_count + span, lines->end_count + end},
                                                  along};
    lines->count++;
    lines->term_count += count;
    return STATUS_OK;
}

static Status add_curve(Curve curve, uint64_t room, Polylines *lines, Error *error) {
    size_t first = lines->count;
    bool closed = curve.set->periodic && curve.count > 1;
    if (curve.count == 1)
        curve.order = 1;
    else
        plan_curve(&curve);
    if (curve.knots && !has_sound_knots(&curve))
        return ogawa_damaged(error, "a curve's knots are out of order");
    unsigned steps = curve.order > 2 ? CURVE_LINES_PER_SPAN : 1;
    uint32_t last = 0;
    for (uint32_t span = 0; span < curve.spans && lines->count <= room; span++) {
        for (unsigned step = 0; step < steps && has_length(&curve, span); step++) {
            TRY(add_vertex(&curve, span, (double)step / steps, lines, error));
            last = span;
        }
    }
    if (!closed)
        TRY(add_vertex(&curve, last, 1, lines, error));
    if (lines->count > first)
        lines->vertices[lines->count - 1].next = closed ? (uint32_t)first : CURVE_END;
    lines->end_count += curve.spans + !curve.wraps;
    return STATUS_OK;
}

Status curves_evaluate(const Numbers structure[STRUCTURE_COUNT], const Blend *weights,
                       uint64_t room, Polylines *lines, Error *error) {
    if (structure[STRUCTURE_COUNTS].count == 0)
        return STATUS_OK;
    CurveSet set;
    TRY(describe_set(structure, weights, &set, error));
    Curve curve = {&set};
    for (; curve.number < set.counts->count && lines->count <= room; curve.number++) {
        curve.count = (uint32_t)numbers_at(set.counts, curve.number);
        curve.order = stated_order(&set, curve.number);
        if (curve.count > 0)
            TRY(add_curve(curve, room, lines, error));
        curve.first += curve.count;
        curve.first_knot += curve.count + curve.order;
    }
    return STATUS_OK;
}

void curves_free(Polylines *lines) {
    memory_free(lines->vertices);
    memory_free(lines->terms);
    *lines = (Polylines){0};
}
