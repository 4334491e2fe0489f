"""When kernels run, what they see of each other, and how their mistakes are reported."""

import subprocess

import numpy as np
import pytest
from drivers import DRIVERS
from harness import CONFIGS
from kernels import POINTS, ROWS, main, results, scene_of
from marks import both_modes
from numpy.testing import assert_allclose, assert_array_equal

PERIOD = 6.32591398  # of the figure-eight


def kernels(lodestone, *bodies):
    """Saves each body as a kernel, and gives those that mention `t` the time."""
    for i, body in enumerate(bodies):
        lodestone.write(f"k{i}.glsl", main(body))
    return [
        {"kernel": f"k{i}.glsl", "uniforms": {"t": "$time"} if " t" in body else {}}
        for i, body in enumerate(bodies)
    ]


def run(lodestone, scene, **options):
    lodestone.write("scene.json", scene)
    return lodestone(
        "run", "scene.json", "-o", "out", "--force", "--format", "npy", "--json", **options
    )


def last_frame(lodestone):
    return np.load(max((lodestone.folder / "out").glob("*.npy")))


@both_modes
def test_forces_add_up_in_order_and_see_each_stage(lodestone, math):
    scene = scene_of(1, math, integrator="rk4", time={"frames": 2, "fps": 1, "substeps": 16})
    scene["forces"] = [{"type": "gravity", "acceleration": [0, -1, 0]}]
    scene["kernels"] = kernels(
        lodestone,
        "force[id].x -= TDIn_P().x; force[id].y += 3.0;",
        "PartForce[id].y = TDIn_PartForce().y * 2.0; force[id].z = t * t - TDIn_PartVel().z;",
        "r0[id] += vec4(1.0, 0.0, 0.0, 0.0); r0[id].yzw = TDIn_P();",
    )
    frame = lodestone.bake(scene)[1]
    x, y, z = POINTS.T
    assert_allclose(frame["P"], np.c_[x * np.cos(1), y + 2, z + 2 / np.e - 2 / 3], atol=3e-6)
    assert_array_equal(frame["r0"], np.c_[np.full(len(ROWS), 16), frame["P"]])


@both_modes
def test_a_kernel_that_writes_both_runs_once_before_the_integrator(lodestone, math):
    scene = scene_of(1, math, integrator="rk4", time={"frames": 2, "fps": 1})
    body = "force[id] = TDIn_P(); r0[id] += vec4(TDIn_P(), 1.0);"
    frame = lodestone.bake(scene | {"kernels": kernels(lodestone, body)})[1]
    assert_array_equal(frame["r0"], np.c_[POINTS, np.ones(len(ROWS))])
    assert_allclose(frame["P"], 1.5 * POINTS, rtol=1e-6)


@both_modes
def test_reading_others_sees_the_state_before_each_kernel(lodestone, math):
    shift = "P[id] = TDIn_P(0, (id + 1u) % TDNumElements());"
    scene = scene_of(0, math, time={"frames": 2, "substeps": 3})
    scene["particles"] = [{"points": [[i, 0, 0] for i in range(700)]}]
    scene["kernels"] = kernels(lodestone, shift, shift)
    assert run(lodestone, scene).json["fused"] is False
    assert_array_equal(last_frame(lodestone)["P"][:, 0], np.roll(np.arange(700), -6))


def test_own_rows_stay_fused_and_a_moved_particle_gets_its_velocity(lodestone):
    body = """
        uint rows[2] = uint[](0u, gl_GlobalInvocationID.x);
        vec3 here = TDIn_P(0, int(id) + 0) + P[rows[1]] - TDIn_P(0, uint(float(id) * 2.0) / 2u);
        P[TDIn_PartId()] = here + vec3(0.5, 0.0, 0.0);
        if (id == 3u) lodestone_kill();
    """
    scene = scene_of(0, "exact", time={"frames": 2, "fps": 2, "substeps": 4})
    scene["kernels"] = kernels(lodestone, body)
    scene["kernels"][0]["uniforms"]["spare"] = 1
    del scene["integrator"], scene["output"]
    done = run(lodestone, scene)
    assert done.json["fused"] is True
    assert "integrator" in done.stderr
    assert "uniforms.spare: k0.glsl does not use this uniform" in done.stderr
    frame = last_frame(lodestone)
    assert_array_equal(frame["id"], [0, 1, 2, 4])
    assert_array_equal(frame["P"], POINTS[frame["id"]] + [2, 0, 0])
    assert_array_equal(frame["v"], [[4, 0, 0]] * 4)


