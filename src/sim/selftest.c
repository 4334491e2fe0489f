#include "sim/selftest.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/pool.h"
#include "base/tuning.h"
#include "spirv/cache.h"
#include "spirv/embedded.h"
#include "spirv/spirv.h"

#include <stdio.h>
#include <string.h>

enum {
    GROUPS = 64
};

/* Makes a way longer. False if it is as long as it gets. */
typedef bool Remedy(ExactWays *ways);

static bool switch_on(bool *setting) {
    bool was_off = !*setting;
    *setting = true;
    return was_off;
}

static bool hide_powers_of_two(ExactWays *ways) {
    return switch_on(&ways->hides_powers_of_two);
}

static bool mend_products(ExactWays *ways) {
    return switch_on(&ways->mends_products);
}

static bool lengthen_division(ExactWays *ways) {
    if (ways->division == DIVISION_INTEGER)
        return false;
    ways->division--;
    return true;
}

typedef struct Check {
    uint32_t sum;
    const char *fault;
    Remedy *remedy; /* or null */
} Check;

/* The sums that shaders/exact/selftest.glsl gives. The first that differs is the one that counts,
 * since each check builds on those before it. */
static const Check CHECKS[] = {
    {0x83013315, "it rounds sums or products otherwise"},
    {0xbc93990d, "it fuses or reorders operations that it was told not to"},
    {0x3e8b90b9, "it fuses products with powers of two", hide_powers_of_two},
    {0xb87584fd, "it does not flush subnormal numbers as other devices do", mend_products},
    {0x2f9fb6e7, "it mishandles signed zeros, infinities or NaN"},
    {0x169389f6, "its integers or conversions differ"},
    {0xb3ee17e9, "its division or square root is too far off to correct", lengthen_division},
    {0x51996fd2, "its division or square root is wrong for some significands", lengthen_division},
    {0x307c573c, "its division or square root is wrong for some exponents", lengthen_division},
    {0x4231f8a1, "it gets other results from the math library", lengthen_division},
};

typedef struct SelfTest {
    Gpu *gpu;
    Spirv spirv;
    GpuPipeline *pipeline;
    GpuBuffer *buffer;
    uint32_t sums[COUNT_OF(CHECKS)];
} SelfTest;

static Status refuse(const Gpu *gpu, const char *fault, Error *error) {
    return error_set(error, STATUS_DEVICE,
                     "%s cannot do exact math: %s; choose another device, or use fast math",
                     gpu_info(gpu)->name, fault);
}

static Status measure(SelfTest *test, bool exact, ExactWays ways, Error *error) {
    if (gpu_info(test->gpu)->limits.groups < GROUPS)
        return refuse(test->gpu, "it dispatches too few groups for the self-test", error);
    SpirvRequest request = {spirv_embedded("selftest.glsl"), exact, ways, .as_glsl_440 = true};
    TRY(spirv_compile(&request, &test->spirv, error));
    GpuPipelineOptions options = {
        .code = test->spirv.words, .code_words = test->spirv.count, .binding_count = 1};
    TRY(gpu_pipeline_create(test->gpu, &options, &test->pipeline, error));
    TRY(gpu_buffer_create(test->gpu, sizeof test->sums, &test->buffer, error));
    const uint32_t zero = 0;
    gpu_fill(test->gpu, (GpuPlace){test->buffer}, 0, sizeof test->sums);
    gpu_dispatch(test->gpu, &(GpuDispatch){.pipeline = test->pipeline,
                                           .buffers = {test->buffer},
                                           .push = &zero,
                                           .push_size = sizeof zero,
                                           .groups = GROUPS});
    gpu_download(test->gpu, test->sums, (GpuPlace){test->buffer}, sizeof test->sums);
    return gpu_finish(test->gpu, error);
}

/* `failed` is null if all pass. */
static Status run_checks(Gpu *gpu, bool exact, ExactWays ways, const Check **failed, Error *error) {
    SelfTest test = {.gpu = gpu};
    Status status = measure(&test, exact, ways, error);
    gpu_buffer_destroy(gpu, test.buffer);
    gpu_pipeline_destroy(gpu, test.pipeline);
    spirv_free(&test.spirv);
    *failed = NULL;
    for (size_t i = COUNT_OF(CHECKS); i-- > 0;)
        if (test.sums[i] != CHECKS[i].sum)
            *failed = &CHECKS[i];
    return status;
}

