#include "gpu/loader.h"

#include <pthread.h>

static pthread_mutex_t volk_lock = PTHREAD_MUTEX_INITIALIZER;

bool loader_start(void) {
    pthread_mutex_lock(&volk_lock);
    bool started = vkCreateInstance || volkInitialize() == VK_SUCCESS;
    pthread_mutex_unlock(&volk_lock);
    return started;
}

void loader_load_instance(VkInstance instance, InstanceCalls *calls) {
#define LOAD_CALL(name) calls->name = (PFN_##name)vkGetInstanceProcAddr(instance, #name);
    EACH_INSTANCE_CALL(LOAD_CALL)
}

/* volk takes the function that it asks from a global. */
void loader_load_device(const InstanceCalls *instance, VkDevice device, DeviceCalls *calls) {
    pthread_mutex_lock(&volk_lock);
    vkGetDeviceProcAddr = instance->vkGetDeviceProcAddr;
    volkLoadDeviceTable(calls, device);
    pthread_mutex_unlock(&volk_lock);
}
