/* One submission of the stream: recording it, running it, and collecting what it left. */
#include "gpu/internal.h"

#include "base/clock.h"
#include "base/memory.h"

#include <string.h>

Status batch_init(Gpu *gpu, Batch *batch, Error *error) {
    TRY(commands_init(&batch->commands, gpu, &gpu->queues[0], 1, BATCH_STAGING_BYTES, error));
    const VkDescriptorPoolSize sizes[] = {
        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, BATCH_MAX_DISPATCHES * GPU_MAX_BINDINGS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, BATCH_MAX_DISPATCHES * GPU_MAX_BINDINGS},
        {VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER, BATCH_MAX_DISPATCHES * GPU_MAX_BINDINGS},
    };
    const VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = BATCH_MAX_DISPATCHES,
                                             .poolSizeCount = COUNT_OF(sizes),
                                             .pPoolSizes = sizes};
    TRY(vulkan_check(gpu->vk.vkCreateDescriptorPool(gpu->device, &pool, NULL, &batch->descriptors),
                     "create a descriptor pool", error));
    if (gpu->tick_mask == 0)
        return STATUS_OK;
    const VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                           .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                           .queryCount = 2};
    return vulkan_check(gpu->vk.vkCreateQueryPool(gpu->device, &queries, NULL, &batch->timestamps),
                        "create a timer", error);
}

void batch_release(Gpu *gpu, Batch *batch) {
    commands_release(&batch->commands);
    gpu->vk.vkDestroyQueryPool(gpu->device, batch->timestamps, NULL);
    gpu->vk.vkDestroyDescriptorPool(gpu->device, batch->descriptors, NULL);
}

Status batch_begin(Batch *batch, Error *error) {
    Lane *lane = batch_lane(batch);
    TRY(commands_begin(&batch->commands, lane, error));
    TRY(vulkan_check(batch->commands.gpu->vk.vkResetDescriptorPool(batch->commands.gpu->device,
                                                                   batch->descriptors, 0),
                     "reset a descriptor pool", error));
    /* Earlier batches may still be running, and their time is not this one's. */
    commands_barrier(lane, WORK_STAGES, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    if (batch->timestamps) {
        lane->vk->vkCmdResetQueryPool(lane->handle, batch->timestamps, 0, 2);
        lane->vk->vkCmdWriteTimestamp(lane->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                      batch->timestamps, 0);
    }
    lane->compiles = false;
    batch->has_commands = batch->is_last = false;
    batch->recording = true;
    batch->dispatches = 0;
    batch->staged = batch->download_count = batch->downloads_recorded = 0;
    return STATUS_OK;
}

/* Downloads wait for the next command, so that those at the end are not timed as the work. */
static void record_downloads(Batch *batch) {
    const Lane *lane = batch_lane(batch);
    if (batch->downloads_recorded < batch->download_count) /* none waits for another */
        commands_barrier(lane, WORK_STAGES, WORK_STAGES);
    for (; batch->downloads_recorded < batch->download_count; batch->downloads_recorded++) {
        const Download *download = &batch->downloads[batch->downloads_recorded];
        lane->vk->vkCmdCopyBuffer(
            lane->handle, download->from.buffer->handle, batch->commands.staging.handle, 1,
            &(VkBufferCopy){download->from.offset, download->offset, download->size});
    }
}

void batch_next_command(Batch *batch) {
    record_downloads(batch);
    if (batch->has_commands || batch->download_count > 0) /* else batch_begin's barrier serves */
        commands_barrier(batch_lane(batch), WORK_STAGES, WORK_STAGES);
    batch->has_commands = true;
}

Status batch_bind(Batch *batch, const GpuDispatch *dispatch, Error *error) {
    const Gpu *gpu = batch->commands.gpu;
    const GpuPipeline *pipeline = dispatch->pipeline;
    const VkDescriptorSetAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = batch->descriptors,
        .descriptorSetCount = 1,
        .pSetLayouts = &pipeline->set_layout,
    };
    VkDescriptorSet set;
    TRY(vulkan_check(gpu->vk.vkAllocateDescriptorSets(gpu->device, &info, &set), "bind buffers",
                     error));
    VkDescriptorBufferInfo buffers[GPU_MAX_BINDINGS];
    VkWriteDescriptorSet writes[2 * GPU_MAX_BINDINGS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < pipeline->binding_count; i++) {
        buffers[i] =
            (VkDescriptorBufferInfo){dispatch->buffers[i]->handle, 0, dispatch->buffers[i]->size};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .dstBinding = i,
                                      .descriptorCount = 1,
                                      .descriptorType = binding_type(pipeline, i),
                                      .pBufferInfo = &buffers[i],
                                      .pTexelBufferView = pipeline->vector_bindings >> i & 1
                                                              ? &dispatch->buffers[i]->vectors
                                                              : &dispatch->buffers[i]->words};
        writes[count++] = write;
        if (pipeline->texel_bindings >> i & 1) {
            write.dstBinding += GPU_FIRST_TEXEL_BINDING;
            write.descriptorType = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
            writes[count++] = write;
        }
    }
    gpu->vk.vkUpdateDescriptorSets(gpu->device, count, writes, 0, NULL);
    gpu->vk.vkCmdBindDescriptorSets(batch_lane(batch)->handle, VK_PIPELINE_BIND_POINT_COMPUTE,
                                    pipeline->layout, 0, 1, &set, 0, NULL);
    return STATUS_OK;
}

Status batch_submit(Batch *batch, Error *error) {
    Lane *lane = batch_lane(batch);
    if (batch->timestamps)
        lane->vk->vkCmdWriteTimestamp(lane->handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                      batch->timestamps, 1);
    /* What nothing can overwrite first is read where it lies, if the host can reach that. */
    if (!batch->is_last || !batch->commands.gpu->shares_host_memory)
        record_downloads(batch);
    batch->recording = false;
    batch->submitted = clock_seconds();
    TRY(commands_flush_staging(&batch->commands, lane, error));
    TRY(commands_submit(&batch->commands, lane, error));
    batch->running = true;
    return STATUS_OK;
}

Status batch_collect(Batch *batch, double *seconds, Error *error) {
    const Gpu *gpu = batch->commands.gpu;
    batch->running = false;
    TRY(commands_wait(&batch->commands, batch_lane(batch), error));
    double taken = clock_seconds() - batch->submitted;
    if (batch->timestamps) {
        uint64_t ticks[2];
        TRY(vulkan_check(gpu->vk.vkGetQueryPoolResults(
                             gpu->device, batch->timestamps, 0, 2, sizeof ticks, ticks,
                             sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
                         "read the device's clock", error));
        taken = (double)((ticks[1] - ticks[0]) & gpu->tick_mask) * gpu->tick_seconds;
    }
    *seconds = batch_lane(batch)->compiles ? 0 : taken;
    for (size_t i = 0; i < batch->download_count; i++) {
        const Download *download = &batch->downloads[i];
        const char *bytes = i < batch->downloads_recorded
                                ? batch->commands.staging.mapped + download->offset
                                : mapped_bytes(download->from, download->size);
        memcpy(download->to, bytes, download->size);
    }
    return STATUS_OK;
}
