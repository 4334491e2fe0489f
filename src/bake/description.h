/* What all the frames of a bake have in common: the head of its manifest. */
#pragma once

#include "bake/correction_list.h"
#include "bake/fields.h"
#include "base/link.h"
#include "base/report.h"
#include "formats/formats.h"

enum {
    BAKE_VERSION = 1,
    BAKE_NAME_CAPACITY = 256,
    BAKE_MAX_SHARDS = 4096,
};

/* A part of the fingerprint of a converted bake whose frames may differ from a run's. */
#define BAKE_PART_CONVERTED "converted"

/* How frames are turned into files. */
typedef struct BakeOutput {
    const Format *formats[FORMAT_MAX_SELECTED];
    size_t format_count;
    FrameInfo layout; /* only its attributes */
    double scale, meters_per_unit;
    char up_axis; /* 'Y' or 'Z' */
} BakeOutput;

/* What began the bake. In fast math, nothing else may add to it. */
typedef struct BakeMaker {
    char device[BAKE_NAME_CAPACITY], driver[BAKE_NAME_CAPACITY], driver_version[BAKE_NAME_CAPACITY];
    char release[BAKE_NAME_CAPACITY]; /* Lodestone's */
    uint64_t identity;                /* of the device and its driver */
    uint64_t build;                   /* of Lodestone */
} BakeMaker;

typedef struct BakeDescription {
    uint64_t id; /* ties records and checkpoints to the bake */
    int numerics;
    bool fast; /* the math mode */
    Fingerprint fingerprint;
    CorrectionList corrections;
    BakeMaker maker;
    char name[BAKE_NAME_CAPACITY];
    char pattern[BAKE_NAME_CAPACITY]; /* empty for NAME.#### */
    char prim[FRAME_NAME_CAPACITY];   /* empty for FORMAT_DEFAULT_PRIM */
    LinkPath instance; /* empty, or the model's path: absolute, or from this folder */
    double fps, keep;
    BakeOutput output;           /* of the files in this folder */
    uint32_t shard, shard_count; /* the count is 0 in a whole bake */
    BakeOutput merged;           /* of a shard: what merging writes */
    FrameList frames;            /* those that make the bake complete */
    const SampleLog *samples; /* or null. Not stored: records and checkpoints have their stamps. */
} BakeDescription;

/* The members alone, in an object that the caller opens and closes. */
void description_write(const BakeDescription *description, JsonWriter *json);

/* `place` is for messages. Free `frames` afterwards, whatever the result. */
Status description_read(const Json *object, const char *place, BakeDescription *description,
                        Error *error);

/* Turns the description of a whole bake into that of one of its shards. */
void description_make_shard(BakeDescription *description, uint32_t shard, uint32_t shard_count);

/* Makes it a bake of instances, in `directory`. `model` is usable from the working directory, and
 * is kept as it is if `absolute`. */
Status description_set_instance(BakeDescription *description, const char *directory,
                                const char *model, bool absolute, Error *error);

/* Keeps its instance, if it has one, the same file when the description goes to another folder. */
Status description_move(BakeDescription *description, const char *from, const char *to,
                        Error *error);

/* So that tasks which list the same formats in another order make the same bake. */
void description_sort_formats(BakeOutput *output);

/* Warns of what would keep USD from opening such a bake in `directory`. */
void description_advise(const BakeDescription *description, const char *directory,
                        const Reporter *reporter);

/* The index of the format in `output` that loses least. */
size_t description_best_format(const BakeOutput *output);

/* Is `output` what description_make_shard makes of `merged`? */
bool description_is_sound_shard(const BakeDescription *description);

/* The id for a new bake. Bakes of the same frames get the same one. */
Status description_identify(BakeDescription *description, Error *error);

/* Appends, between commas, what keeps frames of the two from sharing a bake, and returns how many
 * things do. Makers count only in fast math, and only if both are known. Corrections do not count,
 * nor does which model the instances have. */
size_t description_name_changes(const BakeDescription *before, const BakeDescription *after,
                                Text *names);

typedef struct BakeFileName {
    char string[BAKE_NAME_CAPACITY];
} BakeFileName;

/* `format` is an index into output.formats. */
Status description_name_file(const BakeDescription *description, int32_t frame, size_t format,
                             BakeFileName *name, Error *error);

/* Would the bake give this name to a frame's file, and to which frame's? */
Status description_match_file(const BakeDescription *description, const char *name, bool *matches,
                              int32_t *frame, Error *error);

FormatContext description_format_context(const BakeDescription *description);
