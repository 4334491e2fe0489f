/* Which parts of the engine a scene uses. The rest is compiled out and takes no memory. */
#pragma once

#include "dialect/dialect.h"
#include "program/slots.h"

typedef struct Program Program;

/* What a kernel writes decides when it runs. */
typedef enum KernelRole {
    KERNEL_FIELD, /* in place of the built-in law, at every evaluation */
    KERNEL_FORCE, /* at every evaluation */
    KERNEL_EARLY, /* writes force and attributes: once, before the integrator */
    KERNEL_LATE,  /* writes only attributes: once, after it */
    KERNEL_BIRTH, /* once on each newborn; what it writes counts as from the sources */
    KERNEL_ROLE_COUNT,
} KernelRole;

typedef struct Features {
    bool field, unit_weights;
    bool strong_field; /* its strength goes into each weight, not onto their sum */
    bool bare_field;   /* it has no softening at all, not even the usual 1e-9 */
    int falloff;       /* 0 to 3 where the law has a short form, else -1 */
    bool gravity, drag, nbody, pushes;
    bool passive, virial;
    bool spawns, spawns_on_hits, orients;
    bool goals, births_on_meshes, births_follow_meshes;
    bool grids, lists; /* something meets neighbours; a kernel reads Nebr or NumNebrs */
    bool late_births, clock, release, deaths, fixed_lives, color_ramps, radius_ramps, orbits;
    bool motion;                           /* frames get their v from displacement */
    bool early_field;                      /* an early kernel reads the total force */
    uint32_t first_killer, end_of_killers; /* the attractors that may have a kill radius */
    uint32_t evaluations;
    uint32_t kernels_with[KERNEL_ROLE_COUNT];
    SlotSet kernel_reads, kernel_writes;
    SlotSet from_sources; /* what some source gives, by a key or a file, or a birth kernel */
} Features;

/* Needs the program's scene and kernels. */
Features features_of(const Program *program);

KernelRole features_kernel_role(const Program *program, size_t kernel);

/* Does the source give it to the newborn, by a key or by a column of its points? */
bool features_source_sets(const Source *source, Builtin attribute);

/* Does some kernel add to the force? */
static inline bool features_kernels_push(const Features *has) {
    return has->kernels_with[KERNEL_FIELD] + has->kernels_with[KERNEL_FORCE] +
               has->kernels_with[KERNEL_EARLY] >
           0;
}

/* The state that a kernel names. */
SlotSet features_kernel_reads(const Dialect *kernel);
SlotSet features_kernel_writes(const Dialect *kernel);
