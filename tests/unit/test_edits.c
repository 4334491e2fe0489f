/* Scenes are written with ' for ". */
#include "unit.h"

#include "scene/edits.h"

static void requote(char *string, char from, char to) {
    for (; string && (string = strchr(string, from));)
        *string = to;
}

static Text synopsis_of(const char *members) {
    Error *error = &(Error){0};
    char *scene = text_format("{%s}", members);
    assert_non_null(scene);
    requote(scene, '\'', '"');
    JsonDocument *document;
    assert_ok(json_parse(scene, strlen(scene), "s.json", &document, error));
    Text synopsis = {0};
    synopsis_scene(json_root(document), &synopsis);
    json_destroy(document);
    memory_free(scene);
    return synopsis;
}

static bool all_but_seed(const void *context, const char *key) {
    (void)context;
    return strcmp(key, "seed") != 0;
}

/* The old scene and the new, the edits between semicolons, and the old wedge and the new. */
static void expect(const char *const *row) {
    Error *error = &(Error){0};
    Text synopses[] = {synopsis_of(row[0]), synopsis_of(row[1]), synopsis_of(row[3] ? row[3] : ""),
                       synopsis_of(row[4] ? row[4] : "")};
    EditsRequest request = {{synopses[0].bytes, synopses[1].bytes},
                            {synopses[2].bytes, synopses[3].bytes},
                            .matters = all_but_seed};
    Edits edits = {0};
    Text text = {0};
    assert_ok(edits_find(&request, &edits, error));
    for (size_t i = 0; i < edits.count; i++) {
        text_append(&text, i > 0 ? "; " : "");
        edit_print(&edits.listed[i], &text);
    }
    requote(text.bytes, '"', '\'');
    assert_string_equal(text_string(&text), row[2]);
    text_free(&text);
    edits_free(&edits);
    for (size_t i = 0; i < COUNT_OF(synopses); i++)
        text_free(&synopses[i]);
}

TEST(an_edit_is_named_with_both_values) {
    static const char *const rows[][5] = {
        {"", "'field': {'strength': 2, 'falloff': 2}", "field.strength: 1 (default) -> 2"},
        {"'integrator': 'rk4'", "", "integrator: 'rk4' -> 'leapfrog' (default)"},
        {"", "'field': false, 'max_speed': 0",
         "field: not given -> false; max_speed: not given -> 0"},
        {"'forces': [{'type': 'gravity'}]",
         "'forces': [{'type': 'gravity', 'acceleration': [0, -1, 0]}]",
         "forces.0.acceleration: [0, -9.81, 0] (default) -> [0, -1, 0]"},
        {"'forces': [{'type': 'drag'}, {'type': 'wind'}]",
         "'forces': [{'type': 'vortex'}, {'type': 'drag'}, {'type': 'wind'}]",
         "forces.0: not given -> {'type': 'vortex'}"},
        {"'forces': [{'type': 'drag'}, {'type': 'wind'}, {'type': 'drag'}]",
         "'forces': [{'type': 'drag'}, {'type': 'drag'}]",
         "forces.1: {'type': 'wind'} -> not given"},
        {"'forces': [{'type': 'drag'}]", "'forces': [{'type': 'wind'}]",
         "forces.0: {'type': 'drag'} -> {'type': 'wind'}"},
        {"'max_speed': {'keys': [[0, 1], [1, 2]]}", "'max_speed': {'keys': [[0, 1], [1, 3]]}",
         "max_speed.keys.1: [1, 2] -> [1, 3]"},
        {"'kernels': [{'uniforms': {'a': 1}}]", "'kernels': [{'uniforms': {'a': '$dt'}}]",
         "kernels.0.uniforms.a: 1 -> '$dt'"},
        {"'time': {'frames': 2, 'fps': 30}, 'seed': 1, 'output': {'formats': 'npy'}",
         "'check': {}, 'time': {'fps': 3e1, 'comment': 'x', 'frames': 2}, 'seed': 2", ""},
        {"'field': {'strength': 5}", "'field': {'strength': 6}", "field.strength: 2 -> 3",
         "'field.strength': 2", "'field.strength': 3, 'output.name': 'x'"},
        {"'field': {'strength': 5}", "", "field.strength: 5 -> 3", NULL, "'field.strength': 3"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect(rows[i]);
}

static Text make_long_scene(int odd_point, int odd_attractor, int mass) {
    Text text = {0};
    text_printf(&text, "'particles': [{'mass': %d, 'points': [", mass);
    for (int i = 0; i < 5000; i++)
        text_printf(&text, "[%d, 0, %d],", i, i == odd_point);
    text_append(&text, "]}], 'attractors': [");
    for (int i = 0; i < 2000; i++)
        text_printf(&text, "{'position': [%d, 0, %d]},", i, i == odd_attractor);
    text_append(&text, "]");
    return text;
}

TEST(long_lists_shrink_and_their_neighbours_stay) {
    Text scenes[] = {make_long_scene(-1, -1, 2), make_long_scene(4999, -1, 3),
                     make_long_scene(-1, 1999, 2)};
    Text synopsis = synopsis_of(scenes[0].bytes);
    assert_in_range(synopsis.length, 100, 200);
    text_free(&synopsis);
    const char *const rows[][5] = {
        {scenes[0].bytes, scenes[1].bytes,
         "particles.0.mass: 2 -> 3; particles.0.points: 5000 items -> 5000 other items"},
        {scenes[0].bytes, scenes[2].bytes, "attractors: 2000 items -> 2000 other items"},
        {scenes[0].bytes, scenes[0].bytes, "attractors.7.weight: 1 -> 2",
         "'attractors.7.weight': 1", "'attractors.7.weight': 2"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        expect(rows[i]);
    for (size_t i = 0; i < COUNT_OF(scenes); i++)
        text_free(&scenes[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_edit_is_named_with_both_values),
        cmocka_unit_test(long_lists_shrink_and_their_neighbours_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
