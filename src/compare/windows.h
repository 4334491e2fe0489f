/* Comparing two frames of our own a window of rows at a time, in bounded memory. Their rows are in
 * order of id, so windows that end at the same id hold all of each other's partners. */
#pragma once

#include "compare/difference.h"
#include "formats/frame_file.h"

/* Of `options`, only the number and the tolerance are used. `ordered` is false if the ids of either
 * do not ascend: the difference is then of no use, and the frames must be loaded whole. */
Status windows_measure(FrameFile *const files[SIDE_COUNT], DifferenceOptions options,
                       Difference *difference, bool *ordered, Error *error);
