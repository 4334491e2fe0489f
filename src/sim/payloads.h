/* The payloads of one dispatch of births. A moving shape or a key is evaluated for each birth, in
 * doubles, which would hold up a GPU if one thread did it. So the births are only noted as they
 * come, and then packed on every processor.
 *
 * A payload follows from its source and its place alone. So after each dispatch the threads go on,
 * and fill each busy emitter's stock with the births of the next frame, which are then only copied.
 *
 * What must stay true: a stock is only a shortcut, and the words are the same without it. */
#pragma once

#include "base/pool.h"
#include "scene/scene.h"

#include <stdatomic.h>

/* Some consecutive births of one source. */
typedef struct PayloadPart {
    const Source *source;
    uint64_t first_place;
    uint32_t count;
    uint32_t *words;
} PayloadPart;

/* A ring of one source's payloads, for the places from `first` until `end`. */
typedef struct PayloadStock {
    uint32_t *words;   /* null if the source keeps none */
    uint32_t capacity; /* in births */
    uint64_t first, end;
    bool drawn_on; /* since it was last filled */
} PayloadStock;

typedef struct Payloads {
    const Scene *scene;
    uint32_t place_stride;
    uint32_t *words;
    uint32_t word_count;  /* so far */
    PayloadStock *stocks; /* one for each source */
    /* What the threads are to pack next, or are packing while `stocking`. */
    PayloadPart *parts;
    size_t part_count, birth_count;
    atomic_size_t next_part;
    bool stocking;
    Pool *pool;
} Payloads;

/* For at most `runs` runs with `words` words between them. `payloads` starts as zero. */
Status payloads_init(Payloads *payloads, const Scene *scene, uint32_t place_stride, uint32_t runs,
                     uint32_t words, Error *error);
void payloads_release(Payloads *payloads);

void payloads_add(Payloads *payloads, const Source *source, uint64_t first_place, uint32_t count);

/* Fills `words`, and returns how many there are. What is added next starts afresh. */
uint32_t payloads_pack(Payloads *payloads);
