/* A camera that frames the action by itself, as far as it is not told where to be. */
#pragma once

#include "preview/place.h"
#include "preview/survey.h"

/* In degrees. Azimuth 0 is the front, 90 the +X side; elevation 90 looks straight down. */
typedef struct Viewpoint {
    bool given;
    double azimuth, elevation;
} Viewpoint;

/* Takes "front", "top" and the like, or "AZIMUTH,ELEVATION". The caller adds where. */
Status viewpoint_parse(const char *text, Viewpoint *view, Error *error);

/* Places are in the frames' own units and axes. With neither a position nor a field of view, the
 * camera is orthographic. */
typedef struct CameraOptions {
    Viewpoint view;
    bool has_position, has_target;
    Place position, target;
    double fov; /* degrees from the top of a picture to its bottom; 0 if not given */
} CameraOptions;

enum {
    CAMERA_RIGHT,
    CAMERA_UP,
    CAMERA_TOWARD, /* the viewer */
    CAMERA_AXES,
};

typedef struct Camera {
    double axes[CAMERA_AXES][3];
    double center[CAMERA_AXES], extent[CAMERA_AXES]; /* of the action, along each; extents > 0 */
    Place eye;                                       /* its offset from that center */
    double slope;   /* of the view's top; 0 without perspective, when the eye's z means nothing */
    bool backs_off; /* the eye's z is left to lens_make */
} Camera;

static inline bool camera_has_perspective(const Camera *camera) {
    return camera->slope > 0;
}

/* Without a view, looks squarely at flat action and from above a corner at any other. The
 * survey's positions are relative to `origin`. */
Status camera_aim(Camera *camera, const Survey *survey, const CameraOptions *options, Place origin,
                  char up_axis, Error *error);

/* How far a position lies from the center of the action. */
static inline double camera_offset(const Camera *camera, int axis, const float position[3]) {
    const double *along = camera->axes[axis];
    return along[0] * position[0] + along[1] * position[1] + along[2] * position[2] -
           camera->center[axis];
}

/* Takes a position of the frames to those offsets. */
Space camera_space(const Camera *camera, Place origin);

/* The pixels to a unit of length at which the action fills a picture, with a margin. */
double camera_scale(const Camera *camera, int width, int height);

/* A camera and the picture that it makes. Places are offsets from the center of the action. */
typedef struct Lens {
    Camera camera;
    int width, height;
    double scale;   /* pixels to a unit of length; with perspective, at a distance of 1 */
    double reach;   /* with perspective, about how far away the action is */
    double nearest; /* the greatest z that it takes in */
} Lens;

Lens lens_make(const Camera *camera, const Survey *survey, int width, int height, double zoom);

/* How much larger perspective makes things at this z than at the action. */
static inline double lens_gain(const Lens *lens, double z) {
    return camera_has_perspective(&lens->camera) ? lens->reach / (lens->camera.eye.z - z) : 1;
}

/* Pixels from the top left corner, and as z a nearness that is linear across the picture of a flat
 * thing. Only for a place that the lens takes in. */
static inline Place lens_project(const Lens *lens, Place place) {
    bool perspective = camera_has_perspective(&lens->camera);
    double scale = perspective ? lens->scale / (lens->camera.eye.z - place.z) : lens->scale;
    return (Place){lens->width / 2.0 + (place.x - lens->camera.eye.x) * scale,
                   lens->height / 2.0 - (place.y - lens->camera.eye.y) * scale,
                   perspective ? lens_gain(lens, place.z) : place.z * scale};
}

/* What a step toward the eye, as long as a pixel is wide there, adds to a nearness. */
static inline double lens_pixel_depth(const Lens *lens, double nearness) {
    return camera_has_perspective(&lens->camera) ? nearness / lens->scale : 1;
}

/* The way from a place to the eye. */
static inline Place lens_toward(const Lens *lens, Place place) {
    return camera_has_perspective(&lens->camera) ? place_minus(lens->camera.eye, place)
                                                 : (Place){0, 0, 1};
}
