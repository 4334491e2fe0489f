#include "program/props.h"

#include "program/box_tree.h"
#include "program/prop_planes.h"
#include "program/prop_shapes.h"
#include "program/prop_voxels.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "scene/rotation.h"
#include "shaders/props/voxel_layout.h"

#include <assert.h>

static bool moves(const Prop *prop) {
    return clip_is_animated(prop->input->clip) ||
           VALUE_ANY_ANIMATED(prop->center, prop->rotate, prop->size);
}

/* A step that passes over at most two samples needs no more than four. Volumes and images lie on
 * whole frames, which no step crosses. */
static uint32_t count_slots(const Timeline *time, const Clip *clip) {
    size_t count = clip_sample_count(clip), slots = clip_has_voxels(clip) ? 2 : 4;
    for (size_t i = 1; i < count; i++)
        if ((clip_sample(clip, i)->frame - clip_sample(clip, i - 1)->frame) * time->substeps < 0.75)
            slots = PROP_MOST_SLOTS;
    return (uint32_t)size_min(count, slots);
}

static void measure_room(Prop *prop) {
    const Clip *clip = prop->input->clip;
    if (clip_has_voxels(clip)) {
        for (size_t i = 0; i < clip_sample_count(clip); i++)
            prop->room[PROP_VERTICES] =
                size_max(prop->room[PROP_VERTICES], clip_sample(clip, i)->voxels.vectors);
        return;
    }
    uint64_t vertices = 1, triangles = 1;
    for (size_t i = 0; i < clip_sample_count(clip); i++) {
        vertices = size_max(vertices, clip_sample(clip, i)->vertex_count);
        triangles = size_max(triangles, clip_sample(clip, i)->triangle_count);
        triangles = size_max(triangles, clip_sample(clip, i)->line_count);
    }
    prop->room[PROP_VERTICES] =
        prop_planes_lay_out(prop, prop->loose ? 2 * triangles : vertices, triangles);
    prop->room[PROP_FACES] = triangles * (prop->has_faces + prop->has_tree);
    prop->room[PROP_NODES] = prop->has_tree ? LS_NODES_ROOT + box_tree_most_nodes(triangles) : 0;
}

Status props_add(const Scene *scene, Props *props, Prop prop, Error *error) {
    if (!memory_reserve(&props->items, &props->capacity, props->count + 1, sizeof prop))
        return error_memory(error);
    prop.slots = count_slots(&scene->time, prop.input->clip);
    measure_room(&prop);
    for (PropArray array = 0; array < PROP_ARRAY_COUNT; array++) {
        prop.first[array] = props->vectors[array];
        props->vectors[array] += prop.slots * prop.room[array];
    }
    prop.pose_at = props->pose_vectors;
    prop.half_step = 0.5 / scene->time.substeps;
    props->pose_vectors += prop.unposed ? 0
                           : clip_has_voxels(prop.input->clip)
                               ? LS_VOXEL_POSE_VECTORS
                               : LS_POSE_VECTORS + (prop.shape != NULL);
    props->vary |= !prop.unposed && moves(&prop);
    props->items[props->count++] = prop;
    return STATUS_OK;
}

static Prop prop_of_collider(const Collider *collider) {
    Prop prop = {&collider->input,
                 &collider->center,
                 &collider->rotate,
                 &collider->size,
                 .has_faces = collider->stick,
                 .has_tree = true};
    prop.placed = !moves(&prop);
    return prop;
}

Status props_list(const Scene *scene, Props *props, Error *error) {
    for (size_t i = 0; i < scene->collider_count; i++)
        if (collider_is_mesh(&scene->colliders[i]))
            TRY(props_add(scene, props, prop_of_collider(&scene->colliders[i]), error));
    return prop_shapes_list(scene, props, error);
}

void props_free(Props *props) {
    memory_free(props->items);
}

