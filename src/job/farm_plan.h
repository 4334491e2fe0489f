/* A farm job, before it is spelled for one manager. */
#pragma once

#include "base/readset.h"
#include "job/farm.h"

/* With shards, task K makes shard K. */
typedef struct FarmTask {
    size_t wedge;       /* only if the plan has wedges */
    const char *frames; /* only with a chunk */
} FarmTask;

typedef struct FarmPlan {
    const FarmOptions *options;
    char name[64]; /* of letters, digits, dots, dashes and underscores */
    /* Absolute, though the program may be a name to find on the PATH. */
    Text program, scene, directory, converted;
    const SceneVariable *variables; /* of all the wedges, as they are set here */
    size_t wedge_count;
    FarmTask *tasks;
    size_t task_count, task_capacity;
    Arena strings;
    ReadSet reads;
} FarmPlan;

/* Adds what the wedge reads to the plan, and refuses if its folder holds another scene's bake. */
Status farm_guard_wedge(FarmPlan *plan, SceneFile *file, size_t wedge, const Scene *scene,
                        Error *error);

/* What to add to the bake's folder to get the one that tasks write to. */
static inline const char *farm_task_folder(const FarmPlan *plan) {
    return plan->options->shards > 0 ? "/shards" : "";
}

/* `folder` is where the files go. */
Status farm_write_slurm(const FarmPlan *plan, const char *folder, GeneratedFiles *files,
                        Error *error);
Status farm_write_openjd(const FarmPlan *plan, const char *folder, GeneratedFiles *files,
                         Error *error);
