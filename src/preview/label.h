/* Text, drawn as smooth strokes so that it needs no font and suits any size. */
#pragma once

#include "preview/picture.h"

/* `start` is the left end of the baseline, and `height` that of a digit, in pixels. The
 * text is ASCII, and all characters are equally wide. */
void label_write(const Picture *picture, const char *text, Spot start, float height);
float label_advance(float height); /* from one character to the next */
float label_width(const char *text, float height);

/* A frame's number, in the picture's top left corner. */
void label_write_number(const Picture *picture, int32_t number);
