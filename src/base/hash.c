#include "base/hash.h"

#include <assert.h>
#include <inttypes.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#ifdef HAVE_XXHASH_DISPATCH
#include <xxh_x86dispatch.h> /* picks AVX2 or AVX-512 at run time: every byte baked is hashed */
#endif

static_assert(sizeof(XXH3_state_t) + alignof(XXH3_state_t) <= sizeof(Hasher),
              "Hasher is too small");

static XXH3_state_t *state_of(Hasher *hasher) {
    size_t padding = -(uintptr_t)hasher->storage % alignof(XXH3_state_t);
    return (XXH3_state_t *)(hasher->storage + padding);
}

uint64_t hash_bytes(const void *bytes, size_t size) {
    return XXH3_64bits(bytes, size);
}

void hash_begin(Hasher *hasher) {
    XXH3_INITSTATE(state_of(hasher));
    XXH3_64bits_reset(state_of(hasher));
}

void hash_update(Hasher *hasher, const void *bytes, size_t size) {
    XXH3_64bits_update(state_of(hasher), bytes, size);
}

void hash_update_string(Hasher *hasher, const char *string) {
    hash_update(hasher, string, strlen(string) + 1);
}

uint64_t hash_end(Hasher *hasher) {
    return XXH3_64bits_digest(state_of(hasher));
}

const void *hash_secret(void) {
    Hasher hasher;
    hash_begin(&hasher);
    return state_of(&hasher)->extSecret;
}

void hash_update_blocks(Hasher *hasher, const HashBlock *blocks, size_t count) {
    XXH3_state_t *state = state_of(hasher);
    assert(count == 0 || state->bufferedSize == 0);
    HashBlock keys, accumulators;
    memcpy(&keys, state->extSecret + HASH_SECRET_BYTES - sizeof keys, sizeof keys);
    memcpy(&accumulators, state->acc, sizeof accumulators);
    for (size_t block = 0; block < count; block++) {
        for (size_t i = 0; i < 8; i++) {
            uint64_t sum = accumulators.sums[i] + blocks[block].sums[i];
            accumulators.sums[i] = (sum ^ sum >> 47 ^ keys.sums[i]) * 0x9E3779B1U;
        }
    }
    memcpy(state->acc, &accumulators, sizeof accumulators);
    state->totalLen += count * HASH_BLOCK_BYTES;
}

HashLabel hash_label(uint64_t hash) {
    HashLabel label;
    snprintf(label.string, sizeof label.string, "%016" PRIx64, hash);
    return label;
}

bool hash_parse(const char *label, uint64_t *hash) {
    if (strspn(label, "0123456789abcdef") != 16 || label[16] != '\0')
        return false;
    *hash = strtoull(label, NULL, 16);
    return true;
}
