/* Flows: the fields of `advect`. A force is one term of each evaluation. A wind joins the drag that
 * follows the integrator, which is exact for any strength. A velocity takes the step anew after
 * that. */
#pragma once

#include "program/lister.h"

/* The vector of a force that says where its pose is, if it is a flow. */
void flows_pack_force(const Program *program, size_t index, uint32_t *words);

/* Fills in a flow's stage in an evaluation. False if it has none. */
bool flows_prepare_stage(const Scene *scene, const Force *force, Stage *stage);

/* False if there are none. Else the stage stands in for that of drag. */
bool flows_add_winds(Lister *lister);
void flows_add_velocities(Lister *lister);
