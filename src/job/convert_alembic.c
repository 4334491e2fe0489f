/* Converting into one Alembic file. */
#include "job/convert_parts.h"

#include "bake/writer.h"
#include "formats/alembic/cache.h"
#include "frame/share.h"
#include "frame/width.h"
#include "job/reads.h"

#include <stdatomic.h>

typedef struct CacheConversion {
    const Conversion *conversion;
    Arena arena;
    FrameInfo layout;
    Cache cache;
    int32_t *numbers;
    uint64_t *counts, *hashes; /* each frame's hash is that of its source file */
    Patchwork *file;
    FileReader *earlier; /* what an earlier attempt left, or null */
    atomic_size_t written, kept;
    atomic_uint_least64_t bytes;
} CacheConversion;

static Status for_each_frame(CacheConversion *job, FrameWork *work, const ProgressMeter *progress,
                             Error *error) {
    const Conversion *conversion = job->conversion;
    return frame_share(&(FrameShare){&conversion->frames, conversion->options->request.threads,
                                     progress, conversion->output, work, job},
                       error);
}

static Status count_frame(void *context, int32_t number, size_t place, Error *error) {
    CacheConversion *job = context;
    const Conversion *conversion = job->conversion;
    ConvertedFrame frame = {0};
    bool thins = conversion_thins(conversion);
    /* A damaged record is for conversion_open_frame to explain. */
    Status status = bake_read_record(conversion->source, number, &frame.record, error);
    if (thins || status != STATUS_OK)
        status = conversion_open_frame(conversion, number, &frame, error);
    if (status == STATUS_OK) {
        job->numbers[place] = number;
        job->counts[place] = thins ? frame.converted->info.count : frame.record.count;
        job->hashes[place] = frame.record.files[0].hash;
    }
    frame_file_close(frame.file);
    return status;
}

static Status plan(CacheConversion *job, Error *error) {
    BakeDescription description = job->conversion->description;
    size_t count = frame_list_size(&job->conversion->frames);
    job->numbers = arena_allocate(&job->arena, count, sizeof *job->numbers);
    job->counts = arena_allocate(&job->arena, count, sizeof *job->counts);
    job->hashes = arena_allocate(&job->arena, count, sizeof *job->hashes);
    if (!job->numbers || !job->counts || !job->hashes)
        return error_memory(error);
    TRY(for_each_frame(job, count_frame, NULL, error));
    TRY(description_identify(&description, error));
    const uint64_t parts[] = {description.id,
                              hash_bytes(job->numbers, count * sizeof *job->numbers),
                              hash_bytes(job->hashes, count * sizeof *job->hashes)};
    job->cache = (Cache){description_format_context(&job->conversion->description),
                         &job->layout,
                         count,
                         job->numbers,
                         job->counts,
                         hash_bytes(parts, sizeof parts)};
    return cache_plan(&job->cache, error);
}

static Status check_frame(void *context, int32_t number, size_t place, Error *error) {
    (void)number;
    CacheConversion *job = context;
    bool whole;
    TRY(cache_check_frame(&job->cache, place, job->earlier, &whole, error));
    job->kept += whole;
    return STATUS_OK;
}

/* With --resume, a file that is this very cache, and whole, is left as it is. */
static Status look_at_output(CacheConversion *job, bool *done, Error *error) {
    const Conversion *conversion = job->conversion;
    TaskMode mode = conversion->options->request.mode;
    FileFacts facts;
    TRY(file_examine(conversion->output, &facts, error));
    if (facts.kind == FILE_MISSING || mode == TASK_REPLACE || mode == TASK_REMAKE)
        return STATUS_OK;
    if (mode == TASK_NEW)
        return error_set(error, STATUS_INVALID, "%s: this file exists; add --force to replace it",
                         conversion->output);
    bool ours;
    TRY(file_open(conversion->output, &job->earlier, error));
    TRY(cache_recognize(&job->cache, job->earlier, &ours, done, error));
    if (!ours)
        return error_set(error, STATUS_INVALID,
                         "%s: was not converted from these frames with these options; use --force "
                         "in place of --resume to replace it",
                         conversion->output);
    TRY(for_each_frame(job, check_frame, NULL, error));
    *done = *done && job->kept == job->cache.frame_count;
    if (!*done)
        report(conversion->options->request.reporter, REPORT_NOTE,
               "%s: is damaged; making it again", conversion->output);
    return STATUS_OK;
}

