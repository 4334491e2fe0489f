#include "scene/animation.h"

#include "base/trig.h"
#include "base/triple.h"

#include <assert.h>
#include <math.h>
#include <string.h>

/* In steps. A key on a frame must be reached on that frame, however the two times were rounded. */
static const double KEY_TOLERANCE = 1e-6;

size_t keyframes_find(const Keyframes *curve, double time) {
    size_t low = 0, high = curve->count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (curve->keys[middle].time <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static double secant(const Keyframe *from, unsigned component) {
    return (from[1].numbers[component] - from->numbers[component]) / (from[1].time - from->time);
}

/* The harmonic mean of the secants on both sides, which is below twice the lesser of them. So the
 * cubic never overshoots its keys, and a limit that they keep holds between them too. */
static double slope_at(const Keyframes *curve, size_t key, unsigned component) {
    size_t last = curve->count - 1;
    bool closed =
        curve->loop && curve->keys[0].numbers[component] == curve->keys[last].numbers[component];
    if (!closed && (key == 0 || key == last))
        return 0;
    double before = secant(&curve->keys[(key > 0 ? key : last) - 1], component);
    double after = secant(&curve->keys[key < last ? key : 0], component);
    return before * after > 0 && isfinite(before * after) ? 2 * before * after / (before + after)
                                                          : 0;
}

/* The curve from one key to the next. */
typedef struct Segment {
    const Keyframe *from;
    bool linear;
    double span, change[4], leaving[4], arriving[4];
} Segment;

static Segment segment_after(const Keyframes *curve, size_t key, unsigned components) {
    const Keyframe *from = &curve->keys[key];
    Segment segment = {from, curve->interpolation == INTERPOLATION_LINEAR,
                       from[1].time - from->time};
    for (unsigned i = 0; i < components; i++) {
        segment.change[i] = from[1].numbers[i] - from->numbers[i];
        segment.leaving[i] = segment.linear ? 0 : slope_at(curve, key, i);
        segment.arriving[i] = segment.linear ? 0 : slope_at(curve, key + 1, i);
    }
    return segment;
}

static double interpolate(const Segment *segment, unsigned component, double time) {
    double span = segment->span, t = (time - segment->from->time) / span;
    double start = segment->from->numbers[component], change = segment->change[component];
    if (segment->linear)
        return start + change * t;
    double leaving = segment->leaving[component], arriving = segment->arriving[component];
    return start + change * (t * t * (3 - 2 * t)) +
           span * t * (1 - t) * (leaving * (1 - t) - arriving * t);
}

static void evaluate_keys(const Value *value, const double *times, size_t count, double dt,
                          bool before_jumps, double results[][4]) {
    const Keyframes *curve = &value->animation->keyframes;
    double tolerance = dt * KEY_TOLERANCE, nudge = before_jumps ? -tolerance : tolerance;
    double first = curve->keys[0].time, length = curve->keys[curve->count - 1].time - first;
    bool holds = curve->interpolation == INTERPOLATION_STEP;
    Segment segment = {0};
    for (size_t n = 0; n < count; n++) {
        double time = times[n];
        if (curve->loop && length > tolerance)
            time -= floor((time - first + nudge) / length) * length;
        size_t key = keyframes_find(curve, holds ? time + nudge : time);
        memcpy(results[n], curve->keys[key].numbers, sizeof curve->keys[key].numbers);
        if (holds || key + 1 == curve->count || time <= curve->keys[key].time)
            continue;
        if (segment.from != &curve->keys[key])
            segment = segment_after(curve, key, value->components);
        for (unsigned i = 0; i < value->components; i++)
            results[n][i] = interpolate(&segment, i, time);
    }
}

void value_normalize(const double vector[3], double unit[3]) {
    double length = sqrt(triple_dot(vector, vector));
    for (int i = 0; i < 3; i++)
        unit[i] = length > 0 ? vector[i] / length : i == 1;
}

/* Phase 0 is as near to +X as the plane allows, or to +Y for an orbit about X. */
void orbit_find_plane(Orbit *orbit) {
    double axis[3], *quarter = orbit->quarter;
    value_normalize(orbit->axis.numbers, axis);
    bool about_x = axis[1] * axis[1] + axis[2] * axis[2] < 1e-12;
    value_normalize(about_x ? (double[]){-axis[2], 0, axis[0]} : (double[]){0, axis[2], -axis[1]},
                    quarter);
    triple_cross(quarter, axis, orbit->start);
}

static void evaluate_orbit(const Orbit *orbit, const double *times, size_t count, double dt,
                           double results[][4]) {
    double radii[VALUE_MOST_TIMES][4];
    double turns[VALUE_MOST_TIMES], sines[VALUE_MOST_TIMES], cosines[VALUE_MOST_TIMES];
    value_evaluate_many(&orbit->center, times, count, dt, results);
    value_evaluate_many(&orbit->radius, times, count, dt, radii);
    for (size_t n = 0; n < count; n++)
        turns[n] = times[n] / orbit->period + orbit->phase;
    trig_sin_cos_many(turns, count, sines, cosines);
    for (size_t n = 0; n < count; n++)
        for (int i = 0; i < 3; i++)
            results[n][i] +=
                radii[n][0] * (cosines[n] * orbit->start[i] + sines[n] * orbit->quarter[i]);
}

void value_evaluate_many(const Value *value, const double *times, size_t count, double dt,
                         double results[][4]) {
    assert(count > 0 && count <= VALUE_MOST_TIMES && value->kind <= VALUE_ORBIT);
    if (value->kind == VALUE_KEYS)
        evaluate_keys(value, times, count, dt, false, results);
    else if (value->kind == VALUE_ORBIT)
        evaluate_orbit(&value->animation->orbit, times, count, dt, results);
    else
        for (size_t n = 0; n < count; n++)
            memcpy(results[n], value->numbers, sizeof value->numbers);
}

void value_evaluate(const Value *value, const Moment *moment, double result[4]) {
    memcpy(result, value->numbers, sizeof value->numbers);
    switch (value->kind) {
    case VALUE_CONSTANT:
    case VALUE_RANGE:
        break;
    case VALUE_KEYS:
        evaluate_keys(value, &moment->time, 1, moment->dt, moment->before_jumps,
                      (double(*)[4])result);
        break;
    case VALUE_ORBIT:
        value_evaluate_many(value, &moment->time, 1, moment->dt, (double(*)[4])result);
        break;
    case VALUE_TIME:
        result[0] = moment->time;
        break;
    case VALUE_DT:
        result[0] = moment->dt;
        break;
    case VALUE_FRAME:
        result[0] = moment->frame;
        break;
    case VALUE_STEP:
        result[0] = moment->step;
        break;
    }
}

/* Simpson's rule is exact for the cubic between two keys. */
double keyframes_integrate_from(const Keyframes *curve, size_t key, double to) {
    double from = curve->keys[key].time, mean = curve->keys[key].numbers[0];
    if (curve->interpolation != INTERPOLATION_STEP && to > from) {
        Segment segment = segment_after(curve, key, 1);
        double middle = interpolate(&segment, 0, (from + to) / 2);
        mean = (mean + 4 * middle + interpolate(&segment, 0, to)) / 6;
    }
    return mean * (to - from);
}

/* From the first key. */
static double integrate_keys(const Keyframes *curve, double time) {
    const Keyframe *keys = curve->keys;
    double sum = 0;
    size_t key = 0;
    for (; key + 1 < curve->count && keys[key].time < time; key++)
        sum += keyframes_integrate_from(curve, key, fmin(keys[key + 1].time, time));
    bool held = key == 0 || time > keys[key].time;
    return held ? sum + keys[key].numbers[0] * (time - keys[key].time) : sum;
}

static double integrate_loops(const Keyframes *curve, double time) {
    double first = curve->keys[0].time, length = curve->keys[curve->count - 1].time - first;
    double loops = curve->loop && length > 0 ? floor((time - first) / length) : 0;
    return loops * integrate_keys(curve, first + length) +
           integrate_keys(curve, time - loops * length);
}

double value_integrate(const Value *value, const Moment *moment) {
    if (value->kind != VALUE_KEYS)
        return value->numbers[0] * moment->time;
    const Keyframes *curve = &value->animation->keyframes;
    return integrate_loops(curve, moment->time) - integrate_loops(curve, 0);
}

double value_scalar(const Value *value, const Moment *moment) {
    double result[4];
    value_evaluate(value, moment, result);
    return result[0];
}

double value_greatest(const Value *value) {
    double most = value->upper[0];
    for (size_t i = 0; value->kind == VALUE_KEYS && i < value->animation->keyframes.count; i++)
        most = fmax(most, value->animation->keyframes.keys[i].numbers[0]);
    return most;
}

void value_direction(const Value *value, const Moment *moment, double unit[3]) {
    double vector[4];
    value_evaluate(value, moment, vector);
    value_normalize(vector, unit);
}

bool value_any_animated(const Value *const *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (value_is_animated(values[i]))
            return true;
    return false;
}

bool value_is_zero(const Value *value) {
    bool zero = value->kind == VALUE_CONSTANT || value->kind == VALUE_RANGE;
    for (unsigned i = 0; i < value->components; i++)
        zero = zero && value->numbers[i] == 0 && value->upper[i] == 0;
    return zero;
}
