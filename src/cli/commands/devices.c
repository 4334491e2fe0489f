#include "base/hash.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "sim/selftest.h"

#include <stdio.h>

/* What the self-test says of a device. */
typedef struct ExactMath {
    ExactWays ways;
    Error refusal; /* its status is STATUS_OK if the device passes */
} ExactMath;

/* The self-test would run on another job's GPU. */
static bool may_examine(const GpuInfo *device) {
    return device->usable && !device->withheld;
}

/* A device that fails is still listed, so only a failure of the host comes back. */
static Status examine(const GpuInfo *device, ExactMath *exact, Error *error) {
    if (!may_examine(device) || selftest_recall(device, &exact->ways))
        return STATUS_OK;
    char index[16];
    snprintf(index, sizeof index, "%u", device->index);
    Gpu *gpu = NULL;
    Status status = gpu_open(&(GpuOptions){.device = index}, &gpu, &exact->refusal);
    if (status == STATUS_OK)
        status = selftest_require(gpu, &exact->ways, &exact->refusal);
    gpu_close(gpu);
    if (status == STATUS_OK || status == STATUS_DEVICE)
        return STATUS_OK;
    *error = exact->refusal;
    return status;
}

static void write_exact_math(JsonWriter *json, const ExactMath *exact) {
    json_begin_object(json, "exact_math", JSON_LINES);
    json_write_bool(json, "passes", exact->refusal.status == STATUS_OK);
    if (exact->refusal.status == STATUS_OK) {
        json_write_string(json, "division", ways_division_name(exact->ways.division));
        json_write_bool(json, "mends_products", exact->ways.mends_products);
        json_write_bool(json, "hides_powers_of_two", exact->ways.hides_powers_of_two);
    } else {
        json_write_string(json, "cause", exact->refusal.message);
    }
    json_end_object(json);
}

static void print_exact_math(const Cli *cli, const ExactMath *exact) {
    if (exact->refusal.status != STATUS_OK)
        cli_print(cli, "   %s\n", exact->refusal.message);
    else
        cli_print(cli, "   exact math with %s division%s%s\n",
                  ways_division_name(exact->ways.division),
                  exact->ways.mends_products ? ", mended products" : "",
                  exact->ways.hides_powers_of_two ? ", hidden powers of two" : "");
}

static void write_device(JsonWriter *json, const GpuInfo *device, const ExactMath *exact,
                         bool is_default) {
    json_begin_object(json, NULL, JSON_LINES);
    json_write_integer(json, "index", device->index);
    json_write_string(json, "name", device->name);
    json_write_string(json, "kind", gpu_kind_name(device->kind));
    json_write_string(json, "driver", device->driver);
    json_write_string(json, "driver_version", device->driver_version);
    json_write_string(json, "identity", hash_label(device->identity).string);
    json_write_string(json, "uuid", device->uuid[0] ? device->uuid : NULL);
    json_write_string(json, "pci_address", device->pci[0] ? device->pci : NULL);
    json_begin_array(json, "vulkan", JSON_INLINE);
    json_write_integer(json, NULL, device->api_major);
    json_write_integer(json, NULL, device->api_minor);
    json_end_array(json);
    json_write_integer(json, "memory_bytes", (int64_t)device->limits.memory);
    json_write_bool(json, "usable", device->usable);
    json_write_bool(json, "withheld", device->withheld);
    json_write_bool(json, "default", is_default);
    if (may_examine(device))
        write_exact_math(json, exact);
    json_end_object(json);
}

static void print_device(const Cli *cli, const GpuInfo *device, const ExactMath *exact,
                         bool is_default) {
    cli_print(cli, "%u: %s%s%s\n   %s, %s, Vulkan %u.%u, %s %s\n", device->index, device->name,
              is_default         ? " (default)"
              : device->withheld ? " (not given to this job)"
                                 : "",
              device->usable ? "" : " (unusable: needs Vulkan 1.1 and a compute queue)",
              gpu_kind_name(device->kind), text_size_label(device->limits.memory).string,
              device->api_major, device->api_minor, device->driver, device->driver_version);
    if (device->uuid[0] || device->pci[0])
        cli_print(cli, "   UUID %s, PCI address %s\n", device->uuid[0] ? device->uuid : "none",
                  device->pci[0] ? device->pci : "none");
    if (may_examine(device))
        print_exact_math(cli, exact);
}

static Status show(Cli *cli, const GpuList *list, ExactMath *exact, Error *error) {
    for (size_t i = 0; i < list->count; i++) {
        TRY(examine(&list->devices[i], &exact[i], error));
        print_device(cli, &list->devices[i], &exact[i], (int)i == list->best);
    }
    if (cli->json) {
        json_begin_array(cli->json, "devices", JSON_LINES);
        for (size_t i = 0; i < list->count; i++)
            write_device(cli->json, &list->devices[i], &exact[i], (int)i == list->best);
        json_end_array(cli->json);
    }
    return STATUS_OK;
}

static Status run(Cli *cli, Error *error) {
    GpuList list;
    TRY(gpu_list(&list, error));
    ExactMath *exact = memory_allocate(GPU_MAX_DEVICES, sizeof *exact);
    Status status = exact ? show(cli, &list, exact, error) : error_memory(error);
    memory_free(exact);
    TRY(status);
    if (list.best < 0)
        *error = list.refusal;
    return list.refusal.status;
}

const Command COMMAND_DEVICES = {
    .name = "devices",
    .summary = "List the Vulkan devices",
    .description = "Lists the devices that can simulate, with their UUIDs and PCI addresses. Marks "
                   "those that a scheduler did not give to this job, and the one used when neither "
                   "--device nor LODESTONE_DEVICE chooses. Says how each does exact math, which "
                   "takes a self-test the first time. Exits with 3 if none is usable.",
    .examples = {{"lodestone devices", "See what to give --device"}},
    .run = run,
};
