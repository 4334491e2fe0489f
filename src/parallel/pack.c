/* The work buffer holds the shader's tables, and then a window of rows as whole columns. Windows
 * begin at multiples of WINDOW_STEP rows, so that no hash block and no packed word lies in two. */
#include "parallel/pack.h"

#include "parallel/internal.h"

#include <assert.h>
#include <string.h>

static const ParallelShader SHADER = {"parallel_pack.comp", "pack", .bindings = 3};

enum {
    BLOCK_WORDS = HASH_BLOCK_BYTES / WORD_BYTES,
    WINDOW_STEP = BLOCK_WORDS,
    MOST_WORK_BYTES = 128 * 1024 * 1024,
    SECRET_WORDS = HASH_SECRET_BYTES / WORD_BYTES,
    SUMMERS = 4, /* invocations for a block */
};

static uint32_t components_of(const PackField *field) {
    return field->column ? field->column->components : 1;
}

static uint32_t packed_bytes_of(const PackField *field) {
    return components_of(field) * (field->codes ? 1 : WORD_BYTES);
}

/* Of a row, and of the shader's tables. */
typedef struct Widths {
    uint32_t words, packed_bytes, table_words;
} Widths;

static Widths widths_of(const Packing *packing) {
    Widths widths = {.table_words = SECRET_WORDS};
    for (const PackField *field = packing->fields; field < packing->fields + packing->count;
         field++) {
        widths.words += components_of(field);
        widths.packed_bytes += packed_bytes_of(field);
        widths.table_words += 2 * packed_bytes_of(field) + (field->codes ? PACK_CODES : 0);
    }
    widths.table_words = (uint32_t)size_round_up(widths.table_words, BLOCK_WORDS);
    return widths;
}

void parallel_pack_parts(const Packing *packing, uint64_t rows, PackedParts *parts) {
    uint64_t offset = 0;
    for (size_t i = 0; i < packing->count; i++) {
        uint64_t bytes = rows * components_of(&packing->fields[i]) * WORD_BYTES;
        uint64_t blocks = hash_leading_blocks(bytes);
        uint64_t size = blocks * sizeof(HashBlock) + bytes - blocks * HASH_BLOCK_BYTES;
        parts->digests[i] = (PackedDigest){{offset, size}, blocks};
        offset += size_round_up(size, sizeof(HashBlock));
    }
    parts->rows = (PackedPart){offset, rows * widths_of(packing).packed_bytes};
}

PackedSize parallel_pack_size(const Packing *packing) {
    Widths widths = widths_of(packing);
    return (PackedSize){widths.packed_bytes +
                            size_divide_up(widths.words * sizeof(HashBlock), BLOCK_WORDS),
                        packing->count * 2 * HASH_BLOCK_BYTES + WORD_BYTES};
}

/* It doubles, so that a growing table seldom needs a new work buffer. */
static uint32_t window_for(const Parallel *parallel, Widths widths, uint64_t rows) {
    assert(widths.words > 0);
    uint64_t words =
        size_min(gpu_info(parallel->gpu)->limits.storage_bytes, MOST_WORK_BYTES) / WORD_BYTES;
    uint64_t steps = (words - size_min(words, widths.table_words)) / widths.words / WINDOW_STEP;
    uint64_t window = 2 * WINDOW_STEP; /* holds the words that follow the blocks */
    if (steps * WINDOW_STEP < window)
        return 0;
    while (window < rows)
        window *= 2;
    return (uint32_t)size_min(window, steps * WINDOW_STEP);
}

uint64_t parallel_pack_work_bytes(const Parallel *parallel, const Packing *packing, uint64_t rows) {
    Widths widths = widths_of(packing);
    uint64_t window = window_for(parallel, widths, rows);
    return window > 0 ? (widths.table_words + window * widths.words) * WORD_BYTES : 0;
}

typedef struct Packer {
    const Parallel *parallel;
    const ParallelTable *table;
    const Packing *packing;
    const GpuBuffer *result;
    Widths widths;
    uint32_t window;
    uint32_t columns[PACK_MOST_FIELDS], codes[PACK_MOST_FIELDS]; /* in the work buffer */
    PackedParts parts;
} Packer;

/* After the secret come the origins of a row's bytes, and then the fields' codes. */
static void lay_out_work(Packer *packer, uint32_t *tables) {
    memcpy(tables, hash_secret(), HASH_SECRET_BYTES);
    uint32_t *origin = tables + SECRET_WORDS;
    uint32_t codes = SECRET_WORDS + 2 * packer->widths.packed_bytes;
    uint32_t column = packer->widths.table_words;
    for (size_t i = 0; i < packer->packing->count; i++) {
        const PackField *field = &packer->packing->fields[i];
        uint32_t word_bytes = field->codes ? 1 : WORD_BYTES;
        for (uint32_t byte = 0; byte < packed_bytes_of(field); byte++) {
            *origin++ = column + byte / word_bytes;
            *origin++ = components_of(field) << 8 | byte % word_bytes * 8;
        }
        packer->columns[i] = column;
        column += packer->window * components_of(field);
        if (!field->codes)
            continue;
        memcpy(tables + codes, field->codes, PACK_CODES * sizeof *tables);
        packer->codes[i] = codes;
        codes += PACK_CODES;
    }
}

