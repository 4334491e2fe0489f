/* The table of attractors at one moment. It is planes of one vector an attractor: position and
 * weight in the first, then the kill radius and the custom attributes, four words a plane. */
#pragma once

#include "program/features.h"

enum {
    ATTRACTOR_WEIGHT_WORD = 3,
    ATTRACTOR_KILL_RADIUS_WORD = 4,
    ATTRACTOR_CUSTOM_WORD = 5
};

typedef struct AttractorTable {
    uint32_t rows;      /* at least 1 */
    uint32_t words;     /* of one attractor */
    uint32_t low_plane; /* the last, with the low parts of positions; 0 if they have none */
    uint32_t vectors;   /* of them all */
    bool varies;        /* from step to step */
} AttractorTable;

AttractorTable attractors_lay_out(const Scene *scene, const Features *has);

/* Do the group's positions come from the birth shader? */
bool attractors_are_sampled(const AttractorGroup *group);

/* The key of a group's random numbers. */
uint32_t attractors_group_key(const Scene *scene, size_t group);

/* `offsets` has three floats for every attractor: for those that are sampled, where their shape put
 * them about its center. `moving` has, for each group whose points change, those of the moment. */
void attractors_pack(const Program *program, const float *offsets, const Frame *const *moving,
                     const Moment *moment, uint32_t *table);
