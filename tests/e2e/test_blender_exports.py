"""Files that Blender exported give what Blender evaluates. See scripts/blender_fixtures.py."""

import numpy as np
import pytest
from harness import ROOT
from numpy.testing import assert_allclose
from printed_clips import at_corners, face_normals, refusal, samples, volume

FOLDER = ROOT / "tests/fixtures/blender"
SHOT = FOLDER / "shot.abc"
TRUTH = dict(np.load(FOLDER / "truth.npz"))
FRAMES = [1, 2, 3, 4, 5]
CLOSE = {"rtol": 0, "atol": 2e-6}  # a few roundings of coordinates up to 4


def on_frame(clip, frame):
    return [clip[0], *(sample for sample in clip if sample.frame <= frame)][-1]


def blenders_vertices(sample, expected):
    """Blender's number for each vertex, in a format that splits or reorders them."""
    distances = np.linalg.norm(sample.P[:, None] - expected, axis=2)
    assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < CLOSE["atol"]
    return distances.argmin(axis=1)


@pytest.mark.parametrize(
    ("name", "path", "count"),
    [
        ("figure", "/rig/figure", 5),
        ("mirrored", "/rig/mirrored/mirrored", 5),
        ("twice_mirrored", "rig/mirrored/twice_mirrored/", 5),
        ("growing", "/growing", 5),
        ("floor", "/floor", 1),
        ("left", "/left", 1),
        ("right", "/right", 1),
    ],
)
def test_meshes(name, path, count):
    clip = samples(SHOT, "mesh", path, fps=24)
    assert len(clip) == count
    for frame in FRAMES:
        sample = on_frame(clip, frame)
        assert_allclose(sample.P, TRUTH[f"shot/{name}/{frame}/P"], **CLOSE)
        assert volume(sample) > 0.1
        agreement = (at_corners(sample, "N")[::3] * face_normals(sample)).sum(axis=1)
        assert agreement.min() > (0 if name == "figure" else 0.99999)


def test_the_whole_shot_is_its_visible_objects_in_order_of_path():
    names = [
        "blinking",
        "emitter",
        "floor",
        "growing",
        "left",
        "figure",
        "mirrored",
        "twice_mirrored",
        "right",
    ]
    clip = samples(SHOT, "mesh", fps=24)
    assert [sample.frame for sample in clip] == FRAMES
    assert [sample.topology for sample in clip] == [0, 0, 2, 2, 4]
    assert "shot/blinking/3/P" not in TRUTH
    for frame, sample in zip(FRAMES, clip, strict=True):
        keys = [f"shot/{name}/{frame}/P" for name in names]
        assert_allclose(sample.P, np.vstack([TRUTH[key] for key in keys if key in TRUTH]), **CLOSE)


def test_normals_uv_and_paint():
    for frame, sample in enumerate(samples(SHOT, "mesh", "/rig/figure", fps=24, colors="srgb"), 1):
        corners = sample.triangles.ravel()
        assert_allclose(sample.corners["N"], TRUTH[f"shot/figure/{frame}/N"][corners], atol=1e-3)
        for name in ("uv", "Cd"):
            assert_allclose(
                sample.corners[name], TRUTH[f"shot/figure/1/{name}"][corners], atol=1e-6
            )
        weights = TRUTH["shot/figure/1/Weight"][corners]
        assert_allclose(sample.corners["Weight"][:, 0], weights, atol=1e-4)


def test_another_rate_with_motion_blur():
    clip = samples(FOLDER / "blurred.abc", "mesh", fps=30)
    frames = [frame + part for frame in range(1001, 1005) for part in (0, 0.25)]
    assert_allclose([sample.frame for sample in clip], frames, rtol=1e-9)
    for frame, sample in zip(frames, clip, strict=True):
        assert_allclose(sample.P, TRUTH[f"blurred/figure/{frame:g}/P"], **CLOSE)
        assert volume(sample) > 0.1
    slower = samples(FOLDER / "blurred.abc", "mesh", fps=24)
    assert_allclose([sample.frame for sample in slower], np.multiply(frames, 0.8), rtol=1e-9)


def test_particles():
    clip = samples(SHOT, "points", fps=24)
    assert [len(sample.P) for sample in clip] == [1, 3, 6, 8, 8]
    for frame, sample in zip(FRAMES, clip, strict=True):
        assert_allclose(sample.P, TRUTH[f"shot/emitter/{frame}/particles"], **CLOSE)
        assert_allclose(2 * sample.vertices["pscale"][:, 0], TRUTH[f"shot/emitter/{frame}/size"])
        assert list(sample.vertices["id"][:, 0]) == list(range(len(sample.P)))


