/* Memory limits, read from made-up /proc and /sys folders. */
#include "unit.h"

#include "base/cgroup.h"
#include "base/draft.h"
#include "gpu/gpu.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

static char root[64];

/* NOLINTBEGIN(*-reserved-identifier): the linker's names. */
uint64_t __real_cgroup_memory_limit(const char *under),
    __wrap_cgroup_memory_limit(const char *under);
uint64_t __wrap_cgroup_memory_limit(const char *under) {
    (void)under;
    return __real_cgroup_memory_limit(root);
}
/* NOLINTEND(*-reserved-identifier) */

static void put(const char *name, const char *text) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    Error *error = &(Error){0};
    assert_ok(draft_save(&(DraftOptions){.path = path, .create_folder = true}, text, strlen(text),
                         error));
}

static int make_root(void **state) {
    (void)state;
    snprintf(root, sizeof root, "/tmp/lodestone-cgroup-XXXXXX");
    return !mkdtemp(root);
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

static int remove_root(void **state) {
    (void)state;
    return nftw(root, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

TEST(version_2_takes_the_lowest_limit_on_the_way_up) {
    assert_true(cgroup_memory_limit(root) == UINT64_MAX);
    put("proc/self/cgroup", "0::/slurm/job:7/step\n");
    put("proc/self/mountinfo", "1 1 0:1 / / rw - ext4 /dev/sda rw\n - cgroup2 \n"
                               "2 1 0:2 / /sys/c\\040g rw shared:4 - cgroup2 cgroup2 rw\n");
    put("sys/c g/slurm/job:7/step/memory.max", "max\n");
    put("sys/c g/slurm/job:8/memory.max", "1000\n");
    assert_true(cgroup_memory_limit(root) == UINT64_MAX);
    put("sys/c g/slurm/memory.max", "9000000000\n");
    assert_int_equal(cgroup_memory_limit(root), 9000000000);
    put("sys/c g/slurm/job:7/memory.max", "5000\n");
    assert_int_equal(cgroup_memory_limit(root), 5000);
    put("sys/c g/memory.max", "4000\n");
    assert_int_equal(cgroup_memory_limit(root), 4000);
    put("proc/self/cgroup", "0::/../elsewhere\n");
    assert_true(cgroup_memory_limit(root) == UINT64_MAX);
}

TEST(version_1_is_found_in_a_container_beside_version_2) {
    put("proc/self/cgroup", "0::/\n5:cpu,memory:/docker/ab/job\n4:pids:/docker/ab\n");
    put("proc/self/mountinfo", "2 1 0:2 / /unified rw - cgroup2 cgroup2 rw\n"
                               "3 1 0:3 /docker/ab /pids rw - cgroup cgroup rw,pids\n"
                               "4 1 0:4 /docker/a /other rw - cgroup cgroup rw,cpu,memory\n"
                               "5 1 0:4 /docker/ab /memory rw - cgroup cgroup rw,cpu,memory\n");
    put("unified/memory.max", "1\n");
    put("pids/memory.limit_in_bytes", "2\n");
    put("other/memory.limit_in_bytes", "3\n");
    put("memory/job/memory.limit_in_bytes", "9223372036854771712\n");
    put("memory/memory.limit_in_bytes", "7000\n");
    assert_int_equal(cgroup_memory_limit(root), 7000);
    put("memory/job/memory.stat", "cache 0\nhierarchical_memory_limit 6000\ntotal_rss 5\n");
    assert_int_equal(cgroup_memory_limit(root), 6000);
}

TEST(a_cpu_driver_has_what_the_program_leaves_of_the_limit) {
    put("proc/self/cgroup", "0::/\n");
    put("proc/self/mountinfo", "2 1 0:2 / /sys rw - cgroup2 cgroup2 rw\n");
    put("sys/memory.max", "1073741824\n");
    Gpu *gpu;
    assert_ok(gpu_open(&(GpuOptions){.device = "lavapipe"}, &gpu, error));
    assert_int_equal(gpu_info(gpu)->limits.memory, 768 * 1024 * 1024);
    gpu_close(gpu);
}

#define IN_A_ROOT(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_A_ROOT(version_2_takes_the_lowest_limit_on_the_way_up),
        IN_A_ROOT(version_1_is_found_in_a_container_beside_version_2),
        IN_A_ROOT(a_cpu_driver_has_what_the_program_leaves_of_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
