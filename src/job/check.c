#include "job/check.h"

#include "bake/family.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/stop.h"
#include "compare/golden.h"
#include "job/check_guard.h"
#include "job/check_simulate.h"
#include "job/device.h"
#include "job/reads.h"

#include <stdio.h>
#include <string.h>

/* What lasts from scene to scene. */
typedef struct Session {
    const CheckOptions *options;
    LazyDevice device;
    bool no_device;
} Session;

/* One scene file and its golden. */
typedef struct Subject {
    const char *path;
    char *golden_path;
    FileKind golden_kind;
    SceneFile *file;
    size_t wedge_count, run_count;
    Text synopsis; /* if it is needed */
    Golden golden;
} Subject;

/* One wedge of it, or all of it. */
typedef struct Trial {
    CheckResult result;
    Scene *scene;
    Program *program;
    char *bake_path;
    FrameSequence bake;
    Digests made, baked;
    Explanation explanation;
} Trial;

/* An update of one golden. */
typedef struct Renewal {
    Golden fresh;
    Explanation furthest;
    Text remarks;
} Renewal;

static void trial_free(Trial *trial) {
    program_destroy(trial->program);
    scene_destroy(trial->scene);
    sequence_close(&trial->bake);
    memory_free(trial->bake_path);
    digests_free(&trial->made);
    digests_free(&trial->baked);
    explain_free(&trial->explanation);
    memset(trial, 0, sizeof *trial);
}

static Status trial_build(const Session *session, Subject *subject, Trial *trial, Error *error) {
    const Reporter *reporter = session->options->gpu.reporter;
    trial->explanation.comparison.labels[SIDE_A] = "the scene";
    trial->explanation.comparison.labels[SIDE_B] = "the golden";
    TRY(scene_build(subject->file, trial->result.wedge, reporter, &trial->scene, error));
    return program_create(trial->scene, reporter, &trial->program, error);
}

static Status prepare_simulation(Session *session, Trial *trial, CheckSimulation *simulation,
                                 Error *error) {
    const CheckOptions *options = session->options;
    Gpu *gpu = NULL;
    Status status = device_get(&session->device, &gpu, error);
    session->no_device = status != STATUS_OK;
    TRY(status);
    trial->result.frames += frame_list_size(&trial->scene->output.frames);
    *simulation = (CheckSimulation){gpu,
                                    trial->program,
                                    trial->bake.bake ? &trial->bake : NULL,
                                    trial->scene->path,
                                    options->gpu.reporter,
                                    options->progress};
    return STATUS_OK;
}

static void deliver(Session *session, CheckResult *result, const Error *outcome, double began) {
    result->error = outcome;
    result->seconds = clock_seconds() - began;
    result->remarks = result->remarks ? result->remarks : "";
    session->options->receive(session->options->context, result);
    /* A device that has failed is of no further use, but a fresh one may serve the next scene. */
    if (outcome->status == STATUS_DEVICE || outcome->status == STATUS_MEMORY) {
        device_close(&session->device);
        session->device = (LazyDevice){.options = session->options->gpu};
    }
}

static bool session_over(const Session *session) {
    return session->no_device || stop_signal() != 0;
}

static Status open_bake(const Subject *subject, Trial *trial, Error *error) {
    trial->bake_path =
        subject->wedge_count > 0
            ? path_join(subject->golden_path, family_wedge_name(trial->result.wedge).string)
            : memory_copy_string(subject->golden_path);
    if (!trial->bake_path)
        return error_memory(error);
    trial->result.golden = trial->bake_path;
    bool exists;
    TRY(bake_exists(trial->bake_path, &exists, error));
    if (!exists)
        return error_set(error, STATUS_DIFFERENT,
                         "no golden: %s holds no bake; make one with `lodestone run`",
                         trial->bake_path);
    TRY(sequence_open(trial->bake_path, &trial->bake, error));
    if (bake_description(trial->bake.bake)->shard_count > 0)
        return error_set(error, STATUS_INVALID,
                         "%s is one shard of a bake; join them with `lodestone merge`",
                         trial->bake_path);
    return STATUS_OK;
}

/* `before` is what the golden was made with. */
static Status conclude(Trial *trial, const CorrectionList *before, bool fast, Error *error) {
    Explanation *explanation = &trial->explanation;
    TRY(explain_conclude(trial->program, before, explanation, error));
    if (!comparison_failed(&explanation->comparison))
        return STATUS_OK;
    Text *report = &explanation->report;
    if (fast && !explanation->comparison.measured)
        text_append(report, "\nfast math repeats only on one device and driver; compare it with a "
                            "bake, within --atol and --rtol");
    if (trial->scene->check.given && !explanation->comparison.measured)
        text_append(report, "\nthe scene's tolerances apply only where the golden is a bake");
    TRY(text_check(report, error));
    return error_set(error, STATUS_DIFFERENT, "%s", text_string(report));
}

