/* The options that run, merge and convert share. */
#pragma once

#include "bake/task.h"
#include "cli/command.h"

/* clang-format off */
#define OPTION_THREADS \
    {"threads", "N", "Frames to work on at once (default: one a processor, up to 16)"}

#define TASK_OPTIONS \
    {"frames", "LIST", "Write only these frames, as in 12, 1-100 or 1-100x5, between commas"}, \
    {"resume", NULL, "Write only what is missing or damaged; safe for tasks that share a folder"}, \
    {"force", NULL, "Replace the bake in the folder; with --frames, write only those again"}, \
    {"sync", NULL, "Make each frame durable before it is recorded"}, \
    OPTION_THREADS
/* clang-format on */

typedef struct TaskFlags {
    const char *directory; /* null without --output */
    TaskRequest request;
    FrameList storage; /* of its frames */
} TaskFlags;

typedef Status TaskCommand(Cli *cli, const TaskFlags *flags, Error *error);

/* Reads the flags, which last as long as the command runs. */
Status cli_task_run(Cli *cli, TaskCommand *command, Error *error);
Status cli_task_read_threads(const Cli *cli, size_t *threads, Error *error);

/* What a task did, as members of the open JSON object. `directory` may be null. */
void cli_task_write_totals(JsonWriter *json, const char *directory, const TaskTotals *totals);

/* The same as a line for people. */
void cli_task_print_totals(const Cli *cli, const char *directory, const TaskTotals *totals);
