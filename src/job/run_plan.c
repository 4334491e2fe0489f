/* What a scene's bake will be, and what it will take, before any device is opened. */
#include "job/run_parts.h"

#include "base/directory.h"
#include "base/process.h"
#include "job/corrections.h"
#include "scene/load.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    LEAST_BINDING_BYTES = 128 * 1024 * 1024, /* so much fits on any device */
    MANY_FRAMES = 10000,
    SAMPLED_FRAMES = 1000,
    RECORD_BYTES = 4096, /* a record takes a block of the disk */
};

static Status check_frames(const FrameList *frames, const Timeline *time, Error *error) {
    int32_t first, last;
    if (!frames || !frame_list_span(frames, &first, &last) ||
        (first >= time->start && last <= time->end))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "--frames: frame %d is outside the scene's frames, %d to %d",
                     first < time->start ? first : last, time->start, time->end);
}

Status run_describe(const RunOptions *options, const Program *program, const char *directory,
                    BakeDescription *description, Error *error) {
    const Scene *scene = program_scene(program);
    const Output *output = &scene->output;
    TRY(check_frames(options->frames, &scene->time, error));
    *description = (BakeDescription){.numerics = NUMERICS_VERSION,
                                     .fast = scene->math == MATH_FAST,
                                     .fps = scene->time.fps,
                                     .keep = output->keep,
                                     .output = {.format_count = output->format_count,
                                                .layout = *program_output(program),
                                                .scale = output->scale,
                                                .meters_per_unit = output->meters_per_unit,
                                                .up_axis = output->up_axis},
                                     .frames = output->frames,
                                     .samples = scene_samples(scene)};
    program_fingerprint(program, &description->fingerprint);
    description->corrections = corrections_of(program);
    snprintf(description->name, sizeof description->name, "%s", output->name);
    snprintf(description->pattern, sizeof description->pattern, "%s",
             output->pattern ? output->pattern : "");
    snprintf(description->prim, sizeof description->prim, "%s", output->prim ? output->prim : "");
    if (output->instance)
        TRY(description_set_instance(description, directory, output->instance,
                                     output->instance_is_absolute, error));
    for (size_t i = 0; i < output->format_count; i++) {
        description->output.formats[i] = output->formats[i];
        if (format_check(output->formats[i], program_output(program), error) != STATUS_OK)
            return error_prefix(error, "%s: output: ", scene->path);
    }
    description_sort_formats(&description->output);
    if (options->shard_count == 0)
        return STATUS_OK;
    description_make_shard(description, options->shard, options->shard_count);
    return program_check_shardable(program, 0, options->reporter, error);
}

BakeMaker run_describe_maker(const GpuInfo *device) {
    BakeMaker maker = {
        .release = LODESTONE_VERSION, .identity = device->identity, .build = process_build_id()};
    snprintf(maker.device, sizeof maker.device, "%s", device->name);
    snprintf(maker.driver, sizeof maker.driver, "%s", device->driver);
    snprintf(maker.driver_version, sizeof maker.driver_version, "%s", device->driver_version);
    return maker;
}

static double estimate_frame(const Program *program, const BakeDescription *description,
                             int32_t frame) {
    FrameInfo info = description->output.layout;
    info.count = (uint64_t)((double)sim_estimate_rows(program, frame) * description->keep /
                            (double)size_max(description->shard_count, 1));
    FormatContext context = description_format_context(description);
    double bytes = RECORD_BYTES;
    for (size_t i = 0; i < description->output.format_count; i++)
        bytes += (double)description->output.formats[i]->estimate_size(&info, &context);
    return bytes;
}

/* A long bake is sampled, so that the estimate comes at once. */
static uint64_t estimate_disk(const Program *program, const Task *task, uint64_t frame_count) {
    int64_t stride = (int64_t)size_max(frame_count / SAMPLED_FRAMES, 1);
    double bytes = 0;
    FrameRange run;
    for (int64_t after = INT64_MIN; frame_list_next_run(task_frames(task), after, &run);
         after = run.last) {
        for (int64_t frame = run.first; frame <= run.last; frame += stride * run.step) {
            uint64_t left = (uint64_t)((run.last - frame) / run.step + 1);
            bytes += (double)size_min(left, (uint64_t)stride) *
                     estimate_frame(program, task_description(task), (int32_t)frame);
        }
    }
    return bytes < 0x1p62 ? (uint64_t)bytes : UINT64_C(1) << 62;
}

/* Those who list the attributes have chosen, and a bake that has begun cannot gain one. */
static void advise_radius(const RunOptions *options, const Program *program, const Task *task) {
    const Scene *scene = program_scene(program);
    if (scene->output.attribute_count > 0 || task_continues(task) ||
        frame_find(program_output(program), "pscale") >= 0)
        return;
    for (size_t i = 0; i < scene->output.format_count; i++)
        if (scene->output.formats[i]->wants_radius)
            report(options->reporter, REPORT_NOTE,
                   "%s: no source has a \"radius\", so a renderer will choose the size of the "
                   "points in %s",
                   scene->path, scene->output.formats[i]->name);
}

RunEstimate run_estimate(const RunOptions *options, const Program *program, const Task *task,
                         const char *directory) {
    RunEstimate estimate = {.frames = frame_list_size(task_frames(task)),
                            .sim = sim_estimate(program, options->shard_count)};
    estimate.disk_bytes = estimate_disk(program, task, estimate.frames);
    estimate.knows_free_bytes = directory_free_space(directory, &estimate.free_bytes);
    advise_radius(options, program, task);
    description_advise(task_description(task), directory, options->reporter);
    if (estimate.frames > MANY_FRAMES)
        report(options->reporter, REPORT_WARNING,
               "%s: %" PRIu64 " frames will be written; for fewer, raise time.substeps or set "
               "output.frames",
               directory, estimate.frames);
    if (estimate.knows_free_bytes && estimate.disk_bytes > estimate.free_bytes)
        report(options->reporter, REPORT_WARNING,
               "%s: the frames may not fit: they need about %s of disk space, and %s is free",
               directory, text_size_label(estimate.disk_bytes).string,
               text_size_label(estimate.free_bytes).string);
    return estimate;
}

void run_foresee_memory(Run *run, const Program *program, const RunEstimate *estimate) {
    uint64_t input_bytes = program->props.vectors[PROP_VERTICES] * 4 * sizeof(uint32_t);
    if (estimate->sim.device_bytes + input_bytes <= LEAST_BINDING_BYTES || run->lacks_device)
        return;
    Gpu *gpu;
    Error error = {0};
    run->device.options.reporter = NULL; /* it would say what the run is "running on" */
    run->lacks_device = device_get(&run->device, &gpu, &error) != STATUS_OK;
    if (!run->lacks_device &&
        sim_check_room(program, gpu_info(gpu), run->options->shard_count, &error) != STATUS_OK)
        report(run->options->reporter, REPORT_WARNING, "a run on this machine may fail: %s",
               error.message);
}
