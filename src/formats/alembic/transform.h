/* Where an object is. A transform is a list of operations, which share one array of values. */
#pragma once

#include "formats/alembic/archive.h"
#include "formats/alembic/matrix.h"

/* From the object's space to the world's, through all the transforms above it. */
Status transform_world(const Alembic *archive, size_t object, double time, Matrix *world,
                       Error *error);
