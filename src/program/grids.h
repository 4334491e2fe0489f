/* Neighbours. Whatever meets them takes these stages:
 *
 *     grid   the published copy (schedule.h) is sorted into cells as wide as a radius
 *     meet   each particle visits those within that radius: a flock, a round of contacts, the
 *            making of lists, or a kernel's own loop
 *
 * There is one grid at a time. It serves until the particles move, or another is built over it. A
 * pass that meets takes its rows in the grid's order where it can, so that those in one subgroup
 * fetch the same points. The algorithms are in shaders/neighbors.
 *
 * What must stay true: which neighbours a particle meets, and in which order, depends on the places
 * and ids of the living. Never on the device, or on the rows of the dead. */
#pragma once

#include "program/lister.h"

/* Adds what must come before a kernel, and tells its stage what it needs of that. */
void grids_prepare_kernel(Lister *lister, const Dialect *kernel, Stage *stage);

/* The stages that fill SLOTS_OF_FLOCK for the scene's force of that number. */
void grids_add_meeting(Lister *lister, size_t force);

#define SLOTS_OF_FLOCK SLOTS(SLOT_NEAR_WEIGHT, SLOT_NEAR_PUSH, SLOT_NEAR_OFFSET, SLOT_NEAR_VELOCITY)

/* Adds a stage of the form STAGE_MEET, after a grid for the radius at the same place in the
 * constants. */
void grids_add(Lister *lister, Stage meeting);

/* Is it the grid of contacts, whose radius follows from the grains'? */
bool grids_is_of_grains(const Program *program, uint32_t at);

/* "forces[2].radius", or the like, for such a place. */
void grids_name_radius(const Program *program, uint32_t at, char *name, size_t size);

static inline uint32_t grids_list_vectors(const Scene *scene) {
    return scene->neighbors.most / 4 + 1;
}

enum {
    LONGEST_UNROLLED_LIST = 32
};
