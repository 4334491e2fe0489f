/* A force that is evaluated with the step's first v, and turns it by a small angle, lengthens it by
 * half that angle squared. That is little in any one frame, but it adds up and never cancels.
 *
 * One step is probed with v nudged along each axis, which gives the matrix of how the new v depends
 * on the old. Its antisymmetric part is the angle, and its trace is the damping, which limits how
 * many steps' gains add up. */
#include "scene/births.h"
#include "sim/accuracy.h"

#include <math.h>

static const double NUDGE = 0.05;       /* of the speed */
static const double MOST_GAIN = 0.05;   /* of the speed, in the whole run */
static const double WRONG_SHARE = 0.25; /* of the particles */
static const double BOUNCE = 0.2;       /* more damping than this in one step is a collider's */

typedef struct Jacobian {
    Vector columns[3];
} Jacobian;

/* The first whose force depends on a v that is out of date, or -1. */
static int find_kernel(const Program *program) {
    for (size_t i = 0; i < program->scene->kernel_count; i++) {
        const Dialect *kernel = program->kernels[i];
        if (kernel->writes_force && (kernel->reads & frame_mask_of(BUILTIN_V)) &&
            (program->scene->integrator != INTEGRATOR_RK4 || kernel->writes != 0))
            return (int)i;
    }
    return -1;
}

bool accuracy_gain_applies(const Program *program) {
    Integrator integrator = program->scene->integrator;
    return integrator != INTEGRATOR_NONE && integrator != INTEGRATOR_DIRECT &&
           integrator != INTEGRATOR_ADAPTIVE &&
           !slots_have(program->features.kernel_writes, SLOT_V) && find_kernel(program) >= 0;
}

static double nudge_of(const Passage *passage, uint32_t row) {
    return NUDGE * fmax(vector_length(sample_vector(&passage->before, SLOT_V, row)),
                        vector_length(sample_vector(&passage->after, SLOT_V, row)));
}

static Status measure(Accuracy *accuracy, Jacobian *jacobians, Error *error) {
    const Scene *scene = accuracy->run->engine->program->scene;
    const Passage *suspect = &accuracy->suspect;
    ProbeSteps step = {births_step_at_frame(&scene->time, suspect->frame - 1), 1};
    /* Leapfrog drifts first, and should still evaluate the force in the same place. */
    double drift = scene->integrator == INTEGRATOR_LEAPFROG ? scene->time.dt / 2 : 0;
    Sample *plain = &accuracy->coarse, *nudged = &accuracy->fine;
    TRY(accuracy_probe(accuracy, &suspect->before, step, plain, error));
    for (int axis = 0; axis < 3; axis++) {
        sample_copy(nudged, &suspect->before);
        for (uint32_t row = 0; row < sample_count(nudged); row++) {
            sample_nudge(nudged, SLOT_V, row, axis, nudge_of(suspect, row));
            sample_nudge(nudged, SLOT_P, row, axis, -drift * nudge_of(suspect, row));
        }
        TRY(accuracy_probe(accuracy, nudged, step, nudged, error));
        for (uint32_t row = 0; row < sample_count(nudged); row++) {
            Vector change = vector_between(sample_vector(plain, SLOT_V, row),
                                           sample_vector(nudged, SLOT_V, row));
            for (int i = 0; i < 3 && nudge_of(suspect, row) > 0; i++)
                jacobians[row].columns[axis].x[i] = change.x[i] / nudge_of(suspect, row);
        }
    }
    return STATUS_OK;
}

/* The share by which the speed grows in so many steps. */
static double gain_of(const Jacobian *jacobian, double steps, bool rk4) {
    const double *x = jacobian->columns[0].x, *y = jacobian->columns[1].x,
                 *z = jacobian->columns[2].x;
    Vector turn = {{(y[2] - z[1]) / 2, (z[0] - x[2]) / 2, (x[1] - y[0]) / 2}};
    double gain = vector_dot(turn, turn) / 2, damping = 1 - (x[0] + y[1] + z[2]) / 3;
    /* What rk4 turns by itself keeps its length: the cosine in the trace makes up for the gain. */
    if (damping > BOUNCE || (rk4 && damping > gain / 3))
        return 0;
    return gain * (damping * steps > 1 ? 1 / damping : steps);
}

static uint32_t count_wrong(const Accuracy *accuracy, const Jacobian *jacobians) {
    const Scene *scene = accuracy->run->engine->program->scene;
    const Timeline *time = &scene->time;
    const Sample *sample = &accuracy->suspect.before;
    double run_steps = ((double)time->end - time->start + time->preroll) * time->substeps;
    uint32_t count = 0;
    for (uint32_t row = 0; row < sample_count(sample); row++) {
        double steps = sample_column(sample, SLOT_LIFE)
                           ? fmin(run_steps, sample_number(sample, SLOT_LIFE, row) / time->dt)
                           : run_steps;
        count += gain_of(&jacobians[row], steps, scene->integrator == INTEGRATOR_RK4) > MOST_GAIN;
    }
    return count;
}

static void warn(const Accuracy *accuracy) {
    const Program *program = accuracy->run->engine->program;
    int kernel = find_kernel(program);
    bool held = program->kernels[kernel]->writes != 0;
    report(accuracy->reporter, REPORT_WARNING,
           "%s: the kernel's force reads v, and is only first order %s%s, so particles gain speed "
           "at every step as it turns them; %sset \"integrator\" to \"rk4\"",
           program->scene->kernels[kernel].place,
           held ? "because it writes attributes too" : "under ",
           held ? "" : INTEGRATOR_NAMES[program->scene->integrator],
           held ? "write the force in a kernel of its own, and " : "");
}

Status accuracy_examine_gain(Accuracy *accuracy, bool *warned, Error *error) {
    uint32_t rows = sample_count(&accuracy->suspect.before);
    Jacobian *jacobians = memory_allocate(rows, sizeof(Jacobian));
    if (!jacobians)
        return error_memory(error);
    Status status = measure(accuracy, jacobians, error);
    *warned = status == STATUS_OK && count_wrong(accuracy, jacobians) >= WRONG_SHARE * rows;
    memory_free(jacobians);
    if (*warned)
        warn(accuracy);
    return status;
}
