/* How two frames in memory differ. */
#pragma once

#include "compare/pairing.h"
#include "frame/tolerance.h"

typedef struct WorstParticle {
    int32_t frame;
    int64_t key; /* its id, or its row */
    double error;
    double values[SIDE_COUNT][4];
} WorstParticle;

typedef struct AttributeDifference {
    char name[FRAME_NAME_CAPACITY];
    bool present[SIDE_COUNT];
    AttributeType types[SIDE_COUNT];
    bool incomparable;   /* on one side only, or of types that do not match */
    uint64_t differing;  /* particles outside the tolerance */
    uint64_t not_finite; /* of those, the ones whose error is NaN or infinite */
    uint64_t components; /* with a finite error; the next two are over these */
    double largest, sum_of_squares;
    WorstParticle worst; /* of the differing; an error that is not finite counts as infinite */
} AttributeDifference;

enum {
    DIFFERENCE_MAX_ATTRIBUTES = SIDE_COUNT * FRAME_MAX_ATTRIBUTES,
    DIFFERENCE_EXAMPLES = 5,
};

/* Particles that are on one side only. */
typedef struct Unmatched {
    uint64_t count;
    int64_t keys[DIFFERENCE_EXAMPLES]; /* the first few */
} Unmatched;

/* Of one pair of frames, or the sum of many. */
typedef struct Difference {
    bool by_row;
    uint64_t counts[SIDE_COUNT];
    uint64_t matched;   /* particles on both sides */
    uint64_t differing; /* of those, the ones with any attribute outside the tolerance */
    Unmatched only[SIDE_COUNT];
    size_t attribute_count;
    AttributeDifference attributes[DIFFERENCE_MAX_ATTRIBUTES];
} Difference;

typedef struct DifferenceOptions {
    const Frame *frames[SIDE_COUNT];
    int32_t number; /* of the frame, for WorstParticle */
    Tolerance tolerance;
    /* Null, or for each side a flag a row, set where the particle differs or has no partner. */
    bool *marks[SIDE_COUNT];
} DifferenceOptions;

Status difference_measure(const DifferenceOptions *options, Difference *difference, Error *error);

/* Clears `difference`, then fills in what needs no values: the counts, and which attributes the
 * sides have. A's come first, in their order. */
void difference_begin(Difference *difference, const FrameInfo *a, const FrameInfo *b);

/* `total` starts zeroed. */
void difference_add(Difference *total, const Difference *part);

bool difference_found(const Difference *difference);

static inline const char *difference_key_name(const Difference *difference) {
    return difference->by_row ? "row" : "id";
}

static inline bool difference_in_attribute(const AttributeDifference *attribute) {
    return attribute->incomparable || attribute->differing > 0;
}

/* The type in which a comparable attribute's values are compared. */
AttributeType difference_type(const AttributeDifference *attribute);

/* The root mean square error of a component. */
double difference_rms(const AttributeDifference *attribute);
