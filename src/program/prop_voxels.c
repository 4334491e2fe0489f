#include "program/prop_voxels.h"

#include "program/program.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "scene/rotation.h"
#include "shaders/props/voxel_layout.h"

static const Value NOTHING = {.components = 3};
static const Value ONES = {VALUE_CONSTANT, 3, false, {1, 1, 1}, {1, 1, 1}};

static Prop unplaced(const ClipInput *input) {
    return (Prop){input, &NOTHING, &NOTHING, &ONES};
}

/* Its own geometry places it, so its pose says only which samples hold. */
static Status add_shape(const Scene *scene, const Shape *shape, Props *props, Error *error) {
    Prop prop = unplaced(&shape->input);
    prop.unposed = !shape_deforms(shape);
    return shape_has_voxels(shape) ? props_add(scene, props, prop, error) : STATUS_OK;
}

static Status add_force(const Scene *scene, const Force *force, Props *props, Error *error) {
    const Shape *shape = &force->shape;
    Prop prop = {&shape->input, &shape->center, &shape->rotate, &shape->size,
                 .skips_jumps = scene->integrator == INTEGRATOR_ADAPTIVE};
    return force_flow(force) == FLOW_NONE ? add_shape(scene, shape, props, error)
                                          : props_add(scene, props, prop, error);
}

Status prop_voxels_list(const Program *program, Props *props, Error *error) {
    const Scene *scene = program->scene;
    for (size_t i = 0; i < scene->force_count; i++)
        TRY(add_force(scene, &scene->forces[i], props, error));
    for (size_t i = 0; i < scene->source_count; i++)
        TRY(add_shape(scene, &scene->sources[i].shape, props, error));
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        TRY(add_shape(scene, &scene->attractor_groups[i].shape, props, error));
    for (size_t i = 0; i < scene->kernel_count; i++)
        for (size_t j = 0; j < program->kernels[i]->uniform_count; j++) {
            const Sampler *sampler = program->kernels[i]->uniforms[j].uniform->sampler;
            if (sampler)
                TRY(props_add(scene, props, unplaced(&sampler->input), error));
        }
    return STATUS_OK;
}

/* Positions were turned upright as the file was read, and vectors were not. */
static void pack_placement(const Prop *prop, const Moment *moment, uint32_t *words) {
    double axes[3][3], center[4], size[4];
    rotation_axes(prop->rotate, moment, axes);
    value_evaluate(prop->center, moment, center);
    value_evaluate(prop->size, moment, size);
    for (unsigned axis = 0; axis < 3; axis++) {
        bool swapped = prop->input->up_axis == CLIP_Z_UP && axis > 0;
        double row[3], column[3], offset = 0;
        for (int i = 0; i < 3; i++) {
            row[i] = axes[axis][i] / size[axis];
            offset -= row[i] * center[i];
            column[i] = !swapped ? axes[axis][i] : axis == 1 ? 0 - axes[2][i] : axes[1][i];
        }
        pack_vec4(words + 4 * (LS_VOXEL_POSE_MAP + axis), row, offset);
        pack_vec4(words + 4 * (LS_VOXEL_POSE_TURN + axis), column, 0);
    }
}

void prop_voxels_pack_pose(const Prop *prop, const Moment *moment, const uint32_t places[2],
                           uint32_t *words) {
    uint32_t *samples = words + 4 * LS_VOXEL_POSE_SAMPLES;
    samples[0] = places[0];
    samples[1] = places[1];
    samples[2] = pack_float(prop_mix(prop, moment).share);
    samples[3] = pack_float(prop->half_step);
    Moment placed = *moment;
    placed.before_jumps |= prop->skips_jumps && moment_ends_step(moment);
    pack_placement(prop, &placed, words);
}

bool prop_voxels_shift(const Clip *clip) {
    for (size_t i = 0; i < clip_sample_count(clip); i++)
        if (clip_sample(clip, i)->voxels.shifted)
            return true;
    return false;
}

void prop_voxels_declare(Glsl *glsl) {
    glsl_include(glsl, "voxel_layout.h");
    glsl_include(glsl, "voxels.glsl");
}

static const char *spell(bool value) {
    return value ? "true" : "false";
}

void prop_voxels_declare_samplers(const Program *program, bool reads_props, Glsl *glsl) {
    for (size_t i = 0; i < program->scene->kernel_count; i++)
        for (size_t j = 0; j < program->kernels[i]->uniform_count; j++) {
            const Sampler *sampler = program->kernels[i]->uniforms[j].uniform->sampler;
            if (!sampler)
                continue;
            const Clip *clip = sampler->input.clip;
            text_printf(
                glsl->text, "\n#define LS_SAMPLER_%zu_%zu LsSampler(%uu, %uu, %s, %s, %s)", i, j,
                program->constants.poses_at + props_find(&program->props, &sampler->input)->pose_at,
                sampler->extend, spell(sampler->filter == FILTER_LINEAR),
                spell(clip_is_animated(clip)), spell(prop_voxels_shift(clip)));
        }
    if (!reads_props) /* only code that never runs has samplers */
        text_append(glsl->text,
                    "\nuvec4 ls_vertices[16];\n#define ls_vertices(at) ls_vertices[at]");
    prop_voxels_declare(glsl);
    glsl_include(glsl, "kernel_samplers.glsl");
}
