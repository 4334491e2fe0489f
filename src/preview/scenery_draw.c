/* Scenery as it stands at one frame. */
#include "preview/scenery.h"

#include "preview/solids.h"
#include "program/props.h"
#include "scene/births.h"
#include "scene/columns.h"
#include "scene/descriptors.h"

enum {
    MOST_CROSSES = 64, /* in a group; more attractors are dots, and have no kill radius */
    MOST_DOTS = 100 * 1000,
};

static const Light INKS[SCENERY_KIND_COUNT] = {
    [SCENERY_COLLIDERS] = {0.19F, 0.25F, 0.40F},
    [SCENERY_ATTRACTORS] = {1.4F, 0.62F, 0.08F},
    [SCENERY_MESHES] = {0.035F, 0.15F, 0.10F},
};

typedef struct Drawing {
    Sketch *sketch;
    Space space; /* from the scene to the camera */
    SceneryPart *part;
    const Timeline *time;
    Moment moment;
} Drawing;

/* `size` may be null. */
static Pen pen_at(const Drawing *drawing, SceneryKind kind, const Value *center,
                  const Value *rotate, const Value *size) {
    static const Value WHOLE = {.components = 3, .numbers = {1, 1, 1}};
    Placement placement =
        prop_placement(&(Prop){.center = center, .rotate = rotate, .size = size ? size : &WHOLE},
                       &drawing->moment);
    Space own = {
        {place_of(placement.axes[0]), place_of(placement.axes[1]), place_of(placement.axes[2])},
        place_of(placement.center)};
    return (Pen){drawing->sketch, space_within(&drawing->space, &own), INKS[kind]};
}

/* A clip at one moment. */
typedef struct Pose {
    Mesh read[2];
    const Mesh *mesh;
    size_t topology, count;
    Place *places; /* of its vertices, as the camera sees them */
} Pose;

static void pose_free(Pose *pose) {
    mesh_free(&pose->read[0]);
    mesh_free(&pose->read[1]);
    memory_free(pose->places);
}

/* Leaves no vertices past the scene's end, where nothing vouches for the files. */
static Status pose_read(const Drawing *drawing, const Clip *clip, const Space *space, Pose *pose,
                        Error *error) {
    SampleMix mix = prop_mix(&(Prop){&(ClipInput){.clip = clip}}, &drawing->moment);
    const ClipSample *sample = clip_sample(clip, mix.samples[0]);
    if (sample->vertex_count == 0 ||
        (clip_is_animated(clip) && drawing->moment.frame > drawing->time->end))
        return STATUS_OK;
    pose->mesh = clip_still(clip);
    for (int i = 0; !clip_still(clip) && i < 1 + (mix.share > 0); i++) {
        TRY(clip_read(clip, mix.samples[i], &pose->read[i], error));
        pose->mesh = pose->read;
    }
    size_t count = pose->mesh->vertices->source.info.count;
    pose->places = memory_allocate(count, sizeof(Place));
    if (!pose->places)
        return error_memory(error);
    pose->count = count;
    pose->topology = sample->topology;
    const float *from = mesh_positions(pose->mesh);
    const float *to = mix.share > 0 ? mesh_positions(&pose->read[1]) : from;
    for (size_t i = 0; i < count; i++)
        pose->places[i] = space_apply(space, place_between(place_of_floats(from + 3 * i),
                                                           place_of_floats(to + 3 * i), mix.share));
    return STATUS_OK;
}

static Status draw_pose(SceneryPart *part, const Pen *pen, const Pose *pose, Error *error) {
    const Mesh *mesh = pose->mesh;
    const Place *places = pose->places;
    for (size_t i = 0; i < 2 * mesh->line_count; i += 2)
        sketch_line(pen->sketch, places[mesh->lines[i]], places[mesh->lines[i + 1]], pen->ink);
    if (mesh->triangle_count == 0)
        return STATUS_OK;
    if (part->topology != pose->topology)
        TRY(edges_find(mesh, &part->edges, error));
    part->topology = pose->topology;
    edges_draw(&part->edges, places, pen->sketch, pen->ink);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i += 3)
        sketch_triangle(pen->sketch, places[mesh->triangles[i]], places[mesh->triangles[i + 1]],
                        places[mesh->triangles[i + 2]], pen->ink);
    return STATUS_OK;
}

static Status draw_clip(const Drawing *drawing, const Pen *pen, const Clip *clip, Error *error) {
    Pose pose = {0};
    Status status = pose_read(drawing, clip, &pen->space, &pose, error);
    if (status == STATUS_OK && pose.count > 0)
        status = draw_pose(drawing->part, pen, &pose, error);
    pose_free(&pose);
    return status;
}

static Status draw_shape_clip(const Drawing *drawing, SceneryKind kind, const Shape *shape,
                              Error *error) {
    Pen pen = pen_at(drawing, kind, &shape->center, &shape->rotate, &shape->size);
    return draw_clip(drawing, &pen, shape->input.clip, error);
}

/* Does any of the time from the frame before to this one lie between the two? */
static bool meets_frame(const Drawing *drawing, double from, double until) {
    const Timeline *time = drawing->time;
    return births_steps_at(time, from) <= drawing->moment.step &&
           births_steps_at(time, until) > drawing->moment.step - time->substeps;
}

static bool acts(const Drawing *drawing, const Scope *scope) {
    return meets_frame(drawing, scope->from.given ? scope->from.numbers[0] : -INFINITY,
                       scope->until.given ? scope->until.numbers[0] : INFINITY);
}