/* By its clip, which a copy of the scene shares. */
const Prop *props_find(const Props *props, const ClipInput *input) {
    const Prop *prop = props->items;
    while (prop->input->clip != input->clip)
        prop++;
    assert(prop < props->items + props->count);
    return prop;
}

SampleMix prop_mix(const Prop *prop, const Moment *moment) {
    const Clip *clip = prop->input->clip;
    double frame = prop->mirrors_time && moment->frame < prop->first_frame
                       ? 2 * prop->first_frame - moment->frame
                       : moment->frame;
    size_t index = clip_find(clip, frame);
    const ClipSample *before = clip_sample(clip, index);
    if (frame <= before->frame || index + 1 == clip_sample_count(clip) ||
        clip_sample(clip, index + 1)->topology != before->topology)
        return (SampleMix){{index, index}, 0};
    double span = clip_sample(clip, index + 1)->frame - before->frame;
    return (SampleMix){{index, index + 1}, (frame - before->frame) / span};
}

Placement prop_placement(const Prop *prop, const Moment *moment) {
    Placement placement;
    double size[4];
    value_evaluate(prop->center, moment, placement.center);
    value_evaluate(prop->size, moment, size);
    rotation_axes(prop->rotate, moment, placement.axes);
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < 3; i++)
            placement.axes[axis][i] *= size[axis];
    return placement;
}

void placement_apply(const Placement *placement, const double point[3], double placed[3]) {
    for (int i = 0; i < 3; i++)
        placed[i] = placement->center[i] + placement->axes[0][i] * point[0] +
                    placement->axes[1][i] * point[1] + placement->axes[2][i] * point[2];
}

static uint32_t place_of(const Prop *prop, PropArray array, uint32_t slot) {
    return (uint32_t)(prop->first[array] + slot * prop->room[array]);
}

static bool awaits_jump(const Clip *clip, size_t index, const Moment *moment) {
    const ClipSample *sample = clip_sample(clip, index);
    return moment->frame >= sample->frame && index + 1 < clip_sample_count(clip) &&
           clip_sample(clip, index + 1)->topology != sample->topology;
}

static void pack_placement(const Prop *prop, Moment moment, uint32_t *words) {
    moment.before_jumps |= prop->skips_jumps && moment_ends_step(&moment);
    Placement placement = prop->placed ? (Placement){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}
                                       : prop_placement(prop, &moment);
    for (int axis = 0; axis < 3; axis++)
        pack_vec4(words + 4 * (LS_POSE_AXES + axis), placement.axes[axis], placement.center[axis]);
}

void prop_pack_pose(const Prop *prop, const Moment *moment, const uint32_t slots[2],
                    uint32_t *words) {
    if (prop->unposed)
        return;
    if (clip_has_voxels(prop->input->clip)) {
        const uint32_t places[] = {place_of(prop, PROP_VERTICES, slots[0]),
                                   place_of(prop, PROP_VERTICES, slots[1])};
        prop_voxels_pack_pose(prop, moment, places, words);
        return;
    }
    SampleMix mix = prop_mix(prop, moment);
    const ClipSample *sample = clip_sample(prop->input->clip, mix.samples[0]);
    uint32_t *vertices = words + 4 * LS_POSE_VERTICES, *faces = words + 4 * LS_POSE_FACES;
    for (int i = 0; i < 2; i++) {
        vertices[i] = place_of(prop, PROP_VERTICES, slots[i]);
        faces[2 + i] = place_of(prop, PROP_NODES, slots[i]);
    }
    vertices[2] = pack_float(mix.share);
    vertices[3] = (uint32_t)sample->topology;
    faces[0] = place_of(prop, PROP_FACES, slots[0]);
    faces[1] = (uint32_t)(prop->of_lines ? sample->line_count : sample->triangle_count);
    pack_placement(prop, *moment, words);
    if (prop->shape)
        words[4 * LS_POSE_HELD] = awaits_jump(prop->input->clip, mix.samples[0], moment);
}
