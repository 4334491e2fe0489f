#include "sim/buffers.h"

#include "program/sources.h"

enum {
    FIRST_CAPACITY = 1024,
    GROWTH = 4,
    /* A slice grows straight to the full capacity from this share of it, so that the old and the
     * new together are little more than a dry run says. */
    LAST_SHARE = 16,
};

static void shrink(Gpu *gpu, BufferList *list, size_t kept) {
    while (list->count > kept)
        gpu_buffer_destroy(gpu, list->items[--list->count]);
}

static Status grow(Gpu *gpu, BufferList *list, size_t count, uint64_t bytes, Error *error) {
    if (count > list->count &&
        !memory_reserve(&list->items, &list->reserved, count, sizeof(GpuBuffer *)))
        return error_memory(error);
    for (; list->count < count; list->count++)
        TRY(gpu_buffer_create(gpu, bytes, &list->items[list->count], error));
    return STATUS_OK;
}

static Status fill_sources(const Buffers *buffers, Error *error) {
    const Resource *resource = &buffers->plan->resources.items[RESOURCE_SOURCES];
    uint32_t *words = memory_allocate(resource->bytes, 1);
    if (!words)
        return error_memory(error);
    sources_pack_records(buffers->program, words);
    gpu_upload(buffers->gpu, (GpuPlace){buffers_get(buffers, RESOURCE_SOURCES, 0)}, words,
               resource->bytes);
    memory_free(words);
    return STATUS_OK;
}

Status buffers_init(Buffers *buffers, Error *error) {
    const Resources *resources = &buffers->plan->resources;
    buffers->capacity = 1;
    for (uint32_t id = 0; id < RESOURCE_COUNT; id++) {
        if (resource_has_rows(&resources->items[id]) || resources->items[id].bytes == 0)
            continue;
        TRY(grow(buffers->gpu, &buffers->lists[id], 1, resources->items[id].bytes, error));
    }
    return fill_sources(buffers, error);
}

void buffers_release(Buffers *buffers) {
    for (size_t id = 0; id < COUNT_OF(buffers->lists); id++) {
        shrink(buffers->gpu, &buffers->lists[id], 0);
        memory_free(buffers->lists[id].items);
    }
}

Status buffers_resize(Buffers *buffers, uint32_t resource, uint64_t bytes, Error *error) {
    shrink(buffers->gpu, &buffers->lists[resource], 0);
    return grow(buffers->gpu, &buffers->lists[resource], 1, bytes, error);
}

void buffers_drop_temporary(Buffers *buffers) {
    const Resources *resources = &buffers->plan->resources;
    for (uint32_t id = 0; id < RESOURCE_COUNT; id++)
        if (resource_has_rows(&resources->items[id]) &&
            resources->items[id].lifetime != LIFETIME_RUN)
            shrink(buffers->gpu, &buffers->lists[id], 0);
}

void buffers_trim(Buffers *buffers, uint64_t rows) {
    const Resources *resources = &buffers->plan->resources;
    for (uint32_t id = 0; id < RESOURCE_COUNT; id++)
        if (resources->items[id].kind == RESOURCE_SLICED)
            shrink(buffers->gpu, &buffers->lists[id], size_divide_up(rows, buffers->capacity) + 1);
}

static uint32_t capacity_for(const Buffers *buffers, uint64_t rows) {
    uint64_t full = buffers->plan->capacity, capacity = FIRST_CAPACITY;
    while (capacity < rows && capacity < full)
        capacity *= GROWTH;
    return (uint32_t)size_max(buffers->capacity, capacity > full / LAST_SHARE ? full : capacity);
}

/* Only ever of the one slice that there is. */
static Status widen(Buffers *buffers, uint32_t capacity, Error *error) {
    const Columns *state = &buffers->program->layout.state;
    BufferList *list = &buffers->lists[RESOURCE_STATE];
    buffers_drop_temporary(buffers);
    if (list->count > 0) {
        GpuBuffer *wider;
        TRY(gpu_buffer_create(buffers->gpu, (uint64_t)capacity * state->words * sizeof(uint32_t),
                              &wider, error));
        for (const Column *column = state->items; column < state->items + state->count; column++)
            gpu_copy(buffers->gpu,
                     (GpuPlace){wider, (uint64_t)column->offset * capacity * sizeof(uint32_t)},
                     buffers_place(buffers, column, 0), column_bytes(column, buffers->capacity));
        gpu_buffer_destroy(buffers->gpu, list->items[0]);
        list->items[0] = wider;
    }
    buffers->capacity = capacity;
    return STATUS_OK;
}

/* Their contents never outlast a change in the number of rows. */
static Status reserve_whole(Buffers *buffers, uint64_t rows, Error *error) {
    const Resources *resources = &buffers->plan->resources;
    const GpuInfo *device = gpu_info(buffers->gpu);
    rows = size_max(rows, buffers->whole_rows);
    for (uint32_t id = 0; id < RESOURCE_COUNT && rows > 0; id++) {
        const Resource *resource = &resources->items[id];
        if (resource->kind != RESOURCE_WHOLE || resource->bytes == 0)
            continue;
        uint64_t most = device->limits.storage_bytes / resource->bytes;
        shrink(buffers->gpu, &buffers->lists[id], rows == buffers->whole_rows);
        TRY(grow(buffers->gpu, &buffers->lists[id], 1,
                 size_min(rows + resource->extra_rows, most) * resource->bytes, error));
    }
    buffers->whole_rows = rows;
    return STATUS_OK;
}