static Status draw_collider(const Drawing *drawing, const Collider *collider, Error *error) {
    if (!acts(drawing, &collider->scope))
        return STATUS_OK;
    bool is_mesh = collider_is_mesh(collider);
    Pen pen = pen_at(drawing, SCENERY_COLLIDERS, &collider->center, &collider->rotate,
                     is_mesh ? &collider->size : NULL);
    if (is_mesh)
        return draw_clip(drawing, &pen, collider->input.clip, error);
    solid_draw_collider(&pen, collider, &drawing->moment);
    return STATUS_OK;
}

static void draw_attractor(const Drawing *drawing, Place place, size_t among, double kill_radius) {
    const Light ink = INKS[SCENERY_ATTRACTORS];
    if (among > MOST_CROSSES) {
        sketch_mark(drawing->sketch, place, 0, ink * 0.5F);
        return;
    }
    sketch_mark(drawing->sketch, place, 1, ink);
    if (kill_radius > 0)
        sketch_rim(drawing->sketch, place, kill_radius * place_length(drawing->space.axes[0]),
                   ink * 0.4F);
}

/* One that is drawn at random from a range gives the least. */
static double kill_radius_of(const Drawing *drawing, const AttractorGroup *group,
                             const Frame *points, size_t row) {
    const float *radii = points && !group->kill_radius.given
                             ? frame_column(points, "kill_radius", ATTRIBUTE_FLOAT)
                             : NULL;
    return radii ? radii[row] : value_scalar(&group->kill_radius, &drawing->moment);
}

static void draw_still_points(const Drawing *drawing, const Pen *pen, const AttractorGroup *group) {
    const float *highs = frame_column(group->points, "P", ATTRIBUTE_VEC3);
    const float *lows = frame_column(group->points, ".P_low", ATTRIBUTE_VEC3);
    for (size_t row = 0; row < group->count; row += size_divide_up(group->count, MOST_DOTS)) {
        Place place = place_of_floats(highs + 3 * row);
        place = lows ? place_step(place, place_of_floats(lows + 3 * row), 1) : place;
        draw_attractor(drawing, space_apply(&pen->space, place), group->count,
                       kill_radius_of(drawing, group, group->points, row));
    }
}

static Status draw_moving_points(const Drawing *drawing, const Pen *pen,
                                 const AttractorGroup *group, Error *error) {
    Pose pose = {0};
    Status status = pose_read(drawing, group->moving->clip, &pen->space, &pose, error);
    for (size_t row = 0; row < pose.count; row += size_divide_up(pose.count, MOST_DOTS))
        draw_attractor(drawing, pose.places[row], group->count,
                       kill_radius_of(drawing, group, pose.mesh->vertices, row));
    pose_free(&pose);
    return status;
}

/* Only a device can say where scattered ones are, so their shape stands for them. */
static Status draw_attractors(const Drawing *drawing, const AttractorGroup *group, Error *error) {
    const Shape *shape = &group->shape;
    if (group->count == 0)
        return STATUS_OK;
    if (shape_is_mesh(shape))
        return draw_shape_clip(drawing, SCENERY_ATTRACTORS, shape, error);
    Pen pen = pen_at(drawing, SCENERY_ATTRACTORS, &shape->center, &shape->rotate, NULL);
    pen.ink *= 0.4F;
    if (group->moving)
        return draw_moving_points(drawing, &pen, group, error);
    if (group->points)
        draw_still_points(drawing, &pen, group);
    else if (shape_is_point(shape))
        draw_attractor(drawing, pen.space.origin, 1, kill_radius_of(drawing, group, NULL, 0));
    else
        solid_draw_shape(&pen, shape, &drawing->moment);
    return STATUS_OK;
}

static bool emits(const Drawing *drawing, const Source *source) {
    return source->rate > 0 ? meets_frame(drawing, source->from, source->until)
                            : meets_frame(drawing, source->at, source->at);
}

/* A goal's first value is its strength. */
static bool guides(const Drawing *drawing, const Force *force) {
    return acts(drawing, &force->scope) && (force_descriptor(force)->shape == FORCE_SEEKS_LINES ||
                                            value_scalar(&force->values[0], &drawing->moment) > 0);
}

static Status draw_part(const Drawing *drawing, Error *error) {
    const Scene *scene = drawing->part->scene;
    for (size_t i = 0; i < scene->collider_count; i++)
        TRY(draw_collider(drawing, &scene->colliders[i], error));
    for (size_t i = 0; i < scene->attractor_group_count; i++)
        TRY(draw_attractors(drawing, &scene->attractor_groups[i], error));
    for (size_t i = 0; i < scene->source_count; i++)
        if (emits(drawing, &scene->sources[i]))
            TRY(draw_shape_clip(drawing, SCENERY_MESHES, &scene->sources[i].shape, error));
    for (size_t i = 0; i < scene->force_count; i++)
        if (guides(drawing, &scene->forces[i]))
            TRY(draw_shape_clip(drawing, SCENERY_MESHES, &scene->forces[i].shape, error));
    return STATUS_OK;
}

Status scenery_draw(Scenery *scenery, int32_t frame, const Space *to_camera, Sketch *sketch,
                    Error *error) {
    sketch_clear(sketch);
    for (size_t i = 0; i < scenery->count; i++) {
        SceneryPart *part = &scenery->parts[i];
        const Timeline *time = &part->scene->time;
        int64_t step = births_step_at_frame(time, frame);
        Drawing drawing = {sketch, space_within(to_camera, &scenery->space), part, time,
                           timeline_moment(time, step, (double)step)};
        TRY(draw_part(&drawing, error));
    }
    return STATUS_OK;
}
