/* A number or vector in a scene: constant, drawn per particle, or changing with time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum ValueKind {
    VALUE_CONSTANT,
    VALUE_RANGE, /* uniform from `numbers` to `upper` */
    VALUE_KEYS,
    VALUE_ORBIT,
    VALUE_TIME, /* "$time" and its kin, in uniforms only */
    VALUE_DT,
    VALUE_FRAME,
    VALUE_STEP,
} ValueKind;

/* The keys or the orbit. */
typedef struct Animation Animation;

typedef struct Value {
    ValueKind kind;
    unsigned components; /* 1 to 4 */
    bool given;          /* false: the scene left it out, and this is the default */
    double numbers[4];
    double upper[4]; /* equal to `numbers` in a constant */
    const Animation *animation;
} Value;

/* An instant at which values are wanted. */
typedef struct Moment {
    double time, dt; /* seconds; time counts from the start frame */
    double frame;    /* fractional, counted from the start frame's number */
    double step; /* of the step being taken: 0 leaves the start frame, the pre-roll is negative */
    bool before_jumps; /* keys that jump at this very instant have not done so yet */
} Moment;

/* Of a step's three moments, is it the last? */
static inline bool moment_ends_step(const Moment *moment) {
    return moment->time > (moment->step + 0.75) * moment->dt;
}

/* Gives the same bits on every host. A range gives its lower end. Unused components are zero. */
void value_evaluate(const Value *value, const Moment *moment, double result[4]);

enum {
    VALUE_MOST_TIMES = 64
};

/* The same bits at several times, sooner. Not for "$time" and its kin. */
void value_evaluate_many(const Value *value, const double *times, size_t count, double dt,
                         double results[][4]);

/* The first component. */
double value_scalar(const Value *value, const Moment *moment);

/* The most that the first component of a constant, a range or keys can be. */
double value_greatest(const Value *value);

/* At unit length; +Y where an animation passes through zero. */
void value_direction(const Value *value, const Moment *moment, double unit[3]);

/* The integral of a constant or keyed number from time 0 to the moment: a rate made into a phase.
 */
double value_integrate(const Value *value, const Moment *moment);

/* Is it zero for every particle, at every time? */
bool value_is_zero(const Value *value);

static inline bool value_is_animated(const Value *value) {
    return value->kind != VALUE_CONSTANT && value->kind != VALUE_RANGE && value->kind != VALUE_DT;
}

bool value_any_animated(const Value *const *values, size_t count);

#define VALUE_ANY_ANIMATED(...)                                                                    \
    value_any_animated((const Value *[]){__VA_ARGS__},                                             \
                       sizeof((const Value *[]){__VA_ARGS__}) / sizeof(Value *))
