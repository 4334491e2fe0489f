#include "sim/feeder.h"

#include "base/pool.h"
#include "program/prop_samples.h"
#include "scene/births.h"

enum {
    MOST_READERS = 8,
};

static const size_t NO_SAMPLE = SIZE_MAX;

/* What the feeder has of one prop. */
typedef struct Feed {
    const Prop *prop;
    size_t held[PROP_MOST_SLOTS];
    PropSample packed;
    size_t wanted, ready; /* the sample that a reader is to pack, and the one that is packed */
} Feed;

struct Feeder {
    const Engine *engine;
    Pool *readers;
    size_t count;
    Feed feeds[];
};

/* Those of some steps, in order. */
typedef struct Needs {
    size_t samples[PROP_MOST_SLOTS];
    uint32_t count;
} Needs;

Status feeder_create(const Engine *engine, Feeder **created, Error *error) {
    const Props *props = &engine->program->props;
    Feeder *feeder = *created = memory_allocate(1, sizeof(Feeder) + props->count * sizeof(Feed));
    if (!feeder)
        return error_memory(error);
    feeder->engine = engine;
    feeder->count = props->count;
    for (size_t i = 0; i < props->count; i++) {
        feeder->feeds[i] = (Feed){&props->items[i], .ready = NO_SAMPLE};
        for (int slot = 0; slot < PROP_MOST_SLOTS; slot++)
            feeder->feeds[i].held[slot] = NO_SAMPLE;
    }
    return pool_create(size_min(pool_processor_count(), MOST_READERS), &feeder->readers, error);
}

void feeder_destroy(Feeder *feeder) {
    if (!feeder)
        return;
    pool_destroy(feeder->readers);
    for (size_t i = 0; i < feeder->count; i++)
        prop_sample_free(&feeder->feeds[i].packed);
    memory_free(feeder);
}

static uint32_t find(const size_t *samples, uint32_t count, size_t sample) {
    uint32_t place = 0;
    while (place < count && samples[place] != sample)
        place++;
    return place;
}

static bool holds(const Feed *feed, size_t sample) {
    return find(feed->held, feed->prop->slots, sample) < feed->prop->slots;
}

/* False if the slots have no room for them as well. */
static bool add_step(const Feeder *feeder, const Prop *prop, const Timeline *time, int64_t step,
                     Needs *needs) {
    for (int which = LS_START; which <= LS_END; which++) {
        if (!(feeder->engine->program->stages.moments >> which & 1))
            continue;
        Moment moment = timeline_moment(time, step, (double)step + 0.5 * which);
        SampleMix mix = prop_mix(prop, &moment);
        for (int i = 0; i < 2; i++) {
            if (find(needs->samples, needs->count, mix.samples[i]) < needs->count)
                continue;
            if (needs->count == prop->slots)
                return false;
            needs->samples[needs->count++] = mix.samples[i];
        }
    }
    return true;
}

uint32_t feeder_affordable_steps(const Feeder *feeder, const Timeline *time, int64_t first,
                                 uint32_t steps) {
    for (const Feed *feed = feeder->feeds; feed < feeder->feeds + feeder->count; feed++) {
        Needs needs = {0};
        for (uint32_t i = 0; i < steps && feed->prop->slots > 1; i++)
            if (!add_step(feeder, feed->prop, time, first + i, &needs))
                steps = i;
    }
    return steps;
}

static Status pack_wanted(Feed *feed, Error *error) {
    feed->ready = NO_SAMPLE;
    TRY(prop_sample_read(feed->prop, feed->wanted, &feed->packed, error));
    feed->ready = feed->wanted;
    return STATUS_OK;
}

/* A failure is met again if the sample is ever needed. */
static Status read_ahead(void *feed, Error *error) {
    (void)error;
    (void)pack_wanted(feed, &(Error){0});
    return STATUS_OK;
}

/* An empty one, or else that of the earliest sample that is not needed. */
static uint32_t choose_slot(const Feed *feed, const Needs *needs) {
    uint32_t best = find(feed->held, feed->prop->slots, NO_SAMPLE);
    if (best < feed->prop->slots)
        return best;
    for (uint32_t slot = 0; slot < feed->prop->slots; slot++)
        if (find(needs->samples, needs->count, feed->held[slot]) == needs->count &&
            (best == feed->prop->slots || feed->held[slot] < feed->held[best]))
            best = slot;
    return best;
}

