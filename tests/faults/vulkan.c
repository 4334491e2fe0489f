/* Vulkan's calls, through volk's table. "vulkan" fails one call for lack of memory. From the chosen
 * submission on, "lost" reports a lost device, and "silent" drops the work but reports success.
 * "crowded" refuses the buffers that other threads ask for, which are copies of frames. */
#include "fault.h"

#include "gpu/gpu.h"
#include "gpu/loader.h"

#include <unistd.h>

/* Every call that src/gpu makes and that can fail. */
/* clang-format off */
#define LOADER_CALLS(CALL) \
    CALL(vkCreateInstance, (const VkInstanceCreateInfo *a, const VkAllocationCallbacks *b, VkInstance *c), (a, b, c))
#define INSTANCE_CALLS(CALL) \
    CALL(vkCreateDebugUtilsMessengerEXT, (VkInstance a, const VkDebugUtilsMessengerCreateInfoEXT *b, const VkAllocationCallbacks *c, VkDebugUtilsMessengerEXT *d), (a, b, c, d)) \
    CALL(vkEnumerateDeviceExtensionProperties, (VkPhysicalDevice a, const char *b, uint32_t *c, VkExtensionProperties *d), (a, b, c, d)) \
    CALL(vkEnumeratePhysicalDevices, (VkInstance a, uint32_t *b, VkPhysicalDevice *c), (a, b, c)) \
    CALL(vkCreateDevice, (VkPhysicalDevice a, const VkDeviceCreateInfo *b, const VkAllocationCallbacks *c, VkDevice *d), (a, b, c, d))
#define DEVICE_CALLS(CALL) \
    CALL(vkAllocateCommandBuffers, (VkDevice a, const VkCommandBufferAllocateInfo *b, VkCommandBuffer *c), (a, b, c)) \
    CALL(vkAllocateDescriptorSets, (VkDevice a, const VkDescriptorSetAllocateInfo *b, VkDescriptorSet *c), (a, b, c)) \
    CALL(vkAllocateMemory, (VkDevice a, const VkMemoryAllocateInfo *b, const VkAllocationCallbacks *c, VkDeviceMemory *d), (a, b, c, d)) \
    CALL(vkBeginCommandBuffer, (VkCommandBuffer a, const VkCommandBufferBeginInfo *b), (a, b)) \
    CALL(vkBindBufferMemory, (VkDevice a, VkBuffer b, VkDeviceMemory c, VkDeviceSize d), (a, b, c, d)) \
    CALL(vkCreateBuffer, (VkDevice a, const VkBufferCreateInfo *b, const VkAllocationCallbacks *c, VkBuffer *d), (a, b, c, d)) \
    CALL(vkCreateBufferView, (VkDevice a, const VkBufferViewCreateInfo *b, const VkAllocationCallbacks *c, VkBufferView *d), (a, b, c, d)) \
    CALL(vkCreateCommandPool, (VkDevice a, const VkCommandPoolCreateInfo *b, const VkAllocationCallbacks *c, VkCommandPool *d), (a, b, c, d)) \
    CALL(vkCreateComputePipelines, (VkDevice a, VkPipelineCache b, uint32_t c, const VkComputePipelineCreateInfo *d, const VkAllocationCallbacks *e, VkPipeline *f), (a, b, c, d, e, f)) \
    CALL(vkCreateDescriptorPool, (VkDevice a, const VkDescriptorPoolCreateInfo *b, const VkAllocationCallbacks *c, VkDescriptorPool *d), (a, b, c, d)) \
    CALL(vkCreateDescriptorSetLayout, (VkDevice a, const VkDescriptorSetLayoutCreateInfo *b, const VkAllocationCallbacks *c, VkDescriptorSetLayout *d), (a, b, c, d)) \
    CALL(vkCreateFence, (VkDevice a, const VkFenceCreateInfo *b, const VkAllocationCallbacks *c, VkFence *d), (a, b, c, d)) \
    CALL(vkCreatePipelineLayout, (VkDevice a, const VkPipelineLayoutCreateInfo *b, const VkAllocationCallbacks *c, VkPipelineLayout *d), (a, b, c, d)) \
    CALL(vkCreateQueryPool, (VkDevice a, const VkQueryPoolCreateInfo *b, const VkAllocationCallbacks *c, VkQueryPool *d), (a, b, c, d)) \
    CALL(vkCreateShaderModule, (VkDevice a, const VkShaderModuleCreateInfo *b, const VkAllocationCallbacks *c, VkShaderModule *d), (a, b, c, d)) \
    CALL(vkEndCommandBuffer, (VkCommandBuffer a), (a)) \
    CALL(vkFlushMappedMemoryRanges, (VkDevice a, uint32_t b, const VkMappedMemoryRange *c), (a, b, c)) \
    CALL(vkGetQueryPoolResults, (VkDevice a, VkQueryPool b, uint32_t c, uint32_t d, size_t e, void *f, VkDeviceSize g, VkQueryResultFlags h), (a, b, c, d, e, f, g, h)) \
    CALL(vkInvalidateMappedMemoryRanges, (VkDevice a, uint32_t b, const VkMappedMemoryRange *c), (a, b, c)) \
    CALL(vkMapMemory, (VkDevice a, VkDeviceMemory b, VkDeviceSize c, VkDeviceSize d, VkMemoryMapFlags e, void **f), (a, b, c, d, e, f)) \
    CALL(vkQueueSubmit, (VkQueue a, uint32_t b, const VkSubmitInfo *c, VkFence d), (a, b, c, d)) \
    CALL(vkResetCommandBuffer, (VkCommandBuffer a, VkCommandBufferResetFlags b), (a, b)) \
    CALL(vkResetDescriptorPool, (VkDevice a, VkDescriptorPool b, VkDescriptorPoolResetFlags c), (a, b, c)) \
    CALL(vkResetFences, (VkDevice a, uint32_t b, const VkFence *c), (a, b, c)) \
    CALL(vkWaitForFences, (VkDevice a, uint32_t b, const VkFence *c, VkBool32 d, uint64_t e), (a, b, c, d, e))
