/* A scene as it was built, written so that it builds the same from anywhere. */
#pragma once

#include "scene/load.h"

/* For the scene that was last built from `file`, writes these members:
 *
 *     source     the scene file
 *     wedge      its number, or null
 *     values     the wedge's paths and values, or null
 *     inputs     for each file that the scene names, its `path` and, but for a kernel, `digest`
 *     resolved   the scene with its overrides and those values in place, and no sweep
 *
 * Every path is spelled from the root. `wedge` is -1 for none. */
Status scene_write_resolved(const SceneFile *file, const Scene *scene, int64_t wedge,
                            JsonWriter *json, Error *error);

/* Of the geometry that was read from `path`, a string that the scene owns. It depends on the
 * timeline, and on the item that names the file, but on no other. False if nothing was read. */
bool scene_input_digest(const Scene *scene, const char *path, uint64_t *digest);
