/* Each operation against a plain loop on the host. tests/e2e/test_parallel.py runs this on every
 * CPU driver. */
#include "unit.h"

#include "base/memory.h"
#include "parallel/pack.h"
#include "parallel/parallel.h"

#include <math.h>
#include <stdlib.h>

typedef struct Shape {
    uint32_t rows, capacity;
} Shape;

/* Around the sizes of masks, runs, groups and tiles; then in several slices. */
static const Shape SHAPES[] = {
    {0, 5},       {1, 1},       {1, 77},        {2, 2},     {31, 31},    {33, 40},
    {1025, 1025}, {4096, 4096}, {4097, 100003}, {3, 1},     {100, 33},   {96, 32},
    {9001, 4099}, {8193, 8192}, {40001, 40001}, {257, 256}, {999, 1000},
};

/* For the tuning below: slices of at most two words a row fit, and take several dispatches. */
static const Shape SMALL_LIMIT_SHAPES[] = {{20011, 16384}, {50, 17}};
#define SMALL_LIMITS "groups=1,storage_bytes=131072,staging=1"

static Gpu *gpu;
static Parallel *parallel;
static uint64_t random_state;

static void close_device(void) {
    parallel_destroy(parallel);
    gpu_close(gpu);
    parallel = NULL;
    gpu = NULL;
}

static void open_device(const char *tuning, Error *error) {
    close_device();
    setenv("LODESTONE_VALIDATE", "1", 0);
    setenv("LODESTONE_TUNING", tuning, 1);
    assert_ok(gpu_open(&(GpuOptions){0}, &gpu, error));
    assert_ok(parallel_create(gpu, &parallel, error));
    random_state = 13;
}

static uint32_t random_word(void) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 32);
}

static void *allocate(size_t count, size_t size) {
    void *block = memory_allocate(count, size);
    if (!block)
        fail_test("out of memory");
    return block;
}

/* A table, a spare for each slice, and on the host what the slices should hold. */
typedef struct Sample {
    ParallelTable table;
    GpuBuffer **spares;
    size_t slices, slice_words;
    uint32_t *words;
} Sample;

static uint32_t *cell(const Sample *sample, size_t column, uint64_t row) {
    const ParallelTable *table = &sample->table;
    return sample->words + row / table->capacity * sample->slice_words +
           (size_t)table->columns[column].offset * table->capacity +
           row % table->capacity * table->columns[column].components;
}

/* Every word is random, those of unused rows too. */
static Sample sample_create(Shape shape, const ParallelColumn *columns, size_t count,
                            Error *error) {
    Sample sample = {.table = {NULL, shape.rows, shape.capacity, columns, count},
                     .slices = size_max(size_divide_up(shape.rows, shape.capacity), 1)};
    for (size_t i = 0; i < count; i++) {
        size_t end = (size_t)(columns[i].offset + columns[i].components) * shape.capacity;
        sample.slice_words = size_max(sample.slice_words, end);
    }
    sample.table.buffers = allocate(sample.slices, sizeof(GpuBuffer *));
    sample.spares = allocate(sample.slices, sizeof(GpuBuffer *));
    sample.words = allocate(sample.slices * sample.slice_words, 4);
    for (size_t i = 0; i < sample.slices * sample.slice_words; i++)
        sample.words[i] = random_word();
    for (size_t i = 0; i < sample.slices; i++) {
        assert_ok(gpu_buffer_create(gpu, sample.slice_words * 4, &sample.table.buffers[i], error));
        assert_ok(gpu_buffer_create(gpu, sample.slice_words * 4, &sample.spares[i], error));
    }
    return sample;
}

static void sample_destroy(Sample *sample) {
    for (size_t i = 0; i < sample->slices; i++) {
        gpu_buffer_destroy(gpu, sample->table.buffers[i]);
        gpu_buffer_destroy(gpu, sample->spares[i]);
    }
    memory_free(sample->table.buffers);
    memory_free(sample->spares);
    memory_free(sample->words);
}

static void upload(const Sample *sample) {
    for (size_t i = 0; i < sample->slices; i++)
        gpu_upload(gpu, (GpuPlace){sample->table.buffers[i]},
                   sample->words + i * sample->slice_words, sample->slice_words * 4);
}

