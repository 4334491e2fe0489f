/* Which device to use. Schedulers name a job's GPUs in variables that Vulkan ignores, and seldom
 * hide the others, so that is done here. Pure: the caller gathers the environment. */
#pragma once

#include "gpu/gpu.h"

enum {
    VENDOR_AMD = 0x1002,
    VENDOR_NVIDIA = 0x10de,
};

/* The GPUs that NVIDIA's driver lets this process see, as nvidia-smi and Slurm number them. Vulkan
 * has another order, and may lack some. */
typedef struct NvidiaOrder {
    size_t count;
    char uuids[GPU_MAX_DEVICES][96]; /* empty for one that does not answer */
} NvidiaOrder;

/* nvml.c: the count is 0 without that driver. */
void nvml_read_order(NvidiaOrder *order);

/* Each string is null if it is not set. */
typedef struct Wishes {
    const char *device, *device_source; /* --device or LODESTONE_DEVICE, and which of them */
    const char *cuda, *rocr;            /* CUDA_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES */
    const char *slurm_job, *slurm_gpus; /* SLURM_JOB_ID, SLURM_GPUS_ON_NODE */
    const char *mesa;                   /* MESA_VK_DEVICE_SELECT */
    NvidiaOrder nvidia;                 /* needed only if choice_counts_gpus(cuda) */
    bool require_gpu;
} Wishes;

bool choice_counts_gpus(const char *list);

/* Sets each device's `withheld`, even if it then fails. */
Status choice_make(GpuInfo *devices, size_t count, const Wishes *wishes, const Reporter *reporter,
                   size_t *index, Error *error);

/* naming.c. A UUID may be cut short, and may follow "GPU-" or "MIG-". */
bool naming_is_uuid_of(const GpuInfo *device, const char *word);

/* As --device takes it: an index, a UUID, a PCI address or part of a name. */
bool naming_matches(const GpuInfo *device, const char *word);

/* One GPU may be listed once for each driver that it has. */
bool naming_same_gpu(const GpuInfo *a, const GpuInfo *b);
