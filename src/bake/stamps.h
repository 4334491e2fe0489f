/* Keeping frames that were made from different samples of an input out of one bake. */
#pragma once

#include "bake/bake.h"

/* Appends what has changed since a recorded frame was made; nothing if every record agrees. */
Status stamps_name_change(const Bake *bake, const SampleLog *log, Text *change, Error *error);

/* Refuses if a recorded frame was made from other samples than `log` has. Accepts a null log. */
Status stamps_check(const Bake *bake, const SampleLog *log, Error *error);

/* The number of points in a sample is also a part of the fingerprint. If the `changes` of a refusal
 * may come from that, adds a line that says so. */
void stamps_explain_counts(const Bake *bake, const SampleLog *log, const char *changes,
                           Error *error);

/* A log of the frames that the first shard has. Refuses if another disagrees. Free it afterwards,
 * whatever the result. */
Status stamps_gather(Bake *const *shards, size_t count, SampleLog *log, Error *error);
