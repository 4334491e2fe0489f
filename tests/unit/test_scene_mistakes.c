/* What bad scenes are told. */
#include "scenes.h"

#define SOURCE(keys) "'particles': [{" keys "}]"
#define SHAPE(keys) SOURCE("'count': 1, 'shape': {" keys "}")
#define UNIFORM(value) "'kernels': [{'kernel': 'k', 'uniforms': {'u': " value "}}]"

static const char *const CASES[][2] = {
    {"'attractors': [{'position': [0, 0, 0], 'wieght': 2}]",
     "shot/s.json:2:40: attractors[0].wieght: unknown key; did you mean \"weight\"?"},
    {"'Seed': 1", "did you mean \"seed\"?"},
    {"'gravity': 1", "unknown key; use version, seed,"},
    {"'version': 2, 'novelty': 1", "of version 2"},
    {"'seed': '12'", "seed: expected a whole number, not the string \"12\"; remove the quotes"},
    {"'seed': 1.5", "must be a whole number"},
    {"'seed': -1", "at least 0"},
    {"'max_speed': '1,5'", "decimal point"},
    {"'max_speed': 1,5", "decimal point"},
    {"'max_speed': 1e999", "too large"},
    {"'max_speed': 1e39", "too large"},
    {"'max_speed': {'min': 1, 'max': 2}", "cannot be a range"},
    {"'max_speed': {'orbit': {}}", "only a position can orbit"},
    {"'max_speed': {'keys': []}", "at least one"},
    {"'max_speed': {'kyes': []}", "did you mean \"keys\"?"},
    {"'max_speed': {'keys': [[0, 1], [1, -1]]}", "max_speed.keys[1][1]: must be at least 0"},
    {"'max_speed': {'keys': [[1, 1], ['24f', 2]]}", "must come later"},
    {"'integrator': 'leapfrgo'", "did you mean \"leapfrog\"?"},
    {"'integrator': 'direct', 'forces': [{'type': 'wind'}]", "wind needs inertia"},
    {"'time': {'substeps': 2}", "needs \"frames\""},
    {"'time': {'frmes': 2}", "did you mean \"frames\"?"},
    {"'time': {'frames': 2, 'end': 3}", "only one of"},
    {"'time': {'frames': 2, 'fps': 3, 'dt': 1}", "not both"},
    {"'time': {'steps': 5, 'substeps': 2}", "no multiple"},
    {"'time': {'start': 5, 'end': 4}, 'output': {'frames': 9}", "before the start"},
    {"'time': {'frames': 1e6, 'substeps': 1e4}", "steps are more than the limit"},
    {"'time': {'frames': 9, 'start': 1e9}", "beyond the limit"},
    {"'particles': {'count': 1}", "expected a list"},
    {SOURCE(""), "needs \"count\""},
    {SOURCE("'cuont': 1"), "did you mean \"count\"?"},
    {SOURCE("'count': 1, 'rate': 1"), "count: does not apply to a source with a rate"},
    {SOURCE("'count': 3e9"), "at most 2147483647"},
    {SOURCE("'rate': 1e10"), "3750000000 births are more than the limit"},
    {SOURCE("'count': 1, 'at': -1"), "before the simulation begins"},
    {SOURCE("'rate': 1, 'from': 2, 'until': 1"), "before the emission starts"},
    {SOURCE("'count': 1, 'mass': 0"), "more than 0"},
    {SOURCE("'count': 1, 'mass': 1e-60"), "too small"},
    {SOURCE("'count': 1, 'mass': {'min': 2, 'max': 1}"), "min is more than max"},
    {SOURCE("'count': 1, 'mass': {'min': 2}"), "needs \"max\""},
    {SOURCE("'count': 1, 'orient': {'tumble': {'keys': [[0, 1]]}}"), "cannot be animated"},
    {SOURCE("'count': 1, 'velocity': [0,5, 1, 2]"), "decimal comma"},
    {SOURCE("'count': 1, 'velocity': 1"), "expected a list of 3 numbers"},
    {SOURCE("'count': 1, 'color_over_life': [[0, 1]]"), "to have a \"life\""},
    {SOURCE("'count': 1, 'life': 1, 'radius_over_life': [[1, 1], [0, 1]]"), "later in life"},
    {SOURCE("'count': 1, 'attributes': {'heat': 1}"), "declare it"},
    {SOURCE("'count': 1, 'circular_orbit': true") ", 'field': false", "built-in field"},
    {SOURCE("'points': [[0, 0, 0], [1, 2]]"), "points[1]: expected a list of 3"},
    {SOURCE("'points': [[0, 0, 0]], 'masses': [1, 2]"), "has 2 entries, but there are 1"},
    {SOURCE("'points': [[0, 0, 0]], 'masses': [1], 'mass': 1"), "not both"},
    {SOURCE("'file': 'absent.ply'"), "particles[0].file: shot/absent.ply: cannot read"},
    {SOURCE("'rate': 1, 'shape': {'type': 'grid'}"), "needs a \"resolution\""},
    {SHAPE("'radius': 1"), "needs a \"type\""},
    {SHAPE("'Type': 'box'"), "did you mean \"type\"?"},
    {SHAPE("'type': 'disk', 'radius': 1"), "did you mean \"disc\"?"},
    {SHAPE("'type': 'box', 'radius': 1"), "does not apply to a box"},
    {SHAPE("'type': 'disc', 'inner_radius': 2"), "more than the radius"},
    {SHAPE("'type': 'ring', 'axis': [0, 0, 0]"), "must not be zero"},
    {SHAPE("'type': 'line', 'to': [1, 0, 0]"), "both from and to"},
    {SHAPE("'type': 'grid', 'resolution': 2000"), "points are more than the limit"},
    {SHAPE("'type': 'mesh'"), "needs \"file\""},
    {SHAPE("'type': 'point', 'center': {'orbit': {'period': 0}}"), "period: must not be zero"},
    {"'attractors': [{'weight': 1}]", "needs \"position\""},
    {"'attractors': [{'count': 3e6}, {'count': 3e6}]", "6000000 attractors are more"},
    {"'attractors': [{'count': 1, 'shape': {'type': 'ring', 'radius': {'keys': [[0, 1]]}}}]",
     "only center can be animated"},
    {"'attractors': [{'position': [0, 0, 0], 'attributes': {'weight': 1}}]", "built in"},
    {"'attributes': {'PartVel': {}}", "built in"},
    {"'attributes': {'my heat': {}}", "ASCII letters"},
    {"'attributes': {'trail': {'type': 'vec3[8]'}}", "the type of one element and a size"},
    {"'attributes': {'rest': {'default': 'P'}}", "needs \"type\": \"vec3\""},
    {"'attributes': {'n': {'type': 'uint', 'default': -1}}", "at least 0"},
    {"'field': {'kernel': 'k', 'falloff': 1}", "does not apply to a field with a kernel"},
    {"'colliders': [{'type': 'plane', 'bounce': 1.5}]", "at most 1"},
    {"'colliders': [{'type': 'box', 'kill': 'true'}]", "remove the quotes"},
    {UNIFORM("'$tme'"), "did you mean \"$time\"?"},
    {UNIFORM("[[1, 2], [3]]"), "the first has 2"},
    {UNIFORM("[]"), "empty"},
    {UNIFORM("{'type': 'int'}"), "needs \"value\""},
    {"'output': {'name': '../x'}", "output.name: "},
    {"'output': {'pattern': '/tmp/x.####'}", "output.pattern: "},
    {"'output': {'pattern': 'x'}", "no frame number"},
    {"'output': {'formats': ['obj']}", "unknown format \"obj\""},
    {"'output': {'formats': 'ply,ply'}", "listed twice"},
    {"'output': {'attributes': ['P', 'cd']}", "did you mean \"Cd\"?"},
    {"'output': {'frames': '5-10'}", "frame 10 is outside the scene's frames, 0 to 9"},
    {"'output': {'keep': 0}", "more than 0"},
    {"'wedges': {'seed': []}", "at least one value"},
    {"'wedges': {'sead': [1]}", "did you mean \"seed\"?"},
    {"'wedges': {'seed': [\n-1]}", "s.json:3:1: seed: must be at least 0"},
    {"'wedges': {'field': [false], 'field.falloff': [1]}", "overlaps"},
    {"'wedges': {'output.directory': ['a']}", "cannot be swept"},
    {"'particles': [], 'wedges': {'particles.2.count': [1]}", "no item 2"},
};

