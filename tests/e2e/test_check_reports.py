"""What a failed check, and an update, say of the cause and of how far the result moved."""

import json
import shutil
from xml.etree import ElementTree as ET

import numpy as np
import pytest
from drivers import DRIVERS
from harness import FULL, ROOT, tuning

SCENE = {
    "time": {"frames": 6},
    "particles": [{"count": 501, "shape": {"type": "sphere", "radius": 1}}],
    "forces": [{"type": "vortex", "strength": 3}],
}


def check(lodestone, *arguments, code=1):
    return lodestone("check", "s.json", *arguments, "--json", code=code).json["results"]


def golden(lodestone):
    return json.loads((lodestone.folder / "s.golden").read_text())


def test_a_last_bit_does_not_look_like_a_disaster(lodestone, plain_lodestone):
    lodestone.write("s.json", SCENE)
    lodestone("check", "s.json", "--update")
    before = plain_lodestone.bake(SCENE)
    for scale, extent, words in (
        (1.000001, "last_digits", "moved in the last digits"),
        (2, "far", "MOVED FAR"),
    ):
        setting = f"--set=forces.0.strength={3 * scale}"
        (found,) = check(lodestone, setting, "--junit", "r.xml")
        assert found["changed_keys"] == [{"key": "forces.0.strength", "old": 3, "new": 3 * scale}]
        assert found["moved"]["extent"] == extent
        headline = ET.parse(lodestone.folder / "r.xml").find(".//failure").get("message")
        assert headline.startswith(words)
        assert headline.endswith(f"forces.0.strength: 3 -> {3 * scale}")
        assert f"\n{words}: v by about" in found["message"]

        after = plain_lodestone.bake(SCENE, setting)
        for name in ("P", "v"):
            most = found["moved"]["attributes"][name]["most"]
            apart = after[most["frame"]][name].astype(float) - before[most["frame"]][name]
            assert 0.3 < most["by"] / np.sqrt(np.mean(apart**2)) < 3

    (updated,) = check(lodestone, setting, "--update", "--junit", "r.xml", code=0)
    assert updated["replaced"]["moved"] == found["moved"]
    told = ET.parse(lodestone.folder / "r.xml").find(".//system-out").text
    assert told.strip() == found["message"]
    (found,) = check(lodestone, setting, "--set", "particles.0.count=500")
    assert "moved slightly or more: 500 particles for the golden's 501" in found["message"]
    assert found["moved"]["attributes"]["P"]["most"] is None
    assert "strength: 6 -> 3\n" in lodestone("check", "s.json", "--update").stdout

    # A bake names the keys too.
    (found,) = check(lodestone, setting, "--golden", "bake1")
    assert found["changed_keys"] == [{"key": "forces.0.strength", "old": 3, "new": 6}]


def test_a_golden_is_the_same_however_it_is_made(plain_lodestone):
    """Slices and `keep` cut the rows into other blocks."""
    emitter = {"rate": 200_000, "velocity_spread": 1, "life": {"min": 0.05, "max": 0.2}}
    plain_lodestone.write("s.json", SCENE | {"particles": [emitter], "output": {"keep": 0.9}})
    ways = [{}, tuning(slice_rows=1024), *(DRIVERS.values() if FULL else [])]
    made = []
    for way in ways:
        (plain_lodestone.folder / "s.golden").unlink(missing_ok=True)
        plain_lodestone("check", "s.json", "--update", env=way)
        made.append(golden(plain_lodestone)["runs"])
    assert len(made[0][0]["summaries"]) == 6
    assert made == made[:1] * len(ways)


