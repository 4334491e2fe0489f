/* What good scenes mean. */
#include "scenes.h"

#include "scene/shapes/shape.h"

#include "scene/births.h"

#include <float.h>
#include <math.h>

static void assert_near(const double *actual, double x, double y, double z) {
    if (!(fabs(actual[0] - x) + fabs(actual[1] - y) + fabs(actual[2] - z) < 1e-12))
        fail_test("[%g, %g, %g] is not [%g, %g, %g]", actual[0], actual[1], actual[2], x, y, z);
}

static void assert_at(const Value *value, double time, double x, double y, double z) {
    double result[4];
    value_evaluate(value, &(Moment){time, 1e-3, 7, 9}, result);
    assert_near(result, x, y, z);
}

TEST(the_least_scene_gets_its_defaults) {
    const Scene *scene =
        scene_of("'particles': [{'count': 1e4, 'shape': {'type': 'sphere'}, 'mass': 1}],"
                 "'attractors': [{'position': [2, 0, 0], 'comment': 1}]");
    assert_true(scene->time.fps == 24 && scene->time.dt == 1.0 / 24 && scene->time.end == 9);
    assert_true(scene->math == MATH_EXACT && !scene->integrator_given && !scene->max_speed.given);
    const Source *source = scene->sources;
    assert_true(source->count == 10000 && shape_descriptor(&source->shape) == &SHAPE_SPHERE &&
                source->at == 0);
    assert_true(source->life.upper[0] == FLT_MAX && isinf(source->until) && !source->color.given);
    assert_near(source->color.numbers, 1, 1, 1);
    assert_near(source->shape.axis.numbers, 0, 1, 0);
    assert_true(source->mass.numbers[0] == 1 && !source->mass.given &&
                source->radius.numbers[0] == 0.01);
    assert_true(scene->attractor_count == 1 && scene->attractor_groups->weight.numbers[0] == 1);
    assert_near(scene->attractor_groups->shape.center.numbers, 2, 0, 0);
    assert_true(scene->field.falloff.numbers[0] == 2 && scene->field.softening.upper[0] == 0.01);
    assert_string_equal(scene->output.directory, "out/s");
    assert_string_equal(scene->output.formats[0]->name, "ply");
    assert_true(frame_list_size(&scene->output.frames) == 10 && scene->output.up_axis == 'Y');
}

TEST(times_and_frames) {
    const Scene *scene = scene_of("'time': {'steps': 1000, 'substeps': 100, 'dt': 0.001}");
    assert_true(scene->time.end == 10 && scene->time.dt == 0.001 && scene->time.fps == 10);
    scene = scene_of("'time': {'start': 1001, 'end': 1048, 'preroll': 12, 'substeps': 7},"
                     "'particles': [{'rate': 24, 'until': '1013f', 'life': '6f'},"
                     "{'count': 5, 'at': '1012f'}, {'count': 2}]");
    const Source *sources = scene->sources;
    assert_true(sources[0].from == -0.5 && sources[0].until == 0.5 && sources[2].at == -0.5);
    assert_true(sources[0].life.numbers[0] == 0.25);
    assert_int_equal(births_before(&scene->time, &sources[1], 11 * 7 - 1), 0);
    assert_int_equal(births_total_before(scene, 11 * 7), 23 + 5 + 2);
}

TEST(shapes_are_resolved) {
    const Source *sources =
        scene_of("'particles': [{'count': 1, 'shape': {'type': 'line'}},"
                 "{'count': 1, 'shape': {'type': 'line', 'from': [1, 0, 0], 'to': [0, 2, 0]}},"
                 "{'count': 1000, 'shape': {'type': 'grid'}},"
                 "{'count': 90, 'shape': {'type': 'grid', 'size': [2, 0, 1]}},"
                 "{'shape': {'type': 'grid', 'size': [0, 1, 1], 'resolution': 4}},"
                 "{'count': 1, 'shape': {'type': 'disc', 'axis': [0, 0, -2]},"
                 " 'spin': {'min': 1, 'max': 3}, 'circular_orbit': true, 'color': 0.5}]")
            ->sources;
    assert_near(sources[0].shape.size.numbers, 1, 0, 0);
    assert_near(sources[1].shape.center.numbers, 0.5, 1, 0);
    assert_near(sources[1].shape.size.numbers, -1, 2, 0);
    assert_memory_equal(sources[2].shape.resolution, ((uint32_t[]){10, 10, 10}), 12);
    assert_memory_equal(sources[3].shape.resolution, ((uint32_t[]){10, 1, 9}), 12);
    assert_memory_equal(sources[4].shape.resolution, ((uint32_t[]){1, 4, 4}), 12);
    assert_int_equal(sources[4].count, 16);
    assert_true(sources[5].spin.kind == VALUE_RANGE && sources[5].circular_orbit.upper[0] == 1);
    assert_near(sources[5].spin.numbers, 0, 0, -1);
    assert_near(sources[5].spin.upper, 0, 0, -3);
    assert_near(sources[5].color.upper, 0.5, 0.5, 0.5);
}

