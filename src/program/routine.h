/* What a run does to its particles comes in three routines. Each is a list of stages (stages.h),
 * and then of passes (schedule.h), and they lie one after another in this order. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum Routine {
    ROUTINE_STEP,
    ROUTINE_ORBITS,  /* finds the pulls on newborns that are to circle */
    ROUTINE_MEASURE, /* sums a frame's diagnostics */
    ROUTINE_COUNT,
} Routine;

/* Of stages or of passes. */
typedef struct Stretch {
    uint32_t first, end;
} Stretch;

static inline uint32_t stretch_length(Stretch stretch) {
    return stretch.end - stretch.first;
}

static inline bool stretch_has(Stretch stretch, uint32_t number) {
    return number >= stretch.first && number < stretch.end;
}
