#include "bake/verify.h"

#include "base/memory.h"
#include "base/pool.h"
#include "base/stop.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Shared by the workers, each of which takes the next recorded frame until none is left. */
typedef struct Inspection {
    const VerifyOptions *options;
    Verdict *verdict;
    pthread_mutex_t lock;
    size_t taken, done;
} Inspection;

static Status add_defect(Verdict *verdict, FrameRange frames, BakeFault fault, const char *file,
                         const char *message, Error *error) {
    if (!memory_reserve(&verdict->defects, &verdict->capacity, verdict->count + 1, sizeof(Defect)))
        return error_memory(error);
    Defect *defect = &verdict->defects[verdict->count++];
    *defect = (Defect){frames, fault, file ? memory_copy_string(file) : NULL,
                       memory_copy_string(message)};
    return defect->message && (defect->file || !file) ? STATUS_OK : error_memory(error);
}

/* Turns the difference in `error` into a defect. */
static Status note_defect(Inspection *inspection, int32_t frame, BakeFault fault, const char *file,
                          Error *error) {
    pthread_mutex_lock(&inspection->lock);
    Status status = add_defect(inspection->verdict, (FrameRange){frame, frame, 1}, fault, file,
                               error->message, error);
    pthread_mutex_unlock(&inspection->lock);
    return status;
}

static Status inspect_frame(Inspection *inspection, int32_t frame, Error *error) {
    const Bake *bake = inspection->options->bake;
    BakeRecord record;
    Status status = bake_read_record(bake, frame, &record, error);
    if (status == STATUS_DIFFERENT)
        return note_defect(inspection, frame, FAULT_RECORD, NULL, error);
    TRY(status);
    uint64_t bytes = 0;
    bool intact = true;
    for (size_t i = 0; i < bake_description(bake)->output.format_count; i++) {
        BakeFault fault;
        status = bake_examine_file(bake, &record.files[i], &fault, error);
        intact = intact && status == STATUS_OK;
        if (status == STATUS_DIFFERENT)
            status = note_defect(inspection, frame, fault, record.files[i].name.string, error);
        TRY(status);
        bytes += record.files[i].size;
    }
    pthread_mutex_lock(&inspection->lock);
    inspection->verdict->intact_frames += intact;
    inspection->verdict->intact_bytes += intact ? bytes : 0;
    pthread_mutex_unlock(&inspection->lock);
    return STATUS_OK;
}

static Status inspect_frames(void *argument, Error *error) {
    Inspection *inspection = argument;
    const VerifyOptions *options = inspection->options;
    size_t count;
    const int32_t *frames = bake_frames(options->bake, &count);
    for (bool first = true;; first = false) {
        pthread_mutex_lock(&inspection->lock);
        size_t index = inspection->taken++;
        if (!first)
            progress_update(options->progress, (Progress){bake_directory(options->bake), "frames",
                                                          ++inspection->done, count});
        pthread_mutex_unlock(&inspection->lock);
        if (index >= count)
            return STATUS_OK;
        if (stop_signal())
            return stop_error(error);
        if (frame_list_contains(options->frames, frames[index]))
            TRY(inspect_frame(inspection, frames[index], error));
    }
}

static Status inspect_recorded(const VerifyOptions *options, Verdict *verdict, Error *error) {
    size_t count;
    bake_frames(options->bake, &count);
    progress_update(options->progress,
                    (Progress){bake_directory(options->bake), "frames", 0, count});
    Inspection inspection = {options, verdict, PTHREAD_MUTEX_INITIALIZER};
    return pool_run(size_min(options->threads, count), inspect_frames, &inspection, error);
}

static Status add_gap(const Bake *bake, FrameRange gap, Verdict *verdict, Error *error) {
    Text message = {0};
    BakeFileName name;
    TRY(description_name_file(bake_description(bake), gap.first, 0, &name, error));
    bool single = gap.first == gap.last;
    text_printf(&message, "%s: frame%s ", bake_directory(bake), single ? "" : "s");
    frame_list_print(&(FrameList){&gap, 1}, &message);
    text_printf(&message, " (%s%s): missing", name.string, single ? "" : " and on");
    Status status = text_check(&message, error);
    if (status == STATUS_OK)
        status = add_defect(verdict, gap, FAULT_MISSING, NULL, message.bytes, error);
    text_free(&message);
    return status;
}

/* Takes time by the frames that exist, not by those that a description asks for. */
static Status find_gaps(const VerifyOptions *options, Verdict *verdict, Error *error) {
    size_t count, next = 0;
    const int32_t *recorded = bake_frames(options->bake, &count);
    FrameRange run;
    for (int64_t after = INT64_MIN; frame_list_next_run(options->frames, after, &run);
         after = run.last) {
        int64_t from = run.first;
        for (; next < count && recorded[next] <= run.last; next++) {
            if (recorded[next] < from || (recorded[next] - from) % run.step != 0)
                continue;
            if (recorded[next] > from)
                TRY(add_gap(options->bake,
                            (FrameRange){(int32_t)from, recorded[next] - run.step, run.step},
                            verdict, error));
            from = (int64_t)recorded[next] + run.step;
        }
        if (from <= run.last)
            TRY(add_gap(options->bake, (FrameRange){(int32_t)from, run.last, run.step}, verdict,
                        error));
    }
    return STATUS_OK;
}

static int compare_defects(const void *first, const void *second) {
    const Defect *a = first, *b = second;
    if (a->frames.first != b->frames.first)
        return a->frames.first < b->frames.first ? -1 : 1;
    return strcmp(a->message, b->message);
}

Status verify_frames(const VerifyOptions *options, Verdict *verdict, Error *error) {
    TRY(find_gaps(options, verdict, error));
    TRY(inspect_recorded(options, verdict, error));
    if (verdict->count > 0)
        qsort(verdict->defects, verdict->count, sizeof(Defect), compare_defects);
    return STATUS_OK;
}

Status verdict_list_frames(const Verdict *verdict, FrameList *frames, Error *error) {
    for (size_t i = 0; i < verdict->count; i++)
        if (i == 0 || verdict->defects[i].frames.first != verdict->defects[i - 1].frames.first)
            TRY(frame_list_add(frames, verdict->defects[i].frames, error));
    return STATUS_OK;
}

void verdict_free(Verdict *verdict) {
    for (size_t i = 0; i < verdict->count; i++) {
        memory_free(verdict->defects[i].file);
        memory_free(verdict->defects[i].message);
    }
    memory_free(verdict->defects);
    *verdict = (Verdict){0};
}
