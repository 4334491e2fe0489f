#include "compare/pairing.h"

#include "base/memory.h"

#include <stdlib.h>

static bool ascends(const int32_t *ids, uint64_t count) {
    for (uint64_t row = 1; row < count; row++)
        if (ids[row] < ids[row - 1])
            return false;
    return true;
}

static int compare_rows(const void *left, const void *right, void *context) {
    const int32_t *ids = context;
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    if (ids[a] != ids[b])
        return ids[a] < ids[b] ? -1 : 1;
    return (a > b) - (a < b);
}

static Status sort_rows(int32_t *ids, uint64_t count, uint64_t **order, Error *error) {
    if (!ids || ascends(ids, count))
        return STATUS_OK;
    *order = memory_allocate(count, sizeof(uint64_t));
    if (!*order)
        return error_memory(error);
    for (uint64_t row = 0; row < count; row++)
        (*order)[row] = row;
    qsort_r(*order, count, sizeof(uint64_t), compare_rows, ids);
    return STATUS_OK;
}

Status pairing_begin(Pairing *pairing, const Frame *a, const Frame *b, Error *error) {
    int32_t *ids[SIDE_COUNT] = {frame_column(a, "id", ATTRIBUTE_INT),
                                frame_column(b, "id", ATTRIBUTE_INT)};
    *pairing = (Pairing){.by_id = ids[SIDE_A] && ids[SIDE_B],
                         .ids = {ids[SIDE_A], ids[SIDE_B]},
                         .counts = {a->source.info.count, b->source.info.count}};
    for (Side side = SIDE_A; pairing->by_id && side < SIDE_COUNT; side++)
        TRY(sort_rows(ids[side], pairing->counts[side], &pairing->order[side], error));
    return STATUS_OK;
}

/* The key of the next row on one side, or INT64_MAX past its end. */
static int64_t peek(const Pairing *pairing, Side side, uint64_t *row) {
    uint64_t place = pairing->taken[side];
    *row = place;
    if (place == pairing->counts[side])
        return INT64_MAX;
    if (pairing->order[side])
        *row = pairing->order[side][place];
    return pairing->by_id ? pairing->ids[side][*row] : (int64_t)*row;
}

bool pairing_next(Pairing *pairing, RowPair *pair) {
    int64_t keys[SIDE_COUNT] = {peek(pairing, SIDE_A, &pair->rows[SIDE_A]),
                                peek(pairing, SIDE_B, &pair->rows[SIDE_B])};
    pair->key = keys[SIDE_A] < keys[SIDE_B] ? keys[SIDE_A] : keys[SIDE_B];
    if (pair->key == INT64_MAX)
        return false;
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        pair->present[side] = keys[side] == pair->key;
        pairing->taken[side] += pair->present[side];
    }
    return true;
}

void pairing_free(Pairing *pairing) {
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        memory_free(pairing->order[side]);
    *pairing = (Pairing){0};
}
