/* What the files of run_scene share. */
#pragma once

#include "job/device.h"
#include "job/run.h"

typedef struct Run {
    const RunOptions *options;
    RunTotals *totals;
    SceneFile *file;
    LazyDevice device;
    bool lacks_device; /* a dry run looked for one in vain */
    char *root;        /* the output folder, which holds any wedges and shards */
    Text index;        /* of the wedges, for as long as it is still to be written */
    bool displaces;    /* a sweep is to replace a single bake in the folder, or the reverse */
    bool vacated;      /* the folders of all the wedges have been emptied */
    bool last_bake;    /* no other follows the present one */
    ReadSet reads;     /* the inputs of every wedge that the run makes */
    Lease anchor;      /* on its first bake, held while it goes on to others */
    double bake_start; /* when work on the present bake began */
} Run;

/* run.c */

/* ROOT[/wedge-K][/shard-K-of-N] */
FolderPath run_bake_folder(const Run *run, size_t wedge);

/* run_guard.c. In each, `directory` is the output folder or a bake's folder under it. */

/* Refuses if --force there would harm an input, or a bake that is only linked to. */
Status run_check_replacement(const Run *run, const char *directory, Error *error);

/* If the folder of a wedge or shard is a link to a bake, removes the link. */
Status run_drop_link(const Run *run, const char *directory, Error *error);

/* Removes the bake there, or only the link to it. */
Status run_remove_bake(const Run *run, const char *directory, Error *error);

/* run_plan.c */

/* The description borrows the scene's frames, and has no maker yet. */
Status run_describe(const RunOptions *options, const Program *program, const char *directory,
                    BakeDescription *description, Error *error);
BakeMaker run_describe_maker(const GpuInfo *device);

/* Warns of a bake that is very long, will not fit, or lacks a size for its points. */
RunEstimate run_estimate(const RunOptions *options, const Program *program, const Task *task,
                         const char *directory);

/* For a dry run: warns if this machine's device, where there is one, is too small for the bake. */
void run_foresee_memory(Run *run, const Program *program, const RunEstimate *estimate);

/* run_wedges.c */

/* The wedges to bake, from `*first` up to but not including `*end`. */
Status run_select_wedges(const Run *run, size_t *first, size_t *end, Error *error);

/* Prepares the index, and refuses if the folder holds another sweep, or holds a single bake
 * where a sweep is to go. */
Status run_prepare_index(Run *run, Error *error);

/* Refuses if run_save_index would harm an input. */
Status run_check_index(const Run *run, Error *error);

/* Writes the index if it is due, and removes what --force replaces. `lease` is that of the bake
 * that has just begun. */
Status run_save_index(Run *run, const Lease *lease, Error *error);

/* run_bake.c */

Status run_bake(Run *run, const Scene *scene, RunReport *report, Error *error);
