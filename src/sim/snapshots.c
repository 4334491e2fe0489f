#include "sim/snapshots.h"

#include "base/clock.h"
#include "base/tuning.h"
#include "sim/snapshot.h"

#include <string.h>

enum {
    CHUNK_BYTES = 2 * 1024 * 1024, /* smaller ones wait on submissions; larger ones on pinning */
    WIDEST_ROW_BYTES = FRAME_MAX_ATTRIBUTES * 16,
    LARGEST_COPY_BYTES = 1024 * 1024 * 1024, /* what Vulkan promises for one allocation */
    MOST_GROWTH = 64,
    FEWEST_GROWN_COPIES = 10,
};

Status snapshots_create(const Engine *engine, size_t most, const Reporter *reporter,
                        Snapshots **snapshots, Error *error) {
    size_t count = most + 1; /* one is being filled while the others are written */
    Snapshots *ring = *snapshots = memory_allocate(1, sizeof(Snapshots) + count * sizeof(Snapshot));
    if (!ring)
        return error_memory(error);
    ring->engine = engine;
    ring->reporter = reporter;
    ring->count = count;
    uint64_t frame_bytes =
        engine->plan.peak_rows * (engine->program->layout.state.words + 1) * sizeof(uint32_t);
    ring->chunk_bytes = size_min(tuning_get("chunk_bytes", CHUNK_BYTES), frame_bytes);
    ring->chunk_bytes = size_round_up(size_max(ring->chunk_bytes, 1), WIDEST_ROW_BYTES);
    pthread_mutex_init(&ring->lock, NULL);
    pthread_cond_init(&ring->released, NULL);
    return pool_create(1, &ring->allocator, error);
}

void snapshots_destroy(Snapshots *snapshots) {
    if (!snapshots)
        return;
    pool_destroy(snapshots->allocator);
    packer_release(&snapshots->packer);
    for (size_t i = 0; i < snapshots->count; i++) {
        gpu_reader_destroy(snapshots->items[i].reader);
        gpu_buffer_destroy(snapshots->engine->gpu, snapshots->items[i].copy);
        memory_free(snapshots->items[i].ids);
    }
    pthread_cond_destroy(&snapshots->released);
    pthread_mutex_destroy(&snapshots->lock);
    memory_free(snapshots);
}

/* With the lock held: the first free one of the first `among` whose copy has room, or null. */
static Snapshot *find_free(Snapshots *ring, size_t among, uint64_t bytes) {
    for (Snapshot *snapshot = ring->items; snapshot < ring->items + among; snapshot++)
        if (!snapshot->held && snapshot->copy_bytes >= bytes)
            return snapshot;
    return NULL;
}

/* Waits for a free one with room, or for one without that may be given a larger copy now. */
static Snapshot *claim(Snapshots *ring, size_t among, uint64_t bytes) {
    pthread_mutex_lock(&ring->lock);
    Snapshot *snapshot;
    while (!(snapshot = find_free(ring, among, bytes)) &&
           (ring->allocating || !(snapshot = find_free(ring, among, 0))))
        pthread_cond_wait(&ring->released, &ring->lock);
    snapshot->held = true;
    snapshot->ring = ring;
    ring->allocating |= snapshot->copy_bytes < bytes;
    pthread_mutex_unlock(&ring->lock);
    return snapshot;
}

static void wait_for(Snapshots *ring, const Snapshot *snapshot) {
    pthread_mutex_lock(&ring->lock);
    while (snapshot->held)
        pthread_cond_wait(&ring->released, &ring->lock);
    pthread_mutex_unlock(&ring->lock);
}

void snapshots_wait_for_rows(Snapshots *snapshots) {
    for (size_t i = 0; i < snapshots->count; i++)
        if (snapshots->items[i].in_place)
            wait_for(snapshots, &snapshots->items[i]);
}

static void drop_copy(Snapshots *ring, Snapshot *snapshot) {
    gpu_buffer_destroy(ring->engine->gpu, snapshot->copy);
    pthread_mutex_lock(&ring->lock);
    ring->held_bytes -= snapshot->copy_bytes;
    pthread_mutex_unlock(&ring->lock);
    snapshot->copy = NULL;
    snapshot->copy_bytes = 0;
}

static void drop_spare_copies(Snapshots *ring) {
    for (size_t i = ring->copy_count; i < ring->count; i++) {
        wait_for(ring, &ring->items[i]);
        drop_copy(ring, &ring->items[i]);
    }
}

/* Allocating can take as long as writing, so copies are sized well ahead of a frame
 * that grows, as long as the plan then still allows several. It may allow none. */
