/* The facts that `info` gives, as members of an object that the caller opens and closes. */
#pragma once

#include "cli/command.h"
#include "program/program.h"

/* Of a scene, a bake, a golden, or a file of any kind that is read; "kind" says which. */
Status describe_path(const Cli *cli, const char *path, JsonWriter *json, Error *error);

Status describe_scene(const Cli *cli, const char *path, JsonWriter *json, Error *error);
Status describe_frame_file(const Cli *cli, const char *path, JsonWriter *json, Error *error);
Status describe_alembic(const char *path, JsonWriter *json, Error *error);
Status describe_voxels(const char *path, JsonWriter *json, Error *error);

/* Prints a program's schedule, or adds it to the JSON as "schedule". */
void describe_schedule(const Cli *cli, const Program *program);
