/* The stepper's submissions, by a simulated clock. A real Sim runs each scene, but the linker puts
 * a model of a device in place of its dispatches, so nothing depends on this machine's load. */
#include "scenes.h"

#include "sim/engine.h"
#include "sim/sim.h"

#include <math.h>

typedef struct Model {
    GpuKind kind;
    uint32_t processors;
    uint32_t groups_each; /* that a processor runs at once, in the time of one */
} Model;

static const Model MODELS[] = {
    {GPU_CPU, 2, 1}, {GPU_CPU, 16, 1}, {GPU_INTEGRATED, 1, 24}, {GPU_DISCRETE, 132, 16}};

typedef struct Device {
    Model model;
    double group_seconds; /* for a step of a full group */
    uint32_t group_rows;
    double recorded, busy, longest;
    unsigned submissions;
} Device;

static Device device;

/* A CPU takes a group's rows one after another, and a GPU side by side. */
static double dispatch_seconds(uint32_t rows, uint32_t steps) {
    double groups = (double)rows / device.group_rows;
    double rounds = ceil(groups / (device.model.processors * device.model.groups_each));
    return (device.model.kind == GPU_CPU && groups < 1 ? groups : rounds) * steps *
           device.group_seconds;
}

/* NOLINTBEGIN(*-reserved-identifier): the linker's names. */
__typeof__(gpu_info) __real_gpu_info, __wrap_gpu_info;
__typeof__(gpu_finish) __real_gpu_finish, __wrap_gpu_finish;
__typeof__(gpu_dispatch) __wrap_gpu_dispatch;
__typeof__(gpu_busy_seconds) __wrap_gpu_busy_seconds;
__typeof__(engine_compile) __wrap_engine_compile;

const GpuInfo *__wrap_gpu_info(const Gpu *gpu) {
    static GpuInfo info;
    info = *__real_gpu_info(gpu);
    info.kind = device.model.kind;
    info.limits.processors = device.model.processors;
    info.limits.loop_iterations = 0;
    return &info;
}

Status __wrap_engine_compile(Engine *engine, const Pass *pass, PassShader *shader, Error *error) {
    (void)pass, (void)shader, (void)error;
    const ShaderOptions *options = &engine->plan.schedule.options;
    device.group_rows = options->group_size * options->particles;
    return STATUS_OK;
}

/* Births take no steps, and so no time. */
void __wrap_gpu_dispatch(Gpu *gpu, const GpuDispatch *dispatch) {
    (void)gpu;
    const struct LsPush *push = dispatch->push;
    device.recorded += dispatch_seconds(push->end_row - push->first_row, push->step_count);
}

Status __wrap_gpu_finish(Gpu *gpu, Error *error) {
    device.submissions += device.recorded > 0;
    device.longest = fmax(device.longest, device.recorded);
    device.busy += device.recorded;
    device.recorded = 0;
    return __real_gpu_finish(gpu, error);
}

double __wrap_gpu_busy_seconds(const Gpu *gpu) {
    (void)gpu;
    return device.busy;
}
/* NOLINTEND(*-reserved-identifier) */

enum {
    FRAMES = 8
};

static Gpu *gpu;

static int set_up(void **state) {
    int failed = enter_scratch(state);
    save("shot/k.glsl", "void main() { force[TDIndex()] = -TDIn_P(); }");
    return failed || gpu_open(&(GpuOptions){0}, &gpu, &(Error){0}) != STATUS_OK;
}

static int tear_down(void **state) {
    gpu_close(gpu);
    return leave_scratch(state);
}

static void simulate(const Program *program, Error *error) {
    Sim *sim;
    assert_ok(sim_create(&(SimOptions){.gpu = gpu, .program = program}, &sim, error));
    for (int frame = 0; frame < FRAMES; frame++)
        assert_ok(sim_advance(sim, error));
    sim_destroy(sim);
}

/* How many groups a GPU runs at once shows only when some have had to wait for a second round. */
static double limit_seconds(void) {
    return fmax(0.25, device.model.kind == GPU_CPU ? 0 : 2 * device.group_seconds);
}

/* On each model, with kernels from quick to so slow that a group only just keeps to the limit. */
static void check_submissions(const char *sources, int substeps, Error *error) {
    static const double GROUP_SECONDS[] = {1e-5, 1e-3, 0.02, 0.07, 0.14, 0.24};
    char *members = text_format("'time': {'frames': %d, 'substeps': %d}, 'math': 'fast', "
                                "'kernels': [{'kernel': 'k.glsl'}], 'particles': [%s]",
                                FRAMES + 1, substeps, sources);
    Program *program;
    assert_ok(program_create(scene_of(members), NULL, &program, error));
    memory_free(members);
    for (size_t model = 0; model < COUNT_OF(MODELS); model++) {
        for (size_t kernel = 0; kernel < COUNT_OF(GROUP_SECONDS); kernel++) {
            device = (Device){MODELS[model], GROUP_SECONDS[kernel]};
            simulate(program, error);
            bool too_many = device.submissions > 3 * FRAMES + device.busy / 0.03;
            if (device.busy == 0 || device.longest > limit_seconds() || too_many)
                fail_test("model %zu, %g s a group: %u submissions in %g s, the longest of %g s",
                          model, device.group_seconds, device.submissions, device.busy,
                          device.longest);
        }
    }
    program_destroy(program);
}

TEST(many_particles_are_cut_up) {
    check_submissions("{'count': 50000}", 1, error);
}

TEST(many_steps_are_cut_up) {
    check_submissions("{'count': 3}", 40, error);
    check_submissions("{'count': 9000}", 10, error);
}

TEST(an_emitter_keeps_the_pace_as_it_grows) {
    check_submissions("{'rate': 60000}", 4, error);
}

TEST(a_few_particles_do_not_set_the_pace_for_a_burst) {
    check_submissions("{'count': 1}, {'count': 50000, 'at': '6.5f'}", 1, error);
    check_submissions("{'count': 1}, {'count': 9000, 'at': '6.5f'}", 10, error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_particles_are_cut_up),
        cmocka_unit_test(many_steps_are_cut_up),
        cmocka_unit_test(an_emitter_keeps_the_pace_as_it_grows),
        cmocka_unit_test(a_few_particles_do_not_set_the_pace_for_a_burst),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
