#include "compare/windows.h"

#include "base/memory.h"
#include "base/stop.h"
#include "compare/encoding.h"

enum {
    WINDOW_BYTES = 2 << 20, /* of each side */
};

typedef struct Window {
    FrameFile *file;
    uint64_t first;  /* the row that it begins at */
    int64_t last_id; /* of the rows before that */
    Frame *frame;
} Window;

static uint64_t rows_left(const Window *window) {
    return frame_file_source(window->file)->info.count - window->first;
}

static bool ascends(const int32_t *ids, uint64_t count, int64_t before) {
    for (uint64_t row = 0; row < count; before = ids[row++])
        if (ids[row] <= before)
            return false;
    return true;
}

/* Drops the rows whose partners may be in the other side's next window. False if ids are out of
 * order. */
static bool end_at_one_id(Window windows[SIDE_COUNT]) {
    const int32_t *ids[SIDE_COUNT];
    int32_t end = INT32_MAX;
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        if (!(ids[side] = frame_column(windows[side].frame, "id", ATTRIBUTE_INT)))
            return true;
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        uint64_t count = windows[side].frame->source.info.count;
        if (!ascends(ids[side], count, windows[side].last_id))
            return false;
        if (count < rows_left(&windows[side]) && ids[side][count - 1] < end)
            end = ids[side][count - 1];
    }
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        uint64_t *count = &windows[side].frame->source.info.count;
        while (*count > 0 && ids[side][*count - 1] > end)
            --*count;
        windows[side].last_id = end;
    }
    return true;
}

/* A window numbers its rows from 0. */
static void renumber_rows(Difference *part, int64_t first) {
    for (size_t i = 0; i < part->attribute_count; i++)
        part->attributes[i].worst.key += first;
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < DIFFERENCE_EXAMPLES; i++)
            part->only[side].keys[i] += first;
}

static Status measure_windows(Window windows[SIDE_COUNT], size_t rows, DifferenceOptions options,
                              Difference *total, bool *ordered, Error *error) {
    Frame *frames[SIDE_COUNT];
    const Format *formats[SIDE_COUNT];
    for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
        Window *window = &windows[side];
        TRY(frame_file_load(window->file, window->first, size_min(rows, rows_left(window)),
                            &window->frame, error));
        options.frames[side] = frames[side] = window->frame;
        formats[side] = frame_file_format(window->file);
    }
    *ordered = end_at_one_id(windows);
    if (!*ordered)
        return STATUS_OK;
    Difference part;
    TRY(encoding_align(frames, formats, &options.tolerance, error));
    TRY(difference_measure(&options, &part, error));
    if (part.by_row)
        renumber_rows(&part, (int64_t)size_max(windows[SIDE_A].first, windows[SIDE_B].first));
    difference_add(total, &part);
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        windows[side].first += part.counts[side];
    return stop_signal() ? stop_error(error) : STATUS_OK;
}

Status windows_measure(FrameFile *const files[SIDE_COUNT], DifferenceOptions options,
                       Difference *difference, bool *ordered, Error *error) {
    Window windows[SIDE_COUNT] = {{files[SIDE_A], 0, INT64_MIN}, {files[SIDE_B], 0, INT64_MIN}};
    size_t widest = 1;
    for (Side side = SIDE_A; side < SIDE_COUNT; side++)
        widest = size_max(widest, frame_row_bytes(&frame_file_source(files[side])->info));
    size_t rows = WINDOW_BYTES / widest;
    memset(difference, 0, sizeof *difference);
    Status status;
    do {
        status = measure_windows(windows, rows, options, difference, ordered, error);
        for (Side side = SIDE_A; side < SIDE_COUNT; side++) {
            frame_destroy(windows[side].frame);
            windows[side].frame = NULL;
        }
    } while (status == STATUS_OK && *ordered &&
             rows_left(&windows[SIDE_A]) + rows_left(&windows[SIDE_B]) > 0);
    return status;
}
