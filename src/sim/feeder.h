/* Keeps on the device the samples of props that the next steps need. While the device takes those
 * steps, other threads read the sample that each prop will need next. */
#pragma once

#include "sim/engine.h"

typedef struct Feeder Feeder;

/* Needs the engine's buffers. */
Status feeder_create(const Engine *engine, Feeder **created, Error *error);

/* Accepts null. */
void feeder_destroy(Feeder *feeder);

/* How many of `steps` steps from `first` the slots can serve at once; at least one. */
uint32_t feeder_affordable_steps(const Feeder *feeder, const Timeline *time, int64_t first,
                                 uint32_t steps);

/* Sends what so many steps lack. */
Status feeder_send(Feeder *feeder, const Timeline *time, int64_t first, uint32_t steps,
                   Error *error);

/* The poses of all props, at a moment of the steps that were sent for last. */
void feeder_pack_poses(const Feeder *feeder, const Moment *moment, uint32_t *words);
