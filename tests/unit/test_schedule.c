/* Stages, schedules, resources and plans. None of them needs a device. */
#include "scenes.h"

#include "shaders/shared.h"
#include "sim/plan.h"

#define ONE_SOURCE "'particles': [{'count': 1000, 'mass': 2}]"
#define MAIN(body) "void main() { uint id = TDIndex(); " body " }"

static const GpuInfo GPU = {
    .name = "a GPU",
    .kind = GPU_DISCRETE,
    .limits = {1ULL << 35, 1U << 31, 65536, 49152, 64, 65535, 1024, 100, 32}};

static const ShaderOptions PLAIN = {.group_size = 64,
                                    .particles = 1,
                                    .unroll = 8,
                                    .attractor_store = LS_STORE_STORAGE,
                                    .table_steps = 4,
                                    .slice_count = 1};

static Program *program;
static Schedule schedule;
static Plan plan;

static int set_up(void **state) {
    int failed = enter_scratch(state);
    save("shot/own.glsl", MAIN("force[id] = -TDIn_P();"));
    save("shot/next.glsl", MAIN("force[id] = TDIn_P(0, id + 1u) * TDIn_mass(0, id + 1u) + v[id];"));
    save("shot/link.glsl", MAIN("P[id] = TDIn_P(0, uint(TDIn_P().x));"));
    save("shot/both.glsl",
         MAIN("age[id] = 1.0; force[id] = TDIn_PartForce(0, 0); lodestone_kill();"));
    save("shot/near.glsl", MAIN("lodestone_for_neighbors(j) force[id] += TDIn_v(0, j) * "
                                "TDIn_mass(0, j) * TDIn_age(0, j);"));
    save("shot/list.glsl", MAIN("mass[id] = TDIn_mass(0, TDIn_Nebr(0, id, 0));"));
    return failed;
}

static int tear_down(void **state) {
    program_destroy(program);
    return leave_scratch(state);
}

static void make(const char *members, ShaderOptions options) {
    Error *error = &(Error){0};
    program_destroy(program);
    assert_ok(program_create(scene_of(members), NULL, &program, error));
    schedule_make(program, &options, &schedule);
}

/* The stages' names, with a bar between passes. */
static void assert_passes(const char *expected) {
    Text text = {0};
    for (const Pass *pass = schedule.passes; pass < schedule.passes + schedule.pass_count; pass++)
        for (uint32_t i = pass->first_stage; i < pass->end_stage; i++)
            text_printf(&text, "%s%s",
                        i == 0                   ? ""
                        : i == pass->first_stage ? " | "
                                                 : ", ",
                        text_skip_prefix(program->stages.items[i].name, "shot/"));
    assert_string_equal(text_string(&text), expected);
    text_free(&text);
}

static void assert_slots(SlotSet actual, SlotSet expected) {
    assert_memory_equal(&actual, &expected, sizeof actual);
}

TEST(independent_particles_take_many_steps_in_one_pass) {
    make(ONE_SOURCE ", 'forces': [{'type': 'drag'}, {'type': 'vortex'}, {'type': 'gravity'}],"
                    "'kernels': [{'kernel': 'own.glsl'}]",
         PLAIN);
    assert_passes(
        "begin, note start, drift, clear force, gravity, vortex, own.glsl, kick, drift, drag");
    assert_int_equal(schedule.most_steps, INT32_MAX);
    assert_int_equal(schedule.scratch.words + schedule.published.words, 0);
    assert_int_equal(program->stages.moments, 1 << LS_MIDDLE);
    assert_slots(schedule.passes[0].loads, SLOTS(SLOT_P, SLOT_V, SLOT_MASS));
    assert_slots(schedule.passes[0].stores, SLOTS(SLOT_P, SLOT_V));
    assert_ok(program_check_shardable(program, 0, NULL, error));
}

TEST(a_kernel_that_reads_others_begins_a_pass_and_gets_only_what_it_reads) {
    make(ONE_SOURCE ", 'kernels': [{'kernel': 'next.glsl'}, {'kernel': 'own.glsl'}]", PLAIN);
    assert_passes("begin, note start, drift, clear force | next.glsl, own.glsl, kick, drift");
    assert_slots(schedule.published.slots, SLOTS(SLOT_P, SLOT_MASS));
    assert_slots(schedule.scratch.slots, SLOTS(SLOT_FORCE));
    assert_int_equal(schedule.most_steps, 1);
    assert_fails(program_check_shardable(program, 0, NULL, error), STATUS_INVALID,
                 "reads other particles");
    assert_int_equal(plan_row_bytes(program, 1), 1000 * (28 + 12 + 16));
}

