/* Runs a pass that sorts points: into a tree of bodies (program/pulls.h), or into a grid of cells
 * (program/grids.h).
 *
 * It only records commands. The host never learns how many bodies there are: it dispatches for as
 * many as there could be, and the shader does nothing for the rest. */
#pragma once

#include "sim/engine.h"

/* `push` has the step and the moment. */
Status index_run(Engine *engine, const Pass *pass, const PassShader *shader, struct LsPush push,
                 Error *error);
