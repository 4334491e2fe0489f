#include "sim/symptoms.h"

#include "program/advice.h"
#include "program/extent.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    FEW_ROWS = 63, /* of a sample: enough for a median, or a share */
};

/* A particle is stuck if rounding takes this share of its motion, and a frame if so many are. */
static const double STUCK_MOTION = 0.1, STUCK_SHARE = 0.05;
/* A jump is this many times as fast as anything else. */
static const double JUMP = 8;
/* The cube of a greater length is no float. */
static const double LARGE = 7e12;

static uint32_t stride_of(const Sample *sample) {
    return (uint32_t)size_divide_up(sample_count(sample), FEW_ROWS);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_speed(const Sample *sample, Slot slot) {
    double speeds[FEW_ROWS];
    size_t count = 0;
    for (uint32_t row = 0; row < sample_count(sample); row += stride_of(sample))
        if (sample_is_alive(sample, row))
            speeds[count++] = vector_length(sample_vector(sample, slot, row));
    qsort(speeds, count, sizeof *speeds, compare_numbers);
    return count > 0 ? speeds[(count - 1) / 2] : 0;
}

/* The speed that is lost when each drift is rounded to the floats about P. */
static double speed_lost(const Scene *scene, Vector position, Vector velocity, double seconds) {
    double drift = scene->time.dt / (scene->integrator == INTEGRATOR_LEAPFROG ? 2 : 1);
    Vector lost = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        if (fabs(position.x[axis]) < FLT_MIN)
            continue;
        double spacing = ldexp(FLT_EPSILON, ilogb(position.x[axis]));
        double speed = remainder(velocity.x[axis] * drift, spacing) / drift;
        /* A float or two in the whole run is no more than rounding always takes. */
        lost.x[axis] = fabs(speed) * seconds > 2 * spacing ? speed : 0;
    }
    return vector_length(lost);
}

/* Particles that have all but come to rest are stuck too, and nobody minds. So unless nothing can
 * slow them, the loss must count beside the run's speeds, and beside the distance to a neighbour.
 */
static bool is_stuck(const Symptoms *symptoms, const Sample *sample, uint32_t row) {
    const Program *program = symptoms->engine->program;
    const Scene *scene = program->scene;
    const Timeline *time = &scene->time;
    double seconds = ((double)time->end - time->start + time->preroll) / time->fps;
    Vector position = sample_vector(sample, SLOT_P, row);
    Vector velocity = sample_vector(sample, SLOT_V, row);
    double lost = speed_lost(scene, position, velocity, seconds);
    if (scene_keeps_pairs(scene) || !sample_is_alive(sample, row) ||
        lost <= STUCK_MOTION * vector_length(velocity))
        return false;
    if (!program->features.field && scene->force_count == 0 && scene->collider_count == 0 &&
        !features_kernels_push(&program->features) &&
        !slots_have(program->features.kernel_writes, SLOT_V))
        return true;
    Vector neighbour = sample_vector(sample, SLOT_P, (row + 1) % sample_count(sample));
    return lost > 0.02 * symptoms->usual_speed &&
           lost * seconds > 1e-3 * vector_length(vector_between(position, neighbour));
}

static void look_at_motion(Symptoms *symptoms, const Passage *passage) {
    const Sample *after = &passage->after;
    symptoms->usual_speed = fmax(symptoms->usual_speed, median_speed(after, SLOT_V));
    uint32_t rows = 0, stuck = 0;
    for (uint32_t row = 0; row < sample_count(after); row += stride_of(after), rows++) {
        Vector change = vector_between(sample_vector(&passage->before, SLOT_V, row),
                                       sample_vector(after, SLOT_V, row));
        symptoms->accelerated |= vector_dot(change, change) != 0;
        stuck += is_stuck(symptoms, after, row);
    }
    symptoms->frames++;
    symptoms->stuck_frames += stuck >= STUCK_SHARE * rows;
}

/* A particle that wraps or respawns goes against its own motion, far faster than it or others go.
 */
static bool has_jump(const Symptoms *symptoms, const Passage *passage) {
    for (uint32_t row = 0; row < sample_count(&passage->after); row++) {
        Vector before = sample_vector(&passage->before, SLOT_MOTION, row);
        Vector after = sample_vector(&passage->after, SLOT_MOTION, row);
        if (vector_dot(before, after) < 0 && sample_is_alive(&passage->after, row) &&
            vector_length(after) > JUMP * fmax(vector_length(before), symptoms->usual_speed))
            return true;
    }
    return false;
}

/* Of the first kernel that writes the attribute, as one must. */
static const char *place_of_writer(const Program *program, Builtin attribute) {
    size_t kernel = 0;
    while (!(program->kernels[kernel]->writes & frame_mask_of(attribute)))
        kernel++;
    return program->scene->kernels[kernel].place;
}

static void look_for_jumps(Symptoms *symptoms, const Passage *passage) {
    const Program *program = symptoms->engine->program;
    const Scene *scene = program->scene;
    symptoms->usual_speed =
        fmax(symptoms->usual_speed, median_speed(&passage->before, SLOT_MOTION));
    if (symptoms->told_of_jumps || symptoms->usual_speed == 0 ||
        !frame_list_contains(&scene->output.frames, passage->frame) || !has_jump(symptoms, passage))
        return;
    symptoms->told_of_jumps = true;
    report(symptoms->reporter, REPORT_WARNING,
           "%s: the kernel makes particles jump, as when it wraps them around a box; v is derived "
           "from the change in P, so it spikes there and motion blur will streak; have the kernel "
           "write v too, with \"integrator\": \"none\"",
           place_of_writer(program, BUILTIN_P));
}

