/* FGA and npy grids, for every use; and PNG, for what is made of its pixels. */
#include "formats/voxels.h"
#include "shaders/props/voxel_layout.h"

#include <stdlib.h>

static uint32_t word_at(const Voxels *voxels, uint64_t place) {
    if (place >= 4 * voxels->facts.vectors)
        abort();
    return voxels->words[place];
}

/* No link may lead a shader out of the sample. */
static void check_tree(const Voxels *voxels) {
    const uint32_t *root = voxels->words + 4 * LS_VOXELS_ROOT;
    uint64_t value_words = root[3] & LS_VOXELS_SCALAR ? 1 : 4;
    for (uint32_t i = 0; i < (root[0] + 1) * (root[1] + 1) * (root[2] + 1); i++) {
        uint32_t node = word_at(voxels, 4 * LS_VOXELS_DATA + i);
        for (uint32_t j = 0; j < (node & LS_LINK_VARIES ? 4096 : 1); j++) {
            uint32_t leaf = word_at(voxels, node / 2 + j);
            word_at(voxels,
                    leaf / 2 + value_words * (leaf & LS_LINK_VARIES ? LS_LEAF_VOXELS : 1) - 1);
        }
    }
}

/* A few bytes of PNG can be millions of pixels. */
static bool is_large_image(const uint8_t *bytes, size_t size) {
    return size >= 24 && (bytes[16] | bytes[17] | bytes[18] | bytes[20] | bytes[21] | bytes[22]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const char *path = size > 0 && bytes[0] == 0x93   ? "a.npy"
                       : size > 0 && bytes[0] == 0x89 ? "a.png"
                                                      : "a.fga";
    bool image = voxels_is_image(path);
    for (VoxelUse use = VOXELS_FLOW;
         use <= VOXELS_PICTURE && !(image && is_large_image(bytes, size)); use++) {
        const VoxelRequest request = {use, .z_up = size % 2, .colors = true, .srgb_integers = true};
        Voxels voxels;
        if (voxels_parse((const char *)bytes, size, path, &request, &voxels, &(Error){0}) ==
                STATUS_OK &&
            use <= VOXELS_TEXTURE && !image)
            check_tree(&voxels);
        voxels_free(&voxels);
    }
    return 0;
}
