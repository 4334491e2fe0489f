/* Geometry that may change with time: one file, a numbered sequence of them, or objects in an
 * Alembic file. Opening reads and checks every sample that the frames need, and keeps only a few
 * facts about each; a sample is read again when it is wanted. A clip of one sample keeps it.
 *
 * The polygons of a run of samples are all cut into triangles as those of its first are, so a quad
 * that turns concave as it deforms changes no topology. */
#pragma once

#include "formats/mesh.h"
#include "formats/voxels.h"

enum {
    CLIP_MAX_FILES = 100 * 1000, /* of a sequence */
};

typedef enum ClipKind {
    CLIP_MESH,
    CLIP_POINTS,
    CLIP_CURVES,
    CLIP_VOXELS, /* volumes or images */
} ClipKind;

/* Which is up in the file. Samples are always Y-up. */
typedef enum ClipAxis {
    CLIP_Y_UP,
    CLIP_Z_UP,
} ClipAxis;

/* What the file's colours are. Those of samples are always linear. */
typedef enum ClipColors {
    CLIP_COLORS_AUTO, /* whole numbers are sRGB, and floats linear */
    CLIP_COLORS_LINEAR,
    CLIP_COLORS_SRGB,
} ClipColors;

typedef struct ClipRequest {
    const char *file; /* it, `paths` and the grid's name must outlive the clip */
    const char *const *paths;
    size_t path_count;
    ClipKind kind;
    ClipAxis up_axis;
    ClipColors color_space;
    bool bare;               /* of the attributes, only P */
    TableHints hints;        /* of points; these names and the next must outlive the clip too */
    const char *const *used; /* the columns that the scene looks for */
    size_t used_count;
    /* The clip runs from the last sample at or before one to the first at or after the other. */
    double first_frame, last_frame;
    double fps;
    VoxelRequest voxels; /* its axis and colour space are those above */
} ClipRequest;

typedef struct ClipSample {
    double frame;    /* the scene's frame at which it holds; ascending, and may be fractional */
    size_t topology; /* the first of the unbroken run of samples with its polygons or lines. All of
                        a run have that sample's triangles, and only they are interpolated. */
    uint64_t vertex_count, triangle_count, line_count; /* some samples may be empty */
    float low[3], high[3]; /* of the vertices that are used; zero if none are */
    uint64_t skipped;      /* invalid points */
    uint64_t digest;       /* of all that clip_read gives */
    VoxelFacts voxels;
} ClipSample;

typedef struct Clip Clip;

Status clip_open(const ClipRequest *request, Clip **clip, Error *error);

/* Is there such a file, or any file of such a sequence? Fails only for want of memory. */
Status clip_exists(const char *path, bool *found, Error *error);

/* The still curve that joins the points in their order. */
Status clip_of_points(const Frame *points, Clip **clip, Error *error);

/* Accepts null. */
void clip_close(Clip *clip);

size_t clip_sample_count(const Clip *clip); /* at least 1; exactly 1 if nothing ever changes */
const ClipSample *clip_sample(const Clip *clip, size_t index);

/* Is it a sequence, or an Alembic file of several times? Unlike the count of samples, this stays
 * the same when a bake is made longer. */
bool clip_is_animated(const Clip *clip);

/* What the files of an animated clip hold, needed or not. */
typedef struct ClipOffer {
    double first_frame, last_frame;
    double fps; /* that an Alembic file was exported at; 0 if that is not known */
} ClipOffer;

ClipOffer clip_offer(const Clip *clip);

/* The path of an Alembic object whose curves' knots had to be guessed, or null. */
const char *clip_knotless(const Clip *clip);

/* The last sample at or before `frame`, or else the first. */
size_t clip_find(const Clip *clip, double frame);

/* Does the first sample that is not empty have such an attribute for mesh_attribute? Gives its
 * components, or 0. */
unsigned clip_attribute_components(const Clip *clip, const char *name);

/* Any number of threads may read at once. Fails if the file has changed since it was opened. */
Status clip_read(const Clip *clip, size_t index, Mesh *mesh, Error *error);

/* A clip of volumes or images has no meshes, and is read with this instead. */
bool clip_has_voxels(const Clip *clip);
Status clip_read_voxels(const Clip *clip, size_t index, Voxels *voxels, Error *error);

typedef Status ClipVisitor(void *context, size_t index, Error *error);

/* Calls `visitor` for each sample from `first` on, from as many threads as can each hold one. Gives
 * the failure of the earliest. */
Status clip_visit(const Clip *clip, size_t first, ClipVisitor *visitor, void *context,
                  Error *error);

/* The sample of a clip that has only one; else null. */
const Mesh *clip_still(const Clip *clip);

/* What rounding to floats did to the first sample that is not empty. */
const Narrowing *clip_narrowing(const Clip *clip);

/* What the reader remarked of that sample's columns, and of the first file of which it doubted
 * anything else. */
const Remarks *clip_remarks(const Clip *clip);

/* The attribute of a sample's points that a scene means by `name`, or -1. */
int clip_find_column(const Frame *file, const char *name);

/* Does a bake's manifest lie beside the file? */
Status clip_lies_in_bake(const char *path, bool *found, Error *error);

/* Appends the path of the file that holds a sample. */
void clip_print_file(const Clip *clip, size_t index, Text *text);

/* Puts a sample's file in front of a message. */
Status clip_blame(const Clip *clip, size_t index, Error *error);

/* Appends the path of a file of a sequence, needed or not. False after the last. */
bool clip_print_sequence_file(const Clip *clip, size_t index, Text *text);

#define CLIP_SKIP_CURE "; \"skip_invalid\": true leaves out such rows"

/* The one sample of a file that is already in memory. */
Status clip_parse(Text *file, const ClipRequest *request, Mesh *mesh, Error *error);