TEST(one_grid_and_one_list_serve_until_the_particles_move) {
    make(ONE_SOURCE ", 'neighbors': {'radius': 1}, 'kernels': [{'kernel': 'near.glsl'},"
                    "{'kernel': 'near.glsl'}, {'kernel': 'list.glsl'}, {'kernel': 'list.glsl'}]",
         PLAIN);
    assert_passes("begin, note start, drift | sort into cells | clear force, near.glsl, near.glsl, "
                  "kick, drift | sort into cells | list neighbors | list.glsl | list.glsl, age");
}

TEST(an_unknown_row_is_tried_in_one_pass_until_a_run_finds_it_foreign) {
    ShaderOptions options = PLAIN;
    make(ONE_SOURCE ", 'integrator': 'none', 'kernels': [{'kernel': 'link.glsl'}]", options);
    assert_false(schedule.coupled);
    assert_ok(program_check_shardable(program, 0, NULL, error));
    options.fallbacks = FALLBACK_COUPLED;
    schedule_make(program, &options, &schedule);
    assert_passes("begin, note start, clear force | link.glsl, measure motion");
    assert_fails(program_check_shardable(program, FALLBACK_COUPLED, NULL, error), STATUS_INVALID,
                 "reads other");
}

TEST(long_ranges_of_attractors_run_in_pieces) {
    ShaderOptions options = PLAIN;
    options.loop_budget = 1000;
    make(ONE_SOURCE
         ", 'integrator': 'euler', 'attractors': [{'count': 100, 'shape': {'type': 'box'}},"
         "{'count': 9000, 'shape': {'type': 'box'}, 'kill_radius': 1}]",
         options);
    assert_passes(
        "begin, note start, clear force | field | scale field, kick, drift | kill radii | age");
    const Pass *kills = &schedule.passes[3];
    assert_true(kills->first_attractor == 100 && kills->end_attractor == 9100);
    assert_true(kills->piece_attractors / options.unroll < options.loop_budget);
    assert_int_equal(pass_pieces(kills), 3);
    assert_slots(kills->stores, SLOTS(SLOT_DOOMED));
}

TEST(every_animated_key_of_a_force_makes_the_constants_vary) {
    static const char *const FORCES[] = {"'vortex', 'pull': {'keys': [[0, 0], [1, 1]]}",
                                         "'wind', 'velocity': {'keys': [[0, [0, 0, 0]]]}",
                                         "'turbulence', 'evolution': 1", "'turbulence'"};
    for (size_t i = 0; i < COUNT_OF(FORCES); i++) {
        char members[200];
        snprintf(members, sizeof members, "'forces': [{'type': %s}]", FORCES[i]);
        make(members, PLAIN);
        assert_int_equal(program->constants.varies, i + 1 < COUNT_OF(FORCES));
    }
}

TEST(a_few_coupled_particles_share_one_group) {
    make("'time': {'frames': 2, 'substeps': 500}, 'particles': [{'count': 40}], 'kernels': "
         "[{'kernel': 'next.glsl'}]",
         PLAIN);
    assert_ok(plan_make(program, &GPU, 1, 0, &plan, error));
    assert_true(plan.schedule.options.one_group && plan.schedule.options.group_size == 64);
    assert_true(plan.schedule.pass_count == 1 && plan.dispatch_steps >= 500);
}

static uint32_t draw(uint32_t *seed, uint32_t choices) {
    *seed = ls_mix(*seed + 1);
    return *seed % choices;
}

static void make_random(uint32_t *seed) {
    static const char *const KERNELS[] = {"own", "next", "link", "both", "near", "list"};
    Text text = {0};
    Integrator integrator = (Integrator)draw(seed, 5);
    text_printf(&text, "'integrator': '%s', 'neighbors': {'radius': 1}, ",
                INTEGRATOR_NAMES[integrator]);
    text_append(&text,
                integrator < INTEGRATOR_DIRECT && draw(seed, 3) == 0 ? "'contacts': true, " : "");
    text_append(&text, draw(seed, 3) == 0 ? "'forces': [{'type': 'flock'}], " : "");
    text_printf(&text, "'particles': [{'rate': 9, 'release': %u}], ", draw(seed, 2));
    text_printf(&text,
                "'attractors': [{'count': 50, 'shape': {'type': 'box'}, 'kill_radius': %u}], ",
                draw(seed, 2));
    text_printf(&text, "%s'kernels': [", draw(seed, 2) ? "'colliders': [{'type': 'plane'}], " : "");
    for (uint32_t i = draw(seed, 5); i > 0; i--)
        text_printf(&text, "{'kernel': '%s.glsl'},", KERNELS[draw(seed, COUNT_OF(KERNELS))]);
    text_append(&text, "]");
    ShaderOptions options = PLAIN;
    options.cuts = (Cuts)draw(seed, 3);
    options.fallbacks = draw(seed, 1 << FALLBACK_COUNT);
    options.piece_attractors = 20 * draw(seed, 2);
    options.sorts_rows = draw(seed, 2);
    options.loop_budget = 50000 * draw(seed, 2);
    make(text_string(&text), options);
    text_free(&text);
}

