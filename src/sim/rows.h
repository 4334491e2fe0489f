/* Work over whole columns of the state, the same for every scene. */
#pragma once

#include "sim/engine.h"

/* Both finish the device's stream. */
Status rows_bound(Engine *engine, Bounds *bounds, Error *error);
Status rows_remove_dead(Engine *engine, Error *error);

/* Fails if the living and so many `births` would be more than the scene's max_particles. */
Status rows_check_limit(Engine *engine, uint64_t births, int32_t frame, Error *error);
