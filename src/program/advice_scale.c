#include "program/advice.h"
#include "program/extent.h"
#include "program/program.h"

#include <float.h>
#include <math.h>

enum {
    MOST_GROUPS = 256, /* of attractors; with more, the field's scale is not judged */
};

/* Within this distance, the 1e-9 that the field adds to r^2 is over 1% of it. */
static const double TINY = 3.2e-4;
/* Half of the default softening. */
static const double SMALL = 0.005;
/* The share of a shape's size that may lie between neighbouring floats. */
static const double COARSEST_GRID = 1.0 / 32;

/* The built-in field as one source meets it. */
typedef struct Exposure {
    double nearest;  /* the distance within which all the source has some group of attractors */
    double distance; /* to the group that pulls it hardest */
    double pull;     /* that group's strength times weight */
} Exposure;

typedef struct PullingGroup {
    Extent extent;
    double pull;
} PullingGroup;

static Exposure expose(const Scene *scene, const Source *source, const PullingGroup *groups,
                       double falloff) {
    Extent extent = extent_of_shape(scene, &source->shape, source->points);
    Exposure exposure = {INFINITY};
    double hardest = -INFINITY;
    for (const PullingGroup *group = groups; group < groups + scene->attractor_group_count;
         group++) {
        double distance = extent_farthest(&extent, &group->extent);
        if (group->pull == 0 || distance == 0)
            continue;
        exposure.nearest = fmin(exposure.nearest, distance);
        double log_force = log(group->pull) - falloff * log(distance);
        if (log_force > hardest) {
            hardest = log_force;
            exposure.distance = distance;
            exposure.pull = group->pull;
        }
    }
    return exposure;
}

/* Follows ls_field_scale. */
static bool pull_is_lost(const Program *program, Exposure exposure, double falloff) {
    const Scene *scene = program->scene;
    const Features *has = &program->features;
    if (exposure.pull == 0 || scene->field.max_radius.given)
        return false;
    double strength = interval_magnitude(extent_of_number(scene, &scene->field.strength));
    double weight = has->strong_field ? exposure.pull : exposure.pull / strength;
    double power = pow(exposure.distance, -falloff - 1);
    bool lost = weight * power < FLT_MIN || (has->falloff < 0 && power < FLT_MIN);
    double seconds = ((double)scene->time.end - scene->time.start) / scene->time.fps;
    bool would_show = exposure.pull * power * seconds * seconds > FLT_EPSILON;
    return exposure.distance > ADVICE_VAST ||
           (lost && (would_show || exposure.distance > ADVICE_ASTRONOMICAL));
}

/* True if it warned. */
static bool judge_exposure(const Program *program, size_t source, Exposure exposure, double falloff,
                           const Reporter *reporter) {
    const Scene *scene = program->scene;
    const Value *softening = &scene->field.softening;
    if (exposure.nearest < TINY &&
        (!softening->given || extent_of_number(scene, softening).most < TINY))
        report(reporter, REPORT_WARNING,
               "%s: particles[%zu] starts within %.1g of an attractor, where the 1e-9 that the "
               "field adds to r^2%s swamps the pull; use a smaller unit of length, in which the "
               "scene's distances are near 1",
               scene->path, source, exposure.nearest,
               softening->given ? "" : ", with the default softening of 0.01,");
    else if (exposure.nearest < SMALL && !softening->given)
        report(reporter, REPORT_WARNING,
               "%s: particles[%zu] starts within %.1g of an attractor, where the default softening "
               "of 0.01 swamps the pull; set field.softening to suit the scene",
               scene->path, source, exposure.nearest);
    else if (pull_is_lost(program, exposure, falloff))
        report(reporter, REPORT_WARNING,
               "%s: particles[%zu] starts up to %.1g from the attractors, where powers of r leave "
               "the range of 32-bit floats, and the pull is 0 or NaN; " ADVICE_LARGER_UNIT,
               scene->path, source, exposure.distance);
    else
        return false;
    return true;
}

static void warn_of_field(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    if (!program->features.field || scene->attractor_group_count > MOST_GROUPS)
        return;
    PullingGroup groups[MOST_GROUPS];
    for (size_t i = 0; i < scene->attractor_group_count; i++) {
        const AttractorGroup *group = &scene->attractor_groups[i];
        groups[i] = (PullingGroup){extent_of_shape(scene, &group->shape, group->points),
                                   extent_of_pull(scene, group)};
    }
    double falloff = fmax(extent_of_number(scene, &scene->field.falloff).most, 0);
    for (size_t i = 0; i < scene->source_count; i++)
        if (judge_exposure(program, i, expose(scene, &scene->sources[i], groups, falloff), falloff,
                           reporter))
            return;
}

static void warn_of_kernels(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    for (size_t i = 0; i < scene->kernel_count; i++) {
        const Dialect *kernel = program->kernels[i];
        if (!kernel->writes_force || !(kernel->reads & frame_mask_of(BUILTIN_P)))
            continue;
        double size = extent_of_scene(scene);
        if (size > ADVICE_VAST)
            report(reporter, REPORT_WARNING,
                   "%s: the scene is %.1g across, so the square of a distance leaves the range of "
                   "32-bit floats, and a force from it is 0 or NaN; " ADVICE_LARGER_UNIT,
                   scene->kernels[i].place, size);
        return;
    }
}

/* True if it warned. Points are judged as they are read. */
static bool judge_shape(const Scene *scene, const char *list, size_t index, const Shape *shape,
                        const Reporter *reporter) {
    Shape centered = *shape;
    centered.center = (Value){.components = 3};
    Extent own = extent_of_shape(scene, &centered, NULL),
           placed = extent_of_shape(scene, shape, NULL);
    double size = 0, farthest = 0;
    for (int axis = 0; axis < 3; axis++) {
        size = fmax(size, own.high[axis] - own.low[axis]);
        if (own.high[axis] > own.low[axis])
            farthest = fmax(farthest, fmax(placed.high[axis], -placed.low[axis]));
    }
    double spacing = farthest > 0 ? ldexp(FLT_EPSILON, ilogb(farthest)) : 0;
    if (spacing <= COARSEST_GRID * size || scene->precision == PRECISION_EXTENDED)
        return false;
    report(reporter, REPORT_WARNING,
           "%s: %s[%zu].shape: is %.1g across, and so far from the origin that 32-bit floats are "
           "%.1g apart there, so its points fall on a coarse grid; move the scene to the origin, "
           "or set \"precision\" to \"extended\"",
           scene->path, list, index, size, spacing);
    return true;
}

static void warn_of_shapes(const Scene *scene, const Reporter *reporter) {
    for (size_t i = 0; i < scene->source_count; i++)
        if (judge_shape(scene, "particles", i, &scene->sources[i].shape, reporter))
            return;
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        if (judge_shape(scene, "attractors", i, &scene->attractor_groups[i].shape, reporter))
            return;
}

void advice_on_scale(const Program *program, const Reporter *reporter) {
    warn_of_field(program, reporter);
    warn_of_kernels(program, reporter);
    warn_of_shapes(program->scene, reporter);
}

const char *advice_for_not_finite(const Program *program) {
    if (extent_of_scene(program->scene) > ADVICE_VAST)
        return "the square of a distance is too large for a float, so " ADVICE_LARGER_UNIT;
    if (program->scene->kernel_count > 0)
        return "look in the kernels for a division by zero or the root of a negative number";
    return program->features.nbody
               ? "weaken the forces, or raise nbody's softening or time.substeps"
               : "weaken the forces, or raise field.softening or time.substeps";
}