static Status judge_by_bake(Session *session, const Subject *subject, Trial *trial, Error *error) {
    TRY(open_bake(subject, trial, error));
    const BakeDescription *description = bake_description(trial->bake.bake);
    Comparison *comparison = &trial->explanation.comparison;
    TRY(explain_since_bake(trial->program, subject->file, trial->bake.bake,
                           session->options->gpu.reporter, &trial->explanation, error));
    CheckSimulation simulation;
    TRY(prepare_simulation(session, trial, &simulation, error));
    const Tolerance *flags = &session->options->tolerance;
    const Tolerance *tolerance = flags->given ? flags : &trial->scene->check;
    if (tolerance->given) {
        TRY(check_measure(&simulation, *tolerance, comparison, error));
        TRY(comparison_check_names(comparison, flags, error));
    } else {
        TRY(digests_read_bake(&trial->baked, trial->bake.bake, error));
        TRY(check_digest(&simulation, &trial->made, error));
        TRY(digests_compare(&trial->made, &trial->baked, comparison, error));
    }
    return conclude(trial, &description->corrections,
                    description->fast || trial->scene->math == MATH_FAST, error);
}

/* Simulates the trial's wedge into `made`, and compares it with the golden's if there is one. */
static Status digest_and_compare(Session *session, const Subject *subject, Trial *trial,
                                 Digests *made, Error *error) {
    size_t wedge = trial->result.wedge;
    const Digests *expected =
        wedge < subject->golden.run_count ? &subject->golden.runs[wedge] : NULL;
    Explanation *explanation = &trial->explanation;
    if (subject->wedge_count > 0)
        TRY(synopsis_wedge(subject->file, wedge, &made->wedge, error));
    if (expected)
        TRY(explain_since_golden(trial->program, subject->synopsis.bytes, made->wedge.bytes,
                                 &subject->golden, wedge, explanation, error));
    CheckSimulation simulation;
    TRY(prepare_simulation(session, trial, &simulation, error));
    simulation.expected = expected;
    simulation.run_count = session->options->update ? subject->run_count : 0;
    TRY(check_digest(&simulation, made, error));
    if (!expected)
        return STATUS_OK;
    TRY(digests_compare(made, expected, &explanation->comparison, error));
    if (explanation->comparison.differing.count > 0)
        movement_measure(made, expected, &explanation->comparison.differing,
                         &explanation->movement);
    return STATUS_OK;
}

static Status judge(Session *session, Subject *subject, Trial *trial, Error *error) {
    TRY(trial_build(session, subject, trial, error));
    if (subject->golden_kind == FILE_DIRECTORY)
        return judge_by_bake(session, subject, trial, error);
    if (subject->golden_kind == FILE_MISSING)
        return error_set(error, STATUS_DIFFERENT,
                         "no golden at %s; make one with `lodestone check --update`",
                         subject->golden_path);
    if (trial->result.wedge >= subject->golden.run_count)
        return error_set(error, STATUS_DIFFERENT, "the golden lacks this wedge; it holds %zu",
                         subject->golden.run_count);
    TRY(digest_and_compare(session, subject, trial, &trial->made, error));
    return conclude(trial, &subject->golden.runs[trial->result.wedge].corrections,
                    trial->scene->math == MATH_FAST, error);
}

static Status count_golden_runs(const Subject *subject, size_t *count, Error *error) {
    *count = subject->golden.run_count;
    if (subject->golden_kind != FILE_DIRECTORY || subject->wedge_count == 0)
        return STATUS_OK;
    FolderList wedges = {0};
    Status status = family_list_wedges(subject->golden_path, &wedges, error);
    *count = wedges.count;
    family_free(&wedges);
    return status;
}

/* Each wedge gets a result of its own. A failure of the scene as a whole is returned. */
static Status check_wedges(Session *session, Subject *subject, Trial *trial, Error *error) {
    if (subject->golden_kind != FILE_MISSING && subject->golden_kind != FILE_DIRECTORY) {
        if (session->options->tolerance.given)
            return error_set(error, STATUS_INVALID,
                             "%s holds only digests; --atol and --rtol need a bake as --golden",
                             subject->golden_path);
        TRY(golden_load(subject->golden_path, &subject->golden, error));
    }
    if (subject->golden.scene.bytes)
        synopsis_scene(scene_file_root(subject->file), &subject->synopsis);
    TRY(text_check(&subject->synopsis, error));
    for (size_t wedge = 0; wedge < subject->run_count && !session_over(session); wedge++) {
        double began = clock_seconds();
        Error outcome = {0};
        trial->result =
            (CheckResult){subject->path, subject->golden_path, subject->wedge_count > 0, wedge};
        trial->result.explanation = &trial->explanation;
        outcome.status = judge(session, subject, trial, &outcome);
        deliver(session, &trial->result, &outcome, began);
        trial_free(trial);
    }
    size_t held;
    TRY(count_golden_runs(subject, &held, error));
    if (held > subject->run_count)
        return error_set(error, STATUS_DIFFERENT, "the golden holds %zu wedges, and the scene %zu",
                         held, subject->wedge_count);
    return STATUS_OK;
}

