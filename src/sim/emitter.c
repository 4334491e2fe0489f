#include "sim/emitter.h"

#include "base/stop.h"
#include "program/events.h"
#include "program/sources.h"
#include "scene/births.h"
#include "scene/pack.h"

#include <math.h>

enum {
    SAMPLED_ROWS = 65536 /* attractors sampled at once */
};

static const ShaderOptions *options_of(const Emitter *emitter) {
    return &emitter->engine->plan.schedule.options;
}

/* Sends what is gathered. The result lacks only the range of attractors. */
static GpuDispatch prepare_dispatch(Emitter *emitter, size_t slice, struct LsPush *push) {
    const Engine *engine = emitter->engine;
    const GpuBuffer *births = buffers_get(&engine->buffers, RESOURCE_BIRTHS, 0);
    uint64_t run_bytes = LS_RUN_WORDS * sizeof(uint32_t);
    gpu_upload(engine->gpu, (GpuPlace){births}, emitter->runs, emitter->run_count * run_bytes);
    gpu_upload(engine->gpu, (GpuPlace){births, options_of(emitter)->birth_runs * run_bytes},
               emitter->payloads.words, payloads_pack(&emitter->payloads) * sizeof(uint32_t));
    push->first_row = emitter->runs[LS_RUN_ROW];
    push->end_row = push->first_row + emitter->rows;
    push->run_count = emitter->run_count;
    push->slice_row = (uint32_t)slice * engine->buffers.capacity;
    push->resumed = emitter->knows_pulls;
    GpuDispatch dispatch = engine_dispatch(engine, &emitter->shader, slice, push);
    dispatch.groups = (uint32_t)size_divide_up(emitter->rows, options_of(emitter)->group_size);
    emitter->run_count = emitter->rows = 0;
    return dispatch;
}

void emitter_flush(Emitter *emitter) {
    const Engine *engine = emitter->engine;
    if (emitter->run_count == 0)
        return;
    struct LsPush push = engine_push(engine);
    GpuDispatch dispatch = prepare_dispatch(emitter, engine_slices(engine) - 1, &push);
    const Pass *pass = &engine->plan.schedule.birth;
    for (uint32_t piece = 0, pieces = emitter->orbits ? pass_pieces(pass) : 1; piece < pieces;
         piece++) {
        if (emitter->orbits)
            engine_choose_piece(pass, piece, &push);
        push.ends_frame = piece + 1 == pieces;
        gpu_dispatch(engine->gpu, &dispatch);
    }
    emitter->orbits = false;
}

/* `rows` stands in for every buffer of particles. */
static void sample(Emitter *emitter, const GpuBuffer *rows, uint32_t capacity) {
    const Engine *engine = emitter->engine;
    struct LsPush push = engine_push(engine);
    push.capacity = capacity;
    push.shard_count = 1;
    GpuDispatch dispatch = prepare_dispatch(emitter, 0, &push);
    const Bindings *bindings = &emitter->shader.bindings;
    for (uint32_t i = 0; i < bindings->count; i++)
        if (resource_has_rows(&engine->plan.resources.items[bindings->items[i].resource]))
            dispatch.buffers[i] = rows;
    gpu_dispatch(engine->gpu, &dispatch);
}

static void sample_groups(Emitter *emitter, const GpuBuffer *buffer, uint32_t capacity,
                          float *offsets) {
    const Scene *scene = emitter->engine->program->scene;
    uint32_t record = (uint32_t)scene->source_count;
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        const AttractorGroup *group = &scene->attractor_groups[i];
        bool sampled = attractors_are_sampled(group);
        for (uint32_t done = 0, rows; sampled && done < group->count; done += rows) {
            rows = emitter->rows = (uint32_t)size_min(capacity, group->count - done);
            emitter->run_count = 1;
            emitter->runs[LS_RUN_SOURCE] = record * sources_record_words(scene);
            emitter->runs[LS_RUN_PLACE] = done;
            sample(emitter, buffer, capacity);
            gpu_download(emitter->engine->gpu, offsets + (size_t)3 * done, (GpuPlace){buffer},
                         (uint64_t)rows * 3 * sizeof(float));
        }
        record += sampled;
        offsets += (size_t)3 * group->count;
    }
}

