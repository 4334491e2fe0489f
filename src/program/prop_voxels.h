/* Props that are volumes or images. A sample is what formats/voxels.h gives, and lies among the
 * vertices. */
#pragma once

#include "program/glsl.h"
#include "program/props.h"

typedef struct Program Program;

/* Adds those of forces, shapes and samplers. Needs the program's kernels. */
Status prop_voxels_list(const Program *program, Props *props, Error *error);

/* `places` are those of the two samples. */
void prop_voxels_pack_pose(const Prop *prop, const Moment *moment, const uint32_t places[2],
                           uint32_t *words);

/* Do the components of any sample lie apart? */
bool prop_voxels_shift(const Clip *clip);

void prop_voxels_declare(Glsl *glsl);

/* What the kernels of a pass need, if they name samplers. */
void prop_voxels_declare_samplers(const Program *program, bool reads_props, Glsl *glsl);