static void assert_device_agrees(const Sample *sample, Error *error) {
    const ParallelTable *table = &sample->table;
    Sample found = *sample;
    found.words = allocate(sample->slices * sample->slice_words, 4);
    for (size_t i = 0; i < sample->slices; i++)
        gpu_download(gpu, found.words + i * sample->slice_words, (GpuPlace){table->buffers[i]},
                     sample->slice_words * 4);
    assert_ok(gpu_finish(gpu, error));
    for (size_t column = 0; column < table->column_count; column++)
        for (size_t row = 0; row < table->rows; row++)
            if (memcmp(cell(&found, column, row), cell(sample, column, row),
                       table->columns[column].components * 4) != 0)
                fail_test("column %zu differs in row %zu of %zu, in slices of %u", column, row,
                          (size_t)table->rows, table->capacity);
    memory_free(found.words);
}

typedef struct Pair {
    uint64_t order; /* the bits of the key that matter, then the row */
    uint32_t key, value;
} Pair;

static int compare_pairs(const void *a, const void *b) {
    const Pair *first = a, *second = b;
    return (first->order > second->order) - (first->order < second->order);
}

static void sort_on_host(const Sample *sample, uint32_t key_bits) {
    size_t rows = sample->table.rows;
    Pair *pairs = allocate(rows, sizeof(Pair));
    for (size_t row = 0; row < rows; row++) {
        uint32_t key = *cell(sample, 0, row);
        pairs[row] =
            (Pair){key % ((uint64_t)1 << key_bits) << 32 | row, key, *cell(sample, 1, row)};
    }
    qsort(pairs, rows, sizeof(Pair), compare_pairs);
    for (size_t row = 0; row < rows; row++) {
        *cell(sample, 0, row) = pairs[row].key;
        *cell(sample, 1, row) = pairs[row].value;
    }
    memory_free(pairs);
}

/* The bits of `ones` are set in every key, which makes keys equal. */
static void check_sort(Shape shape, uint32_t key_bits, uint32_t ones, Error *error) {
    static const ParallelColumn COLUMNS[] = {{1, 1}, {0, 1}};
    Sample sample = sample_create(shape, COLUMNS, COUNT_OF(COLUMNS), error);
    for (uint32_t row = 0; row < shape.rows; row++)
        *cell(&sample, 0, row) |= ones;
    upload(&sample);
    assert_ok(parallel_sort(parallel, &sample.table, sample.spares, key_bits, error));
    sort_on_host(&sample, key_bits);
    assert_device_agrees(&sample, error);
    sample_destroy(&sample);
}

static void check_sorts(uint32_t key_bits, Error *error) {
    static const uint32_t KEY_BITS[] = {0, 1, 8, 9, 21, 31};
    const Shape sliced = {9001, 5000};
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        check_sort(SHAPES[i], key_bits, 0, error);
    for (size_t i = 0; i < COUNT_OF(KEY_BITS); i++)
        check_sort((Shape){5003, 5003}, KEY_BITS[i], 0, error);
    check_sort(sliced, key_bits, UINT32_MAX, error);
    check_sort(sliced, 32, 0x7EFFFEFE, error);
}

TEST(the_serial_sort_is_stable) {
    open_device("group_sort=0", error);
    check_sorts(32, error);
}

TEST(the_group_sort_is_stable) {
    open_device("group_sort=1", error);
    /* With less, the serial sort would run instead. */
    assert_true(gpu_info(gpu)->limits.group_size >= 256);
    assert_true(gpu_info(gpu)->limits.shared_bytes >= 20 * 1024);
    check_sorts(gpu_info(gpu)->kind == GPU_CPU ? 8 : 32, error); /* barriers are slow on a CPU */
    /* More tiles than a group has invocations. SwiftShader would take too long. */
    if (!strstr(gpu_info(gpu)->name, "SwiftShader"))
        check_sort((Shape){1100003, 1100003}, 8, 0, error);
}

TEST(a_sort_does_not_wait_for_the_device) {
    static const ParallelColumn COLUMNS[] = {{0, 1}, {1, 1}};
    open_device("", error);
    Sample sample = sample_create((Shape){9001, 5000}, COLUMNS, COUNT_OF(COLUMNS), error);
    upload(&sample);
    assert_ok(parallel_sort(parallel, &sample.table, sample.spares, 32, error));
    assert_true(gpu_busy_seconds(gpu) == 0);
    assert_ok(gpu_finish(gpu, error));
    assert_true(gpu_busy_seconds(gpu) > 0);
    assert_true(parallel_compile_seconds(parallel) > 0);
    sample_destroy(&sample);
}

