/* Writing a bake's frames again, as another bake or as one Alembic file, with no simulation.
 *
 * Frames pass from file to file in blocks, through the same views and writers as a run's. So from a
 * bake that lost nothing come the bytes that a run would have written. */
#pragma once

#include "bake/task.h"

/* Whatever is zero or null stays as the bake has it. */
typedef struct ConvertChanges {
    const char *formats, *attributes; /* names between commas */
    double keep;                      /* of all the scene's particles */
    double scale;                     /* from the scene's units */
    double meters_per_unit;           /* without `scale`, things keep their size */
    char up_axis;
    const char *prim;
    const char *instance; /* empty for points */
} ConvertChanges;

typedef struct ConvertOptions {
    const char *source; /* a bake, or a sweep */
    const char *output; /* a folder, or a file that ends in .abc */
    ConvertChanges changes;
    /* By default, the frames that the bake expects, and any more that it has. */
    TaskRequest request;
    /* Called for each bake or file that is finished; can be null. */
    void (*receive)(void *context, const char *output, const TaskTotals *totals);
    void *context;
} ConvertOptions;

bool convert_writes_alembic(const char *output);

/* Refuses what would be refused of a bake that is still to be made. */
Status convert_foresee(const ConvertOptions *options, const BakeDescription *source, Error *error);

/* `totals` are over all the wedges, also after a failure. A sweep's Alembic files are named as in
 * FILE.wedge-0.abc. */
Status convert_run(const ConvertOptions *options, TaskTotals *totals, Error *error);
