/* A few numbers for one attribute of one frame, from which the distance between two frames of the
 * same particles can be estimated without either of them.
 *
 * Each component is given a fixed pseudo-random weight, and the products are added into four sums.
 * The sums are linear, so their differences are the sums of the components' differences, and the
 * expected square of those is the squared distance. Unlike a mean or bounds, they show a symmetric
 * change, a turn and an exchange of particles.
 *
 * Goldens store these, so the weights, the order of the sums and the rounding must stay. */
#pragma once

#include "frame/frame.h"
#include "json/writer.h"

enum {
    SUMMARY_SUMS = 4
};

/* The share of a summary's size below which a distance is lost in its rounding. */
#define SUMMARY_RESOLUTION 1e-8

/* All zero where there is none. */
typedef struct Summary {
    bool known;
    float size;                 /* the root mean square of a component */
    int32_t sums[SUMMARY_SUMS]; /* in units of size / 2^28 */
} Summary;

/* Sets the summaries of the wanted attributes in one scan. How the source cuts its rows into blocks
 * changes no bit. NaN and infinity, which end a run anyway, give none. */
Status summary_measure(FrameSource *frame, AttributeMask wanted, Summary *summaries, Error *error);

/* An estimate of the root mean square difference of a component, between two known summaries of the
 * same rows. */
double summary_distance(const Summary *a, const Summary *b);

/* How much the sizes differ beyond their rounding, which no distance is less than. */
double summary_growth(const Summary *a, const Summary *b);

/* `above` is null, or the summary that was written in the same place of the row before. */
void summary_write(const Summary *summary, const Summary *above, JsonWriter *json);
bool summary_read(const Json *value, const Summary *above, Summary *summary);
