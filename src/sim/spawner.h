/* Turns the events of a step into births. The device decides how many there are, so the host waits
 * for it once in each step, and once more for each generation that begins within it.
 *
 * There is room for an event for each row. A step that has more reports it, and the run then starts
 * again with twice the room that it needed. No bit depends on the room. */
#pragma once

#include "shaders/events/event_layout.h"
#include "sim/dispatcher.h"
#include "sim/emitter.h"

/* Start with `emitter` set and the rest zero. */
typedef struct Spawner {
    Emitter *emitter;
    uint64_t room, wanted; /* in events */
    uint32_t header[LS_EVENTS_HEADER];
} Spawner;

/* Before the passes that may note events. */
Status spawner_prepare(Spawner *spawner, Error *error);

/* After them. Waits for the device, and appends the children, unless the dispatcher has a report.
 */
Status spawner_give_birth(Spawner *spawner, Dispatcher *dispatcher, int64_t step, Error *error);

/* Device memory beside that of the rows. */
uint64_t spawner_bytes(const Spawner *spawner);