static size_t count_lines(const char *text) {
    size_t count = 1;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

TEST(one_mistake_gives_one_message) {
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Scene *scene;
        if (try_scene(CASES[i][0], &scene, error) != STATUS_INVALID ||
            !strstr(error->message, CASES[i][1]) || count_lines(error->message) != 1 ||
            strncmp(error->message, "shot/s.json:", strlen("shot/s.json:")) != 0)
            fail_test("%s\ngave: %s", CASES[i][0], error->message);
        assert_null(scene);
        *error = (Error){0};
    }
}

TEST(all_mistakes_come_at_once) {
    Scene *scene;
    assert_int_equal(try_scene("'max_speed': 2,5, 'seed': 1, 'seed': 2,\n"
                               "'output': {'keep': 2},\n"
                               "'particles': [{'file': 'absent.csv', 'Mass': 1}],\n"
                               "'math': 'quick'} trailing",
                               &scene, error),
                     STATUS_INVALID);
    static const char *const expected[] = {
        ":2:14: a comma",     ":5:18: text after",        ":2:30: duplicate",
        ":3:12: output.keep", ":4:16: particles[0].file", ":4:38: particles[0].Mass",
        ":5:1: math",
    };
    const char *rest = error->message;
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        if (!(rest = strstr(rest, expected[i])))
            fail_test("\"%s\" is not next in:\n%s", expected[i], error->message);
    assert_int_equal(count_lines(error->message), COUNT_OF(expected));
}

