#include "preview/light.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum {
    BLUR_MAX_RADIUS = 64,
    GLOW_SHRINK = 4, /* glow is smooth, so it is computed this much smaller */
};

static const Light BACKGROUND = {0.0022F, 0.0027F, 0.0056F};

Status plane_create(Plane *plane, int width, int height, Error *error) {
    *plane = (Plane){width, height};
    plane->cells = memory_allocate(plane_size(plane), sizeof(Light));
    return plane->cells ? STATUS_OK : error_memory(error);
}

void plane_free(Plane *plane) {
    memory_free(plane->cells);
    *plane = (Plane){0};
}

void plane_clear(const Plane *plane) {
    memset(plane->cells, 0, plane_size(plane) * sizeof(Light));
}

static int clamp_index(int index, int count) {
    if (index < 0)
        return 0;
    return index < count ? index : count - 1;
}

/* The four cells around a place inside the plane, and the share of each. */
typedef struct Footprint {
    Light *cells[4];
    float shares[4];
} Footprint;

static inline Footprint footprint_at(const Plane *plane, float x, float y) {
    int right = (int)(x + 0.5F);
    int below = (int)(y + 0.5F);
    float s = x + 0.5F - (float)right;
    float t = y + 0.5F - (float)below;
    int x0 = clamp_index(right - 1, plane->width);
    int x1 = clamp_index(right, plane->width);
    int y0 = clamp_index(below - 1, plane->height);
    int y1 = clamp_index(below, plane->height);
    return (Footprint){{plane_at(plane, x0, y0), plane_at(plane, x1, y0), plane_at(plane, x0, y1),
                        plane_at(plane, x1, y1)},
                       {(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t}};
}

void plane_splat(const Plane *plane, double x, double y, Light light) {
    if (!(x >= 0 && x < plane->width && y >= 0 && y < plane->height))
        return;
    Footprint footprint = footprint_at(plane, (float)x, (float)y);
    for (int i = 0; i < 4; i++)
        *footprint.cells[i] += light * footprint.shares[i];
}

static Light plane_sample(const Plane *plane, float x, float y) {
    Footprint footprint = footprint_at(plane, x, y);
    Light sum = {0};
    for (int i = 0; i < 4; i++)
        sum += *footprint.cells[i] * footprint.shares[i];
    return sum;
}

/* Blurs along rows and transposes, so that doing it twice blurs both ways. */
static void blur_and_turn(const Plane *from, const Plane *to, const float *weights, int radius) {
    for (int y = 0; y < from->height; y++) {
        const Light *row = plane_at(from, 0, y);
        for (int x = 0; x < from->width; x++) {
            Light sum = row[x] * weights[0];
            for (int i = 1; i <= radius; i++)
                sum +=
                    (row[clamp_index(x - i, from->width)] + row[clamp_index(x + i, from->width)]) *
                    weights[i];
            *plane_at(to, y, x) = sum;
        }
    }
}

void plane_blur(const Plane *plane, float sigma, const Plane *scratch) {
    int radius = (int)fminf(ceilf(3 * sigma), BLUR_MAX_RADIUS);
    float weights[BLUR_MAX_RADIUS + 1] = {1};
    float total = 1;
    for (int i = 1; i <= radius; i++) {
        weights[i] = expf(-0.5F * (float)(i * i) / (sigma * sigma));
        total += 2 * weights[i];
    }
    for (int i = 0; i <= radius; i++)
        weights[i] /= total;
    Plane turned = {plane->height, plane->width, scratch->cells};
    blur_and_turn(plane, &turned, weights, radius);
    blur_and_turn(&turned, plane, weights, radius);
}

static void spread_glow(const Plane *plane, const Plane *halo, const Plane *glow,
                        const Plane *scratch) {
    /* Widths are fractions of the picture; together they fall off as a lens's flare does. */
    static const struct {
        float width, strength;
    } HALOS[] = {{0.004F, 0.10F}, {0.012F, 0.09F}, {0.035F, 0.08F}};

    const float shrink = GLOW_SHRINK;
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            *plane_at(halo, x / GLOW_SHRINK, y / GLOW_SHRINK) +=
                *plane_at(plane, x, y) / (shrink * shrink);
    for (size_t i = 0; i < COUNT_OF(HALOS); i++) {
        plane_blur(halo, fmaxf(HALOS[i].width * sqrtf((float)plane_size(halo)), 0.7F), scratch);
        for (size_t cell = 0; cell < plane_size(halo); cell++)
            glow->cells[cell] += halo->cells[cell] * HALOS[i].strength;
    }
    for (int y = 0; y < plane->height; y++)
        for (int x = 0; x < plane->width; x++)
            *plane_at(plane, x, y) +=
                plane_sample(glow, ((float)x + 0.5F) / shrink, ((float)y + 0.5F) / shrink);
}

Status plane_add_glow(const Plane *plane, const Plane *scratch, Error *error) {
    int width = (plane->width + GLOW_SHRINK - 1) / GLOW_SHRINK;
    int height = (plane->height + GLOW_SHRINK - 1) / GLOW_SHRINK;
    Plane halo = {0};
    Plane glow = {0};
    Status status = plane_create(&halo, width, height, error);
    if (status == STATUS_OK)
        status = plane_create(&glow, width, height, error);
    if (status == STATUS_OK)
        spread_glow(plane, &halo, &glow, scratch);
    plane_free(&halo);
    plane_free(&glow);
    return status;
}

static uint8_t encode_srgb(float linear) {
    float encoded =
        linear < 0.0031308F ? 12.92F * linear : 1.055F * powf(linear, 1 / 2.4F) - 0.055F;
    return (uint8_t)(255 * encoded + 0.5F);
}

/* As on film, bright light bleeds into the other channels, and each saturates softly. */
static Pixel expose(Light light) {
    float mean = (light[0] + light[1] + light[2]) / 3;
    Light exposure = light + BACKGROUND + 0.12F * mean * mean;
    Pixel pixel;
    for (int i = 0; i < 3; i++)
        pixel.channels[i] = encode_srgb(1 - expf(-exposure[i]));
    return pixel;
}

Pixel light_background(void) {
    return expose((Light){0});
}

void plane_develop(const Plane *plane, const Picture *picture) {
    const float invisible = 1e-5F;
    Pixel background = light_background();
    for (int y = 0; y < plane->height; y++) {
        for (int x = 0; x < plane->width; x++) {
            Light light = *plane_at(plane, x, y);
            bool lit = light[0] + light[1] + light[2] > invisible;
            *picture_at(picture, x, y) = lit ? expose(light) : background;
        }
    }
}

Light light_ramp(float position) {
    static const Light STOPS[] = {
        {0.03F, 0.17F, 0.90F}, {0.20F, 0.15F, 0.95F}, {0.75F, 0.13F, 0.55F},
        {1.15F, 0.25F, 0.13F}, {1.25F, 0.62F, 0.12F}, {1.30F, 1.05F, 0.55F},
    };
    const int spans = COUNT_OF(STOPS) - 1;
    float place = (position > 0 ? fminf(position, 1) : 0) * (float)spans;
    int span = clamp_index((int)place, spans);
    return STOPS[span] + (STOPS[span + 1] - STOPS[span]) * (place - (float)span);
}
