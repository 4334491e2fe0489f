#include "program/prop_shapes.h"

#include "scene/descriptors.h"

static Prop placed_by(const Shape *shape) {
    return (Prop){&shape->input, &shape->center, &shape->rotate, &shape->size};
}

static Prop prop_of_mesh(const Shape *shape) {
    Prop prop = placed_by(shape);
    prop.shape = shape;
    prop.has_faces = true;
    prop.has_tree = shape->fill;
    prop.unposed = !shape_deforms(shape);
    prop.planes[LS_PLANE_SHARES] = true;
    prop.planes[LS_PLANE_DENSITIES] = shape->density != NULL;
    prop.planes[LS_PLANE_BOUNDS] = shape->fill;
    return prop;
}

static Prop loosened(Prop prop) {
    const ClipSample *sample = clip_sample(prop.input->clip, 0);
    prop.loose =
        prop.unposed && !prop.has_tree && sample->vertex_count > 2 * sample->triangle_count;
    return prop;
}

static Prop prop_of_source(const Scene *scene, const Source *source) {
    const Clip *clip = source->shape.input.clip;
    bool normals = (source->inherit >> HERITAGE_N & 1) || !value_is_zero(&source->normal_speed);
    bool velocities = shape_deforms(&source->shape) && !value_is_zero(&source->inherit_velocity);
    Prop prop = prop_of_mesh(&source->shape);
    prop.unposed = !source_follows_mesh(scene, source);
    prop.mirrors_time = velocities;
    prop.first_frame = (double)scene->time.start - scene->time.preroll;
    prop.planes[LS_PLANE_COLORS] = source->inherit >> HERITAGE_CD & 1;
    prop.planes[LS_PLANE_NORMALS] = normals && clip_attribute_components(clip, "N") == 3;
    prop.planes[LS_PLANE_UVS] = source->inherit >> HERITAGE_UV & 1;
    prop.planes[LS_PLANE_VELOCITIES] = velocities && clip_attribute_components(clip, "v") == 3;
    return loosened(prop);
}

static Prop prop_of_goal(const Shape *shape) {
    Prop prop = prop_of_mesh(shape);
    prop.material = shape_deforms(shape);
    prop.planes[LS_PLANE_REST] = prop.material && shape->fill;
    return prop;
}

static Prop prop_of_curve(const Scene *scene, const Shape *shape) {
    Prop prop = placed_by(shape);
    prop.of_lines = prop.has_tree = true;
    prop.placed = !shape_deforms(shape) && !VALUE_ANY_ANIMATED(prop.center, prop.rotate, prop.size);
    prop.skips_jumps = scene->integrator == INTEGRATOR_ADAPTIVE;
    prop.planes[LS_PLANE_NEIGHBORS] = true;
    return prop;
}

Status prop_shapes_list(const Scene *scene, Props *props, Error *error) {
    for (size_t i = 0; i < scene->force_count; i++) {
        const Force *force = &scene->forces[i];
        if (force_descriptor(force)->shape == FORCE_SEEKS_LINES)
            TRY(props_add(scene, props, prop_of_curve(scene, &force->shape), error));
        else if (shape_is_mesh(&force->shape))
            TRY(props_add(scene, props, prop_of_goal(&force->shape), error));
    }
    for (size_t i = 0; i < scene->source_count; i++)
        if (shape_is_mesh(&scene->sources[i].shape))
            TRY(props_add(scene, props, prop_of_source(scene, &scene->sources[i]), error));
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        if (shape_is_mesh(&scene->attractor_groups[i].shape))
            TRY(props_add(scene, props, loosened(prop_of_mesh(&scene->attractor_groups[i].shape)),
                          error));
    return STATUS_OK;
}
