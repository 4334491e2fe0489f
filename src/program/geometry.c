#include "program/geometry.h"

#include "scene/pack.h"
#include "scene/rotation.h"
#include "shaders/shared.h"

#include <string.h>

static const double NEARBY = 1.0 / 64; /* of a step */

GeometryParts geometry_of_shape(void) {
    return (1U << LS_GEOMETRY_VELOCITY) - 1;
}

GeometryParts geometry_of_source(const Source *source) {
    if (value_is_zero(&source->inherit_velocity))
        return geometry_of_shape();
    return geometry_of_shape() |
           (unsigned)value_is_animated(&source->shape.center) << LS_GEOMETRY_VELOCITY |
           (unsigned)value_is_animated(&source->shape.rotate) << LS_GEOMETRY_SPIN;
}

GeometryParts geometry_moving(const Source *source) {
    const Shape *shape = &source->shape;
    if (source->rate <= 0)
        return 0;
    bool radii = VALUE_ANY_ANIMATED(&shape->radius, &shape->inner_radius, &shape->thickness);
    return (unsigned)value_is_animated(&shape->center) << LS_GEOMETRY_CENTER |
           (unsigned)value_is_animated(&shape->size) << LS_GEOMETRY_SIZE |
           (unsigned)value_is_animated(&shape->axis) << LS_GEOMETRY_AXIS |
           (unsigned)radii << LS_GEOMETRY_RADII |
           (value_is_animated(&shape->rotate) ? 3U : 0U) << LS_GEOMETRY_TURN |
           (geometry_of_source(source) & ~geometry_of_shape());
}

/* Instants are taken a batch at a time, so that the divisions of one overlap those of the next. */
enum {
    BATCH = VALUE_MOST_TIMES
};

/* A value at each instant of a batch. */
typedef struct Sightings {
    double steps[BATCH], at[BATCH][4];
} Sightings;

/* At `shift` steps after each instant. */
static void sight(const Scene *scene, const Value *value, const double *steps, size_t count,
                  double shift, Sightings *sightings) {
    double times[BATCH] = {0};
    for (size_t i = 0; i < count; i++) {
        sightings->steps[i] = shift == 0 ? steps[i] : steps[i] + shift;
        times[i] = timeline_moment(&scene->time, 0, sightings->steps[i]).time;
    }
    value_evaluate_many(value, times, count, scene->time.dt, sightings->at);
}

static void mean_velocities(const Scene *scene, const Sightings *from, const Sightings *to,
                            size_t count, double velocities[][4]) {
    for (size_t i = 0; i < count; i++) {
        double seconds = (to->steps[i] - from->steps[i]) * scene->time.dt;
        for (int axis = 0; axis < 3; axis++)
            velocities[i][axis] = (to->at[i][axis] - from->at[i][axis]) / seconds;
    }
}

static void velocity_between(const Scene *scene, const Value *position, double steps, double start,
                             double end, double velocity[][4]) {
    Sightings from, to;
    sight(scene, position, &steps, 1, start, &from);
    sight(scene, position, &steps, 1, end, &to);
    mean_velocities(scene, &from, &to, 1, velocity);
}

/* Keys have corners and jumps, where a difference across the instant is no velocity at all. There
 * it is the velocity just after, or just before if the position stops. */
static void velocity_at_corner(const Scene *scene, const Value *position, double steps,
                               double velocity[][4]) {
    velocity_between(scene, position, steps, NEARBY, 2 * NEARBY, velocity);
    if (velocity[0][0] == 0 && velocity[0][1] == 0 && velocity[0][2] == 0)
        velocity_between(scene, position, steps, -2 * NEARBY, -NEARBY, velocity);
}

