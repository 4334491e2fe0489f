/* Volumes and images: OpenVDB, FGA and npy grids; PNG, JPEG and EXR. The name's extension says
 * which. One is read for a use, straight into the words that shaders/props/voxel_layout.h
 * describes, so that no other copy of it is kept. */
#pragma once

#include "base/text.h"

enum {
    VOXELS_MAX_INDEX = 1 << 23,   /* in either direction */
    VOXELS_MAX_NODES = 1 << 24,   /* cubes of 128 voxels in a grid's bounding box */
    VOXELS_MAX_VECTORS = 1 << 27, /* of 16 bytes */
    IMAGE_MAX_SIDE = 1 << 15,
    IMAGE_MAX_TEXELS = 1 << 26,
};

typedef enum VoxelUse {
    VOXELS_FLOW,    /* vectors, and 1 beside each; all zero where no voxel is active */
    VOXELS_TEXTURE, /* the file's values, of a volume or an image */
    VOXELS_DENSITY, /* the shares of a volume */
    VOXELS_PICTURE, /* the shares of an image */
} VoxelUse;

typedef enum PictureDensity {
    PICTURE_AUTO, /* alpha if there is one, else brightness */
    PICTURE_BRIGHTNESS,
    PICTURE_EVEN,
} PictureDensity;

typedef struct VoxelRequest {
    VoxelUse use;
    const char *grid; /* in an OpenVDB file; null for the only one that suits */
    bool z_up;        /* positions are turned upright; vectors are left as they are */
    /* Of a picture: */
    PictureDensity density;
    bool colors;
    bool srgb_integers, srgb_floats;
} VoxelRequest;

typedef struct VoxelFacts {
    uint64_t vectors;
    bool shifted;           /* its components lie apart */
    bool empty;             /* no voxel is active, or none has a share */
    double low[3], high[3]; /* of what is active, in the file's space */
} VoxelFacts;

typedef struct Voxels {
    uint32_t *words; /* from the heap; floats among them are finite, and never subnormal */
    VoxelFacts facts;
} Voxels;

bool voxels_is_image(const char *path);

/* Failures name the path. */
Status voxels_read(const char *path, const VoxelRequest *request, Voxels *voxels, Error *error);

/* The same for an FGA, npy or PNG file that is already in memory. */
Status voxels_parse(const char *bytes, size_t size, const char *path, const VoxelRequest *request,
                    Voxels *voxels, Error *error);

void voxels_free(Voxels *voxels);

/* One grid, or an image, as `info` shows it. */
typedef struct VoxelSurvey {
    const char *name, *type; /* only OpenVDB has names, and npy and FGA have no type */
    const char *obstacle;    /* why it cannot be read, or null; the rest is then zero */
    unsigned channels;
    bool staggered, level_set;
    uint64_t active, leaf_bytes;
    int32_t first[3], last[3];
    double voxel_size[3], low[3], high[3];
    double least[4], most[4]; /* of the active values that are finite */
    uint64_t not_finite;
} VoxelSurvey;

typedef void VoxelSurveyor(void *context, const VoxelSurvey *survey);

/* An npy file is one if it is a plain array of more than two dimensions. */
bool voxels_recognize(const char *path);
Status voxels_survey(const char *path, VoxelSurveyor *surveyor, void *context, Error *error);
