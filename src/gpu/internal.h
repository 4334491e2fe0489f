/* What the files of this module share. */
#pragma once

#include "base/pool.h"
#include "gpu/gpu.h"
#include "gpu/loader.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

/* Must not move once created: the validation layer holds its address. */
typedef struct Instance {
    VkInstance handle;
    InstanceCalls vk;
    VkDebugUtilsMessengerEXT messenger;
    atomic_bool complaining, complained;
    char complaint[1024]; /* the validation layer's first message */
    size_t device_count;
    VkPhysicalDevice devices[GPU_MAX_DEVICES];
    GpuInfo infos[GPU_MAX_DEVICES];
} Instance;

typedef struct Queue {
    VkQueue handle;
    uint32_t family;
    pthread_mutex_t lock;
} Queue;

struct GpuBuffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkBufferView vectors, words; /* null unless it may be bound so */
    uint64_t size, address;
    char *mapped; /* null unless the host can read it at full speed */
    bool coherent;
};

/* Of a mapped buffer. The validation layer cannot check this range. */
static inline char *mapped_bytes(GpuPlace place, uint64_t size) {
    assert(place.buffer->mapped && place.offset + size <= place.buffer->size);
    return place.buffer->mapped + place.offset;
}

struct GpuPipeline {
    const Gpu *gpu;
    uint64_t identity; /* a hash of its code and bindings */
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkShaderModule module; /* until it is compiled */
    atomic_bool compiled;
    VkPipeline handle;
    uint32_t binding_count, uniform_bindings, vector_bindings;
    uint32_t texel_bindings; /* a bit for each that is bound as texels too */
};

