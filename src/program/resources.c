#include "program/resources.h"

#include "program/grids.h"
#include "program/sources.h"
#include "shaders/events/event_layout.h"
#include "shaders/gravity/gravity_layout.h"
#include "shaders/neighbors/grid_layout.h"
#include "shaders/shared.h"

#include <assert.h>

static_assert(LS_STATUS_NOT_FINITE + SLOT_SCRATCH <= LS_STATUS_WORDS, "a word for each column");

static Resource copy_resource(const Schedule *schedule, int copy) {
    Resource resource = {"copy", RESOURCE_SLICED, LIFETIME_STEP, .vectors = true};
    for (uint32_t i = 0; i < schedule->pass_count; i++)
        if (schedule->passes[i].publishes_copy == copy)
            resource.bytes =
                size_round_up(size_max(schedule->published.words, 1) * WORD_BYTES, VECTOR_BYTES);
    return resource;
}

static Resource table_resource(const char *name, ResourceKind kind, bool varies, uint64_t vectors) {
    return (Resource){name, kind, varies ? LIFETIME_STEP : LIFETIME_RUN, vectors * VECTOR_BYTES,
                      true};
}

static Resource whole_resource(const char *name, bool used, uint64_t bytes, uint64_t extra_rows) {
    return (Resource){name,
                      RESOURCE_WHOLE,
                      LIFETIME_STEP,
                      used ? bytes : 0,
                      bytes >= VECTOR_BYTES,
                      .extra_rows = extra_rows};
}

/* The attractors are sorted in the same buffers as the particles. */
static void add_pull_resources(const Program *program, const Schedule *schedule, Resource *items) {
    const PullMethod *field = &program->pulls[PULL_FIELD], *nbody = &program->pulls[PULL_NBODY];
    bool apart = nbody->used && (!schedule->passes[0].pulls_in_group || program->features.orbits);
    bool grids = program->features.grids, sorts = grids || field->used || (apart && nbody->indexed);
    uint64_t attractors = field->used ? program->scene->attractor_count : 0;
    items[RESOURCE_POINTS] = whole_resource("points", field->used || apart, VECTOR_BYTES, 0);
    uint64_t extra = size_max(attractors, grids ? 1U << LS_LEAST_BUCKET_BITS : 0);
    items[RESOURCE_PAIRS] = whole_resource("pairs", sorts, 2 * WORD_BYTES, extra);
    items[RESOURCE_SPARE_PAIRS] = whole_resource("spare_pairs", sorts, 2 * WORD_BYTES, extra);

    items[RESOURCE_POINT_LOWS] =
        whole_resource("point_lows", apart && nbody->keeps_lows, VECTOR_BYTES, 0);
    items[RESOURCE_PULL_LOWS] = whole_resource("pull_lows", apart && nbody->few, VECTOR_BYTES, 0);
    items[RESOURCE_BODIES + PULL_NBODY] =
        whole_resource("nbody_bodies", apart && nbody->indexed, VECTOR_BYTES, 1);
    items[RESOURCE_TREE + PULL_NBODY] =
        whole_resource("nbody_tree", nbody->tree, LS_TREE_BYTES, LS_TREE_EXTRA_BODIES);
    items[RESOURCE_PULLS + PULL_NBODY] = whole_resource("nbody_pulls", apart, VECTOR_BYTES, 0);

    uint64_t tree = (attractors + LS_TREE_EXTRA_BODIES) * LS_TREE_BYTES / VECTOR_BYTES;
    items[RESOURCE_BODIES + PULL_FIELD] = table_resource(
        "field_bodies", RESOURCE_STORAGE, !field->still, field->used ? attractors + 1 : 0);
    items[RESOURCE_TREE + PULL_FIELD] =
        table_resource("field_tree", RESOURCE_STORAGE, !field->still, field->used ? tree : 0);
    items[RESOURCE_PULLS + PULL_FIELD] =
        whole_resource("field_pulls", field->used, VECTOR_BYTES, 0);
}

static void add_prop_resources(const Props *props, Resource *items) {
    static const char *const NAMES[] = {
        [PROP_VERTICES] = "vertices", [PROP_FACES] = "faces", [PROP_NODES] = "nodes"};
    for (PropArray array = 0; array < PROP_ARRAY_COUNT && props->count > 0; array++)
        items[RESOURCE_PROPS + array] = table_resource(NAMES[array], RESOURCE_STORAGE, props->vary,
                                                       size_max(props->vectors[array], 1));
}

