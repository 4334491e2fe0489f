#include "program/shapes.h"

#include "program/geometry.h"
#include "program/program.h"
#include "program/prop_voxels.h"
#include "shaders/shared.h"

#include <assert.h>

static_assert(LS_SHAPE_PLANES + LS_PLANE_NEIGHBORS == LS_SHAPE_WORDS, "a mesh's planes fill it");

static const Prop *prop_of(const Program *program, const Shape *shape) {
    return shape->input.clip ? props_find(&program->props, &shape->input) : NULL;
}

static uint32_t flags_of_voxels(const Shape *shape) {
    return LS_SHAPE_VOXELS | shape_deforms(shape) * LS_SHAPE_SEQUENCE |
           shape->input.voxels.colors * LS_SHAPE_COLORED;
}

static uint32_t flags_of(const Shape *shape, const Prop *prop) {
    uint32_t of_file = shape_has_voxels(shape) ? flags_of_voxels(shape)
                                               : (prop && !prop->unposed) * LS_SHAPE_POSED;
    return shape->surface * LS_SHAPE_SURFACE | !value_is_zero(&shape->rotate) * LS_SHAPE_TURNED |
           shape_is_mesh(shape) * LS_SHAPE_MESH | of_file | shape->fill * LS_SHAPE_FILLED |
           shape->oriented * LS_SHAPE_ORIENTED | (shape->density != NULL) * LS_SHAPE_PAINTED |
           shape_moves(shape) * LS_SHAPE_MOVING | (prop && prop->loose) * LS_SHAPE_LOOSE;
}

static void pack_places(const Program *program, const Prop *prop, uint32_t *words) {
    words[LS_SHAPE_POSE] = program->constants.poses_at + prop->pose_at;
    for (PropArray array = 0; array < PROP_ARRAY_COUNT; array++)
        words[LS_SHAPE_OWN + array] = (uint32_t)prop->first[array];
    words[LS_SHAPE_OWN + 3] = (uint32_t)clip_sample(prop->input->clip, 0)->triangle_count;
    if (prop->of_lines)
        words[LS_SHAPE_PLANES] = prop->planes[LS_PLANE_NEIGHBORS];
    else
        memcpy(words + LS_SHAPE_PLANES, prop->planes, LS_PLANE_NEIGHBORS * sizeof *words);
}

void shapes_pack_record(const Program *program, const Shape *shape, uint32_t key, uint32_t *words) {
    const ShapeDescriptor *descriptor = shape_descriptor(shape);
    const Prop *prop = prop_of(program, shape);
    words[LS_SHAPE_TYPE] = (uint32_t)shape->type;
    words[LS_SHAPE_FLAGS] = flags_of(shape, prop);
    words[LS_SHAPE_KEY] = key;
    if (prop)
        pack_places(program, prop, words);
    else if (descriptor->pack)
        descriptor->pack(shape, words + LS_SHAPE_OWN);
}

void shapes_pack_force(const Program *program, size_t index, const Moment *moment,
                       uint32_t *words) {
    const Force *force = &program->scene->forces[index];
    ForceShape use = force_descriptor(force)->shape;
    uint32_t key = ls_hash(ls_hash(program->scene->seed, LS_KEY_GOALS), (uint32_t)index);
    if (use != FORCE_HAS_NO_SHAPE)
        shapes_pack_record(program, &force->shape, key, words + 4 * LS_FORCE_SHAPE);
    if (use == FORCE_SEEKS_POINT)
        geometry_pack_vectors(&force->shape, moment, words + 4 * LS_GOAL_GEOMETRY);
}

void shapes_note(const Program *program, const Shape *shape, ShapeUses *uses) {
    uses->types[shape->type] = shape_descriptor(shape);
    uses->flags |= flags_of(shape, prop_of(program, shape));
}

void shapes_declare(const ShapeUses *uses, Glsl *glsl) {
    glsl_define(glsl, "SHAPES_USE", (int)uses->flags);
    glsl_begin_list(glsl, "SHAPES");
    for (size_t i = 0; i < COUNT_OF(uses->types); i++)
        if (uses->types[i] && uses->types[i]->function)
            glsl_add_item(glsl, "%s, %zuu", uses->types[i]->function, i);
    glsl_include(glsl, "sampling.glsl");
    if (uses->flags & LS_SHAPE_VOXELS)
        prop_voxels_declare(glsl);
    for (size_t i = 0; i < COUNT_OF(uses->types); i++)
        glsl_include(glsl, uses->types[i] ? uses->types[i]->shader : NULL);
    glsl_include(glsl, "shapes.glsl");
    if (!(uses->flags & LS_SHAPE_MESH))
        return;
    glsl_include(glsl, "prop_search.glsl");
    glsl_include(glsl, "site.glsl");
    glsl_include(glsl, uses->flags & LS_SHAPE_FILLED ? "site_inside.glsl" : NULL);
    glsl_include(glsl, "site_surface.glsl");
}

static void declare_goals(const Program *program, Glsl *glsl) {
    ShapeUses uses = {0};
    for (size_t i = 0; i < program->scene->force_count; i++)
        if (force_descriptor(&program->scene->forces[i])->shape == FORCE_SEEKS_POINT)
            shapes_note(program, &program->scene->forces[i].shape, &uses);
    shapes_declare(&uses, glsl);
}

static void declare_curves(const Program *program, Glsl *glsl) {
    bool move = false;
    for (size_t i = 0; i < program->props.count; i++)
        move |= program->props.items[i].of_lines && !program->props.items[i].placed;
    glsl_define(glsl, "CURVES_MOVE", move);
    glsl_include(glsl, "prop_search.glsl");
}

static void prepare_goal(const Scene *scene, const Shape *shape, Stage *stage) {
    stage->declare = declare_goals;
    slots_add(&stage->reads, SLOT_ID, true);
    if (shape_moves(shape))
        stage->moments = 1 << LS_START | 1 << LS_MIDDLE | 1 << LS_END;
    stage->cost += shape->fill ? 2000 : 100;
    stage->iterations += shape->fill ? 4000 : shape_has_voxels(shape) ? 120 : 0;
    /* All goals share one function. */
    for (size_t i = 0; i < scene->force_count; i++)
        stage->reads_props |=
            shape_is_mesh(&scene->forces[i].shape) || shape_has_voxels(&scene->forces[i].shape);
}

void shapes_prepare_stage(const Scene *scene, const Force *force, Stage *stage) {
    ForceShape use = force_descriptor(force)->shape;
    if (use == FORCE_SEEKS_POINT)
        prepare_goal(scene, &force->shape, stage);
    if (use != FORCE_SEEKS_LINES)
        return;
    stage->declare = declare_curves;
    stage->reads_props = true;
    stage->cost += 500;
}
