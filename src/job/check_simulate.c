#include "job/check_simulate.h"

#include "compare/encoding.h"
#include "compare/golden.h"
#include "frame/copy.h"
#include "frame/views.h"
#include "job/corrections.h"
#include "job/walk.h"

#include <assert.h>

typedef struct CheckRun {
    const CheckSimulation *simulation;
    Digests *digests;
    Tolerance tolerance;
    Comparison *comparison;
} CheckRun;

static Status show_progress(void *context, Sim *sim, bool leaving, Error *error) {
    (void)leaving;
    (void)error;
    const CheckSimulation *simulation = ((const CheckRun *)context)->simulation;
    const Scene *scene = program_scene(simulation->program);
    int32_t first;
    int32_t last;
    frame_list_span(&scene->output.frames, &first, &last);
    int64_t origin = (int64_t)scene->time.start - scene->time.preroll;
    progress_update(simulation->progress,
                    (Progress){simulation->label, "frames", (uint64_t)(sim_frame(sim) - origin),
                               (uint64_t)(last - origin)});
    return STATUS_OK;
}

static Status simulate(CheckRun *run, size_t threads, WalkVisitor *visit, Error *error) {
    const CheckSimulation *simulation = run->simulation;
    SimOptions sim_options = {.gpu = simulation->gpu,
                              .program = simulation->program,
                              .snapshots = walk_snapshots(threads),
                              .reporter = simulation->reporter};
    WalkOptions walk = {
        .program = simulation->program,
        .frames = &program_scene(simulation->program)->output.frames,
        .threads = threads,
        .keep = simulation->bake ? &bake_description(simulation->bake->bake)->keep : NULL,
        .visit = visit,
        .at_frame = show_progress,
        .context = run,
    };
    Status status = sim_create(&sim_options, &walk.sim, error);
    if (status == STATUS_OK)
        status = walk_frames(&walk, error);
    sim_destroy(walk.sim);
    return status;
}

/* The attributes of a row that differ from those of which the golden has summaries. */
static AttributeMask find_moved(const Digests *digests, size_t row, const Digests *expected) {
    AttributeMask moved = 0;
    size_t other;
    if (!expected || !expected->summaries ||
        !digests_find(expected, digests->rows[row].number, &other))
        return 0;
    for (size_t i = 0; i < digests->layout.attribute_count; i++) {
        int partner = digests_partner(digests, i, expected);
        if (partner >= 0 && digests_summaries(expected, other)[partner].known &&
            digests_of_row(digests, row)[i] != digests_of_row(expected, other)[partner])
            moved |= frame_mask_of(i);
    }
    return moved;
}

/* Each frame has a row of its own, so the threads need no lock. */
static Status digest_frame(void *context, FrameSource *frame, Error *error) {
    const CheckSimulation *simulation = ((CheckRun *)context)->simulation;
    Digests *digests = ((CheckRun *)context)->digests;
    size_t row = 0;
    bool listed = digests_find(digests, frame->info.number, &row);
    assert(listed);
    (void)listed;
    digests->rows[row].count = frame->info.count;
    DigestView view;
    uint64_t hashes[FRAME_MAX_ATTRIBUTES];
    FrameSource *digested = view_digest(&view, frame);
    AttributeMask kept =
        simulation->run_count > 0 ? golden_summarized(digests, simulation->run_count, row) : 0;
    if (kept)
        TRY(summary_measure(digested, kept, digests_summaries(digests, row), error));
    TRY(view_digest_finish(&view, hashes, error));
    for (size_t i = 0; i < frame->info.attribute_count; i++)
        digests_of_row(digests, row)[i] = hashes[i];
    AttributeMask moved = find_moved(digests, row, simulation->expected) & ~kept;
    return moved ? summary_measure(frame, moved, digests_summaries(digests, row), error)
                 : STATUS_OK;
}

Status check_digest(const CheckSimulation *simulation, Digests *digests, Error *error) {
    digests->corrections = corrections_of(simulation->program);
    digests->layout = *program_output(simulation->program);
    const FrameList *frames = &program_scene(simulation->program)->output.frames;
    int32_t number;
    for (int64_t after = INT64_MIN; frame_list_next(frames, after, &number); after = number)
        TRY(digests_add_row(digests, number, error));
    if (simulation->run_count > 0 || (simulation->expected && simulation->expected->summaries))
        TRY(digests_add_summaries(digests, error));
    return simulate(&(CheckRun){simulation, digests}, walk_threads(0), digest_frame, error);
}

static Status measure_loaded(const CheckRun *run, FrameSource *simulated, Frame *frames[SIDE_COUNT],
                             Error *error) {
    const FrameSequence *golden = run->simulation->bake;
    const BakeOutput *output = &bake_description(golden->bake)->output;
    int32_t number = simulated->info.number;
    const Format *formats[SIDE_COUNT] = {0};
    ConvertView view;
    TRY(frame_copy(view_convert(&view, simulated, output->scale, output->up_axis), &frames[SIDE_A],
                   error));
    TRY(sequence_load(golden, number, &frames[SIDE_B], &formats[SIDE_B], error));
    TRY(encoding_align(frames, formats, &run->tolerance, error));
    Difference difference;
    DifferenceOptions options = {{frames[SIDE_A], frames[SIDE_B]}, number, run->tolerance};
    TRY(difference_measure(&options, &difference, error));
    return comparison_add(run->comparison, number, &difference, error);
}

static Status measure_frame(void *context, FrameSource *frame, Error *error) {
    const CheckRun *run = context;
    if (!bake_has_frame(run->simulation->bake->bake, frame->info.number))
        return STATUS_OK;
    Frame *frames[SIDE_COUNT] = {0};
    Status status = measure_loaded(run, frame, frames, error);
    frame_destroy(frames[SIDE_A]);
    frame_destroy(frames[SIDE_B]);
    return status;
}

Status check_measure(const CheckSimulation *simulation, Tolerance tolerance, Comparison *comparison,
                     Error *error) {
    comparison->measured = true;
    TRY(comparison_add_lone_frames(comparison, &program_scene(simulation->program)->output.frames,
                                   &simulation->bake->frames, error));
    /* One thread, because a comparison takes its frames in order. */
    return simulate(&(CheckRun){simulation, NULL, tolerance, comparison}, 1, measure_frame, error);
}