Status emitter_sample_attractors(Emitter *emitter, float *offsets, Error *error) {
    const Engine *engine = emitter->engine;
    const Scene *scene = engine->program->scene;
    uint64_t capacity = 0, row_bytes = engine->plan.resources.items[RESOURCE_STATE].bytes;
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        if (attractors_are_sampled(&scene->attractor_groups[i]))
            capacity = size_max(capacity, scene->attractor_groups[i].count);
    uint64_t dispatchable =
        (uint64_t)engine->plan.dispatch_groups * options_of(emitter)->group_size;
    capacity = size_min(size_min(capacity, size_min(SAMPLED_ROWS, dispatchable)),
                        gpu_info(engine->gpu)->limits.storage_bytes / row_bytes);
    if (capacity == 0)
        return STATUS_OK;
    GpuBuffer *buffer;
    TRY(gpu_buffer_create(engine->gpu, capacity * row_bytes, &buffer, error));
    sample_groups(emitter, buffer, (uint32_t)capacity, offsets);
    Status status = gpu_finish(engine->gpu, error);
    gpu_buffer_destroy(engine->gpu, buffer);
    return status;
}

Status emitter_compile(Emitter *emitter, Error *error) {
    Engine *engine = emitter->engine;
    return engine_compile(engine, &engine->plan.schedule.birth, &emitter->shader, error);
}

Status emitter_init(Emitter *emitter, Error *error) {
    emitter->runs =
        memory_allocate(options_of(emitter)->birth_runs, LS_RUN_WORDS * sizeof(uint32_t));
    if (!emitter->runs)
        return error_memory(error);
    return payloads_init(&emitter->payloads, emitter->engine->program->scene,
                         emitter->engine->shard_count, options_of(emitter)->birth_runs,
                         options_of(emitter)->payload_words, error);
}

void emitter_release(Emitter *emitter) {
    gpu_pipeline_destroy(emitter->engine->gpu, emitter->shader.pipeline);
    memory_free(emitter->runs);
    payloads_release(&emitter->payloads);
}

/* One source's births in one step. */
typedef struct Births {
    size_t source;
    int64_t step;
    uint32_t table_step;
    uint64_t first_place, count;
    double instant; /* of the first, in steps */
    bool at_end; /* a burst on the boundary: it is in that frame, and starts with the next step */
    uint32_t first_event; /* of a source that spawns */
    uint32_t rows_after;
} Births;

static Births births_of(const Scene *scene, size_t index, int64_t step) {
    const Source *source = &scene->sources[index];
    Births births = {
        .source = index, .step = step, .first_place = births_before(&scene->time, source, step)};
    births.count = births_before(&scene->time, source, step + 1) - births.first_place;
    births.instant = births_instant(&scene->time, source, births.first_place);
    births.at_end = source->rate <= 0 && births.instant >= (double)step + 1;
    return births;
}

uint64_t emitter_births_during(const Scene *scene, int64_t step) {
    uint64_t count = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        Births births = births_of(scene, i, step);
        count += births.at_end ? 0 : births.count;
    }
    return count;
}

/* The rows that the next dispatch can still take, after sending it off if there are none. */
static uint32_t make_room(Emitter *emitter, uint32_t payload_words) {
    const Engine *engine = emitter->engine;
    const ShaderOptions *options = options_of(emitter);
    uint32_t in_slice = buffers_room_from(&engine->buffers, engine->state.rows);
    if (in_slice == engine->buffers.capacity || emitter->run_count == options->birth_runs ||
        emitter->payloads.word_count + payload_words > options->payload_words)
        emitter_flush(emitter);
    uint64_t room = size_min(in_slice, engine->plan.birth_rows - emitter->rows);
    if (payload_words > 0)
        room =
            size_min(room, (options->payload_words - emitter->payloads.word_count) / payload_words);
    return (uint32_t)room;
}

