/* When the sources' particles are born, which follows from the step number alone. Spawned
 * particles are left out of all these counts.
 *
 * Step s runs from time s * dt to (s + 1) * dt, and owns the births after its start up to and
 * including its end. Births at the very beginning belong to the step before the first. */
#pragma once

#include "scene/scene.h"

/* The step that leaves `frame`. */
static inline int64_t births_step_at_frame(const Timeline *time, int64_t frame) {
    return (frame - time->start) * time->substeps;
}

/* The first step of the preroll. */
static inline int64_t births_first_step(const Timeline *time) {
    return births_step_at_frame(time, (int64_t)time->start - time->preroll);
}

/* The step that would leave the last frame. */
static inline int64_t births_end_step(const Timeline *time) {
    return births_step_at_frame(time, time->end);
}

/* Snaps to a step boundary that only rounding missed, so that "12f" is on frame 12. */
double births_steps_at(const Timeline *time, double seconds);

/* How many of the source's particles exist when `step` starts. Saturates at 2^53. */
uint64_t births_before(const Timeline *time, const Source *source, int64_t step);

/* The same over all sources, which is also the next id. Saturates. */
uint64_t births_total_before(const Scene *scene, int64_t step);

/* When the particle at `place` in the source is born, in steps from the start frame. */
double births_instant(const Timeline *time, const Source *source, uint64_t place);

/* An upper bound on the rows in use at once during the scene's frames. */
uint64_t births_peak_rows(const Scene *scene, bool lives_are_fixed);