/* With no room as yet. */
static void add_event_resources(bool used, Resource *items) {
    uint64_t bytes = used ? LS_EVENTS_HEADER * WORD_BYTES : 0;
    items[RESOURCE_EVENTS] = (Resource){"events", RESOURCE_STORAGE, LIFETIME_STEP, bytes};
    items[RESOURCE_EVENT_PAIRS] = (Resource){"event_pairs", RESOURCE_STORAGE, LIFETIME_STEP, bytes};
    items[RESOURCE_SPARE_EVENT_PAIRS] =
        (Resource){"spare_event_pairs", RESOURCE_STORAGE, LIFETIME_STEP, bytes};
}

Resources resources_list(const Program *program, const Schedule *schedule) {
    const Scene *scene = program->scene;
    const ShaderOptions *options = &schedule->options;
    uint64_t state = (uint64_t)program->layout.state.words * WORD_BYTES;
    uint64_t records = size_max(sources_record_count(scene), 1) * sources_record_words(scene);
    uint64_t births = (uint64_t)options->birth_runs * LS_RUN_WORDS + options->payload_words;
    uint64_t constants =
        size_max(program_constant_vectors(program, options->table_steps), options->constant_room);
    ResourceKind attractors =
        LS_STORE_IS_UNIFORM(options->attractor_store) ? RESOURCE_UNIFORM : RESOURCE_STORAGE;
    Resources resources = {
        .items =
            {
                [RESOURCE_STATE] = {"state", RESOURCE_SLICED, LIFETIME_RUN, state},
                [RESOURCE_SCRATCH] = {"scratch", RESOURCE_SLICED, LIFETIME_STEP,
                                      (uint64_t)schedule->scratch.words * WORD_BYTES},
                [RESOURCE_COPY_0] = copy_resource(schedule, 0),
                [RESOURCE_COPY_1] = copy_resource(schedule, 1),
                [RESOURCE_SPARE] = {"spare", RESOURCE_ONE_SLICE, LIFETIME_FRAME,
                                    program->features.deaths ? state : 0},
                [RESOURCE_STATUS] = {"status", RESOURCE_STORAGE, LIFETIME_RUN,
                                     LS_STATUS_WORDS * WORD_BYTES},
                [RESOURCE_CONSTANTS] = table_resource("constants", RESOURCE_UNIFORM,
                                                      program->constants.varies, constants),
                [RESOURCE_ATTRACTORS] =
                    table_resource("attractors", attractors, program->attractors.varies,
                                   program_attractor_vectors(program, options->table_steps)),
                [RESOURCE_SUMS] = {"sums", RESOURCE_STORAGE, LIFETIME_FRAME,
                                   scene->diagnostics.recorded ? LS_SUMS_WORDS * WORD_BYTES : 0},
                [RESOURCE_GRID] = whole_resource("grid", program->features.grids, VECTOR_BYTES,
                                                 LS_GRID_EXTRA_POINTS),
                [RESOURCE_LISTS] =
                    whole_resource("lists", program->features.lists,
                                   (uint64_t)grids_list_vectors(scene) * VECTOR_BYTES, 0),
                [RESOURCE_SOURCES] = {"sources", RESOURCE_STORAGE, LIFETIME_RUN,
                                      records * WORD_BYTES},
                [RESOURCE_BIRTHS] = {"births", RESOURCE_STORAGE, LIFETIME_STEP,
                                     births * WORD_BYTES},
            },
    };
    add_pull_resources(program, schedule, resources.items);
    add_prop_resources(&program->props, resources.items);
    add_event_resources(program->features.spawns, resources.items);
    return resources;
}

uint64_t resources_row_bytes(const Resources *resources, uint64_t rows, uint64_t capacity) {
    uint64_t bytes = 0;
    for (const Resource *each = resources->items; each < resources->items + RESOURCE_COUNT; each++)
        if (resource_has_rows(each))
            bytes += each->bytes * (each->kind == RESOURCE_ONE_SLICE ? size_min(rows, capacity)
                                                                     : rows + each->extra_rows);
    return bytes;
}

static void bind(Bindings *bindings, uint32_t resource, int slice, bool writable) {
    assert(bindings->count < MAX_BINDINGS);
    bindings->items[bindings->count++] = (Binding){resource, slice, writable};
}

