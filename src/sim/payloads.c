#include "sim/payloads.h"

#include "program/sources.h"
#include "scene/births.h"

#include <math.h>
#include <string.h>

enum {
    PART_BIRTHS = 512,
    THREAD_BIRTHS = 2048, /* fewer are packed sooner than a thread wakes */
    MOST_THREADS = 32,
};

static double frame_births(const Scene *scene, const Source *source) {
    return source->rate / scene->time.fps + 1;
}

/* The stocks share as many words as a dispatch has. A shard keeps none, since its places skip. */
static Status make_stocks(Payloads *payloads, uint32_t words, Error *error) {
    const Scene *scene = payloads->scene;
    double wanted = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        if (source->rate > 0)
            wanted += frame_births(scene, source) * sources_payload_words(scene, source);
    }
    for (size_t i = 0; payloads->place_stride == 1 && i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        double births = source->rate > 0 && sources_payload_words(scene, source) > 0
                            ? frame_births(scene, source) * fmin(words / wanted, 1)
                            : 0;
        if (!(births >= THREAD_BIRTHS))
            continue;
        PayloadStock *stock = &payloads->stocks[i];
        stock->capacity = (uint32_t)births;
        stock->words = memory_allocate(stock->capacity,
                                       sources_payload_words(scene, source) * sizeof(uint32_t));
        if (!stock->words)
            return error_memory(error);
    }
    return STATUS_OK;
}

Status payloads_init(Payloads *payloads, const Scene *scene, uint32_t place_stride, uint32_t runs,
                     uint32_t words, Error *error) {
    /* A stock is filled in at most two stretches. */
    size_t stretches = size_max(runs, 2 * scene->source_count);
    payloads->scene = scene;
    payloads->place_stride = place_stride;
    payloads->words = memory_allocate(words, sizeof(uint32_t));
    payloads->stocks = memory_allocate(scene->source_count, sizeof(PayloadStock));
    payloads->parts = memory_allocate(stretches + words / PART_BIRTHS, sizeof(PayloadPart));
    if (!payloads->words || !payloads->stocks || !payloads->parts)
        return error_memory(error);
    TRY(make_stocks(payloads, words, error));
    return pool_create(MOST_THREADS, &payloads->pool, error);
}

static void pack_part(const Payloads *payloads, const PayloadPart *part) {
    sources_pack_payloads(payloads->scene, part->source, part->first_place, payloads->place_stride,
                          part->count, part->words);
}

static Status pack_parts(void *argument, Error *error) {
    (void)error;
    Payloads *payloads = argument;
    for (size_t i; (i = payloads->next_part++) < payloads->part_count;)
        pack_part(payloads, &payloads->parts[i]);
    return STATUS_OK;
}

static size_t threads_needed(const Payloads *payloads) {
    return size_min(payloads->birth_count / THREAD_BIRTHS,
                    size_min(pool_processor_count(), MOST_THREADS));
}

static void forget_parts(Payloads *payloads) {
    payloads->next_part = payloads->part_count = payloads->birth_count = 0;
}

static void finish_stocking(Payloads *payloads) {
    if (!payloads->stocking)
        return;
    Error none; /* packing cannot fail */
    pack_parts(payloads, &none);
    pool_join(payloads->pool, &none);
    payloads->stocking = false;
    forget_parts(payloads);
}

void payloads_release(Payloads *payloads) {
    payloads->next_part += payloads->part_count; /* nobody needs the rest */
    finish_stocking(payloads);
    pool_destroy(payloads->pool);
    for (size_t i = 0; payloads->stocks && i < payloads->scene->source_count; i++)
        memory_free(payloads->stocks[i].words);
    memory_free(payloads->stocks);
    memory_free(payloads->parts);
    memory_free(payloads->words);
}

