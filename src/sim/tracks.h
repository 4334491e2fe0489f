/* Attractors that come from a clip, at any moment. Each group holds the two samples around it.
 *
 * Between samples of the same points, all that is a float is interpolated; otherwise the earlier
 * sample holds. A moment that is on a sample never reads the next. */
#pragma once

#include "scene/scene.h"

/* Start from {0}. */
typedef struct Tracks {
    size_t count;
    struct Track *items;
    const Frame **now; /* for each group of the scene, its points; null unless it has a clip */
} Tracks;

Status tracks_init(Tracks *tracks, const Scene *scene, Error *error);
void tracks_release(Tracks *tracks);

/* Brings `now` to the moment. */
Status tracks_seek(Tracks *tracks, const Moment *moment, Error *error);
