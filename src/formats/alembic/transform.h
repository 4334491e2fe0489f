/* Where an object is. A transform is a list of operations, which share one array of values. */
#pragma once

#include "formats/alembic/archive.h"
#include "formats/alembic/matrix.h"

typedef struct WorldPlacement {
    size_t object;
    Matrix world; /* from the object's space, through all the transforms above it */
    bool hidden;  /* as the nearest of it and those above it that says either way */
} WorldPlacement;

/* Remembers the way down to the last object, most of which the next one shares.
 * Start from {archive, time}. */
typedef struct Placer {
    const Alembic *archive;
    double time;
    WorldPlacement by_depth[ALEMBIC_MAX_DEPTH + 1];
} Placer;

Status transform_place(Placer *placer, size_t object, WorldPlacement *placement, Error *error);
