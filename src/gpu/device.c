/* Opening and closing a device. */
#include "gpu/internal.h"

#include "base/memory.h"
#include "base/tuning.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

enum {
    MAX_FAMILIES = 16
};

uint64_t subnormals_flush(void) {
    uint64_t saved = 0;
#if defined(__x86_64__)
    saved = _mm_getcsr();
    subnormals_restore(saved | 0x8040); /* flush-to-zero and denormals-are-zero */
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, fpcr" : "=r"(saved));
    subnormals_restore(saved | 1U << 24); /* flush-to-zero */
#endif
    return saved;
}

void subnormals_restore(uint64_t saved) {
#if defined(__x86_64__)
    _mm_setcsr((unsigned)saved);
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"(saved));
#else
    (void)saved; /* the self-test finds a driver that keeps subnormals */
#endif
}

static int find_family(const VkQueueFamilyProperties *families, uint32_t count, VkQueueFlags among,
                       VkQueueFlags wanted) {
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & among) == wanted)
            return (int)i;
    return -1;
}

static Status choose_queues(Gpu *gpu, VkPhysicalDevice physical, Error *error) {
    VkQueueFamilyProperties families[MAX_FAMILIES];
    uint32_t count = MAX_FAMILIES;
    gpu->instance.vk.vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    int compute = find_family(families, count, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_COMPUTE_BIT);
    if (compute < 0)
        return error_set(error, STATUS_DEVICE, "%s has no compute queue", gpu->info.name);
    int transfer = find_family(families, count, ~(VkQueueFlags)VK_QUEUE_SPARSE_BINDING_BIT,
                               VK_QUEUE_TRANSFER_BIT);
    gpu->queues[gpu->queue_count++].family = (uint32_t)compute;
    if (transfer >= 0)
        gpu->queues[gpu->queue_count++].family = (uint32_t)transfer;

    VkPhysicalDeviceProperties properties;
    gpu->instance.vk.vkGetPhysicalDeviceProperties(physical, &properties);
    uint32_t bits = families[compute].timestampValidBits;
    gpu->tick_mask = bits == 0 ? 0 : UINT64_MAX >> (64 - bits);
    gpu->tick_seconds = properties.limits.timestampPeriod * 1e-9;
    return STATUS_OK;
}

static Status create_device(Gpu *gpu, VkPhysicalDevice physical, Error *error) {
    static const float priority = 1;
    VkDeviceQueueCreateInfo queues[COUNT_OF(gpu->queues)];
    for (uint32_t i = 0; i < gpu->queue_count; i++)
        queues[i] = (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                              .queueFamilyIndex = gpu->queues[i].family,
                                              .queueCount = 1,
                                              .pQueuePriorities = &priority};
    const VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
        .bufferDeviceAddress = VK_TRUE};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = gpu->info.gives_addresses ? &addresses : NULL,
                                     .queueCreateInfoCount = gpu->queue_count,
                                     .pQueueCreateInfos = queues};
    VkDevice device;
    TRY(vulkan_check(gpu->instance.vk.vkCreateDevice(physical, &info, NULL, &device),
                     "open the device", error));
    gpu->device = device;
    loader_load_device(&gpu->instance.vk, device, &gpu->vk);
    for (uint32_t i = 0; i < gpu->queue_count; i++)
        gpu->vk.vkGetDeviceQueue(device, gpu->queues[i].family, 0, &gpu->queues[i].handle);
    return STATUS_OK;
}

static Status open_device(Gpu *gpu, const GpuOptions *options, Error *error) {
    gpu->reporter = options->reporter ? *options->reporter : (Reporter){0};
    TRY(instance_create(&gpu->instance, error));
    size_t index;
    TRY(select_device(&gpu->instance, options, &index, error));
    VkPhysicalDevice physical = gpu->instance.devices[index];
    gpu->info = gpu->instance.infos[index];
    gpu->timeout = options->timeout > 0 ? options->timeout : GPU_DEFAULT_TIMEOUT;
    gpu->instance.vk.vkGetPhysicalDeviceMemoryProperties(physical, &gpu->memory);
    gpu->shares_host_memory = buffer_device_memory_is_hosts(gpu) && !tuning_get("staging", 0);
    TRY(choose_queues(gpu, physical, error));
    TRY(create_device(gpu, physical, error));
    if (gpu->info.kind == GPU_CPU)
        TRY(pool_create(1, &gpu->compiler, error));
    return stream_init(gpu, error);
}

Status gpu_open(const GpuOptions *options, Gpu **gpu, Error *error) {
    *gpu = memory_allocate(1, sizeof(Gpu));
    if (!*gpu)
        return error_memory(error);
    for (size_t i = 0; i < COUNT_OF((*gpu)->queues); i++)
        pthread_mutex_init(&(*gpu)->queues[i].lock, NULL);
    uint64_t saved = subnormals_flush();
    Status status = open_device(*gpu, options, error);
    subnormals_restore(saved);
    if (status != STATUS_OK) {
        gpu_close(*gpu);
        *gpu = NULL;
    }
    return status;
}

void gpu_close(Gpu *gpu) {
    /* An abandoned device's threads may still reach this memory. */
    if (!gpu || gpu->abandoned)
        return;
    pool_destroy(gpu->compiler);
    if (gpu->device) {
        bool reported = gpu->instance.complained;
        pipelines_release_idle(gpu);
        stream_release(gpu);
        gpu->vk.vkDestroyDevice(gpu->device, NULL);
        /* Only now can the validation layer name objects that were never destroyed. */
        Error error = {0};
        if (!reported && instance_check_validation(&gpu->instance, &error) != STATUS_OK)
            report(&gpu->reporter, REPORT_WARNING, "%s", error.message);
    }
    instance_destroy(&gpu->instance);
    for (size_t i = 0; i < COUNT_OF(gpu->queues); i++)
        pthread_mutex_destroy(&gpu->queues[i].lock);
    memory_free(gpu);
}

const GpuInfo *gpu_info(const Gpu *gpu) {
    return &gpu->info;
}