def test_a_meshs_vertices_serve_as_points():
    for frame, sample in zip(FRAMES, samples(SHOT, "points", "/rig/figure"), strict=True):
        assert_allclose(sample.P, TRUTH[f"shot/figure/{frame}/P"], **CLOSE)


@pytest.mark.parametrize(
    "name", ["poly", "poly_loop", "bezier", "bezier_loop", "nurbs", "nurbs_loop", "hair"]
)
def test_curves(name):
    (sample,) = samples(SHOT, "curves", name)
    assert_allclose(sample.P, TRUTH[f"shot/{name}/1/P"], **CLOSE)
    count = len(sample.P)
    ends = {"hair": [36, count - 1]}.get(name, [] if "loop" in name else [count - 1])
    assert sample.lines.tolist() == [[i, (i + 1) % count] for i in range(count) if i not in ends]
    if name.startswith(("poly", "bezier")):
        radii = sample.vertices["pscale"][:: 1 if name.startswith("poly") else 12, 0]
        assert_allclose(radii, [0.1, 0.2, 0.3, 0.4, 0.5], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "file", "up"),
    [
        ("figure", "figure.####.obj", "Y"),
        ("growing", "growing.$F4.obj", "Y"),
        ("figure", "figure.%04d.ply", "Z"),
    ],
)
def test_sequences(name, file, up):
    clip = samples(FOLDER / file, "mesh", up=up)
    assert [sample.frame for sample in clip] == FRAMES
    for sample in clip:
        blenders_vertices(sample, TRUTH[f"shot/{name}/{sample.frame}/P"])
        assert volume(sample) > 0.1


@pytest.mark.parametrize(("file", "up"), [("figure.0003.obj", "Y"), ("figure.0003.ply", "Z")])
def test_attributes_of_other_formats(file, up):
    (sample,) = samples(FOLDER / file, "mesh", up=up)
    vertices = blenders_vertices(sample, TRUTH["shot/figure/3/P"])[sample.triangles.ravel()]
    expected = {"uv": TRUTH["shot/figure/1/uv"]}
    if file.endswith("obj"):
        expected["N"] = TRUTH["shot/figure/3/N"]
    else:
        expected["dust"] = TRUTH["shot/figure/1/dust"][:, None]
    for name, values in expected.items():
        assert_allclose(at_corners(sample, name), values[vertices], atol=1e-3)


def test_stl():
    (sample,) = samples(FOLDER / "figure.stl", "mesh", up="Z")
    blenders_vertices(sample, TRUTH["shot/figure/5/P"])
    assert volume(sample) > 0.1


@pytest.mark.parametrize(
    ("kind", "path", "words"),
    [
        ("mesh", "/rig/figur", ['has no object "/rig/figur"', 'did you mean "/rig/figure"?']),
        ("mesh", "Body", ['did you mean "/rig/figure/body"?']),
        ("curves", "/floor", ['has no curves at or below "/floor"', "/hair/hair (curves)"]),
        ("mesh", "/camera", ["/camera/lens (camera)", "/floor/floor (mesh)"]),
    ],
)
def test_a_wrong_path_lists_what_there_is(kind, path, words):
    message = refusal(SHOT, kind, path)
    assert all(word in message for word in words), message


def test_info(lodestone):
    found = lodestone("info", SHOT, "--json").json
    assert (found["kind"], found["application"], found["fps"]) == ("alembic", "Blender", 24)
    body = found["objects"]["/rig/figure/body"]
    assert (body["kind"], body["vertices"], body["faces"], body["samples"]) == ("mesh", 12, 15, 5)
    assert (body["frames"], body["topology"]) == ([1, 5], "constant")
    assert_allclose(body["seconds"], [1 / 24, 5 / 24], atol=1e-6)
    assert body["attributes"].items() >= {"N": "vec3", "uv": "vec2", "Cd": "vec3"}.items()
    assert found["objects"]["/growing/growing"]["topology"] == "changing"
    assert found["objects"]["/hair/hair"]["curves"] == 2
    assert found["objects"]["/floor/floor"]["samples"] == 1
    assert found["objects"]["/camera/lens"] == {"kind": "camera"}
    lines = [line.split() for line in lodestone("info", SHOT).stdout.splitlines()]
    assert lines[lines.index(["/emitter/sparks"]) + 1] == ["kind", "points"]
