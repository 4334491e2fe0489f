/* Choosing a device by the options and the environment, and listing them all. */
#include "gpu/internal.h"

#include "gpu/choice.h"

#include <stdlib.h>
#include <string.h>

Status select_device(Instance *instance, const GpuOptions *options, size_t *index, Error *error) {
    Wishes wishes = {
        .device = options->device ? options->device : getenv("LODESTONE_DEVICE"),
        .device_source = options->device
                             ? (options->device_source ? options->device_source : "device")
                             : "LODESTONE_DEVICE",
        .cuda = getenv("CUDA_VISIBLE_DEVICES"),
        .rocr = getenv("ROCR_VISIBLE_DEVICES"),
        .slurm_job = getenv("SLURM_JOB_ID"),
        .slurm_gpus = getenv("SLURM_GPUS_ON_NODE"),
        .mesa = getenv("MESA_VK_DEVICE_SELECT"),
        .require_gpu = options->require_gpu,
    };
    if (choice_counts_gpus(wishes.cuda))
        nvml_read_order(&wishes.nvidia);
    return choice_make(instance->infos, instance->device_count, &wishes, options->reporter, index,
                       error);
}

Status gpu_list(GpuList *list, Error *error) {
    *list = (GpuList){.best = -1};
    Instance instance = {0};
    Status status = instance_create(&instance, error);
    size_t index;
    if (status == STATUS_OK &&
        select_device(&instance, &(GpuOptions){0}, &index, &list->refusal) == STATUS_OK)
        list->best = (int)index;
    memcpy(list->devices, instance.infos, instance.device_count * sizeof *list->devices);
    list->count = instance.device_count;
    instance_destroy(&instance);
    return status;
}
