/* Births. They are gathered into runs of consecutive rows, each from one source in one step, and
 * the birth shader fills many runs in one dispatch. Newborns are appended, so rows stay in order of
 * id. Only the emitter adds to the run's rows and takes its ids. */
#pragma once

#include "sim/engine.h"
#include "sim/payloads.h"

/* Start with `engine` set and the rest zero. */
typedef struct Emitter {
    Engine *engine;
    PassShader shader;
    /* Gathered for the next dispatch, all in one slice: */
    uint32_t *runs;
    uint32_t run_count, rows;
    Payloads payloads;
    bool orbits;      /* some need the field's pull */
    bool knows_pulls; /* these births are being made again, after the schedule's orbit passes */
} Emitter;

Status emitter_init(Emitter *emitter, Error *error);
void emitter_release(Emitter *emitter);

/* For the engine's present plan. */
Status emitter_compile(Emitter *emitter, Error *error);

/* Attractors that are given by shapes are placed as particles would be; see attractors_pack. */
Status emitter_sample_attractors(Emitter *emitter, float *offsets, Error *error);

/* How many of the births that belong to `step` come during it, not at its very end. */
uint64_t emitter_births_during(const Scene *scene, int64_t step);

/* Appends this shard's share of the births that belong to `step`. The tables must be on the device,
 * and emitter_flush must follow before anything else uses the rows. */
Status emitter_emit(Emitter *emitter, int64_t step, uint32_t table_step, Error *error);

/* Likewise, the children of a source whose events begin at `first_event` among the sorted ones. */
Status emitter_spawn(Emitter *emitter, size_t source, int64_t step, uint32_t first_event,
                     uint64_t count, Error *error);
void emitter_flush(Emitter *emitter);
