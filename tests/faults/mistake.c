/* Opens a device, and makes the mistake that is named, for the sanitizers to report:
 *
 *     mistake none | leak | stale | overrun | device-overrun | stale-code */
#include "base/memory.h"
#include "gpu/internal.h"
#include "spirv/spirv.h"

#include <stdlib.h>
#include <string.h>

static void require(Status status) {
    if (status != STATUS_OK)
        _Exit(1);
}

static void make_mistake(const char *mistake, Gpu *gpu, Error *error) {
    Spirv spirv;
    GpuBuffer *buffer;
    GpuPipeline *pipeline = NULL;
    require(spirv_compile(&(SpirvRequest){"#version 450\nvoid main() {}"}, &spirv, error));
    require(gpu_buffer_create(gpu, 64, &buffer, error));
    const GpuPipelineOptions code = {spirv.words, spirv.count};
    if (strcmp(mistake, "stale-code") == 0)
        spirv_free(&spirv);
    require(gpu_pipeline_create(gpu, &code, &pipeline, error));
    require(gpu_finish(gpu, error));

    volatile char *block = memory_allocate(24, 1);
    if (strcmp(mistake, "overrun") == 0)
        block[24] = 1;
    memory_free((char *)block);
    if (strcmp(mistake, "stale") == 0)
        block[0] = 1;
    for (size_t i = 0; strcmp(mistake, "device-overrun") == 0 && i < 1 << 20; i++)
        ((volatile char *)buffer->mapped)[i] = 1;
    if (strcmp(mistake, "leak") != 0) /* of memory that the driver has been shown */
        spirv_free(&spirv);
    gpu_pipeline_destroy(gpu, pipeline);
    gpu_buffer_destroy(gpu, buffer);
}

int main(int count, char **arguments) {
    Gpu *gpu;
    Error error = {0};
    require(count == 2 ? gpu_open(&(GpuOptions){0}, &gpu, &error) : STATUS_INVALID);
    make_mistake(arguments[1], gpu, &error);
    gpu_close(gpu);
    return 0;
}