def test_kernels_meet_births_ages_and_ramps(lodestone):
    body = """
        P[id].x += 0.25;
        Cd[id] = vec3(0.0);
        if (TDIn_id() == 0 && TDIn_age() > 0.3) age[id] = 0.0;
        if (TDIn_id() == 1) life[id] = 0.6;
    """
    scene = scene_of(0, "exact", time={"frames": 4, "fps": 4}, kernels=kernels(lodestone, body))
    scene["particles"] = [
        {"count": 2, "life": 1, "color_over_life": [[0, 1], [1, 0]]},
        {"count": 1, "release": 1},
        {"rate": 14},
    ]
    scene["output"] = {"attributes": ["P", "v", "id", "age", "Cd"]}
    assert 'writes Cd, which "color_over_life" then replaces' in run(lodestone, scene).stderr
    frame = last_frame(lodestone)
    assert_array_equal(frame["id"][:3], [0, 2, 3])
    assert_array_equal(frame["age"][:2], [0.25, 0.75])
    assert_array_equal(frame["Cd"][:2, 0], [0.75, 0])
    # The held one is still, and the newest is no faster for having lived only part of a step.
    assert_array_equal(frame["v"][:, 0], frame["id"] != 2)


@both_modes
def test_verlet_keeps_its_attribute_between_steps(lodestone, math):
    body = "P[id] += TDIn_P() - TDIn_before() - vec3(0.0, 0.25, 0.0); before[id] = TDIn_P();"
    scene = scene_of(0, math, time={"frames": 3, "substeps": 4}, kernels=kernels(lodestone, body))
    scene["attributes"] = {"before": {"type": "vec3", "default": "P"}}
    assert_array_equal(lodestone.bake(scene)[2]["P"], POINTS - [0, 0.25 * 8 * 9 / 2, 0])


def leapfrog_error(start, steps):
    """How far from its start the float64 drift-kick-drift orbit ends after one period."""
    p, v, dt = start["P"].astype(float), start["v"].astype(float), PERIOD / steps
    for _ in range(steps):
        p += v * dt / 2
        d = p[None] - p[:, None]
        v += dt * (d / ((d * d).sum(axis=2) + np.eye(3))[..., None] ** 1.5).sum(axis=1)
        p += v * dt / 2
    return abs(p - start["P"]).max()


def test_mutual_gravity_closes_the_figure_eight_at_second_order(lodestone):
    errors = []
    for steps in (100, 200, 400):
        time = f'time={{"dt": {PERIOD / steps}, "substeps": {steps}, "steps": {steps}}}'
        scene = CONFIGS / "figure_eight.json"
        lodestone("run", scene, "-o", "out", "--force", "--format", "npy", "--set", time)
        start, end = (np.load(path) for path in sorted(lodestone.folder.glob("out/*.npy")))
        errors.append(abs(end["P"] - start["P"]).max())
        assert errors[-1] == pytest.approx(leapfrog_error(start, steps), rel=0.05)
    assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 2, atol=0.2)


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_loop_over_70000_attractors_is_right_or_fails_by_name(lodestone, driver):
    body = "for (uint j = 0; j < TDInputNumPoints(1); j++) r0[id].x += TDIn_weight(1, j);"
    scene = scene_of(1, "exact", kernels=kernels(lodestone, body))
    scene["attractors"] = [{"count": 70000, "shape": {"type": "sphere"}}]
    if driver == "lavapipe":  # Debian 12's, which ends loops early
        done = run(lodestone, scene, code=3, env=DRIVERS[driver])
        assert "k0.glsl: a kernel needs more than the 65535 loop iterations" in done.stderr
        assert not list(lodestone.folder.glob("out/*.0001.npy"))
    else:
        run(lodestone, scene, env=DRIVERS[driver])
        assert_array_equal(results(last_frame(lodestone))[0, :, 0], 70000)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("if (id == 1u) lodestone_kill();", "both user kernels and deaths cannot be sharded"),
        ("if (0.1 < t) P[id] = TDIn_P(0, 0);", "reads other particles, so the scene cannot be"),
    ],
)
def test_what_a_shard_cannot_know_is_refused(lodestone, body, words):
    scene = scene_of(0, "exact", time={"frames": 5}, kernels=kernels(lodestone, body))
    lodestone.write("scene.json", scene)
    assert words in lodestone("run", "scene.json", "-o", "out", "--shard", "1/2", code=2).stderr
    assert not list(lodestone.folder.glob("out/**/*.0003.*"))


