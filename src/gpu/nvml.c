/* Asks NVML, which comes with NVIDIA's driver, how it numbers the GPUs. */
#include "gpu/choice.h"

#include <dlfcn.h>

/* Each returns 0 for success. */
typedef struct Nvml {
    int (*start)(void), (*stop)(void);
    int (*count)(unsigned *count);
    int (*find)(unsigned index, void **device);
    int (*uuid)(void *device, char *uuid, unsigned size);
} Nvml;

static void list_gpus(const Nvml *nvml, NvidiaOrder *order) {
    unsigned count;
    if (nvml->count(&count) != 0)
        return;
    for (unsigned i = 0; i < count && i < GPU_MAX_DEVICES; i++) {
        char *uuid = order->uuids[order->count++];
        void *device;
        if (nvml->find(i, &device) != 0 || nvml->uuid(device, uuid, sizeof order->uuids[0]) != 0)
            uuid[0] = '\0';
    }
}

void nvml_read_order(NvidiaOrder *order) {
    order->count = 0;
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return;
    const Nvml nvml = {
        .start = dlsym(library, "nvmlInit_v2"),
        .stop = dlsym(library, "nvmlShutdown"),
        .count = dlsym(library, "nvmlDeviceGetCount_v2"),
        .find = dlsym(library, "nvmlDeviceGetHandleByIndex_v2"),
        .uuid = dlsym(library, "nvmlDeviceGetUUID"),
    };
    if (nvml.start && nvml.stop && nvml.count && nvml.find && nvml.uuid && nvml.start() == 0) {
        list_gpus(&nvml, order);
        nvml.stop();
    }
    dlclose(library);
}
