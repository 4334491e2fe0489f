/* The planes that follow a sample's vertices; shaders/props/prop_layout.h says what each holds. */
#pragma once

#include "program/props.h"

/* Gives each plane that the prop has its place, and returns the end of the last. */
uint64_t prop_planes_lay_out(Prop *prop, uint64_t vertices, uint64_t triangles);

/* `words` are the slot's vertices, which are already packed. */
void prop_planes_pack(const Prop *prop, const Mesh *mesh, uint32_t *words);
