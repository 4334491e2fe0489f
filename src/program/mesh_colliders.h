/* The mesh colliders' part of the step constants. Their triangles are props (props.h). */
#pragma once

#include "program/features.h"

size_t mesh_colliders_count(const Scene *scene);

/* LS_MESH_VECTORS for each, in the scene's order. */
void mesh_colliders_pack(const Program *program, const Moment *moment, uint32_t *words);
