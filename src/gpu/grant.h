/* Which GPUs a scheduler gave this process. */
#pragma once

#include "gpu/choice.h"

typedef struct Grant {
    bool restricts;
    bool yields; /* no variable names any GPU, so a user who names one is believed */
    unsigned ranks[GPU_MAX_DEVICES]; /* of each device in the scheduler's list, from 1; or 0 */
    char source[256];                /* for messages */
    const char *fault;               /* follows `source`, if what was given cannot be found */
} Grant;

Grant grant_find(const GpuInfo *devices, size_t count, const Wishes *wishes);
