#include "job/walk.h"

#include "base/stop.h"
#include "frame/views.h"

typedef struct Visit {
    const WalkOptions *options;
    FrameSource *snapshot;
} Visit;

static double fraction_kept(const WalkOptions *options) {
    return options->keep ? *options->keep : program_scene(options->program)->output.keep;
}

static const FrameInfo *layout_shown(const WalkOptions *options) {
    return options->layout ? options->layout : program_output(options->program);
}

static Status show_frame(const WalkOptions *options, FrameSource *snapshot, Error *error) {
    if (snapshot->packed)
        return options->visit(options->context, snapshot, error);
    JoinView join;
    FrameSource *joined;
    TRY(view_join(&join, snapshot, &joined, error));
    KeepView keep;
    FrameSource *kept;
    TRY(view_keep(&keep, joined, fraction_kept(options), &kept, error));
    SelectView select;
    return options->visit(options->context, view_select(&select, kept, layout_shown(options)),
                          error);
}

Status walk_visit_present(const WalkOptions *options, Error *error) {
    FrameSource *snapshot;
    TRY(sim_snapshot(options->sim, NULL, &snapshot, error));
    Status status = show_frame(options, snapshot, error);
    sim_release_snapshot(snapshot);
    return status;
}

static Status visit_frame(void *argument, Error *error) {
    Visit *visit = argument;
    Status status = show_frame(visit->options, visit->snapshot, error);
    sim_release_snapshot(visit->snapshot);
    memory_free(visit);
    return status;
}

static Status hand_over(const WalkOptions *options, Pool *pool, Error *error) {
    Visit *visit = memory_allocate(1, sizeof(Visit));
    if (!visit)
        return error_memory(error);
    visit->options = options;
    const SimPacking packing = {layout_shown(options), options->rows};
    bool may_pack = options->rows && fraction_kept(options) >= 1;
    Status status = sim_snapshot(options->sim, may_pack ? &packing : NULL, &visit->snapshot, error);
    if (status == STATUS_OK)
        return pool_submit(pool, visit_frame, visit, error);
    memory_free(visit);
    return status;
}

static Status drive(const WalkOptions *options, Pool *pool, Error *error) {
    int32_t wanted;
    bool more = frame_list_next(options->frames, INT64_MIN, &wanted);
    while (more) {
        if (sim_frame(options->sim) == wanted) {
            TRY(hand_over(options, pool, error));
            more = frame_list_next(options->frames, wanted, &wanted);
        }
        bool stopping = more && stop_signal() != 0;
        if (options->at_frame)
            TRY(options->at_frame(options->context, options->sim, stopping || !more, error));
        if (stopping)
            return stop_error(error);
        if (more)
            TRY(sim_advance(options->sim, error));
    }
    return sim_conclude(options->sim, error);
}

Status walk_frames(const WalkOptions *options, Error *error) {
    Pool *pool;
    TRY(pool_create(options->threads, &pool, error));
    sim_expect_snapshots(options->sim, frame_list_size(options->frames));
    Status status = drive(options, pool, error);
    if (status == STATUS_OK) {
        sim_drain_snapshots(options->sim);
        status = pool_wait(pool, error);
    }
    pool_destroy(pool);
    return status;
}
