"""Keyed sources, cones, kernels that run at birth, and orientation."""

import numpy as np
import pytest
from gravity_scenes import bits
from harness import tuning
from kernels import main
from meshes import rotated

PULSE = [[0.1, 0], [0.3, 4000], [0.45, 500], [0.6, 0]]


def emitted(lodestone, source, attributes, frames=25, substeps=1, **keys):
    scene = {"time": {"frames": frames, "substeps": substeps}, "particles": [source]}
    return lodestone.bake(scene | {"output": {"attributes": ["P", *attributes]}} | keys)


@pytest.mark.parametrize("interpolation", ["linear", "step", "smooth"])
@pytest.mark.parametrize("loop", [False, True])
def test_births_follow_the_integral_of_a_keyed_rate(lodestone, interpolation, loop):
    """The rate at each birth is read from a colour that has the same keys."""
    keys = {"keys": PULSE, "interpolation": interpolation, "loop": loop}
    frames = emitted(lodestone, {"rate": keys, "color": keys, "from": 0.12}, ["age", "Cd"])
    born, rate = 1 - frames[24]["age"].astype(float), frames[24]["Cd"][:, 0]
    assert [len(frames[f]) for f in range(25)] == [(born <= f / 24).sum() for f in range(25)]
    steady = np.abs(np.diff(rate)) < 0.02 * rate[1:]
    gaps = (np.diff(born) * (rate[1:] + rate[:-1]) / 2)[steady & (np.diff(born) < 0.01)]
    assert len(gaps) > 300
    np.testing.assert_allclose(gaps, 1, atol=2e-3)
    if interpolation != "smooth" and not loop:
        due = {"linear": 400 - 4 + 337.5 + 37.5, "step": 600 + 75}[interpolation]
        assert len(born) == round(due)


def test_keyed_values_are_those_of_each_birth(lodestone):
    def keyed(first, last):
        return {"keys": [[0, first], [1, last]]}

    source = {"rate": 5000, "velocity": keyed([0, 0, 0], [1, 2, 3]), "radius": keyed(1, 2)}
    source |= {"life": keyed(5, 7), "attributes": {"heat": keyed(0, 8)}, "spin": keyed(0, 2)}
    source |= {"shape": {"type": "point", "center": keyed([0, 0, 0], [4, 0, 0])}}
    shown = ["v", "age", "life", "pscale", "heat"]
    scene = {"time": {"frames": 25}, "attributes": {"heat": {"type": "float"}}}
    burst = {key: value for key, value in source.items() if key != "rate"} | {
        "count": 1,
        "at": 0.25,
    }
    scene |= {"particles": [source, burst], "output": {"attributes": ["P", *shown]}}
    last = lodestone.bake(scene)[24]
    born = 1 - last["age"]
    np.testing.assert_allclose(last["v"], np.outer(born, [1, 2, 3]), atol=1e-5)
    np.testing.assert_allclose(last["P"][:, 0], 4 * born + born * last["age"], atol=1e-5)
    for name, first, change in (("pscale", 1, 1), ("life", 5, 2), ("heat", 0, 8)):
        np.testing.assert_allclose(last[name], first + change * born, atol=1e-5)
    # Neither frames nor the host's batches choose any of it.
    rarely = lodestone.bake(scene | {"time": {"frames": 2, "fps": 1, "substeps": 24}})
    assert rarely[1].tobytes() == last.tobytes()


@pytest.mark.parametrize("angle", [0, 0.5, 40, 180])
def test_a_cone_is_filled_evenly(lodestone, angle):
    source = {"count": 20000, "direction": [1, -2, 2], "cone_angle": angle}
    v = emitted(lodestone, source | {"speed": {"min": 2, "max": 3}}, ["v"], 1)[0]["v"].astype(float)
    speed, axis = np.linalg.norm(v, axis=1), np.array([1, -2, 2]) / 3
    np.testing.assert_allclose(np.quantile(speed, [0, 0.5, 1]), [2, 2.5, 3], atol=0.02)
    chords = ((v / speed[:, None] - axis) ** 2).sum(axis=1)
    widest = (2 * np.sin(np.radians(angle) / 2)) ** 2
    shares = np.array([0.1, 0.5, 1])
    np.testing.assert_allclose(
        np.quantile(chords, shares), shares * widest, atol=0.02 * widest + 1e-12
    )
    assert np.linalg.norm(np.cross(v.mean(axis=0), axis)) < 0.03 * widest**0.5 + 1e-6


def test_a_cone_follows_the_axis_of_its_shape(lodestone):
    source = {"count": 3, "speed": 2, "shape": {"type": "disc", "rotate": [0, 0, 90]}}
    np.testing.assert_allclose(
        emitted(lodestone, source, ["v"], 1)[0]["v"], [[-2, 0, 0]] * 3, atol=1e-6
    )