static void run_pass(const Packer *packer, size_t slice, struct PackPush push) {
    const Parallel *parallel = packer->parallel;
    const GpuDispatch dispatch = {
        parallel->pack,
        {packer->table->buffers[slice], parallel->work.buffer, packer->result},
        &push,
        sizeof push,
    };
    parallel_dispatch(parallel, dispatch,
                      size_divide_up(push.count, (uint64_t)PARALLEL_GROUP * PACK_ITEMS(push.pass)));
}

/* Brings a field's words from `first` until `end` to the start of its place in the window. */
static void gather(const Packer *packer, size_t field, uint64_t first, uint64_t end) {
    const Packing *packing = packer->packing;
    const ParallelColumn *column = packing->fields[field].column;
    struct PackPush push = {.pass = column ? PACK_GATHER : PACK_NUMBER,
                            .to = packer->columns[field],
                            .stride = packing->number_step};
    uint64_t slice_words =
        (uint64_t)packer->table->capacity * components_of(&packing->fields[field]);
    for (uint64_t word = first; word < end; word += push.count, push.to += push.count) {
        uint32_t within = (uint32_t)(word % slice_words);
        push.count = (uint32_t)size_min(end - word, slice_words - within);
        push.from = column ? column->offset * packer->table->capacity + within
                           : packing->first_number + (uint32_t)word * packing->number_step;
        run_pass(packer, word / slice_words, push);
    }
}

static void prepare_field(const Packer *packer, size_t field, uint64_t first_row, uint32_t rows) {
    const PackedDigest *digest = &packer->parts.digests[field];
    uint32_t components = components_of(&packer->packing->fields[field]);
    uint64_t first = first_row * components, end = (first_row + rows) * components;
    gather(packer, field, first, end);
    uint64_t first_block = size_min(first / BLOCK_WORDS, digest->blocks);
    uint64_t blocks = size_min(end / BLOCK_WORDS, digest->blocks) - first_block;
    uint64_t sums = digest->part.offset + first_block * sizeof(HashBlock);
    run_pass(packer, 0,
             (struct PackPush){.pass = PACK_SUM,
                               .count = (uint32_t)blocks * SUMMERS,
                               .from = packer->columns[field],
                               .to = (uint32_t)(sums / WORD_BYTES)});
    if (packer->packing->fields[field].codes)
        run_pass(packer, 0,
                 (struct PackPush){.pass = PACK_CODE,
                                   .count = rows * components,
                                   .from = packer->codes[field],
                                   .to = packer->columns[field]});
}

static void pack_window(const Packer *packer, uint64_t first_row) {
    uint32_t rows = (uint32_t)size_min(packer->window, packer->table->rows - first_row);
    uint32_t stride = packer->widths.packed_bytes;
    for (size_t i = 0; i < packer->packing->count; i++)
        prepare_field(packer, i, first_row, rows);
    uint64_t start = packer->parts.rows.offset + first_row * stride;
    run_pass(packer, 0,
             (struct PackPush){.pass = PACK_INTERLEAVE,
                               .count = (rows * stride + WORD_BYTES - 1) / WORD_BYTES,
                               .from = SECRET_WORDS,
                               .to = (uint32_t)(start / WORD_BYTES),
                               .stride = stride});
}

static void copy_unhashed(const Packer *packer, size_t field) {
    const PackedDigest *digest = &packer->parts.digests[field];
    uint64_t first = digest->blocks * BLOCK_WORDS;
    uint64_t end = packer->table->rows * components_of(&packer->packing->fields[field]);
    gather(packer, field, first, end);
    gpu_copy(
        packer->parallel->gpu,
        (GpuPlace){packer->result, digest->part.offset + digest->blocks * sizeof(HashBlock)},
        (GpuPlace){packer->parallel->work.buffer, (uint64_t)packer->columns[field] * WORD_BYTES},
        (end - first) * WORD_BYTES);
}

static Status send_tables(Packer *packer, Error *error) {
    uint32_t *tables = memory_allocate(packer->widths.table_words, WORD_BYTES);
    if (!tables)
        return error_memory(error);
    lay_out_work(packer, tables);
    gpu_upload(packer->parallel->gpu, (GpuPlace){packer->parallel->work.buffer}, tables,
               (uint64_t)packer->widths.table_words * WORD_BYTES);
    memory_free(tables);
    return STATUS_OK;
}

Status parallel_pack(Parallel *parallel, const ParallelTable *table, const Packing *packing,
                     const GpuBuffer *result, Error *error) {
    if (table->rows == 0)
        return STATUS_OK;
    Packer packer = {parallel, table, packing, result, widths_of(packing)};
    packer.window = window_for(parallel, packer.widths, table->rows);
    assert(packer.window > 0);
    parallel_pack_parts(packing, table->rows, &packer.parts);
    TRY(parallel_compile(parallel, &SHADER, &parallel->pack, error));
    TRY(parallel_reserve_work(parallel, parallel_pack_work_bytes(parallel, packing, table->rows),
                              error));
    TRY(send_tables(&packer, error));
    for (uint64_t row = 0; row < table->rows; row += packer.window)
        pack_window(&packer, row);
    for (size_t i = 0; i < packing->count; i++)
        copy_unhashed(&packer, i);
    return STATUS_OK;
}
