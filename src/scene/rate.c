#include "scene/rate.h"

#include "scene/animation.h"

#include <math.h>

enum {
    MOST_REFINEMENTS = 64
};

struct KeyedRate {
    Value value;
    const Keyframes *curve;
    double *sums; /* the integral at each key */
};

static void read_rate(Reader *reader, const Node *node, const Key *key, void *record) {
    Source *source = record;
    Value value;
    if (!value_read(reader, node, &(Form){1, key->flags, key->limit}, &value))
        return;
    source->rate = value_greatest(&value);
    if (value.kind != VALUE_KEYS)
        return;
    const Keyframes *curve = &value.animation->keyframes;
    KeyedRate *rate = reader_allocate(reader, 1, sizeof *rate);
    double *sums = reader_allocate(reader, curve->count, sizeof *sums);
    if (!rate || !sums)
        return;
    for (size_t i = 1; i < curve->count; i++)
        sums[i] = sums[i - 1] + keyframes_integrate_from(curve, i - 1, curve->keys[i].time);
    *rate = (KeyedRate){value, curve, sums};
    source->keyed_rate = rate;
}

static uint64_t digest_rate(const Key *key, const void *record) {
    const KeyedRate *rate = ((const Source *)record)->keyed_rate;
    return rate ? value_digest(&rate->value) : KIND_NUMBER.digest(key, record);
}

const KeyKind KIND_RATE = {NULL, read_rate, digest_rate, schema_describe_number};

static double loop_length(const Keyframes *curve) {
    return curve->loop ? curve->keys[curve->count - 1].time - curve->keys[0].time : 0;
}

double rate_integral(const KeyedRate *rate, double seconds) {
    const Keyframes *curve = rate->curve;
    double length = loop_length(curve);
    double loops = length > 0 ? floor((seconds - curve->keys[0].time) / length) : 0;
    seconds -= loops * length;
    size_t key = keyframes_find(curve, seconds);
    const Keyframe *from = &curve->keys[key];
    bool held = key + 1 == curve->count || seconds < from->time;
    return loops * rate->sums[curve->count - 1] + rate->sums[key] +
           (held ? from->numbers[0] * (seconds - from->time)
                 : keyframes_integrate_from(curve, key, seconds));
}

/* By Newton's method, which halves the bracket wherever it would leave it. */
static double time_after_key(const KeyedRate *rate, size_t key, double births) {
    double low = rate->curve->keys[key].time, high = rate->curve->keys[key + 1].time;
    double enough = (high - low) * 1e-13;
    double time = low + (high - low) * births / (rate->sums[key + 1] - rate->sums[key]);
    for (int i = 0; i < MOST_REFINEMENTS; i++) {
        double excess = keyframes_integrate_from(rate->curve, key, time) - births;
        double change = excess / value_scalar(&rate->value, &(Moment){.time = time});
        if (excess == 0 || fabs(change) <= enough)
            break;
        *(excess > 0 ? &high : &low) = time;
        time = time - change > low && time - change < high ? time - change : (low + high) / 2;
    }
    return time;
}

double rate_time_of(const KeyedRate *rate, double births) {
    const Keyframes *curve = rate->curve;
    size_t low = 0, high = curve->count - 1;
    double length = loop_length(curve), all = rate->sums[high];
    double loops = length > 0 && all > 0 ? floor(births / all) : 0;
    births -= loops * all;
    if (births <= 0 || births >= all) {
        size_t end = births <= 0 ? 0 : high;
        double held = curve->keys[end].numbers[0];
        return loops * length + curve->keys[end].time +
               (held > 0 ? (births - rate->sums[end]) / held : 0);
    }
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(rate->sums[middle] < births ? &low : &high) = middle;
    }
    return loops * length + time_after_key(rate, low, births - rate->sums[low]);
}
