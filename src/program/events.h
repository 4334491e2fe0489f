/* Hits and the events that spawn: the stages that note them, and what the shaders need for that.
 * shaders/events/event_layout.h lays them out, and sim/spawner.h turns them into births. */
#pragma once

#include "program/glsl.h"
#include "program/slots.h"

typedef struct Program Program;

/* Does something need to know where a particle went within a step? */
bool events_follow_paths(const Program *program);

/* What any child may inherit, as it lies in an event. */
void events_lay_out_bequests(const Scene *scene, Columns *bequests);

/* A bit for each of those columns that the source takes. */
uint32_t events_bequests_taken(const Program *program, const Source *source);

uint32_t events_words(const Program *program);

/* The spawns' vectors of one moment. */
uint32_t events_vectors(const Scene *scene);
bool events_vary(const Scene *scene);
void events_pack(const Scene *scene, const Moment *moment, uint32_t *words);

/* For the birth shader. */
void events_declare_births(const Program *program, Glsl *glsl);

/* Can the newborn take the rest of their first step by themselves? Not if they would need to see
 * the others as those were within it. */
bool events_let_children_catch_up(const Program *program);

/* Might a spawned particle spawn? */
bool events_have_generations(const Scene *scene);
