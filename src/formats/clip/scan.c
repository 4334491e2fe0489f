/* The first reading of a clip's samples. Each thread holds one at a time. */
#include "base/hash.h"
#include "formats/clip/parts.h"

typedef struct Scan {
    Clip *clip;
    pthread_mutex_t lock; /* for the example and the doubts */
    size_t doubted;       /* the first sample with doubts about its file as a whole */
    Remarks doubts;
    bool corrected;
} Scan;

static void replace_remarks(Remarks *kept, const Remarks *remarks, bool of_columns) {
    remarks_free(kept);
    for (size_t i = 0; i < remarks->count; i++)
        if ((remarks->items[i].attribute != NULL) == of_columns)
            remarks_add(kept, remarks->items[i]);
}

static void offer_doubts(Scan *scan, size_t index, const Remarks *remarks) {
    pthread_mutex_lock(&scan->lock);
    scan->corrected |= remarks->corrected;
    if (index < scan->doubted && remarks_find(remarks, REMARK_DOUBT, NULL)) {
        scan->doubted = index;
        replace_remarks(&scan->doubts, remarks, false);
    }
    pthread_mutex_unlock(&scan->lock);
}

static void offer_example(Scan *scan, size_t index, const RawSample *raw) {
    Clip *clip = scan->clip;
    pthread_mutex_lock(&scan->lock);
    if (index < clip->example) {
        clip->example = index;
        clip->vertex_attributes = raw->vertices->source.info;
        clip->corner_attributes =
            raw->faces.values ? raw->faces.values->source.info : (FrameInfo){0};
        clip->narrowing = raw->vertices->narrowing;
        replace_remarks(&clip->remarks, &raw->vertices->remarks, true);
    }
    pthread_mutex_unlock(&scan->lock);
}

static Status examine(Scan *scan, size_t index, RawSample *raw, Text *cuts, Error *error) {
    Clip *clip = scan->clip;
    ClipEntry *entry = &clip->entries[index];
    TRY(clip_load(clip, index, raw, error));
    if (faces_find_cuts(&raw->faces, raw->vertices, cuts, error) != STATUS_OK)
        return clip_blame(clip, index, error);
    entry->concave = cuts->length > 0;
    entry->topology_digest = sample_digest_topology(raw);
    entry->contents_digest = sample_digest(raw, entry->topology_digest);
    sample_measure(raw, &entry->sample);
    offer_doubts(scan, index, &raw->vertices->remarks);
    if (!sample_is_empty(&entry->sample, clip->request.kind))
        offer_example(scan, index, raw);
    return clip->count == 1 ? sample_finish(raw, cuts, &clip->still, error) : STATUS_OK;
}

static Status scan_one(void *scan, size_t index, Error *error) {
    RawSample raw = {0};
    Text cuts = {0};
    Status status = examine(scan, index, &raw, &cuts, error);
    text_free(&cuts);
    sample_free(&raw);
    return status;
}

static void find_runs(Clip *clip) {
    for (size_t i = 0, run = 0; i < clip->count; i++) {
        ClipEntry *entry = &clip->entries[i];
        run = entry->topology_digest == clip->entries[run].topology_digest ? run : i;
        const ClipEntry *first = &clip->entries[run];
        const uint64_t parts[] = {entry->contents_digest,
                                  first->concave ? first->contents_digest : 0};
        entry->sample.topology = run;
        entry->sample.digest = hash_bytes(parts, sizeof parts);
    }
}

Status clip_scan(Clip *clip, Error *error) {
    Scan scan = {clip, PTHREAD_MUTEX_INITIALIZER, SIZE_MAX};
    clip->example = SIZE_MAX;
    /* The first tells how many fit in memory at once. */
    Status status = scan_one(&scan, 0, error);
    if (status == STATUS_OK)
        status = clip_visit(clip, 1, scan_one, &scan, error);
    pthread_mutex_destroy(&scan.lock);
    scan.doubts.corrected = scan.corrected;
    remarks_add_all(&clip->remarks, &scan.doubts);
    remarks_free(&scan.doubts);
    TRY(status);
    TRY(remarks_check(&clip->remarks, error));
    find_runs(clip);
    if (clip->example != SIZE_MAX || clip->request.kind == CLIP_POINTS)
        return STATUS_OK;
    if (!clip->animated)
        return sample_refuse_empty(clip->request.file, clip->request.kind, error);
    return error_set(error, STATUS_INVALID,
                     "%s: has no %s from frame %.10g to %.10g, which is all that the scene reaches",
                     clip->request.file, clip->request.kind == CLIP_MESH ? "faces" : "curves",
                     clip->entries[0].sample.frame, clip->entries[clip->count - 1].sample.frame);
}
