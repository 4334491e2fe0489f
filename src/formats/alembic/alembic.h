/* Reading Alembic files: meshes, points and curves, in world space, at any of their times.
 *
 *     ogawa.h        the container: a tree of groups whose leaves are runs of bytes
 *     times.h        when each sample holds
 *     properties.h   named, typed, sampled arrays of numbers in those groups
 *     schemas.h      what an object's properties mean, in Lodestone's names
 *     archive.h      the tree of objects, with instances spelled out
 *     selection.h    the objects that a scene asks for, with their times and attributes
 *     transform.h, curves.h, piece.h and read.c make one sample of a selection
 *
 * Opening reads the index, whose size follows the objects and not their samples. After that nothing
 * changes, and samples are read by offset. Every count in a file is checked against the file's size
 * or a limit before anything is allocated for it. */
#pragma once

#include "formats/clip.h"
#include "formats/mesh.h"

enum {
    ALEMBIC_MAX_OBJECTS = 250000, /* counting each instance */
    ALEMBIC_MAX_DEPTH = 256,
    ALEMBIC_MAX_INDEX_BYTES = 1000000000,
    ALEMBIC_MAX_TIMES = 1000000,
    ALEMBIC_MAX_ROWS = 250000000, /* vertices, and corners, of one sample of a selection */
    ALEMBIC_MAX_ORDER = 64,
};

typedef struct Alembic Alembic;

/* By its content, or as a damaged one by its name. A pipe is not looked into, since it can be read
 * only once. */
Status alembic_recognize(const char *path, bool *found, Error *error);

/* Reads only the index. */
Status alembic_open(const char *path, Alembic **archive, Error *error);

/* Accepts null. */
void alembic_close(Alembic *archive);

/* The objects of one kind at or below any of `paths`; with no paths, all. A path that finds none is
 * an error that lists what there is. Where there are no points, the vertices of meshes serve.
 * The archive must outlive the selection. */
typedef struct AlembicSelection AlembicSelection;
Status alembic_select(const Alembic *archive, ClipKind kind, const char *const *paths,
                      size_t path_count, AlembicSelection **selection, Error *error);

/* Accepts null. */
void alembic_deselect(AlembicSelection *selection);

/* The seconds at which any of them or their transforms has a sample: ascending, and just one if
 * nothing changes. */
const double *alembic_times(const AlembicSelection *selection, size_t *count);

/* The path of the first of them to be NURBS whose knots the file leaves out, or null. */
const char *alembic_knotless(const AlembicSelection *selection);

/* All of them as one, in world space, at one of those times, as a Format's `read_mesh` gives them.
 * Every time has the same attributes, even one at which nothing is visible. `faces` starts empty,
 * and is the caller's to free even after a failure. Any number of threads may read at once. */
Status alembic_read(const AlembicSelection *selection, size_t time, Frame **vertices, Faces *faces,
                    Error *error);

/* What wrote the file. */
typedef struct AlembicOrigin {
    const char *application; /* null if it does not say */
    double fps;              /* 0 if it does not say */
} AlembicOrigin;
AlembicOrigin alembic_origin(const Alembic *archive);

/* One object that is neither a transform nor a mere group. */
typedef struct AlembicFacts {
    const char *path;
    const char *kind; /* "mesh", "points", "curves", or else the file's name for it */
    bool readable;    /* it is one of those three; only then is the rest filled in */
    bool hidden;      /* at all times */
    bool changes_topology;
    const char *part_name;             /* "faces", "curves", or null */
    uint64_t vertex_count, part_count; /* of the first sample */
    uint64_t sample_count;             /* the most that it or a transform above it has */
    double start, end;                 /* seconds; only if it has more than one */
    size_t attribute_count;
    Attribute attributes[FRAME_MAX_ATTRIBUTES];
    uint64_t most_vertices; /* in any sample */
} AlembicFacts;

typedef void AlembicVisitor(void *context, const AlembicFacts *facts);
Status alembic_survey(const Alembic *archive, AlembicVisitor *visit, void *context, Error *error);