static inline VkDescriptorType binding_type(const GpuPipeline *pipeline, uint32_t binding) {
    return pipeline->uniform_bindings >> binding & 1 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                     : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

/* A command buffer and its part of the staging buffer: `capacity` bytes, then the stamp. */
typedef struct Lane {
    const DeviceCalls *vk;
    VkCommandBuffer handle;
    VkFence fence;
    uint64_t offset;
    uint32_t stamp;
    bool compiles; /* so it has no timeout, and its time is not counted as work */
} Lane;

/* Lanes to one queue, each for one thread at a time. A driver takes about a millisecond to make any
 * of these objects, so lanes share what they can, and get the rest when they are first used. */
typedef struct Commands {
    Gpu *gpu;
    Queue *queue;
    VkCommandPool pool; /* one thread records at a time */
    GpuBuffer staging;
    uint64_t capacity;
    Lane *lanes;
    size_t lane_count;
} Commands;

typedef struct Download {
    void *to;
    GpuPlace from;
    uint64_t offset, size; /* in the staging buffer */
} Download;

enum {
    BATCH_STAGING_BYTES = 2 * 1024 * 1024,
    BATCH_MAX_DISPATCHES = 128,
    BATCH_MAX_DOWNLOADS = 32,
    STREAM_BATCHES = 8,
    IDLE_PIPELINES = 32,
    WORK_STAGES = VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
};

/* One submission of the stream, with all that it needs until it has run. */
typedef struct Batch {
    Commands commands;
    VkDescriptorPool descriptors;
    VkQueryPool timestamps; /* null if the queue has no clock */
    bool recording, running, has_commands;
    bool is_last; /* nothing is recorded after it until it has been collected */
    uint32_t dispatches;
    uint64_t staged;
    size_t download_count, downloads_recorded; /* the rest are read in place */
    Download downloads[BATCH_MAX_DOWNLOADS];
    double submitted; /* by the host's clock */
} Batch;

typedef struct Stream {
    Batch batches[STREAM_BATCHES]; /* a ring; each is created when it is first needed */
    size_t current;
    GpuBuffer unread; /* for warming up */
    double busy_seconds, longest_seconds;
    Error failure;
} Stream;

struct Gpu {
    Instance instance;
    GpuInfo info;
    Reporter reporter;
    VkDevice device;
    DeviceCalls vk;
    VkPhysicalDeviceMemoryProperties memory;
    bool shares_host_memory; /* so results are read in place */
    Queue queues[2];         /* compute, then transfer if the device has a family just for that */
    uint32_t queue_count;
    double tick_seconds;
    uint64_t tick_mask;
    double timeout;
    atomic_bool abandoned; /* endless work is still running, so nothing may be destroyed */
    Stream stream;
    GpuPipeline *idle[IDLE_PIPELINES]; /* given back and kept, the latest last */
    size_t idle_count;
    Pool *compiler;         /* one thread, for a CPU driver; otherwise null */
    GpuPipeline *compiling; /* on that thread, or null */
};

/* instance.c */
Status instance_create(Instance *instance, Error *error);
void instance_destroy(Instance *instance);
Status instance_check_validation(const Instance *instance, Error *error);

/* `action` completes "cannot ...". */
void vulkan_describe(VkResult result, const char *action, Error *error);

static inline Status vulkan_check(VkResult result, const char *action, Error *error) {
    if (result >= VK_SUCCESS)
        return STATUS_OK;
    vulkan_describe(result, action, error);
    return STATUS_DEVICE;
}

/* describe.c: fills the infos of the instance's first `count` devices, and then sets its count. */
Status describe_devices(Instance *instance, uint32_t count, Error *error);

/* select.c */
Status select_device(Instance *instance, const GpuOptions *options, size_t *index, Error *error);

/* device.c: between these two the calling thread treats subnormals as zero. A CPU driver's threads
 * inherit that when they start, and its compiler folds constants under it. */
uint64_t subnormals_flush(void);
void subnormals_restore(uint64_t saved);

/* buffer.c */
typedef enum BufferUse {
    BUFFER_DEVICE,
    BUFFER_STAGING,
} BufferUse;

Status buffer_init(Gpu *gpu, GpuBuffer *buffer, uint64_t size, BufferUse use, Error *error);
void buffer_release(Gpu *gpu, GpuBuffer *buffer);
bool buffer_device_memory_is_hosts(const Gpu *gpu);

/* commands.c */
Status commands_init(Commands *commands, Gpu *gpu, Queue *queue, size_t lanes, uint64_t capacity,
                     Error *error);
void commands_release(Commands *commands);
Status commands_begin(const Commands *commands, Lane *lane, Error *error);
void commands_barrier(const Lane *lane, VkPipelineStageFlags from, VkPipelineStageFlags to);

/* Makes what the host wrote to the lane's part of the staging buffer visible. */
Status commands_flush_staging(const Commands *commands, const Lane *lane, Error *error);
Status commands_submit(const Commands *commands, Lane *lane, Error *error);

/* The lane's results in the staging buffer can then be read. */
Status commands_wait(const Commands *commands, const Lane *lane, Error *error);

/* pipeline.c */
void pipelines_release_idle(Gpu *gpu);

/* Waits for a pipeline that is being compiled in the background. Its failure is the stream's. */
void pipelines_settle(Gpu *gpu);

/* batch.c */
Status batch_init(Gpu *gpu, Batch *batch, Error *error);
void batch_release(Gpu *gpu, Batch *batch);
Status batch_begin(Batch *batch, Error *error);

static inline Lane *batch_lane(const Batch *batch) {
    return &batch->commands.lanes[0];
}

/* Gets ready to record a command that sees what all earlier ones wrote. */
void batch_next_command(Batch *batch);
Status batch_bind(Batch *batch, const GpuDispatch *dispatch, Error *error);
Status batch_submit(Batch *batch, Error *error);

/* Waits for it, delivers its downloads, and sets `*seconds` to the time that its work took. */
Status batch_collect(Batch *batch, double *seconds, Error *error);

/* stream.c */
Status stream_init(Gpu *gpu, Error *error);
void stream_release(Gpu *gpu);

/* Unless it has failed already. */
void stream_fail(Gpu *gpu, const Error *failure);

/* lavapipe leaves most of its compiling to the first dispatch. This starts an empty one, outside
 * the stream's clock and its timeout. */
void stream_warm_up(Gpu *gpu, const GpuPipeline *pipeline);

/* Runs what has been recorded, keeping any failure for gpu_finish. */
void stream_flush(Gpu *gpu);
