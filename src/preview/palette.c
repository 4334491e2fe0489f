#include "preview/palette.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    CELL_BITS = 7, /* a channel */
    CELL_COUNT = 1 << (3 * CELL_BITS),
    SMOOTH_STEP = 3, /* the most by which neighbours differ where bands would show */
    SMOOTH_WEIGHT = 8,
    MIXTURE_PARTS = 16,
    MIXTURE_CHOICES = 8, /* the nearest colors, from which one is made */
    MIXTURE_BITS = 19,   /* of the number that are remembered */
};

typedef struct Mixture {
    uint32_t key;                 /* one more than its color's bits; 0 for none */
    uint8_t parts[MIXTURE_PARTS]; /* from dark to light */
} Mixture;

struct Palette {
    Pixel colors[PALETTE_SIZE];
    double cells[CELL_COUNT]; /* the weight of the pixels that were observed in each */
    Mixture mixtures[1 << MIXTURE_BITS];
};

typedef struct Entry {
    Pixel color;
    float weight;
} Entry;

typedef struct Box {
    Entry *entries;
    size_t count;
    double mean[3], spread; /* the weighted sum of squares along `widest` */
    int widest;
} Box;

static uint32_t cell_of(Pixel pixel) {
    uint32_t cell = 0;
    for (int i = 0; i < 3; i++)
        cell = cell << CELL_BITS | (uint32_t)pixel.channels[i] >> (8 - CELL_BITS);
    return cell;
}

static Pixel color_of(uint32_t cell) {
    Pixel pixel;
    for (int i = 2; i >= 0; i--, cell >>= CELL_BITS)
        pixel.channels[i] = (uint8_t)(cell << (8 - CELL_BITS));
    return pixel;
}

Status palette_create(Pixel background, Palette **palette, Error *error) {
    *palette = memory_allocate(1, sizeof(Palette));
    if (!*palette)
        return error_memory(error);
    for (size_t i = 0; i < PALETTE_SIZE; i++)
        (*palette)->colors[i] = background;
    return STATUS_OK;
}

void palette_destroy(Palette *palette) {
    memory_free(palette);
}

static bool is_alike(Pixel a, Pixel b) {
    bool alike = true;
    for (int i = 0; i < 3; i++)
        alike &= abs(a.channels[i] - b.channels[i]) <= SMOOTH_STEP;
    return alike;
}

/* An error hides among particles, and shows in the glow around them. */
void palette_observe(Palette *palette, const Picture *picture) {
    for (int y = 0; y < picture->height; y++) {
        for (int x = 0; x < picture->width; x++) {
            Pixel pixel = *picture_at(picture, x, y);
            bool smooth = is_alike(pixel, *picture_at(picture, x - (x > 0), y)) &&
                          is_alike(pixel, *picture_at(picture, x, y - (y > 0)));
            palette->cells[cell_of(pixel)] += smooth ? SMOOTH_WEIGHT : 1;
        }
    }
}

static Box box_around(Entry *entries, size_t count) {
    Box box = {entries, count};
    for (int channel = 0; channel < 3 && count > 0; channel++) {
        double weight = 0;
        double sum = 0;
        double squares = 0;
        for (size_t i = 0; i < count; i++) {
            double value = entries[i].color.channels[channel];
            weight += entries[i].weight;
            sum += entries[i].weight * value;
            squares += entries[i].weight * value * value;
        }
        box.mean[channel] = sum / weight;
        double spread = squares - sum * box.mean[channel];
        if (count > 1 && spread > box.spread) {
            box.spread = spread;
            box.widest = channel;
        }
    }
    return box;
}

/* Leaves the lower part in `box` and returns the upper. */
static Box box_split(Box *box) {
    Box whole = *box;
    size_t lower = 0;
    for (size_t i = 0; i < whole.count; i++) {
        Entry entry = whole.entries[i];
        if (entry.color.channels[whole.widest] <= whole.mean[whole.widest]) {
            whole.entries[i] = whole.entries[lower];
            whole.entries[lower++] = entry;
        }
    }
    *box = box_around(whole.entries, lower);
    return box_around(whole.entries + lower, whole.count - lower);
}

