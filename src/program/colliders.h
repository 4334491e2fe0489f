/* The colliders' part of a program: their step constants, and the stage that collides. */
#pragma once

#include "program/stages.h"

/* It needs no check and no repair, and is by far the commonest scene. */
bool colliders_are_one_plane(const Scene *scene);

uint32_t colliders_vectors(const Scene *scene);
void colliders_pack(const Scene *scene, const Moment *moment, uint32_t *words);

/* For a shader that asks which colliders are near and where their surfaces are: it declares
 * collider_table.glsl and collider_near.glsl, and may be called again. Such a shader looks at
 * LS_END, reads LS_START too, and sets ls_particle_radius first. */
void colliders_declare_surfaces(const Program *program, Glsl *glsl);

Stage colliders_stage(const Program *program);
