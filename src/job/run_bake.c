/* One bake: from its scene, through the simulation, to its frames and checkpoints. */
#include "job/run_parts.h"

#include "bake/checkpoint.h"
#include "bake/folder.h"
#include "bake/kept.h"
#include "bake/writer.h"
#include "base/clock.h"
#include "base/stop.h"
#include "formats/output.h"
#include "job/reads.h"
#include "job/replay.h"
#include "job/walk.h"
#include "program/portable.h"
#include "scene/resolved.h"

typedef struct BakeRun {
    Run *run;
    const RunOptions *options;
    RunReport *report;
    Program *program;
    BakeDescription description;
    const FrameList *asked;
    Task *task;
    SavedRun origin;
    Sim *sim;
    int32_t from, to; /* the frames that the simulation spans */
    /* This task's two latest checkpoints, newest first; INT64_MIN for none. */
    int64_t checkpoints[2];
} BakeRun;

/* Other tasks may need the checkpoints outside this task's frames, unless it made them itself.
 * Those inside, from its earlier attempts too, are of use only until two newer ones exist. */
static Status prune_checkpoints(BakeRun *bake, int32_t newest, Error *error) {
    const Lease *lease = task_lease(bake->task);
    int64_t previous = bake->checkpoints[0], older = bake->checkpoints[1];
    bake->checkpoints[0] = newest;
    bake->checkpoints[1] = previous;
    if (previous == INT64_MIN)
        previous = bake->from;
    int32_t first, last;
    frame_list_span(bake->asked, &first, &last);
    if (older != INT64_MIN && older < first)
        TRY(lease_clear_shelf(lease, SHELF_CHECKPOINTS, older, older, error));
    return lease_clear_shelf(lease, SHELF_CHECKPOINTS, first, previous - 1, error);
}

static Status save_checkpoint(BakeRun *bake, Error *error) {
    double started = clock_seconds();
    SavedRun saved;
    TRY(sim_save(bake->sim, &saved, error));
    Status status =
        checkpoint_save(task_lease(bake->task), task_description(bake->task), &saved, error);
    sim_release_snapshot(saved.columns);
    bake->run->totals->write += clock_seconds() - started;
    TRY(status);
    return prune_checkpoints(bake, sim_frame(bake->sim), error);
}

static void show_progress(const BakeRun *bake, int64_t frame) {
    progress_update(bake->options->progress,
                    (Progress){bake->report->directory, "frames", (uint64_t)(frame - bake->from),
                               (uint64_t)((int64_t)bake->to - bake->from + 1)});
}

static Status stand_at_frame(void *context, Sim *sim, bool leaving, Error *error) {
    BakeRun *bake = context;
    int64_t frame = sim_frame(sim), every = bake->options->checkpoint_every;
    show_progress(bake, frame);
    TRY(lease_check(task_lease(bake->task), error));
    if (frame == bake->from)
        return STATUS_OK;
    if (leaving && frame < bake->to) {
        /* Without this checkpoint the bake still resumes, only from further back. */
        if (save_checkpoint(bake, error) != STATUS_OK)
            report(bake->options->reporter, REPORT_WARNING, "no checkpoint was saved: %s",
                   error->message);
        return STATUS_OK;
    }
    int64_t elapsed = frame - program_scene(bake->program)->time.start;
    return every > 0 && (leaving || elapsed % every == 0) ? save_checkpoint(bake, error)
                                                          : STATUS_OK;
}

static Status write_frame(void *context, FrameSource *frame, Error *error) {
    const BakeRun *bake = context;
    return task_write(bake->task, frame, NULL, error);
}

static SimOptions sim_options(const BakeRun *bake, Gpu *gpu) {
    const RunOptions *options = bake->options;
    return (SimOptions){.gpu = gpu,
                        .program = bake->program,
                        .shard = options->shard,
                        .shard_count = options->shard_count,
                        .origin = bake->origin,
                        .snapshots = walk_snapshots(options->threads),
                        .bounds = true,
                        .reporter = options->reporter};
}

static ReplayOptions replay_options(const BakeRun *bake, Gpu *gpu) {
    return (ReplayOptions){bake->report->directory, &bake->description, sim_options(bake, gpu),
                           bake->options->progress};
}

