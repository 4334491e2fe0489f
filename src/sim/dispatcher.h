/* Runs a schedule's passes on the rows:
 *
 *     for each pass, each piece of it, and each slice of the rows: dispatch
 *
 * Dispatches are cut and submitted as pace.h allows, and after each submission the shaders' status
 * words are read. A pass that may run out of iterations, and the adaptive integrator's loop, are
 * dispatched again for as long as those words say that they are unfinished. */
#pragma once

#include "sim/crowding.h"
#include "sim/pace.h"

/* What the shaders can report that a fallback may cure. */
typedef enum ShaderReport {
    REPORTED_NOTHING,
    REPORTED_FOREIGN_READ,
    REPORTED_LOOPS_SPENT,
    REPORTED_EVENTS_SPILLED, /* for which sim/spawner.h has the cure */
} ShaderReport;

/* Start with `engine` set and the rest zero. */
typedef struct Dispatcher {
    Engine *engine;
    PassShader *shaders; /* one for each pass */
    size_t shader_count;
    Pace pace;
    Crowding crowding;
    uint64_t first_row;  /* passes leave out the rows before this */
    double busy_before;  /* the device's clock when the present submission began */
    ShaderReport report; /* once there is one, the rows are worthless until dispatcher_reset */
    uint32_t status[LS_STATUS_WORDS];
} Dispatcher;

/* For the engine's present plan. */
Status dispatcher_compile(Dispatcher *dispatcher, Error *error);
void dispatcher_release(Dispatcher *dispatcher);

/* Forgets what the shaders have reported. */
void dispatcher_reset(Dispatcher *dispatcher);

/* Before a frame's steps: what the device has done since the last is not theirs. */
void dispatcher_begin_steps(Dispatcher *dispatcher);

/* How many steps of so many rows the first pass may take in one dispatch; perhaps less than one. */
double dispatcher_affordable_steps(const Dispatcher *dispatcher, uint64_t rows);

/* `push` says which steps. */
Status dispatcher_run_step(Dispatcher *dispatcher, struct LsPush push, Error *error);

/* Another routine, at the end of `step`, which must be the first in the tables. */
Status dispatcher_run_after(Dispatcher *dispatcher, Routine routine, int64_t step, Error *error);

/* Runs what is recorded, learns from how long it took, and reads what the shaders report. */
Status dispatcher_submit(Dispatcher *dispatcher, Error *error);
