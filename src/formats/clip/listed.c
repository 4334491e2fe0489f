/* A clip that comes from no file. */
#include "base/memory.h"
#include "formats/clip/parts.h"

static Status join(const Frame *points, Clip *clip, RawSample *raw, Error *error) {
    uint64_t count = points->source.info.count;
    void *positions;
    clip->entries = memory_allocate(1, sizeof *clip->entries);
    if (!clip->entries)
        return error_memory(error);
    TRY(frame_create(count, &raw->vertices, error));
    TRY(frame_add(raw->vertices, "P", ATTRIBUTE_VEC3, &positions, error));
    if (count > 0)
        memcpy(positions, frame_column(points, "P", ATTRIBUTE_VEC3), count * 3 * sizeof(float));
    TRY(sample_settle(raw, &clip->request, error));
    sample_measure(raw, &clip->entries->sample);
    return sample_finish(raw, &(Text){0}, &clip->still, error);
}

Status clip_of_points(const Frame *points, Clip **clip, Error *error) {
    *clip = memory_allocate(1, sizeof **clip);
    if (!*clip)
        return error_memory(error);
    (*clip)->request = (ClipRequest){"points", .kind = CLIP_CURVES, .bare = true};
    (*clip)->count = 1;
    RawSample raw = sample_begin(&(*clip)->request);
    Status status = join(points, *clip, &raw, error);
    sample_free(&raw);
    if (status != STATUS_OK) {
        clip_close(*clip);
        *clip = NULL;
    }
    return status;
}