static void add_parts(Payloads *payloads, PayloadPart whole) {
    size_t words = sources_payload_words(payloads->scene, whole.source);
    for (uint32_t done = 0, births; done < whole.count; done += births) {
        births = (uint32_t)size_min(PART_BIRTHS, whole.count - done);
        payloads->parts[payloads->part_count++] =
            (PayloadPart){whole.source, whole.first_place + (uint64_t)done * payloads->place_stride,
                          births, whole.words + done * words};
    }
    payloads->birth_count += whole.count;
}

/* As many of the places from `first` until `end` as lie together in the ring. */
static PayloadPart stretch_of(const Payloads *payloads, const Source *source, uint64_t first,
                              uint64_t end) {
    const PayloadStock *stock = &payloads->stocks[source - payloads->scene->sources];
    size_t at = first % stock->capacity;
    return (PayloadPart){source, first, (uint32_t)size_min(end - first, stock->capacity - at),
                         stock->words + at * sources_payload_words(payloads->scene, source)};
}

/* Gives up the places that are `taken`, and returns the end of those that were in stock. */
static uint64_t advance_stock(PayloadStock *stock, PayloadPart taken) {
    /* The places are others if the run has resumed, or begun again. */
    uint64_t held = taken.first_place == stock->first ? stock->end : 0;
    stock->first = taken.first_place + taken.count;
    stock->end = size_max(held, stock->first);
    stock->drawn_on = stock->words != NULL;
    return size_min(held, stock->first);
}

/* Copies the front of `wanted` from its stock, up to the place `end`, and returns the rest. */
static PayloadPart copy_from_stock(const Payloads *payloads, PayloadPart wanted, uint64_t end) {
    size_t words = sources_payload_words(payloads->scene, wanted.source);
    while (wanted.first_place < end) {
        PayloadPart held = stretch_of(payloads, wanted.source, wanted.first_place, end);
        memcpy(wanted.words, held.words, held.count * words * sizeof(uint32_t));
        wanted.first_place += held.count;
        wanted.count -= held.count;
        wanted.words += held.count * words;
    }
    return wanted;
}

void payloads_add(Payloads *payloads, const Source *source, uint64_t first_place, uint32_t count) {
    uint32_t words = sources_payload_words(payloads->scene, source);
    if (words == 0)
        return;
    PayloadPart wanted = {source, first_place, count, payloads->words + payloads->word_count};
    payloads->word_count += count * words;
    uint64_t held = advance_stock(&payloads->stocks[source - payloads->scene->sources], wanted);
    /* A few are not worth waiting for the threads. */
    if (payloads->stocking && payloads->next_part < payloads->part_count && count < THREAD_BIRTHS) {
        pack_part(payloads, &wanted);
        return;
    }
    finish_stocking(payloads);
    add_parts(payloads, copy_from_stock(payloads, wanted, held));
}

static void start_stocking(Payloads *payloads) {
    const Scene *scene = payloads->scene;
    int64_t last_step = births_end_step(&scene->time);
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        PayloadStock *stock = &payloads->stocks[i];
        if (!stock->drawn_on)
            continue;
        stock->drawn_on = false;
        uint64_t end = size_min(stock->first + stock->capacity,
                                births_before(&scene->time, source, last_step));
        bool worthwhile = end >= stock->end + THREAD_BIRTHS;
        while (worthwhile && stock->end < end) {
            PayloadPart missing = stretch_of(payloads, source, stock->end, end);
            add_parts(payloads, missing);
            stock->end += missing.count;
        }
    }
    payloads->stocking = payloads->part_count > 0;
    if (payloads->stocking)
        pool_offer(payloads->pool, threads_needed(payloads), pack_parts, payloads);
}

uint32_t payloads_pack(Payloads *payloads) {
    uint32_t words = payloads->word_count;
    payloads->word_count = 0;
    if (words == 0 || payloads->stocking) /* then all were packed as they came */
        return words;
    Error none; /* packing cannot fail */
    if (payloads->part_count > 0)
        pool_share(payloads->pool, threads_needed(payloads), pack_parts, payloads, &none);
    forget_parts(payloads);
    start_stocking(payloads);
    return words;
}
