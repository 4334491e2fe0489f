/* Vulkan's functions. Each instance and each device has a table of its own, so that any number can
 * be open at once. Of volk's globals only the loader's own are filled in, once. */
#pragma once

#include <stdbool.h>
#include <volk.h>

/* clang-format off */
#define EACH_INSTANCE_CALL(CALL) \
    CALL(vkCreateDebugUtilsMessengerEXT) \
    CALL(vkCreateDevice) \
    CALL(vkDestroyDebugUtilsMessengerEXT) \
    CALL(vkDestroyInstance) \
    CALL(vkEnumerateDeviceExtensionProperties) \
    CALL(vkEnumeratePhysicalDevices) \
    CALL(vkGetDeviceProcAddr) \
    CALL(vkGetPhysicalDeviceFeatures2) \
    CALL(vkGetPhysicalDeviceMemoryProperties) \
    CALL(vkGetPhysicalDeviceProperties) \
    CALL(vkGetPhysicalDeviceProperties2) \
    CALL(vkGetPhysicalDeviceQueueFamilyProperties)
/* clang-format on */

/* One that the instance lacks is null. */
typedef struct InstanceCalls {
#define DECLARE_CALL(name) PFN_##name name;
    EACH_INSTANCE_CALL(DECLARE_CALL)
#undef DECLARE_CALL
} InstanceCalls;

typedef struct VolkDeviceTable DeviceCalls;

/* False if the machine has no Vulkan loader. */
bool loader_start(void);

void loader_load_instance(VkInstance instance, InstanceCalls *calls);
void loader_load_device(const InstanceCalls *instance, VkDevice device, DeviceCalls *calls);
