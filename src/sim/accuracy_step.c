/* A particle's step is too coarse if a frame of half steps leaves it with quite another velocity.
 * Two sound things do that too, and are ruled out in turn: a bounce that falls on the other side of
 * the frame's end, and chaos, which grows from steps that are each accurate. */
#include "program/extent.h"
#include "scene/births.h"
#include "sim/accuracy.h"

#include <math.h>
#include <string.h>

enum {
    MOST_PIECES = 32
};

/* As a share of a particle's speed: the error over a frame. Euler's v always lags by half a step,
 * which does no harm. Without inertia an error is not kept as speed, and only overshooting does. */
static const double FRAME_ERRORS[] = {[INTEGRATOR_LEAPFROG] = 0.05,
                                      [INTEGRATOR_EULER] = 0.12,
                                      [INTEGRATOR_RK4] = 0.02,
                                      [INTEGRATOR_DIRECT] = 0.25};
/* Of that error, in one piece of the frame. */
static const double PIECE_SHARE = 0.1;
/* Of the particles. */
static const double WRONG_SHARE = 0.005;

/* Would it act otherwise on half steps, however accurate they were? */
static bool counts_steps(const Dialect *kernel) {
    const AttributeMask moving =
        frame_mask_of(BUILTIN_P) | frame_mask_of(BUILTIN_V) | frame_mask_of(BUILTIN_MASS);
    bool counts = kernel->draws_random;
    for (size_t i = 0; i < kernel->uniform_count; i++) {
        const Uniform *uniform = kernel->uniforms[i].uniform;
        for (size_t j = 0; j < uniform->part_count; j++)
            counts |= uniform->parts[j].kind == VALUE_DT || uniform->parts[j].kind == VALUE_STEP;
    }
    return (kernel->writes & moving) || (kernel->writes_force && counts);
}

/* Gravity, drag and wind are solved exactly. */
static bool has_other_forces(const Program *program) {
    const Features *has = &program->features;
    return has->pushes || has->nbody || features_kernels_push(has);
}

bool accuracy_step_applies(const Program *program) {
    const Scene *scene = program->scene;
    const Timeline *time = &scene->time;
    AttributeMask per_step = 0, behind_forces = 0;
    for (size_t i = 0; i < scene->kernel_count; i++) {
        const Dialect *kernel = program->kernels[i];
        if (features_kernel_role(program, i) == KERNEL_BIRTH)
            continue;
        if (counts_steps(kernel))
            return false;
        per_step |= kernel->draws_random ? kernel->writes : 0;
        behind_forces |= kernel->writes_force ? kernel->reads : 0;
    }
    int64_t steps = ((int64_t)time->end - time->start + time->preroll) * time->substeps;
    return scene->integrator != INTEGRATOR_NONE && scene->integrator != INTEGRATOR_ADAPTIVE &&
           steps < INT32_MAX / 2 && !(per_step & behind_forces) &&
           (program->features.field || has_other_forces(program));
}

typedef struct Inquiry {
    Accuracy *accuracy;
    double most_error;
    ProbeSteps frame;
    uint32_t rows;
    bool wrong[SAMPLE_COUPLED_ROWS];
} Inquiry;

/* Without inertia v is the force at the step's start, so the distance covered says more. */
static Vector velocity_of(const Inquiry *inquiry, const Sample *start, const Sample *end,
                          int64_t steps, uint32_t row) {
    const Scene *scene = inquiry->accuracy->run->engine->program->scene;
    if (scene->integrator != INTEGRATOR_DIRECT)
        return sample_vector(end, SLOT_V, row);
    Vector mean =
        vector_between(sample_vector(start, SLOT_P, row), sample_vector(end, SLOT_P, row));
    for (int axis = 0; axis < 3; axis++)
        mean.x[axis] /= (double)steps * scene->time.dt;
    return mean;
}

