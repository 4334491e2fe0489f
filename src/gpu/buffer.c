/* Buffers, each with its own allocation: there are few, and they are large. */
#include "gpu/internal.h"

#include "base/memory.h"

enum {
    LOCAL = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    VISIBLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    COHERENT = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
    CACHED = VK_MEMORY_PROPERTY_HOST_CACHED_BIT, /* without it, the host reads far slower */
    SHARED = LOCAL | VISIBLE | COHERENT | CACHED,
    LARGE_BYTES = 4 * 1024 * 1024,
    /* lavapipe compiles a shader again unless all its texels' views are multiples of this, and all
     * their buffers alike in being powers of two. So each buffer is a little longer than its view.
     */
    TEXEL_STEP_BYTES = 65536,
};

static int find_memory_type(const Gpu *gpu, uint32_t allowed, VkMemoryPropertyFlags wanted) {
    for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++)
        if ((allowed >> i & 1) && (gpu->memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return (int)i;
    return -1;
}

bool buffer_device_memory_is_hosts(const Gpu *gpu) {
    return gpu->info.kind != GPU_DISCRETE && find_memory_type(gpu, UINT32_MAX, SHARED) >= 0;
}

static int choose_memory_type(const Gpu *gpu, uint32_t allowed, BufferUse use) {
    if (use == BUFFER_DEVICE)
        return find_memory_type(gpu, allowed, gpu->shares_host_memory ? SHARED : LOCAL);
    static const VkMemoryPropertyFlags staging[] = {VISIBLE | CACHED | COHERENT, VISIBLE | CACHED,
                                                    VISIBLE};
    int type = -1;
    for (size_t i = 0; i < COUNT_OF(staging) && type < 0; i++)
        type = find_memory_type(gpu, allowed, staging[i]);
    return type;
}

static bool has_address(const Gpu *gpu, BufferUse use) {
    return gpu->info.gives_addresses && use == BUFFER_DEVICE;
}

static Status allocate(Gpu *gpu, GpuBuffer *buffer, BufferUse use, uint64_t size, int type,
                       Error *error) {
    VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                 .allocationSize = size,
                                 .memoryTypeIndex = (uint32_t)type};
    /* NVIDIA's driver is far quicker to give memory that it knows to be for one buffer. */
    const VkMemoryDedicatedAllocateInfo dedicated = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .buffer = buffer->handle};
    if (use == BUFFER_DEVICE && size >= LARGE_BYTES)
        info.pNext = &dedicated;
    const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                             info.pNext, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    if (has_address(gpu, use))
        info.pNext = &flags;
    VkDeviceMemory memory;
    TRY(vulkan_check(gpu->vk.vkAllocateMemory(gpu->device, &info, NULL, &memory),
                     "allocate a buffer", error));
    buffer->memory = memory;
    return STATUS_OK;
}

static Status attach_memory(Gpu *gpu, GpuBuffer *buffer, BufferUse use, Error *error) {
    VkMemoryRequirements needs;
    gpu->vk.vkGetBufferMemoryRequirements(gpu->device, buffer->handle, &needs);
    int type = choose_memory_type(gpu, needs.memoryTypeBits, use);
    if (type < 0)
        return error_set(error, STATUS_DEVICE, "%s has no memory fit for buffers", gpu->info.name);
    TRY(allocate(gpu, buffer, use, needs.size, type, error));
    VkDeviceMemory memory = buffer->memory;
    buffer->coherent = gpu->memory.memoryTypes[type].propertyFlags & COHERENT;
    TRY(vulkan_check(gpu->vk.vkBindBufferMemory(gpu->device, buffer->handle, memory, 0),
                     "bind a buffer", error));
    const VkBufferDeviceAddressInfo whose = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                             .buffer = buffer->handle};
    if (has_address(gpu, use))
        buffer->address = gpu->vk.vkGetBufferDeviceAddress(gpu->device, &whose);
    if (use == BUFFER_DEVICE && !gpu->shares_host_memory)
        return STATUS_OK;
    void *mapped;
    TRY(vulkan_check(gpu->vk.vkMapMemory(gpu->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped),
                     "map a buffer", error));
    buffer->mapped = mapped;
    return STATUS_OK;
}

static Status view_as(const Gpu *gpu, const GpuBuffer *buffer, VkFormat format, VkBufferView *made,
                      Error *error) {
    const VkBufferViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                         .buffer = buffer->handle,
                                         .format = format,
                                         .range = size_round_up(buffer->size, TEXEL_STEP_BYTES)};
    VkBufferView view;
    TRY(vulkan_check(gpu->vk.vkCreateBufferView(gpu->device, &info, NULL, &view), "view a buffer",
                     error));
    *made = view;
    return STATUS_OK;
}

/* A buffer that is too large to bind needs no view. */
static Status view_as_texels(const Gpu *gpu, GpuBuffer *buffer, Error *error) {
    if (buffer->size > gpu->info.limits.storage_bytes &&
        buffer->size > gpu->info.limits.uniform_bytes)
        return STATUS_OK;
    TRY(view_as(gpu, buffer, VK_FORMAT_R32G32B32A32_UINT, &buffer->vectors, error));
    return view_as(gpu, buffer, VK_FORMAT_R32_UINT, &buffer->words, error);
}

Status buffer_init(Gpu *gpu, GpuBuffer *buffer, uint64_t size, BufferUse use, Error *error) {
    const uint32_t families[] = {gpu->queues[0].family, gpu->queues[1].family};
    size = size_max(size, 16);
    bool has_texels = gpu->info.binds_texels && use == BUFFER_DEVICE;
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = has_texels ? size_round_up(size, TEXEL_STEP_BYTES) + 16 : size,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 (has_texels ? VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT : 0) |
                 (has_address(gpu, use) ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0),
        .sharingMode =
            gpu->queue_count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = gpu->queue_count,
        .pQueueFamilyIndices = families,
    };
    VkBuffer handle;
    TRY(vulkan_check(gpu->vk.vkCreateBuffer(gpu->device, &info, NULL, &handle), "create a buffer",
                     error));
    *buffer = (GpuBuffer){.handle = handle, .size = size};
    TRY(attach_memory(gpu, buffer, use, error));
    return has_texels ? view_as_texels(gpu, buffer, error) : STATUS_OK;
}

void buffer_release(Gpu *gpu, GpuBuffer *buffer) {
    if (gpu->abandoned)
        return;
    gpu->vk.vkDestroyBufferView(gpu->device, buffer->vectors, NULL);
    gpu->vk.vkDestroyBufferView(gpu->device, buffer->words, NULL);
    gpu->vk.vkDestroyBuffer(gpu->device, buffer->handle, NULL);
    gpu->vk.vkFreeMemory(gpu->device, buffer->memory, NULL);
}

/* Leaves the stream alone, since it may be called on another thread. */
Status gpu_buffer_create(Gpu *gpu, uint64_t size, GpuBuffer **buffer, Error *error) {
    *buffer = memory_allocate(1, sizeof(GpuBuffer));
    if (!*buffer)
        return error_memory(error);
    Status status = buffer_init(gpu, *buffer, size, BUFFER_DEVICE, error);
    if (status != STATUS_OK) {
        buffer_release(gpu, *buffer);
        memory_free(*buffer);
        *buffer = NULL;
    }
    return status;
}

uint64_t gpu_buffer_address(const GpuBuffer *buffer) {
    return buffer->address;
}

void gpu_buffer_destroy(Gpu *gpu, GpuBuffer *buffer) {
    if (!buffer)
        return;
    stream_flush(gpu);
    buffer_release(gpu, buffer);
    memory_free(buffer);
}
