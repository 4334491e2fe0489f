#include "sim/packer.h"

#include "base/tuning.h"

#include <assert.h>

static_assert((int)FRAME_MAX_ATTRIBUTES <= (int)PACK_MOST_FIELDS, "too many attributes to pack");

enum {
    FEWEST_PACKED_ROWS = 262144,
    INFINITY_BITS = 0x7F800000,
};

bool packer_is_worthwhile(const Engine *engine) {
    bool gpu = gpu_info(engine->gpu)->kind != GPU_CPU;
    return tuning_get("pack_rows", gpu && engine->plan.peak_rows >= FEWEST_PACKED_ROWS);
}

static uint32_t code_of(FieldEncoder *encode, uint32_t bits) {
    union {
        uint32_t bits;
        float real;
    } value = {bits};
    const float row[4] = {value.real, value.real, value.real, value.real};
    char codes[4];
    encode(row, 1, codes, sizeof codes);
    return (unsigned char)codes[0];
}

/* The format's own encoder is searched for the floats at which its byte rises. */
static void tabulate(FieldEncoder *encode, uint32_t codes[PACK_CODES]) {
    codes[0] = code_of(encode, INT32_MAX);
    for (uint32_t code = 1, below = 0; code < PACK_CODES; code++) {
        uint32_t reached = INFINITY_BITS + 1;
        while (reached - below > 1) {
            uint32_t middle = below + (reached - below) / 2;
            *(code_of(encode, middle) >= code ? &reached : &below) = middle;
        }
        codes[code] = reached;
    }
}

Status packer_init(FramePacker *packer, const Engine *engine, const RowLayout *rows,
                   const Column *const *columns, Error *error) {
    packer->codes = memory_resize(NULL, rows->count, sizeof *packer->codes);
    if (!packer->codes)
        return error_memory(error);
    packer->packing =
        (Packing){rows->count, .first_number = engine->shard, .number_step = engine->shard_count};
    for (size_t i = 0; i < rows->count; i++) {
        assert(rows->fields[i].attribute == i && !rows->big_endian);
        if (columns[i]) {
            packer->columns[i] = (ParallelColumn){columns[i]->offset, columns[i]->components};
            packer->packing.fields[i].column = &packer->columns[i];
        }
        if (rows->fields[i].encode) {
            tabulate(rows->fields[i].encode, packer->codes[i]);
            packer->packing.fields[i].codes = packer->codes[i];
        }
    }
    return STATUS_OK;
}

void packer_release(FramePacker *packer) {
    memory_free(packer->codes);
}

Status packer_pack(const FramePacker *packer, const Engine *engine, const GpuBuffer *result,
                   Error *error) {
    const ParallelTable table = {engine->buffers.lists[RESOURCE_STATE].items, engine->state.rows,
                                 engine->buffers.capacity};
    return parallel_pack(engine->parallel, &table, &packer->packing, result, error);
}

Status packer_fold(void *fold, const void *bytes, size_t size, Error *error) {
    (void)error;
    DigestFold *digest = fold;
    size_t blocks = size_min(digest->blocks_left, size / sizeof(HashBlock));
    size_t folded = blocks * sizeof(HashBlock);
    hash_update_blocks(&digest->hasher, bytes, blocks);
    hash_update(&digest->hasher, (const char *)bytes + folded, size - folded);
    digest->blocks_left -= blocks;
    return STATUS_OK;
}
