/* The choice of a device, on made-up machines. */
#include "unit.h"

#include "base/memory.h"
#include "gpu/choice.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): a string in them could not fill an array. */
#define DEVICE(name_, kind_, vendor_, uuid_, pci_)                                                 \
    { .name = name_, .kind = kind_, .vendor = vendor_, .uuid = uuid_, .pci = pci_, .usable = true }
/* NOLINTEND(bugprone-macro-parentheses) */
#define H100(uuid, pci) DEVICE("NVIDIA H100", GPU_DISCRETE, VENDOR_NVIDIA, uuid, pci)
#define RADEON(uuid, pci) DEVICE("AMD Radeon", GPU_DISCRETE, VENDOR_AMD, uuid, pci)
#define INTEL DEVICE("Intel UHD", GPU_INTEGRATED, 0x8086, "86800000-01", "0000:00:02.0")
#define CPU DEVICE("llvmpipe", GPU_CPU, 0x10005, "", "")

typedef struct Machine {
    GpuInfo devices[8]; /* up to the first without a name */
} Machine;

/* nvidia-smi would number its H100s 2, 0 and 1. */
static const Machine NODE = {{H100("cc110000-03", "0001:0a:00.0"), INTEL,
                              H100("aa110000-01", "0000:3b:00.0"),
                              H100("aa220000-02", "0000:af:00.0"), CPU}};

static Status choose(Machine *machine, Wishes wishes, size_t *index, Error *error) {
    unsigned count = 0;
    for (; machine->devices[count].name[0]; count++)
        machine->devices[count].index = count;
    wishes.device_source = "--device";
    return choice_make(machine->devices, count, &wishes, NULL, index, error);
}

#define assert_chooses(machine, expected, ...)                                                     \
    do {                                                                                           \
        Machine copy = machine;                                                                    \
        size_t index;                                                                              \
        assert_ok(choose(&copy, (Wishes){__VA_ARGS__}, &index, error));                            \
        assert_int_equal(index, expected);                                                         \
    } while (0)

#define assert_refuses(machine, words, ...)                                                        \
    do {                                                                                           \
        Machine copy = machine;                                                                    \
        assert_fails(choose(&copy, (Wishes){__VA_ARGS__}, &(size_t){0}, error), STATUS_DEVICE,     \
                     words);                                                                       \
    } while (0)

TEST(indices_count_nvidias_gpus_along_the_bus) {
    assert_chooses(NODE, 0, .cuda = NULL);
    assert_chooses(NODE, 2, .cuda = "0");
    assert_chooses(NODE, 3, .cuda = "1");
    assert_chooses(NODE, 0, .cuda = "2");
    assert_chooses(NODE, 3, .cuda = " 1 , 2");
    assert_chooses(NODE, 3, .cuda = "1,7,0");
    assert_refuses(NODE, "names no device", .cuda = "3");
    assert_refuses(NODE, "names no device", .cuda = "7,0");
    assert_refuses(NODE, "names no device", .cuda = "18446744073709551616");
    assert_refuses(NODE, "names no device", .cuda = "all");
    const Machine twice = {
        {H100("a", "0000:01:00.0"), H100("a", "0000:01:00.0"), H100("b", "0000:02:00.0")}};
    assert_chooses(twice, 2, .cuda = "1");
    const Machine unplaced = {{H100("a", ""), H100("b", "")}};
    assert_refuses(unplaced, "by UUID", .cuda = "0");
}

TEST(a_gpu_that_vulkan_lacks_shifts_no_index) {
    const NvidiaOrder order = {5, {"GPU-aa110000-01", "GPU-99", "", "GPU-aa220000-02", "GPU-cc11"}};
    assert_chooses(NODE, 2, .cuda = "0", .nvidia = order);
    assert_refuses(NODE, "Vulkan does not", .cuda = "1", .nvidia = order);
    assert_refuses(NODE, "Vulkan does not", .cuda = "2", .nvidia = order);
    assert_chooses(NODE, 3, .cuda = "3", .nvidia = order);
    assert_refuses(NODE, "names no device", .cuda = "5", .nvidia = order);
    const Machine no_driver = {{INTEL, CPU}};
    assert_refuses(no_driver, "libegl1", .cuda = "0", .nvidia = order);
}

TEST(uuids_may_be_cut_short) {
    assert_chooses(NODE, 3, .cuda = "GPU-aa220000-02");
    assert_chooses(NODE, 3, .cuda = "GPU-AA2,GPU-c");
    assert_refuses(NODE, "several", .cuda = "GPU-aa");
    assert_refuses(NODE, "names no device", .cuda = "GPU-");
    assert_refuses(NODE, "names no device", .cuda = "GPU-aa220000-020");
    assert_refuses(NODE, "MIG instance", .cuda = "MIG-dd");
    assert_refuses(NODE, "MIG instance", .cuda = "MIG-GPU-aa220000-02/1/0");
    const Machine split = {{H100("a1", "0000:01:00.0"), H100("b1", "0000:01:00.0")}};
    assert_chooses(split, 1, .cuda = "MIG-b1");
}