/* Between `coarse` and the accuracy's `fine`, as a share of the speed. */
static double error_of(const Inquiry *inquiry, const Sample *start, const Sample *coarse,
                       int64_t steps, uint32_t row) {
    const Sample *fine = &inquiry->accuracy->fine;
    if (!sample_is_alive(coarse, row) || !sample_is_alive(fine, row))
        return 0;
    Vector a = velocity_of(inquiry, start, coarse, steps, row);
    Vector b = velocity_of(inquiry, start, fine, steps, row);
    double speed = fmax(fmax(vector_length(a), vector_length(b)), inquiry->accuracy->usual_speed);
    return speed > 0 ? vector_length(vector_between(a, b)) / speed : 0;
}

static uint32_t count_wrong(const Inquiry *inquiry) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < inquiry->rows; row++)
        count += inquiry->wrong[row];
    return count;
}

static void compare_frames(Inquiry *inquiry, const Sample *coarse) {
    const Sample *start = &inquiry->accuracy->suspect.before;
    for (uint32_t row = 0; row < inquiry->rows; row++)
        inquiry->wrong[row] &=
            error_of(inquiry, start, coarse, inquiry->frame.count, row) > inquiry->most_error;
}

static Status take_frame(Inquiry *inquiry, bool halved, bool other_surfaces, Sample *to,
                         Error *error) {
    ProbeSteps steps = {inquiry->frame.first, inquiry->frame.count, halved, other_surfaces};
    return accuracy_probe(inquiry->accuracy, &inquiry->accuracy->suspect.before, steps, to, error);
}

static Status acquit_contacts(Inquiry *inquiry, bool halved, Error *error) {
    Accuracy *accuracy = inquiry->accuracy;
    if (accuracy->run->engine->program->scene->collider_count == 0 || count_wrong(inquiry) == 0)
        return STATUS_OK;
    TRY(take_frame(inquiry, halved, true, &accuracy->spare, error));
    const Sample *usual = halved ? &accuracy->fine : &accuracy->coarse;
    for (uint32_t row = 0; row < inquiry->rows; row++) {
        Vector change = vector_between(sample_vector(usual, SLOT_V, row),
                                       sample_vector(&accuracy->spare, SLOT_V, row));
        inquiry->wrong[row] &= vector_length(change) == 0;
    }
    return STATUS_OK;
}

/* Both kinds of step start each piece of the frame from the same state. */
static Status acquit_chaos(Inquiry *inquiry, Error *error) {
    Accuracy *accuracy = inquiry->accuracy;
    if (count_wrong(inquiry) == 0)
        return STATUS_OK;
    bool confirmed[SAMPLE_COUPLED_ROWS] = {0};
    int64_t length = (int64_t)size_divide_up((uint64_t)inquiry->frame.count, MOST_PIECES);
    int64_t end = inquiry->frame.first + inquiry->frame.count;
    Sample *start = &accuracy->spare;
    sample_copy(start, &accuracy->suspect.before);
    for (int64_t first = inquiry->frame.first; first < end; first += length) {
        ProbeSteps piece = {first, end - first < length ? end - first : length};
        TRY(accuracy_probe(accuracy, start, piece, &accuracy->coarse, error));
        piece.halved = true;
        TRY(accuracy_probe(accuracy, start, piece, &accuracy->fine, error));
        for (uint32_t row = 0; row < inquiry->rows; row++)
            confirmed[row] |= error_of(inquiry, start, &accuracy->coarse, piece.count, row) >
                              PIECE_SHARE * inquiry->most_error;
        sample_copy(start, &accuracy->coarse);
    }
    for (uint32_t row = 0; row < inquiry->rows; row++)
        inquiry->wrong[row] &= confirmed[row];
    return STATUS_OK;
}

static double round_to_one_digit(double number) {
    double unit = pow(10, floor(log10(number)));
    return round(number / unit) * unit;
}