TEST(a_flood_of_mistakes_is_cut_short) {
    Text text = {0};
    for (int i = 0; i < 5000; i++)
        text_printf(&text, "'seed%d': 1,", i);
    Scene *scene;
    assert_fails(try_scene(text_string(&text), &scene, error), STATUS_INVALID, "too many mistakes");
    text_free(&text);
}

TEST(overrides_are_named_in_their_mistakes) {
    static const char *const cases[][2] = {
        {"field.fallof=1", "--set field.fallof: field.fallof: unknown key; did you mean"},
        {"field.falloff=1,5", "decimal point"},
        {"field.falloff", "expected PATH=VALUE"},
        {"field..falloff=1", "expected a path"},
        {"particles.count=1", "choose an item, as in particles.0.count"},
        {"particles.0.velocity=[1,2", "--set particles.0.velocity:1:5: expected"},
        {"seed=3", "would undo --set seed"},
    };
    save_scene("'particles': [{'count': 1}], 'wedges': {'seed': [1, 2], 'max_speed': [1]}");
    Scene *scene;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(
            load("shot/s.json", &(SceneOverrides){cases[i], 1, .setter = "--set"}, &scene, error),
            STATUS_INVALID, cases[i][1]);
    assert_fails(load("shot/s.json", &(SceneOverrides){.steps = "ten"}, &scene, error),
                 STATUS_INVALID, "--steps: time.steps: expected a whole number");
    const char *cure[] = {"seed=3", "wedges.seed=null"};
    assert_ok(load("shot/s.json", &(SceneOverrides){cure, 2}, &scene, error));
    assert_int_equal(scene->seed, 3);
    scene_destroy(scene);
}

TEST(the_whole_must_be_an_object_with_a_time) {
    Scene *scene;
    save("shot/s.json", "[]");
    assert_fails(load("shot/s.json", NULL, &scene, error), STATUS_INVALID, "expected an object");
    save("shot/s.json", "{'particles': [{'rate': 1, 'from': '3f'}]}");
    assert_fails(load("shot/s.json", NULL, &scene, error), STATUS_INVALID, "1:1: needs \"time\"");
    save(".hidden.json", "{'time': {'frames': 1}}");
    assert_fails(load(".hidden.json", NULL, &scene, error), STATUS_INVALID,
                 "output.name: is needed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_mistake_gives_one_message),
        cmocka_unit_test(all_mistakes_come_at_once),
        cmocka_unit_test(a_flood_of_mistakes_is_cut_short),
        cmocka_unit_test(overrides_are_named_in_their_mistakes),
        cmocka_unit_test(the_whole_must_be_an_object_with_a_time),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
