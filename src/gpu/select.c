/* What each device is, and which one to use. */
#include "gpu/internal.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/pool.h"
#include "base/text.h"
#include "base/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* lavapipe counts the iterations of all of an invocation's loops, and ends them at this many. */
enum {
    LAVAPIPE_LOOP_ITERATIONS = 65535
};

const char *gpu_kind_name(GpuKind kind) {
    static const char *const names[] = {
        [GPU_CPU] = "cpu",           [GPU_OTHER] = "other",           [GPU_VIRTUAL] = "virtual",
        [GPU_DISCRETE] = "discrete", [GPU_INTEGRATED] = "integrated",
    };
    return names[kind];
}

static GpuKind kind_of(VkPhysicalDeviceType type) {
    switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU:
        return GPU_DISCRETE;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU:
        return GPU_INTEGRATED;
    case VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU:
        return GPU_VIRTUAL;
    case VK_PHYSICAL_DEVICE_TYPE_CPU:
        return GPU_CPU;
    default:
        return GPU_OTHER;
    }
}

static uint64_t largest_local_heap(VkPhysicalDevice device) {
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(device, &memory);
    uint64_t largest = 0;
    for (uint32_t i = 0; i < memory.memoryHeapCount; i++)
        if (memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            largest = size_max(largest, memory.memoryHeaps[i].size);
    return largest;
}

static uint64_t identity_of(const VkPhysicalDeviceProperties *core, const GpuInfo *info) {
    const uint32_t numbers[] = {core->vendorID, core->deviceID, core->driverVersion};
    Hasher hasher;
    hash_begin(&hasher);
    hash_update(&hasher, numbers, sizeof numbers);
    hash_update(&hasher, core->pipelineCacheUUID, sizeof core->pipelineCacheUUID);
    hash_update_string(&hasher, info->name);
    hash_update_string(&hasher, info->driver_version);
    return hash_end(&hasher);
}

static uint32_t lowered(const char *name, uint64_t limit) {
    return (uint32_t)size_min(limit, tuning_get(name, limit));
}

static GpuLimits limits_of(const VkPhysicalDeviceLimits *limits, uint64_t largest_allocation) {
    return (GpuLimits){
        .storage_bytes =
            lowered("storage_bytes", size_min(limits->maxStorageBufferRange, largest_allocation)),
        .uniform_bytes = lowered("uniform_bytes", limits->maxUniformBufferRange),
        .shared_bytes = limits->maxComputeSharedMemorySize,
        .storage_buffers = limits->maxPerStageDescriptorStorageBuffers,
        .groups = lowered("groups", limits->maxComputeWorkGroupCount[0]),
        .group_size =
            size_min(limits->maxComputeWorkGroupSize[0], limits->maxComputeWorkGroupInvocations),
    };
}

static uint32_t count_processors(VkPhysicalDevice device, const GpuInfo *info, VkDriverId driver) {
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &nvidia};
    if (driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY && vkGetPhysicalDeviceProperties2)
        vkGetPhysicalDeviceProperties2(device, &all);
    return (uint32_t)size_max(info->kind == GPU_CPU ? pool_processor_count() : nvidia.shaderSMCount,
                              1);
}

static bool has_addresses(VkPhysicalDevice device) {
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &addresses};
    vkGetPhysicalDeviceFeatures2(device, &all);
    return addresses.bufferDeviceAddress;
}

