/* Stable compaction. Every slice is scanned, and the host reads how many rows each one keeps. Then
 * each slice that changes fills up the last that is packed, and the rest of it goes to the spare.
 * The work buffer holds one slice's scan, so all slices but the first are scanned again for that.
 */
#include "parallel/internal.h"

#include <assert.h>

static const ParallelShader SHADER = {"parallel_compact.comp", "compact", .bindings = 3};

/* Where the sections of the work buffer start, in words. The masks are at 0. */
typedef struct Sections {
    uint32_t block_bits; /* there are no more blocks than a block has masks */
    uint32_t mask_starts, block_counts, block_starts, total, end;
} Sections;

typedef struct Compaction {
    Parallel *parallel;
    ParallelTable *table;
    size_t mark;
    GpuBuffer **spare;
    Sections sections;
} Compaction;

static Sections sections_of(uint32_t capacity) {
    uint32_t masks = (uint32_t)size_divide_up(capacity, COMPACT_MASK_ROWS);
    Sections sections = {.mask_starts = masks, .block_counts = 2 * masks};
    while (1U << 2 * sections.block_bits < masks)
        sections.block_bits++;
    uint32_t blocks = (uint32_t)size_divide_up(masks, 1U << sections.block_bits);
    sections.block_starts = sections.block_counts + blocks;
    sections.total = sections.block_starts + blocks;
    sections.end = sections.total + 1;
    return sections;
}

static void run_pass(const Compaction *compaction, size_t slice, const GpuBuffer *target,
                     struct CompactPush push, uint64_t invocations) {
    const Parallel *parallel = compaction->parallel;
    push.block_bits = compaction->sections.block_bits;
    const GpuDispatch dispatch = {
        parallel->compact,
        {compaction->table->buffers[slice], parallel->work.buffer, target},
        &push,
        sizeof push,
    };
    parallel_dispatch(parallel, dispatch, size_divide_up(invocations, PARALLEL_GROUP));
}

static void scan_slice(const Compaction *compaction, size_t slice) {
    const Sections *sections = &compaction->sections;
    uint32_t rows = table_slice_rows(compaction->table, slice);
    uint32_t masks = (uint32_t)size_divide_up(rows, COMPACT_MASK_ROWS);
    uint32_t blocks = (uint32_t)size_divide_up(masks, 1U << sections->block_bits);
    const struct CompactPush mark = {.pass = COMPACT_MARK,
                                     .count = rows,
                                     .from = table_first_word(compaction->table, compaction->mark)};
    const struct CompactPush scan_masks = {.pass = COMPACT_SCAN_MASKS,
                                           .count = masks,
                                           .starts = sections->mask_starts,
                                           .sums = sections->block_counts};
    const struct CompactPush scan_blocks = {.pass = COMPACT_SCAN_BLOCKS,
                                            .count = blocks,
                                            .from = sections->block_counts,
                                            .starts = sections->block_starts,
                                            .sums = sections->total};
    run_pass(compaction, slice, *compaction->spare, mark, masks);
    run_pass(compaction, slice, *compaction->spare, scan_masks, blocks);
    run_pass(compaction, slice, *compaction->spare, scan_blocks, 1);
}

/* Goes backwards, which leaves the first slice's scan in the work buffer. */
static Status count_kept(const Compaction *compaction, uint32_t *kept, Error *error) {
    const Parallel *parallel = compaction->parallel;
    size_t slices = table_slices(compaction->table);
    const GpuPlace total = {parallel->work.buffer, compaction->sections.total * WORD_BYTES};
    for (size_t i = slices; i-- > 0;) {
        scan_slice(compaction, i);
        gpu_copy(parallel->gpu, (GpuPlace){parallel->kept.buffer, i * WORD_BYTES}, total,
                 WORD_BYTES);
    }
    gpu_download(parallel->gpu, kept, (GpuPlace){parallel->kept.buffer}, slices * WORD_BYTES);
    return gpu_finish(parallel->gpu, error);
}

static void move_rows(const Compaction *compaction, size_t slice, const GpuBuffer *target,
                      struct CompactPush push) {
    const ParallelTable *table = compaction->table;
    push.pass = COMPACT_MOVE;
    push.count = table_slice_rows(table, slice);
    push.starts = compaction->sections.mask_starts;
    push.block_starts = compaction->sections.block_starts;
    for (size_t i = 0; i < table->column_count; i++) {
        push.columns[push.column_count++] =
            4 * table_first_word(table, i) + table->columns[i].components - 1;
        if (push.column_count == COMPACT_COLUMNS || i + 1 == table->column_count) {
            run_pass(compaction, slice, target, push, push.count);
            push.column_count = 0;
        }
    }
}

/* Makes the slice's kept rows the table's rows from `first_row` on. */
static void move_slice(const Compaction *compaction, size_t slice, uint64_t first_row,
                       uint32_t kept) {
    ParallelTable *table = compaction->table;
    uint32_t taken = (uint32_t)(first_row % table->capacity);
    uint32_t fitting = taken > 0 ? (uint32_t)size_min(kept, table->capacity - taken) : 0;
    if (fitting > 0)
        move_rows(compaction, slice, table->buffers[first_row / table->capacity],
                  (struct CompactPush){.to_row = taken, .room = fitting});
    if (fitting == kept)
        return;
    move_rows(compaction, slice, *compaction->spare,
              (struct CompactPush){.first_kept = fitting, .room = kept - fitting});
    buffers_swap(&table->buffers[(first_row + fitting) / table->capacity], compaction->spare);
}

static void move_kept(const Compaction *compaction, const uint32_t *kept) {
    ParallelTable *table = compaction->table;
    uint64_t rows = 0;
    for (size_t i = 0; i < table_slices(table); i++) {
        bool in_place = rows == i * table->capacity && kept[i] == table_slice_rows(table, i);
        if (kept[i] > 0 && !in_place) {
            if (i > 0)
                scan_slice(compaction, i);
            move_slice(compaction, i, rows, kept[i]);
        }
        rows += kept[i];
    }
    table->rows = rows;
}

Status parallel_compact(Parallel *parallel, ParallelTable *table, size_t mark, GpuBuffer **spare,
                        Error *error) {
    assert(table->columns[mark].components == 1);
    if (table->rows == 0)
        return STATUS_OK;
    const Compaction compaction = {parallel, table, mark, spare, sections_of(table->capacity)};
    TRY(parallel_compile(parallel, &SHADER, &parallel->compact, error));
    TRY(parallel_reserve_work(parallel, compaction.sections.end * WORD_BYTES, error));
    TRY(parallel_reserve(parallel, &parallel->kept, table_slices(table) * WORD_BYTES, error));
    uint32_t *kept = memory_allocate(table_slices(table), sizeof *kept);
    if (!kept)
        return error_memory(error);
    Status status = count_kept(&compaction, kept, error);
    if (status == STATUS_OK)
        move_kept(&compaction, kept);
    memory_free(kept);
    return status;
}
