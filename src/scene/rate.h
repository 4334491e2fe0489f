/* The key `rate` of a source. Where it has keys, births follow their integral. */
#pragma once

#include "scene/keys.h"

/* The record is a Source. */
extern const KeyKind KIND_RATE;

/* The births that are due by `seconds`, counted from the first key, and so negative before it. */
double rate_integral(const KeyedRate *rate, double seconds);

/* A time at which the integral is `births`, which it must reach. */
double rate_time_of(const KeyedRate *rate, double births);
