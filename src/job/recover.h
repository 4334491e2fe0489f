/* Getting a bake's scene back out of it. */
#pragma once

#include "bake/bake.h"
#include "base/report.h"

/* Appends the scene that the bake keeps, as a scene file. Refuses if it keeps none. */
Status recover_scene(const Bake *bake, const Reporter *reporter, Text *text, Error *error);

/* Would the scene file at `path` make the bake's frames, with its inputs and kernels as they are
 * now? If not, warns and says why. */
Status recover_check(const Bake *bake, const char *path, const Reporter *reporter, bool *same,
                     Error *error);
