#include "job/run_parts.h"

#include "bake/family.h"
#include "base/clock.h"
#include "base/stop.h"
#include "job/reads.h"

FolderPath run_bake_folder(const Run *run, size_t wedge) {
    const RunOptions *options = run->options;
    FolderPath folder = folder_path("", run->root);
    if (scene_file_wedge_count(run->file) > 0)
        folder = folder_path(folder.string, family_wedge_name(wedge).string);
    if (options->shard_count > 0)
        folder = folder_path(folder.string,
                             family_shard_name(options->shard, options->shard_count).string);
    return folder;
}

/* The first scene that is built decides the folder. */
static Status build_scene(Run *run, size_t wedge, const Reporter *reporter, Scene **scene,
                          Error *error) {
    TRY(scene_build(run->file, wedge, reporter, scene, error));
    if (run->root)
        return STATUS_OK;
    const char *given = run->options->directory;
    run->root = memory_copy_string(given ? given : (*scene)->output.directory);
    return run->root ? run_prepare_index(run, error) : error_memory(error);
}

/* A mistake in the last wedge should not come to light after the others have taken all night. */
static Status vet_wedge(Run *run, size_t wedge, Error *error) {
    Scene *scene = NULL;
    Status status = build_scene(run, wedge, NULL, &scene, error);
    if (status == STATUS_OK)
        status = reads_add_scene(&run->reads, scene, error);
    scene_destroy(scene);
    if (status != STATUS_OK || run->options->mode != TASK_NEW)
        return status;
    return task_require_no_bake(run_bake_folder(run, wedge).string, error);
}

static Status bake_wedge(Run *run, size_t wedge, Error *error) {
    Scene *scene = NULL;
    Status status = build_scene(run, wedge, run->options->reporter, &scene, error);
    if (status == STATUS_OK) {
        FolderPath folder = run_bake_folder(run, wedge);
        RunReport report = {.directory = folder.string,
                            .wedge = scene_file_wedge_count(run->file) > 0 ? (int64_t)wedge : -1};
        status = run_bake(run, scene, &report, error);
    }
    scene_destroy(scene);
    return status;
}

/* A sweep often reaches values that blow up, which is no reason to lose the wedges after them. */
static Status bake_wedges(Run *run, size_t first, size_t end, Error *error) {
    Error blown = {0};
    for (size_t wedge = first; wedge < end; wedge++) {
        run->last_bake = wedge + 1 == end;
        Status status = stop_signal() ? stop_error(error) : bake_wedge(run, wedge, error);
        if (status == STATUS_NOT_FINITE && scene_file_wedge_count(run->file) > 0)
            error_add(&blown, status, "wedge %zu: %s", wedge, error->message);
        else
            TRY(status);
    }
    *error = blown;
    return blown.status;
}

static Status bake_all(Run *run, Error *error) {
    const RunOptions *options = run->options;
    /* A resumed task may find nothing to do, and then needs no device. */
    if (!options->dry_run && options->mode != TASK_RESUME)
        TRY(device_prefetch(&run->device, error));
    TRY(scene_file_open(options->scene, &options->overrides, &run->file, error));
    size_t first, end;
    TRY(run_select_wedges(run, &first, &end, error));
    for (size_t wedge = first; wedge < end && end - first > 1; wedge++)
        TRY(stop_signal() ? stop_error(error) : vet_wedge(run, wedge, error));
    for (size_t wedge = first; wedge < end && end - first > 1; wedge++)
        TRY(run_check_replacement(run, run_bake_folder(run, wedge).string, error));
    return bake_wedges(run, first, end, error);
}

Status run_scene(const RunOptions *options, RunTotals *totals, Error *error) {
    double started = clock_seconds();
    *totals = (RunTotals){0};
    Run run = {.options = options,
               .totals = totals,
               .device = {.options = options->gpu},
               .bake_start = started};
    Status status = bake_all(&run, error);
    double closing = clock_seconds();
    device_close(&run.device);
    totals->close += clock_seconds() - closing;
    lease_release(&run.anchor);
    readset_free(&run.reads);
    text_free(&run.index);
    memory_free(run.root);
    scene_file_destroy(run.file);
    totals->device = run.device.seconds;
    totals->total = clock_seconds() - started;
    if (status == STATUS_INTERRUPTED)
        return error_set(error, status, "stopped by signal %d; to go on, run again with --resume",
                         stop_signal());
    return status;
}