static Status replay(BakeRun *bake, Gpu *gpu, Error *error) {
    ReplayOptions options = replay_options(bake, gpu);
    bool origin_agrees;
    TRY(replay_bake(&options, &origin_agrees, error));
    if (!origin_agrees) {
        checkpoint_close(&bake->origin);
        bake->origin = (SavedRun){0};
    }
    task_accept_bake(bake->task, origin_agrees ? &bake->origin.state.frame : NULL);
    return STATUS_OK;
}

static Status create_sim(BakeRun *bake, Gpu *gpu, Error *error) {
    SimOptions sim = sim_options(bake, gpu);
    double started = clock_seconds();
    TRY(sim_create(&sim, &bake->sim, error));
    bake->run->totals->setup += clock_seconds() - started - sim_totals(bake->sim).compile;
    bake->from = sim_frame(bake->sim);
    bake->run->totals->gpu = *gpu_info(gpu);
    return stop_signal() ? stop_error(error) : STATUS_OK;
}

static Status write_scene(const void *context, JsonWriter *json, Error *error) {
    const BakeRun *bake = context;
    return scene_write_resolved(bake->run->file, program_scene(bake->program), bake->report->wedge,
                                json, error);
}

static Status begin(BakeRun *bake, const BakeMaker *maker, Error *error) {
    Run *run = bake->run;
    if (bake->options->mode == TASK_REPLACE)
        TRY(run_drop_link(run, bake->report->directory, error));
    TRY(task_begin(bake->task, maker, error));
    /* The first bake of a sweep is the first to be replaced, so its lease speaks for the run. */
    if (!lease_is_held(&run->anchor))
        TRY(lease_take(bake->report->directory, task_lease(bake->task), &run->anchor, error));
    TRY(run_save_index(run, task_lease(bake->task), error));
    return kept_save(bake->task, bake->options->sync, write_scene, bake, error);
}

/* Finds the mistakes in the user's kernels without a device. */
static Status check_kernels(const BakeRun *bake, Error *error) {
    if (program_scene(bake->program)->kernel_count == 0)
        return STATUS_OK;
    Spirv spirv = {0};
    Status status = portable_compile(bake->program, NULL, &spirv, error);
    spirv_free(&spirv);
    return status;
}

/* The folder is touched only once the kernels have compiled, so a mistake in one costs no bake. */
static Status simulate(BakeRun *bake, Error *error) {
    Gpu *gpu;
    Status opened = device_get(&bake->run->device, &gpu, error);
    Error mistake = {0};
    /* A farm retries a task that lacked a device, which is no use if its kernel is wrong too. */
    if (opened == STATUS_DEVICE && check_kernels(bake, &mistake) == STATUS_INVALID)
        return error_set(error, STATUS_INVALID, "%s", mistake.message);
    TRY(opened);
    if (task_crosses_corrections(bake->task))
        TRY(replay(bake, gpu, error));
    TRY(create_sim(bake, gpu, error));
    BakeMaker maker = run_describe_maker(gpu_info(gpu));
    TRY(begin(bake, &maker, error));
    if (bake->origin.columns) {
        bake->report->resumed = true;
        bake->report->resumed_frame = bake->from;
        report(bake->options->reporter, REPORT_NOTE, "%s: resuming from the checkpoint of frame %d",
               bake->report->directory, bake->from);
    }
    RowLayout rows;
    bool packs = writer_takes_packed(&bake->description.output, &rows);
    WalkOptions walk = {.sim = bake->sim,
                        .program = bake->program,
                        .frames = task_frames(bake->task),
                        .threads = bake->options->threads,
                        .layout = &bake->description.output.layout,
                        .rows = packs ? &rows : NULL,
                        .visit = write_frame,
                        .at_frame = stand_at_frame,
                        .context = bake};
    TRY(walk_frames(&walk, error));
    show_progress(bake, (int64_t)bake->to + 1);
    return STATUS_OK;
}