static void cut(Entry *entries, size_t entry_count, Pixel *colors, size_t wanted) {
    Box boxes[PALETTE_SIZE] = {box_around(entries, entry_count)};
    size_t count = 1;
    while (count < wanted) {
        Box *worst = boxes;
        for (size_t i = 1; i < count; i++)
            worst = boxes[i].spread > worst->spread ? &boxes[i] : worst;
        if (worst->spread == 0)
            break;
        boxes[count++] = box_split(worst);
    }
    for (size_t i = 0; i < count; i++)
        for (int channel = 0; channel < 3; channel++)
            colors[i].channels[channel] = (uint8_t)lround(boxes[i].mean[channel] + 0.4);
}

Status palette_choose(Palette *palette, Error *error) {
    size_t count = 0;
    for (uint32_t cell = 0; cell < CELL_COUNT; cell++)
        count += palette->cells[cell] > 0;
    Entry *entries = memory_allocate(count, sizeof(Entry));
    if (!entries)
        return error_memory(error);
    count = 0;
    /* Less than in proportion to area, or small bright details would get no colors of their own. */
    for (uint32_t cell = 0; cell < CELL_COUNT; cell++)
        if (palette->cells[cell] > 0)
            entries[count++] = (Entry){color_of(cell), powf((float)palette->cells[cell], 0.8F)};
    cut(entries, count, palette->colors + 1, PALETTE_SIZE - 1);
    memory_free(entries);
    return STATUS_OK;
}

const Pixel *palette_colors(const Palette *palette) {
    return palette->colors;
}

static int distance_to(Pixel color, const int wanted[3]) {
    int distance = 0;
    for (int i = 0; i < 3; i++)
        distance += (color.channels[i] - wanted[i]) * (color.channels[i] - wanted[i]);
    return distance;
}

/* Puts a color among `count` that are in order of their ranks, of which only `room` are kept. */
static void insert(uint8_t *colors, int *ranks, int count, int room, uint8_t color, int rank) {
    if (count >= room && rank >= ranks[room - 1])
        return;
    int place = count < room ? count : room - 1;
    for (; place > 0 && ranks[place - 1] > rank; place--) {
        colors[place] = colors[place - 1];
        ranks[place] = ranks[place - 1];
    }
    colors[place] = color;
    ranks[place] = rank;
}

/* Each part makes up for the error of those before it. */
static void mix(const Palette *palette, Pixel pixel, Mixture *mixture) {
    int wanted[3] = {pixel.channels[0], pixel.channels[1], pixel.channels[2]};
    uint8_t choices[MIXTURE_CHOICES] = {0};
    int distances[MIXTURE_CHOICES] = {0}, shades[MIXTURE_PARTS] = {0};
    for (int i = 0; i < PALETTE_SIZE; i++)
        insert(choices, distances, i, MIXTURE_CHOICES, (uint8_t)i,
               distance_to(palette->colors[i], wanted));
    for (int part = 0; part < MIXTURE_PARTS; part++) {
        uint8_t best = choices[0];
        for (int i = 1; i < MIXTURE_CHOICES; i++)
            if (distance_to(palette->colors[choices[i]], wanted) <
                distance_to(palette->colors[best], wanted))
                best = choices[i];
        const uint8_t *got = palette->colors[best].channels;
        for (int i = 0; i < 3; i++)
            wanted[i] += pixel.channels[i] - got[i];
        insert(mixture->parts, shades, part, MIXTURE_PARTS, best, 3 * got[0] + 6 * got[1] + got[2]);
    }
}

uint8_t palette_pick(Palette *palette, Pixel pixel, int x, int y) {
    static const uint8_t BAYER[4][4] = {
        {0, 8, 2, 10}, {12, 4, 14, 6}, {3, 11, 1, 9}, {15, 7, 13, 5}};
    uint32_t key = 1 + ((uint32_t)pixel.channels[0] << 16 | (uint32_t)pixel.channels[1] << 8 |
                        pixel.channels[2]);
    Mixture *mixture = &palette->mixtures[key * 2654435761U >> (32 - MIXTURE_BITS)];
    if (mixture->key != key) {
        mixture->key = key;
        mix(palette, pixel, mixture);
    }
    return mixture->parts[BAYER[y % 4][x % 4]];
}
