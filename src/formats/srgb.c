#include "formats/srgb.h"

#include "base/memory.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* Encoding looks a float up by its upper 16 bits. Such a bucket is narrower than a code, so the
 * code changes at most once in it: the entry is biased to carry at exactly that float. */
enum {
    DARKEST_BITS = 0x39000000, /* 2^-13, which is code 0 */
    WHITE_BITS = 0x3F800000,
    BUCKET_SIZE = 1 << 16,
    BUCKET_COUNT = (WHITE_BITS - DARKEST_BITS) / BUCKET_SIZE + 1,
    STRIP_ROWS = 128,
};

static float levels[256];
static uint32_t buckets[BUCKET_COUNT];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

/* Newton's method, which has settled well within these rounds for any x in [0.008, 1]. */
static double fifth_root(double x) {
    double root = 1;
    for (int round = 0; round < 12; round++)
        root = (4 * root + x / (root * root * root * root)) / 5;
    return root;
}

double srgb_decode(double encoded) {
    if (encoded <= 0.04045)
        return encoded / 12.92;
    double base = (encoded + 0.055) / 1.055;
    return base * base * fifth_root(base * base); /* to the power 2.4 */
}

/* The bits of the least float that is past `code`. */
static uint32_t end_of_code(uint32_t code) {
    double boundary = srgb_decode((code + 0.5) / 255);
    float rounded = (float)boundary;
    uint32_t bits;
    memcpy(&bits, &rounded, sizeof bits);
    return bits + (rounded < boundary);
}

static void fill_tables(void) {
    for (int code = 0; code < 256; code++)
        levels[code] = (float)srgb_decode(code / 255.0);
    uint32_t code = 0, end = end_of_code(0);
    for (uint32_t i = 0; i < BUCKET_COUNT; i++) {
        uint32_t start = DARKEST_BITS + i * BUCKET_SIZE;
        if (end <= start)
            end = end_of_code(++code);
        uint32_t bias = BUCKET_SIZE - (uint32_t)size_min(end - start, BUCKET_SIZE);
        /* Less the start, so that the whole float can be added without masking. */
        buckets[i] = code * BUCKET_SIZE + bias - i * BUCKET_SIZE;
    }
}

const float *srgb_levels(void) {
    pthread_once(&tables_once, fill_tables);
    return levels;
}

static char look_up(uint32_t above_darkest) {
    return (char)((buckets[above_darkest / BUCKET_SIZE] + above_darkest) / BUCKET_SIZE);
}

void srgb_encode(const void *colors, size_t rows, char *out, size_t stride) {
    pthread_once(&tables_once, fill_tables);
    uint32_t clamped[3 * STRIP_ROWS] = {0};
    for (size_t done = 0; done < rows; done += STRIP_ROWS) {
        /* Floats order as their bits do, and clamping in a loop of its own is vectorised. */
        size_t count = size_min(STRIP_ROWS, rows - done);
        for (size_t i = 0; i < 3 * count; i++) {
            int32_t bits;
            memcpy(&bits, (const char *)colors + (3 * done + i) * sizeof bits, sizeof bits);
            bits = bits < DARKEST_BITS ? DARKEST_BITS : bits;
            clamped[i] = (uint32_t)((bits > WHITE_BITS ? WHITE_BITS : bits) - DARKEST_BITS);
        }
        for (size_t row = 0; row < count; row++, out += stride)
            for (size_t channel = 0; channel < 3; channel++)
                out[channel] = look_up(clamped[3 * row + channel]);
    }
}

/* Dividing the base by 32 divides its power by 4096, and keeps it where fifth_root settles. */
static double decode_any(double encoded) {
    if (encoded <= 1 || !isfinite(encoded))
        return encoded <= 1 ? srgb_decode(encoded) : encoded;
    double base = (encoded + 0.055) / 1.055, scale = 1;
    while (base > 1) {
        base /= 32;
        scale *= 4096;
    }
    double root = base * base < 0.008 ? fifth_root(base * base * 32) / 2 : fifth_root(base * base);
    return scale * base * base * root;
}

void srgb_decode_floats(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = (float)decode_any(values[i]);
}

bool srgb_undo_decoding(float *values, size_t count, uint32_t white) {
    float *decoded = memory_allocate((size_t)white + 1, sizeof *decoded);
    if (!decoded)
        return false;
    for (uint32_t code = 0; code <= white; code++)
        decoded[code] = (float)srgb_decode((double)code / white);
    for (size_t i = 0; i < count; i++) {
        uint32_t low = 0, high = white + 1;
        while (high - low > 1) {
            uint32_t middle = (low + high) / 2;
            *(decoded[middle] <= values[i] ? &low : &high) = middle;
        }
        values[i] = (float)((double)low / white);
    }
    memory_free(decoded);
    return true;
}
