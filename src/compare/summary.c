#include "compare/summary.h"

#include "base/hash.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static const double UNITS = 0x1p28;               /* of the sums, in a size */
static const double MEAN_SQUARE_WEIGHT = 7.0 / 3; /* of magnitudes spread evenly from 1 to 2 */
static const char SAME[] = "same";

/* Component i of the attribute's array goes to lane i % SUMMARY_SUMS. */
typedef struct Lanes {
    double sums[SUMMARY_SUMS], squares[SUMMARY_SUMS];
} Lanes;

typedef struct Measuring {
    const FrameInfo *info;
    AttributeMask wanted;
    Lanes lanes[FRAME_MAX_ATTRIBUTES];
} Measuring;

/* Sixteen bits for each of four consecutive components. This is SplitMix64. */
static inline uint64_t draw_bits(uint64_t group) {
    uint64_t bits = (group + 1) * 0x9E3779B97F4A7C15;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

/* No weight is near 0, which would hide a particle, and few are equal, which would let two cancel.
 */
static inline void add_component(Lanes *lanes, unsigned lane, uint64_t bits, double value) {
    uint64_t own = bits << (16 * lane);
    uint64_t pattern =
        (own & 0x8000000000000000) | 0x3FF0000000000000 | ((own >> 11) & 0xFFFE000000000);
    double weight;
    memcpy(&weight, &pattern, sizeof weight);
    lanes->sums[lane] += weight * value;
    lanes->squares[lane] += value * value;
}

static void add_column(Lanes *total, AttributeType type, const void *column, uint64_t first,
                       size_t count) {
    bool floats = type != ATTRIBUTE_DVEC3 && !ATTRIBUTE_TYPES[type].integer;
    for (size_t i = 0; i < count;) {
        if (!floats || (first + i) % SUMMARY_SUMS != 0 || count - i < SUMMARY_SUMS) {
            add_component(total, (first + i) % SUMMARY_SUMS, draw_bits((first + i) / SUMMARY_SUMS),
                          attribute_component(type, column, i));
            i++;
            continue;
        }
        Lanes lanes = *total; /* so that they stay in registers */
        for (; count - i >= SUMMARY_SUMS; i += SUMMARY_SUMS) {
            uint64_t bits = draw_bits((first + i) / SUMMARY_SUMS);
            for (unsigned lane = 0; lane < SUMMARY_SUMS; lane++)
                add_component(&lanes, lane, bits, ((const float *)column)[i + lane]);
        }
        *total = lanes;
    }
}

static Status add_block(void *context, const FrameBlock *block, Error *error) {
    (void)error;
    Measuring *measuring = context;
    for (size_t i = 0; i < measuring->info->attribute_count; i++) {
        AttributeType type = measuring->info->attributes[i].type;
        unsigned components = ATTRIBUTE_TYPES[type].components;
        if (measuring->wanted & frame_mask_of(i))
            add_column(&measuring->lanes[i], type, block->columns[i], block->first * components,
                       block->rows * components);
    }
    return STATUS_OK;
}

static Summary conclude(const Lanes *lanes, double components) {
    double squares = 0;
    for (unsigned lane = 0; lane < SUMMARY_SUMS; lane++)
        squares += lanes->squares[lane];
    if (!isfinite(squares))
        return (Summary){0};
    Summary summary = {true, (float)fmin(sqrt(squares / fmax(components, 1)), FLT_MAX)};
    for (unsigned lane = 0; lane < SUMMARY_SUMS && summary.size > 0; lane++) {
        double sum = lanes->sums[lane] / sqrt(components * MEAN_SQUARE_WEIGHT);
        summary.sums[lane] =
            (int32_t)fmax(fmin(round(sum / summary.size * UNITS), INT32_MAX), INT32_MIN);
    }
    return summary;
}

Status summary_measure(FrameSource *frame, AttributeMask wanted, Summary *summaries, Error *error) {
    const FrameInfo *info = &frame->info;
    Measuring measuring = {info, wanted};
    if (wanted)
        TRY(frame->scan(frame, wanted, add_block, &measuring, error));
    for (size_t i = 0; i < info->attribute_count; i++)
        if (wanted & frame_mask_of(i))
            summaries[i] = conclude(&measuring.lanes[i],
                                    (double)info->count *
                                        ATTRIBUTE_TYPES[info->attributes[i].type].components);
    return STATUS_OK;
}

double summary_growth(const Summary *a, const Summary *b) {
    return fmax(fabs((double)a->size - b->size) - FLT_EPSILON * (double)fmaxf(a->size, b->size), 0);
}

double summary_distance(const Summary *a, const Summary *b) {
    double squares = 0;
    for (unsigned lane = 0; lane < SUMMARY_SUMS; lane++) {
        double apart = (a->sums[lane] * (double)a->size - b->sums[lane] * (double)b->size) / UNITS;
        squares += apart * apart;
    }
    return fmax(sqrt(squares), summary_growth(a, b));
}

void summary_write(const Summary *summary, const Summary *above, JsonWriter *json) {
    if (!summary->known) {
        json_write_string(json, NULL, NULL);
        return;
    }
    if (above && above->known && above->size == summary->size &&
        memcmp(above->sums, summary->sums, sizeof summary->sums) == 0) {
        json_write_string(json, NULL, SAME);
        return;
    }
    char digits[8 * SUMMARY_SUMS + 1];
    for (size_t lane = 0; lane < SUMMARY_SUMS; lane++)
        snprintf(digits + 8 * lane, 9, "%08" PRIx32, (uint32_t)summary->sums[lane]);
    json_begin_array(json, NULL, JSON_INLINE);
    json_write_float(json, NULL, summary->size);
    json_write_string(json, NULL, digits);
    json_end_array(json);
}

static bool read_sums(const char *digits, int32_t *sums) {
    if (!digits || strlen(digits) != (size_t)8 * SUMMARY_SUMS)
        return false;
    for (size_t lane = 0; lane < SUMMARY_SUMS; lane += 2) {
        HashLabel label = {0};
        uint64_t two;
        memcpy(label.string, digits + 8 * lane, 16);
        if (!hash_parse(label.string, &two))
            return false;
        sums[lane] = (int32_t)(uint32_t)(two >> 32);
        sums[lane + 1] = (int32_t)(uint32_t)two;
    }
    return true;
}

bool summary_read(const Json *value, const Summary *above, Summary *summary) {
    const char *word = json_string(value);
    if (word && above && strcmp(word, SAME) == 0) {
        *summary = *above;
        return true;
    }
    *summary = (Summary){0};
    if (json_type(value) != JSON_ARRAY)
        return json_type(value) == JSON_NULL;
    double size;
    if (json_count(value) != 2 || !json_number(json_first(value), &size) || size < 0 ||
        !isfinite((float)size))
        return false;
    *summary = (Summary){true, (float)size};
    return read_sums(json_string(json_next(json_first(value))), summary->sums);
}