static const Value *animated(const char *animation) {
    char members[256];
    snprintf(members, sizeof members, "'kernels': [{'kernel': 'k', 'uniforms': {'u': %s}}]",
             animation);
    return scene_of(members)->kernels->uniforms->parts;
}

TEST(keys_interpolate_hold_and_loop) {
    const Value *value = animated("{'keys': [[1, [0, 2]], [3, [4, 2]], [4, [0, 0]]]}");
    assert_at(value, -5, 0, 2, 0);
    assert_at(value, 1.5, 1, 2, 0);
    assert_at(value, 3.5, 2, 1, 0);
    assert_at(value, 9, 0, 0, 0);
    value = animated("{'keys': [[1, 0], [3, 4]], 'loop': true}");
    assert_at(value, 5.5, 1, 0, 0);
    assert_at(value, -0.5, 1, 0, 0);
    assert_at(value, nextafter(3, 0), 0, 0, 0);
    value = animated("{'keys': [[0, 1], ['12f', 2]], 'interpolation': 'step'}");
    assert_at(value, 0.499, 1, 0, 0);
    assert_at(value, nextafter(0.5, 0), 2, 0, 0);
    assert_at(animated("{'keys': [[0, 0], [4, 32]], 'interpolation': 'smooth'}"), 1, 5, 0, 0);
}

TEST(smooth_keys_neither_stop_nor_overshoot) {
    const Value *value = animated(
        "{'keys': [[0, 0], [1, 1], [2, 2], [2.1, 9], [5, 9.5]], 'interpolation': 'smooth'}");
    double before[4] = {0}, now[4];
    for (int i = 1; i <= 5000; i++) {
        value_evaluate(value, &(Moment){i * 1e-3, 1e-3}, now);
        assert_true(now[0] > before[0] && now[0] <= 9.5);
        if (i == 1000 || i == 1001)
            assert_true(fabs((now[0] - before[0]) / 1e-3 - 1) < 0.01);
        before[0] = now[0];
    }
}

TEST(orbits_are_right_handed) {
    const Value *value = animated("{'orbit': {'center': [0, 1, 0], 'radius': 2, 'period': '96f'}}");
    assert_at(value, 0, 2, 1, 0);
    assert_at(value, 1, 0, 1, -2);
    assert_at(animated("{'orbit': {'axis': [0, 0, 3], 'phase': 0.25}}"), 0, 0, 1, 0);
    value = animated("{'orbit': {'axis': [1, 0, 0], 'center': {'orbit': {'radius': 5}}}}");
    assert_at(value, 0, 5, 1, 0);
    assert_at(value, 0.25, 0, 0, -4);
}

TEST(uniforms_keep_their_form) {
    const Scene *scene =
        scene_of("'kernels': [{'kernel': '/k.glsl'}], 'field': {'kernel': 'f.glsl', 'uniforms': {\n"
                 "'on': true, 'clock': ['$frame', 2], 'm': [[1, 2], [3, 4], [5, 6]],"
                 "'n': {'type': 'uint', 'value': 4294967295}}}");
    assert_true(scene->field.kind == FIELD_KERNEL && scene->kernel_count == 2);
    assert_string_equal(scene->kernels[0].path, "shot/f.glsl");
    assert_string_equal(scene->kernels[1].path, "/k.glsl");
    const Uniform *uniforms = scene->kernels->uniforms;
    assert_string_equal(uniforms[0].place, "shot/s.json:3:1: field.uniforms.on");
    assert_true(uniforms[0].boolean && uniforms[0].parts->numbers[0] == 1 && !uniforms[1].boolean);
    assert_true(uniforms[1].part_count == 2 && uniforms[1].outer_length == 0);
    assert_at(uniforms[1].parts, 0, 7, 0, 0);
    assert_true(uniforms[2].outer_length == 3 && uniforms[2].parts[5].numbers[0] == 6);
    assert_string_equal(uniforms[3].type, "uint");
    assert_true(uniforms[3].parts->numbers[0] == UINT32_MAX);
}