static Status plan(BakeRun *bake, const Scene *scene, Error *error) {
    const RunOptions *options = bake->options;
    const char *directory = bake->report->directory;
    TRY(program_create(scene, options->reporter, &bake->program, error));
    TRY(run_describe(options, bake->program, directory, &bake->description, error));
    TRY(reads_add_program(&bake->run->reads, bake->program, error));
    TRY(run_check_replacement(bake->run, directory, error));
    TRY(run_check_index(bake->run, error));
    bake->asked = options->frames ? options->frames : &scene->output.frames;
    TaskOptions task = {.directory = directory,
                        .description = &bake->description,
                        .frames = bake->asked,
                        .mode = options->mode,
                        .sync = options->sync,
                        .threads = options->threads,
                        .reporter = options->reporter,
                        .reads = &bake->run->reads,
                        .anchor = &bake->run->anchor,
                        .vacated = bake->run->vacated};
    TRY(task_create(&task, &bake->task, error));
    if (task_crosses_corrections(bake->task)) {
        ReplayOptions replay = replay_options(bake, NULL);
        TRY(replay_check_possible(&replay, error));
    }
    bake->report->estimate = run_estimate(options, bake->program, bake->task, directory);
    int32_t first;
    if (frame_list_span(task_frames(bake->task), &first, &bake->to) && task_continues(bake->task) &&
        !options->dry_run)
        TRY(checkpoint_find(directory, task_description(bake->task), first, options->reporter,
                            &bake->origin, error));
    return STATUS_OK;
}

static Status perform(BakeRun *bake, Error *error) {
    bool idle = task_frames(bake->task)->count == 0;
    Status status = idle ? begin(bake, NULL, error) : simulate(bake, error);
    TRY(task_finish(bake->task, status, error));
    if (idle)
        progress_update(bake->options->progress, (Progress){bake->report->directory, "frames"});
    if (!task_totals(bake->task).complete || bake->options->checkpoint_every > 0)
        return STATUS_OK;
    return lease_clear_shelf(task_lease(bake->task), SHELF_CHECKPOINTS, INT32_MIN, INT32_MAX,
                             error);
}

static void add_sim_totals(RunTotals *totals, SimTotals more) {
    SimTotals *sum = &totals->sim;
    sum->compile += more.compile;
    sum->simulate += more.simulate;
    sum->read_back += more.read_back;
    sum->longest_submission = more.longest_submission; /* the wedges share the device */
    sum->particle_steps += more.particle_steps;
    sum->pairs += more.pairs;
    sum->device_bytes = size_max(sum->device_bytes, more.device_bytes);
    sum->staging_bytes = size_max(sum->staging_bytes, more.staging_bytes);
    sum->fused = more.fused && (sum->fused || !totals->simulated);
    totals->simulated = true;
}

static void account(const BakeRun *bake, Status status) {
    RunTotals *totals = bake->run->totals;
    RunReport *report = bake->report;
    report->task = task_totals(bake->task);
    report->succeeded = status == STATUS_OK;
    totals->write += report->task.seconds;
    totals->frames_written += report->task.frames;
    totals->frames_kept += report->task.frames_kept;
    totals->bytes_written += report->task.bytes;
    if (bake->sim)
        add_sim_totals(totals, sim_totals(bake->sim));
    bake->options->receive(bake->options->context, report);
}

Status run_bake(Run *run, const Scene *scene, RunReport *report, Error *error) {
    BakeRun bake = {.run = run,
                    .options = run->options,
                    .report = report,
                    .checkpoints = {INT64_MIN, INT64_MIN}};
    Status status = plan(&bake, scene, error);
    run->totals->setup += clock_seconds() - run->bake_start;
    if (status == STATUS_OK) {
        if (run->options->dry_run)
            run_foresee_memory(run, bake.program, &report->estimate);
        status = run->options->dry_run ? check_kernels(&bake, error) : perform(&bake, error);
        account(&bake, status);
    }
    double closing = clock_seconds();
    sim_destroy(bake.sim);
    run->totals->close += clock_seconds() - closing;
    if (run->last_bake) /* giving up the lease can take a third as long as closing a GPU */
        device_dismiss(&run->device);
    checkpoint_close(&bake.origin);
    task_destroy(bake.task);
    program_destroy(bake.program);
    run->bake_start = clock_seconds();
    return status;
}
