/* Reading a bake. An open Bake is a listing of one moment, and any number of threads may use it. */
#pragma once

#include "bake/record.h"
#include "formats/frame_file.h"

typedef struct Bake Bake;

/* Does the folder hold a bake, or at least something under the name of its manifest? */
Status bake_exists(const char *directory, bool *exists, Error *error);

/* Reads the records, or manifest.json in a copy that lacks the hidden folder. A folder without a
 * bake is STATUS_INVALID. */
Status bake_open(const char *directory, Bake **bake, Error *error);

/* Accepts null. */
void bake_close(Bake *bake);

const char *bake_directory(const Bake *bake);
const BakeDescription *bake_description(const Bake *bake);

/* The frames that have a record, ascending. They may be fewer or more than the description's. */
const int32_t *bake_frames(const Bake *bake, size_t *count);
bool bake_has_frame(const Bake *bake, int32_t frame);

/* Adds the frames that the bake expects or has recorded to `frames`. */
Status bake_list_all_frames(const Bake *bake, FrameList *frames, Error *error);

/* Records are read on demand, so that memory does not grow with the length of the bake. One that is
 * missing or damaged is STATUS_DIFFERENT. */
Status bake_read_record(const Bake *bake, int32_t frame, BakeRecord *record, Error *error);

/* Has the file the size and hash that its record says? STATUS_DIFFERENT, naming it, if not. */
Status bake_check_file(const Bake *bake, const BakeFile *file, Error *error);

typedef enum BakeFault {
    FAULT_MISSING,
    FAULT_TRUNCATED,
    FAULT_ALTERED,
    FAULT_RECORD, /* the frame's record is damaged */
} BakeFault;

/* The same, and with STATUS_DIFFERENT says what kind of fault it is. */
Status bake_examine_file(const Bake *bake, const BakeFile *file, BakeFault *fault, Error *error);

/* Checks and loads a frame's file, with the number and time of its record. `format` is an index
 * into the description's output.formats. The values are the file's: converted, and perhaps rounded.
 */
Status bake_load_frame(const Bake *bake, int32_t frame, size_t format, Frame **loaded,
                       Error *error);

/* The same for reading in pieces, in the format that loses least. The file's source also has the
 * record's bounds. Close it in any case. */
Status bake_open_frame(const Bake *bake, int32_t frame, BakeRecord *record, FrameFile **file,
                       Error *error);

/* Whether the records come from manifest.json, because the hidden folder is missing. */
bool bake_is_detached(const Bake *bake);
