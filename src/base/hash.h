/* XXH3, 64 bits, seed 0: the one digest in manifests, goldens and caches. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t hash_bytes(const void *bytes, size_t size);

/* A digest in progress. Needs no clean-up, and may live in any memory but must not be moved. */
typedef struct Hasher {
    unsigned char storage[576 + 64]; /* xxHash's state, and room to align it */
} Hasher;

void hash_begin(Hasher *hasher);
void hash_update(Hasher *hasher, const void *bytes, size_t size);

/* Includes the final NUL, so that neighbouring strings cannot run together. */
void hash_update_string(Hasher *hasher, const char *string);
uint64_t hash_end(Hasher *hasher);

/* XXH3 takes a long input in blocks, each of which adds to eight accumulators, and scrambles those
 * in between. What a block adds follows from its own bytes and the secret, so it can be found
 * elsewhere, for all blocks at once. */
enum {
    HASH_BLOCK_BYTES = 1024,
    HASH_SECRET_BYTES = 192,
};

typedef struct HashBlock {
    uint64_t sums[8];
} HashBlock;

const void *hash_secret(void);

/* How many blocks of such an input may be given so. The end must be given as bytes. */
static inline uint64_t hash_leading_blocks(uint64_t size) {
    return size < HASH_BLOCK_BYTES ? 0 : size / HASH_BLOCK_BYTES - 1;
}

/* Before any bytes. */
void hash_update_blocks(Hasher *hasher, const HashBlock *blocks, size_t count);

/* Sixteen lower-case hex digits, as `xxhsum -H3` prints them. */
typedef struct HashLabel {
    char string[17];
} HashLabel;
HashLabel hash_label(uint64_t hash);
bool hash_parse(const char *label, uint64_t *hash);
