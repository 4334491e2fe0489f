/* The ordered stream of dispatches and copies, over a ring of batches.
 *
 * A CPU driver copies no faster than the host, and each submission wakes several of its threads. So
 * there the host makes a copy itself whenever nothing else is in the stream. */
#include "gpu/internal.h"

#include "base/memory.h"

#include <assert.h>
#include <math.h>
#include <string.h>

Status stream_init(Gpu *gpu, Error *error) {
    return batch_init(gpu, &gpu->stream.batches[0], error);
}

void stream_release(Gpu *gpu) {
    buffer_release(gpu, &gpu->stream.unread);
    for (size_t i = 0; i < STREAM_BATCHES; i++)
        batch_release(gpu, &gpu->stream.batches[i]);
}

bool gpu_has_failed(const Gpu *gpu) {
    return gpu->stream.failure.status != STATUS_OK;
}

void stream_fail(Gpu *gpu, const Error *failure) {
    if (!gpu_has_failed(gpu))
        gpu->stream.failure = *failure;
}

/* After a failure it only waits, since the batch's buffers are about to go. */
static void collect(Gpu *gpu, Batch *batch) {
    Stream *stream = &gpu->stream;
    if (!batch->running || gpu->abandoned)
        return;
    if (gpu_has_failed(gpu))
        batch->download_count = 0;
    double seconds = 0;
    batch_collect(batch, &seconds, gpu_has_failed(gpu) ? &(Error){0} : &stream->failure);
    stream->busy_seconds += seconds;
    stream->longest_seconds = fmax(stream->longest_seconds, seconds);
}

void gpu_start(Gpu *gpu) {
    Stream *stream = &gpu->stream;
    Batch *batch = &stream->batches[stream->current];
    if (!batch->recording)
        return;
    batch->recording = false;
    if (!gpu_has_failed(gpu) && batch_submit(batch, &stream->failure) == STATUS_OK)
        stream->current = (stream->current + 1) % STREAM_BATCHES;
}

void stream_flush(Gpu *gpu) {
    Stream *stream = &gpu->stream;
    pipelines_settle(gpu);
    Batch *last = &stream->batches[stream->current];
    last->is_last = last->recording;
    gpu_start(gpu);
    for (size_t i = 0; i < STREAM_BATCHES; i++) /* the oldest first */
        collect(gpu, &stream->batches[(stream->current + i) % STREAM_BATCHES]);
    stream->current = 0;
}

Status gpu_finish(Gpu *gpu, Error *error) {
    stream_flush(gpu);
    if (gpu_has_failed(gpu))
        *error = gpu->stream.failure;
    return gpu->stream.failure.status;
}

double gpu_busy_seconds(const Gpu *gpu) {
    return gpu->stream.busy_seconds;
}

double gpu_longest_submission(const Gpu *gpu) {
    return gpu->stream.longest_seconds;
}

static bool is_full(const Batch *batch) {
    return batch->dispatches == BATCH_MAX_DISPATCHES || batch->staged == BATCH_STAGING_BYTES ||
           batch->download_count == BATCH_MAX_DOWNLOADS;
}

/* A batch with room for one more command of any kind, or null if the stream has failed. */
static Batch *open_batch(Gpu *gpu) {
    Stream *stream = &gpu->stream;
    if (is_full(&stream->batches[stream->current]))
        gpu_start(gpu);
    Batch *batch = &stream->batches[stream->current];
    collect(gpu, batch);
    if (!gpu_has_failed(gpu) && !batch->commands.gpu)
        batch_init(gpu, batch, &stream->failure);
    if (!gpu_has_failed(gpu) && !batch->recording)
        batch_begin(batch, &stream->failure);
    return gpu_has_failed(gpu) ? NULL : batch;
}

void gpu_dispatch(Gpu *gpu, const GpuDispatch *dispatch) {
    assert(dispatch->push_size <= GPU_PUSH_BYTES && dispatch->groups <= gpu->info.limits.groups);
    pipelines_settle(gpu);
    Batch *batch = open_batch(gpu);
    if (!batch || batch_bind(batch, dispatch, &gpu->stream.failure) != STATUS_OK)
        return;
    batch_next_command(batch);
    batch->dispatches++;
    VkCommandBuffer commands = batch_lane(batch)->handle;
    gpu->vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->pipeline->handle);
    if (dispatch->push_size > 0)
        gpu->vk.vkCmdPushConstants(commands, dispatch->pipeline->layout,
                                   VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)dispatch->push_size,
                                   dispatch->push);
    gpu->vk.vkCmdDispatch(commands, dispatch->groups, 1, 1);
}

