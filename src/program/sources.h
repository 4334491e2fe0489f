/* Sources as the birth shader reads them; shaders/shared.h lays out the words.
 *
 * Each source has a record: its shape, and a birth parameter for each value that a newborn gets,
 * which says whether that is a constant, a random draw or a column of the source's file. What
 * differs for each particle and cannot be drawn (its row of a file, or what keys gave at
 * its birth) is sent along with the birth, as its payload. Attractors that are scattered over a
 * shape are sampled as particles are, so their groups have records too, after the sources'. */
#pragma once

#include "program/shapes.h"

/* The birth parameter that gives a slot its first value, or -1. */
int sources_parameter_of(Slot slot);

/* A bit for each parameter of position and velocity that some source uses. */
uint32_t sources_parameters_used(const Scene *scene);

uint32_t sources_record_words(const Scene *scene);
size_t sources_record_count(const Scene *scene);
void sources_pack_records(const Program *program, uint32_t *words);

/* The end of a record, from LS_SOURCE_PARAMETERS on. A source that spawns has no payloads, so if
 * its parameters vary they are packed anew for each step. */
bool sources_parameters_vary(const Scene *scene, const Source *source);
void sources_pack_parameters(const Scene *scene, const Source *source, const Moment *moment,
                             uint32_t *words);

/* Of all that have records. */
ShapeUses sources_shape_uses(const Program *program);

uint32_t sources_payload_words(const Scene *scene, const Source *source);

/* Of `count` particles, `place_stride` apart in the source. */
void sources_pack_payloads(const Scene *scene, const Source *source, uint64_t first_place,
                           uint32_t place_stride, uint32_t count, uint32_t *words);
