#include "gpu/grant.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define LISTING "`lodestone devices` lists them"

typedef struct Choice {
    const GpuInfo *devices;
    size_t count;
    const Wishes *wishes;
    const char *wanted; /* or null */
    Grant grant;
} Choice;

/* The variable holds VENDOR:MODEL, in hexadecimal. */
static bool is_mesas_choice(const Wishes *wishes, const GpuInfo *device) {
    char *rest;
    return wishes->mesa && !(wishes->require_gpu && device->kind == GPU_CPU) &&
           strtoul(wishes->mesa, &rest, 16) == device->vendor && *rest == ':' &&
           strtoul(rest + 1, NULL, 16) == device->model;
}

static unsigned rank_of(const Choice *choice, const GpuInfo *device) {
    unsigned rank = choice->grant.ranks[device - choice->devices];
    return rank > 0 ? rank : UINT_MAX;
}

static bool is_better(const Choice *choice, const GpuInfo *a, const GpuInfo *b) {
    if (a->withheld != b->withheld)
        return b->withheld;
    if (rank_of(choice, a) != rank_of(choice, b))
        return rank_of(choice, a) < rank_of(choice, b);
    if (is_mesas_choice(choice->wishes, a) != is_mesas_choice(choice->wishes, b))
        return is_mesas_choice(choice->wishes, a);
    return a->kind != b->kind ? a->kind > b->kind : a->limits.memory > b->limits.memory;
}

/* An unusable GPU that was given is not passed over for the CPU. */
static const GpuInfo *find_best(const Choice *choice) {
    const GpuInfo *best = NULL;
    for (size_t i = 0; i < choice->count; i++) {
        const GpuInfo *device = &choice->devices[i];
        bool fits = choice->wanted ? device->usable && naming_matches(device, choice->wanted)
                                   : device->usable || choice->grant.ranks[i] > 0;
        if (fits && (!best || is_better(choice, device, best)))
            best = device;
    }
    return best;
}

static Status check_wanted(const Choice *choice, const GpuInfo *best, Error *error) {
    const char *source = choice->wishes->device_source;
    if (!best)
        return error_set(error, STATUS_DEVICE, "%s: no usable device matches \"%s\"; " LISTING,
                         source, choice->wanted);
    for (size_t i = 0; i < choice->count; i++)
        if (naming_is_uuid_of(&choice->devices[i], choice->wanted) &&
            strcmp(choice->devices[i].uuid, best->uuid) != 0)
            return error_set(error, STATUS_DEVICE,
                             "%s: \"%s\" fits the UUIDs of several devices; " LISTING, source,
                             choice->wanted);
    if (best->withheld && !choice->grant.yields)
        return error_set(error, STATUS_DEVICE,
                         "%s: device %u, %s, is not among those of %s, and may be another job's; "
                         "choose none, or unset that variable",
                         source, best->index, best->name, choice->grant.source);
    return STATUS_OK;
}

static Status check_default(const Choice *choice, const GpuInfo *best, Error *error) {
    const Grant *grant = &choice->grant;
    if (grant->fault)
        return error_set(error, STATUS_DEVICE, "%s %s", grant->source, grant->fault);
    if (!best || !best->usable)
        return error_set(error, STATUS_DEVICE, "no device has Vulkan 1.1; update its driver");
    if (best->withheld)
        return error_set(error, STATUS_DEVICE,
                         "%s gives this job no GPU; ask for one, or install mesa-vulkan-drivers to "
                         "run on the CPU",
                         grant->source);
    return STATUS_OK;
}

static Status check_cpu(const Choice *choice, const GpuInfo *cpu, const Reporter *reporter,
                        Error *error) {
    bool denied = false;
    for (size_t i = 0; i < choice->count; i++)
        denied |= choice->devices[i].withheld && !choice->wanted;
    const char *source = choice->grant.source;
    const char *advice = choice->grant.yields
                             ? " (ask for one with --gres=gpu:1; where Slurm does not manage "
                               "GPUs, name a device)"
                             : "";
    if (choice->wishes->require_gpu && denied)
        return error_set(error, STATUS_DEVICE, "a GPU is required, but %s gives this job no GPU%s",
                         source, advice);
    if (choice->wishes->require_gpu)
        return error_set(
            error, STATUS_DEVICE,
            "a GPU is required, but %s is a CPU driver; `lodestone devices` lists the devices",
            cpu->name);
    if (denied)
        report(reporter, REPORT_NOTE, "%s gives this job no GPU%s; running on the CPU with %s",
               source, advice, cpu->name);
    else if (!choice->wanted && is_mesas_choice(choice->wishes, cpu))
        report(reporter, REPORT_NOTE, "as MESA_VK_DEVICE_SELECT asks, running on the CPU with %s",
               cpu->name);
    else if (!choice->wanted)
        report(reporter, REPORT_NOTE, "no GPU found; running on the CPU with %s", cpu->name);
    return STATUS_OK;
}

Status choice_make(GpuInfo *devices, size_t count, const Wishes *wishes, const Reporter *reporter,
                   size_t *index, Error *error) {
    const Choice choice = {
        .devices = devices,
        .count = count,
        .wishes = wishes,
        .wanted = wishes->device && wishes->device[0] ? wishes->device : NULL,
        .grant = grant_find(devices, count, wishes),
    };
    for (size_t i = 0; i < count; i++)
        devices[i].withheld =
            choice.grant.restricts && devices[i].kind != GPU_CPU && choice.grant.ranks[i] == 0;
    const GpuInfo *best = find_best(&choice);
    TRY(choice.wanted ? check_wanted(&choice, best, error) : check_default(&choice, best, error));
    if (best->kind == GPU_CPU)
        TRY(check_cpu(&choice, best, reporter, error));
    *index = (size_t)(best - devices);
    return STATUS_OK;
}
