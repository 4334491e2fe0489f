/* Warnings of what the shaders of grids and contacts report. Each is given once, and at once: a
 * crowd may keep its frame from ever ending. */
#pragma once

#include "sim/engine.h"

typedef struct Crowding {
    const Reporter *reporter; /* or null */
    bool warned_of_crowd, warned_of_squeeze;
} Crowding;

void crowding_warn(Crowding *crowding, const Engine *engine, const uint32_t *status);
