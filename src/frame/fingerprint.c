#include "frame/fingerprint.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

void fingerprint_add(Fingerprint *fingerprint, const char *name, uint64_t hash) {
    assert(fingerprint->count < FINGERPRINT_MAX_PARTS);
    FingerprintPart *part = &fingerprint->parts[fingerprint->count++];
    snprintf(part->name, sizeof part->name, "%s", name);
    part->hash = hash;
}

const FingerprintPart *fingerprint_find(const Fingerprint *fingerprint, const char *name) {
    for (size_t i = 0; i < fingerprint->count; i++)
        if (strcmp(fingerprint->parts[i].name, name) == 0)
            return &fingerprint->parts[i];
    return NULL;
}

void fingerprint_forget(Fingerprint *fingerprint, const char *name) {
    size_t kept = 0;
    for (size_t i = 0; i < fingerprint->count; i++)
        if (strcmp(fingerprint->parts[i].name, name) != 0)
            fingerprint->parts[kept++] = fingerprint->parts[i];
    fingerprint->count = kept;
}
