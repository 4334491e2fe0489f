/* Slots: the fields of the shaders' particle. State lasts from step to step, and checkpoints hold
 * it. Scratch lasts for one step, and has memory only if it must cross from one pass to the next.
 *
 * A slot's number means nothing outside one process: checkpoints know slots by name, and random
 * streams are numbered apart (sources.c). So a new one may go anywhere in its group. */
#pragma once

#include "scene/scene.h"

typedef enum Slot {
    SLOT_P = BUILTIN_P,
    SLOT_V = BUILTIN_V,
    SLOT_ID = BUILTIN_ID, /* complemented once the particle is dead */
    SLOT_AGE = BUILTIN_AGE,
    SLOT_LIFE = BUILTIN_LIFE,
    SLOT_MASS = BUILTIN_MASS,
    SLOT_PSCALE = BUILTIN_PSCALE,
    SLOT_CD = BUILTIN_CD,
    SLOT_ALPHA = BUILTIN_ALPHA,
    SLOT_BIRTH_STEP = BUILTIN_COUNT,
    SLOT_BIRTH_LAG, /* seconds of its first step that passed before the particle was born */
    SLOT_AGE_OFFSET,
    SLOT_RELEASE, /* the age until which it is held; zero once it is free */
    SLOT_LAUNCH,  /* the velocity that it gets then */
    SLOT_RAMPS,
    SLOT_BIRTH_CD,
    SLOT_BIRTH_PSCALE,
    SLOT_MOTION,  /* the last step's displacement over its length */
    SLOT_PASSIVE, /* it feels gravity and exerts none */
    SLOT_DRAG,    /* a kernel's PartDrag */
    SLOT_P_LOW,   /* see scene_keeps_pairs */
    SLOT_V_LOW,
    SLOT_GROUP,   /* its source's bit among the Groups */
    SLOT_TURNING, /* how its `orient` is kept; see orient.glsl */
    SLOT_SOURCE,  /* the Offered, in their order */
    SLOT_PARENT,
    SLOT_HITS,
    SLOT_HIT_P,
    SLOT_HIT_N,
    SLOT_SUPPORTS, /* the surfaces that it has lately rested on; see contact_log.glsl */
    SLOT_FIT,      /* these three are of grains; see contacts.glsl */
    SLOT_SHIFT,
    SLOT_TOUCHES,
    SLOT_HOST, /* and these of particles that have stuck; see collider_stick.glsl */
    SLOT_ANCHOR,
    SLOT_STANCE,
    SLOT_CUSTOM, /* and on, for each of the scene's attributes */

    SLOT_SCRATCH = SLOT_CUSTOM + SCENE_MAX_ATTRIBUTES,
    SLOT_H = SLOT_SCRATCH, /* the seconds of this step for which it moves */
    SLOT_ORIGIN,           /* P when the step began */
    SLOT_START_P,          /* P and v when the integrator began */
    SLOT_START_V,
    SLOT_FORCE,
    SLOT_HELD_FORCE, /* from kernels that run once, before the integrator */
    SLOT_WEIGHT_SUM,
    SLOT_SUM_V, /* rk4's weighted slopes */
    SLOT_SUM_A,
    SLOT_DOOMED,   /* it dies when this step ends */
    SLOT_PULL_LOW, /* what the force loses of a few bodies' acceleration */
    SLOT_POTENTIAL,

    /* Sums over the neighbours: of a flock, of both, and of grains... */
    SLOT_NEAR_OFFSET,
    SLOT_NEAR_VELOCITY,
    SLOT_NEAR_WEIGHT,
    SLOT_NEAR_PUSH,
    SLOT_NEAR_OVERLAP,
    /* ...and a grain's course through the rounds of a step. */
    SLOT_GRAIN_P,
    SLOT_GRAIN_V,
    SLOT_GIVE, /* the change of velocity that one contact's impulse is taken to make */
    SLOT_ROUNDS,
    SLOT_TOUCHED,

    /* The adaptive integrator's course through the step... */
    SLOT_TICKS,
    SLOT_DEPTH,
    SLOT_ATTEMPTS,
    SLOT_COLUMN,
    SLOT_STRIDES,
    SLOT_FASTEST,
    SLOT_INSTANT,
    SLOT_BASE_P, /* where the piece begins */
    SLOT_BASE_V,
    /* ...the sums of one attempt... */
    SLOT_SLOPE,
    SLOT_STRAY,
    SLOT_GAIN,
    SLOT_OLD_STRAY,
    SLOT_OLD_GAIN,
    SLOT_ALL_STRAY,
    SLOT_ALL_GAIN,
    SLOT_BAD_STRAY,
    SLOT_BAD_GAIN,
    /* ...and what it leaves for other stages. */
    SLOT_PASSED_P,
    SLOT_PASSED_INSTANT,
    SLOT_PASSED_SECONDS,
    SLOT_LAST_FORCE,

    SLOT_LOW_PARTS, /* and on, for each slot of the scratch */
    SLOT_COUNT = 2 * SLOT_LOW_PARTS - SLOT_SCRATCH,
} Slot;

typedef struct SlotInfo {
    char field[24];      /* in GLSL */
    const char *initial; /* its value where it has no memory */
    Attribute attribute; /* as checkpoints name it */
    const char *shown;   /* the attribute that users know it as, or null */
} SlotInfo;

/* False for the custom attributes, and the slots of features, that the scene does not have. */
bool slot_exists(const Scene *scene, Slot slot);
SlotInfo slot_info(const Scene *scene, Slot slot);

bool slot_has_low_part(const Scene *scene, Slot slot);
Slot slot_low_part(Slot slot);

/* Of a built-in, a declared or an offered attribute. */
Slot slot_named(const Scene *scene, const char *name);

typedef struct SlotSet {
    uint64_t words[(SLOT_COUNT + 63) / 64];
} SlotSet;

#define SLOTS(...) slots_of((const Slot[]){__VA_ARGS__}, COUNT_OF(((const Slot[]){__VA_ARGS__})))
#define NO_SLOTS ((SlotSet){{0}})

SlotSet slots_of(const Slot *slots, size_t count);

/* From a mask whose bits are the Builtins, the scene's attributes, and then the Offered. */
SlotSet slots_of_attributes(AttributeMask attributes);

SlotSet slots_union(SlotSet a, SlotSet b);
SlotSet slots_common(SlotSet a, SlotSet b);
SlotSet slots_without(SlotSet set, SlotSet removed);
bool slots_any(SlotSet set);

static inline bool slots_overlap(SlotSet a, SlotSet b) {
    return slots_any(slots_common(a, b));
}

static inline bool slots_have(SlotSet set, Slot slot) {
    return set.words[slot / 64] >> slot % 64 & 1;
}

static inline void slots_add(SlotSet *set, Slot slot, bool wanted) {
    if (wanted)
        set->words[slot / 64] |= UINT64_C(1) << slot % 64;
}

/* A slot that has memory. */
typedef struct Column {
    Slot slot;
    uint32_t offset, components; /* in words of a row */
} Column;

/* Slots laid out one after another, in their order. */
typedef struct Columns {
    SlotSet slots;
    Column items[SLOT_COUNT];
    uint32_t count, words;
} Columns;

void columns_lay_out(const Scene *scene, SlotSet slots, Columns *columns);

/* Null if the slot is not among them. */
const Column *columns_find(const Columns *columns, Slot slot);

static inline uint64_t column_bytes(const Column *column, uint64_t rows) {
    return rows * column->components * sizeof(uint32_t);
}
