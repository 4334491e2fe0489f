#include "preview/tiling.h"

#include "preview/label.h"
#include "preview/light.h"
#include "preview/preview.h"

#include <stdio.h>
#include <string.h>

enum {
    GUTTER = 2, /* pixels between tiles */
    MOST_LINES = 4,
    LONGEST_LINE = 256,
    PHRASE_GAP = 3, /* spaces */
};

static const Pixel GUTTER_COLOR = {{27, 30, 41}};

typedef struct CaptionLines {
    char lines[MOST_LINES][LONGEST_LINE + 1];
    int count;
} CaptionLines;

/* The two ends of a text say the most: which key, and what value. */
static void abridge(const char *text, int length, int room, char *line) {
    int head = length > room ? (room - 2) / 3 : length, tail = length > room ? room - 2 - head : 0;
    (void)snprintf(line, (size_t)room + 1, "%.*s%s%.*s", head, text, length > room ? ".." : "",
                   tail, text + length - tail);
}

/* What does not fit in the last line ends it with dots. */
static CaptionLines break_lines(Caption caption, int width, int text_height) {
    int room = (int)((float)(width - text_height) / label_advance((float)text_height));
    room = room < 4 ? 4 : room > LONGEST_LINE ? LONGEST_LINE : room;
    CaptionLines broken = {0};
    for (const char *end; (end = strchr(caption, '\n')); caption = end + 1) {
        int length = (int)(end - caption);
        char *last = broken.lines[broken.count - (broken.count > 0)];
        int used = (int)strlen(last);
        if (broken.count > 0 && used + PHRASE_GAP + length <= room) {
            (void)snprintf(last + used, (size_t)(room + 1 - used), "%*s%.*s", PHRASE_GAP, "",
                           length, caption);
        } else if (broken.count < MOST_LINES) {
            abridge(caption, length, room, broken.lines[broken.count++]);
        } else {
            memcpy(last + (used < room - 3 ? used : room - 3), " ..", sizeof " ..");
            break;
        }
    }
    return broken;
}

static int line_pitch(const Tiling *tiling) {
    return 9 * tiling->text_height / 5;
}

static int tiles_per_caption(const TilingRequest *request) {
    return request->row_length > 0 ? request->row_length : 1;
}

static int caption_width(const Tiling *tiling, const TilingRequest *request) {
    return tiles_per_caption(request) * (tiling->tile_width + GUTTER) - GUTTER;
}

static void measure_band(const TilingRequest *request, Tiling *tiling) {
    int width = caption_width(tiling, request), lines = 0;
    tiling->text_height = (int)fmax(7, fmin(tiling->width / 140.0 + 0.5, width / 28.0));
    for (int i = 0; i < request->tiles / tiles_per_caption(request); i++) {
        int count = break_lines(request->captions[i], width, tiling->text_height).count;
        lines = count > lines ? count : lines;
    }
    tiling->band_height = lines * line_pitch(tiling) + 4 * tiling->text_height / 5;
}

static int suit_height(const Tiling *tiling, const Camera *camera) {
    double shape = fmin(fmax(camera->extent[CAMERA_UP] / camera->extent[CAMERA_RIGHT], 0.5), 1.2);
    double row = round(shape * tiling->tile_width) + tiling->band_height + GUTTER;
    return (int)fmin(tiling->rows * row - GUTTER, PREVIEW_MOST_SIZE);
}

static Tiling lay_out(const TilingRequest *request, int columns) {
    Tiling tiling = {request->width, request->height, columns,
                     (request->tiles + columns - 1) / columns,
                     (request->width + GUTTER) / columns - GUTTER};
    if (request->captions)
        measure_band(request, &tiling);
    if (tiling.height == 0)
        tiling.height = suit_height(&tiling, request->camera);
    tiling.tile_height = (tiling.height + GUTTER) / tiling.rows - GUTTER - tiling.band_height;
    return tiling;
}

/* Picks the grid in which the action comes out largest, favouring one that leaves no gaps. */
bool tiling_choose(const TilingRequest *request, Tiling *tiling) {
    double best = -1;
    int given = request->row_length;
    for (int columns = given ? given : 1; columns <= (given ? given : request->tiles); columns++) {
        Tiling each = lay_out(request, columns);
        double merit = camera_scale(request->camera, each.tile_width, each.tile_height) *
                       request->tiles / (columns * each.rows);
        merit *= columns == request->favored_length ? 1.4 : 1;
        if (each.tile_width >= PREVIEW_LEAST_SIZE / 2 &&
            each.tile_height >= PREVIEW_LEAST_SIZE / 2 && merit > best) {
            best = merit;
            *tiling = each;
        }
    }
    return best >= 0;
}

/* From the top left corner of a tile's band. */
static Picture window_at(const Tiling *tiling, const Picture *whole, size_t index, int down_by,
                         int width, int height) {
    int across = tiling->tile_width + GUTTER;
    int down = tiling->tile_height + tiling->band_height + GUTTER;
    int left = (whole->width + GUTTER - tiling->columns * across) / 2;
    int top = (whole->height + GUTTER - tiling->rows * down) / 2;
    return picture_window(whole, left + (int)index % tiling->columns * across,
                          top + (int)index / tiling->columns * down + down_by, width, height);
}

Picture tiling_tile(const Tiling *tiling, const Picture *whole, size_t index) {
    return window_at(tiling, whole, index, tiling->band_height, tiling->tile_width,
                     tiling->tile_height);
}

void tiling_paint(const Tiling *tiling, const TilingRequest *request, const Picture *whole) {
    picture_fill(whole, GUTTER_COLOR);
    for (int index = 0; index < tiling->columns * tiling->rows; index++) {
        Picture tile = tiling_tile(tiling, whole, (size_t)index);
        picture_fill(&tile, light_background());
    }
    int width = caption_width(tiling, request), span = tiles_per_caption(request);
    float text = (float)tiling->text_height;
    for (int index = 0; request->captions && index < request->tiles; index += span) {
        Picture band = window_at(tiling, whole, (size_t)index, 0, width, tiling->band_height);
        CaptionLines broken =
            break_lines(request->captions[index / span], width, tiling->text_height);
        for (int line = 0; line < broken.count; line++) {
            Spot start = {roundf(0.7F * text) + 0.5F,
                          (float)((line + 1) * line_pitch(tiling)) - 0.5F};
            label_write(&band, broken.lines[line], start, text);
        }
    }
}
