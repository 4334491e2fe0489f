/* Curves as polylines. Each vertex is a weighted sum of control points, so that the same sums serve
 * for positions and for attributes. */
#pragma once

#include "formats/alembic/schemas.h"

enum {
    CURVE_LINES_PER_SPAN = 12
};

#define CURVE_END UINT32_MAX

typedef struct CurveTerm {
    uint32_t control;
    double weight;
} CurveTerm;

typedef struct CurveVertex {
    size_t first_term;
    uint32_t term_count;
    uint32_t curve;
    uint32_t next;    /* the vertex that a line leads to, or CURVE_END */
    uint32_t ends[2]; /* of its span, as SCOPE_VARYING numbers them */
    double along;     /* its span, from 0 to 1 */
} CurveVertex;

/* Start from {0}. */
typedef struct Polylines {
    CurveVertex *vertices;
    size_t count, capacity;
    CurveTerm *terms;
    size_t term_count, term_capacity;
    uint32_t end_count;
} Polylines;

/* `structure` is a sample of each of the Geometry's, whose counts are known to be sound.
 * Stops once there are more than `room` vertices. */
Status curves_evaluate(const Numbers structure[STRUCTURE_COUNT], const Blend *weights,
                       uint64_t room, Polylines *lines, Error *error);
void curves_free(Polylines *lines);