/* clang-format on */

/* NOLINTBEGIN(*-reserved-identifier,bugprone-macro-parentheses): the linker's names. */
#define DEFINE_STAND_IN(name, parameters, arguments)                                               \
    static PFN_##name real_##name;                                                                 \
    static VkResult failing_##name parameters {                                                    \
        return fault_strikes("vulkan", #name) ? VK_ERROR_OUT_OF_DEVICE_MEMORY                      \
                                              : real_##name arguments;                             \
    }
LOADER_CALLS(DEFINE_STAND_IN)
INSTANCE_CALLS(DEFINE_STAND_IN)
DEVICE_CALLS(DEFINE_STAND_IN)

#define INSTALL(name, parameters, arguments)                                                       \
    real_##name = calls->name, calls->name = failing_##name;

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *work, VkFence fence) {
    if (fault_persists("lost", "vkQueueSubmit"))
        return VK_ERROR_DEVICE_LOST;
    return failing_vkQueueSubmit(queue, fault_persists("silent", "vkQueueSubmit") ? 0 : count, work,
                                 fence);
}

static VkResult wait(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                     uint64_t timeout) {
    return fault_persists("lost", "vkWaitForFences")
               ? VK_ERROR_DEVICE_LOST
               : failing_vkWaitForFences(device, count, fences, all, timeout);
}

VkResult __real_volkInitialize(void), __wrap_volkInitialize(void);
VkResult __wrap_volkInitialize(void) {
    if (fault_strikes("vulkan", "volkInitialize"))
        return VK_ERROR_INITIALIZATION_FAILED;
    VkResult result = __real_volkInitialize();
    real_vkCreateInstance = vkCreateInstance;
    vkCreateInstance = failing_vkCreateInstance;
    return result;
}

void __real_loader_load_instance(VkInstance instance, InstanceCalls *calls),
    __wrap_loader_load_instance(VkInstance instance, InstanceCalls *calls);
void __wrap_loader_load_instance(VkInstance instance, InstanceCalls *calls) {
    __real_loader_load_instance(instance, calls);
    INSTANCE_CALLS(INSTALL)
}

void __real_volkLoadDeviceTable(DeviceCalls *calls, VkDevice device),
    __wrap_volkLoadDeviceTable(DeviceCalls *calls, VkDevice device);
void __wrap_volkLoadDeviceTable(DeviceCalls *calls, VkDevice device) {
    __real_volkLoadDeviceTable(calls, device);
    DEVICE_CALLS(INSTALL)
    calls->vkQueueSubmit = submit;
    calls->vkWaitForFences = wait;
}

Status __real_gpu_buffer_create(Gpu *gpu, uint64_t size, GpuBuffer **buffer, Error *error),
    __wrap_gpu_buffer_create(Gpu *gpu, uint64_t size, GpuBuffer **buffer, Error *error);
Status __wrap_gpu_buffer_create(Gpu *gpu, uint64_t size, GpuBuffer **buffer, Error *error) {
    if (gettid() == getpid() || !fault_persists("crowded", "gpu_buffer_create"))
        return __real_gpu_buffer_create(gpu, size, buffer, error);
    *buffer = NULL;
    return error_set(error, STATUS_DEVICE, "out of device memory");
}
/* NOLINTEND(*-reserved-identifier,bugprone-macro-parentheses) */
