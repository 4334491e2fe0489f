/* Where the tiles of a picture go, and the captions over them. */
#pragma once

#include "preview/camera.h"
#include "preview/picture.h"

/* ASCII phrases, each ended by a newline, that are set side by side as far as there is room. */
typedef const char *Caption;

typedef struct TilingRequest {
    int width, height; /* of the picture; a height of 0 is made to suit the rows */
    int tiles;
    int row_length;          /* 0 to choose one... */
    int favored_length;      /* ...which is rather this, if it is not 0 */
    const Caption *captions; /* null; or one for each row of a given length, or else each tile */
    const Camera *camera;
} TilingRequest;

typedef struct Tiling {
    int width, height;
    int columns, rows, tile_width, tile_height;
    int text_height, band_height; /* 0 without captions */
} Tiling;

/* False if the picture is too small. */
bool tiling_choose(const TilingRequest *request, Tiling *tiling);

Picture tiling_tile(const Tiling *tiling, const Picture *whole, size_t index);

/* Draws all that is no frame: gutters, empty tiles and captions. */
void tiling_paint(const Tiling *tiling, const TilingRequest *request, const Picture *whole);
