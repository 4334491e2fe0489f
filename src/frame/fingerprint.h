/* Named hashes of everything that decides a bake's frames, so that a refusal can say what changed.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    FINGERPRINT_MAX_PARTS = 64,
    FINGERPRINT_NAME_CAPACITY = 48,
};

typedef struct FingerprintPart {
    char name[FINGERPRINT_NAME_CAPACITY]; /* such as "scene.field", "inputs" or "kernel.0" */
    uint64_t hash;
} FingerprintPart;

/* Start from `Fingerprint fingerprint = {0}`. */
typedef struct Fingerprint {
    size_t count;
    FingerprintPart parts[FINGERPRINT_MAX_PARTS];
} Fingerprint;

void fingerprint_add(Fingerprint *fingerprint, const char *name, uint64_t hash);

/* Null if there is no part of that name. */
const FingerprintPart *fingerprint_find(const Fingerprint *fingerprint, const char *name);

/* Removes the part of that name, if there is one. */
void fingerprint_forget(Fingerprint *fingerprint, const char *name);
