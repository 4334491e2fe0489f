/* Takes a frame's steps, in batches. For each batch:
 *
 *     send the tables; emit the births; have the dispatcher run the step's passes
 *     while there are events: append the children; run the passes on them alone
 *
 * A batch is one step unless the schedule is one pass, and nothing spawns. */
#pragma once

#include "sim/dispatcher.h"
#include "sim/emitter.h"
#include "sim/sample.h"
#include "sim/spawner.h"
#include "sim/tables.h"

/* Start with `engine`, `tables`, `emitter` and the dispatcher's engine set, and the rest zero. */
typedef struct Stepper {
    Engine *engine;
    Tables *tables;
    Emitter *emitter;
    Spawner *spawner; /* or null */
    Dispatcher dispatcher;
    Sample *sample; /* or null; fetched after the steps, with the status words */
    double particle_steps, pairs;
} Stepper;

/* Makes the particles that are there at the engine's frame, which is the first. */
Status stepper_populate(Stepper *stepper, Error *error);

/* Takes the steps from the engine's frame to the next, leaving the dead in their rows. */
Status stepper_take_frame(Stepper *stepper, Error *error);

/* Takes the steps from `first` until `end`, and does not fail on NaN. */
Status stepper_take_steps(Stepper *stepper, int64_t first, int64_t end, Error *error);
