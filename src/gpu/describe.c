/* What each device is, as its driver tells. */
#include "gpu/internal.h"

#include "base/cgroup.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "base/tuning.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* lavapipe counts the iterations of all of an invocation's loops, and ends them at this many. */
enum {
    LAVAPIPE_LOOP_ITERATIONS = 65535
};

enum {
    PROGRAM_BYTES = 256 * 1024 * 1024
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

static uint64_t largest_local_heap(const InstanceCalls *vk, VkPhysicalDevice device) {
    VkPhysicalDeviceMemoryProperties memory;
    vk->vkGetPhysicalDeviceMemoryProperties(device, &memory);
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

static uint32_t count_processors(const InstanceCalls *vk, VkPhysicalDevice device,
                                 const GpuInfo *info, VkDriverId driver) {
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &nvidia};
    if (driver == VK_DRIVER_ID_NVIDIA_PROPRIETARY && vk->vkGetPhysicalDeviceProperties2)
        vk->vkGetPhysicalDeviceProperties2(device, &all);
    return (uint32_t)size_max(info->kind == GPU_CPU ? pool_processor_count() : nvidia.shaderSMCount,
                              1);
}

static bool has_addresses(const InstanceCalls *vk, VkPhysicalDevice device) {
    VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};
    VkPhysicalDeviceFeatures2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &addresses};
    vk->vkGetPhysicalDeviceFeatures2(device, &all);
    return addresses.bufferDeviceAddress;
}

/* A group's limit also covers the program itself, its compilers and its writers. */
static uint64_t find_host_memory(void) {
    uint64_t limit = cgroup_memory_limit("");
    return size_min((uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE),
                    limit - size_min(limit / 2, PROGRAM_BYTES));
}

static GpuInfo describe(const InstanceCalls *vk, VkPhysicalDevice device, unsigned index,
                        uint64_t host_memory) {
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
    vk->vkGetPhysicalDeviceProperties(device, &all.properties);
    sizes.pNext = core->apiVersion >= VK_API_VERSION_1_2 ? &driver : NULL;
    bool usable = core->apiVersion >= VK_API_VERSION_1_1 && vk->vkGetPhysicalDeviceProperties2;
    if (usable)
        vk->vkGetPhysicalDeviceProperties2(device, &all);

    GpuInfo info = {
        .index = index,
        .api_major = VK_API_VERSION_MAJOR(core->apiVersion),
        .api_minor = VK_API_VERSION_MINOR(core->apiVersion),
        .vendor = core->vendorID,
        .model = core->deviceID,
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
        has_addresses(vk, device);
    info.limits.subgroup_size = subgroup.subgroupSize;
    info.limits.processors = count_processors(vk, device, &info, driver.driverID);
    info.identity = identity_of(core, &info);
    /* A CPU driver's heap is a nominal figure; what it allocates is the host's memory. */
    info.limits.memory = info.kind == GPU_CPU ? host_memory : largest_local_heap(vk, device);
    info.limits.host_memory = host_memory;
    bool capped = driver.driverID == VK_DRIVER_ID_MESA_LLVMPIPE || strstr(info.name, "llvmpipe");
    info.limits.loop_iterations =
        (uint32_t)tuning_get("loop_iterations", capped ? LAVAPIPE_LOOP_ITERATIONS : 0);
    return info;
}

static Status has_extension(const InstanceCalls *vk, VkPhysicalDevice device, const char *name,
                            bool *found, Error *error) {
    const char *action = "list a device's extensions";
    uint32_t count;
    TRY(vulkan_check(vk->vkEnumerateDeviceExtensionProperties(device, NULL, &count, NULL), action,
                     error));
    VkExtensionProperties *all = memory_allocate(count + 1, sizeof *all);
    if (!all)
        return error_memory(error);
    Status status = vulkan_check(
        vk->vkEnumerateDeviceExtensionProperties(device, NULL, &count, all), action, error);
    *found = false;
    for (uint32_t i = 0; status == STATUS_OK && i < count; i++)
        *found |= strcmp(all[i].extensionName, name) == 0;
    memory_free(all);
    return status;
}

static void spell_uuid(const uint8_t bytes[VK_UUID_SIZE], char *to) {
    if (memcmp(bytes, (uint8_t[VK_UUID_SIZE]){0}, VK_UUID_SIZE) == 0)
        return;
    for (size_t i = 0; i < VK_UUID_SIZE; i++)
        to += snprintf(to, 4, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
}

/* Adds the UUID and the PCI address. */
static Status locate(const InstanceCalls *vk, VkPhysicalDevice device, GpuInfo *info,
                     Error *error) {
    if (!info->usable)
        return STATUS_OK;
    bool on_bus;
    TRY(has_extension(vk, device, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, &on_bus, error));
    VkPhysicalDevicePCIBusInfoPropertiesEXT bus = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES,
                                        on_bus ? &bus : NULL};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    vk->vkGetPhysicalDeviceProperties2(device, &all);
    spell_uuid(ids.deviceUUID, info->uuid);
    if (on_bus)
        snprintf(info->pci, sizeof info->pci, "%04x:%02x:%02x.%x", bus.pciDomain, bus.pciBus & 0xff,
                 bus.pciDevice & 0xff, bus.pciFunction & 0xf);
    return STATUS_OK;
}

Status describe_devices(Instance *instance, uint32_t count, Error *error) {
    uint64_t host_memory = find_host_memory();
    for (uint32_t i = 0; i < count; i++) {
        instance->infos[i] = describe(&instance->vk, instance->devices[i], i, host_memory);
        TRY(locate(&instance->vk, instance->devices[i], &instance->infos[i], error));
    }
    instance->device_count = count;
    return STATUS_OK;
}
