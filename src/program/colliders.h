/* The colliders' part of a program: their step constants, and the stage that collides. */
#pragma once

#include "program/stages.h"

/* It needs no check and no repair, and is by far the commonest scene. */
bool colliders_are_one_plane(const Scene *scene);

/* Do particles meet some collider at their radius? Does some collider hold on to them? */
bool colliders_use_radius(const Scene *scene);
bool colliders_stick(const Scene *scene);
bool colliders_move(const Scene *scene);
bool colliders_have_moving_mesh(const Scene *scene);

/* Those that are not meshes come first in the constants. */
size_t colliders_count_primitives(const Scene *scene);
uint32_t colliders_vectors(const Scene *scene);
void colliders_pack(const Program *program, const Moment *moment, uint32_t *words);

/* The LS_TRAITs that any collider may have, in a step in which it is `still` or not. */
uint32_t colliders_traits(const Scene *scene, const Collider *collider, bool still);

/* Of one sweep through all the meshes; a guess. */
uint32_t colliders_mesh_iterations(const Scene *scene);

/* For a shader that asks which colliders are near and where their surfaces are: it declares
 * collider_table.glsl, collider_near.glsl and mesh_sweep.glsl, and may be called again. Such a
 * shader looks at LS_END, reads LS_START too, and sets ls_particle_radius first. */
void colliders_declare_surfaces(const Program *program, Glsl *glsl);

Stage colliders_stage(const Program *program);
