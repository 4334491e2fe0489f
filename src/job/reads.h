/* What a scene reads, and keeping the single files that commands write off that and off bakes. */
#pragma once

#include "base/readset.h"
#include "program/program.h"
#include "scene/load.h"

/* Adds the scene file, the files that it names, and those that its kernels include. */
Status reads_add_program(ReadSet *reads, const Program *program, Error *error);

/* The same for a scene that has no program yet. */
Status reads_add_scene(ReadSet *reads, const Scene *scene, Error *error);

/* The same for every wedge of a scene file. After a failure some files may be missing. */
Status reads_add_file(ReadSet *reads, const char *path, const SceneOverrides *overrides,
                      Error *error);

/* Refuses if `path`, or what it is a link to, is among `reads` (which may be null), belongs to a
 * bake, or is no plain file. */
Status reads_check_output(const ReadSet *reads, const char *path, Error *error);

/* The first bytes of a file, and a NUL. */
typedef struct FileHead {
    char string[512];
} FileHead;

Status reads_peek(const char *path, FileHead *head, Error *error);

/* Refuses if `path`, given to `option`, holds something that does not begin with `magic`, as `kind`
 * does. A glob or swapped arguments can put an input where a result's name should be. */
Status reads_check_replaceable(const char *option, const char *path, const char *magic,
                               const char *kind, Error *error);
