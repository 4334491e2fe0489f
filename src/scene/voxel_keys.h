/* The keys that name a volume or an image, beside `file`. Like those of clips.h, they are in the
 * fingerprint through what they give. */
#pragma once

#include "scene/clips.h"

extern const KeyKind KIND_GRID_NAME;

/* clang-format off */
#define VOXEL_KEY_FILE(type, member, description) \
    {"file", &KIND_PATH, description, CLIP_KEY_AT(type, member, file), .flags = KEY_REQUIRED}
#define VOXEL_KEY_GRID(type, member) \
    {"grid", &KIND_GRID_NAME, "A grid in an OpenVDB file; by default, the only one that suits.", \
     CLIP_KEY_AT(type, member, voxels.grid)}
/* clang-format on */
