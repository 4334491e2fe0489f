/* Working through a clip's samples with several threads. */
#include "base/memory.h"
#include "base/pool.h"
#include "base/stop.h"
#include "formats/clip/parts.h"

enum {
    MOST_THREADS = 8,
    MOST_VOLUMES_AT_ONCE = 2,                 /* each is there twice while it is read */
    MOST_ELEMENTS_AT_ONCE = 32 * 1000 * 1000, /* vertices and triangles, over all the threads */
};

/* Samples being shared out among threads. */
typedef struct Visit {
    ClipVisitor *visit;
    void *context;
    pthread_mutex_t lock;
    size_t next;
    size_t end; /* lowered to a sample that fails, so that the first such is the one reported */
    Error failure;
} Visit;

static bool take_next(Visit *visit, size_t *index) {
    pthread_mutex_lock(&visit->lock);
    *index = visit->next++;
    bool taken = *index < visit->end;
    pthread_mutex_unlock(&visit->lock);
    return taken;
}

static Status visit_some(void *context, Error *error) {
    Visit *visit = context;
    for (size_t index; take_next(visit, &index);) {
        if ((stop_signal() ? stop_error(error) : visit->visit(visit->context, index, error)) ==
            STATUS_OK)
            continue;
        pthread_mutex_lock(&visit->lock);
        if (index < visit->end) {
            visit->end = index;
            visit->failure = *error;
        }
        pthread_mutex_unlock(&visit->lock);
    }
    return STATUS_OK;
}

Status clip_visit(const Clip *clip, size_t first, ClipVisitor *visitor, void *context,
                  Error *error) {
    if (first >= clip->count)
        return STATUS_OK;
    const ClipSample *typical = &clip->entries[0].sample;
    size_t fitting = MOST_ELEMENTS_AT_ONCE / (typical->vertex_count + typical->triangle_count + 1);
    fitting = clip_has_voxels(clip) ? MOST_VOLUMES_AT_ONCE : fitting;
    size_t threads = size_min(size_min(pool_processor_count(), MOST_THREADS), size_max(fitting, 1));
    Visit visit = {visitor, context, PTHREAD_MUTEX_INITIALIZER, first, clip->count};
    Status status = pool_run(size_min(threads, clip->count - first), visit_some, &visit, error);
    pthread_mutex_destroy(&visit.lock);
    TRY(status);
    if (visit.failure.status != STATUS_OK)
        *error = visit.failure;
    return visit.failure.status;
}
