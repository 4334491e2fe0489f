/* Reading a frame that Lodestone wrote, a block at a time, in memory that does not grow with it.
 *
 * The values are those that format_load gives. Other programs' files can be read only whole. */
#pragma once

#include "formats/formats.h"

typedef struct FrameFile FrameFile;

/* Gives null, and no failure, for anything but a whole frame of ours: format_load reads that, or
 * says what is wrong with it. */
Status frame_file_open(const char *path, FrameFile **file, Error *error);

/* Accepts null. */
void frame_file_close(FrameFile *file);

const Format *frame_file_format(const FrameFile *file);

/* Its info has the count and the attributes. The rest is for the caller to fill in. */
FrameSource *frame_file_source(FrameFile *file);

/* A copy of some rows, as a frame by itself. Destroy it in any case. */
Status frame_file_load(FrameFile *file, uint64_t first, size_t rows, Frame **frame, Error *error);
