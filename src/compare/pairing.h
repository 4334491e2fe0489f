/* Which row of one frame is which row of another: by id if both have ids, else by row. */
#pragma once

#include "frame/frame.h"

/* B is the reference, whose magnitude a relative tolerance scales. */
typedef enum Side {
    SIDE_A,
    SIDE_B,
    SIDE_COUNT,
} Side;

typedef struct RowPair {
    int64_t key; /* the id, or the row */
    bool present[SIDE_COUNT];
    uint64_t rows[SIDE_COUNT];
} RowPair;

typedef struct Pairing {
    bool by_id;
    const int32_t *ids[SIDE_COUNT];
    uint64_t *order[SIDE_COUNT]; /* rows in order of id; null if they already are */
    uint64_t counts[SIDE_COUNT], taken[SIDE_COUNT];
} Pairing;

/* The frames outlive the pairing, which needs pairing_free even after a failure. */
Status pairing_begin(Pairing *pairing, const Frame *a, const Frame *b, Error *error);

/* Gives pairs in ascending order of key, and false at the end. Rows that share an id pair up in
 * row order, and any left over are on one side only. */
bool pairing_next(Pairing *pairing, RowPair *pair);

void pairing_free(Pairing *pairing);
