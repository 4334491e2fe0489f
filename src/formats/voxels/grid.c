/* What both layouts of a volume share: the checks, the values that a use wants, and the header. */
#include "base/memory.h"
#include "base/stop.h"
#include "base/triple.h"
#include "formats/voxels/parts.h"

static bool draws_points(const GridPacker *packer) {
    return packer->request->use == VOXELS_DENSITY;
}

/* False if a number that is needed is not finite. */
static bool settle_value(const GridPacker *packer, float value[4], bool active) {
    const GridFacts *facts = &packer->facts;
    bool finite = true, counts = active || packer->request->use == VOXELS_TEXTURE ||
                                 (draws_points(packer) && facts->level_set);
    for (unsigned i = 0; i < 4; i++) {
        value[i] = counts && i < facts->channels ? value[i] : (float)(i == 3 && active);
        finite &= isfinite(value[i]) != 0;
    }
    if (draws_points(packer))
        value[0] = facts->level_set ? (float)(value[0] < 0) : fmaxf(value[0], 0);
    return finite;
}

static Status check_channels(const GridPacker *packer) {
    unsigned channels = packer->facts.channels;
    if (packer->request->use == VOXELS_FLOW && channels != 3)
        return error_set(packer->error, STATUS_INVALID,
                         "a voxel has %u number%s, and a vector needs 3; save the shape (nx, ny, "
                         "nz, 3)",
                         channels, text_plural(channels));
    if (draws_points(packer) && channels != 1)
        return error_set(
            packer->error, STATUS_INVALID,
            "a voxel has %u numbers, and a density is one; save the shape (nx, ny, nz)", channels);
    return STATUS_OK;
}

static Status place_corner(GridPacker *packer) {
    const GridFacts *facts = &packer->facts;
    uint64_t nodes = 1;
    for (int axis = 0; axis < 3; axis++) {
        int32_t first = facts->first_stored[axis], last = facts->last_stored[axis];
        if (first < -VOXELS_MAX_INDEX || last >= VOXELS_MAX_INDEX)
            return error_set(packer->error, STATUS_INVALID,
                             "it has voxels further than the limit of %d from voxel 0",
                             VOXELS_MAX_INDEX);
        packer->corner[axis] = first & -NODE_SIDE;
        packer->nodes[axis] = (uint32_t)(last + NODE_SIDE - packer->corner[axis]) / NODE_SIDE;
        nodes *= packer->nodes[axis];
    }
    if (nodes > VOXELS_MAX_NODES)
        return error_set(packer->error, STATUS_INVALID,
                         "its voxels are spread over more than the limit, a cube of 32768 or a box "
                         "of that volume");
    return STATUS_OK;
}

static void find_map(const GridPacker *packer, int row, double numbers[4]) {
    const GridFacts *facts = &packer->facts;
    if (draws_points(packer)) {
        numbers[3] = facts->origin[row];
        for (int axis = 0; axis < 3; axis++) {
            numbers[axis] = facts->axes[axis][row];
            numbers[3] += numbers[axis] * packer->corner[axis];
        }
        return;
    }
    triple_cross(facts->axes[(row + 1) % 3], facts->axes[(row + 2) % 3], numbers);
    double volume = triple_dot(numbers, facts->axes[row]);
    for (int i = 0; i < 3; i++)
        numbers[i] /= volume;
    numbers[3] = -triple_dot(numbers, facts->origin) - packer->corner[row];
}

