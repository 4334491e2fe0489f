#include "frame/share.h"

#include "base/memory.h"
#include "base/pool.h"
#include "base/stop.h"

#include <pthread.h>

typedef struct FrameQueue {
    const FrameShare *share;
    pthread_mutex_t lock; /* for the rest */
    int64_t taken;        /* the last frame handed out; INT64_MAX after a failure */
    size_t begun;
    Progress progress;
} FrameQueue;

static Status take_frames(void *argument, Error *error) {
    FrameQueue *queue = argument;
    const FrameShare *share = queue->share;
    Status status = STATUS_OK;
    int32_t frame;
    pthread_mutex_lock(&queue->lock);
    while (frame_list_next(share->frames, queue->taken, &frame)) {
        queue->taken = frame;
        size_t place = queue->begun++;
        pthread_mutex_unlock(&queue->lock);
        status =
            stop_signal() ? stop_error(error) : share->work(share->context, frame, place, error);
        pthread_mutex_lock(&queue->lock);
        if (status != STATUS_OK)
            queue->taken = INT64_MAX;
        queue->progress.done += status == STATUS_OK;
        progress_update(share->progress, queue->progress);
    }
    pthread_mutex_unlock(&queue->lock);
    return status;
}

Status frame_share(const FrameShare *share, Error *error) {
    uint64_t total = frame_list_size(share->frames);
    FrameQueue queue = {
        share, PTHREAD_MUTEX_INITIALIZER, INT64_MIN, 0, {share->label, "frames", 0, total}};
    progress_update(share->progress, queue.progress);
    return pool_run(size_min(share->threads, total), take_frames, &queue, error);
}
