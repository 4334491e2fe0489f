/* What the files of voxels/ share. Readers feed a sink, and a sink makes the words for one use.
 * Their failures do not name the file. */
#pragma once

#include "base/file.h"
#include "formats/modules/module.h"
#include "formats/voxels.h"
#include "shaders/props/voxel_layout.h"

#include <float.h>
#include <math.h>

enum {
    NODE_SIDE = 128 /* in voxels */
};

/* The words of a sample, as they grow. */
static inline uint32_t *words_at(const Text *words, uint64_t place) {
    return (uint32_t *)(void *)words->bytes + place;
}

static inline uint32_t word_of_float(float value) {
    uint32_t word = 0;
    if (fabsf(value) >= FLT_MIN)
        memcpy(&word, &value, sizeof word);
    return word;
}

/* words.c */

/* Appends zeroed whole vectors, and gives the place of their first word. */
Status words_add(Text *words, uint64_t count, uint32_t *place, Error *error);

/* Makes room, while there are none, for about so many. */
Status words_reserve(Text *words, uint64_t count, Error *error);

/* Writes the shares of `count` weights that are not negative, and gives their sum. */
double words_share_out(const double *weights, size_t count, uint32_t *shares, size_t stride);

/* grid.c. A sink for a volume. */
typedef struct GridPacker {
    GridSink sink;
    const VoxelRequest *request;
    Error *error; /* filled when the sink stops the reader */
    GridFacts facts;
    int32_t corner[3]; /* the voxel that the words call 0, 0, 0 */
    uint32_t nodes[3];
    uint32_t outside; /* the link to a leaf of background */
    uint32_t leaves;
    Text words;
    Text cells, weights; /* of shares: four words and a double each */
} GridPacker;

GridPacker grid_packer(const VoxelRequest *request, Error *error);
Status grid_finish(GridPacker *packer, Voxels *voxels);
void grid_packer_free(GridPacker *packer);

/* Of the faces of the active voxels. */
void grid_find_bounds(const GridFacts *facts, double low[3], double high[3]);

/* tree.c and cells.c. The two layouts. A block's corner is counted from the packer's. */
Status tree_begin(GridPacker *packer);
Status tree_add(GridPacker *packer, const GridBlock *block);
Status cells_add(GridPacker *packer, const GridBlock *block);
Status cells_finish(GridPacker *packer, bool *empty);

/* Readers of volumes. When the sink stops one, it has filled `error`. */

/* dense.c */
Status dense_read_fga(const char *bytes, size_t size, GridSink *sink, Error *error);
Status dense_read_npy(const char *bytes, size_t size, GridSink *sink, Error *error);

/* vdb.c */
typedef struct VdbFile {
    const VdbModule *module;
    FileReader *bytes; /* unpacked */
    void *handle;
    const VdbEntry *entries;
    size_t count;
} VdbFile;

Status vdb_open(const char *path, VdbFile *file, Error *error);
void vdb_close(VdbFile *file);
const char *vdb_obstacle(const VdbEntry *entry); /* or null */
Status vdb_read(const VdbFile *file, const size_t *grids, size_t count, GridSink *sink,
                Error *error);
Status vdb_read_chosen(const VdbFile *file, const VoxelRequest *request, GridSink *sink,
                       Error *error);

/* image.c */
typedef struct Image {
    ImageSink sink;
    Error *error;
    ImageFacts facts;
    void *texels; /* the caller frees them, whatever the result */
} Image;

Status image_decode(const char *bytes, size_t size, const char *path, Image *image, Error *error);

/* From 0 to 1 if the file has whole numbers. Row 0 is the bottom. */
void image_texel(const Image *image, size_t column, size_t row, float texel[4]);

/* picture.c */
Status picture_pack(const Image *image, const VoxelRequest *request, Voxels *voxels, Error *error);

/* png.c */
extern const ImageModule PNG_DECODER;

/* read.c */
Status voxels_load_file(const char *path, Text *file, Error *error);
Status voxels_read_dense(const char *bytes, size_t size, const char *path, GridSink *sink,
                         Error *error);

/* Gives the failure of a module's function. */
Status voxels_module_failure(const char *format, const char *message, Error *error);
Status voxels_load_module(const char *name, const void **module, Error *error);
