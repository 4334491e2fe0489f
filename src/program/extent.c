#include "program/extent.h"

#include "scene/births.h"
#include "scene/descriptors.h"
#include "scene/rotation.h"

#include <math.h>
#include <string.h>

enum {
    LOOKS = 14 /* at an animation; not a round number, which a period would divide */
};

static const Interval EMPTY = {INFINITY, -INFINITY};

/* Not fmin and fmax, on which gcc 12 for Arm crashes when it vectorises a loop over floats. */
static void widen(Interval *interval, double number) {
    interval->least = number < interval->least ? number : interval->least;
    interval->most = number > interval->most ? number : interval->most;
}

static Interval of_component(const Scene *scene, const Value *value, int component) {
    const Timeline *time = &scene->time;
    double first = (double)births_first_step(time);
    double last = (double)births_end_step(time);
    Interval interval = EMPTY;
    for (int look = 0; look < (value_is_animated(value) ? LOOKS : 1); look++) {
        double steps = first + (last - first) * look / (LOOKS - 1), numbers[4];
        Moment moment = timeline_moment(time, (int64_t)steps, steps);
        value_evaluate(value, &moment, numbers);
        widen(&interval, numbers[component]);
    }
    if (value->kind == VALUE_RANGE)
        widen(&interval, value->upper[component]);
    return interval;
}

Interval extent_of_number(const Scene *scene, const Value *value) {
    return of_component(scene, value, 0);
}

Interval extent_of_column(const Scene *scene, const Frame *points, const char *name,
                          const Value *value) {
    const float *column = points ? frame_column(points, name, ATTRIBUTE_FLOAT) : NULL;
    if (!column || points->source.info.count == 0)
        return extent_of_number(scene, value);
    Interval interval = EMPTY;
    for (uint64_t row = 0; row < points->source.info.count; row++)
        widen(&interval, column[row]);
    return interval;
}

/* 0 for a key of another type of shape, which holds its default. */
static double length_of(const Scene *scene, const Shape *shape, const char *key, const Value *value,
                        int component) {
    const Variant *type = &shape_descriptor(shape)->variant;
    for (size_t i = 0; i < type->key_count; i++)
        if (strcmp(type->keys[i].name, key) == 0)
            return interval_magnitude(of_component(scene, value, component));
    return 0;
}

/* About the shape's center. */
static Interval offsets_along(const Scene *scene, const Shape *shape, const Frame *points,
                              int axis) {
    if (points)
        return (Interval){points->source.info.bounds.min[axis],
                          points->source.info.bounds.max[axis]};
    double size = length_of(scene, shape, "size", &shape->size, axis);
    Interval interval = EMPTY;
    const Clip *clip = shape->input.clip;
    for (size_t i = 0; clip && i < clip_sample_count(clip); i++) {
        widen(&interval, size * clip_sample(clip, i)->low[axis]);
        widen(&interval, size * clip_sample(clip, i)->high[axis]);
    }
    if (clip)
        return interval;
    double half = size / 2 + length_of(scene, shape, "radius", &shape->radius, 0) +
                  length_of(scene, shape, "thickness", &shape->thickness, 0) / 2;
    return (Interval){-half, half};
}

/* A shape that turns may reach as far along any axis as its farthest corner is. */
static Interval turned_offsets(const Scene *scene, const Shape *shape, int axis) {
    bool turning = value_is_animated(&shape->rotate);
    double axes[3][3], square = 0;
    Interval sum = {0, 0};
    rotation_axes(&shape->rotate, &(Moment){0}, axes);
    for (int own = 0; own < 3; own++) {
        Interval offsets = offsets_along(scene, shape, NULL, own);
        square += interval_magnitude(offsets) * interval_magnitude(offsets);
        sum.least += fmin(axes[own][axis] * offsets.least, axes[own][axis] * offsets.most);
        sum.most += fmax(axes[own][axis] * offsets.least, axes[own][axis] * offsets.most);
    }
    return turning ? (Interval){-sqrt(square), sqrt(square)} : sum;
}

Extent extent_of_shape(const Scene *scene, const Shape *shape, const Frame *points) {
    Extent extent;
    for (int axis = 0; axis < 3; axis++) {
        Interval center = of_component(scene, &shape->center, axis);
        Interval offsets = value_is_zero(&shape->rotate) ? offsets_along(scene, shape, points, axis)
                                                         : turned_offsets(scene, shape, axis);
        extent.low[axis] = center.least + offsets.least;
        extent.high[axis] = center.most + offsets.most;
    }
    return extent;
}

static void include(Extent *whole, Extent part) {
    for (int axis = 0; axis < 3; axis++) {
        whole->low[axis] = fmin(whole->low[axis], part.low[axis]);
        whole->high[axis] = fmax(whole->high[axis], part.high[axis]);
    }
}

static double measure(const Scene *scene, size_t attractor_groups) {
    Extent whole = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (size_t i = 0; i < scene->source_count; i++)
        include(&whole, extent_of_shape(scene, &scene->sources[i].shape, scene->sources[i].points));
    for (size_t i = 0; i < attractor_groups; i++) {
        const AttractorGroup *group = &scene->attractor_groups[i];
        include(&whole, extent_of_shape(scene, &group->shape, group->points));
    }
    return whole.low[0] <= whole.high[0] ? extent_farthest(&whole, &whole) : 0;
}

double extent_of_scene(const Scene *scene) {
    return measure(scene, scene->attractor_group_count);
}

double extent_of_sources(const Scene *scene) {
    return measure(scene, 0);
}

double extent_farthest(const Extent *a, const Extent *b) {
    double square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double apart = fmax(a->high[axis] - b->low[axis], b->high[axis] - a->low[axis]);
        square += apart * apart;
    }
    return sqrt(square);
}

double extent_of_pull(const Scene *scene, const AttractorGroup *group) {
    if (group->count == 0)
        return 0;
    return interval_magnitude(extent_of_number(scene, &scene->field.strength)) *
           interval_magnitude(extent_of_column(scene, group->points, "weight", &group->weight));
}
