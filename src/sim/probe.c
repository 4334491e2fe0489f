#include "sim/probe.h"

#include <string.h>

struct Probe {
    Stepper *run;
    Collider colliders[SCENE_MAX_COLLIDERS];
    Scene scene;
    Program program;
    Engine engine;
    Tables tables;
    Emitter emitter;
    Stepper stepper;
};

static bool is_borrowed(const Probe *probe, uint32_t resource) {
    return !resource_has_rows(&probe->engine.plan.resources.items[resource]);
}

static Value constant(double number) {
    return (Value){VALUE_CONSTANT, 1, true, {number}, {number}};
}

static void change_surfaces(Probe *probe, const Scene *scene) {
    for (size_t i = 0; i < scene->collider_count; i++) {
        Collider *collider = &probe->colliders[i];
        *collider = scene->colliders[i];
        collider->bounce = constant(collider->bounce.numbers[0] < 0.5 ? 0.875 : 0.125);
        collider->friction = constant(collider->friction.numbers[0] < 0.5 ? 0.875 : 0.125);
    }
}

Status probe_create(Stepper *run, Probe **created, Error *error) {
    Probe *probe = *created = memory_allocate(1, sizeof(Probe));
    if (!probe)
        return error_memory(error);
    probe->run = run;
    probe->program = *run->engine->program;
    probe->program.scene = &probe->scene;
    change_surfaces(probe, run->engine->program->scene);

    Engine *engine = &probe->engine;
    engine->gpu = run->engine->gpu;
    engine->program = &probe->program;
    engine->shard_count = 1;
    engine->plan = run->engine->plan;
    engine->parallel = run->engine->parallel;
    engine->has_field_tree = run->engine->has_field_tree;
    engine->buffers = (Buffers){engine->gpu, engine->program, &engine->plan, .capacity = 1};
    for (uint32_t id = 0; id < RESOURCE_COUNT; id++)
        if (is_borrowed(probe, id))
            engine->buffers.lists[id] = run->engine->buffers.lists[id];
    probe->emitter.engine = engine;
    return STATUS_OK;
}

void probe_destroy(Probe *probe) {
    if (!probe)
        return;
    for (uint32_t id = 0; id < RESOURCE_COUNT; id++)
        if (is_borrowed(probe, id))
            probe->engine.buffers.lists[id] = (BufferList){0};
    buffers_release(&probe->engine.buffers);
    memory_free(probe);
}

static void set_up(Probe *probe, ProbeSteps steps, Sample *result) {
    const Stepper *run = probe->run;
    Scene *scene = &probe->scene;
    *scene = *run->engine->program->scene;
    scene->source_count = 0;
    if (steps.halved) {
        scene->time.substeps *= 2;
        scene->time.dt /= 2;
    }
    if (steps.other_surfaces)
        scene->colliders = probe->colliders;

    probe->tables = *run->tables;
    probe->tables.engine = &probe->engine;
    probe->tables.sent = run->tables->sent = false;
    probe->stepper = *run;
    probe->stepper.engine = probe->stepper.dispatcher.engine = &probe->engine;
    probe->stepper.dispatcher.crowding.reporter = NULL;
    probe->stepper.tables = &probe->tables;
    probe->stepper.emitter = &probe->emitter;
    probe->stepper.spawner = NULL;
    probe->stepper.sample = result;
}

/* Ages follow from the numbers of steps. */
static void double_birth_steps(Sample *sample) {
    uint32_t *steps = sample_column(sample, SLOT_BIRTH_STEP);
    for (uint32_t row = 0; steps && row < sample_count(sample); row++)
        steps[row] *= 2;
}

Status probe_take(Probe *probe, const Sample *from, ProbeSteps steps, Sample *to, Error *error) {
    uint32_t rows = sample_count(from);
    if (to != from)
        sample_copy(to, from);
    to->from = (SampleRows){1, rows};
    if (steps.halved)
        double_birth_steps(to);
    set_up(probe, steps, to);
    TRY(buffers_reserve(&probe->engine.buffers, rows, error));
    probe->engine.state.rows = rows;
    sample_send(to, &probe->engine);

    int64_t parts = steps.halved ? 2 : 1;
    dispatcher_reset(&probe->stepper.dispatcher);
    Status status = stepper_take_steps(&probe->stepper, parts * steps.first,
                                       parts * (steps.first + steps.count), error);
    dispatcher_reset(&probe->run->dispatcher);
    if (status != STATUS_OK && status != STATUS_INVALID)
        return status;
    if (status == STATUS_INVALID || probe->stepper.dispatcher.report != REPORTED_NOTHING) {
        *error = (Error){0};
        memset(to->words, 0xFF, sizeof(uint32_t) * rows * to->state->words);
    }
    return STATUS_OK;
}