static Status digest_wedge(Session *session, Subject *subject, Trial *trial, Golden *fresh,
                           Error *error) {
    TRY(trial_build(session, subject, trial, error));
    if (trial->scene->math == MATH_FAST)
        return error_set(
            error, STATUS_INVALID,
            "%s: a golden needs exact math, since fast math differs from device to "
            "device; pass --math exact, or compare with a bake within --atol and --rtol",
            subject->path);
    Digests *run;
    TRY(golden_add_run(fresh, &run, error));
    TRY(explain_record(trial->program, run, error));
    TRY(digest_and_compare(session, subject, trial, run, error));
    if (trial->result.wedge >= subject->golden.run_count)
        return STATUS_OK;
    return explain_conclude(trial->program, &subject->golden.runs[trial->result.wedge].corrections,
                            &trial->explanation, error);
}

/* For choosing the wedge to tell of. */
static double rate_news(const Explanation *explanation) {
    if (!explanation->compared)
        return -3;
    if (!comparison_failed(&explanation->comparison))
        return explanation->changes.length > 0 ? -1 : -2;
    return explanation->movement.relative;
}

static void keep_furthest(Trial *trial, Renewal *renewal, CheckResult *result) {
    result->wedges_differing += comparison_failed(&trial->explanation.comparison);
    if (rate_news(&trial->explanation) <= rate_news(&renewal->furthest))
        return;
    explain_free(&renewal->furthest);
    renewal->furthest = trial->explanation;
    memset(&trial->explanation, 0, sizeof trial->explanation);
    result->replaced_wedge = trial->result.wedge;
}

static void remark_on_update(const Subject *subject, const CheckResult *result, Text *remarks) {
    size_t held = subject->golden.run_count;
    if (!result->updated && !subject->golden.runs[0].summaries)
        text_append(remarks, "it is from before goldens could explain a failure; to record one "
                             "that can, delete it first\n");
    if (!result->replaced)
        return;
    if (held != subject->run_count)
        text_printf(remarks, "it held %zu run%s, and now holds %zu\n", held, text_plural(held),
                    subject->run_count);
    if (result->wedges_differing == 0)
        text_append(remarks, "no frame that it held has changed\n");
    else if (subject->wedge_count > 0)
        text_printf(remarks, "%zu of %zu wedges differ; %s wedge %zu:\n", result->wedges_differing,
                    subject->wedge_count,
                    result->replaced->movement.summarized ? "the furthest is" : "the first is",
                    result->replaced_wedge);
    if (result->wedges_differing > 0 || result->replaced->changes.length > 0)
        text_printf(remarks, "%s\n", text_string(&result->replaced->report));
}

/* A file that --update may replace is a golden, or at least named as one. */
static Status load_old_golden(const CheckOptions *options, Subject *subject, Error *error) {
    const char *path = subject->golden_path;
    if (subject->golden_kind == FILE_MISSING)
        return reads_check_output(NULL, path, error);
    if (subject->golden_kind != FILE_REGULAR)
        return error_set(error, STATUS_INVALID,
                         "%s: --update writes a .golden file; make a bake with `lodestone run`",
                         path);
    Status status = golden_load(path, &subject->golden, error);
    if (status != STATUS_INVALID)
        return status;
    golden_free(&subject->golden);
    TRY(check_guard_damaged_golden(options, path, error));
    *error = (Error){0};
    return STATUS_OK;
}

/* STEM.golden stands for the scene as its file has it, and for no other scene. */
static Status save_golden(const CheckOptions *options, const Subject *subject, const Golden *fresh,
                          Error *error) {
    const char *path = subject->golden_path;
    if (!options->golden && subject->golden_kind != FILE_MISSING)
        TRY(check_guard_namesake(subject->path, path, error));
    TRY(golden_save(fresh, path, error));
    const SceneOverrides *given = &options->overrides;
    if (!options->golden && (given->setting_count > 0 || given->steps || given->substeps))
        report(options->gpu.reporter, REPORT_WARNING,
               "%s now holds the scene as --set, --steps or --substeps changed it, so `check %s` "
               "without them may fail; to keep both, give the variant a --golden of its own",
               path, subject->path);
    return STATUS_OK;
}