TEST(attractors_share_their_attributes) {
    const Scene *scene = scene_of(
        "'attributes': {'team': {'type': 'int', 'default': -1}, 'other': {}}, 'attractors': ["
        "{'position': [0, 0, 0], 'attributes': {'tint': [1, 2]}},"
        "{'points': [[1, 2, 3], [4, 5, 6]], 'weights': [7, 8], 'attributes': {'team': 3}}]");
    assert_true(scene->attractor_count == 3 && scene->attractor_attribute_count == 2);
    assert_int_equal(scene->attractor_attributes[0].attribute.type, ATTRIBUTE_INT);
    assert_int_equal(scene->attractor_attributes[1].attribute.type, ATTRIBUTE_VEC2);
    const AttractorGroup *groups = scene->attractor_groups;
    assert_true(!groups[0].attributes[0].given && groups[0].attributes[0].numbers[0] == -1);
    assert_true(groups[1].attributes[0].given && groups[1].attributes[0].numbers[0] == 3);
    assert_memory_equal(frame_column(groups[1].points, "weight", ATTRIBUTE_FLOAT),
                        ((float[]){7, 8}), 8);
}

static void save_points(const char *rows) {
    char text[512];
    snprintf(text, sizeof text,
             "ply\nformat ascii 1.0\nelement vertex 2\nproperty float x\nproperty float y\n"
             "property float z\nproperty int id\nproperty float mass\nproperty float team\n"
             "property int weight\nend_header\n%s",
             rows);
    save("shot/p.ply", text);
}

TEST(files_give_known_columns_only) {
    const char *members =
        "'attributes': {'team': {'type': 'uint'}}, 'attractors': [{'file': "
        "'p.ply'}], 'particles': [{'file': 'p.ply'}, {'file': 'p.ply', 'mass': 2}]";
    save_points("1 2 3 9 0.5 7 1\n4 5 6 8 1.5 8 -2\n");
    const Scene *scene = scene_of(members);
    const Frame *points = scene->sources[0].points;
    assert_true(scene->sources[0].count == 2 && points->source.info.attribute_count == 3);
    assert_memory_equal(frame_column(points, "team", ATTRIBUTE_UINT), ((uint32_t[]){7, 8}), 8);
    assert_memory_equal(frame_column(points, "mass", ATTRIBUTE_FLOAT), ((float[]){0.5F, 1.5F}), 8);
    assert_null(frame_column(scene->sources[1].points, "mass", ATTRIBUTE_FLOAT));
    points = scene->attractor_groups->points;
    assert_memory_equal(frame_column(points, "weight", ATTRIBUTE_FLOAT), ((float[]){1, -2}), 8);
    assert_string_equal(scene->attractor_attributes->attribute.name, "team");

    Scene *none;
    save_points("1 2 3 9 1 7 1\n4 5 6 8 0 8 1\n");
    assert_fails(try_scene(members, &none, error), STATUS_INVALID,
                 "row 2 of the points: mass is 0");
    save_points("1 2 3 9 1 7.5 1\n4 5 6 8 1 8 1\n");
    assert_fails(try_scene(members, &none, error), STATUS_INVALID,
                 "team is 7.5, which does not fit");
    save_points("1 2 3 9 1 7 1\n4 nan 6 8 1 8 1\n");
    assert_fails(try_scene(members, &none, error), STATUS_INVALID, "not a finite number");
}

