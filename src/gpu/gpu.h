/* One Vulkan device as a stream of compute work. Knows nothing of particles.
 *
 * Commands run in the order given, each seeing what the ones before it wrote. They return nothing:
 * the first failure is kept, later commands do nothing, and gpu_finish reports it. One thread uses
 * a Gpu; any number of others may use its GpuReaders, or create buffers.
 *
 * Commands are recorded into batches. One that is full goes to the device while the next is being
 * filled, so the host can prepare and upload up to 16 MB ahead of the device without waiting. */
#pragma once

#include "base/report.h"

#include <stddef.h>
#include <stdint.h>

/* Shaders read buffers as uint or as uvec4. */
enum {
    WORD_BYTES = sizeof(uint32_t),
    VECTOR_BYTES = 4 * WORD_BYTES,
};

typedef enum GpuKind {
    GPU_CPU, /* in order of preference, worst first */
    GPU_OTHER,
    GPU_VIRTUAL,
    GPU_INTEGRATED,
    GPU_DISCRETE,
} GpuKind;

typedef struct GpuLimits {
    uint64_t memory;          /* the largest device-local heap */
    uint64_t storage_bytes;   /* in one storage binding */
    uint32_t uniform_bytes;   /* in one uniform binding */
    uint32_t shared_bytes;    /* in one group */
    uint32_t storage_buffers; /* bound at once */
    uint32_t groups;          /* in one dispatch */
    uint32_t group_size;
    uint32_t processors;      /* groups that surely run side by side */
    uint32_t subgroup_size;   /* invocations that run in step */
    uint32_t loop_iterations; /* after which an invocation's loops may silently end, or 0 */
    uint64_t host_memory;     /* the machine's, or what a control group leaves of its limit */
} GpuLimits;

typedef struct GpuInfo {
    unsigned index;
    char name[256], driver[256], driver_version[256];
    char uuid[37], pci[20]; /* as lspci -D spells the address; empty if the driver tells none */
    uint32_t vendor, model; /* PCI ids */
    uint32_t api_major, api_minor;
    uint64_t identity; /* a hash that changes with the device's model and its driver's build */
    GpuKind kind;
    bool usable;
    bool withheld;             /* a scheduler did not give it to this process */
    bool keeps_special_values; /* a shader may ask it to respect -0, infinities and NaN */
    bool can_vote;             /* within a subgroup */
    bool binds_texels;         /* see GPU_FIRST_TEXEL_BINDING */
    bool gives_addresses;      /* see gpu_buffer_address */
    GpuLimits limits;
} GpuInfo;

enum {
    GPU_MAX_DEVICES = 32
};

const char *gpu_kind_name(GpuKind kind);

typedef struct GpuList {
    GpuInfo devices[GPU_MAX_DEVICES];
    size_t count;
    int best;      /* what gpu_open picks by default, or -1... */
    Error refusal; /* ...and then why it fails */
} GpuList;

Status gpu_list(GpuList *list, Error *error);

typedef struct GpuOptions {
    const char *device; /* an index, a name, a UUID or an address; null for LODESTONE_DEVICE, else
                           the best */
    const char *device_source; /* what messages call the way it was given, such as "--device" */
    bool require_gpu;
    double timeout;           /* seconds that one submission may take; 0 for GPU_DEFAULT_TIMEOUT */
    const Reporter *reporter; /* its context must outlive the Gpu */
} GpuOptions;

enum {
    GPU_DEFAULT_TIMEOUT = 300
};

typedef struct Gpu Gpu;

/* With LODESTONE_VALIDATE=1 the validation layer is on, and any message from it is a failure. */
Status gpu_open(const GpuOptions *options, Gpu **gpu, Error *error);

/* Destroy its buffers, pipelines and readers first. Accepts null. */
void gpu_close(Gpu *gpu);

const GpuInfo *gpu_info(const Gpu *gpu);

/* Has its stream failed? It then does nothing more. */
bool gpu_has_failed(const Gpu *gpu);

/* True once any device was left running work that would not end. The driver's exit handlers could
 * then wait for ever, so the process must leave through _Exit. */
bool gpu_any_abandoned(void);

/* Device memory, usable as a storage or a uniform buffer. Its contents start undefined. */
typedef struct GpuBuffer GpuBuffer;

Status gpu_buffer_create(Gpu *gpu, uint64_t size, GpuBuffer **buffer, Error *error);

