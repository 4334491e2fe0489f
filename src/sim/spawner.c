#include "sim/spawner.h"

#include "base/tuning.h"
#include "program/events.h"
#include "program/sources.h"
#include "scene/births.h"
#include "sim/rows.h"

#include <inttypes.h>

enum {
    LEAST_ROOM = 65536,
    SHRINKAGE = 8, /* room is given back once it is so many times too large */
};

static uint64_t event_bytes(const Engine *engine) {
    return (uint64_t)events_words(engine->program) * WORD_BYTES;
}

static uint64_t most_room(const Engine *engine) {
    uint64_t bytes = size_min(gpu_info(engine->gpu)->limits.storage_bytes, UINT32_MAX);
    return (bytes - LS_EVENTS_HEADER * WORD_BYTES) / event_bytes(engine);
}

uint64_t spawner_bytes(const Spawner *spawner) {
    return spawner->room * (event_bytes(spawner->emitter->engine) + 4 * WORD_BYTES);
}

static Status make_room(Spawner *spawner, Error *error) {
    Engine *engine = spawner->emitter->engine;
    uint64_t usual = tuning_get("event_room", size_max(engine->state.rows, LEAST_ROOM));
    uint64_t needed = size_min(size_max(size_max(usual, spawner->wanted), 1), most_room(engine));
    if (needed <= spawner->room && spawner->room <= SHRINKAGE * needed)
        return STATUS_OK;
    uint64_t room = spawner->room = size_min(needed + needed / 2, most_room(engine));
    TRY(buffers_resize(&engine->buffers, RESOURCE_EVENTS,
                       LS_EVENTS_HEADER * WORD_BYTES + room * event_bytes(engine), error));
    TRY(buffers_resize(&engine->buffers, RESOURCE_EVENT_PAIRS, room * 2 * WORD_BYTES, error));
    return buffers_resize(&engine->buffers, RESOURCE_SPARE_EVENT_PAIRS, room * 2 * WORD_BYTES,
                          error);
}

static GpuPlace header_place(const Engine *engine) {
    return (GpuPlace){buffers_get(&engine->buffers, RESOURCE_EVENTS, 0)};
}

Status spawner_prepare(Spawner *spawner, Error *error) {
    const Engine *engine = spawner->emitter->engine;
    const Scene *scene = engine->program->scene;
    if (engine->state.rows * scene->spawn_count > UINT32_MAX)
        return error_set(
            error, STATUS_DEVICE,
            "%s: %zu sources can spawn among at most %zu particles; use fewer of either",
            scene->path, scene->spawn_count, UINT32_MAX / scene->spawn_count);
    TRY(make_room(spawner, error));
    const uint32_t header[LS_EVENTS_HEADER] = {[LS_EVENTS_ROOM] = (uint32_t)spawner->room,
                                               [LS_EVENTS_ROWS] = (uint32_t)engine->state.rows};
    gpu_upload(engine->gpu, header_place(engine), header, sizeof header);
    return STATUS_OK;
}

static Status ask_for_more_room(Spawner *spawner, Dispatcher *dispatcher, Error *error) {
    const Engine *engine = dispatcher->engine;
    uint64_t needed = size_max(spawner->header[LS_EVENTS_COUNT], spawner->room + 1);
    if (needed > most_room(engine))
        return error_set(
            error, STATUS_DEVICE,
            "%s: frame %d: a step has more events than the %" PRIu64 " that %s has room for; "
            "raise time.substeps, or look for a source that spawns from itself without end",
            engine->program->scene->path, engine->state.frame + 1, most_room(engine),
            gpu_info(engine->gpu)->name);
    spawner->wanted = 2 * needed;
    dispatcher->report = REPORTED_EVENTS_SPILLED;
    return STATUS_OK;
}

