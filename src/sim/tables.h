/* The host's side of the step constants and the attractors. They are packed for the steps of the
 * next dispatch, and sent if the device does not have them already. */
#pragma once

#include "sim/feeder.h"
#include "sim/tracks.h"

/* Start with `engine` set and the rest zero. */
typedef struct Tables {
    Engine *engine;
    Feeder *feeder;
    uint32_t *constants, *attractors;
    float *attractor_offsets; /* see attractors_pack */
    Tracks tracks;
    bool sent;          /* constants that never vary are on the device... */
    uint32_t sent_rows; /* ...and show kernels this many rows */
} Tables;

Status tables_init(Tables *tables, Error *error);
void tables_release(Tables *tables);

/* Sends the props, if attractors are to be scattered over one. */
Status tables_send_attractors_meshes(Tables *tables, Error *error);

/* If they never move. Their offsets must be there. */
void tables_send_still_attractors(Tables *tables);

/* For `steps` steps from `first`, whose births have not been emitted yet. */
Status tables_send(Tables *tables, int64_t first, uint32_t steps, Error *error);

/* The tables hold one step, within which rows have been added. */
void tables_recount_rows(Tables *tables);
