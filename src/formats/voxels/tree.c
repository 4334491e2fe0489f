/* The layout of a volume that is sampled. */
#include "formats/voxels/parts.h"

enum {
    NODE_LINKS = 16 * 16 * 16
};

static Status add_values(GridPacker *packer, const float *values, size_t count, uint32_t *link) {
    size_t channels = packer->facts.channels == 1 ? 1 : 4;
    uint32_t place;
    TRY(words_add(&packer->words, count * channels, &place, packer->error));
    uint32_t *words = words_at(&packer->words, place);
    for (size_t i = 0; i < count; i++)
        for (size_t channel = 0; channel < channels; channel++)
            *words++ = word_of_float(values[4 * i + channel]);
    *link = 2 * place + (count > 1 ? LS_LINK_VARIES : 0);
    return STATUS_OK;
}

/* Whose links all lead to one leaf. */
static Status add_node(GridPacker *packer, uint32_t leaf, uint32_t count, uint32_t *link) {
    uint32_t place;
    TRY(words_add(&packer->words, count, &place, packer->error));
    for (uint32_t i = 0; i < count; i++)
        *words_at(&packer->words, place + i) = leaf;
    *link = 2 * place + (count > 1 ? LS_LINK_VARIES : 0);
    return STATUS_OK;
}

static uint32_t *root_entry(const GridPacker *packer, uint32_t x, uint32_t y, uint32_t z) {
    const uint32_t *nodes = packer->nodes;
    return words_at(&packer->words,
                    4 * LS_VOXELS_DATA + x + (nodes[0] + 1) * (y + (nodes[1] + 1) * z));
}

Status tree_begin(GridPacker *packer) {
    const uint32_t *nodes = packer->nodes;
    uint32_t count = (nodes[0] + 1) * (nodes[1] + 1) * (nodes[2] + 1), root, node;
    TRY(words_add(&packer->words, count, &root, packer->error));
    TRY(add_values(packer, packer->facts.background, 1, &packer->outside));
    TRY(add_node(packer, packer->outside, 1, &node));
    for (uint32_t i = 0; i < count; i++)
        *words_at(&packer->words, root + i) = node;
    return STATUS_OK;
}

static Status link_leaf(GridPacker *packer, const uint32_t corner[3], uint32_t leaf) {
    uint32_t x = corner[0] / NODE_SIDE, y = corner[1] / NODE_SIDE, z = corner[2] / NODE_SIDE;
    uint32_t node = *root_entry(packer, x, y, z), place = 0;
    if (!(node & LS_LINK_VARIES))
        TRY(add_node(packer, packer->outside, NODE_LINKS, &node));
    *root_entry(packer, x, y, z) = node;
    for (int axis = 2; axis >= 0; axis--)
        place = 16 * place + corner[axis] % NODE_SIDE / LEAF_SIDE;
    *words_at(&packer->words, node / 2 + place) = leaf;
    return STATUS_OK;
}

static Status link_nodes(GridPacker *packer, const uint32_t corner[3], uint32_t side,
                         uint32_t leaf) {
    uint32_t node;
    TRY(add_node(packer, leaf, 1, &node));
    for (uint32_t z = corner[2]; z < corner[2] + side; z += NODE_SIDE)
        for (uint32_t y = corner[1]; y < corner[1] + side; y += NODE_SIDE)
            for (uint32_t x = corner[0]; x < corner[0] + side; x += NODE_SIDE)
                *root_entry(packer, x / NODE_SIDE, y / NODE_SIDE, z / NODE_SIDE) = node;
    return STATUS_OK;
}

static bool is_same(const float a[4], const float b[4]) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
}

Status tree_add(GridPacker *packer, const GridBlock *block) {
    bool varies = false;
    for (int i = 1; i < LEAF_VOXELS && !block->is_tile && !varies; i++)
        varies = !is_same(block->values[i], block->values[0]);
    if (!varies && is_same(block->values[0], packer->facts.background))
        return STATUS_OK;
    uint32_t corner[3], leaf;
    memcpy(corner, block->corner, sizeof corner);
    TRY(add_values(packer, (const float *)block->values, varies ? LEAF_VOXELS : 1, &leaf));
    return block->side == LEAF_SIDE ? link_leaf(packer, corner, leaf)
                                    : link_nodes(packer, corner, (uint32_t)block->side, leaf);
}
