/* For the files that list a program's stages. */
#pragma once

#include "program/program.h"
#include "shaders/shared.h"

typedef struct Lister {
    const Program *program;
    const Features *has;
    Stages *stages;
    Routine routine;
    int evaluation, moment;
} Lister;

void lister_add(Lister *lister, Stage stage);

/* For a stage that reads the constants of the lister's present moment. */
void lister_add_now(Lister *lister, Stage stage);

/* stages.c: one sum of all the forces, and the attractors' kill radii. */
void stages_add_evaluation(Lister *lister, int moment);
void stages_add_kill_radii(Lister *lister);

/* pulls.c. In the routine for orbits the last stage is left to the birth shader. */
void pulls_add_stages(Lister *lister, Pull pull);

/* events.c. The first stands in for the colliders' stage; the second follows the kill radii. */
void events_add_path(Lister *lister);
void events_add_late_deaths(Lister *lister);

/* adaptive.c, contacts.c, diagnostics.c and orient.c */
void adaptive_add_stages(Lister *lister);
void contacts_add_stages(Lister *lister);
void diagnostics_add_stages(Lister *lister);
void orient_add_stage(Lister *lister);
