/* Submitting a command buffer, and finding out that it really ran. */
#include "gpu/internal.h"

#include "base/memory.h"
#include "base/stop.h"

#include <string.h>

static const uint64_t POLL_NANOSECONDS = 100000000;

enum {
    LANE_ALIGNMENT = 256 /* the largest nonCoherentAtomSize that Vulkan allows */
};

/* Lanes this wide will all be busy, and their threads would queue up to prepare them. */
static const uint64_t BUSY_LANE_BYTES = 2 << 20;

static atomic_bool any_abandoned;

bool gpu_any_abandoned(void) {
    return any_abandoned;
}

static Status prepare_lane(const Commands *commands, Lane *lane, Error *error) {
    const VkCommandBufferAllocateInfo buffer = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = commands->pool,
        .commandBufferCount = 1,
    };
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    const Gpu *gpu = commands->gpu;
    if (!lane->handle)
        TRY(vulkan_check(gpu->vk.vkAllocateCommandBuffers(gpu->device, &buffer, &lane->handle),
                         "create a command buffer", error));
    if (!lane->fence)
        TRY(vulkan_check(gpu->vk.vkCreateFence(gpu->device, &fence, NULL, &lane->fence),
                         "create a fence", error));
    return vulkan_check(lane->vk->vkResetCommandBuffer(lane->handle, 0), "reset a command buffer",
                        error);
}

static uint64_t lane_bytes(const Commands *commands) {
    return size_round_up(commands->capacity + sizeof(uint32_t), LANE_ALIGNMENT);
}

Status commands_init(Commands *commands, Gpu *gpu, Queue *queue, size_t lanes, uint64_t capacity,
                     Error *error) {
    *commands = (Commands){.gpu = gpu, .queue = queue, .capacity = capacity};
    commands->lanes = memory_allocate(lanes, sizeof(Lane));
    if (!commands->lanes)
        return error_memory(error);
    commands->lane_count = lanes;
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = queue->family};
    TRY(vulkan_check(gpu->vk.vkCreateCommandPool(gpu->device, &pool, NULL, &commands->pool),
                     "create a command pool", error));
    uint64_t stride = lane_bytes(commands);
    TRY(buffer_init(gpu, &commands->staging, lanes * stride, BUFFER_STAGING, error));
    for (size_t i = 0; i < lanes; i++) {
        commands->lanes[i].vk = &gpu->vk;
        commands->lanes[i].offset = i * stride;
        memset(commands->staging.mapped + i * stride + capacity, 0, sizeof(uint32_t));
        if (capacity >= BUSY_LANE_BYTES)
            TRY(prepare_lane(commands, &commands->lanes[i], error));
        TRY(commands_flush_staging(commands, &commands->lanes[i], error));
    }
    return STATUS_OK;
}

void commands_release(Commands *commands) {
    Gpu *gpu = commands->gpu;
    if (gpu && !gpu->abandoned) {
        gpu->vk.vkDestroyCommandPool(gpu->device, commands->pool, NULL);
        for (size_t i = 0; i < commands->lane_count; i++)
            gpu->vk.vkDestroyFence(gpu->device, commands->lanes[i].fence, NULL);
        buffer_release(gpu, &commands->staging);
    }
    memory_free(commands->lanes);
}

Status commands_begin(const Commands *commands, Lane *lane, Error *error) {
    if (commands->gpu->abandoned)
        return error_set(error, STATUS_DEVICE,
                         "the device is still busy with work that never ends");
    TRY(prepare_lane(commands, lane, error));
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return vulkan_check(lane->vk->vkBeginCommandBuffer(lane->handle, &begin), "record commands",
                        error);
}

void commands_barrier(const Lane *lane, VkPipelineStageFlags from, VkPipelineStageFlags to) {
    const VkMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
    };
    lane->vk->vkCmdPipelineBarrier(lane->handle, from, to, 0, 1, &barrier, 0, NULL, 0, NULL);
}

/* Only this lane's part: the cost grows with the range, and other lanes may be in use. */
static Status synchronize_staging(const Commands *commands, const Lane *lane,
                                  PFN_vkFlushMappedMemoryRanges direction, Error *error) {
    if (commands->staging.coherent)
        return STATUS_OK;
    const VkMappedMemoryRange range = {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                       .memory = commands->staging.memory,
                                       .offset = lane->offset,
                                       .size = lane_bytes(commands)};
    return vulkan_check(direction(commands->gpu->device, 1, &range), "share memory", error);
}

Status commands_flush_staging(const Commands *commands, const Lane *lane, Error *error) {
    return synchronize_staging(commands, lane, lane->vk->vkFlushMappedMemoryRanges, error);
}

Status commands_submit(const Commands *commands, Lane *lane, Error *error) {
    /* A wait may report success on a lost device, so the last command leaves proof. */
    commands_barrier(lane, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT);
    lane->vk->vkCmdFillBuffer(lane->handle, commands->staging.handle,
                              lane->offset + commands->capacity, sizeof lane->stamp, ++lane->stamp);
    commands_barrier(lane, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT);
    TRY(vulkan_check(lane->vk->vkEndCommandBuffer(lane->handle), "record commands", error));
    TRY(vulkan_check(commands->gpu->vk.vkResetFences(commands->gpu->device, 1, &lane->fence),
                     "reset a fence", error));
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &lane->handle};
    pthread_mutex_lock(&commands->queue->lock);
    VkResult result = lane->vk->vkQueueSubmit(commands->queue->handle, 1, &info, lane->fence);
    pthread_mutex_unlock(&commands->queue->lock);
    return vulkan_check(result, "submit work", error);
}

static Status abandon(Gpu *gpu, Error *error) {
    gpu->abandoned = any_abandoned = true;
    if (stop_signal())
        return stop_error(error);
    return error_set(error, STATUS_DEVICE,
                     "%s did not finish one piece of work in %g s; look for a kernel loop that "
                     "never ends, or raise the timeout",
                     gpu->info.name, gpu->timeout);
}

static Status wait(const Commands *commands, const Lane *lane, Error *error) {
    Gpu *gpu = commands->gpu;
    /* Counting polls, not the clock, leaves out the time for which a scheduler suspends the job. */
    uint64_t polls = 0;
    VkResult result;
    while ((result = gpu->vk.vkWaitForFences(gpu->device, 1, &lane->fence, VK_TRUE,
                                             POLL_NANOSECONDS)) == VK_TIMEOUT) {
        polls += !lane->compiles;
        if (stop_overdue() || (double)(polls * POLL_NANOSECONDS) * 1e-9 >= gpu->timeout)
            return abandon(gpu, error);
    }
    if (result != VK_SUCCESS) { /* the work may still be running, and its buffers are about to go */
        pthread_mutex_lock(&commands->queue->lock);
        lane->vk->vkQueueWaitIdle(commands->queue->handle);
        pthread_mutex_unlock(&commands->queue->lock);
    }
    return vulkan_check(result, "wait for the device", error);
}

Status commands_wait(const Commands *commands, const Lane *lane, Error *error) {
    TRY(wait(commands, lane, error));
    TRY(synchronize_staging(commands, lane, lane->vk->vkInvalidateMappedMemoryRanges, error));
    const char *stamp = commands->staging.mapped + lane->offset + commands->capacity;
    if (memcmp(stamp, &lane->stamp, sizeof lane->stamp) != 0)
        return vulkan_check(VK_ERROR_DEVICE_LOST, "finish the work", error);
    return instance_check_validation(&commands->gpu->instance, error);
}
