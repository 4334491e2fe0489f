#include "bake/stamps.h"

/* A damaged record has none, and is someone else's to report. */
static Status read_stamp(const Bake *bake, int32_t frame, bool *found, SampleStamp *stamp,
                         Error *error) {
    BakeRecord record;
    Status status = bake_read_record(bake, frame, &record, error);
    *found = status == STATUS_OK;
    *stamp = *found ? record.samples : (SampleStamp){0};
    return status == STATUS_DIFFERENT ? STATUS_OK : status;
}

Status stamps_name_change(const Bake *bake, const SampleLog *log, Text *change, Error *error) {
    size_t count;
    const int32_t *frames = bake_frames(bake, &count);
    int64_t sound = INT64_MIN;
    for (size_t i = 0; log && log->count > 0 && i < count; i++) {
        bool found;
        SampleStamp stamp;
        TRY(read_stamp(bake, frames[i], &found, &stamp, error));
        if (found && !sample_log_agrees(log, frames[i], stamp)) {
            sample_log_name_change(log, sound, frames[i], stamp, change);
            text_printf(change, " since frame %d was made, which depends on that", frames[i]);
            break;
        }
        sound = found ? frames[i] : sound;
    }
    return text_check(change, error);
}

Status stamps_check(const Bake *bake, const SampleLog *log, Error *error) {
    Text change = {0};
    Status status = stamps_name_change(bake, log, &change, error);
    if (status == STATUS_OK && change.length > 0)
        status = error_set(error, STATUS_INVALID,
                           "%s: cannot add to this bake, because %s; undo it, bake it all again "
                           "with --force alone, or choose another folder with -o",
                           bake_directory(bake), change.bytes);
    text_free(&change);
    return status;
}

void stamps_explain_counts(const Bake *bake, const SampleLog *log, const char *changes,
                           Error *error) {
    bool attractors = strstr(changes, "scene.attractors") != NULL;
    if (!log || log->count == 0 || strstr(changes, "inputs") || strstr(changes, "scene.time") ||
        (!attractors && !strstr(changes, "scene.particles")))
        return;
    Text change = {0};
    Status status = stamps_name_change(bake, log, &change, &(Error){0});
    if (status == STATUS_OK && change.length > 0)
        error_add(error, STATUS_INVALID, "if the scene is as it was, then %s", change.bytes);
    else if (status == STATUS_OK && attractors)
        error_add(error, STATUS_INVALID,
                  "if the scene is as it was, then a sequence of attractors has a new largest "
                  "sample; \"max_count\" keeps room for those to come");
    text_free(&change);
}

static Status check_sibling(const Bake *first, const Bake *shard, const SampleEntry *entry,
                            Error *error) {
    bool found;
    SampleStamp stamp;
    TRY(read_stamp(shard, entry->due, &found, &stamp, error));
    if (!found || sample_stamp_equal(stamp, entry->stamp))
        return STATUS_OK;
    return error_set(error, STATUS_INVALID,
                     "%s and %s are not shards of one bake: an input file that frame %d depends on "
                     "changed between them; run each with --resume, which names the file for the "
                     "shard that is out of date",
                     bake_directory(first), bake_directory(shard), entry->due);
}

Status stamps_gather(Bake *const *shards, size_t count, SampleLog *log, Error *error) {
    *log = (SampleLog){.copied = true};
    size_t frame_count;
    const int32_t *frames = bake_frames(shards[0], &frame_count);
    for (size_t i = 0; i < frame_count; i++) {
        bool found;
        SampleEntry entry = {.due = frames[i]};
        TRY(read_stamp(shards[0], frames[i], &found, &entry.stamp, error));
        if (!found)
            continue;
        if (sample_stamp_equal(entry.stamp, (SampleStamp){0}))
            return STATUS_OK; /* the scene has no such input */
        for (size_t shard = 1; shard < count; shard++)
            TRY(check_sibling(shards[0], shards[shard], &entry, error));
        TRY(sample_log_add(log, entry, error));
    }
    return STATUS_OK;
}
