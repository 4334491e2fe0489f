/* Where things are in a bake's folder.
 *
 *     NAME.0001.ply                          frames
 *     manifest.json                          derived from the next two
 *     .lodestone/bake.json                   the description
 *     .lodestone/scene.json                  the scene; see kept.h
 *     .lodestone/frames/1.json               records
 *     .lodestone/checkpoints/1.checkpoint
 *     .lodestone/tmp/OWNER.lease/            files being written; see lease.h
 */
#pragma once

#include "base/error.h"
#include "base/process.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define FOLDER_MANIFEST "manifest.json"
#define FOLDER_WEDGES "wedges.json" /* in the folder above the wedges of a sweep */
#define FOLDER_HIDDEN ".lodestone"
#define FOLDER_DESCRIPTION FOLDER_HIDDEN "/bake.json"
#define FOLDER_SCENE FOLDER_HIDDEN "/scene.json"
#define FOLDER_TEMPORARY FOLDER_HIDDEN "/tmp"

/* Longer than any path that the system takes, so one that is cut short opens nothing. */
typedef struct FolderPath {
    char string[PATH_MAX + 1];
} FolderPath;

FolderPath folder_path(const char *directory, const char *name);

/* Hidden files that are named after a frame. */
typedef enum Shelf {
    SHELF_RECORDS,
    SHELF_CHECKPOINTS,
} Shelf;

FolderPath folder_shelf(const char *directory, Shelf shelf);
FolderPath folder_shelf_file(const char *directory, Shelf shelf, int32_t frame);

/* Start from `FrameNumbers numbers = {0}`, and free `items`. */
typedef struct FrameNumbers {
    int32_t *items;
    size_t count, capacity;
} FrameNumbers;

Status numbers_append(FrameNumbers *numbers, int32_t frame, Error *error);

/* The place of `frame` among ascending numbers, or null. */
const int32_t *numbers_find(const FrameNumbers *numbers, int32_t frame);

/* The frames that have a file on the shelf, ascending. */
Status folder_list_shelf(const char *directory, Shelf shelf, FrameNumbers *frames, Error *error);

/* HOST-BOOT-PID-START-SERIAL in hex: the start of a name that says which process made it. */
typedef struct OwnedName {
    char string[80];
} OwnedName;

/* Never the same twice. */
OwnedName folder_name_owned(void);

/* What follows such a start in `name`, or null if it has none. */
const char *folder_parse_owner(const char *name, ProcessMark *owner);
