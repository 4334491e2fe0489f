#include "base/memory.h"
#include "formats/clip/parts.h"

#include <math.h>

/* Of all the samples that the files hold, needed or not. */
static size_t count_offered(const Clip *clip) {
    return size_max(clip->numbering.count + clip->archive.count, 1);
}

static double offered_frame(const Clip *clip, size_t index) {
    if (clip->archive.count > 1)
        return clip_archive_frame(&clip->archive, index, clip->request.fps);
    return clip->numbering.count > 0 ? clip->numbering.frames[index] : clip->request.first_frame;
}

static Status choose_samples(Clip *clip, Error *error) {
    const ClipRequest *request = &clip->request;
    size_t offered = count_offered(clip), first = 0;
    while (first + 1 < offered && offered_frame(clip, first + 1) <= request->first_frame)
        first++;
    size_t last = first;
    while (last + 1 < offered && offered_frame(clip, last) < request->last_frame)
        last++;
    /* A clip of one instant may fall into a gap. */
    bool passed = last + 1 < offered && offered_frame(clip, last) + 1 <= request->first_frame;
    if (clip->numbering.count > 0)
        TRY(numbering_check_gaps(request->file, &clip->numbering, first, last + passed, error));
    clip->animated = clip->numbering.count > 0 || offered > 1;
    clip->offer = (ClipOffer){offered_frame(clip, 0), offered_frame(clip, offered - 1),
                              clip->archive.file ? alembic_origin(clip->archive.file).fps : 0};
    if (!isfinite(clip->offer.last_frame - clip->offer.first_frame))
        return error_set(error, STATUS_INVALID, "%s: its times are too large to count in frames",
                         request->file);
    clip->first_offered = first;
    clip->count = last - first + 1;
    clip->entries = memory_allocate(clip->count, sizeof *clip->entries);
    if (!clip->entries)
        return error_memory(error);
    for (size_t i = 0; i < clip->count; i++)
        clip->entries[i].sample.frame = offered_frame(clip, first + i);
    return STATUS_OK;
}

static Status note_knotless(Clip *clip, Error *error) {
    const char *path = clip->archive.selection ? alembic_knotless(clip->archive.selection) : NULL;
    clip->knotless = path ? memory_copy_string(path) : NULL;
    return path && !clip->knotless ? error_memory(error) : STATUS_OK;
}

static Status open_files(Clip *clip, Error *error) {
    const ClipRequest *request = &clip->request;
    clip->cache = memory_allocate(1, sizeof *clip->cache);
    if (!clip->cache)
        return error_memory(error);
    pthread_mutex_init(&clip->cache->lock, NULL);
    TRY(numbering_find(request->file, &clip->numbering, error));
    if (clip->numbering.count == 0 && !clip_has_voxels(clip))
        TRY(clip_archive_open(request->file, request, &clip->archive, error));
    TRY(note_knotless(clip, error));
    TRY(choose_samples(clip, error));
    TRY(clip_has_voxels(clip) ? clip_scan_voxels(clip, error) : clip_scan(clip, error));
    if (clip->count == 1)
        clip_archive_close(&clip->archive);
    return STATUS_OK;
}

Status clip_open(const ClipRequest *request, Clip **clip, Error *error) {
    *clip = memory_allocate(1, sizeof **clip);
    if (!*clip)
        return error_memory(error);
    (*clip)->request = *request;
    Status status = open_files(*clip, error);
    if (status != STATUS_OK) {
        clip_close(*clip);
        *clip = NULL;
    }
    return status;
}

void clip_close(Clip *clip) {
    if (!clip)
        return;
    if (clip->cache) {
        pthread_mutex_destroy(&clip->cache->lock);
        text_free(&clip->cache->cuts);
    }
    memory_free(clip->cache);
    clip_archive_close(&clip->archive);
    mesh_free(&clip->still);
    remarks_free(&clip->remarks);
    memory_free(clip->knotless);
    voxels_free(&clip->still_voxels);
    memory_free(clip->entries);
    memory_free(clip->numbering.frames);
    memory_free(clip);
}

size_t clip_sample_count(const Clip *clip) {
    return clip->count;
}

const ClipSample *clip_sample(const Clip *clip, size_t index) {
    return &clip->entries[index].sample;
}

bool clip_is_animated(const Clip *clip) {
    return clip->animated;
}

const char *clip_knotless(const Clip *clip) {
    return clip->knotless;
}

ClipOffer clip_offer(const Clip *clip) {
    return clip->offer;
}

size_t clip_find(const Clip *clip, double frame) {
    size_t low = 0, high = clip->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(clip->entries[middle].sample.frame <= frame ? &low : &high) = middle;
    }
    return low;
}

static unsigned count_floats(const FrameInfo *info, const char *name) {
    int found = frame_find(info, name);
    const AttributeTypeInfo *type =
        found < 0 ? NULL : &ATTRIBUTE_TYPES[info->attributes[found].type];
    return type && !type->integer ? type->components : 0;
}

unsigned clip_attribute_components(const Clip *clip, const char *name) {
    unsigned components = count_floats(&clip->corner_attributes, name);
    return components > 0 ? components : count_floats(&clip->vertex_attributes, name);
}

const Mesh *clip_still(const Clip *clip) {
    return clip->count == 1 ? &clip->still : NULL;
}

const Narrowing *clip_narrowing(const Clip *clip) {
    return &clip->narrowing;
}

const Remarks *clip_remarks(const Clip *clip) {
    return &clip->remarks;
}

bool clip_print_sequence_file(const Clip *clip, size_t index, Text *text) {
    if (index < clip->numbering.count)
        numbering_print_file(clip->request.file, clip->numbering.frames[index], text);
    return index < clip->numbering.count;
}

void clip_print_file(const Clip *clip, size_t index, Text *text) {
    if (!clip_print_sequence_file(clip, clip->first_offered + index, text))
        text_append(text, clip->request.file);
}

Status clip_blame(const Clip *clip, size_t index, Error *error) {
    Text path = {0};
    clip_print_file(clip, index, &path);
    if (clip->animated && clip->numbering.count == 0)
        text_printf(&path, ": frame %.10g", clip->entries[index].sample.frame);
    Status status = path.failed ? error_memory(error) : error_prefix(error, "%s: ", path.bytes);
    text_free(&path);
    return status;
}
