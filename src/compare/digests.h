/* A run reduced to a count and a digest of each attribute, for every frame. */
#pragma once

#include "bake/bake.h"
#include "compare/comparison.h"
#include "compare/file_digests.h"
#include "compare/summary.h"

typedef struct DigestRow {
    int32_t number;
    uint64_t count;
} DigestRow;

/* Start zeroed, and set `layout` before adding frames. */
typedef struct Digests {
    Fingerprint fingerprint;
    CorrectionList corrections;
    FrameInfo layout; /* only its attributes */
    FrameList frames;
    DigestRow *rows;  /* one for each of `frames`, ascending */
    uint64_t *hashes; /* for each row, one for each attribute */
    size_t row_count, row_capacity, hash_capacity;

    /* These only explain a difference, and the goldens of release 1.0.0 have none of them. */
    Summary *summaries; /* null, or as `hashes` */
    Text wedge;         /* its synopsis */
    FileDigests files;
    SampleStamp samples; /* of the last frame */
} Digests;

/* Adds a zeroed row for a frame after all the others. */
Status digests_add_row(Digests *digests, int32_t number, Error *error);

/* The index of a frame's row. False if there is none. */
bool digests_find(const Digests *digests, int32_t number, size_t *row);

static inline uint64_t *digests_of_row(const Digests *digests, size_t row) {
    return &digests->hashes[row * digests->layout.attribute_count];
}

/* Makes room for the summaries, all absent, once every row is there. */
Status digests_add_summaries(Digests *digests, Error *error);

static inline Summary *digests_summaries(const Digests *digests, size_t row) {
    return &digests->summaries[row * digests->layout.attribute_count];
}

/* The index in B of A's attribute, or -1 if B has none of that name and shape. */
int digests_partner(const Digests *a, size_t attribute, const Digests *b);

/* From a bake's records. A bake with a damaged frame is STATUS_DIFFERENT. */
Status digests_read_bake(Digests *digests, const Bake *bake, Error *error);

/* Attributes are matched by name. */
Status digests_compare(const Digests *a, const Digests *b, Comparison *comparison, Error *error);

/* The same frames, fingerprint and order of attributes. */
bool digests_equal(const Digests *a, const Digests *b);

void digests_free(Digests *digests);
