/* Job files for a farm's own scheduler: tasks that each make part of a bake, then a last one that
 * merges, verifies and converts it. Every task resumes, so any of them may be killed and run again.
 */
#pragma once

#include "job/files.h"
#include "scene/load.h"

enum {
    FARM_MAX_TASKS = 100 * 1000
};

typedef enum FarmManager {
    FARM_SLURM,
    FARM_OPENJD,
} FarmManager;

/* An option that every task gives to `run`. */
typedef struct FarmArgument {
    const char *name;  /* without dashes */
    const char *value; /* null for a switch */
} FarmArgument;

typedef struct FarmOptions {
    FarmManager manager;
    const char *scene;
    SceneOverrides overrides;    /* for planning; `arguments` must repeat them for the tasks */
    const char *directory;       /* of the bake; null for the scene's own */
    const char *program;         /* as the nodes know it; null for this one */
    const char *convert;         /* null, or where the last task converts the bake to */
    const char *convert_formats; /* null for the bake's own, or for Alembic */
    uint32_t chunk, shards;      /* frames in a task, or tasks in all; at most one is not 0 */
    const FarmArgument *arguments;
    size_t argument_count;
    bool needs_gpu;
    const Reporter *reporter;
} FarmOptions;

/* Checks the scene and adds the job's files, the one to submit first. Saves nothing. */
Status farm_prepare(const FarmOptions *options, GeneratedFiles *files, size_t *task_count,
                    Error *error);
