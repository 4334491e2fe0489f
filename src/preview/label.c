#include "preview/label.h"

#include "preview/glyphs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const float WIDTH = 6, ADVANCE = 8.4F, PEN_RADIUS = 0.6F;
static const Pixel INK = {{150, 158, 178}};

static Spot spot_on_arc(const Stroke *arc, float fraction) {
    float angle = (arc->start + fraction * arc->sweep) * (float)(M_PI / 180);
    return (Spot){arc->x + arc->u * cosf(angle), arc->y + arc->v * sinf(angle)};
}

static float distance_to_stroke(Spot spot, const Stroke *stroke) {
    if (stroke->sweep == 0)
        return spot_distance_to_line(spot, (Spot){stroke->x, stroke->y},
                                     (Spot){stroke->u, stroke->v});
    const int chords = 20;
    float nearest = INFINITY;
    Spot from = spot_on_arc(stroke, 0);
    for (int i = 1; i <= chords; i++) {
        Spot to = spot_on_arc(stroke, (float)i / (float)chords);
        nearest = fminf(nearest, spot_distance_to_line(spot, from, to));
        from = to;
    }
    return nearest;
}

static float distance_to_glyph(Spot spot, const Stroke *strokes, size_t count) {
    float nearest = INFINITY;
    for (size_t i = 0; i < count; i++)
        nearest = fminf(nearest, distance_to_stroke(spot, &strokes[i]));
    return nearest;
}

/* `origin` is the pixel position of the glyph's bottom left, and `unit` is in pixels. */
static void draw_glyph(const Picture *picture, char glyph, Spot origin, float unit) {
    size_t count;
    const Stroke *strokes = glyph_strokes(glyph, &count);
    int right = (int)fminf(origin.x + 7 * unit + 1, (float)picture->width);
    int bottom = (int)fminf(origin.y + 4 * unit + 1, (float)picture->height);
    for (int y = (int)fmaxf(origin.y - 11 * unit, 0); y < bottom; y++) {
        for (int x = (int)fmaxf(origin.x - unit, 0); x < right; x++) {
            Spot spot = {((float)x + 0.5F - origin.x) / unit, (origin.y - (float)y - 0.5F) / unit};
            float inside = (PEN_RADIUS - distance_to_glyph(spot, strokes, count)) * unit;
            picture_cover(picture_at(picture, x, y), inside, INK);
        }
    }
}

float label_advance(float height) {
    return roundf(ADVANCE * height / 10);
}

void label_write(const Picture *picture, const char *text, Spot start, float height) {
    for (const char *glyph = text; *glyph; glyph++) {
        draw_glyph(picture, *glyph, start, height / 10);
        start.x += label_advance(height);
    }
}

float label_width(const char *text, float height) {
    return (float)strlen(text) * label_advance(height) - (ADVANCE - WIDTH) * height / 10;
}

void label_write_number(const Picture *picture, int32_t number) {
    char text[16];
    (void)snprintf(text, sizeof text, "%d", number);
    float height = roundf(fmaxf(7, 0.6F * sqrtf((float)picture->height)));
    label_write(picture, text, (Spot){height + 0.5F, 2 * height + 0.5F}, height);
}
