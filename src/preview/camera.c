#include "preview/camera.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    Viewpoint view;
} NAMED_VIEWS[] = {
    {"front", {true, 0, 0}},  {"right", {true, 90, 0}}, {"top", {true, 0, 90}},
    {"back", {true, 180, 0}}, {"left", {true, -90, 0}}, {"bottom", {true, 0, -90}},
};

enum {
    SQUARE_VIEWS = 3 /* the first named views, one along each axis */
};

static const Viewpoint CORNER_VIEW = {true, 30, 25};
static const double USUAL_FOV = 40, FILLED_SHARE = 0.92;

Status viewpoint_parse(const char *text, Viewpoint *view, Error *error) {
    for (size_t i = 0; i < COUNT_OF(NAMED_VIEWS); i++) {
        if (strcmp(text, NAMED_VIEWS[i].name) == 0) {
            *view = NAMED_VIEWS[i].view;
            return STATUS_OK;
        }
    }
    char *comma = NULL;
    char *end = NULL;
    *view = (Viewpoint){true, strtod(text, &comma)};
    if (comma != text && *comma == ',')
        view->elevation = strtod(comma + 1, &end);
    if (end && end != comma + 1 && !*end && fabs(view->azimuth) <= 360 &&
        fabs(view->elevation) <= 90)
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "\"%s\" is not a view; give front, back, left, right, top, bottom, or "
                     "AZIMUTH,ELEVATION in degrees, such as 30,25",
                     text);
}

static void turn(Camera *camera, Viewpoint view, char up_axis) {
    double azimuth = view.azimuth * M_PI / 180;
    double elevation = view.elevation * M_PI / 180;
    *camera = (Camera){{
        {cos(azimuth), 0, -sin(azimuth)},
        {-sin(azimuth) * sin(elevation), cos(elevation), -cos(azimuth) * sin(elevation)},
        {sin(azimuth) * cos(elevation), sin(elevation), cos(azimuth) * cos(elevation)},
    }};
    /* A Z-up bake holds (x, -z, y), so the same turn of the camera gives the same picture. */
    for (int axis = 0; up_axis == 'Z' && axis < CAMERA_AXES; axis++) {
        double *along = camera->axes[axis];
        double y = along[1];
        along[1] = -along[2];
        along[2] = y;
    }
}

/* Ranks the samples along one axis, leaving out those further than `reach` from the center. */
static void rank(const Camera *camera, const Survey *survey, int axis, double reach,
                 Ranking *ranking) {
    ranking->count = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const float *position = survey->samples[i].position;
        if (fabs(camera_offset(camera, CAMERA_RIGHT, position)) <= reach &&
            fabs(camera_offset(camera, CAMERA_UP, position)) <= reach)
            ranking->values[ranking->count++] = camera_offset(camera, axis, position);
    }
    ranking_sort(ranking);
}

/* Frames the samples within `reach`, less a `trim` of them at each end. The frame then grows back
 * over those that are near, so that a shape with sharp edges is shown whole. */
static void frame_samples(Camera *camera, const Survey *survey, double reach, double trim,
                          Ranking *ranking) {
    Camera framed = *camera;
    for (int axis = 0; axis < CAMERA_AXES; axis++) {
        rank(camera, survey, axis, reach, ranking);
        double low = ranking_at(ranking, trim);
        double high = ranking_at(ranking, 1 - trim);
        double slack = 0.06 * (high - low);
        low = fmax(low - slack, ranking_at(ranking, 0));
        high = fmin(high + slack, ranking_at(ranking, 1));
        framed.center[axis] += (low + high) / 2;
        framed.extent[axis] = high - low;
    }
    *camera = framed;
}

static double breadth(const Camera *camera) {
    return fmax(camera->extent[CAMERA_RIGHT], camera->extent[CAMERA_UP]);
}

static Viewpoint choose_view(const Survey *survey, char up_axis, Ranking *ranking) {
    for (size_t i = 0; i < SQUARE_VIEWS; i++) {
        Camera camera;
        turn(&camera, NAMED_VIEWS[i].view, up_axis);
        frame_samples(&camera, survey, INFINITY, 0.01, ranking);
        if (camera.extent[CAMERA_TOWARD] <= 1e-5 * breadth(&camera))
            return NAMED_VIEWS[i].view;
    }
    return CORNER_VIEW;
}

