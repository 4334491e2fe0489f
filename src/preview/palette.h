/* One set of 256 colors for a whole animation, so that still parts of it stay still. Chosen by
 * median cut (Heckbert, 1982), splitting the box of largest variance at its mean.
 *
 * So few cannot make a glow smooth, so a color between them is shown as a mixture. Which part of it
 * a pixel gets depends only on where the pixel is, so nothing crawls from picture to picture. */
#pragma once

#include "preview/picture.h"

enum {
    PALETTE_SIZE = 256
};

typedef struct Palette Palette;

/* `background` is kept exactly. */
Status palette_create(Pixel background, Palette **palette, Error *error);

/* Accepts null. */
void palette_destroy(Palette *palette);

/* Show it some pictures, choose once, then look colors up. */
void palette_observe(Palette *palette, const Picture *picture);
Status palette_choose(Palette *palette, Error *error);

const Pixel *palette_colors(const Palette *palette);
uint8_t palette_pick(Palette *palette, Pixel pixel, int x, int y);
