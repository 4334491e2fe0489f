/* Pulling one snapshot to the host, on the thread that holds it. */
#include "sim/snapshot.h"

#include "base/clock.h"
#include "base/stop.h"
#include "base/tuning.h"

enum {
    BUSY_ROWS = 2 * 1000 * 1000 /* frames of so many keep every writer at work */
};

/* Pinning its memory takes milliseconds, which the simulation need not wait for. */
static Status make_reader(Snapshot *snapshot, Error *error) {
    Snapshots *ring = snapshot->ring;
    if (snapshot->reader)
        return STATUS_OK;
    ring->readers_made++;
    return gpu_reader_create(ring->engine->gpu, SNAPSHOT_LANES, ring->chunk_bytes,
                             &snapshot->reader, error);
}

/* Among busy writers pinning takes ten times as long, and the driver holds up the simulation. */
void snapshots_expect(Snapshots *snapshots, uint64_t frames) {
    const Engine *engine = snapshots->engine;
    bool busy = engine->plan.peak_rows >= BUSY_ROWS && frames >= 2 * snapshots->count;
    if (!tuning_get("early_readers", busy))
        return;
    for (size_t i = 0; i < snapshots->count; i++) {
        snapshots->items[i].ring = snapshots;
        if (make_reader(&snapshots->items[i], &(Error){0}) != STATUS_OK)
            return; /* its first scan will try again */
    }
}

/* A scan in progress. Chunk n travels in lane n % SNAPSHOT_LANES. */
typedef struct Scan {
    Snapshot *snapshot;
    AttributeMask stored; /* the attributes wanted from the device */
    int numbered;         /* the id, if it is wanted and not among them, else -1 */
    uint64_t chunk_rows, next_row;
    size_t begun, ended;
    FrameBlock chunks[SNAPSHOT_LANES];
} Scan;

static Status begin_chunk(Scan *scan, Error *error) {
    const Snapshot *snapshot = scan->snapshot;
    const Buffers *buffers = &snapshot->ring->engine->buffers;
    FrameBlock *chunk = &scan->chunks[scan->begun % SNAPSHOT_LANES];
    chunk->first = scan->next_row;
    chunk->rows = size_min(scan->chunk_rows, snapshot->source.info.count - chunk->first);
    if (snapshot->in_place)
        chunk->rows = size_min(chunk->rows, buffers_room_from(buffers, chunk->first));
    GpuRead reads[FRAME_MAX_ATTRIBUTES];
    size_t attributes[FRAME_MAX_ATTRIBUTES], count = 0;
    for (size_t i = 0; i < snapshot->source.info.attribute_count; i++) {
        const Column *column = snapshot->columns[i];
        if (!(scan->stored & frame_mask_of(i)))
            continue;
        GpuPlace from = snapshot->in_place
                            ? buffers_place(buffers, column, chunk->first)
                            : (GpuPlace){snapshot->copy,
                                         snapshot->offsets[i] + column_bytes(column, chunk->first)};
        attributes[count] = i;
        reads[count++] = (GpuRead){from, column_bytes(column, chunk->rows)};
    }
    TRY(gpu_read_begin(snapshot->reader, scan->begun % SNAPSHOT_LANES, reads, count, error));
    for (size_t i = 0; i < count; i++)
        chunk->columns[attributes[i]] = reads[i].bytes;
    scan->next_row += chunk->rows;
    scan->begun++;
    return STATUS_OK;
}

static Status end_chunk(Scan *scan, Error *error) {
    return gpu_read_end(scan->snapshot->reader, scan->ended++ % SNAPSHOT_LANES, error);
}

static Status number_rows(Snapshot *snapshot, FrameBlock *chunk, int attribute, Error *error) {
    const Engine *engine = snapshot->ring->engine;
    if (!snapshot->ids && !(snapshot->ids = memory_resize(NULL, snapshot->ring->chunk_bytes, 1)))
        return error_memory(error);
    uint32_t id = (uint32_t)chunk->first * engine->shard_count + engine->shard;
    for (size_t row = 0; row < chunk->rows; row++, id += engine->shard_count)
        snapshot->ids[row] = (int32_t)id;
    chunk->columns[attribute] = snapshot->ids;
    return STATUS_OK;
}

static Status visit_chunks(Scan *scan, AttributeMask wanted, FrameVisitor *visit, void *context,
                           Error *error) {
    Snapshot *snapshot = scan->snapshot;
    const FrameInfo *info = &snapshot->source.info;
    while (scan->next_row < info->count || scan->ended < scan->begun) {
        if (stop_overdue())
            return stop_error(error);
        double started = clock_seconds();
        while (scan->next_row < info->count && scan->begun < scan->ended + SNAPSHOT_LANES)
            TRY(begin_chunk(scan, error));
        FrameBlock *chunk = &scan->chunks[scan->ended % SNAPSHOT_LANES];
        TRY(end_chunk(scan, error));
        snapshot->seconds += clock_seconds() - started;
        if (scan->numbered >= 0)
            TRY(number_rows(snapshot, chunk, scan->numbered, error));
        TRY(frame_visit_run(info, wanted, chunk, visit, context, error));
    }
    return STATUS_OK;
}