def test_an_array_index_that_does_nothing_is_a_warning(lodestone):
    body = """r0[id][3] = TDIn_P(0, id, 0)[2];
        for (uint k = 0u; k < 2u; k++) r0[id][k] = TDIn_mass(0, id, k) + TDIn_mass(0, id, 1);"""
    done = run(lodestone, scene_of(1, "exact", kernels=kernels(lodestone, body)))
    assert 'k0.glsl:4: "mass" is not an array, so the third argument' in done.stderr
    assert done.stderr.count("not an array") == 1
    assert_array_equal(last_frame(lodestone)["r0"], [[2, 2, 0, z] for z in POINTS[:, 2]])


def test_a_write_to_another_row_names_its_line(lodestone):
    bodies = "P[id].x += 1.0;", "P[id].y = 0.0;\n    if (id == 2u) P[id + 1u].x = 1.0;"
    done = run(lodestone, scene_of(0, "exact", kernels=kernels(lodestone, *bodies)), code=2)
    assert "k1.glsl:4: this writes to another particle's row" in done.stderr
    assert "if (id == 2u) P[id + 1u].x = 1.0;" in done.stderr
    assert not list(lodestone.folder.glob("out/*.0001.npy"))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("void f() { float a = 1.0 2.0; }", "syntax error"),
        ("float g() { return 1.0; } void f() { g(TDIn_P()); }", "'g': no matching"),
        ("void f() { P[0] = sin(true); }", "'sin': no matching"),
        ("void f() { P[0] = vec2(TDIn_P(0, 1.5)); }", "'TDIn_P': no matching"),
        ("float f(float x); float start = f(1.0);", "No function definition"),
        ("void f() { f() }", "syntax error"),
        ("float start = vec2(0.0);", "cannot convert"),
        ("void f() { Colr[0] = vec4(1.0); }", 'unknown attribute "Colr"; did you mean "Color"?'),
        ("uniform vec3 gain; float x = gain.x;", "type vec3, but the scene gives 1 number"),
        ('#include "gone.glsl"', 'cannot find the include "gone.glsl"'),
        ('#include "part.glsl"', "circular include"),
        ("uniform samplerCube map;", "samplers"),
    ],
)
def test_a_mistake_shows_the_users_file_and_line(lodestone, line, words):
    folder = 'a "b" \\ 核'
    lodestone.write(f"{folder}/part.glsl", f"// one\n/* two\nthree */\n{line}\n")
    lodestone.write(f"{folder}/k.glsl", '\n#include "part.glsl"\n' + main("P[id].x = gain.x;"))
    kernel = {"kernel": f"{folder}/k.glsl", "uniforms": {"gain": 1}}
    lodestone.write("scene.json", scene_of(0, "exact", kernels=[kernel]))
    message = lodestone("compile", "scene.json", code=2).stderr
    assert f"{folder}/part.glsl:4: " in message
    assert words in message
    assert f"4 | {line}" in message
    assert "ls_" not in message


def test_a_type_mistake_points_to_the_uniforms_whose_type_is_implied(lodestone):
    body = "P[id].x = gain;\n    int a = cells.x * rows; int b = cells.y * rows;"
    lodestone.write("k.glsl", main(body))
    values = {"gain": 1, "cells": [4, 4], "rows": {"type": "int", "value": 2}}
    scene = scene_of(0, "exact", kernels=[{"kernel": "k.glsl", "uniforms": values}])
    lodestone.write("scene.json", scene)
    message = lodestone("compile", "scene.json", code=2).stderr
    assert message.count("k.glsl:4: ") == 1
    assert message.count("this value makes") == 1
    assert 'uniforms.cells: this value makes "cells" a vec2; for another type' in message


@both_modes
def test_compile_shows_the_source_and_writes_valid_spirv(lodestone, math):
    scene = CONFIGS / "verlet.json"
    done = lodestone("compile", scene, "--math", math, "--glsl", "-o", "step.spv")
    assert "void ls_kernel_0()" in done.stdout
    assert "TDSimplexNoise" in done.stdout
    assert "TDPerlinNoise" not in done.stdout
    subprocess.run(
        ["spirv-val", "--target-env", "vulkan1.2", lodestone.folder / "step.spv"], check=True
    )
