#include "gpu/internal.h"

#include "base/hash.h"
#include "base/memory.h"

#include <assert.h>
#include <string.h>

static VkDescriptorSetLayoutBinding binding_of(uint32_t number, VkDescriptorType type) {
    return (VkDescriptorSetLayoutBinding){.binding = number,
                                          .descriptorType = type,
                                          .descriptorCount = 1,
                                          .stageFlags = VK_SHADER_STAGE_COMPUTE_BIT};
}

static Status create_layouts(Gpu *gpu, GpuPipeline *pipeline, Error *error) {
    VkDescriptorSetLayoutBinding bindings[2 * GPU_MAX_BINDINGS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < pipeline->binding_count; i++) {
        bindings[count++] = binding_of(i, binding_type(pipeline, i));
        if (pipeline->texel_bindings >> i & 1)
            bindings[count++] =
                binding_of(GPU_FIRST_TEXEL_BINDING + i, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER);
    }
    const VkDescriptorSetLayoutCreateInfo set = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = count,
        .pBindings = bindings,
    };
    TRY(vulkan_check(
        gpu->vk.vkCreateDescriptorSetLayout(gpu->device, &set, NULL, &pipeline->set_layout),
        "lay out a shader's buffers", error));
    const VkPipelineLayoutCreateInfo layout = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &pipeline->set_layout,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, GPU_PUSH_BYTES},
    };
    return vulkan_check(
        gpu->vk.vkCreatePipelineLayout(gpu->device, &layout, NULL, &pipeline->layout),
        "lay out a pipeline", error);
}

static Status load(Gpu *gpu, GpuPipeline *pipeline, const GpuPipelineOptions *options,
                   Error *error) {
    TRY(create_layouts(gpu, pipeline, error));
    const VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = options->code_words * sizeof(uint32_t),
                                           .pCode = options->code};
    return vulkan_check(gpu->vk.vkCreateShaderModule(gpu->device, &code, NULL, &pipeline->module),
                        "load a shader", error);
}

/* On any thread. It uses up the module. */
static Status compile(void *argument, Error *error) {
    GpuPipeline *pipeline = argument;
    const Gpu *gpu = pipeline->gpu;
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = pipeline->module,
                  .pName = "main"},
        .layout = pipeline->layout,
    };
    uint64_t saved = subnormals_flush();
    VkResult result = gpu->vk.vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                                                       &pipeline->handle);
    subnormals_restore(saved);
    gpu->vk.vkDestroyShaderModule(gpu->device, pipeline->module, NULL);
    pipeline->compiled = true;
    TRY(instance_check_validation(&gpu->instance, error));
    return vulkan_check(result, "compile a shader for the device", error);
}

void pipelines_settle(Gpu *gpu) {
    GpuPipeline *pipeline = gpu->compiling;
    if (!pipeline)
        return;
    gpu->compiling = NULL;
    Error error = {0};
    if (pool_wait(gpu->compiler, &error) == STATUS_OK)
        stream_warm_up(gpu, pipeline);
    else
        stream_fail(gpu, &error);
}

/* A CPU driver takes long even over a shader that it has cached. The first of two is compiled in
 * the background, and the second meanwhile by the caller. */
static Status compile_in_pairs(Gpu *gpu, GpuPipeline *pipeline, Error *error) {
    if (gpu->compiling && gpu->compiling->compiled)
        pipelines_settle(gpu);
    if (!gpu->compiling) {
        gpu->compiling = pipeline;
        (void)pool_submit(gpu->compiler, compile, pipeline, &(Error){0}); /* pool_wait reports it */
        return STATUS_OK;
    }
    TRY(compile(pipeline, error));
    pipelines_settle(gpu);
    stream_warm_up(gpu, pipeline);
    return STATUS_OK;
}

static void release(Gpu *gpu, GpuPipeline *pipeline) {
    if (!gpu->abandoned) {
        gpu->vk.vkDestroyPipeline(gpu->device, pipeline->handle, NULL);
        gpu->vk.vkDestroyPipelineLayout(gpu->device, pipeline->layout, NULL);
        gpu->vk.vkDestroyDescriptorSetLayout(gpu->device, pipeline->set_layout, NULL);
    }
    memory_free(pipeline);
}

static GpuPipeline *take_idle(Gpu *gpu, size_t index) {
    GpuPipeline *pipeline = gpu->idle[index];
    memmove(&gpu->idle[index], &gpu->idle[index + 1],
            (--gpu->idle_count - index) * sizeof(GpuPipeline *));
    return pipeline;
}

static uint64_t identity_of(const GpuPipelineOptions *options) {
    const uint64_t parts[] = {hash_bytes(options->code, options->code_words * sizeof(uint32_t)),
                              options->binding_count, options->uniform_bindings,
                              options->word_bindings, options->vector_bindings};
    return hash_bytes(parts, sizeof parts);
}

Status gpu_pipeline_create(Gpu *gpu, const GpuPipelineOptions *options, GpuPipeline **pipeline,
                           Error *error) {
    assert(options->binding_count <= GPU_MAX_BINDINGS);
    uint64_t identity = identity_of(options);
    for (size_t i = 0; i < gpu->idle_count; i++) {
        if (gpu->idle[i]->identity == identity) {
            *pipeline = take_idle(gpu, i);
            return STATUS_OK;
        }
    }
    *pipeline = memory_allocate(1, sizeof(GpuPipeline));
    if (!*pipeline)
        return error_memory(error);
    uint32_t fetched = options->vector_bindings | options->word_bindings;
    **pipeline = (GpuPipeline){gpu,
                               identity,
                               .binding_count = options->binding_count,
                               .uniform_bindings = options->uniform_bindings,
                               .vector_bindings = options->vector_bindings,
                               .texel_bindings = gpu->info.binds_texels ? fetched : 0};
    Status status = load(gpu, *pipeline, options, error);
    if (status == STATUS_OK)
        status =
            gpu->compiler ? compile_in_pairs(gpu, *pipeline, error) : compile(*pipeline, error);
    if (status != STATUS_OK) {
        release(gpu, *pipeline);
        *pipeline = NULL;
    }
    return status;
}

void gpu_pipeline_destroy(Gpu *gpu, GpuPipeline *pipeline) {
    if (!pipeline)
        return;
    stream_flush(gpu);
    if (gpu->idle_count == IDLE_PIPELINES)
        release(gpu, take_idle(gpu, 0));
    gpu->idle[gpu->idle_count++] = pipeline;
}

void pipelines_release_idle(Gpu *gpu) {
    while (gpu->idle_count > 0)
        release(gpu, gpu->idle[--gpu->idle_count]);
}