static uint64_t bytes_for(const Resources *resources, uint64_t rows, uint32_t capacity) {
    return resources_row_bytes(resources, size_divide_up(rows, capacity) * capacity, capacity);
}

static uint64_t most_whole_rows(const Resources *resources, const GpuInfo *device) {
    uint64_t most = UINT64_MAX;
    for (const Resource *each = resources->items; each < resources->items + RESOURCE_COUNT;
         each++) {
        if (each->kind != RESOURCE_WHOLE || each->bytes == 0)
            continue;
        uint64_t rows = device->limits.storage_bytes / each->bytes;
        most = size_min(most, rows - size_min(rows, each->extra_rows));
    }
    return most;
}

Status buffers_check_room(const Program *program, const Plan *plan, const GpuInfo *device,
                          uint64_t rows, uint32_t capacity, Error *error) {
    uint64_t bytes = bytes_for(&plan->resources, rows, capacity);
    uint64_t most = most_whole_rows(&plan->resources, device);
    const char *cure = program->features.spawns ? "spawn fewer or shorten their lives, and look "
                                                  "for a source that spawns from itself without end"
                       : plan->schedule.coupled || program->features.nbody
                           ? "use fewer"
                           : "use fewer, or split them into shards";
    /* A CPU driver would grant the memory, and the system would then end the process.
     * Spawning creeps up on the limit, and there the system's other users need their share. */
    uint64_t memory =
        device->limits.memory >> (program->features.spawns && device->kind == GPU_CPU);
    if (bytes > memory)
        return error_set(error, STATUS_DEVICE,
                         "%s: the particles need %s of device memory, and %s has %s; %s",
                         program->scene->path, text_size_label(bytes).string, device->name,
                         text_size_label(memory).string, cure);
    if (rows > most)
        return error_set(error, STATUS_DEVICE,
                         "%s: on %s, %s for %llu particles, as each buffer must "
                         "fit one binding; %s",
                         program->scene->path, device->name,
                         program->features.grids ? "neighbours have room" : "gravity has room",
                         (unsigned long long)most, cure);
    return STATUS_OK;
}

Status buffers_reserve(Buffers *buffers, uint64_t rows, Error *error) {
    const Resources *resources = &buffers->plan->resources;
    uint32_t capacity = capacity_for(buffers, rows);
    size_t slices = size_divide_up(rows, capacity);
    TRY(buffers_check_room(buffers->program, buffers->plan, gpu_info(buffers->gpu), rows, capacity,
                           error));
    if (capacity != buffers->capacity)
        TRY(widen(buffers, capacity, error));
    for (uint32_t id = 0; id < RESOURCE_COUNT; id++) {
        const Resource *resource = &resources->items[id];
        size_t count = resource->kind == RESOURCE_SLICED ? slices : size_min(slices, 1);
        if (resource->kind < RESOURCE_WHOLE && resource->bytes > 0)
            TRY(grow(buffers->gpu, &buffers->lists[id], count, resource->bytes * capacity, error));
    }
    TRY(reserve_whole(buffers, (uint64_t)slices * capacity, error));
    buffers->peak_bytes = size_max(buffers->peak_bytes, bytes_for(resources, rows, capacity));
    return STATUS_OK;
}

const GpuBuffer *buffers_get(const Buffers *buffers, uint32_t resource, size_t slice) {
    const BufferList *list = &buffers->lists[resource];
    return list->count == 0 ? NULL : list->items[slice < list->count ? slice : 0];
}

GpuPlace buffers_place(const Buffers *buffers, const Column *column, uint64_t row) {
    uint64_t start = (uint64_t)column->offset * buffers->capacity * sizeof(uint32_t);
    return (GpuPlace){buffers->lists[RESOURCE_STATE].items[row / buffers->capacity],
                      start + column_bytes(column, row % buffers->capacity)};
}

void buffers_upload(const Buffers *buffers, const Column *column, uint64_t row, uint64_t count,
                    const void *bytes) {
    for (uint64_t done = 0, rows; done < count; done += rows) {
        rows = size_min(buffers_room_from(buffers, row + done), count - done);
        gpu_upload(buffers->gpu, buffers_place(buffers, column, row + done),
                   (const char *)bytes + column_bytes(column, done), column_bytes(column, rows));
    }
}

void buffers_download(const Buffers *buffers, const Column *column, uint64_t row, uint64_t count,
                      void *bytes) {
    for (uint64_t done = 0, rows; done < count; done += rows) {
        rows = size_min(buffers_room_from(buffers, row + done), count - done);
        gpu_download(buffers->gpu, (char *)bytes + column_bytes(column, done),
                     buffers_place(buffers, column, row + done), column_bytes(column, rows));
    }
}
