/* Snapshots that the device has turned into a file's rows, so that writers have only to hash and
 * write them. The bytes and the digests are those that the host would have made. */
#pragma once

#include "formats/output.h"
#include "parallel/pack.h"
#include "sim/engine.h"

typedef struct FramePacker {
    Packing packing; /* with no fields until it is first needed */
    ParallelColumn columns[FRAME_MAX_ATTRIBUTES];
    uint32_t (*codes)[PACK_CODES];
} FramePacker;

/* Is it likely to repay a shader of its own? */
bool packer_is_worthwhile(const Engine *engine);

/* `columns` has one for each attribute of `rows`, or null for ids that are row numbers. */
Status packer_init(FramePacker *packer, const Engine *engine, const RowLayout *rows,
                   const Column *const *columns, Error *error);
void packer_release(FramePacker *packer);

/* Records the packing of the present rows. */
Status packer_pack(const FramePacker *packer, const Engine *engine, const GpuBuffer *result,
                   Error *error);

/* A ByteVisitor for the part of a PackedDigest, which may be cut at any multiple of a HashBlock. */
typedef struct DigestFold {
    uint64_t blocks_left;
    Hasher hasher;
} DigestFold;
Status packer_fold(void *fold, const void *bytes, size_t size, Error *error);
