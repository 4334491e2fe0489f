#include "frame/sample_log.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>

Status sample_log_add(SampleLog *log, SampleEntry entry, Error *error) {
    if (!memory_reserve(&log->entries, &log->capacity, log->count + 1, sizeof entry))
        return error_memory(error);
    log->entries[log->count++] = entry;
    return STATUS_OK;
}

/* Stored bakes depend on this, and on the sums, staying as they are. */
static uint64_t key_of(const SampleEntry *entry) {
    const double place[] = {(double)entry->input, entry->frame + 0};
    return hash_bytes(place, sizeof place) | 1;
}

static int compare_entries(const void *left, const void *right) {
    const SampleEntry *a = left, *b = right;
    if (a->due != b->due)
        return a->due < b->due ? -1 : 1;
    if (a->input != b->input)
        return a->input < b->input ? -1 : 1;
    return (a->frame > b->frame) - (a->frame < b->frame);
}

void sample_log_close(SampleLog *log) {
    if (log->count > 0)
        qsort(log->entries, log->count, sizeof *log->entries, compare_entries);
    SampleStamp stamp = {0};
    for (size_t i = 0; i < log->count; i++) {
        SampleEntry *entry = &log->entries[i];
        const uint64_t parts[] = {key_of(entry), entry->digest};
        uint64_t digest = hash_bytes(parts, sizeof parts);
        stamp.sum += digest;
        stamp.keyed_sum += parts[0] * digest;
        entry->stamp = stamp;
    }
}

void sample_log_free(SampleLog *log) {
    memory_free(log->entries);
    *log = (SampleLog){0};
}

static size_t count_due(const SampleLog *log, int64_t frame) {
    size_t low = 0, high = log ? log->count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (log->entries[middle].due <= frame)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

SampleStamp sample_log_stamp(const SampleLog *log, int32_t frame) {
    size_t due = count_due(log, frame);
    return log && due > 0 ? log->entries[due - 1].stamp : (SampleStamp){0};
}

bool sample_log_agrees(const SampleLog *log, int32_t frame, SampleStamp stamp) {
    if (log && log->copied && count_due(log, frame) == count_due(log, (int64_t)frame - 1))
        return true;
    return sample_stamp_equal(sample_log_stamp(log, frame), stamp);
}

const SampleEntry *sample_log_find_change(const SampleLog *log, int64_t sound, int32_t frame,
                                          SampleStamp stamp) {
    SampleStamp now = sample_log_stamp(log, frame);
    for (size_t i = count_due(log, sound), end = count_due(log, frame); i < end; i++)
        if ((now.sum - stamp.sum) * key_of(&log->entries[i]) == now.keyed_sum - stamp.keyed_sum)
            return &log->entries[i];
    return NULL;
}

void sample_log_name_change(const SampleLog *log, int64_t sound, int32_t frame, SampleStamp stamp,
                            Text *text) {
    size_t first = count_due(log, sound), end = count_due(log, frame);
    if (log->copied || end == 0) {
        text_append(text, "an input file has changed");
        return;
    }
    const SampleEntry *entries = log->entries, *last = &entries[end - 1];
    const SampleEntry *changed = sample_log_find_change(log, sound, frame, stamp);
    if (changed)
        text_printf(text, "%s has changed or arrived", changed->file);
    else if (first == end)
        text_printf(text, "samples that followed %s have gone", last->file);
    else if (strcmp(entries[first].file, last->file) == 0)
        text_printf(text, "%s has changed or arrived", last->file);
    else
        text_printf(text, "input files from %s to %s have changed, arrived or gone",
                    entries[first].file, last->file);
}