static void size_copies(Snapshots *ring, uint64_t rows, uint64_t row_bytes, uint64_t extra_bytes) {
    const Plan *plan = &ring->engine->plan;
    if (ring->gave_up || rows * row_bytes + extra_bytes <= ring->copy_bytes)
        return;
    uint64_t affordable =
        plan->snapshot_bytes / size_min(ring->count, FEWEST_GROWN_COPIES) / row_bytes;
    uint64_t ahead = size_max(size_min(MOST_GROWTH * rows, affordable), rows + rows / 4);
    ring->copy_bytes =
        row_bytes * (rows > plan->peak_rows ? ahead : size_min(ahead, plan->peak_rows)) +
        extra_bytes;
    ring->copy_count = size_min(plan->snapshot_bytes / ring->copy_bytes, ring->count);
    uint64_t largest =
        size_max(gpu_info(ring->engine->gpu)->limits.storage_bytes, LARGEST_COPY_BYTES);
    /* One copy would gain only the time to simulate a frame, which is far less than writing it. */
    if (ring->copy_count < 2 || ring->copy_bytes > largest)
        ring->copy_count = 0;
    drop_spare_copies(ring);
}

static Status allocate_copy(void *argument, Error *error) {
    Snapshot *snapshot = argument;
    Snapshots *ring = snapshot->ring;
    (void)error;
    Status status =
        gpu_buffer_create(ring->engine->gpu, snapshot->copy_bytes, &snapshot->copy, &(Error){0});
    pthread_mutex_lock(&ring->lock);
    snapshot->copy_bytes = snapshot->copy ? snapshot->copy_bytes : 0;
    ring->held_bytes += snapshot->copy_bytes;
    ring->peak_bytes = size_max(ring->peak_bytes, ring->held_bytes);
    ring->refused = status != STATUS_OK;
    snapshot->held = ring->allocating = false;
    pthread_cond_broadcast(&ring->released);
    pthread_mutex_unlock(&ring->lock);
    return STATUS_OK;
}

/* Others use the device's memory too, and the particles may yet need what the copies hold. */
static void give_up_copies(Snapshots *ring, Snapshot *claimed) {
    pthread_mutex_lock(&ring->lock);
    claimed->held = ring->allocating = false;
    pthread_mutex_unlock(&ring->lock);
    ring->gave_up = true;
    ring->copy_count = 0;
    drop_spare_copies(ring);
    report(ring->reporter, REPORT_NOTE,
           "the device has no memory for copies of frames, so the simulation waits for each to be "
           "written");
}

/* Gives none if the device has refused one. */
static Status claim_copy(Snapshots *ring, uint64_t bytes, Snapshot **claimed, Error *error) {
    Snapshot *snapshot;
    while ((snapshot = claim(ring, ring->copy_count, bytes))->copy_bytes < bytes) {
        if (ring->refused) {
            give_up_copies(ring, snapshot);
            return STATUS_OK;
        }
        drop_copy(ring, snapshot);
        snapshot->in_place = false;
        snapshot->copy_bytes = ring->copy_bytes;
        TRY(pool_submit(ring->allocator, allocate_copy, snapshot, error));
    }
    *claimed = snapshot;
    return STATUS_OK;
}

static void copy_rows(Snapshot *snapshot) {
    const Snapshots *ring = snapshot->ring;
    const Buffers *buffers = &ring->engine->buffers;
    uint64_t rows = snapshot->source.info.count;
    GpuPlace to = {snapshot->copy};
    for (size_t i = 0; i < snapshot->source.info.attribute_count; i++) {
        const Column *column = snapshot->columns[i];
        snapshot->offsets[i] = to.offset;
        for (uint64_t row = 0; column && row < rows; row += buffers->capacity) {
            uint64_t size = column_bytes(column, size_min(buffers->capacity, rows - row));
            gpu_copy(buffers->gpu, to, buffers_place(buffers, column, row), size);
            to.offset += size;
        }
    }
}

static Status take_columns(Snapshots *snapshots, const SnapshotRequest *request,
                           FrameSource **source, Error *error) {
    const Column *columns[FRAME_MAX_ATTRIBUTES] = {0};
    uint64_t row_bytes = 0;
    for (size_t i = 0; i < request->info.attribute_count; i++) {
        columns[i] = columns_find(&snapshots->engine->program->layout.state, request->slots[i]);
        row_bytes += columns[i] ? column_bytes(columns[i], 1) : 0;
    }
    if (!request->in_place)
        size_copies(snapshots, request->info.count, row_bytes, 0);
    Snapshot *snapshot = NULL;
    if (!request->in_place && snapshots->copy_count > 0)
        TRY(claim_copy(snapshots, request->info.count * row_bytes, &snapshot, error));
    bool in_place = !snapshot;
    if (in_place)
        snapshot = claim(snapshots, snapshots->count, 0);
    snapshot->in_place = in_place;
    snapshot->source = (FrameSource){request->info, snapshot_scan};
    memcpy(snapshot->columns, columns, sizeof columns);
    *source = &snapshot->source;
    if (in_place)
        return STATUS_OK;
    double started = clock_seconds(); /* for a CPU driver the host copies */
    copy_rows(snapshot);
    snapshot->seconds += clock_seconds() - started;
    return STATUS_OK;
}