static Status find_ways(Gpu *gpu, ExactWays *ways, Error *error) {
    for (;;) {
        const Check *failed;
        TRY(run_checks(gpu, true, *ways, &failed, error));
        if (!failed)
            return STATUS_OK;
        if (!failed->remedy || !failed->remedy(ways))
            return refuse(gpu, failed->fault, error);
    }
}

/* A GPU's own division is an approximation, and to try it would cost every first run a compile. */
static ExactWays ways_to_try_first(const GpuInfo *device) {
    bool cpu = device->kind == GPU_CPU;
    bool old_lavapipe = cpu && text_starts_with(device->driver_version, "Mesa 22.");
    uint64_t division = tuning_get("division", cpu ? DIVISION_NATIVE : DIVISION_FUSED);
    return (ExactWays){.division = (Division)size_min(division, DIVISION_NATIVE),
                       .mends_products = tuning_get("mend_products", false),
                       .hides_powers_of_two = tuning_get("hide_powers_of_two", false),
                       .selects_from_tables = tuning_get("select_from_tables", cpu),
                       .flattens_branches = tuning_get("flatten_branches", old_lavapipe)};
}

static CacheKey key_of(const GpuInfo *device) {
    const uint64_t parts[] = {device->identity, ways_number(ways_to_try_first(device))};
    return (CacheKey){"passed", hash_bytes(parts, sizeof parts)};
}

static bool has_features(const GpuInfo *device) {
    return device->keeps_special_values && tuning_get("special_values", true);
}

bool selftest_recall(const GpuInfo *device, ExactWays *ways) {
    Text stored = {0};
    uint32_t number = 0;
    bool found = has_features(device) && cache_load(key_of(device), &stored) &&
                 stored.length == sizeof number;
    if (found)
        memcpy(&number, stored.bytes, sizeof number);
    text_free(&stored);
    *ways = ways_from_number(number);
    return found;
}

Status selftest_require(Gpu *gpu, ExactWays *ways, Error *error) {
    const GpuInfo *device = gpu_info(gpu);
    if (!has_features(device))
        return refuse(gpu, "its driver lacks Vulkan 1.2's SignedZeroInfNanPreserve", error);
    if (selftest_recall(device, ways))
        return STATUS_OK;
    *ways = ways_to_try_first(device);
    TRY(find_ways(gpu, ways, error));
    uint32_t number = ways_number(*ways);
    cache_store(key_of(device), &number, sizeof number);
    return STATUS_OK;
}

/* The test on a second device, with a thread of its own. */
typedef struct Twin {
    Gpu *gpu;
    Pool *thread;
    ExactWays ways;
} Twin;

static Status test_twin(void *argument, Error *error) {
    Twin *twin = argument;
    return selftest_require(twin->gpu, &twin->ways, error);
}

static Status start_twin(Twin *twin, const GpuInfo *device, Error *error) {
    char index[16];
    snprintf(index, sizeof index, "%u", device->index);
    TRY(gpu_open(&(GpuOptions){.device = index}, &twin->gpu, error));
    TRY(pool_create(1, &twin->thread, error));
    return pool_submit(twin->thread, test_twin, twin, error);
}

static Status work_beside_twin(Twin *twin, ExactWays *ways, SelfTestWork *work, void *context,
                               Error *error) {
    Error early = {0};
    Status worked = work(context, &early);
    TRY(pool_wait(twin->thread, error));
    if (worked != STATUS_OK) {
        *error = early;
        return worked;
    }
    if (ways_number(twin->ways) == ways_number(*ways))
        return STATUS_OK;
    *ways = twin->ways;
    return work(context, error);
}

Status selftest_require_beside(Gpu *gpu, ExactWays *ways, SelfTestWork *work, void *context,
                               Error *error) {
    const GpuInfo *device = gpu_info(gpu);
    if (device->kind != GPU_CPU || pool_processor_count() < 2 || !has_features(device) ||
        selftest_recall(device, ways)) {
        TRY(selftest_require(gpu, ways, error));
        return work(context, error);
    }
    Twin twin = {0};
    *ways = ways_to_try_first(device);
    Status status = start_twin(&twin, device, error);
    if (status == STATUS_OK)
        status = work_beside_twin(&twin, ways, work, context, error);
    pool_destroy(twin.thread);
    gpu_close(twin.gpu);
    return status;
}

Status selftest_try_fast_math(Gpu *gpu, Error *error) {
    const Check *failed;
    TRY(run_checks(gpu, false, (ExactWays){0}, &failed, error));
    return failed ? refuse(gpu, failed->fault, error) : STATUS_OK;
}
