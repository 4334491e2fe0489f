/* File names of frames. In a pattern, "####", "$F4" and "%04d" are the frame number with a minimum
 * width. The format's extension is added after it. */
#pragma once

#include "base/text.h"

/* Is this one visible file name, which cannot lead out of its folder? The message says what is
 * wrong, and the caller adds where. */
Status frame_name_check(const char *name, Error *error);

/* The same, and does it hold exactly one frame number? */
Status frame_pattern_check(const char *pattern, Error *error);

/* Appends the file name of a frame. A null `pattern` means NAME.####, with `name` taken as text. */
void frame_pattern_expand(const char *pattern, const char *name, int32_t frame,
                          const char *extension, Text *text);

/* How many frame numbers a file name holds. */
size_t frame_pattern_count_numbers(const char *pattern);

/* For a pattern that holds one, and its own extension. Is `name` the pattern with some number in
 * that place? `exact` says whether it is padded as the pattern asks. */
bool frame_pattern_match(const char *pattern, const char *name, int32_t *frame, bool *exact);

/* Appends such a pattern with the number in its place. */
void frame_pattern_fill(const char *pattern, int32_t frame, Text *text);
