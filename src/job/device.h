/* A device that is opened only if it is needed, or ahead of need while the scene loads. */
#pragma once

#include "base/pool.h"
#include "base/text.h"
#include "gpu/gpu.h"

/* Start from `LazyDevice device = {.options = ...}`, and do not move it. */
typedef struct LazyDevice {
    GpuOptions options;
    double seconds; /* that opening took; valid after device_get */

    Gpu *gpu;
    Pool *opener;
    Reporter relay;
    bool holding;
    Text held; /* messages, each a byte for its level, the text and a NUL */
} LazyDevice;

/* Starts opening on another thread. Its failures and messages wait for device_get, so that a
 * mistake in the scene is reported first, and alone. */
Status device_prefetch(LazyDevice *device, Error *error);

Status device_get(LazyDevice *device, Gpu **gpu, Error *error);

/* Once nothing needs it: if another thread opened it, that one starts closing it. */
void device_dismiss(LazyDevice *device);

void device_close(LazyDevice *device);