static Status take_up_partial(CacheConversion *job, Error *error) {
    file_close(job->earlier);
    job->earlier = NULL;
    job->kept = 0;
    TRY(patchwork_open(job->conversion->output, &job->file, error));
    bool ours, finished;
    TRY(file_open(patchwork_partial_path(job->file), &job->earlier, error));
    TRY(cache_recognize(&job->cache, job->earlier, &ours, &finished, error));
    if (ours)
        return STATUS_OK;
    file_close(job->earlier);
    job->earlier = NULL;
    return cache_begin(&job->cache, job->file, error);
}

static Status write_opened(CacheConversion *job, size_t place, const ConvertedFrame *frame,
                           Error *error) {
    const Cache *cache = &job->cache;
    if (frame->record.files[0].hash != job->hashes[place] ||
        frame->converted->info.count != job->counts[place])
        return error_set(error, STATUS_INVALID, "%s: frame %d changed while it was being converted",
                         bake_directory(job->conversion->source), frame->record.number);
    TRY(writer_check_bounds(&frame->converted->info, error));
    TRY(cache_write_frame(cache, place, frame->converted, job->file, error));
    job->written++;
    job->bytes += cache->starts[place + 1] - cache->starts[place];
    return STATUS_OK;
}

static Status write_frame(void *context, int32_t number, size_t place, Error *error) {
    CacheConversion *job = context;
    bool whole = false;
    if (job->earlier)
        TRY(cache_check_frame(&job->cache, place, job->earlier, &whole, error));
    job->kept += whole;
    if (whole)
        return STATUS_OK;
    ConvertedFrame frame;
    Status status = conversion_open_frame(job->conversion, number, &frame, error);
    if (status == STATUS_OK)
        status = write_opened(job, place, &frame, error);
    frame_file_close(frame.file);
    return status;
}

static Status check_layout(const CacheConversion *job, Error *error) {
    const Conversion *conversion = job->conversion;
    const Reporter *reporter = conversion->options->request.reporter;
    const char *path = conversion->output;
    if (conversion->frames.count == 0)
        return error_set(error, STATUS_INVALID, "%s: has no frames",
                         bake_directory(conversion->source));
    if (frame_find(&job->layout, "pscale") < 0)
        report(reporter, REPORT_NOTE,
               "%s: there is no pscale, so a renderer will choose the size of the points", path);
    if (frame_find(&job->layout, "v") < 0)
        report(reporter, REPORT_NOTE,
               "%s: there is no v, so the velocities are zero, and nothing will blur", path);
    if (frame_find(&job->layout, "id") < 0)
        report(reporter, REPORT_WARNING,
               "%s: there is no id, so each point has its row's number, which "
               "passes to another particle when one dies",
               path);
    if (conversion->description.output.up_axis == 'Z' && !conversion->options->changes.up_axis)
        report(reporter, REPORT_WARNING,
               "%s: will have Z up, as the bake does, but Alembic cannot say so "
               "and importers take Y for up; add --up-axis Y, or --up-axis Z if this is meant",
               path);
    return STATUS_OK;
}

static Status write_cache(CacheConversion *job, Error *error) {
    const Conversion *conversion = job->conversion;
    width_narrow_types(&job->layout);
    TRY(check_layout(job, error));
    TRY(reads_check_output(NULL, conversion->output, error));
    TRY(plan(job, error));
    bool done = false;
    TRY(look_at_output(job, &done, error));
    if (done)
        return STATUS_OK;
    TRY(take_up_partial(job, error));
    TRY(for_each_frame(job, write_frame, conversion->options->request.progress, error));
    uint64_t size;
    TRY(cache_finish(&job->cache, job->file, &size, error));
    job->bytes += size - job->cache.starts[job->cache.frame_count] + CACHE_HEADER_BYTES;
    return patchwork_commit(job->file, conversion->options->request.sync, error);
}

Status convert_to_alembic(const Conversion *conversion, TaskTotals *totals, Error *error) {
    CacheConversion job = {conversion, .layout = conversion->description.output.layout};
    Status status = write_cache(&job, error);
    *totals = (TaskTotals){job.written, job.bytes, job.kept, .complete = status == STATUS_OK};
    file_close(job.earlier);
    patchwork_close(job.file, status == STATUS_INTERRUPTED);
    cache_free(&job.cache);
    arena_free(&job.arena);
    return status;
}
