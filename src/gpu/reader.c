/* Read-back beside the stream: on the copy engine where there is one, in place where memory is
 * shared. */
#include "gpu/internal.h"

#include "base/memory.h"

#include <assert.h>

struct GpuReader {
    Commands commands; /* unused when reading in place */
    pthread_mutex_t recording;
};

Status gpu_reader_create(Gpu *gpu, size_t lanes, uint64_t capacity, GpuReader **reader,
                         Error *error) {
    *reader = memory_allocate(1, sizeof(GpuReader));
    if (!*reader)
        return error_memory(error);
    pthread_mutex_init(&(*reader)->recording, NULL);
    if (gpu->shares_host_memory)
        return STATUS_OK;
    Queue *queue = &gpu->queues[gpu->queue_count - 1];
    Status status = commands_init(&(*reader)->commands, gpu, queue, lanes, capacity, error);
    if (status != STATUS_OK) {
        gpu_reader_destroy(*reader);
        *reader = NULL;
    }
    return status;
}

static Status submit_reads(const Commands *commands, Lane *lane, GpuRead *reads, size_t count,
                           Error *error) {
    TRY(commands_begin(commands, lane, error));
    /* No barrier: the stream's fence made its writes available, and a submission sees those. */
    uint64_t staged = lane->offset;
    for (size_t i = 0; i < count; i++) {
        GpuRead *read = &reads[i];
        assert(staged + read->size <= lane->offset + commands->capacity);
        if (read->size > 0)
            lane->vk->vkCmdCopyBuffer(lane->handle, read->from.buffer->handle,
                                      commands->staging.handle, 1,
                                      &(VkBufferCopy){read->from.offset, staged, read->size});
        read->bytes = commands->staging.mapped + staged;
        staged += read->size;
    }
    return commands_submit(commands, lane, error);
}

Status gpu_read_begin(GpuReader *reader, size_t lane, GpuRead *reads, size_t count, Error *error) {
    Commands *commands = &reader->commands;
    if (!commands->gpu) {
        for (size_t i = 0; i < count; i++)
            reads[i].bytes = reads[i].from.buffer->mapped + reads[i].from.offset;
        return STATUS_OK;
    }
    pthread_mutex_lock(&reader->recording);
    Status status = submit_reads(commands, &commands->lanes[lane], reads, count, error);
    pthread_mutex_unlock(&reader->recording);
    return status;
}

Status gpu_read_end(GpuReader *reader, size_t lane, Error *error) {
    const Commands *commands = &reader->commands;
    return commands->gpu ? commands_wait(commands, &commands->lanes[lane], error) : STATUS_OK;
}

void gpu_reader_destroy(GpuReader *reader) {
    if (!reader)
        return;
    commands_release(&reader->commands);
    pthread_mutex_destroy(&reader->recording);
    memory_free(reader);
}
