/* Pictures of frames: one frame or a contact sheet as PNG, or an animated GIF. Needs no device. */
#pragma once

#include "base/progress.h"
#include "frame/list.h"
#include "preview/renderer.h"
#include "preview/scenery.h"
#include "preview/tiling.h"

enum {
    PREVIEW_LEAST_SIZE = 16,
    PREVIEW_MOST_SIZE = 8192,
};

/* The frames that can be shown. */
typedef struct PreviewSubject {
    const FrameList *frames; /* empty only in a wedge */
    bool numbered;           /* false for a lone file */
    double fps;
    char up_axis; /* 'Y' or 'Z' */
    /* The shot starts empty, and its frames are destroyed whatever the result. */
    Status (*load)(const void *context, int32_t number, Shot *shot, Error *error);
    const void *context;
    Scenery *scenery; /* or null */

    /* A sweep loads nothing itself, and its frames are all those that any wedge has. */
    const struct PreviewSubject *wedges;
    const Caption *captions;
    size_t wedge_count;
    size_t period; /* of the value that changes fastest, if there are others; else 0 */
} PreviewSubject;

typedef struct PreviewOptions {
    const char *path;        /* ends in .png or .gif */
    const FrameList *frames; /* empty for a choice spread over the subject */
    int width, height;       /* of the whole picture; 0 for the default */
    CameraOptions camera;
    Coloring coloring;
    double zoom;     /* 1 fits the action */
    double exposure; /* in stops */
    const ProgressMeter *progress;
} PreviewOptions;

typedef struct PreviewResult {
    const char *kind; /* "frame", "sheet", "sweep", "animation" or "plot" */
    int width, height;
    FrameList frames; /* those shown */
} PreviewResult;

/* Replaces the default size in `result` with the one that the options ask for, if they do. */
void preview_resize(const PreviewOptions *options, PreviewResult *result);

/* Can a picture be written under this name? */
Status preview_check_path(const char *path, Error *error);

/* The result starts zeroed; free its frames whatever the status. */
Status preview_write(const PreviewSubject *subject, const PreviewOptions *options,
                     PreviewResult *result, Error *error);