/* Enough for the swing through an attractor that is softened so. */
static double substeps_for(const Scene *scene, double softening, double size) {
    double hardest = 0, total = 0, mass = INFINITY;
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        double pull = extent_of_pull(scene, &scene->attractor_groups[i]);
        hardest = fmax(hardest, pull);
        total += pull * scene->attractor_groups[i].count;
    }
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        mass = fmin(mass, extent_of_column(scene, source->points, "mass", &source->mass).least);
    }
    double pull = hardest + (total - hardest) * fmin(4 * softening / size, 1);
    double falloff = fmax(extent_of_number(scene, &scene->field.falloff).most, 0);
    double stiffness = pull / (scene->field.scale_by_mass ? 1 : mass) / pow(softening, falloff + 1);
    double rate = scene->integrator == INTEGRATOR_DIRECT ? 2 * stiffness : 6 * sqrt(stiffness);
    double enough = exp2(ceil(log2(rate / scene->time.fps)));
    bool softer = softening > extent_of_number(scene, &scene->field.softening).least;
    return fmax(enough, (softer ? 1.0 : 4.0) * scene->time.substeps);
}

static void warn(const Accuracy *accuracy) {
    static const char CAUSE[] = "the step is too coarse for the forces, so some particles are "
                                "flung about or gain energy that they should not have";
    static const char DT[] = "(a time.dt must shrink in proportion)";
    const Program *program = accuracy->run->engine->program;
    const Scene *scene = program->scene;
    if (program->features.nbody) {
        report(accuracy->reporter, REPORT_WARNING,
               "%s: %s; raise time.substeps %s, or the softening of nbody%s", scene->path, CAUSE,
               DT, program->features.field ? " and of the field" : "");
        return;
    }
    if (!program->features.field) {
        report(accuracy->reporter, REPORT_WARNING,
               "%s: %s; raise time.substeps %s, and if a force grows without bound near a point, "
               "give it softening too: add a small length squared to r^2",
               scene->path, CAUSE, DT);
        return;
    }
    double size = fmax(extent_of_scene(scene), 1e-3);
    double softening =
        fmax(extent_of_number(scene, &scene->field.softening).least, round_to_one_digit(size / 40));
    report(accuracy->reporter, REPORT_WARNING,
           "%s: %s; a close pass by an attractor needs both softening and short steps: set "
           "field.softening to %g and time.substeps to %.0f, or to more for less softening%s %s",
           scene->path, CAUSE, softening, substeps_for(scene, softening, size),
           has_other_forces(program) ? " or for another force that is the cause" : "", DT);
}

Status accuracy_examine_step(Accuracy *accuracy, bool *warned, Error *error) {
    const Scene *scene = accuracy->run->engine->program->scene;
    const Timeline *time = &scene->time;
    Inquiry inquiry = {accuracy,
                       FRAME_ERRORS[scene->integrator],
                       {births_step_at_frame(time, accuracy->suspect.frame - 1), time->substeps},
                       sample_count(&accuracy->suspect.before)};
    memset(inquiry.wrong, true, sizeof inquiry.wrong);
    TRY(take_frame(&inquiry, true, false, &accuracy->fine, error));
    compare_frames(&inquiry, &accuracy->suspect.after);
    if (count_wrong(&inquiry) == 0)
        return STATUS_OK;
    /* A kernel sees other rows and no births in the probe, so only like may be held against like.
     */
    TRY(take_frame(&inquiry, false, false, &accuracy->coarse, error));
    compare_frames(&inquiry, &accuracy->coarse);
    TRY(acquit_contacts(&inquiry, false, error));
    TRY(acquit_contacts(&inquiry, true, error));
    TRY(acquit_chaos(&inquiry, error));
    accuracy->wrong_share += (double)count_wrong(&inquiry) / inquiry.rows;
    *warned = accuracy->wrong_share >= WRONG_SHARE;
    if (*warned)
        warn(accuracy);
    return STATUS_OK;
}