/* Follows one slot through a step, as the number of the stage that last wrote it. */
static void assert_slot_arrives(Slot slot) {
    bool in_state = slots_have(program->layout.state.slots, slot);
    if (slot < SLOT_SCRATCH && !in_state)
        return;
    int truth = -1, memory = in_state ? -1 : -2, copies[2] = {-2, -2}, in_grid = -2;
    for (const Pass *pass = schedule.passes; pass < schedule.passes + schedule.pass_count; pass++) {
        int held = slots_have(pass->loads, slot) ? memory : in_state ? -2 : -1;
        for (uint32_t i = pass->first_stage; i < pass->end_stage; i++) {
            const Stage *stage = &program->stages.items[i];
            if (slots_have(stage->reads, slot))
                assert_int_equal(held, truth);
            if (slots_have(stage->reads_of_others, slot) &&
                schedule_publishes_for(&schedule, stage))
                assert_int_equal(copies[pass->reads_copy], truth);
            in_grid = stage->form == STAGE_GRID ? truth : in_grid;
            if (slot == SLOT_P && (stage->meets || stage->reads_lists))
                assert_int_equal(in_grid, truth);
            if (slots_have(stage->writes, slot))
                held = truth = (int)i;
        }
        if (pass->publishes_copy != NO_COPY && slots_have(schedule.published.slots, slot)) {
            assert_int_equal(held, truth);
            copies[pass->publishes_copy] = held;
        }
        if (slots_have(pass->stores, slot)) {
            assert_true(in_state || slots_have(schedule.scratch.slots, slot));
            memory = held;
        }
    }
    if (in_state)
        assert_int_equal(memory, truth);
}

static void assert_pass_is_served(const Resources *resources, const Pass *pass) {
    assert_true(pass->kind == PASS_STEP || pass->publishes_copy == NO_COPY);
    Bindings bindings = resources_bind(resources, &schedule, pass);
    for (uint32_t i = 0; i < bindings.count; i++)
        assert_true(resources->items[bindings.items[i].resource].bytes > 0);
    for (uint32_t i = pass->first_stage; i < pass->end_stage; i++) {
        if (!schedule_publishes_for(&schedule, &program->stages.items[i]))
            continue;
        assert_int_not_equal(pass->reads_copy, NO_COPY);
        assert_int_not_equal(pass->reads_copy, pass->publishes_copy);
    }
}

TEST(however_a_step_is_cut_every_stage_reads_the_latest_value) {
    for (uint32_t trial = 0, seed = 1; trial < 300; trial++) {
        make_random(&seed);
        Resources resources = resources_list(program, &schedule);
        uint32_t next = 0;
        for (const Pass *pass = schedule.passes; pass < schedule.passes + schedule.pass_count;
             pass++) {
            assert_true(pass->first_stage == next && pass->end_stage > next);
            next = pass->end_stage;
            assert_pass_is_served(&resources, pass);
        }
        assert_int_equal(next, program->stages.routines[ROUTINE_STEP].end);
        for (Slot slot = 0; slot < SLOT_COUNT; slot++)
            assert_slot_arrives(slot);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_particles_take_many_steps_in_one_pass),
        cmocka_unit_test(a_kernel_that_reads_others_begins_a_pass_and_gets_only_what_it_reads),
        cmocka_unit_test(one_grid_and_one_list_serve_until_the_particles_move),
        cmocka_unit_test(an_unknown_row_is_tried_in_one_pass_until_a_run_finds_it_foreign),
        cmocka_unit_test(long_ranges_of_attractors_run_in_pieces),
        cmocka_unit_test(every_animated_key_of_a_force_makes_the_constants_vary),
        cmocka_unit_test(a_few_coupled_particles_share_one_group),
        cmocka_unit_test(however_a_step_is_cut_every_stage_reads_the_latest_value),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
