#include "program/advice.h"
#include "program/extent.h"
#include "program/program.h"
#include "scene/births.h"
#include "scene/nbody.h"

#include <float.h>
#include <math.h>

/* With more, one direct sum has over 10^11 pairs. */
static const double MANY_BODIES = 320000;

static void warn_of_idle_passive(const Scene *scene, const Reporter *reporter) {
    for (size_t i = 0; i < scene->source_count; i++) {
        if (!scene->sources[i].passive)
            continue;
        report(reporter, REPORT_WARNING,
               "%s: particles[%zu].passive: does nothing, because particles do not pull each "
               "other; add {\"type\": \"nbody\"} to \"forces\", or remove it",
               scene->path, i);
        return;
    }
}

static void warn_of_no_bodies(const Scene *scene, const Nbody *nbody, const Reporter *reporter) {
    for (size_t i = 0; i < scene->source_count; i++)
        if (!scene->sources[i].passive)
            return;
    if (scene->source_count > 0)
        report(reporter, REPORT_WARNING,
               "%s: forces[%zu]: nbody does nothing, because every source is passive; remove "
               "\"passive\" from those that should pull",
               scene->path, nbody->force);
}

static void warn_of_many_pairs(const Scene *scene, const Nbody *nbody, const Reporter *reporter) {
    int64_t end = births_end_step(&scene->time);
    double born = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        born += source->passive ? 0 : (double)births_before(&scene->time, source, end);
    }
    double bodies = fmin(born, nbody->bodies);
    if (!nbody->tree && bodies > MANY_BODIES)
        report(reporter, REPORT_WARNING,
               "%s: forces[%zu].method: \"direct\" sums %.1g pairs among %.0f bodies at every "
               "evaluation; \"tree\" is far quicker",
               scene->path, nbody->force, bodies * bodies, bodies);
}

/* The greatest |G| times the greatest mass that pulls. */
static double heaviest_weight(const Scene *scene, const Nbody *nbody) {
    double mass = 0;
    for (size_t i = 0; i < scene->source_count; i++) {
        const Source *source = &scene->sources[i];
        if (!source->passive)
            mass = fmax(mass, extent_of_column(scene, source->points, "mass", &source->mass).most);
    }
    return mass * interval_magnitude(extent_of_number(scene, nbody->constant));
}

/* What an emitter gives soon leaves its shape behind. */
static bool has_emitter(const Scene *scene) {
    for (size_t i = 0; i < scene->source_count; i++)
        if (scene->sources[i].rate > 0)
            return true;
    return false;
}

static void warn_of_units(const Scene *scene, const Nbody *nbody, const Reporter *reporter) {
    double size = extent_of_sources(scene), weight = heaviest_weight(scene, nbody);
    bool underflows = size > ADVICE_ASTRONOMICAL && weight / (size * size * size) < FLT_MIN;
    if (weight == 0 || size == 0)
        return;
    if (size > ADVICE_VAST || underflows)
        report(reporter, REPORT_WARNING,
               "%s: forces[%zu]: the particles start up to %.1g apart, where powers of r leave the "
               "range of 32-bit floats, and the pull is 0 or NaN; " ADVICE_LARGER_UNIT,
               scene->path, nbody->force, size);
    else if (!nbody->softening->given && size < nbody->softening->numbers[0] && !has_emitter(scene))
        report(reporter, REPORT_WARNING,
               "%s: forces[%zu]: the particles start within %.1g of each other, where the default "
               "softening of 0.01 swamps the pull; give nbody a \"softening\" to suit the scene",
               scene->path, nbody->force, size);
}

void advice_on_nbody(const Program *program, const Reporter *reporter) {
    const Scene *scene = program->scene;
    Nbody nbody;
    if (!nbody_find(scene, &nbody)) {
        warn_of_idle_passive(scene, reporter);
        return;
    }
    warn_of_no_bodies(scene, &nbody, reporter);
    warn_of_many_pairs(scene, &nbody, reporter);
    warn_of_units(scene, &nbody, reporter);
}
