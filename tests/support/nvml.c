/* Stands in for NVIDIA's libnvidia-ml. Its GPUs are the UUIDs in NVML_GPU_0, NVML_GPU_1 and so on.
 */
#include <stdio.h>
#include <stdlib.h>

int nvmlInit_v2(void), nvmlShutdown(void), nvmlDeviceGetCount_v2(unsigned *count),
    nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device),
    nvmlDeviceGetUUID(void *device, char *uuid, unsigned size);

int nvmlInit_v2(void) {
    return 0;
}

int nvmlShutdown(void) {
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device) {
    char name[32];
    snprintf(name, sizeof name, "NVML_GPU_%u", index);
    *device = getenv(name);
    return !*device;
}

int nvmlDeviceGetCount_v2(unsigned *count) {
    void *device;
    for (*count = 0; nvmlDeviceGetHandleByIndex_v2(*count, &device) == 0;)
        ++*count;
    return 0;
}

int nvmlDeviceGetUUID(void *device, char *uuid, unsigned size) {
    return snprintf(uuid, size, "GPU-%s", (const char *)device) < 0;
}
