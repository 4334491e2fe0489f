#include "gpu/grant.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    ANY_VENDOR = 0
};

/* The devices that a variable's indices count. */
typedef struct Family {
    const GpuInfo *devices;
    size_t count;
    uint32_t vendor; /* for any, those of the best kind that there is */
    GpuKind best_kind;
    const NvidiaOrder *order; /* if it is not empty, it does the counting */
} Family;

typedef struct Entry {
    char word[128];
} Entry;

/* Moves `*list` past the entry, or to null after the last. */
static Entry take_entry(const char **list) {
    const char *start = *list + strspn(*list, " ");
    size_t length = strcspn(start, ",");
    *list = start[length] ? start + length + 1 : NULL;
    while (length > 0 && start[length - 1] == ' ')
        length--;
    Entry entry = {""};
    memcpy(entry.word, start, size_min(length, sizeof entry.word - 1));
    return entry;
}

static bool is_index(const char *word) {
    return word[0] && word[strspn(word, "0123456789")] == '\0';
}

/* NoDevFiles is what older Slurms write. */
static bool names_none(const char *list) {
    Entry first = take_entry(&list);
    return !first.word[0] || (first.word[0] == '-' && is_index(first.word + 1)) ||
           strcmp(first.word, "NoDevFiles") == 0 || strcasecmp(first.word, "none") == 0;
}

bool choice_counts_gpus(const char *list) {
    while (list)
        if (is_index(take_entry(&list).word))
            return true;
    return false;
}

static bool has_vendor(const GpuInfo *devices, size_t count, uint32_t vendor) {
    for (size_t i = 0; i < count; i++)
        if (devices[i].vendor == vendor)
            return true;
    return false;
}

/* False for the further listings of one GPU. */
static bool is_counted(const Family *family, const GpuInfo *device) {
    for (const GpuInfo *other = family->devices; other < device; other++)
        if (naming_same_gpu(other, device))
            return false;
    return family->vendor == ANY_VENDOR ? device->kind == family->best_kind
                                        : device->vendor == family->vendor;
}

static size_t count_family(const Family *family) {
    size_t count = 0;
    for (size_t i = 0; i < family->count; i++)
        count += is_counted(family, &family->devices[i]);
    return count;
}

static const GpuInfo *find_by_uuid(const Family *family, const char *word, const char **fault) {
    const GpuInfo *found = NULL;
    for (const GpuInfo *device = family->devices; device < family->devices + family->count;
         device++) {
        if (!naming_is_uuid_of(device, word))
            continue;
        if (found && strcmp(found->uuid, device->uuid) != 0) {
            *fault = "fits the UUIDs of several devices";
            return NULL;
        }
        found = device;
    }
    if (!found && text_starts_with(word, "MIG-"))
        *fault = "names a MIG instance that Vulkan does not list; most have no Vulkan, so ask for "
                 "a whole GPU";
    return found;
}

static bool comes_before(const GpuInfo *a, const GpuInfo *b) {
    size_t a_length = strlen(a->pci), b_length = strlen(b->pci); /* a domain may be long */
    int order = strcmp(a->pci, b->pci);
    return a_length != b_length ? a_length < b_length : order != 0 ? order < 0 : a < b;
}

static const GpuInfo *find_on_bus(const Family *family, unsigned long index, const char **fault) {
    const GpuInfo *found = NULL, *end = family->devices + family->count;
    for (const GpuInfo *device = family->devices; device < end; device++) {
        if (!is_counted(family, device))
            continue;
        if (!device->pci[0] && device->kind != GPU_CPU && count_family(family) > 1) {
            *fault = "counts GPUs in the order of their PCI addresses, which the driver does not "
                     "tell; name them by UUID";
            return NULL;
        }
        unsigned long earlier = 0;
        for (const GpuInfo *other = family->devices; other < end; other++)
            earlier += is_counted(family, other) && comes_before(other, device);
        if (earlier == index)
            found = device;
    }
    return found;
}

static const GpuInfo *find_entry(const Family *family, const char *word, const char **fault) {
    *fault = "names no device that Vulkan lists";
    if (!is_index(word))
        return find_by_uuid(family, word, fault);
    unsigned long index = strtoul(word, NULL, 10);
    if (!family->order || family->order->count == 0)
        return find_on_bus(family, index, fault);
    if (index >= family->order->count)
        return NULL;
    *fault = "names a GPU that nvidia-smi lists and Vulkan does not; it may be in MIG mode, or "
             "lack its Vulkan driver (which in a container also needs libegl1)";
    return find_by_uuid(family, family->order->uuids[index], fault);
}

/* As in CUDA, the list ends before an entry that names nothing. */
static Grant read_list(const Family *family, const char *variable, const char *list) {
    Grant grant = {.restricts = true};
    snprintf(grant.source, sizeof grant.source, "%s=\"%.200s\"", variable, list);
    if (names_none(list))
        return grant;
    for (unsigned rank = 1; list; rank++) {
        const char *fault;
        const GpuInfo *named = find_entry(family, take_entry(&list).word, &fault);
        if (!named) {
            grant.fault = rank == 1 ? fault : NULL;
            break;
        }
        for (size_t i = 0; i < family->count; i++) {
            const GpuInfo *device = &family->devices[i];
            /* The MIG instances of one GPU share its address, and its driver. */
            bool sibling = strcmp(device->driver, named->driver) == 0 &&
                           strcmp(device->uuid, named->uuid) != 0;
            if (!grant.ranks[i] && naming_same_gpu(device, named) && !sibling)
                grant.ranks[i] = rank;
        }
    }
    return grant;
}

/* Slurm sets neither variable for a job that asked for no GPU, or where gres.conf says not to. */
static Grant read_slurm(const Family *family, const char *given) {
    unsigned long count = given ? strtoul(given, NULL, 10) : 0;
    if (family->best_kind == GPU_CPU || count >= count_family(family))
        return (Grant){0};
    return (Grant){
        .restricts = true,
        .yields = true,
        .source = "Slurm",
        .fault = count > 0 ? "gave this job some of the GPUs without saying which; set "
                             "CUDA_VISIBLE_DEVICES, or name a device"
                           : NULL,
    };
}

Grant grant_find(const GpuInfo *devices, size_t count, const Wishes *wishes) {
    Family family = {.devices = devices, .count = count};
    for (size_t i = 0; i < count; i++)
        if (devices[i].kind > family.best_kind)
            family.best_kind = devices[i].kind;
    bool amd = has_vendor(devices, count, VENDOR_AMD);
    bool nvidia = has_vendor(devices, count, VENDOR_NVIDIA) || wishes->nvidia.count > 0;
    /* Unless told the vendor, Slurm sets both variables alike. */
    bool gives_nvidia = nvidia && wishes->cuda && !names_none(wishes->cuda);
    if (wishes->rocr && (amd ? !gives_nvidia : !nvidia && !wishes->cuda)) {
        family.vendor = amd ? VENDOR_AMD : ANY_VENDOR;
        return read_list(&family, "ROCR_VISIBLE_DEVICES", wishes->rocr);
    }
    if (wishes->cuda) {
        family.vendor = nvidia ? VENDOR_NVIDIA : ANY_VENDOR;
        family.order = &wishes->nvidia;
        return read_list(&family, "CUDA_VISIBLE_DEVICES", wishes->cuda);
    }
    return wishes->slurm_job ? read_slurm(&family, wishes->slurm_gpus) : (Grant){0};
}