def test_files_are_named_wherever_the_scene_lies(lodestone, plain_lodestone):
    def triangle(height):
        return f"v 0 {height} 0\nv 1 {height} 0\nv 0 {height} 1\nf 1 2 3\n"

    scene = SCENE | {
        "particles": [{"file": "a/points.csv"}, {"file": "b/points.csv"}],
        "attractors": [{"file": "pull.#.obj"}, {"file": "push.#.obj", "weight": -1}],
        "kernels": [{"kernel": "k.glsl"}],
    }
    files = {
        "s.json": scene,
        "a/points.csv": "x,y,z\n1,2,3\n",
        "b/points.csv": "x,y,z\n4,5,6\n",
        "k.glsl": '#include "gain.glsl"\nvoid main() { v[TDIndex()] = TDIn_v() * GAIN; }',
        "gain.glsl": "#define GAIN 0.5\n",
    } | {f"{name}.{i}.obj": triangle(i) for name in ("pull", "push") for i in range(6)}
    for name, content in files.items():
        lodestone.write(f"old/{name}", content)
    lodestone("check", "old", "--update")
    plain_lodestone("run", "old/s.json", "-o", "bake")
    shutil.copytree(lodestone.folder / "old", lodestone.folder, dirs_exist_ok=True)
    assert str(lodestone.folder) not in json.dumps(golden(lodestone))

    lodestone.write("k.glsl", "// Only a comment\n" + files["k.glsl"])
    lodestone.write("gain.glsl", "#define GAIN 0.25\n")
    lodestone.write("b/points.csv", "x,y,z\n4,5,7\n")
    lodestone.write("pull.3.obj", triangle(9))
    (found,) = check(lodestone)
    assert found["changed"] == ["inputs", "kernel.0", "samples"]
    assert found["changed_keys"] == []
    assert sorted(found["changed_files"]) == ["b/points.csv", "gain.glsl", "pull.3.obj"]
    assert "\n  gain.glsl has other code" in found["message"]
    (found,) = check(lodestone, "--golden", "bake")
    assert found["changed_keys"] == []
    assert sorted(found["changed_files"]) == ["b/points.csv", "k.glsl", "pull.3.obj"]

    lodestone.write("pull.4.obj", triangle(9))
    (found,) = check(lodestone, "--set", "particles.1.file=a/points.csv")
    assert sorted(found["changed_files"]) == ["gain.glsl", "pull.#.obj"]
    assert [each["key"] for each in found["changed_keys"]] == ["particles.1.file"]


def test_a_sweep_is_told_wedge_by_wedge(lodestone):
    def sweep(*strengths):
        lodestone.write("s.json", SCENE | {"wedges": {"forces.0.strength": strengths}})

    sweep(1, 2, 3)
    lodestone("check", "s.json", "--update")
    assert golden(lodestone)["runs"][1]["wedge"] == {"forces.0.strength": 2}
    sweep(1.001, 5, 3)
    found = check(lodestone)
    assert [each["moved"] and each["moved"]["extent"] for each in found] == ["slight", "far", None]
    assert [[key["old"] for key in each["changed_keys"]] for each in found] == [[1], [2], []]
    told = lodestone("check", "s.json", "--update").stdout
    assert "2 of 3 wedges differ; the furthest is wedge 1" in told
    assert "forces.0.strength: 2 -> 5" in told


@pytest.mark.skipif(not FULL, reason="the unit tests cover which frames have them")
def test_a_long_scene_has_summaries_of_some_frames(plain_lodestone):
    wide = {
        "particles": [{"count": 2}],
        "attributes": {"w": {"size": 30}},
        "output": {"attributes": ["P", "w"]},
    }
    plain_lodestone.write("s.json", {"time": {"frames": 200}} | wide)
    plain_lodestone("check", "s.json", "--update")
    stored = golden(plain_lodestone)
    assert [row[0] for row in stored["runs"][0]["summaries"]] == [*range(0, 200, 2), 199]
    stored["runs"][0]["frames"][7][2] = "0" * 16
    plain_lodestone.write("s.golden", stored)
    (found,) = check(plain_lodestone)
    assert (found["moved"]["extent"], found["moved"]["relative"]) == ("unknown", None)
    assert "1 of the frames that differ have no summary" in found["message"]


@pytest.mark.parametrize("name", ["scene.golden", "bake"])
def test_what_the_release_made_fails_as_it_did(plain_lodestone, name):
    lodestone = plain_lodestone
    shutil.copytree(ROOT / "tests/fixtures/v1", lodestone.folder, dirs_exist_ok=True)
    done = lodestone("check", "scene.json", "--golden", name, "--set", "seed=99", code=1)
    assert done.stdout.splitlines()[3:] == ["  changed since the golden: scene.seed"]