static void bind_if_used(Bindings *bindings, const Resources *resources, uint32_t resource,
                         bool writable) {
    if (resources->items[resource].bytes > 0)
        bind(bindings, resource, OWN_SLICE, writable);
}

static void bind_for_pulls(Bindings *bindings, const Resources *resources, const Pass *pass) {
    for (Pull pull = 0; pull < PULL_COUNT; pull++)
        if (pass->adds_pull[pull])
            bind(bindings, RESOURCE_PULLS + pull, OWN_SLICE, false);
    if (pass->adds_pull[PULL_NBODY] || pass->kind == PASS_PULL)
        bind_if_used(bindings, resources, RESOURCE_PULL_LOWS, pass->kind == PASS_PULL);
    if (pass->publishes_points || pass->kind >= PASS_INDEX) {
        bind(bindings, RESOURCE_POINTS, OWN_SLICE, pass->publishes_points);
        bind_if_used(bindings, resources, RESOURCE_POINT_LOWS, pass->publishes_points);
    }
    if (pass->kind < PASS_INDEX)
        return;
    bind_if_used(bindings, resources, RESOURCE_PAIRS, true);
    bind_if_used(bindings, resources, RESOURCE_BODIES + pass->pull, pass->kind == PASS_INDEX);
    bind_if_used(bindings, resources, RESOURCE_TREE + pass->pull, pass->kind == PASS_INDEX);
    if (pass->resumes)
        bind_if_used(bindings, resources, RESOURCE_SPARE_PAIRS, true);
    if (pass->kind == PASS_PULL)
        bind(bindings, RESOURCE_PULLS + pass->pull, OWN_SLICE, true);
}

static void bind_for_grid(Bindings *bindings, const Pass *pass) {
    bool builds = pass->kind == PASS_GRID;
    if (builds)
        bind(bindings, RESOURCE_PAIRS, OWN_SLICE, true);
    if (builds || pass->meets)
        bind(bindings, RESOURCE_SPARE_PAIRS, OWN_SLICE, builds);
    if (builds || pass->meets || pass->sorted)
        bind(bindings, RESOURCE_GRID, OWN_SLICE, builds);
    if (pass->makes_lists || pass->reads_lists)
        bind(bindings, RESOURCE_LISTS, OWN_SLICE, pass->makes_lists);
}

Bindings resources_bind(const Resources *resources, const Schedule *schedule, const Pass *pass) {
    Bindings bindings = {0};
    bind(&bindings, RESOURCE_STATE, OWN_SLICE, true);
    bind(&bindings, RESOURCE_CONSTANTS, OWN_SLICE, false);
    bind(&bindings, RESOURCE_STATUS, OWN_SLICE, true);
    if (pass->reads_attractors)
        bind(&bindings, RESOURCE_ATTRACTORS, OWN_SLICE, false);
    if (slots_overlap(slots_union(pass->loads, pass->stores), schedule->scratch.slots))
        bind(&bindings, RESOURCE_SCRATCH, OWN_SLICE, true);
    if (pass->publishes_copy != NO_COPY)
        bind(&bindings, RESOURCE_COPY_0 + pass->publishes_copy, OWN_SLICE, true);
    for (uint32_t i = 0; pass->reads_copy != NO_COPY && i < schedule->options.slice_count; i++)
        bind(&bindings, RESOURCE_COPY_0 + pass->reads_copy, (int)i, false);
    if (pass->reduces)
        bind(&bindings, RESOURCE_SUMS, OWN_SLICE, true);
    for (PropArray array = 0; array < PROP_ARRAY_COUNT && pass->reads_props; array++)
        bind(&bindings, RESOURCE_PROPS + array, OWN_SLICE, false);
    if (pass->notes_events || pass->kind == PASS_BIRTH) {
        bind_if_used(&bindings, resources, RESOURCE_EVENTS, pass->notes_events);
        bind_if_used(&bindings, resources, RESOURCE_EVENT_PAIRS, pass->notes_events);
    }
    bind_for_grid(&bindings, pass);
    bind_for_pulls(&bindings, resources, pass);
    for (uint32_t id = RESOURCE_SOURCES; pass->kind == PASS_BIRTH && id < RESOURCE_COUNT; id++)
        bind(&bindings, id, OWN_SLICE, false);
    return bindings;
}
