/* Reading one sample of a clip. */
#include "formats/clip/parts.h"

/* An Alembic file in a sequence gives what it holds at the frame of its number. */
static Status load_numbered(const Clip *clip, const char *path, double frame, RawSample *raw,
                            Error *error) {
    ClipArchive archive;
    Status status = clip_archive_open(path, &clip->request, &archive, error);
    size_t time = 0;
    while (time + 1 < archive.count &&
           clip_archive_frame(&archive, time + 1, clip->request.fps) <= frame)
        time++;
    if (status == STATUS_OK)
        status = archive.file
                     ? alembic_read(archive.selection, time, &raw->vertices, &raw->faces, error)
                     : format_load_faces(path, &raw->vertices, &raw->faces, error);
    clip_archive_close(&archive);
    return status;
}

static Status load_file(const Clip *clip, size_t index, const char *path, RawSample *raw,
                        Error *error) {
    if (clip->archive.file)
        TRY(alembic_read(clip->archive.selection, clip->first_offered + index, &raw->vertices,
                         &raw->faces, error));
    else if (clip->numbering.count == 0)
        TRY(format_load_faces(path, &raw->vertices, &raw->faces, error));
    else
        TRY(load_numbered(clip, path, clip->entries[index].sample.frame, raw, error));
    return sample_select(raw, &clip->request, path, error);
}

Status clip_load(const Clip *clip, size_t index, RawSample *raw, Error *error) {
    *raw = sample_begin(&clip->request);
    raw->faces.may_be_empty = clip->numbering.count > 0;
    Text path = {0};
    clip_print_file(clip, index, &path);
    Status status =
        path.failed ? error_memory(error) : load_file(clip, index, path.bytes, raw, error);
    text_free(&path);
    TRY(status);
    return sample_settle(raw, &clip->request, error) == STATUS_OK ? STATUS_OK
                                                                  : clip_blame(clip, index, error);
}

Status clip_refuse_changed(const Clip *clip, size_t index, Error *error) {
    error_replace(error, STATUS_INVALID,
                  "the file has changed since the run began; let the export finish, and run again");
    return clip_blame(clip, index, error);
}

static Status load_again(const Clip *clip, size_t index, RawSample *raw, Error *error) {
    TRY(clip_load(clip, index, raw, error));
    if (sample_digest(raw, sample_digest_topology(raw)) == clip->entries[index].contents_digest)
        return STATUS_OK;
    return clip_refuse_changed(clip, index, error);
}

/* `first` is the run's first sample, or null if that is not at hand. */
static Status fill_cache(const Clip *clip, size_t run, const RawSample *first, Error *error) {
    CutCache *cache = clip->cache;
    RawSample loaded = {0};
    text_free(&cache->cuts);
    Status status = first ? STATUS_OK : load_again(clip, run, &loaded, error);
    first = first ? first : &loaded;
    if (status == STATUS_OK)
        status = faces_find_cuts(&first->faces, first->vertices, &cache->cuts, error);
    sample_free(&loaded);
    cache->run = run;
    cache->filled = status == STATUS_OK;
    return status;
}

static Status find_cuts(const Clip *clip, size_t index, const RawSample *raw, Text *cuts,
                        Error *error) {
    size_t run = clip->entries[index].sample.topology;
    if (!clip->entries[run].concave)
        return STATUS_OK;
    CutCache *cache = clip->cache;
    pthread_mutex_lock(&cache->lock);
    Status status = cache->filled && cache->run == run
                        ? STATUS_OK
                        : fill_cache(clip, run, index == run ? raw : NULL, error);
    text_append_bytes(cuts, cache->cuts.bytes, cache->cuts.length);
    pthread_mutex_unlock(&cache->lock);
    return status == STATUS_OK ? text_check(cuts, error) : status;
}

Status clip_read(const Clip *clip, size_t index, Mesh *mesh, Error *error) {
    if (clip->count == 1)
        return mesh_copy(&clip->still, mesh, error);
    RawSample raw;
    Text cuts = {0};
    *mesh = (Mesh){0};
    Status status = load_again(clip, index, &raw, error);
    if (status == STATUS_OK)
        status = find_cuts(clip, index, &raw, &cuts, error);
    if (status == STATUS_OK)
        status = sample_finish(&raw, &cuts, mesh, error);
    text_free(&cuts);
    sample_free(&raw);
    return status;
}
