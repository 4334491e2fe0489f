/* However births are batched, stocked and shared among threads, each gets the payload that it would
 * get alone. */
#include "scenes.h"

#include "program/sources.h"
#include "sim/payloads.h"

#define PATH "'keys': [[0, [0, 0, 0]], [0.05, [1, 2, 0]], [0.07, [1, 2, 0]], [0.11, [0, 0, 0]]]"
#define FROM(center) "'inherit_velocity': 1, 'shape': {'type': 'sphere', 'center': {" center "}}"

static const char SCENE[] =
    "'time': {'frames': 1000}, 'particles': ["
    "{'rate': 2e5, " FROM(
        "'orbit': {'period': -0.3, 'axis': [1, 2, 3]}") "},"
                                                        "{'rate': 1e5, " FROM(
                                                            PATH
                                                            ", 'interpolation': 'smooth', 'loop': "
                                                            "true") "},"
                                                                    "{'rate': 1e3, " FROM(
                                                                        PATH) "},"
                                                                              "{'rate': 1e5, "
                                                                              "'shape': {'type': "
                                                                              "'sphere', 'radius': "
                                                                              "{'keys': [[0, 1], "
                                                                              "[9, 2]]}}}]";

enum {
    SOURCES = 4,
    RUNS = 6,
    MOST_BIRTHS = 6000, /* in a run */
    WORDS = RUNS * MOST_BIRTHS * 6,
};

static uint32_t draw(uint32_t below) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 33) % below;
}

static uint32_t pack_singly(const Scene *scene, const Source *source, uint64_t place,
                            uint32_t stride, uint32_t count, uint32_t *words) {
    uint32_t each = sources_payload_words(scene, source);
    for (size_t i = 0; i < count; i++)
        sources_pack_payloads(scene, source, place + i * stride, stride, 1, words + i * each);
    return count * each;
}

static void check_dispatches(uint32_t stride, int dispatches, Error *error) {
    static uint32_t expected[WORDS];
    const Scene *scene = scene_of(SCENE);
    Payloads payloads = {0};
    uint64_t places[SOURCES] = {0};
    bool stocked = false;
    assert_ok(payloads_init(&payloads, scene, stride, RUNS, WORDS, error));
    while (dispatches-- > 0) {
        uint32_t words = 0;
        for (uint32_t runs = 1 + draw(RUNS); runs > 0; runs--) {
            uint32_t i = draw(SOURCES), count = 1 + draw(draw(2) ? MOST_BIRTHS : 100);
            if (draw(16) == 0) /* as after a resume or a fallback */
                places[i] = draw((uint32_t)places[i] + MOST_BIRTHS);
            const Source *source = &scene->sources[i];
            payloads_add(&payloads, source, places[i], count);
            words += pack_singly(scene, source, places[i], stride, count, expected + words);
            places[i] += (uint64_t)count * stride;
        }
        assert_int_equal(payloads_pack(&payloads), words);
        assert_memory_equal(payloads.words, expected, words * sizeof(uint32_t));
        stocked |= payloads.stocking;
    }
    assert_int_equal(stocked, stride == 1);
    payloads_release(&payloads);
}

TEST(payloads_are_the_same_from_stock) {
    check_dispatches(1, 100, error);
}

TEST(payloads_are_the_same_in_a_shard) {
    check_dispatches(3, 10, error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(payloads_are_the_same_from_stock),
        cmocka_unit_test(payloads_are_the_same_in_a_shard),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
