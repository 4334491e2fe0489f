/* The layout of a volume that points are drawn from. */
#include "formats/voxels/parts.h"

static Status add_leaf(GridPacker *packer, const GridBlock *block, double *weight) {
    double weights[LEAF_VOXELS];
    uint32_t shares[LEAF_VOXELS], place;
    for (int i = 0; i < LEAF_VOXELS; i++)
        weights[i] = block->values[i][0];
    *weight = words_share_out(weights, LEAF_VOXELS, shares, 1);
    if (*weight == 0)
        return STATUS_OK;
    TRY(words_add(&packer->words, LEAF_VOXELS, &place, packer->error));
    memcpy(words_at(&packer->words, place), shares, sizeof shares);
    packer->leaves++;
    return STATUS_OK;
}

Status cells_add(GridPacker *packer, const GridBlock *block) {
    double side = block->side, weight = block->values[0][0] * side * side * side;
    if (!block->is_tile)
        TRY(add_leaf(packer, block, &weight));
    if (weight == 0)
        return STATUS_OK;
    uint32_t cell[4] = {0}, power = (uint32_t)__builtin_ctz((unsigned)block->side);
    memcpy(cell, block->corner, sizeof block->corner);
    cell[0] |= power & LS_CELL_SIDE;
    cell[1] |= power >> 3;
    text_append_bytes(&packer->cells, cell, sizeof cell);
    text_append_bytes(&packer->weights, &weight, sizeof weight);
    TRY(text_check(&packer->cells, packer->error));
    return text_check(&packer->weights, packer->error);
}

Status cells_finish(GridPacker *packer, bool *empty) {
    size_t count = packer->weights.length / sizeof(double);
    uint32_t place;
    TRY(words_add(&packer->words, 4 * count, &place, packer->error));
    uint32_t *counts = words_at(&packer->words, 4 * LS_VOXELS_ROOT);
    counts[0] = (uint32_t)count;
    counts[1] = packer->leaves;
    *empty = count == 0;
    if (count == 0)
        return STATUS_OK;
    uint32_t *cells = words_at(&packer->words, place);
    memcpy(cells, packer->cells.bytes, packer->cells.length);
    words_share_out((const void *)packer->weights.bytes, count, cells + 3, 4);
    return STATUS_OK;
}
