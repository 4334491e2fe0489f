/* The scopes of forces, colliders and kernels, in the step constants. shaders/shared.h lays them
 * out.
 *
 * A collider or a kernel acts in the steps whose middle is between its `from` and `until`. A force
 * acts in each step by the share of it that lies between them, so its impulse suits any dt. */
#pragma once

#include "program/glsl.h"
#include "scene/scene.h"

typedef struct Program Program;

/* Places in a moment's block; 0 for those that have no limits. */
typedef struct ScopeTable {
    uint32_t of_forces[SCENE_MAX_FORCES], of_kernels[SCENE_MAX_KERNELS];
    uint32_t of_colliders; /* one for each, if any has limits */
    uint32_t end;
    bool varies;
} ScopeTable;

/* What a stage reads to weigh a force. */
#define SCOPE_SLOTS SLOT_GROUP, SLOT_BIRTH_STEP, SLOT_BIRTH_LAG

ScopeTable scopes_lay_out(const Scene *scene, uint32_t first);

/* `words` is the moment's block. */
void scopes_pack(const Program *program, const Moment *moment, uint32_t *words);

void scopes_declare(const Program *program, Glsl *glsl);