TEST(a_sort_that_cannot_be_right_is_refused) {
    static const ParallelColumn COLUMNS[] = {{0, 1}, {1, 1}};
    open_device("loop_iterations=65535,storage_bytes=1024", error);
    ParallelTable table = {NULL, (uint64_t)1 << 32, 100, COLUMNS, COUNT_OF(COLUMNS)};
    assert_fails(parallel_sort(parallel, &table, NULL, 32, error), STATUS_INVALID,
                 "cannot sort 4294967296 rows");
    table.rows = 100;
    assert_fails(parallel_sort(parallel, &table, NULL, 32, error), STATUS_DEVICE,
                 "binds at most 1024 bytes, but a work buffer needs 3072");
    assert_int_equal(parallel_sort_bytes(table.capacity), 3072);
    table.capacity = (1 << 27) + 1;
    assert_fails(parallel_sort(parallel, &table, NULL, 32, error), STATUS_DEVICE,
                 "cannot sort slices of 134217729 rows");
}

/* Rows from `first` to `end` are dropped, each with a chance of `percent`. */
typedef struct Drops {
    uint32_t percent, first, end;
} Drops;

/* The last column is the mark. */
static void check_compaction(Shape shape, const ParallelColumn *columns, size_t count, Drops drops,
                             Error *error) {
    Sample sample = sample_create(shape, columns, count, error);
    size_t mark = count - 1, kept = 0;
    for (uint32_t row = 0; row < shape.rows; row++) {
        bool dropped = row >= drops.first && row < drops.end && random_word() % 100 < drops.percent;
        *cell(&sample, mark, row) = (row % 7 ? random_word() >> 1 : 0) | (uint32_t)dropped << 31;
    }
    upload(&sample);
    assert_ok(parallel_compact(parallel, &sample.table, mark, &sample.spares[0], error));
    for (uint32_t row = 0; row < shape.rows; row++) {
        if (*cell(&sample, mark, row) >> 31)
            continue;
        for (size_t i = 0; i < count; i++)
            memmove(cell(&sample, i, kept), cell(&sample, i, row), columns[i].components * 4);
        kept++;
    }
    assert_int_equal(sample.table.rows, kept);
    assert_device_agrees(&sample, error);
    sample_destroy(&sample);
}

TEST(compaction_keeps_the_order) {
    static const ParallelColumn COLUMNS[] = {{0, 3}, {9, 4}, {3, 2}, {7, 1}};
    open_device("", error);
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++) {
        uint32_t rows = SHAPES[i].rows, capacity = SHAPES[i].capacity;
        const Drops drops[] = {
            {0},         {3, 0, rows},       {60, 0, rows},        {100, 0, rows},
            {100, 0, 1}, {100, 0, capacity}, {50, capacity, rows}, {100, rows - 1, rows},
        };
        for (size_t j = 0; j < COUNT_OF(drops); j++)
            check_compaction(SHAPES[i], COLUMNS, COUNT_OF(COLUMNS), drops[j], error);
    }
    check_compaction((Shape){300, 2}, COLUMNS, COUNT_OF(COLUMNS), (Drops){40, 0, 300}, error);
}

TEST(compaction_may_scan_in_bursts) {
    static const ParallelColumn COLUMNS[] = {{0, 3}, {3, 1}};
    open_device("bursts=1", error);
    for (const Shape *shape = SHAPES; shape < SHAPES + COUNT_OF(SHAPES); shape++)
        check_compaction(*shape, COLUMNS, COUNT_OF(COLUMNS), (Drops){30, 0, shape->rows}, error);
}

TEST(compaction_moves_128_columns) {
    ParallelColumn columns[128];
    for (uint32_t i = 0, offset = 0; i < COUNT_OF(columns); offset += columns[i++].components)
        columns[i] = (ParallelColumn){offset, 4 - i % 4};
    open_device("", error);
    check_compaction((Shape){500, 190}, columns, COUNT_OF(columns), (Drops){30, 0, 500}, error);
}

