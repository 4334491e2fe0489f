/* The samples of inputs that change with time, and the frame from which each counts.
 *
 * They are kept out of the fingerprint, since a longer bake reads more of them. Instead each record
 * and checkpoint has a stamp of the samples that its frame depends on. A stamp is two sums of their
 * digests, the second with each multiplied by its sample's key. If one sample changes, the sums
 * change in the ratio of that key, which tells the file without a stored list. */
#pragma once

#include "base/text.h"

/* Zero where there are no such inputs. */
typedef struct SampleStamp {
    uint64_t sum, keyed_sum;
} SampleStamp;

static inline bool sample_stamp_equal(SampleStamp a, SampleStamp b) {
    return a.sum == b.sum && a.keyed_sum == b.keyed_sum;
}

typedef struct SampleEntry {
    int32_t due;       /* the first frame that depends on it */
    uint64_t input;    /* its input's place among those of the scene */
    double frame;      /* at which it holds */
    uint64_t digest;   /* of its contents */
    const char *file;  /* borrowed */
    SampleStamp stamp; /* of it and all the entries before it */
} SampleEntry;

/* Start from {0}. */
typedef struct SampleLog {
    SampleEntry *entries;
    size_t count, capacity;
    bool copied; /* from records: it has only `due` and `stamp`, and knows no other frames */
} SampleLog;

Status sample_log_add(SampleLog *log, SampleEntry entry, Error *error);

/* Orders the entries and gives them their stamps, once all are there. */
void sample_log_close(SampleLog *log);
void sample_log_free(SampleLog *log);

/* Zero for a null log. */
SampleStamp sample_log_stamp(const SampleLog *log, int32_t frame);

/* Is `stamp` that of the frame, for all that the log knows? */
bool sample_log_agrees(const SampleLog *log, int32_t frame, SampleStamp stamp);

/* The sample that has changed or arrived since `frame` got `stamp`, given that frame `sound` still
 * agrees; null if there are several. Not for a copied log. */
const SampleEntry *sample_log_find_change(const SampleLog *log, int64_t sound, int32_t frame,
                                          SampleStamp stamp);

/* Appends what has changed since `frame` got `stamp`, given that frame `sound` still agrees. */
void sample_log_name_change(const SampleLog *log, int64_t sound, int32_t frame, SampleStamp stamp,
                            Text *text);
