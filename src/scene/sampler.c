/* A uniform that names a file. */
#include "scene/sections.h"
#include "scene/voxel_keys.h"
#include "shaders/shared.h"

static const char *const FILTERS[] = {
    [FILTER_LINEAR] = "linear", [FILTER_NEAREST] = "nearest", NULL};

static const char *const EXTENDS[] = {[LS_EXTEND_HOLD] = "hold",
                                      [LS_EXTEND_ZERO] = "zero",
                                      [LS_EXTEND_REPEAT] = "repeat",
                                      [LS_EXTEND_MIRROR] = "mirror",
                                      NULL};

static const Key KEY_TABLE[] = {
    VOXEL_KEY_FILE(Sampler, input, "A PNG, JPEG, EXR, OpenVDB, FGA or npy file, or a sequence."),
    VOXEL_KEY_GRID(Sampler, input),
    {"filter", &KIND_CHOICE, "Between texels, and between frames.", AT(Sampler, filter),
     .choices = FILTERS},
    {"extend", &KIND_CHOICE, "What lies beyond the edges.", AT(Sampler, extend),
     .choices = EXTENDS},
};

static void finish(Reader *reader, const Node *node, void *record, bool sound) {
    ClipInput *input = &((Sampler *)record)->input;
    input->voxels.use = VOXELS_TEXTURE;
    if (sound)
        clip_input_open(reader, node, input, CLIP_VOXELS);
}

const Section SAMPLER_SECTION = {"sampler", KEYS(KEY_TABLE), sizeof(Sampler), .finish = finish};
