#include "unit.h"

#include "base/xml.h"
#include "compare/golden.h"

#define HEAD(version)                                                                              \
    "{\"lodestone\": \"golden\", \"version\": " version ", \"numerics\": 1, \"device\": \"card\"," \
    "\"driver\": \"maker\", \"driver_version\": \"5\", \"runs\": ["
#define RUN(attributes, frames)                                                                    \
    "{\"fingerprint\": {\"scene.seed\": \"00000000000000a1\"}, \"attributes\": {" attributes       \
    "}, \"frames\": [" frames "]}"
#define EXPLAINED(members)                                                                         \
    HEAD("1")                                                                                      \
    "{\"fingerprint\": {}, \"attributes\": {" P_ID "}, \"frames\": [[0, 5" ONE ONE "]], " members  \
    "}]}"
#define SUMS "\"0000000100000002fffffffd00000004\""
#define P_ID "\"P\": \"vec3\", \"id\": \"int\""
#define ID_P "\"id\": \"int\", \"P\": \"vec3\""
#define ONE ", \"0000000000000001\""
#define TWO ", \"0000000000000002\""

static Status parse(const char *text, size_t length, Golden *golden, Error *error) {
    JsonDocument *document;
    TRY(json_parse(text, length, "a.golden", &document, error));
    Status status = golden_read(json_root(document), "a.golden", golden, error);
    json_destroy(document);
    return status;
}

static Status judge(const char *text, size_t length, Error *error) {
    Golden golden = {0};
    Status status = parse(text, length, &golden, error);
    golden_free(&golden);
    return status;
}

TEST(every_truncated_golden_is_refused) {
    static const char text[] = HEAD("1") RUN(P_ID, "[-1, 5" ONE TWO "], [7, 0" TWO ONE "]") "]}";
    assert_ok(judge(text, strlen(text), error));
    for (size_t length = 0; length < strlen(text); length++)
        assert_fails(judge(text, length, error), STATUS_INVALID, "a.golden");
}

TEST(damage_is_named) {
    static const char *const cases[][2] = {
        {"{\"time\": {}}", "not a golden"},
        {HEAD("2") "]}", "version 2 needs a newer"},
        {HEAD("1") "]}", "\"runs\""},
        {HEAD("1") RUN("\"P\": \"mat3\"", "") "]}", "\"attributes\""},
        {HEAD("1") RUN(P_ID, "[0, 5" ONE "]") "]}", "\"frames\""},
        {HEAD("1") RUN(P_ID, "[0, -5" ONE ONE "]") "]}", "\"frames\""},
        {HEAD("1") RUN(P_ID, "[0, 5, \"xyz\"" ONE "]") "]}", "\"frames\""},
        {HEAD("1") RUN(P_ID, "[0, 5" ONE ONE "], [0, 5" ONE ONE "]") "]}", "\"frames\""},
        {EXPLAINED("\"summaries\": {}"), "\"summaries\""},
        {EXPLAINED("\"summaries\": [[0, [1, " SUMS "]]]"), "\"summaries\""},
        {EXPLAINED("\"summaries\": [[0, [-1, " SUMS "], null]]"), "\"summaries\""},
        {EXPLAINED("\"summaries\": [[0, [1e39, " SUMS "], null]]"), "\"summaries\""},
        {EXPLAINED("\"summaries\": [[0, [1, \"00\"], null]]"), "\"summaries\""},
        {EXPLAINED("\"summaries\": [[0, \"same\", null]]"), "\"summaries\""},
        {EXPLAINED("\"files\": [[\"a.obj\", 1]]"), "\"files\""},
        {EXPLAINED("\"samples\": []"), "\"samples\""},
        {EXPLAINED("\"wedge\": 1"), "\"wedge\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_fails(judge(cases[i][0], strlen(cases[i][0]), error), STATUS_INVALID, cases[i][1]);
}

TEST(digests_are_matched_by_frame_and_name) {
    /* clang-format off */
    static const char text[] = HEAD("1")
        RUN(P_ID, "[0, 5" ONE TWO "], [1, 5" ONE TWO "], [2, 5" ONE TWO "], [3, 5" ONE TWO "]") ","
        RUN(ID_P, "[1, 5" TWO ONE "], [2, 5" TWO TWO "], [3, 6" TWO ONE "], [4, 5" TWO ONE "]") "]}";
    /* clang-format on */
    Golden golden = {0};
    assert_ok(parse(text, strlen(text), &golden, error));
    Comparison comparison = {.labels = {"new", "old"}};
    assert_ok(digests_compare(&golden.runs[0], &golden.runs[1], &comparison, error));
    Text report = {0};
    comparison_describe(&comparison, &report);
    assert_string_equal(text_string(&report), "first difference: frame 2, in P\n"
                                              "2 of 3 frames differ: 2-3\n"
                                              "frames only in new: 0\n"
                                              "frames only in old: 4\n");
    assert_true(digests_equal(&golden.runs[0], &golden.runs[0]));
    assert_false(digests_equal(&golden.runs[0], &golden.runs[1]));
    text_free(&report);
    comparison_free(&comparison);
    golden_free(&golden);
}

TEST(long_runs_and_sweeps_keep_few_summaries) {
    static const size_t cases[][3] = {/* frames, runs, and frames with summaries in each */
                                      {1, 1, 1},       {240, 1, 240},      {4096, 1, 4096},
                                      {4097, 1, 2049}, {1000000, 1, 3908}, {100, 100, 26},
                                      {100, 5000, 2}};
    Digests run = {
        .layout = {.attribute_count = 2,
                   .attributes = {BUILTIN_ATTRIBUTES[BUILTIN_P], BUILTIN_ATTRIBUTES[BUILTIN_ID]}}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        size_t kept = 0;
        run.row_count = cases[i][0];
        for (size_t row = 0; row < run.row_count; row++)
            kept += golden_summarized(&run, cases[i][1], row) == 1;
        assert_int_equal(kept, cases[i][2]);
        assert_true(golden_summarized(&run, cases[i][1], run.row_count - 1) == 1);
    }
}

TEST(any_bytes_stay_text_in_xml) {
    Text text = {0};
    xml_append(&text, "<a b=\"c\">&\n\x01\xff\xef\xbf\xbf\xc3\xa9");
    assert_string_equal(text_string(&text), "&#60;a b=&#34;c&#34;&#62;&#38;&#10;"
                                            "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\xc3\xa9");
    text_free(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncated_golden_is_refused),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(digests_are_matched_by_frame_and_name),
        cmocka_unit_test(long_runs_and_sweeps_keep_few_summaries),
        cmocka_unit_test(any_bytes_stay_text_in_xml),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