TEST(work_memory_is_a_small_part_of_one_slice) {
    const uint32_t capacity = 1 << 24;
    assert_in_range(parallel_sort_bytes(capacity), capacity / 4, capacity / 3);
}

static bool is_below(float a, float b) {
    return a < b || (a == b && signbit(a) && !signbit(b));
}

static void check_bounds(const Sample *sample, size_t column, Error *error) {
    ParallelBounds expected = {0}, found;
    for (size_t row = 0; row < sample->table.rows; row++) {
        for (uint32_t i = 0; i < sample->table.columns[column].components; i++) {
            float value;
            memcpy(&value, cell(sample, column, row) + i, sizeof value);
            if (row == 0 || is_below(value, expected.min[i]))
                expected.min[i] = value;
            if (row == 0 || is_below(expected.max[i], value))
                expected.max[i] = value;
        }
    }
    assert_ok(parallel_bounds(parallel, &sample->table, column, &found, error));
    assert_memory_equal(&found, &expected, sizeof found);
}

/* Words keep only the bits of `mask`, which must leave no NaN. */
static void check_reductions(Shape shape, ParallelColumn column, uint32_t mask, Error *error) {
    Sample sample = sample_create(shape, &column, 1, error);
    for (uint32_t row = 0; row < shape.rows; row++)
        for (uint32_t i = 0; i < column.components; i++)
            cell(&sample, 0, row)[i] &= mask;
    upload(&sample);
    check_bounds(&sample, 0, error);
    sample_destroy(&sample);
}

static const uint32_t FINITE = 0xFF7FFFFF;

TEST(reductions_give_the_bounds) {
    static const uint32_t ZEROS = 0x80000000, SUBNORMAL = 0x807FFFFF, POWERS = 0xFF800000;
    const uint32_t masks[] = {FINITE & INT32_MAX, ZEROS, SUBNORMAL, POWERS};
    open_device("", error);
    for (uint32_t components = 1; components <= 4; components++) {
        const ParallelColumn column = {components - 1, components};
        for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
            check_reductions(SHAPES[i], column, FINITE, error);
        for (size_t i = 0; i < COUNT_OF(masks); i++)
            check_reductions((Shape){9001, 4099}, column, masks[i], error);
    }
}

/* What the field has in a row, before any coding. */
static uint32_t field_word(const Sample *sample, const Packing *packing, size_t field, uint64_t row,
                           uint32_t component) {
    const ParallelColumn *column = packing->fields[field].column;
    return column ? cell(sample, (size_t)(column - sample->table.columns), row)[component]
                  : packing->first_number + (uint32_t)row * packing->number_step;
}

static uint32_t field_components(const Packing *packing, size_t field) {
    return packing->fields[field].column ? packing->fields[field].column->components : 1;
}

static uint32_t code_by_counting(const uint32_t *codes, uint32_t bits) {
    uint32_t code = 0;
    while (code + 1 < PACK_CODES && (int32_t)bits >= (int32_t)codes[code + 1])
        code++;
    return (int32_t)bits > 0x7F800000 ? codes[0] : code;
}

static void check_packed_rows(const Sample *sample, const Packing *packing, const char *bytes) {
    for (uint64_t row = 0; row < sample->table.rows; row++) {
        for (size_t field = 0; field < packing->count; field++) {
            const uint32_t *codes = packing->fields[field].codes;
            for (uint32_t i = 0; i < field_components(packing, field); i++) {
                uint32_t word = field_word(sample, packing, field, row, i);
                word = codes ? code_by_counting(codes, word) : word;
                size_t size = codes ? 1 : sizeof word;
                if (memcmp(bytes, &word, size) != 0)
                    fail_test("field %zu differs in row %zu", field, (size_t)row);
                bytes += size;
            }
        }
    }
}

static void check_packed_digest(const Sample *sample, const Packing *packing, size_t field,
                                PackedDigest digest, const char *result) {
    uint32_t components = field_components(packing, field);
    size_t count = sample->table.rows * components, summed = digest.blocks * sizeof(HashBlock);
    uint32_t *words = allocate(count, 4);
    for (size_t i = 0; i < count; i++)
        words[i] = field_word(sample, packing, field, i / components, i % components);
    const char *part = result + digest.part.offset;
    Hasher hasher;
    hash_begin(&hasher);
    hash_update_blocks(&hasher, (const void *)part, digest.blocks);
    hash_update(&hasher, part + summed, digest.part.size - summed);
    assert_int_equal(hash_end(&hasher), hash_bytes(words, count * 4));
    memory_free(words);
}