static void frame_action(Camera *camera, const Survey *survey, Viewpoint view, char up_axis,
                         Ranking *ranking) {
    turn(camera, view, up_axis);
    /* A stray is a particle that is far from the middle four fifths of them. */
    frame_samples(camera, survey, INFINITY, 0.1, ranking);
    double reach = breadth(camera) > 0 ? 2 * breadth(camera) : INFINITY;
    frame_samples(camera, survey, reach, 0.005, ranking);
    double least = breadth(camera) > 0 ? 0.05 * breadth(camera) : 1;
    for (int axis = 0; axis < CAMERA_AXES; axis++)
        camera->extent[axis] = fmax(camera->extent[axis], least);
}

Space camera_space(const Camera *camera, Place origin) {
    Space space = {0};
    for (int axis = 0; axis < 3; axis++)
        space.axes[axis] = (Place){camera->axes[CAMERA_RIGHT][axis], camera->axes[CAMERA_UP][axis],
                                   camera->axes[CAMERA_TOWARD][axis]};
    space.origin =
        place_minus(space_turn(&space, place_times(origin, -1)), place_of(camera->center));
    return space;
}

static Place find_middle(const Survey *survey, Place origin, char up_axis, Ranking *ranking) {
    Camera camera;
    frame_action(&camera, survey, NAMED_VIEWS[0].view, up_axis, ranking);
    for (int axis = 0; axis < CAMERA_AXES; axis++)
        origin = place_step(origin, place_of(camera.axes[axis]), camera.center[axis]);
    return origin;
}

/* From straight above or below, it is the view "top" or "bottom". */
static Viewpoint view_from(Place way, char up_axis) {
    if (up_axis == 'Z')
        way = (Place){way.x, way.z, -way.y};
    double level = hypot(way.x, way.z);
    return (Viewpoint){true, level > 1e-12 * fabs(way.y) ? atan2(way.x, way.z) * 180 / M_PI : 0,
                       atan2(way.y, level) * 180 / M_PI};
}

Status camera_aim(Camera *camera, const Survey *survey, const CameraOptions *options, Place origin,
                  char up_axis, Error *error) {
    Ranking ranking = {memory_allocate(survey->count, sizeof(double))};
    if (!ranking.values)
        return error_memory(error);
    Viewpoint view = options->view;
    if (options->has_position) {
        Place target =
            options->has_target ? options->target : find_middle(survey, origin, up_axis, &ranking);
        view = view_from(place_minus(options->position, target), up_axis);
    }
    frame_action(camera, survey, view.given ? view : choose_view(survey, up_axis, &ranking),
                 up_axis, &ranking);
    memory_free(ranking.values);

    Space space = camera_space(camera, origin);
    if (options->has_position || options->has_target)
        camera->eye =
            space_apply(&space, options->has_position ? options->position : options->target);
    if (options->has_position || options->fov > 0)
        camera->slope = tan((options->fov > 0 ? options->fov : USUAL_FOV) * M_PI / 360);
    camera->backs_off = !options->has_position;
    return STATUS_OK;
}

double camera_scale(const Camera *camera, int width, int height) {
    return FILLED_SHARE *
           fmin(width / camera->extent[CAMERA_RIGHT], height / camera->extent[CAMERA_UP]);
}

/* The least z from which the eye sees every sample that the camera has framed. */
static double back_off(const Lens *lens, const Survey *survey, double focal) {
    const Camera *camera = &lens->camera;
    double least = 0;
    for (size_t i = 0; i < survey->count; i++) {
        double offsets[CAMERA_AXES];
        bool framed = true;
        for (int axis = 0; axis < CAMERA_AXES; axis++) {
            offsets[axis] = camera_offset(camera, axis, survey->samples[i].position);
            framed &= fabs(offsets[axis]) <= 0.501 * camera->extent[axis];
        }
        double share = fmax(fabs(offsets[CAMERA_RIGHT]) / lens->width,
                            fabs(offsets[CAMERA_UP]) / lens->height);
        if (framed)
            least = fmax(least, offsets[CAMERA_TOWARD] + 2 * focal * share / FILLED_SHARE);
    }
    return least;
}

Lens lens_make(const Camera *camera, const Survey *survey, int width, int height, double zoom) {
    double fitting = camera_scale(camera, width, height);
    Lens lens = {*camera, width, height, zoom * fitting, .nearest = INFINITY};
    if (!camera_has_perspective(camera))
        return lens;
    double focal = height / (2 * camera->slope), depth = camera->extent[CAMERA_TOWARD];
    if (camera->backs_off)
        lens.camera.eye.z =
            fmax(fmax(focal / fitting, 0.6 * depth), back_off(&lens, survey, focal));
    lens.scale = zoom * focal;
    lens.reach = fmax(lens.camera.eye.z, 0.25 * depth);
    lens.nearest = lens.camera.eye.z - 1e-4 * lens.reach;
    return lens;
}