/* Gathers `rows` of this shard's births, of which the first is number `next` among `births`. */
static void add_run(Emitter *emitter, const Births *births, uint64_t next, uint32_t rows) {
    Engine *engine = emitter->engine;
    const Scene *scene = engine->program->scene;
    const Source *source = &scene->sources[births->source];
    double lag = births->at_end ? 0 : fmax(births->instant - (double)births->step, 0);
    uint32_t *run = emitter->runs + (size_t)emitter->run_count++ * LS_RUN_WORDS;
    run[LS_RUN_ROW] = (uint32_t)(engine->state.rows % engine->buffers.capacity);
    run[LS_RUN_SOURCE] = (uint32_t)births->source * sources_record_words(scene);
    run[LS_RUN_PLACE] = (uint32_t)(births->first_place + next);
    run[LS_RUN_ID] = (uint32_t)((uint64_t)engine->state.next_id + next);
    run[LS_RUN_STEP] = (uint32_t)(births->step + births->at_end);
    run[LS_RUN_LAG] = pack_float(lag * scene->time.dt);
    run[LS_RUN_LAG_PLACE] = (uint32_t)births->first_place;
    run[LS_RUN_INTERVAL] = pack_float(source->rate > 0 ? 1 / source->rate : 0);
    run[LS_RUN_PAYLOAD] =
        options_of(emitter)->birth_runs * LS_RUN_WORDS + emitter->payloads.word_count;
    run[LS_RUN_TABLE_STEP] = births->table_step;
    run[LS_RUN_AT_END] = births->at_end;
    run[LS_RUN_EVENT] = births->first_event;
    run[LS_RUN_ROWS] = births->rows_after;
    payloads_add(&emitter->payloads, source, births->first_place + next, rows);
    emitter->orbits |= !value_is_zero(&source->circular_orbit);
    emitter->rows += rows;
    engine->state.rows += rows;
}

static Status emit_births(Emitter *emitter, Births *births, Error *error) {
    Engine *engine = emitter->engine;
    const Scene *scene = engine->program->scene;
    uint32_t payload_words = sources_payload_words(scene, &scene->sources[births->source]);
    uint32_t stride = engine->shard_count;
    uint64_t next = (engine->shard + stride - (uint64_t)engine->state.next_id % stride) % stride;
    uint64_t left = next < births->count ? size_divide_up(births->count - next, stride) : 0;
    TRY(buffers_reserve(&engine->buffers, engine->state.rows + left, error));
    births->rows_after = (uint32_t)(births->count + engine_rows_of_all_shards(engine));
    for (uint32_t rows; left > 0; left -= rows, next += (uint64_t)rows * stride) {
        rows = (uint32_t)size_min(make_room(emitter, payload_words), left);
        add_run(emitter, births, next, rows);
        if (emitter->rows == engine->plan.birth_rows) {
            emitter_flush(emitter);
            gpu_start(engine->gpu);
        }
        if (stop_overdue())
            return stop_error(error);
    }
    engine->state.next_id += (int64_t)births->count;
    return STATUS_OK;
}

Status emitter_emit(Emitter *emitter, int64_t step, uint32_t table_step, Error *error) {
    const Scene *scene = emitter->engine->program->scene;
    for (int at_end = 0; at_end <= 1; at_end++) {
        for (size_t i = 0; i < scene->source_count; i++) {
            Births births = births_of(scene, i, step);
            births.table_step = table_step;
            if (births.count > 0 && births.at_end == at_end)
                TRY(emit_births(emitter, &births, error));
        }
    }
    return STATUS_OK;
}

Status emitter_spawn(Emitter *emitter, size_t source, int64_t step, uint32_t first_event,
                     uint64_t count, Error *error) {
    Births births = {source,
                     step,
                     .count = count,
                     .instant = (double)step,
                     .at_end = !events_let_children_catch_up(emitter->engine->program),
                     .first_event = first_event};
    return emit_births(emitter, &births, error);
}
