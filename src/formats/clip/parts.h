/* What the files of a clip share. */
#pragma once

#include "formats/alembic/alembic.h"
#include "formats/clip.h"

#include <pthread.h>

/* numbering.c. The frames of the files that a pattern names, ascending. */
typedef struct Numbering {
    int32_t *frames;
    size_t count, capacity;
} Numbering;

/* Finds none if `path` is no pattern, or is a file's own name. */
Status numbering_find(const char *path, Numbering *numbering, Error *error);
void numbering_print_file(const char *path, int32_t frame, Text *text);

/* Refuses if a frame is missing between two of the files, which are given by their places. */
Status numbering_check_gaps(const char *path, const Numbering *numbering, size_t first, size_t last,
                            Error *error);

/* archive.c. The objects that a request picks in an Alembic file. */
typedef struct ClipArchive {
    Alembic *file; /* null if it is of another format */
    AlembicSelection *selection;
    const double *seconds;
    size_t count;
} ClipArchive;

/* Close it afterwards, whatever the result. */
Status clip_archive_open(const char *path, const ClipRequest *request, ClipArchive *archive,
                         Error *error);
void clip_archive_close(ClipArchive *archive);
double clip_archive_frame(const ClipArchive *archive, size_t index, double fps);

/* convert.c */
Status convert_frame(Frame *frame, const ClipRequest *request, Error *error);

/* sample.c. A sample before its polygons are cut into triangles. */
typedef struct RawSample {
    Frame *vertices;
    Faces faces;
    uint64_t skipped;
} RawSample;

/* An empty one, for a reader to fill. */
RawSample sample_begin(const ClipRequest *request);

/* Does for points what the request asks. Unlike the others here, it names the file in a failure. */
Status sample_select(RawSample *raw, const ClipRequest *request, const char *path, Error *error);

/* Checks what was read, drops what is not wanted, and brings the rest to our axes and colours. */
Status sample_settle(RawSample *raw, const ClipRequest *request, Error *error);
uint64_t sample_digest_topology(const RawSample *raw);
uint64_t sample_digest(const RawSample *raw, uint64_t topology);

/* Fills in the counts and the bounds. */
void sample_measure(const RawSample *raw, ClipSample *sample);
bool sample_is_empty(const ClipSample *sample, ClipKind kind);
Status sample_refuse_empty(const char *path, ClipKind kind, Error *error);

/* Takes the vertices from `raw`. */
Status sample_finish(RawSample *raw, const Text *cuts, Mesh *mesh, Error *error);
void sample_free(RawSample *raw);

/* points.c. Brings the columns that are used into the frame, and frees its `spare`. */
void points_gather(Frame *frame, const ClipRequest *request);

/* Gives "velocity" and the like our names. */
void points_adopt_aliases(Frame *frame);

/* Makes Cd of a splat's harmonics if it is wanted, and else remarks on them. */
Status points_find_color(Frame *frame, const ClipRequest *request, const char *path, Error *error);
Status points_skip_invalid(RawSample *raw, const ClipRequest *request, Error *error);

typedef struct ClipEntry {
    ClipSample sample;
    uint64_t contents_digest, topology_digest; /* of the raw sample */
    bool concave;
} ClipEntry;

/* How the concave polygons of the run that was read last are cut. */
typedef struct CutCache {
    pthread_mutex_t lock;
    bool filled;
    size_t run;
    Text cuts;
} CutCache;

struct Clip {
    ClipRequest request;
    Numbering numbering;
    ClipArchive archive; /* open only while there is more to read from it */
    bool animated;
    ClipOffer offer;
    char *knotless;       /* see clip_knotless; it outlives the archive */
    size_t first_offered; /* the first sample's place among the files or times */
    size_t count;
    ClipEntry *entries;
    Mesh still;
    Voxels still_voxels;
    CutCache *cache;

    /* Of the first sample that is not empty. */
    size_t example;
    FrameInfo vertex_attributes, corner_attributes;
    Narrowing narrowing;
    Remarks remarks;
};

/* read.c. `raw` is the caller's to free, even after a failure. */
Status clip_load(const Clip *clip, size_t index, RawSample *raw, Error *error);

Status clip_refuse_changed(const Clip *clip, size_t index, Error *error);

/* scan.c. Reads every sample, and fills in all of the entries but their frames. */
Status clip_scan(Clip *clip, Error *error);

/* voxels.c. The same for volumes and images. */
Status clip_scan_voxels(Clip *clip, Error *error);
