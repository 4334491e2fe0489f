/* Opens a device, and makes the mistake that is named, for the sanitizers to report:
 *
 *     mistake none | leak | compiler-leak | stale | overrun | device-overrun | stale-code */
#include "base/memory.h"
#include "gpu/internal.h"
#include "spirv/spirv.h"

#include <shaderc/shaderc.h>
#include <stdlib.h>
#include <string.h>

static const char SOURCE[] = "#version 450\nvoid main() {}";

static void require(Status status) {
    if (status != STATUS_OK)
        _Exit(1);
}

static void compile(bool releases) {
    shaderc_compiler_t compiler = shaderc_compiler_initialize();
    shaderc_compilation_result_t result = shaderc_compile_into_spv(
        compiler, SOURCE, strlen(SOURCE), shaderc_compute_shader, "empty", "main", NULL);
    if (releases)
        shaderc_result_release(result);
    shaderc_compiler_release(compiler);
}

static void make_mistake(const char *mistake, Gpu *gpu, Error *error) {
    Spirv spirv;
    GpuBuffer *buffer;
    GpuPipeline *pipeline = NULL;
    require(spirv_compile(&(SpirvRequest){SOURCE}, &spirv, error));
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
    Gpu *gpu = NULL;
    Error error = {0};
    require(count == 2 ? gpu_open(&(GpuOptions){0}, &gpu, &error) : STATUS_INVALID);
    compile(strcmp(arguments[1], "compiler-leak") != 0);
    make_mistake(arguments[1], gpu, &error);
    gpu_close(gpu);
    return 0;
}