/* Where a shader finds the buffer without a binding, or 0 if the device gives no addresses.
 * NVIDIA's driver checks the range of every load through a binding, and nothing checks these. */
uint64_t gpu_buffer_address(const GpuBuffer *buffer);

/* Waits for commands that may use the buffer. Accepts null. */
void gpu_buffer_destroy(Gpu *gpu, GpuBuffer *buffer);

enum {
    GPU_MAX_BINDINGS = 32,
    GPU_PUSH_BYTES = 128,
    /* Where a device binds texels, the buffer at binding N may also be a usamplerBuffer at this
     * plus N. lavapipe 22 compiles a fetch from that once, but each load as a loop over its lanes,
     * which is also several times as slow to run. */
    GPU_FIRST_TEXEL_BINDING = GPU_MAX_BINDINGS,
};

typedef struct GpuPipelineOptions {
    const uint32_t *code; /* SPIR-V, with its entry point at "main" */
    size_t code_words;
    uint32_t binding_count;    /* in set 0, numbered from 0 */
    uint32_t uniform_bindings; /* a bit for each uniform buffer; the rest are storage buffers */
    /* Likewise, those that are texels too, of one word and of four. */
    uint32_t word_bindings, vector_bindings;
} GpuPipelineOptions;

typedef struct GpuPipeline GpuPipeline;

/* A CPU driver goes on compiling it in the stream, which gpu_finish waits for. */
Status gpu_pipeline_create(Gpu *gpu, const GpuPipelineOptions *options, GpuPipeline **pipeline,
                           Error *error);

/* Waits for commands that may use the pipeline. Accepts null. The last few are kept until the
 * device closes, so that creating one again, as each wedge of a sweep does, costs nothing. */
void gpu_pipeline_destroy(Gpu *gpu, GpuPipeline *pipeline);

typedef struct GpuDispatch {
    const GpuPipeline *pipeline;
    const GpuBuffer *buffers[GPU_MAX_BINDINGS]; /* each is bound whole */
    const void *push;
    size_t push_size;
    uint32_t groups;
} GpuDispatch;

/* A place in a buffer. Offsets and sizes are multiples of four bytes. */
typedef struct GpuPlace {
    const GpuBuffer *buffer;
    uint64_t offset;
} GpuPlace;

void gpu_dispatch(Gpu *gpu, const GpuDispatch *dispatch);
void gpu_copy(Gpu *gpu, GpuPlace to, GpuPlace from, uint64_t size);
void gpu_fill(Gpu *gpu, GpuPlace to, uint32_t word, uint64_t size);

/* `bytes` may be reused at once. */
void gpu_upload(Gpu *gpu, GpuPlace to, const void *bytes, uint64_t size);

/* `bytes` must stay valid, and are filled by the time gpu_finish succeeds. */
void gpu_download(Gpu *gpu, void *bytes, GpuPlace from, uint64_t size);

/* Sets the device going on the commands so far, without waiting for them. */
void gpu_start(Gpu *gpu);

/* Runs all commands so far and waits for them. Gives up after the timeout, or when a request to
 * stop is overdue. After a failure the device is of no further use. */
Status gpu_finish(Gpu *gpu, Error *error);

/* Seconds that the device has spent on finished commands, by its own clock. */
double gpu_busy_seconds(const Gpu *gpu);

/* The most of them that went to one submission, which is what a watchdog looks at. */
double gpu_longest_submission(const Gpu *gpu);

/* Brings finished results to the host while the stream goes on. It has several lanes, each for one
 * read at a time, and any thread may use a lane that is free. */
typedef struct GpuReader GpuReader;

typedef struct GpuRead {
    GpuPlace from;
    uint64_t size;
    const void *bytes; /* the result, from gpu_read_end until the lane's next use */
} GpuRead;

/* `capacity` bounds the total size of the reads that begin together. */
Status gpu_reader_create(Gpu *gpu, size_t lanes, uint64_t capacity, GpuReader **reader,
                         Error *error);

/* If this succeeds, gpu_read_end must follow. */
Status gpu_read_begin(GpuReader *reader, size_t lane, GpuRead *reads, size_t count, Error *error);
Status gpu_read_end(GpuReader *reader, size_t lane, Error *error);

/* Accepts null. */
void gpu_reader_destroy(GpuReader *reader);