static void upload(const Engine *engine, Feed *feed, uint32_t slot) {
    const Prop *prop = feed->prop;
    bool same_topology =
        feed->held[slot] != NO_SAMPLE &&
        clip_sample(prop->input->clip, feed->held[slot])->topology == feed->packed.topology;
    for (PropArray array = 0; array < PROP_ARRAY_COUNT; array++) {
        if (feed->packed.vectors[array] == 0 ||
            (same_topology && prop_array_follows_topology(prop, array)))
            continue;
        GpuPlace place = {buffers_get(&engine->buffers, RESOURCE_PROPS + array, 0),
                          (prop->first[array] + slot * prop->room[array]) * VECTOR_BYTES};
        gpu_upload(engine->gpu, place, feed->packed.words[array],
                   feed->packed.vectors[array] * VECTOR_BYTES);
    }
    feed->held[slot] = feed->ready;
}

/* Says whether anything was sent. */
static Status send_lacking(Feeder *feeder, Feed *feed, const Needs *needs, bool *sent,
                           Error *error) {
    for (uint32_t i = 0; i < needs->count; i++) {
        if (holds(feed, needs->samples[i]))
            continue;
        if (!*sent) {
            gpu_start(feeder->engine->gpu);
            TRY(pool_wait(feeder->readers, error));
        }
        *sent = true;
        feed->wanted = needs->samples[i];
        if (feed->ready != feed->wanted)
            TRY(pack_wanted(feed, error));
        upload(feeder->engine, feed, choose_slot(feed, needs));
    }
    return STATUS_OK;
}

/* The first sample that the steps from `step` on lack, looking no further than two frames. */
static size_t find_next(const Feeder *feeder, const Feed *feed, const Timeline *time,
                        int64_t step) {
    int64_t end = births_end_step(time), reach = 2 * (int64_t)time->substeps;
    for (end = end < step + reach ? end : step + reach; step < end; step++) {
        Needs needs = {0};
        add_step(feeder, feed->prop, time, step, &needs);
        for (uint32_t i = 0; i < needs.count; i++)
            if (!holds(feed, needs.samples[i]))
                return needs.samples[i];
    }
    return NO_SAMPLE;
}

static Status look_ahead(Feeder *feeder, const Timeline *time, int64_t step, Error *error) {
    for (Feed *feed = feeder->feeds; feed < feeder->feeds + feeder->count; feed++) {
        if (feed->prop->slots == 1) {
            prop_sample_free(&feed->packed);
            continue;
        }
        feed->wanted = find_next(feeder, feed, time, step);
        if (feed->wanted != NO_SAMPLE && feed->wanted != feed->ready)
            TRY(pool_submit(feeder->readers, read_ahead, feed, error));
    }
    return STATUS_OK;
}

Status feeder_send(Feeder *feeder, const Timeline *time, int64_t first, uint32_t steps,
                   Error *error) {
    bool sent = false;
    for (Feed *feed = feeder->feeds; feed < feeder->feeds + feeder->count; feed++) {
        Needs needs = {0};
        for (uint32_t i = 0; i < (feed->prop->slots > 1 ? steps : 1); i++)
            add_step(feeder, feed->prop, time, first + i, &needs);
        TRY(send_lacking(feeder, feed, &needs, &sent, error));
    }
    return sent ? look_ahead(feeder, time, first + steps, error) : STATUS_OK;
}

void feeder_pack_poses(const Feeder *feeder, const Moment *moment, uint32_t *words) {
    for (const Feed *feed = feeder->feeds; feed < feeder->feeds + feeder->count; feed++) {
        SampleMix mix = prop_mix(feed->prop, moment);
        const uint32_t slots[] = {find(feed->held, feed->prop->slots, mix.samples[0]),
                                  find(feed->held, feed->prop->slots, mix.samples[1])};
        prop_pack_pose(feed->prop, moment, slots, words + 4 * feed->prop->pose_at);
    }
}