def test_a_birth_kernel_runs_once_before_any_frame_shows_the_newborn(lodestone):
    body = "runs[id] += 1; luck[id] = lodestone_random(0u);"
    body += "share[id] = float(id) / float(TDNumElements());"
    lodestone.write("born.glsl", main(body))
    lodestone.write(
        "launch.glsl", main("v[id] = vec3(when, 0, 0); life[id] = 0.3; Cd[id] = vec3(0.5);")
    )
    lodestone.write("cull.glsl", main("if (TDIn_luck() < 0.25) lodestone_kill();"))
    fade = {"life": 9, "color_over_life": [[0, 1], [1, 0]]}
    scene = {
        "time": {"frames": 13, "substeps": 3},
        "attributes": {
            "runs": {"type": "int"},
            "luck": {"type": "float"},
            "share": {"type": "float"},
        },
        "particles": [
            {"count": 400},
            {"count": 50, "at": "6f", "name": "late"} | fade,
            {"rate": 240},
        ],
        "kernels": [
            {"kernel": "born.glsl", "when": "birth"},
            {
                "kernel": "launch.glsl",
                "when": "birth",
                "only": "late",
                "uniforms": {"when": "$time"},
            },
            {"kernel": "cull.glsl", "when": "birth"},
        ],
        "output": {"attributes": ["P", "v", "id", "Cd", "runs", "luck", "share", "source"]},
    }
    frames = lodestone.bake(scene)
    assert all(
        (frame["runs"] == 1).all() and frame["luck"].min() >= 0.25 for frame in frames.values()
    )
    assert 270 < len(frames[0]) < 330
    np.testing.assert_allclose(frames[0]["share"], frames[0]["id"] / 400)
    late = frames[12][frames[12]["source"] == 1]
    np.testing.assert_allclose(late["P"], [[0.25 * 0.25, 0, 0]] * len(late), atol=1e-6)
    np.testing.assert_allclose(late["Cd"], 0.5 * (1 - 0.25 / 0.3), atol=1e-6)
    assert len(late) > 25
    assert not frames[12]["v"][frames[12]["source"] != 1].any()
    assert bits(lodestone.bake(scene, env=tuning(slice_rows=96, steps_per_dispatch=1))) == bits(
        frames
    )


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("force[id] = vec3(1);", "cannot add a force"),
        ("P[id] = TDIn_P(0, 0u);", "cannot read other"),
    ],
)
def test_what_a_birth_kernel_cannot_do_is_refused(lodestone, body, words):
    lodestone.write("k.glsl", main(body))
    kernels = [{"kernel": "k.glsl", "when": "birth"}]
    lodestone.write(
        "s.json", {"time": {"frames": 2}, "particles": [{"count": 2}], "kernels": kernels}
    )
    assert (
        f"kernels[0].kernel: a kernel that runs at birth {words}"
        in lodestone("run", "s.json", code=2).stderr
    )


def test_aligned_particles_face_their_velocity_with_their_tops_up(lodestone):
    ways = [[0, 3, 0], [0, -1, 0], [0, 0, -1], [1e-20, 0, 0], [0, 0, 0]]
    orient = {"orient": {"align": "v"}}
    sources = [{"points": [[0, 0, 0]] * 5, "velocities": ways} | orient]
    sources += [{"count": 500, "velocity_spread": 5} | orient, {"count": 1, "velocity": [1, 0, 0]}]
    frames = lodestone.bake(
        {"time": {"frames": 20}, "particles": sources, "forces": [{"type": "gravity"}]}
    )
    assert frames[0]["orient"][[4, -1]].tolist() == [[0, 0, 0, 1]] * 2
    for number, frame in frames.items():
        rows = frame[:-1][frame["v"][:-1].any(axis=1)]
        forward = rows["v"] / np.linalg.norm(rows["v"].astype(float), axis=1)[:, None]
        np.testing.assert_allclose(rotated(rows["orient"], np.array([0, 0, 1])), forward, atol=1e-5)
        slanted = np.abs(forward[:, 1]) < 0.999
        assert np.abs(rotated(rows["orient"], np.array([1, 0, 0]))[slanted, 1]).max() < 1e-5
        assert rotated(rows["orient"], np.array([0, 1, 0]))[slanted, 1].min() > 0
        assert (frame["orient"] * frames[max(number - 1, 0)]["orient"]).sum(axis=1).min() >= 0


def test_tumbling_starts_anyhow_and_keeps_its_axis_and_rate(lodestone):
    source = {"count": 4000, "orient": {"tumble": {"min": 1, "max": 2}}}
    frames = emitted(lodestone, source, ["orient"], 25, 3)
    first, middle, last = (frames[f]["orient"].astype(float) for f in (0, 12, 24))
    np.testing.assert_allclose(first.T @ first / len(first), np.eye(4) / 4, atol=0.02)
    angles = 2 * np.arccos((first * last).sum(axis=1))
    np.testing.assert_allclose(np.quantile(angles, [0, 0.5, 1]), [1, 1.5, 2], atol=0.03)
    halfway = (first + last) / np.linalg.norm(first + last, axis=1)[:, None]
    np.testing.assert_allclose(middle, halfway, atol=1e-5)


def test_a_particle_at_rest_keeps_its_orientation(lodestone):
    source = {
        "count": 200,
        "shape": {"type": "sphere", "center": [0, 1.3, 0]},
        "orient": {"align": "v"},
    }
    slope = {"type": "plane", "normal": [0.1, 1, 0.05], "friction": 1, "bounce": 0}
    frames = emitted(
        lodestone, source, ["orient"], 48, forces=[{"type": "gravity"}], colliders=[slope]
    )
    assert frames[46]["orient"].tolist() == frames[47]["orient"].tolist()


def test_a_birth_kernel_gets_none_of_the_warnings_of_those_that_run_in_each_step(lodestone):
    lodestone.write("k.glsl", main("P[id].x += 1.0; Cd[id] = vec3(1, 0, 0);"))
    source = {"count": 2, "life": 1, "color_over_life": [[0, 1], [1, 0]]}
    scene = {"time": {"frames": 2}, "particles": [source], "kernels": [{"kernel": "k.glsl"}]}
    lodestone.write("s.json", scene)
    assert lodestone("compile", "s.json").stderr.count("warning") == 2
    assert "warning" not in lodestone("compile", "s.json", "--set", "kernels.0.when=birth").stderr
