/* The Vulkan loader, the instance, and the validation layer's messages. */
#include "gpu/internal.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_ADVICE                                                                              \
    "install your GPU's Vulkan driver, or mesa-vulkan-drivers to run on the CPU (in a container, " \
    "NVIDIA's driver also needs libegl1 and the other glvnd libraries)"

void vulkan_describe(VkResult result, const char *action, Error *error) {
    static const struct {
        VkResult result;
        const char *cause;
    } causes[] = {
        {VK_ERROR_OUT_OF_HOST_MEMORY, "the driver is out of memory"},
        {VK_ERROR_OUT_OF_DEVICE_MEMORY,
         "out of device memory; use fewer particles, or split them into shards"},
        {VK_ERROR_DEVICE_LOST, "the device was lost"},
        {VK_ERROR_INITIALIZATION_FAILED, "the driver failed to start"},
        {VK_ERROR_LAYER_NOT_PRESENT,
         "LODESTONE_VALIDATE is set, but vulkan-validationlayers is not installed"},
        {VK_ERROR_INCOMPATIBLE_DRIVER, "no Vulkan driver was found; " DRIVER_ADVICE},
    };
    error_replace(error, STATUS_DEVICE, "cannot %s: Vulkan error %d", action, (int)result);
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].result == result)
            error_replace(error, STATUS_DEVICE, "cannot %s: %s", action, causes[i].cause);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL keep_first_complaint(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *context) {
    (void)severity, (void)type;
    Instance *instance = context;
    if (!atomic_exchange(&instance->complaining, true)) {
        /* Newer layers leave the rule's name out of the message. */
        const char *rule = data->pMessageIdName;
        bool named = !rule || strstr(data->pMessage, rule);
        snprintf(instance->complaint, sizeof instance->complaint, "%s%s%s", named ? "" : rule,
                 named ? "" : ": ", data->pMessage);
        instance->complained = true;
    }
    return VK_FALSE;
}

Status instance_check_validation(const Instance *instance, Error *error) {
    if (instance->complained)
        return error_set(error, STATUS_DEVICE, "validation layer: %s", instance->complaint);
    return STATUS_OK;
}

static Status listen_to_validation(Instance *instance, Error *error) {
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = keep_first_complaint,
        .pUserData = instance,
    };
    return vulkan_check(instance->vk.vkCreateDebugUtilsMessengerEXT(instance->handle, &info, NULL,
                                                                    &instance->messenger),
                        "receive validation messages", error);
}

static Status find_devices(Instance *instance, Error *error) {
    uint32_t count = GPU_MAX_DEVICES;
    VkResult result =
        instance->vk.vkEnumeratePhysicalDevices(instance->handle, &count, instance->devices);
    /* The loader's answer when drivers are installed and none of them has a device. */
    if (result == VK_ERROR_INITIALIZATION_FAILED || (result == VK_SUCCESS && count == 0))
        return error_set(error, STATUS_DEVICE, "no Vulkan device was found; " DRIVER_ADVICE);
    TRY(vulkan_check(result, "list the Vulkan devices", error));
    return describe_devices(instance, count, error);
}

Status instance_create(Instance *instance, Error *error) {
    if (!loader_start())
        return error_set(error, STATUS_DEVICE,
                         "no Vulkan loader was found; install libvulkan1, then " DRIVER_ADVICE);
    const char *setting = getenv("LODESTONE_VALIDATE");
    bool validate = setting && strcmp(setting, "1") == 0;
    /* CPU drivers run commands one after another, so only this finds a missing barrier on them. */
    const VkValidationFeaturesEXT synchronization = {
        .sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
        .enabledValidationFeatureCount = 1,
        .pEnabledValidationFeatures =
            &(VkValidationFeatureEnableEXT){
                VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT},
    };
    const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                      VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = validate ? &synchronization : NULL,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .pApplicationName = "Lodestone",
                                                 .apiVersion = VK_API_VERSION_1_2},
        .enabledLayerCount = validate,
        .ppEnabledLayerNames = &(const char *){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = validate ? COUNT_OF(extensions) : 0,
        .ppEnabledExtensionNames = extensions,
    };
    VkInstance handle;
    TRY(vulkan_check(vkCreateInstance(&info, NULL, &handle), "start Vulkan", error));
    instance->handle = handle;
    loader_load_instance(handle, &instance->vk);
    if (validate)
        TRY(listen_to_validation(instance, error));
    return find_devices(instance, error);
}

void instance_destroy(Instance *instance) {
    if (instance->messenger)
        instance->vk.vkDestroyDebugUtilsMessengerEXT(instance->handle, instance->messenger, NULL);
    if (instance->handle)
        instance->vk.vkDestroyInstance(instance->handle, NULL);
}
