/* The validation layer must report a missing barrier, which no result on a CPU driver would show.
 */
#include "unit.h"

#include "gpu/internal.h"

#include <stdlib.h>
enum {
    BYTES = 64
};

static VKAPI_ATTR void VKAPI_CALL skip_barrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                                               VkPipelineStageFlags to, VkDependencyFlags flags,
                                               uint32_t memory_count, const VkMemoryBarrier *memory,
                                               uint32_t buffer_count,
                                               const VkBufferMemoryBarrier *buffers,
                                               uint32_t image_count,
                                               const VkImageMemoryBarrier *images) {
    (void)commands, (void)from, (void)to, (void)flags, (void)memory_count, (void)memory;
    (void)buffer_count, (void)buffers, (void)image_count, (void)images;
}

static Status fill_then_copy(Gpu *gpu, GpuBuffer *buffer, Error *error) {
    gpu_fill(gpu, (GpuPlace){buffer}, 7, BYTES);
    gpu_copy(gpu, (GpuPlace){buffer, BYTES}, (GpuPlace){buffer}, BYTES);
    return gpu_finish(gpu, error);
}

TEST(a_missing_barrier_is_a_failure) {
    setenv("LODESTONE_VALIDATE", "1", 1);
    Gpu *gpu;
    GpuBuffer *buffer;
    assert_ok(gpu_open(&(GpuOptions){0}, &gpu, error));
    assert_ok(gpu_buffer_create(gpu, 2ULL * BYTES, &buffer, error));
    assert_ok(fill_then_copy(gpu, buffer, error));
    gpu->vk.vkCmdPipelineBarrier = skip_barrier;
    assert_fails(fill_then_copy(gpu, buffer, error), STATUS_DEVICE, "SYNC-HAZARD-READ-AFTER-WRITE");
    gpu_buffer_destroy(gpu, buffer);
    gpu_close(gpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_missing_barrier_is_a_failure)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