static Status prepare_packer(Snapshots *ring, const SnapshotRequest *request, Error *error) {
    const FrameInfo *layout = request->packing->layout;
    const Column *columns[FRAME_MAX_ATTRIBUTES] = {0};
    for (size_t i = 0; i < layout->attribute_count; i++) {
        Slot slot = request->slots[frame_find(&request->info, layout->attributes[i].name)];
        columns[i] = columns_find(&ring->engine->program->layout.state, slot);
    }
    return packer_init(&ring->packer, ring->engine, request->packing->rows, columns, error);
}

/* Gives no snapshot if there is no room to pack the frame. */
static Status take_packed(Snapshots *ring, const SnapshotRequest *request, FrameSource **source,
                          Error *error) {
    const Engine *engine = ring->engine;
    const Packing *packing = &ring->packer.packing;
    if (packing->count == 0)
        TRY(prepare_packer(ring, request, error));
    uint64_t rows = request->info.count;
    PackedSize size = parallel_pack_size(packing);
    uint64_t work_bytes = parallel_pack_work_bytes(engine->parallel, packing, rows);
    size_copies(ring, rows, size.row_bytes, size.extra_bytes);
    if (work_bytes == 0 || ring->copy_count == 0 ||
        ring->copy_bytes > gpu_info(engine->gpu)->limits.storage_bytes)
        return STATUS_OK;
    Snapshot *snapshot = NULL;
    TRY(claim_copy(ring, rows * size.row_bytes + size.extra_bytes, &snapshot, error));
    if (!snapshot)
        return STATUS_OK;
    snapshot->in_place = false;
    snapshot->source = (FrameSource){request->info, .packed = &SNAPSHOT_PACKED};
    *source = &snapshot->source;
    FrameInfo *info = &snapshot->source.info;
    info->attribute_count = request->packing->layout->attribute_count;
    memcpy(info->attributes, request->packing->layout->attributes, sizeof info->attributes);
    ring->packing_bytes = size_max(ring->packing_bytes, work_bytes);
    return packer_pack(&ring->packer, engine, snapshot->copy, error);
}

Status snapshots_take(Snapshots *snapshots, const SnapshotRequest *request, FrameSource **source,
                      Error *error) {
    *source = NULL;
    if (request->packing && request->info.count > 0 && packer_is_worthwhile(snapshots->engine))
        TRY(take_packed(snapshots, request, source, error));
    return *source ? STATUS_OK : take_columns(snapshots, request, source, error);
}

Status snapshots_settle(Snapshots *snapshots, Error *error) {
    return pool_wait(snapshots->allocator, error);
}

/* With the lock held: a free one that still has something of the device's, or null. */
static Snapshot *find_laden(Snapshots *ring, bool *any_held) {
    *any_held = false;
    for (Snapshot *snapshot = ring->items; snapshot < ring->items + ring->count; snapshot++) {
        if (!snapshot->held && (snapshot->copy || snapshot->reader))
            return snapshot;
        *any_held |= snapshot->held;
    }
    return NULL;
}

void snapshots_drain(Snapshots *snapshots) {
    for (;;) {
        pthread_mutex_lock(&snapshots->lock);
        Snapshot *snapshot;
        bool any_held;
        while (!(snapshot = find_laden(snapshots, &any_held)) && any_held)
            pthread_cond_wait(&snapshots->released, &snapshots->lock);
        pthread_mutex_unlock(&snapshots->lock);
        if (!snapshot)
            return;
        gpu_reader_destroy(snapshot->reader);
        snapshot->reader = NULL;
        drop_copy(snapshots, snapshot);
    }
}

void sim_release_snapshot(FrameSource *source) {
    Snapshot *snapshot = (Snapshot *)source;
    if (!snapshot)
        return;
    Snapshots *ring = snapshot->ring;
    pthread_mutex_lock(&ring->lock);
    ring->seconds += snapshot->seconds;
    snapshot->seconds = 0;
    snapshot->held = false;
    pthread_cond_broadcast(&ring->released);
    pthread_mutex_unlock(&ring->lock);
}

void snapshots_totals(Snapshots *snapshots, double *seconds, uint64_t *bytes) {
    pthread_mutex_lock(&snapshots->lock);
    *seconds = snapshots->seconds;
    *bytes = snapshots->peak_bytes + snapshots->packing_bytes +
             snapshots->readers_made * SNAPSHOT_LANES * snapshots->chunk_bytes;
    pthread_mutex_unlock(&snapshots->lock);
}
