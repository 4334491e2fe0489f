#include "compare/diff.h"

#include "base/memory.h"
#include "base/stop.h"
#include "compare/encoding.h"
#include "compare/windows.h"

/* Two files must not pass for equal because of what their reader left out. */
static Status require_whole(const Frame *frame, const char *path, Error *error) {
    if (frame->spare)
        return error_set(error, STATUS_INVALID, "%s: more than %d attributes; remove some columns",
                         path, FRAME_MAX_ATTRIBUTES);
    for (size_t i = 0; i < frame->remarks.count; i++)
        if (frame->remarks.items[i].kind == REMARK_FAULT)
            return error_set(error, STATUS_INVALID, "%s", frame->remarks.items[i].message);
    return STATUS_OK;
}

Status diff_load(const Diff *diff, int32_t number, Frame *frames[SIDE_COUNT], Error *error) {
    const Format *formats[SIDE_COUNT];
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        TRY(sequence_load(&diff->sides[side], number, &frames[side], &formats[side], error));
        TRY(require_whole(frames[side], diff->sides[side].path, error));
    }
    return encoding_align(frames, formats, &diff->tolerance, error);
}

static Status measure_whole(const Diff *diff, DifferenceOptions options, Difference *difference,
                            Error *error) {
    Frame *frames[SIDE_COUNT] = {0};
    Status status = diff_load(diff, options.number, frames, error);
    memcpy(options.frames, frames, sizeof frames);
    if (status == STATUS_OK)
        status = difference_measure(&options, difference, error);
    frame_destroy(frames[SIDE_A]);
    frame_destroy(frames[SIDE_B]);
    return status;
}

static Status compare_frame(Diff *diff, int32_t number, Error *error) {
    DifferenceOptions options = {.number = number, .tolerance = diff->tolerance};
    Difference difference;
    FrameFile *files[SIDE_COUNT] = {0};
    Status status = STATUS_OK;
    bool measured = false;
    for (Side side = SIDE_A; side < SIDE_COUNT && status == STATUS_OK; side++)
        status = sequence_open_frame(&diff->sides[side], number, &files[side], error);
    if (status == STATUS_OK && files[SIDE_A] && files[SIDE_B])
        status = windows_measure(files, options, &difference, &measured, error);
    frame_file_close(files[SIDE_A]);
    frame_file_close(files[SIDE_B]);
    TRY(status);
    if (!measured)
        TRY(measure_whole(diff, options, &difference, error));
    return comparison_add(&diff->comparison, number, &difference, error);
}

static void warn_about_bakes(const Diff *diff, const Reporter *reporter) {
    const BakeDescription *descriptions[SIDE_COUNT];
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        const FrameSequence *sequence = &diff->sides[side];
        descriptions[side] = bake_description(sequence->bake);
        if (frame_list_size(&sequence->frames) < frame_list_size(&descriptions[side]->frames))
            report(reporter, REPORT_WARNING, "%s is not complete", sequence->path);
    }
    const BakeOutput *a = &descriptions[SIDE_A]->output;
    const BakeOutput *b = &descriptions[SIDE_B]->output;
    if (a->scale != b->scale || a->up_axis != b->up_axis)
        report(reporter, REPORT_WARNING,
               "the bakes differ in scale or up axis, and are compared as their files hold them");
}

static Status open_sides(const DiffOptions *options, Diff *diff, Error *error) {
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        TRY(sequence_open(options->paths[side], &diff->sides[side], error));
    bool bakes = diff->sides[SIDE_A].bake != NULL;
    if (bakes != (diff->sides[SIDE_B].bake != NULL))
        return error_set(error, STATUS_INVALID,
                         "%s is a bake and %s is a file; give two bakes or two frame files",
                         options->paths[bakes ? SIDE_A : SIDE_B],
                         options->paths[bakes ? SIDE_B : SIDE_A]);
    if (bakes)
        warn_about_bakes(diff, options->reporter);
    diff->tolerance = options->tolerance;
    diff->comparison.labels[SIDE_A] = options->paths[SIDE_A];
    diff->comparison.labels[SIDE_B] = options->paths[SIDE_B];
    diff->comparison.measured = true;
    diff->comparison.unnumbered = !bakes;
    return STATUS_OK;
}

Status diff_run(const DiffOptions *options, Diff **diff, Error *error) {
    Diff *made = *diff = memory_allocate(1, sizeof(Diff));
    if (!made)
        return error_memory(error);
    TRY(open_sides(options, made, error));
    const FrameList *a = &made->sides[SIDE_A].frames;
    const FrameList *b = &made->sides[SIDE_B].frames;
    TRY(comparison_add_lone_frames(&made->comparison, a, b, error));

    Progress progress = {.unit = "frames", .total = frame_list_size(a)};
    progress_update(options->progress, progress);
    int32_t number;
    for (int64_t after = INT64_MIN; frame_list_next(a, after, &number); after = number) {
        if (stop_signal() != 0)
            return stop_error(error);
        if (frame_list_contains(b, number))
            TRY(compare_frame(made, number, error));
        progress.done++;
        progress_update(options->progress, progress);
    }
    return STATUS_OK;
}

void diff_destroy(Diff *diff) {
    if (!diff)
        return;
    sequence_close(&diff->sides[SIDE_A]);
    sequence_close(&diff->sides[SIDE_B]);
    comparison_free(&diff->comparison);
    memory_free(diff);
}