/* Alpha and mass are 1 unless something sets them. */
static void look_for_unwritten(Symptoms *symptoms, const Sample *sample, Builtin attribute) {
    const Program *program = symptoms->engine->program;
    Slot slot = (Slot)attribute;
    if (program->scene->output.attribute_count > 0 ||
        !slots_have(program->features.kernel_writes, slot) ||
        slots_have(symptoms->told_of_unwritten, slot))
        return;
    bool set = false;
    for (uint32_t row = 0; row < sample_count(sample); row++)
        set |= fabs(sample_number(sample, slot, row) - 1) > 1e-4;
    if (!set)
        return;
    slots_add(&symptoms->told_of_unwritten, slot, true);
    const FrameInfo *output = program_output(program);
    const char *name = BUILTIN_ATTRIBUTES[attribute].name;
    report(symptoms->reporter, REPORT_WARNING,
           "%s: the kernel sets %s, which is not written to the frames unless asked for; set "
           "output.attributes to [\"P\", \"v\", \"id\", %s%s\"%s\"]",
           place_of_writer(program, attribute), name,
           frame_find(output, "Cd") >= 0 ? "\"Cd\", " : "",
           frame_find(output, "pscale") >= 0 ? "\"pscale\", " : "", name);
}

void symptoms_look(Symptoms *symptoms, const Passage *passage) {
    const Program *program = symptoms->engine->program;
    bool moves = program->scene->integrator != INTEGRATOR_NONE ||
                 slots_have(program->features.kernel_writes, SLOT_P);
    if (sample_column(&passage->after, SLOT_MOTION))
        look_for_jumps(symptoms, passage);
    if (moves && sample_column(&passage->after, SLOT_V))
        look_at_motion(symptoms, passage);
    look_for_unwritten(symptoms, &passage->after, BUILTIN_ALPHA);
    look_for_unwritten(symptoms, &passage->after, BUILTIN_MASS);
}

/* A kernel may also compare the others' ages with their lives. */
static bool minds_the_dead(const Dialect *kernel) {
    const AttributeMask clock = frame_mask_of(BUILTIN_AGE) | frame_mask_of(BUILTIN_LIFE);
    bool finds_rows = kernel->meets_neighbors || kernel->lists_neighbors; /* of the living */
    return kernel->asks_alive || finds_rows || (kernel->reads_of_others & clock) == clock;
}

void symptoms_note_deaths(Symptoms *symptoms) {
    const Engine *engine = symptoms->engine;
    const Scene *scene = engine->program->scene;
    if (symptoms->told_of_ghosts || scene->time.substeps == 1 || !sample_needs_all(engine))
        return;
    symptoms->told_of_ghosts = true;
    RowReads surely = engine->program->stages.row_reads >= ROWS_GATED ? ROWS_GATED : ROWS_UNKNOWN;
    for (size_t i = 0; i < scene->kernel_count; i++) {
        const Dialect *kernel = engine->program->kernels[i];
        if (kernel->others.rows >= surely && !minds_the_dead(kernel))
            report(symptoms->reporter, REPORT_WARNING,
                   "%s: the kernel reads other particles, and the dead keep their rows until the "
                   "frame ends, so they go on acting for longer with more substeps; skip them with "
                   "`if (!lodestone_alive(row)) continue;`",
                   scene->kernels[i].place);
    }
}

static void warn_of_vanished_force(const Symptoms *symptoms) {
    const Program *program = symptoms->engine->program;
    const Scene *scene = program->scene;
    if (symptoms->accelerated || scene->integrator == INTEGRATOR_NONE ||
        !slots_have(program->features.kernel_reads, SLOT_P) ||
        !features_kernels_push(&program->features))
        return;
    double size = extent_of_scene(scene);
    if (size > LARGE && size <= ADVICE_VAST) /* beyond that, it has been said */
        report(symptoms->reporter, REPORT_WARNING,
               "%s: the kernels' force changed no velocity; the scene is %.1g across, where the "
               "cube of a distance leaves the range of 32-bit floats; " ADVICE_LARGER_UNIT,
               scene->path, size);
}

void symptoms_conclude(Symptoms *symptoms) {
    if (symptoms->frames == 0)
        return;
    warn_of_vanished_force(symptoms);
    bool may_rest = symptoms->engine->program->scene->contacts.wanted; /* but for rounding */
    if (2 * symptoms->stuck_frames > symptoms->frames && !may_rest)
        report(symptoms->reporter, REPORT_WARNING,
               "%s: particles move too little in a step for 32-bit floats so far from the origin: "
               "rounding stops or skews their motion, whatever v says; move the scene to the "
               "origin, take longer steps with fewer time.substeps, or set \"precision\" to "
               "\"extended\"",
               symptoms->engine->program->scene->path);
    symptoms->frames = symptoms->stuck_frames = 0;
}
