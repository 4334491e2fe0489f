/* The context: its shaders, its work memory, and dispatches of any size. */
#include "parallel/internal.h"

#include "base/clock.h"
#include "base/tuning.h"
#include "spirv/embedded.h"
#include "spirv/spirv.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

static bool sorts_in_groups(const GpuInfo *device) {
    const GpuLimits *limits = &device->limits;
    bool fits = limits->group_size >= SORT_DIGITS && limits->shared_bytes >= SORT_SHARED_BYTES;
    return fits && tuning_get("group_sort", device->kind != GPU_CPU);
}

Status parallel_create(Gpu *gpu, Parallel **parallel, Error *error) {
    *parallel = memory_allocate(1, sizeof(Parallel));
    if (!*parallel)
        return error_memory(error);
    (*parallel)->gpu = gpu;
    (*parallel)->sorts_in_groups = sorts_in_groups(gpu_info(gpu));
    return STATUS_OK;
}

void parallel_destroy(Parallel *parallel) {
    if (!parallel)
        return;
    Gpu *gpu = parallel->gpu;
    gpu_pipeline_destroy(gpu, parallel->compact);
    gpu_pipeline_destroy(gpu, parallel->pack);
    for (size_t i = 0; i < MAX_COMPONENTS; i++)
        gpu_pipeline_destroy(gpu, parallel->bounds[i]);
    gpu_pipeline_destroy(gpu, parallel->sort.count);
    gpu_pipeline_destroy(gpu, parallel->sort.scan);
    gpu_pipeline_destroy(gpu, parallel->sort.move);
    gpu_buffer_destroy(gpu, parallel->work.buffer);
    gpu_buffer_destroy(gpu, parallel->kept.buffer);
    memory_free(parallel);
}

double parallel_compile_seconds(const Parallel *parallel) {
    return parallel->compile_seconds;
}

static char *source_of(const Parallel *parallel, const ParallelShader *shader) {
    bool bursts = tuning_get("bursts", gpu_info(parallel->gpu)->kind != GPU_CPU);
    return text_format("#version 450\n"
                       "#extension GL_EXT_control_flow_attributes : require\n"
                       "#define COMPONENTS %" PRIu32 "\n"
                       "#define SCAN_WORDS %du\n"
                       "%s%s%s"
                       "void main() { %s(); }\n",
                       shader->components, bursts ? 16 : 1, spirv_embedded("parallel_shared.h"),
                       shader->prelude ? spirv_embedded(shader->prelude) : "",
                       spirv_embedded(shader->file), shader->entry);
}

/* These shaders use only integers, so they are exact without the rewrite. */
Status parallel_compile(Parallel *parallel, const ParallelShader *shader, GpuPipeline **pipeline,
                        Error *error) {
    if (*pipeline)
        return STATUS_OK;
    double started = clock_seconds();
    char *source = source_of(parallel, shader);
    if (!source)
        return error_memory(error);
    Spirv spirv = {0};
    Status status = spirv_compile(&(SpirvRequest){source, .as_glsl_440 = true}, &spirv, error);
    if (status == STATUS_OK) {
        const GpuPipelineOptions options = {spirv.words, spirv.count, shader->bindings};
        status = gpu_pipeline_create(parallel->gpu, &options, pipeline, error);
    }
    spirv_free(&spirv);
    memory_free(source);
    parallel->compile_seconds += clock_seconds() - started;
    return status;
}

Status parallel_reserve(Parallel *parallel, WorkBuffer *work, uint64_t bytes, Error *error) {
    if (bytes <= work->bytes)
        return STATUS_OK;
    gpu_buffer_destroy(parallel->gpu, work->buffer);
    *work = (WorkBuffer){0};
    TRY(gpu_buffer_create(parallel->gpu, bytes, &work->buffer, error));
    work->bytes = bytes;
    return STATUS_OK;
}

Status parallel_reserve_work(Parallel *parallel, uint64_t bytes, Error *error) {
    const GpuInfo *device = gpu_info(parallel->gpu);
    if (bytes > device->limits.storage_bytes)
        return error_set(error, STATUS_DEVICE,
                         "%s binds at most %" PRIu64 " bytes, but a work buffer needs %" PRIu64,
                         device->name, device->limits.storage_bytes, bytes);
    return parallel_reserve(parallel, &parallel->work, bytes, error);
}

void parallel_dispatch(const Parallel *parallel, GpuDispatch dispatch, uint64_t groups) {
    uint32_t push[GPU_PUSH_BYTES / WORD_BYTES];
    assert(dispatch.push_size <= sizeof push);
    memcpy(push, dispatch.push, dispatch.push_size);
    dispatch.push = push;
    uint32_t most = gpu_info(parallel->gpu)->limits.groups;
    for (uint64_t done = 0; done < groups; done += dispatch.groups) {
        push[0] = (uint32_t)done;
        dispatch.groups = (uint32_t)size_min(groups - done, most);
        gpu_dispatch(parallel->gpu, &dispatch);
    }
}
