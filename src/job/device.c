#include "job/device.h"

#include "base/clock.h"
#include "spirv/cache.h"
#include "spirv/spirv.h"

#include <string.h>

static void relay_message(void *context, ReportLevel level, const char *message) {
    LazyDevice *device = context;
    if (!device->holding) {
        report(device->options.reporter, level, "%s", message);
        return;
    }
    text_append_bytes(&device->held, &(char){(char)level}, 1);
    text_append_bytes(&device->held, message, strlen(message) + 1);
}

static Status open_device(void *argument, Error *error) {
    LazyDevice *device = argument;
    double started = clock_seconds();
    device->relay = (Reporter){relay_message, device};
    GpuOptions options = device->options;
    options.reporter = &device->relay;
    Status status = gpu_open(&options, &device->gpu, error);
    device->seconds = clock_seconds() - started;
    return status;
}

Status device_prefetch(LazyDevice *device, Error *error) {
    TRY(pool_create(1, &device->opener, error));
    device->holding = true;
    pool_submit(device->opener, open_device, device, &(Error){0}); /* pool_wait reports it again */
    return STATUS_OK;
}

/* On a machine's first run the compiler starts while the device opens. */
static Status warm_up_compiler(LazyDevice *device, Error *error) {
    bool opened = !device->holding && (device->gpu || device->opener);
    if (opened || cache_exists())
        return STATUS_OK;
    if (!device->holding)
        TRY(device_prefetch(device, error));
    spirv_warm_up();
    return STATUS_OK;
}

Status device_get(LazyDevice *device, Gpu **gpu, Error *error) {
    TRY(warm_up_compiler(device, error));
    if (device->holding) {
        Status status = pool_wait(device->opener, error);
        device->holding = false;
        const Text *held = &device->held;
        for (size_t at = 0; !held->failed && at < held->length;
             at += strlen(held->bytes + at + 1) + 2)
            relay_message(device, (ReportLevel)held->bytes[at], held->bytes + at + 1);
        TRY(status);
    }
    if (!device->gpu)
        TRY(open_device(device, error));
    *gpu = device->gpu;
    return STATUS_OK;
}

static Status close_device(void *argument, Error *error) {
    (void)error;
    LazyDevice *device = argument;
    gpu_close(device->gpu);
    device->gpu = NULL;
    return STATUS_OK;
}

void device_dismiss(LazyDevice *device) {
    if (device->opener)
        pool_submit(device->opener, close_device, device, &(Error){0}); /* it cannot fail */
}

void device_close(LazyDevice *device) {
    pool_destroy(device->opener);
    gpu_close(device->gpu);
    text_free(&device->held);
}