static Status update(Session *session, Subject *subject, Trial *trial, Renewal *renewal,
                     CheckResult *result, Error *error) {
    Golden *fresh = &renewal->fresh;
    TRY(load_old_golden(session->options, subject, error));
    synopsis_scene(scene_file_root(subject->file), &subject->synopsis);
    TRY(text_check(&subject->synopsis, error));
    text_append(&fresh->scene, text_string(&subject->synopsis));
    TRY(text_check(&fresh->scene, error));
    result->wedge_count = subject->wedge_count;
    for (size_t wedge = 0; wedge < subject->run_count; wedge++) {
        trial->result.wedge = wedge;
        Status status = digest_wedge(session, subject, trial, fresh, error);
        result->frames += trial->result.frames;
        keep_furthest(trial, renewal, result);
        trial_free(trial);
        TRY(status);
    }
    const GpuInfo *device = gpu_info(session->device.gpu);
    fresh->numerics = NUMERICS_VERSION;
    snprintf(fresh->device, sizeof fresh->device, "%s", device->name);
    snprintf(fresh->driver, sizeof fresh->driver, "%s", device->driver);
    snprintf(fresh->driver_version, sizeof fresh->driver_version, "%s", device->driver_version);
    if (!golden_agree(&subject->golden, fresh)) {
        TRY(save_golden(session->options, subject, fresh, error));
        result->updated = true;
        result->replaced = renewal->furthest.compared ? &renewal->furthest : NULL;
    }
    remark_on_update(subject, result, &renewal->remarks);
    result->remarks = text_string(&renewal->remarks);
    return text_check(&renewal->remarks, error);
}

static Status open_subject(const CheckOptions *options, Subject *subject, Error *error) {
    FileFacts facts;
    if (file_examine(subject->path, &facts, &(Error){0}) == STATUS_OK &&
        facts.kind == FILE_DIRECTORY)
        return error_set(error, STATUS_INVALID,
                         "%s: no scene to check: this folder holds none as a .json or .jsonc file, "
                         "and the folders in it are not searched",
                         subject->path);
    TRY(scene_file_open(subject->path, &options->overrides, &subject->file, error));
    subject->wedge_count = scene_file_wedge_count(subject->file);
    subject->run_count = size_max(subject->wedge_count, 1);
    subject->golden_path = check_golden_path(options, subject->path);
    if (!subject->golden_path)
        return error_memory(error);
    TRY(file_examine(subject->golden_path, &facts, error));
    subject->golden_kind = facts.kind;
    return STATUS_OK;
}

static void check_scene(Session *session, const char *path, Trial *trial, Renewal *renewal) {
    double began = clock_seconds();
    Subject subject = {path};
    Error outcome = {0};
    Status status = open_subject(session->options, &subject, &outcome);
    CheckResult result = {path, subject.golden_path, .explanation = &trial->explanation};
    if (status == STATUS_OK && session->options->update)
        status = update(session, &subject, trial, renewal, &result, &outcome);
    else if (status == STATUS_OK)
        status = check_wedges(session, &subject, trial, &outcome);
    outcome.status = status;
    if (status != STATUS_OK || session->options->update)
        deliver(session, &result, &outcome, began);
    golden_free(&renewal->fresh);
    explain_free(&renewal->furthest);
    text_free(&renewal->remarks);
    text_free(&subject.synopsis);
    golden_free(&subject.golden);
    scene_file_destroy(subject.file);
    memory_free(subject.golden_path);
}

Status check_run(const CheckOptions *options, Error *error) {
    if (options->golden && options->scene_count > 1)
        return error_set(error, STATUS_INVALID,
                         "--golden is for one scene; without it, each has STEM.golden beside it");
    if (options->tolerance.given && (options->update || !options->golden))
        return error_set(error, STATUS_INVALID,
                         "--atol and --rtol need a bake to compare with: give --golden DIR%s",
                         options->update ? ", without --update" : "");
    TRY(check_guard_outputs(options, error));
    *error = (Error){0}; /* a mistake in a scene is reported when its turn comes */
    struct {
        Trial trial;
        Renewal renewal;
    } *room = memory_allocate(1, sizeof *room);
    if (!room)
        return error_memory(error);
    Session session = {options, {.options = options->gpu}};
    for (size_t i = 0; i < options->scene_count && !session_over(&session); i++)
        check_scene(&session, options->scenes[i], &room->trial, &room->renewal);
    device_close(&session.device);
    memory_free(room);
    return stop_signal() != 0 ? stop_error(error) : STATUS_OK;
}