Status snapshot_scan(FrameSource *source, AttributeMask wanted, FrameVisitor *visit, void *context,
                     Error *error) {
    Scan scan = {.snapshot = (Snapshot *)source, .numbered = -1};
    TRY(make_reader(scan.snapshot, error));
    uint64_t row_bytes = 0;
    for (size_t i = 0; i < source->info.attribute_count; i++) {
        if (!(wanted & frame_mask_of(i)))
            continue;
        row_bytes += attribute_row_bytes(source->info.attributes[i].type);
        if (scan.snapshot->columns[i])
            scan.stored |= frame_mask_of(i);
        else
            scan.numbered = (int)i;
    }
    scan.chunk_rows = scan.snapshot->ring->chunk_bytes / size_max(row_bytes, 1);
    Status status = visit_chunks(&scan, wanted, visit, context, error);
    while (scan.ended < scan.begun) /* after a failure, which is the one to report */
        end_chunk(&scan, &(Error){0});
    return status;
}

/* The same for a part of a packed copy. */
typedef struct Fetch {
    Snapshot *snapshot;
    PackedPart part;
    size_t begun, ended;
    GpuRead reads[SNAPSHOT_LANES];
} Fetch;

static uint64_t piece_bytes(const Fetch *fetch, size_t piece) {
    uint64_t most = fetch->snapshot->ring->chunk_bytes;
    return size_min(most, fetch->part.size - size_min(fetch->part.size, piece * most));
}

static Status begin_piece(Fetch *fetch, Error *error) {
    const Snapshot *snapshot = fetch->snapshot;
    GpuRead *read = &fetch->reads[fetch->begun % SNAPSHOT_LANES];
    *read =
        (GpuRead){{snapshot->copy, fetch->part.offset + fetch->begun * snapshot->ring->chunk_bytes},
                  size_round_up(piece_bytes(fetch, fetch->begun), sizeof(uint32_t))};
    TRY(gpu_read_begin(snapshot->reader, fetch->begun % SNAPSHOT_LANES, read, 1, error));
    fetch->begun++;
    return STATUS_OK;
}

static Status end_piece(Fetch *fetch, Error *error) {
    return gpu_read_end(fetch->snapshot->reader, fetch->ended++ % SNAPSHOT_LANES, error);
}

static Status visit_pieces(Fetch *fetch, ByteVisitor *visit, void *context, Error *error) {
    for (size_t piece = 0; piece_bytes(fetch, piece) > 0; piece++) {
        if (stop_overdue())
            return stop_error(error);
        double started = clock_seconds();
        while (fetch->begun < piece + SNAPSHOT_LANES && piece_bytes(fetch, fetch->begun) > 0)
            TRY(begin_piece(fetch, error));
        TRY(end_piece(fetch, error));
        fetch->snapshot->seconds += clock_seconds() - started;
        TRY(visit(context, fetch->reads[piece % SNAPSHOT_LANES].bytes, piece_bytes(fetch, piece),
                  error));
    }
    return STATUS_OK;
}

static Status fetch_part(FrameSource *source, PackedPart part, ByteVisitor *visit, void *context,
                         Error *error) {
    Fetch fetch = {(Snapshot *)source, part};
    TRY(make_reader(fetch.snapshot, error));
    Status status = visit_pieces(&fetch, visit, context, error);
    while (fetch.ended < fetch.begun)
        end_piece(&fetch, &(Error){0});
    return status;
}

static Status scan_packed(FrameSource *source, ByteVisitor *visit, void *context, Error *error) {
    PackedParts parts;
    parallel_pack_parts(&((Snapshot *)source)->ring->packer.packing, source->info.count, &parts);
    return fetch_part(source, parts.rows, visit, context, error);
}

static Status digest_packed(FrameSource *source, uint64_t *digests, Error *error) {
    PackedParts parts;
    parallel_pack_parts(&((Snapshot *)source)->ring->packer.packing, source->info.count, &parts);
    for (size_t i = 0; i < source->info.attribute_count; i++) {
        DigestFold fold = {parts.digests[i].blocks};
        hash_begin(&fold.hasher);
        TRY(fetch_part(source, parts.digests[i].part, packer_fold, &fold, error));
        digests[i] = hash_end(&fold.hasher);
    }
    return STATUS_OK;
}

const FramePacked SNAPSHOT_PACKED = {scan_packed, digest_packed};
