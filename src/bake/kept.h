/* The scene that a bake was made from, in .lodestone/scene.json.
 *
 * It is an account and no more: nothing that makes or checks frames reads it, so a bake is whole
 * without one. Tasks that share a bake have one fingerprint, so any of their scenes is true of it,
 * and the latest stays. scene/resolved.h says what the members hold. */
#pragma once

#include "bake/task.h"

/* Writes members of an open object. */
typedef Status KeptWriter(const void *context, JsonWriter *json, Error *error);

/* After task_begin. A task with no frames to make only adds a scene where there is none. */
Status kept_save(const Task *task, bool sync, KeptWriter *write, const void *context, Error *error);

/* After task_begin: gives the task's bake the scene that `from` keeps, if it keeps one. */
Status kept_carry(const Bake *from, const Task *task, bool sync, const Reporter *reporter,
                  Error *error);

/* Gives null if the bake keeps none, and with a warning if what it keeps is damaged. Where the bake
 * has been moved together with its inputs, the paths lead to where those are now. */
Status kept_load(const Bake *bake, const Reporter *reporter, JsonDocument **kept, Error *error);

/* The same for a text that was found in `directory`, but STATUS_INVALID if it is damaged. */
Status kept_parse(const Text *text, const char *directory, uint64_t bake_id, JsonDocument **kept,
                  Error *error);

/* Writes the members that the KeptWriter gave. */
void kept_write_members(const JsonDocument *kept, JsonWriter *json);

/* Why kept_load may give nothing, to follow a bake's name. */
#define KEPT_ABSENT                                                                                \
    "keeps no scene, as release 1.0.0 kept none and a copy without " FOLDER_HIDDEN                 \
    " has lost it; run its scene again with --resume to add it"