/* With the first `count` of the fields, of which the first is coded. */
static void check_packing(Shape shape, size_t count, Error *error) {
    static const ParallelColumn COLUMNS[] = {{0, 3}, {9, 4}, {3, 2}, {7, 1}};
    uint32_t codes[PACK_CODES] = {77};
    for (uint32_t code = 1; code < PACK_CODES; code++)
        codes[code] = code * 0x7F0000;
    const Packing packing = {
        count, {{&COLUMNS[0], codes}, {NULL}, {&COLUMNS[3]}, {&COLUMNS[1]}, {&COLUMNS[2]}}, 2, 5};
    Sample sample = sample_create(shape, COLUMNS, count > 2 ? COUNT_OF(COLUMNS) : 1, error);
    upload(&sample);
    PackedSize size = parallel_pack_size(&packing);
    size_t bytes = (shape.rows * size.row_bytes + size.extra_bytes) / 4 * 4;
    GpuBuffer *result;
    assert_ok(gpu_buffer_create(gpu, bytes, &result, error));
    assert_ok(parallel_pack(parallel, &sample.table, &packing, result, error));
    char *found = allocate(bytes, 1);
    gpu_download(gpu, found, (GpuPlace){result}, bytes);
    assert_ok(gpu_finish(gpu, error));
    PackedParts parts;
    parallel_pack_parts(&packing, shape.rows, &parts);
    assert_true(parts.rows.offset + parts.rows.size <= bytes);
    check_packed_rows(&sample, &packing, found + parts.rows.offset);
    for (size_t i = 0; i < packing.count; i++)
        check_packed_digest(&sample, &packing, i, parts.digests[i], found);
    memory_free(found);
    gpu_buffer_destroy(gpu, result);
    sample_destroy(&sample);
}

TEST(packing_gives_rows_and_digests) {
    open_device("", error);
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        check_packing(SHAPES[i], 5, error);
    for (uint32_t rows = 511; rows <= 513; rows++) /* where a column first has a summed block */
        check_packing((Shape){rows, 300}, 5, error);
    open_device(SMALL_LIMITS, error); /* under which a window has 7,936 rows of two fields */
    for (uint32_t rows = 7935; rows <= 7937; rows++)
        check_packing((Shape){rows, 5000}, 2, error);
    check_packing((Shape){15001, 4099}, 2, error);
}

TEST(small_limits_change_nothing) {
    static const ParallelColumn COLUMNS[] = {{0, 1}, {1, 1}};
    open_device(SMALL_LIMITS ",group_sort=0", error);
    for (size_t i = 0; i < COUNT_OF(SMALL_LIMIT_SHAPES); i++) {
        Shape shape = SMALL_LIMIT_SHAPES[i];
        check_compaction(shape, COLUMNS, COUNT_OF(COLUMNS), (Drops){20, 0, shape.rows}, error);
        check_reductions(shape, (ParallelColumn){0, 2}, FINITE, error);
        check_sort(shape, 32, 0, error);
    }
    open_device("groups=1,group_sort=0", error);
    check_sort((Shape){70001, 40000}, 16, 0, error); /* more tiles than one group takes */
    open_device(SMALL_LIMITS ",group_sort=1", error);
    check_sort(SMALL_LIMIT_SHAPES[0], 16, 0, error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_serial_sort_is_stable),
        cmocka_unit_test(the_group_sort_is_stable),
        cmocka_unit_test(a_sort_does_not_wait_for_the_device),
        cmocka_unit_test(a_sort_that_cannot_be_right_is_refused),
        cmocka_unit_test(compaction_keeps_the_order),
        cmocka_unit_test(compaction_may_scan_in_bursts),
        cmocka_unit_test(compaction_moves_128_columns),
        cmocka_unit_test(work_memory_is_a_small_part_of_one_slice),
        cmocka_unit_test(reductions_give_the_bounds),
        cmocka_unit_test(packing_gives_rows_and_digests),
        cmocka_unit_test(small_limits_change_nothing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    close_device();
    return failures;
}
