/* What passes between the program and its modules, in the common subset of C and C++. A module
 * holds the one use of a large library, and is loaded only when a file needs it. It calls nothing
 * of the program's but the sinks that it is given. The program's own readers feed the same sinks.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MODULE_VERSION = 1, /* raised by any change to this file */
    MODULE_MESSAGE_BYTES = 512,
    LEAF_SIDE = 8,
    LEAF_VOXELS = LEAF_SIDE * LEAF_SIDE * LEAF_SIDE,
};

typedef struct GridFacts {
    unsigned channels;
    bool boxed, level_set;        /* see LS_VOXELS_BOXED */
    double axes[3][3], origin[3]; /* voxel i is at the origin plus each of i times an axis */
    double shifts[3][3];          /* see LS_VOXELS_SHIFTS */
    float background[4];
    int32_t first[3], last[3];               /* of the active voxels; 0 and -1 if there are none */
    int32_t first_stored[3], last_stored[3]; /* likewise, of all the blocks */
    uint64_t leaves;
} GridFacts;

/* A leaf, with X changing fastest; or a tile, which has one value. Blocks never overlap, and a
 * block's corner is a multiple of its side, which is 8, 128 or 4096. */
typedef struct GridBlock {
    int32_t corner[3], side;
    bool is_tile;
    float values[LEAF_VOXELS][4];
    bool active[LEAF_VOXELS];
} GridBlock;

/* A reader stops when either returns false. Leaves come before tiles. `add` may change the block.
 */
typedef struct GridSink {
    bool (*begin)(struct GridSink *sink, const GridFacts *facts);
    bool (*add)(struct GridSink *sink, GridBlock *block);
} GridSink;

typedef struct VdbEntry {
    const char *name, *type;
    unsigned channels; /* 0 if its values are not floats */
    bool linear;
} VdbEntry;

/* Each fills `message` when it fails, unless a sink has stopped it. */
typedef struct VdbModule {
    unsigned version;
    void *(*open)(const char *path, const VdbEntry **entries, size_t *count, char *message);
    /* One grid, or three of scalars as the components of a vector. */
    bool (*read)(void *file, const size_t *grids, size_t count, GridSink *sink, char *message);
    void (*close)(void *file);
} VdbModule;

typedef struct ImageFacts {
    int64_t width, height;
    unsigned channel_bytes; /* 1 or 2 for whole numbers, 4 for floats */
    bool has_alpha, premultiplied;
} ImageFacts;

/* Gives zeroed room for RGBA, from the top row down; or null to stop. */
typedef struct ImageSink {
    void *(*begin)(struct ImageSink *sink, const ImageFacts *facts);
} ImageSink;

typedef struct ImageModule {
    unsigned version;
    bool (*decode)(const char *bytes, size_t size, ImageSink *sink, char *message);
} ImageModule;

/* What the program looks up. The rest cannot be hidden: OpenVDB shares the statics of templates. */
#define MODULE_SYMBOL "LODESTONE_MODULE"