static Status check_births(Spawner *spawner, Error *error) {
    Engine *engine = spawner->emitter->engine;
    const Scene *scene = engine->program->scene;
    const uint32_t *tally = spawner->header + LS_EVENTS_TALLIES;
    uint64_t births = 0;
    for (size_t i = 0; i < scene->source_count; i++)
        if (source_spawns(&scene->sources[i]))
            births += (uint64_t)*tally++ * scene->sources[i].spawn.count;
    TRY(rows_check_limit(engine, births, engine->state.frame + 1, error));
    int64_t end = births_end_step(&scene->time);
    uint64_t scheduled =
        births_total_before(scene, end) -
        births_total_before(scene, births_step_at_frame(&scene->time, engine->state.frame));
    if ((uint64_t)engine->state.next_id + births + scheduled > INT32_MAX)
        return error_set(
            error, STATUS_DEVICE,
            "%s: frame %d: the births would pass the limit of %d, as ids are 32-bit; spawn fewer",
            scene->path, engine->state.frame + 1, INT32_MAX);
    return STATUS_OK;
}

static Status sort_events(const Spawner *spawner, Error *error) {
    static const ParallelColumn COLUMNS[] = {{0, 1}, {1, 1}};
    Engine *engine = spawner->emitter->engine;
    ParallelTable table = {engine->buffers.lists[RESOURCE_EVENT_PAIRS].items,
                           spawner->header[LS_EVENTS_COUNT], (uint32_t)spawner->room, COLUMNS,
                           COUNT_OF(COLUMNS)};
    uint64_t keys = (uint64_t)spawner->header[LS_EVENTS_ROWS] * engine->program->scene->spawn_count;
    uint32_t bits = 1;
    while (keys > UINT64_C(1) << bits)
        bits++;
    return parallel_sort(engine->parallel, &table,
                         engine->buffers.lists[RESOURCE_SPARE_EVENT_PAIRS].items, bits, error);
}

/* Its keyed values are those of the step's middle. */
static void send_parameters(const Engine *engine, size_t index, int64_t step) {
    const Scene *scene = engine->program->scene;
    uint32_t words[(LS_PARAMETER_CUSTOM + SCENE_MAX_ATTRIBUTES) * LS_PARAMETER_WORDS] = {0};
    Moment middle = timeline_moment(&scene->time, step, (double)step + 0.5);
    sources_pack_parameters(scene, &scene->sources[index], &middle, words);
    uint64_t record = sources_record_words(scene);
    GpuPlace place = {buffers_get(&engine->buffers, RESOURCE_SOURCES, 0),
                      (index * record + LS_SOURCE_PARAMETERS) * WORD_BYTES};
    gpu_upload(engine->gpu, place, words, (record - LS_SOURCE_PARAMETERS) * WORD_BYTES);
}

static Status append_children(const Spawner *spawner, int64_t step, Error *error) {
    const Engine *engine = spawner->emitter->engine;
    const Scene *scene = engine->program->scene;
    const uint32_t *tally = spawner->header + LS_EVENTS_TALLIES;
    uint32_t first_event = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        uint32_t events = source_spawns(source) ? *tally++ : 0;
        if (events == 0)
            continue;
        if (sources_parameters_vary(scene, source))
            send_parameters(engine, i, step);
        TRY(emitter_spawn(spawner->emitter, i, step, first_event,
                          (uint64_t)events * source->spawn.count, error));
        first_event += events;
    }
    emitter_flush(spawner->emitter);
    gpu_start(engine->gpu); /* which has been idle since the step ended */
    return STATUS_OK;
}

Status spawner_give_birth(Spawner *spawner, Dispatcher *dispatcher, int64_t step, Error *error) {
    const Engine *engine = dispatcher->engine;
    gpu_download(engine->gpu, spawner->header, header_place(engine), sizeof spawner->header);
    TRY(dispatcher_submit(dispatcher, error));
    if (dispatcher->report != REPORTED_NOTHING)
        return STATUS_OK;
    if (spawner->header[LS_EVENTS_SPILLED])
        return ask_for_more_room(spawner, dispatcher, error);
    if (spawner->header[LS_EVENTS_COUNT] == 0)
        return STATUS_OK;
    TRY(check_births(spawner, error));
    TRY(sort_events(spawner, error));
    return append_children(spawner, step, error);
}
