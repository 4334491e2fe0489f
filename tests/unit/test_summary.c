#include "unit.h"

#include "base/memory.h"
#include "compare/summary.h"

#include <math.h>

enum {
    ROWS = 1001
};

/* One attribute, given in blocks of any size. */
typedef struct Cut {
    FrameSource source;
    const void *values;
    size_t block;
} Cut;

static Status scan_cut(FrameSource *source, AttributeMask wanted, FrameVisitor *visit,
                       void *context, Error *error) {
    (void)wanted;
    const Cut *cut = (const Cut *)source;
    size_t bytes = attribute_row_bytes(source->info.attributes[0].type);
    for (size_t first = 0; first < source->info.count; first += cut->block) {
        FrameBlock block = {first,
                            size_min(cut->block, source->info.count - first),
                            {(const char *)cut->values + first * bytes}};
        TRY(visit(context, &block, error));
    }
    return STATUS_OK;
}

static Summary summarize(AttributeType type, const void *values, size_t rows, size_t block) {
    Error *error = &(Error){0};
    Cut cut = {{{.count = rows, .attribute_count = 1, .attributes = {{"a", type}}}, scan_cut},
               values,
               block};
    Summary summary;
    assert_ok(summary_measure(&cut.source, 1, &summary, error));
    return summary;
}

/* From -1 to 1. */
static float draw(uint64_t *state) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (float)(*state >> 40) / 0x1p23F - 1;
}

static void fill(float *values, uint64_t *state) {
    for (size_t i = 0; i < (size_t)3 * ROWS; i++)
        values[i] = draw(state);
}

/* Goldens store them: a change here is a change of format. */
TEST(summaries_stay_as_they_are_in_blocks_of_any_size) {
    static const size_t blocks[] = {1, 2, 3, 7, 64, ROWS};
    float values[3 * ROWS];
    double doubles[3 * ROWS];
    fill(values, &(uint64_t){1});
    for (size_t i = 0; i < COUNT_OF(values); i++)
        doubles[i] = values[i];
    for (size_t i = 0; i < 2 * COUNT_OF(blocks); i++) {
        Summary summary = i % 2 ? summarize(ATTRIBUTE_DVEC3, doubles, ROWS, blocks[i / 2])
                                : summarize(ATTRIBUTE_VEC3, values, ROWS, blocks[i / 2]);
        Text text = {0};
        summary_write(&summary, NULL, &(JsonWriter){.text = &text});
        assert_string_equal(text_string(&text),
                            "[0.5764932, \"0a106cd209f3f3f2033b595901600be1\"]\n");
        JsonDocument *document;
        Summary read;
        assert_ok(json_parse(text.bytes, text.length, "", &document, error));
        assert_true(summary_read(json_root(document), NULL, &read));
        assert_true(read.known && summary_distance(&read, &summary) == 0);
        json_destroy(document);
        text_free(&text);
    }
}

/* Most leave the mean, the bounds and the size as they were. */
static void disturb(int way, float *values, uint64_t *state) {
    size_t chosen = 3 * (size_t)((draw(state) + 1) * 0.49 * ROWS);
    for (size_t i = 0; i < (size_t)3 * ROWS; i += 3) {
        float *p = &values[i], x = p[0];
        if (way == 0) { /* the last bit */
            p[1] = nextafterf(p[1], draw(state) * 2);
            p[2] = nextafterf(p[2], draw(state) * 2);
        } else if (way == 1) { /* a quarter turn */
            p[0] = -p[1];
            p[1] = x;
        } else if (way == 2 && i > 0) { /* an exchange */
            p[0] = p[-3];
            p[-3] = x;
        } else if (way == 3 && i == chosen) {
            p[0] += 1;
        }
    }
}

TEST(a_distance_is_about_the_true_one) {
    enum {
        TRIALS = 200
    };
    uint64_t state = 2;
    for (int way = 0; way < 4; way++) {
        int within_two = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            float before[3 * ROWS], after[3 * ROWS];
            fill(before, &state);
            memcpy(after, before, sizeof after);
            disturb(way, after, &state);
            double squares = 0;
            for (size_t i = 0; i < COUNT_OF(before); i++)
                squares += pow((double)after[i] - before[i], 2);
            Summary a = summarize(ATTRIBUTE_VEC3, after, ROWS, 100),
                    b = summarize(ATTRIBUTE_VEC3, before, ROWS, 100);
            double ratio = summary_distance(&a, &b) / sqrt(squares / (3 * ROWS));
            assert_true(ratio > 0.05 && ratio < 3);
            within_two += ratio > 0.5 && ratio < 2;
        }
        /* Chi-squared with four degrees of freedom gives 91%. */
        assert_in_range(within_two, TRIALS * 0.85, TRIALS);
    }
}

TEST(odd_values_have_summaries_too) {
    assert_false(summarize(ATTRIBUTE_VEC2, (float[]){1, NAN}, 1, 1).known);
    assert_true(summarize(ATTRIBUTE_VEC2, (float[]){3e38F, -3e38F}, 1, 1).size == 3e38F);
    assert_true(summarize(ATTRIBUTE_INT, (int32_t[]){-7, 7}, 2, 1).size == 7);
    Summary empty = summarize(ATTRIBUTE_VEC3, "", 0, 1);
    assert_true(empty.known && summary_distance(&empty, &(Summary){true}) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(summaries_stay_as_they_are_in_blocks_of_any_size),
        cmocka_unit_test(a_distance_is_about_the_true_one),
        cmocka_unit_test(odd_values_have_summaries_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