static void find_velocities(const Scene *scene, const Value *position, const Sightings *now,
                            size_t count, double velocities[][4]) {
    Sightings before, after;
    double behind[BATCH][4], ahead[BATCH][4];
    sight(scene, position, now->steps, count, -NEARBY, &before);
    sight(scene, position, now->steps, count, NEARBY, &after);
    mean_velocities(scene, &before, now, count, behind);
    mean_velocities(scene, now, &after, count, ahead);
    for (size_t i = 0; i < count; i++) {
        double square = 0, change = 0;
        for (int axis = 0; axis < 3; axis++) {
            double mean = velocities[i][axis] = (behind[i][axis] + ahead[i][axis]) / 2;
            double difference = ahead[i][axis] - behind[i][axis];
            square += mean * mean;
            change += difference * difference;
        }
        if (!(change <= square / 64))
            velocity_at_corner(scene, position, now->steps[i], &velocities[i]);
    }
}

static void find_spins(const Scene *scene, const Value *rotate, const double *steps, size_t count,
                       double spins[][4]) {
    Sightings angles;
    double rates[BATCH][4];
    sight(scene, rotate, steps, count, 0, &angles);
    find_velocities(scene, rotate, &angles, count, rates);
    for (size_t i = 0; i < count; i++)
        rotation_spin_at(angles.at[i], rates[i], spins[i]);
}

/* A part that the shape has of itself, at one instant. */
static void measure(const Shape *shape, int part, Moment now, double vector[4]) {
    if (part == LS_GEOMETRY_CENTER || part == LS_GEOMETRY_SIZE) {
        value_evaluate(part == LS_GEOMETRY_SIZE ? &shape->size : &shape->center, &now, vector);
    } else if (part >= LS_GEOMETRY_TURN) {
        for (int axis = 0; axis < 3; axis++)
            vector[axis] = axis == part - LS_GEOMETRY_TURN;
        rotation_apply(&shape->rotate, &now, vector);
    } else if (part == LS_GEOMETRY_AXIS) {
        value_direction(&shape->axis, &now, vector);
    } else {
        vector[0] = value_scalar(&shape->radius, &now);
        vector[1] = value_scalar(&shape->inner_radius, &now);
        vector[2] = value_scalar(&shape->thickness, &now);
    }
}

static void evaluate_part(const Scene *scene, const Shape *shape, int part, const Sightings *center,
                          size_t count, double vectors[][4]) {
    if (part == LS_GEOMETRY_CENTER)
        memcpy(vectors, center->at, count * sizeof *vectors);
    else if (part == LS_GEOMETRY_VELOCITY)
        find_velocities(scene, &shape->center, center, count, vectors);
    else if (part == LS_GEOMETRY_SPIN)
        find_spins(scene, &shape->rotate, center->steps, count, vectors);
    else
        for (size_t i = 0; i < count; i++)
            measure(shape, part, timeline_moment(&scene->time, 0, center->steps[i]), vectors[i]);
}

static void pack_batch(const Scene *scene, const Shape *shape, GeometryParts parts,
                       const double *steps, size_t count, size_t stride, uint32_t *words) {
    Sightings center;
    double vectors[BATCH][4];
    sight(scene, &shape->center, steps, count, 0, &center);
    for (int part = 0; part < LS_GEOMETRY_VECTORS; part++) {
        if (!(parts >> part & 1))
            continue;
        evaluate_part(scene, shape, part, &center, count, vectors);
        for (size_t i = 0; i < count; i++)
            pack_vec3(words + i * stride, vectors[i]);
        words += 3;
    }
}

void geometry_pack(const Scene *scene, const Shape *shape, GeometryParts parts, double steps,
                   uint32_t *words) {
    for (size_t part = 0; part < LS_GEOMETRY_VECTORS; part++)
        if (parts >> part & 1)
            pack_batch(scene, shape, 1U << part, &steps, 1, 0, words + 3 * part);
}

void geometry_pack_vectors(const Shape *shape, const Moment *moment, uint32_t *words) {
    for (int part = 0; part < LS_GEOMETRY_VELOCITY; part++, words += 4) {
        double vector[4];
        measure(shape, part, *moment, vector);
        pack_vec3(words, vector);
    }
}

void geometry_pack_births(const Scene *scene, const Source *source, const double *steps,
                          size_t count, size_t stride, uint32_t *words) {
    if (geometry_moving(source))
        pack_batch(scene, &source->shape, geometry_moving(source), steps, count, stride, words);
}