static Status write_header(GridPacker *packer) {
    const GridFacts *facts = &packer->facts;
    uint32_t place,
        flags = facts->boxed * LS_VOXELS_BOXED | (facts->channels == 1) * LS_VOXELS_SCALAR;
    TRY(words_add(&packer->words, 4 * LS_VOXELS_DATA, &place, packer->error));
    uint32_t *header = words_at(&packer->words, place);
    for (unsigned axis = 0; axis < 3; axis++) {
        double map[4];
        find_map(packer, (int)axis, map);
        for (unsigned i = 0; i < 4; i++) {
            if (!(fabs(map[i]) <= FLT_MAX))
                return error_set(packer->error, STATUS_INVALID,
                                 "its voxels have no size, or one that a float cannot hold");
            header[4 * (LS_VOXELS_MAP + axis) + i] = word_of_float((float)map[i]);
        }
        for (unsigned i = 0; i < 3; i++) {
            header[4 * (LS_VOXELS_SHIFTS + axis) + i] =
                word_of_float((float)facts->shifts[axis][i]);
            flags |= facts->shifts[axis][i] != 0 ? LS_VOXELS_SHIFTED : 0;
        }
        header[4 * LS_VOXELS_ROOT + axis] = packer->nodes[axis];
        header[4 * LS_VOXELS_LOW + axis] = (uint32_t)(facts->first[axis] - packer->corner[axis]);
        header[4 * LS_VOXELS_SIZE + axis] =
            (uint32_t)size_max((uint64_t)(facts->last[axis] + 1 - facts->first[axis]), 1);
    }
    header[4 * LS_VOXELS_ROOT + 3] = flags;
    return STATUS_OK;
}

static Status start(GridPacker *packer) {
    GridFacts *facts = &packer->facts;
    TRY(check_channels(packer));
    TRY(words_reserve(&packer->words, facts->leaves * LEAF_VOXELS * (facts->channels == 1 ? 1 : 4),
                      packer->error));
    for (int i = 0; i < 4 && packer->request->z_up; i++)
        triple_turn_upright(i < 3 ? facts->axes[i] : facts->origin);
    if (!settle_value(packer, facts->background, false))
        return error_set(packer->error, STATUS_INVALID, "its background is not a finite number");
    TRY(place_corner(packer));
    TRY(write_header(packer));
    return draws_points(packer) ? STATUS_OK : tree_begin(packer);
}

static bool begin(GridSink *sink, const GridFacts *facts) {
    GridPacker *packer = (GridPacker *)sink;
    packer->facts = *facts;
    return start(packer) == STATUS_OK;
}

static Status take_block(GridPacker *packer, GridBlock *block) {
    if (stop_signal())
        return stop_error(packer->error);
    for (int i = 0; i < (block->is_tile ? 1 : LEAF_VOXELS); i++)
        if (!settle_value(packer, block->values[i], block->active[i]))
            return error_set(
                packer->error, STATUS_INVALID, "voxel (%d, %d, %d) is not a finite number",
                block->corner[0] + i % LEAF_SIDE, block->corner[1] + i / LEAF_SIDE % LEAF_SIDE,
                block->corner[2] + i / LEAF_SIDE / LEAF_SIDE);
    for (int axis = 0; axis < 3; axis++) {
        if (block->corner[axis] % block->side != 0)
            return error_set(packer->error, STATUS_INVALID, "its tree is damaged");
        block->corner[axis] -= packer->corner[axis];
    }
    return draws_points(packer) ? cells_add(packer, block) : tree_add(packer, block);
}

static bool add(GridSink *sink, GridBlock *block) {
    return take_block((GridPacker *)sink, block) == STATUS_OK;
}

GridPacker grid_packer(const VoxelRequest *request, Error *error) {
    return (GridPacker){{begin, add}, request, error};
}

void grid_find_bounds(const GridFacts *facts, double low[3], double high[3]) {
    for (int i = 0; i < 3; i++) {
        low[i] = high[i] = facts->origin[i];
        for (int axis = 0; axis < 3; axis++) {
            double from = facts->axes[axis][i] * (facts->first[axis] - 0.5);
            double to = facts->axes[axis][i] * (facts->last[axis] + 0.5);
            low[i] += fmin(from, to);
            high[i] += fmax(from, to);
        }
    }
}

Status grid_finish(GridPacker *packer, Voxels *voxels) {
    VoxelFacts *facts = &voxels->facts;
    facts->empty = packer->facts.last[0] < packer->facts.first[0];
    if (draws_points(packer))
        TRY(cells_finish(packer, &facts->empty));
    grid_find_bounds(&packer->facts, facts->low, facts->high);
    voxels->words = words_at(&packer->words, 0);
    facts->vectors = packer->words.length / 16;
    facts->shifted = voxels->words[4 * LS_VOXELS_ROOT + 3] & LS_VOXELS_SHIFTED;
    packer->words = (Text){0};
    return STATUS_OK;
}

void grid_packer_free(GridPacker *packer) {
    text_free(&packer->words);
    text_free(&packer->cells);
    text_free(&packer->weights);
}
