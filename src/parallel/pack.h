/* A table's columns as the interleaved rows of a file, together with most of the work of hashing
 * each column. What is left for the host is to write the rows, and to fold a sixteenth as many
 * bytes into the digests. */
#pragma once

#include "base/hash.h"
#include "parallel/parallel.h"

enum {
    PACK_CODES = 256,
    PACK_MOST_FIELDS = 128,
};

typedef struct PackField {
    const ParallelColumn *column; /* null for the rows' numbers */
    /* Null to copy the words. Else each is a float that becomes one byte: entry n > 0 is the bits
     * of the least float whose byte is n or more, and entry 0 is the byte of a positive NaN. */
    const uint32_t *codes;
} PackField;

typedef struct Packing {
    size_t count;
    PackField fields[PACK_MOST_FIELDS];
    uint32_t first_number, number_step;
} Packing;

/* A stretch of the result, in bytes. */
typedef struct PackedPart {
    uint64_t offset, size;
} PackedPart;

/* What stands for a field's words, as they were before any coding: `blocks` HashBlocks, and then
 * the words that follow those blocks. */
typedef struct PackedDigest {
    PackedPart part;
    uint64_t blocks;
} PackedDigest;

typedef struct PackedParts {
    PackedDigest digests[PACK_MOST_FIELDS];
    PackedPart rows; /* the last part; up to three undefined bytes follow it */
} PackedParts;

void parallel_pack_parts(const Packing *packing, uint64_t rows, PackedParts *parts);

/* A result needs at most `row_bytes` for each row, and `extra_bytes` more. */
typedef struct PackedSize {
    uint64_t row_bytes, extra_bytes;
} PackedSize;
PackedSize parallel_pack_size(const Packing *packing);

/* The work buffer that it takes, or 0 if the device cannot bind one that is large enough. */
uint64_t parallel_pack_work_bytes(const Parallel *parallel, const Packing *packing, uint64_t rows);

/* `result` must fit one binding. The table's own list of columns is not used. */
Status parallel_pack(Parallel *parallel, const ParallelTable *table, const Packing *packing,
                     const GpuBuffer *result, Error *error);
