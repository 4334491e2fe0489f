/* The ways in which people name a device. */
#include "gpu/choice.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LEAST_BARE_UUID = 8 /* characters; fewer may be an index, or part of a name */
};

bool naming_is_uuid_of(const GpuInfo *device, const char *word) {
    bool marked = strncasecmp(word, "GPU-", 4) == 0 || strncasecmp(word, "MIG-", 4) == 0;
    const char *digits = marked ? word + 4 : word;
    size_t length = strlen(digits);
    return length >= (marked ? 1 : LEAST_BARE_UUID) &&
           strncasecmp(device->uuid, digits, length) == 0;
}

/* lspci leaves out a domain of 0, and nvidia-smi gives it eight digits. */
static bool is_address_of(const GpuInfo *device, const char *word) {
    char *rest = NULL, address[sizeof device->pci + 8];
    bool has_domain = strchr(word, ':') != strrchr(word, ':');
    unsigned long domain = has_domain ? strtoul(word, &rest, 16) : 0;
    snprintf(address, sizeof address, "%04lx%s%s", domain, rest ? "" : ":", rest ? rest : word);
    return strcasecmp(address, device->pci) == 0;
}

bool naming_matches(const GpuInfo *device, const char *word) {
    /* Longer numbers are parts of names, such as 4090. */
    if (strlen(word) <= 2 && word[strspn(word, "0123456789")] == '\0')
        return strtoul(word, NULL, 10) == device->index;
    bool by_alias = strcasecmp(word, "lavapipe") == 0 && strstr(device->name, "llvmpipe");
    return by_alias || strcasestr(device->name, word) || naming_is_uuid_of(device, word) ||
           is_address_of(device, word);
}

bool naming_same_gpu(const GpuInfo *a, const GpuInfo *b) {
    if (a->pci[0] && b->pci[0])
        return strcmp(a->pci, b->pci) == 0;
    return a == b || (a->uuid[0] && strcmp(a->uuid, b->uuid) == 0);
}
