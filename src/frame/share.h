/* Working through a list of frames with several threads. */
#pragma once

#include "base/progress.h"
#include "frame/list.h"

/* `place` counts the list's frames from 0. */
typedef Status FrameWork(void *context, int32_t frame, size_t place, Error *error);

typedef struct FrameShare {
    const FrameList *frames;
    size_t threads;
    const ProgressMeter *progress;
    const char *label;
    FrameWork *work;
    void *context;
} FrameShare;

/* Frames are begun in ascending order, and none after a failure or a request to stop. */
Status frame_share(const FrameShare *share, Error *error);