GpuInfo select_describe(VkPhysicalDevice device, unsigned index) {
    VkPhysicalDeviceFloatControlsProperties floats = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES,
        .pNext = &floats,
        .driverName = "unknown"};
    VkPhysicalDeviceMaintenance3Properties sizes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    VkPhysicalDeviceSubgroupProperties subgroup = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES, .pNext = &sizes};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &subgroup};
    const VkPhysicalDeviceProperties *core = &all.properties;
    vkGetPhysicalDeviceProperties(device, &all.properties);
    sizes.pNext = core->apiVersion >= VK_API_VERSION_1_2 ? &driver : NULL;
    bool usable = core->apiVersion >= VK_API_VERSION_1_1 && vkGetPhysicalDeviceProperties2;
    if (usable)
        vkGetPhysicalDeviceProperties2(device, &all);

    GpuInfo info = {
        .index = index,
        .api_major = VK_API_VERSION_MAJOR(core->apiVersion),
        .api_minor = VK_API_VERSION_MINOR(core->apiVersion),
        .kind = kind_of(core->deviceType),
        .usable = usable,
        .keeps_special_values = floats.shaderSignedZeroInfNanPreserveFloat32,
        .can_vote = (subgroup.supportedOperations & VK_SUBGROUP_FEATURE_VOTE_BIT) &&
                    (subgroup.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT),
        .limits = limits_of(&core->limits, sizes.maxMemoryAllocationSize),
    };
    snprintf(info.name, sizeof info.name, "%s", core->deviceName);
    snprintf(info.driver, sizeof info.driver, "%s", driver.driverName);
    if (driver.driverInfo[0])
        snprintf(info.driver_version, sizeof info.driver_version, "%s", driver.driverInfo);
    else
        snprintf(info.driver_version, sizeof info.driver_version, "%#x", core->driverVersion);
    info.binds_texels = info.kind == GPU_CPU &&
                        tuning_get("texels", text_starts_with(info.driver_version, "Mesa 22."));
    info.gives_addresses =
        usable && core->apiVersion >= VK_API_VERSION_1_2 &&
        tuning_get("addresses", driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY) &&
        has_addresses(device);
    info.limits.subgroup_size = subgroup.subgroupSize;
    info.limits.processors = count_processors(device, &info, driver.driverID);
    info.identity = identity_of(core, &info);
    /* A CPU driver's heap is a nominal figure; what it allocates is the host's memory. */
    info.limits.memory = info.kind == GPU_CPU
                             ? (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE)
                             : largest_local_heap(device);
    bool capped = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE || strstr(info.name, "llvmpipe");
    info.limits.loop_iterations =
        (uint32_t)tuning_get("loop_iterations", capped ? LAVAPIPE_LOOP_ITERATIONS : 0);
    return info;
}

static bool matches(const GpuInfo *info, const char *wanted) {
    if (!wanted || !wanted[0])
        return true;
    /* Longer numbers are parts of names, such as 4090. */
    if (strlen(wanted) <= 2 && wanted[strspn(wanted, "0123456789")] == '\0')
        return strtoul(wanted, NULL, 10) == info->index;
    bool by_alias = strcasecmp(wanted, "lavapipe") == 0 && strstr(info->name, "llvmpipe");
    return by_alias || strcasestr(info->name, wanted);
}

static int best_match(const Instance *instance, const char *wanted) {
    const GpuInfo *best = NULL;
    for (size_t i = 0; i < instance->device_count; i++) {
        const GpuInfo *info = &instance->infos[i];
        if (info->usable && matches(info, wanted) &&
            (!best || info->kind > best->kind ||
             (info->kind == best->kind && info->limits.memory > best->limits.memory)))
            best = info;
    }
    return best ? (int)best->index : -1;
}

Status select_device(const Instance *instance, const GpuOptions *options, size_t *index,
                     Error *error) {
    const char *wanted = options->device ? options->device : getenv("LODESTONE_DEVICE");
    bool chosen = wanted && wanted[0];
    int best = best_match(instance, wanted);
    if (best < 0 && chosen)
        return error_set(error, STATUS_DEVICE,
                         "%s: no usable device matches \"%s\"; `lodestone devices` lists them",
                         options->device ? "--device" : "LODESTONE_DEVICE", wanted);
    if (best < 0)
        return error_set(error, STATUS_DEVICE, "no device has Vulkan 1.1; update its driver");
    const GpuInfo *info = &instance->infos[best];
    if (info->kind == GPU_CPU && options->require_gpu)
        return error_set(error, STATUS_DEVICE,
                         "--require-gpu: %s is a CPU driver; `lodestone devices` lists the devices",
                         info->name);
    if (info->kind == GPU_CPU && !chosen)
        report(options->reporter, REPORT_NOTE, "no GPU found; running on the CPU with %s",
               info->name);
    *index = (size_t)best;
    return STATUS_OK;
}

Status gpu_list(GpuInfo devices[GPU_MAX_DEVICES], size_t *count, int *best, Error *error) {
    Instance instance = {0};
    Status status = instance_create(&instance, error);
    memcpy(devices, instance.infos, instance.device_count * sizeof *devices);
    *count = instance.device_count;
    *best = best_match(&instance, getenv("LODESTONE_DEVICE"));
    instance_destroy(&instance);
    return status;
}