TEST(meshes_need_area) {
    const char *members = "'particles': [{'count': 5, 'shape': {'type': 'mesh', 'file': 'm.obj'}}]";
    save("shot/m.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n");
    assert_int_equal(clip_sample(scene_of(members)->sources->shape.input.clip, 0)->triangle_count,
                     2);
    save("shot/m.obj", "v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3\n");
    Scene *none;
    assert_fails(try_scene(members, &none, error), STATUS_INVALID, "area");
}

TEST(overrides_apply_in_order) {
    save_scene("'max_speed': 3, 'particles': [{'count': 1}], 'output': {'directory': 'here'}");
    const char *settings[] = {"particles.0.count=5",
                              "particles[0].count=1e6",
                              "max_speed=null",
                              "forces.0.type=gravity",
                              "math=exact",
                              "time.dt=0.5",
                              "output.directory=there"};
    SceneOverrides overrides = {settings, COUNT_OF(settings), "fast", "8", "2", "npy,ply"};
    Scene *scene;
    assert_ok(load("shot/s.json", &overrides, &scene, error));
    assert_true(scene->sources->count == 1000000 && !scene->max_speed.given);
    assert_true(scene->math == MATH_FAST && scene->time.end == 4 && scene->time.fps == 1);
    assert_near(scene->forces->values[0].numbers, 0, -9.81, 0);
    assert_true(scene->output.format_count == 2 && scene->output.formats[0] == format_find("npy"));
    assert_string_equal(scene->output.directory, "there");
    scene_destroy(scene);
    assert_ok(load("shot/s.json", NULL, &scene, error));
    assert_string_equal(scene->output.directory, "shot/here");
    scene_destroy(scene);
}

TEST(wedges_build_in_any_order) {
    save_scene("'wedges': {'field.falloff': [1, null, 3], 'comment': 'x', 'seed': [5, 6]}");
    SceneFile *file;
    Scene *scene;
    assert_ok(scene_file_open("shot/s.json", NULL, &file, error));
    assert_int_equal(scene_file_wedge_count(file), 6);
    for (size_t i = 0; i < 6; i++) {
        size_t wedge = i * 5 % 6, falloff = wedge / 2 + 1;
        assert_ok(scene_build(file, wedge, NULL, &scene, error));
        assert_true(scene->field.falloff.numbers[0] == (double)falloff);
        assert_int_equal(scene->seed, 5 + wedge % 2);
        scene_destroy(scene);
    }
    Text text = {0};
    scene_file_write_wedge(file, 4, &(JsonWriter){.text = &text}, NULL);
    assert_string_equal(text_string(&text), "{\"field.falloff\": 3, \"seed\": 5}\n");
    text_free(&text);
    assert_fails(scene_build(file, 6, NULL, &scene, error), STATUS_INVALID, "no wedge 6");
    scene_file_destroy(file);
}

static void keep_warning(void *context, ReportLevel level, const char *message) {
    assert_int_equal(level, REPORT_WARNING);
    text_append(context, message);
}

TEST(idle_forces_are_warned_of) {
    save_scene("'integrator': 'none', 'forces': [{'type': 'drag'}]");
    Text warning = {0};
    SceneFile *file;
    Scene *scene;
    assert_ok(scene_file_open("shot/s.json", NULL, &file, error));
    assert_ok(scene_build(file, 0, &(Reporter){keep_warning, &warning}, &scene, error));
    assert_non_null(strstr(text_string(&warning), "s.json:2:23: forces: forces do nothing"));
    text_free(&warning);
    scene_destroy(scene);
    scene_file_destroy(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_least_scene_gets_its_defaults),
        cmocka_unit_test(times_and_frames),
        cmocka_unit_test(shapes_are_resolved),
        cmocka_unit_test(keys_interpolate_hold_and_loop),
        cmocka_unit_test(smooth_keys_neither_stop_nor_overshoot),
        cmocka_unit_test(orbits_are_right_handed),
        cmocka_unit_test(uniforms_keep_their_form),
        cmocka_unit_test(attractors_share_their_attributes),
        cmocka_unit_test(files_give_known_columns_only),
        cmocka_unit_test(meshes_need_area),
        cmocka_unit_test(overrides_apply_in_order),
        cmocka_unit_test(wedges_build_in_any_order),
        cmocka_unit_test(idle_forces_are_warned_of),
    };
    return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
