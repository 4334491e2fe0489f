/* The samples of a clip of volumes or images. They all have one topology, and so are interpolated.
 */
#include "base/hash.h"
#include "base/memory.h"
#include "formats/clip/parts.h"

#include <float.h>
#include <math.h>

static Status load(const Clip *clip, size_t index, Voxels *voxels, uint64_t *digest, Error *error) {
    VoxelRequest request = clip->request.voxels;
    request.z_up = clip->request.up_axis == CLIP_Z_UP;
    request.srgb_integers = clip->request.color_space != CLIP_COLORS_LINEAR;
    request.srgb_floats = clip->request.color_space == CLIP_COLORS_SRGB;
    Text path = {0};
    *voxels = (Voxels){0};
    clip_print_file(clip, index, &path);
    Status status =
        path.failed ? error_memory(error) : voxels_read(path.bytes, &request, voxels, error);
    text_free(&path);
    *digest = status == STATUS_OK ? hash_bytes(voxels->words, 16 * voxels->facts.vectors) : 0;
    return status;
}

static Status scan_one(void *context, size_t index, Error *error) {
    Clip *clip = context;
    ClipSample *sample = &clip->entries[index].sample;
    Voxels voxels;
    TRY(load(clip, index, &voxels, &sample->digest, error));
    sample->voxels = voxels.facts;
    for (int axis = 0; axis < 3 && !voxels.facts.empty; axis++) {
        sample->low[axis] = (float)fmin(fmax(voxels.facts.low[axis], -FLT_MAX), FLT_MAX);
        sample->high[axis] = (float)fmin(fmax(voxels.facts.high[axis], -FLT_MAX), FLT_MAX);
    }
    if (clip->count == 1)
        clip->still_voxels = voxels;
    else
        voxels_free(&voxels);
    return STATUS_OK;
}

Status clip_scan_voxels(Clip *clip, Error *error) {
    return clip_visit(clip, 0, scan_one, clip, error);
}

Status clip_read_voxels(const Clip *clip, size_t index, Voxels *voxels, Error *error) {
    if (clip->count == 1) {
        *voxels = clip->still_voxels;
        voxels->words = memory_allocate(voxels->facts.vectors, 16);
        if (!voxels->words)
            return error_memory(error);
        memcpy(voxels->words, clip->still_voxels.words, 16 * voxels->facts.vectors);
        return STATUS_OK;
    }
    uint64_t digest;
    TRY(load(clip, index, voxels, &digest, error));
    if (digest == clip->entries[index].sample.digest)
        return STATUS_OK;
    voxels_free(voxels);
    return clip_refuse_changed(clip, index, error);
}

bool clip_has_voxels(const Clip *clip) {
    return clip->request.kind == CLIP_VOXELS;
}