TEST(a_job_with_no_gpu_gets_the_cpu) {
    static const char *const lists[] = {"", "-1", "-1,0", "NoDevFiles", "none"};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        assert_chooses(NODE, 4, .cuda = lists[i]);
        assert_refuses(NODE, "gives this job no GPU", .cuda = lists[i], .require_gpu = true);
    }
    const Machine bare = {{H100("a", "0000:01:00.0")}};
    assert_refuses(bare, "mesa-vulkan-drivers", .cuda = "");
    Machine old = {{H100("", ""), CPU}};
    old.devices[0].usable = false;
    assert_refuses(old, "Vulkan 1.1", .cuda = "0");
}

TEST(a_named_device_must_be_the_jobs) {
    static const char *const names[] = {"3",       "aa220000",     "GPU-aa2",
                                        "af:00.0", "0000:af:00.0", "00000000:AF:00.0"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        assert_chooses(NODE, 3, .device = names[i]);
        assert_chooses(NODE, 3, .device = names[i], .cuda = "0,1");
        assert_refuses(NODE, "another job's", .device = names[i], .cuda = "0,2");
        assert_refuses(NODE, "another job's", .device = names[i], .cuda = "junk");
    }
    assert_chooses(NODE, 3, .device = "h100", .cuda = "1");
    assert_chooses(NODE, 4, .device = "lavapipe", .cuda = "junk");
    assert_refuses(NODE, "no usable device", .device = "0a:00.0");
    assert_refuses(NODE, "several", .device = "GPU-aa");
}

TEST(slurm_gives_only_what_was_asked_for) {
    assert_chooses(NODE, 3, .slurm_job = "7", .slurm_gpus = "1", .cuda = "1", .rocr = "1");
    assert_chooses(NODE, 4, .slurm_job = "7");
    assert_refuses(NODE, "--gres", .slurm_job = "7", .require_gpu = true);
    assert_chooses(NODE, 2, .slurm_job = "7", .device = "2");
    assert_refuses(NODE, "without saying which", .slurm_job = "7", .slurm_gpus = "2");
    assert_chooses(NODE, 0, .slurm_job = "7", .slurm_gpus = "3");
    /* With ConstrainDevices, the job's one GPU is number 0 whichever it is. */
    const Machine constrained = {{CPU, H100("aa220000-02", "0000:af:00.0")}};
    assert_chooses(constrained, 1, .slurm_job = "7", .cuda = "0");
    assert_refuses(constrained, "names no device", .slurm_job = "7", .cuda = "1");
}

TEST(amd_has_its_own_variable) {
    const Machine amd = {{RADEON("b", "0000:83:00.0"), RADEON("a", "0000:03:00.0"), INTEL, CPU}};
    assert_chooses(amd, 1, .rocr = "0");
    assert_chooses(amd, 0, .rocr = "1", .cuda = "0");
    assert_chooses(amd, 1, .cuda = "0");
    assert_chooses(amd, 3, .rocr = "");
    assert_refuses(amd, "ROCR_VISIBLE_DEVICES", .rocr = "2");
    assert_chooses(NODE, 0, .rocr = "");
    const Machine both = {{RADEON("a", "0000:03:00.0"), H100("b", "0000:83:00.0")}};
    assert_chooses(both, 1, .rocr = "0", .cuda = "0");
    assert_chooses(both, 0, .rocr = "0", .cuda = "");
}

TEST(mesas_variable_is_only_a_preference) {
    assert_chooses(NODE, 1, .mesa = "8086:0!");
    assert_chooses(NODE, 0, .mesa = "8086:1");
    assert_chooses(NODE, 0, .mesa = "list");
    assert_chooses(NODE, 3, .mesa = "8086:0", .cuda = "1");
    assert_chooses(NODE, 4, .mesa = "10005:0");
    assert_chooses(NODE, 0, .mesa = "10005:0", .require_gpu = true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_count_nvidias_gpus_along_the_bus),
        cmocka_unit_test(a_gpu_that_vulkan_lacks_shifts_no_index),
        cmocka_unit_test(uuids_may_be_cut_short),
        cmocka_unit_test(a_job_with_no_gpu_gets_the_cpu),
        cmocka_unit_test(a_named_device_must_be_the_jobs),
        cmocka_unit_test(slurm_gives_only_what_was_asked_for),
        cmocka_unit_test(amd_has_its_own_variable),
        cmocka_unit_test(mesas_variable_is_only_a_preference),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
