#include "program/mesh_colliders.h"

#include "program/colliders.h"
#include "program/program.h"
#include "scene/descriptors.h"
#include "scene/pack.h"
#include "shaders/colliders/collider_layout.h"

#include <math.h>

size_t mesh_colliders_count(const Scene *scene) {
    size_t count = 0;
    for (size_t i = 0; i < scene->collider_count; i++)
        count += collider_is_mesh(&scene->colliders[i]);
    return count;
}

/* A prop at the start and at the end of a step. */
typedef struct Course {
    const Prop *prop;
    SampleMix blends[2];
    Placement placements[2];
} Course;

static Course course_of(const Program *program, const Collider *collider, const Moment *moment) {
    Course course = {props_find(&program->props, &collider->input)};
    for (int end = 0; end < 2; end++) {
        Moment then =
            timeline_moment(&program->scene->time, (int64_t)moment->step, moment->step + end);
        course.blends[end] = prop_mix(course.prop, &then);
        course.placements[end] = prop_placement(course.prop, &then);
    }
    return course;
}

static bool stands_still(const Course *course) {
    const Placement *first = &course->placements[0], *last = &course->placements[1];
    bool still = true;
    for (int i = 0; i < 3; i++) {
        still &= first->center[i] == last->center[i];
        for (int axis = 0; axis < 3; axis++)
            still &= first->axes[axis][i] == last->axes[axis][i];
    }
    const Clip *clip = course->prop->input->clip;
    const ClipSample *start = clip_sample(clip, course->blends[0].samples[0]);
    if (clip_sample(clip, course->blends[1].samples[0])->topology != start->topology)
        return still;
    for (int i = 0; i < 4; i++)
        still &= clip_sample(clip, course->blends[i / 2].samples[i % 2])->digest == start->digest;
    return still;
}

typedef struct MeshBounds {
    double low[3], high[3];
    double size; /* of the numbers that the shader adds up, which sets their rounding */
} MeshBounds;

static void include_sample(const Prop *prop, const ClipSample *sample, const Placement *placement,
                           MeshBounds *bounds) {
    for (int i = 0; i < 3; i++) {
        double low = placement->center[i], high = low, size = fabs(low);
        for (int axis = 0; axis < 3; axis++) {
            double a = placement->axes[axis][i] * sample->low[axis];
            double b = placement->axes[axis][i] * sample->high[axis];
            low += fmin(a, b);
            high += fmax(a, b);
            size += fmax(fabs(a), fabs(b));
        }
        bounds->low[i] = fmin(bounds->low[i], low);
        bounds->high[i] = fmax(bounds->high[i], high);
        bounds->size = fmax(bounds->size, prop->placed ? fmax(-low, high) : size);
    }
}

static MeshBounds bounds_of(const Course *course) {
    MeshBounds bounds = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < 8; i++)
        include_sample(
            course->prop,
            clip_sample(course->prop->input->clip, course->blends[i / 4].samples[i / 2 % 2]),
            &course->placements[i % 2], &bounds);
    return bounds;
}

/* Returns the size of its coordinates. */
static double pack_mesh(const Program *program, const Collider *collider, const Moment *moment,
                        uint32_t *words) {
    Course course = course_of(program, collider, moment);
    uint32_t *header = words + 4 * LS_MESH_HEADER;
    header[0] = program->constants.poses_at + course.prop->pose_at;
    header[1] = colliders_traits(program->scene, collider, stands_still(&course)) |
                (course.prop->placed ? LS_TRAIT_PLACED : 0);
    header[2] = pack_float(value_scalar(&collider->bounce, moment));
    header[3] = pack_float(value_scalar(&collider->friction, moment));

    MeshBounds bounds = bounds_of(&course);
    double middle[3], reach[3], size[4];
    for (int i = 0; i < 3; i++) {
        middle[i] = (bounds.low[i] + bounds.high[i]) / 2;
        reach[i] = (bounds.high[i] - bounds.low[i]) / 2;
    }
    value_evaluate(&collider->size, moment, size);
    pack_vec3(words + 4 * LS_MESH_MIDDLE, middle);
    pack_vec4(words + 4 * LS_MESH_REACH, reach, size[0] * size[1] * size[2] < 0 ? -1 : 1);
    return bounds.size;
}

void mesh_colliders_pack(const Program *program, const Moment *moment, uint32_t *words) {
    const Scene *scene = program->scene;
    double size = 0;
    size_t count = 0;
    for (const Collider *each = scene->colliders; each < scene->colliders + scene->collider_count;
         each++)
        if (collider_is_mesh(each))
            size =
                fmax(size, pack_mesh(program, each, moment, words + count++ * 4 * LS_MESH_VECTORS));
    if (count > 0)
        words[4 * LS_MESH_MIDDLE + 3] = pack_float(size);
}