static bool host_may_copy(const Gpu *gpu) {
    const Stream *stream = &gpu->stream;
    if (gpu->info.kind != GPU_CPU || !gpu->shares_host_memory || gpu_has_failed(gpu) ||
        gpu->abandoned)
        return false;
    for (size_t i = 0; i < STREAM_BATCHES; i++)
        if (stream->batches[i].recording || stream->batches[i].running)
            return false;
    return true;
}

static void record_copy(Batch *batch, GpuPlace to, GpuPlace from, uint64_t size) {
    batch_next_command(batch);
    batch_lane(batch)->vk->vkCmdCopyBuffer(batch_lane(batch)->handle, from.buffer->handle,
                                           to.buffer->handle, 1,
                                           &(VkBufferCopy){from.offset, to.offset, size});
}

void gpu_copy(Gpu *gpu, GpuPlace to, GpuPlace from, uint64_t size) {
    if (size > 0 && host_may_copy(gpu)) {
        memcpy(mapped_bytes(to, size), mapped_bytes(from, size), size);
        return;
    }
    Batch *batch = size > 0 ? open_batch(gpu) : NULL;
    if (batch)
        record_copy(batch, to, from, size);
}

void gpu_fill(Gpu *gpu, GpuPlace to, uint32_t word, uint64_t size) {
    Batch *batch = size > 0 ? open_batch(gpu) : NULL;
    if (!batch)
        return;
    batch_next_command(batch);
    gpu->vk.vkCmdFillBuffer(batch_lane(batch)->handle, to.buffer->handle, to.offset, size, word);
}

void gpu_upload(Gpu *gpu, GpuPlace to, const void *bytes, uint64_t size) {
    if (size > 0 && host_may_copy(gpu)) {
        memcpy(mapped_bytes(to, size), bytes, size);
        return;
    }
    Batch *batch;
    for (uint64_t done = 0, piece; done < size && (batch = open_batch(gpu)); done += piece) {
        const GpuBuffer *staging = &batch->commands.staging;
        piece = size_min(size - done, BATCH_STAGING_BYTES - batch->staged);
        memcpy(staging->mapped + batch->staged, (const char *)bytes + done, piece);
        record_copy(batch, (GpuPlace){to.buffer, to.offset + done},
                    (GpuPlace){staging, batch->staged}, piece);
        batch->staged += piece;
    }
}

void gpu_download(Gpu *gpu, void *bytes, GpuPlace from, uint64_t size) {
    if (size > 0 && host_may_copy(gpu)) {
        memcpy(bytes, mapped_bytes(from, size), size);
        return;
    }
    Batch *batch;
    for (uint64_t done = 0, piece; done < size && (batch = open_batch(gpu)); done += piece) {
        piece = size_min(size - done, BATCH_STAGING_BYTES - batch->staged);
        batch->downloads[batch->download_count++] = (Download){
            (char *)bytes + done, {from.buffer, from.offset + done}, batch->staged, piece};
        batch->staged += piece;
    }
}

void stream_warm_up(Gpu *gpu, const GpuPipeline *pipeline) {
    static const char push[GPU_PUSH_BYTES];
    Stream *stream = &gpu->stream;
    if (!gpu_has_failed(gpu) && !stream->unread.handle)
        buffer_init(gpu, &stream->unread, 0, BUFFER_DEVICE, &stream->failure);
    GpuDispatch nothing = {pipeline, .push = push, .push_size = sizeof push, .groups = 0};
    for (uint32_t i = 0; i < pipeline->binding_count; i++)
        nothing.buffers[i] = &stream->unread;
    gpu_start(gpu);
    gpu_dispatch(gpu, &nothing);
    if (!gpu_has_failed(gpu))
        batch_lane(&stream->batches[stream->current])->compiles = true;
    gpu_start(gpu);
}
