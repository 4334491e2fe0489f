import json
from xml.etree import ElementTree as ET

import pytest
from drivers import NO_DEVICE
from harness import FULL

SCENE = {
    "time": {"frames": 8},
    "particles": [
        {
            "count": 400,
            "shape": {"type": "sphere", "radius": 1},
            "color": {"min": [0, 0, 0], "max": [1, 1, 1]},
        }
    ],
    "attractors": [{"position": [3, 0, 0]}],
}
# The field is unchanged up to frame 3.
LATER = 'field.strength={"keys": [[0, 1], ["3f", 2]], "interpolation": "step"}'


def results(lodestone, *arguments, code):
    return lodestone("check", *arguments, "--json", code=code).json["results"]


def test_update_then_check(lodestone):
    lodestone.write("s.json", SCENE)
    golden = lodestone.folder / "s.golden"
    assert "--update" in lodestone("check", "s.json", code=1).stdout
    assert results(lodestone, "s.json", "--update", code=0)[0]["updated"]
    assert sorted(path.name for path in lodestone.folder.iterdir()) == ["s.golden", "s.json"]
    stored = json.loads(golden.read_text())
    rows = stored["runs"][0]["frames"]
    assert [row[:2] for row in rows] == [[frame, 400] for frame in range(8)]
    assert all(json.dumps(row) in golden.read_text() for row in rows)

    # Another device's golden passes, and is not rewritten.
    text = json.dumps(stored | {"device": "Another card"})
    golden.write_text(text)
    assert not results(lodestone, "s.json", "--update", code=0)[0]["updated"]
    assert golden.read_text() == text
    (harmless,) = results(lodestone, "s.json", "--set", "attractors.0.kill_radius=1e-6", code=0)
    assert harmless["changed"] == ["scene.attractors"]

    (found,) = results(lodestone, "s.json", "--set", LATER, code=1)
    assert found["frames"]["first_difference"]["frame"] == 4
    assert found["frames"]["first_difference"]["attributes"] == ["P", "v"]
    assert (found["frames"]["differing"], found["changed"]) == (4, ["scene.field"])

    rows[5][3] = "0" * 16
    del rows[0]
    rows.append([9, *rows[-1][1:]])
    golden.write_text(json.dumps(stored | {"numerics": 99}))
    report = lodestone("check", "s.json", code=1).stdout
    for words in (
        "first difference: frame 5, in v",
        "1 of 7 frames differ",
        "only in the scene: 0",
        "only in the golden: 9",
        "changed since the golden: numerics version",
    ):
        assert words in report


def test_a_changed_kernel_is_named(lodestone):
    kernel = "void main() {{ uint i = TDIndex(); v[i] = TDIn_v() * {}; }}"
    lodestone.write("s.json", SCENE | {"kernels": [{"kernel": "k.glsl"}]})
    lodestone.write("k.glsl", kernel.format(0.5))
    lodestone("check", "s.json", "--update")
    lodestone.write("k.glsl", kernel.format(0.25))
    assert results(lodestone, "s.json", code=1)[0]["changed"] == ["kernel.0"]


def test_every_wedge_is_checked(lodestone):
    lodestone.write("s.json", SCENE | {"wedges": {"seed": [1, 2, 3]}})
    lodestone("check", "s.json", "--update")
    lodestone("run", "s.json", "-o", "bake")
    assert lodestone("info", "bake", "--json").json["bakes"][2] == "bake/wedge-2"
    assert "bake/wedge-0" in lodestone("diff", "bake", "bake", code=2).stderr
    lodestone.write("s.json", SCENE | {"wedges": {"seed": [1, 5]}})
    for golden in ("s.golden", "bake"):
        found = results(lodestone, "s.json", "--golden", golden, code=1)
        verdicts = [(result.get("wedge"), result["status"]) for result in found]
        assert verdicts == [(0, "ok"), (1, "different"), (None, "different")]
        assert "3 wedges" in found[2]["message"]
    lodestone.write("s.json", SCENE | {"wedges": {"seed": [1, 2, 3, 4]}})
    assert [result["exit_code"] for result in results(lodestone, "s.json", code=1)] == [0, 0, 0, 1]


def test_several_scenes_and_junit(lodestone):
    odd = "a <b> & \"c\" 'é' ]]>.json"
    for name in ("good.json", odd):
        lodestone.write(name, SCENE)
    lodestone.write("broken.json", SCENE | {"<seed>": 1})
    lodestone("check", "good.json", "--update")
    scenes = ["broken.json", odd, "good.json"]
    found = results(lodestone, *scenes, "--junit", "report.xml", code=2)
    assert [result["exit_code"] for result in found] == [2, 1, 0]

    suite = ET.parse(lodestone.folder / "report.xml").getroot()[0]
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [case.get("name") for case in suite] == scenes
    assert [[child.tag for child in case] for case in suite] == [["error"], ["failure"], []]
    assert suite[0][0].text == found[0]["message"]
    assert "<seed>" in suite[0][0].get("message")
    lodestone("check", odd, "--junit", "good.json/report.xml", code=4)
    lodestone("check", odd, "--junit", "report.xml", code=1)

    # As in `check --junit *.json`, where the report's name was forgotten.
    for arguments in (("check", "--junit", "good.json", odd), ("compile", odd, "-o", "good.json")):
        assert "would be overwritten" in lodestone(*arguments, code=2).stderr
    lodestone("check", "good.json")


def test_a_bake_as_golden_in_its_own_units(lodestone):
    lodestone.write("s.json", SCENE)
    units = ["output.up_axis=Z", "output.scale=100", "output.keep=0.5"]
    lodestone("run", "s.json", "-o", "bake", *(f"--set={setting}" for setting in units))
    against = ["s.json", "--golden", "bake"]
    lodestone("check", *against)
    lodestone("check", *against, "--atol", 0)

    nudged = [*against, "--set", "field.strength=1.001"]
    lodestone("check", *nudged, code=1)
    (close,) = results(lodestone, *nudged, "--atol", 0.02, code=0)
    # Pulled from a distance of about 2 for 7/24 s, in centimetres.
    assert close["attributes"]["v"]["largest_error"] == pytest.approx(0.001 / 4 * 7 / 24 * 100, 0.3)
    assert 150 * 8 < close["particles"]["compared"] < 250 * 8
    assert "worst is id" in lodestone("check", *nudged, "--atol", 0.002, code=1).stdout
    (longer,) = results(lodestone, *against, "--set", "time.frames=9", "--atol", 1, code=1)
    assert longer["frames"]["only_in_a"] == "8"

    (lodestone.folder / "bake/s.0002.ply").write_bytes(b"ply")
    assert "s.0002.ply" in lodestone("check", *against, code=1).stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--update", "--math", "fast"], "exact math"),
        (["s.json", "--golden", "old.golden"], "one scene"),
        (["--atol", 1], "need a bake"),
        (["--golden", "old.golden", "--rtol", 1], "only digests"),
        (["--golden", "old.golden"], "old.golden:1"),
        (["--golden", "s.json"], "not a golden"),
        (["--golden", "s.json", "--update"], "will not replace"),
        (["--golden", ".", "--update"], "lodestone run"),
    ],
)
def test_refusals_change_nothing(lodestone, arguments, words):
    files = [lodestone.write("s.json", SCENE), lodestone.write("old.golden", "<<<<<<< ours")]
    before = {path: path.read_bytes() for path in files}
    assert lodestone("check", "s.json", *arguments, code=2).stderr.count(words) == 1
    assert {path: path.read_bytes() for path in lodestone.folder.iterdir()} == before


def test_no_device_is_said_once(lodestone):
    lodestone.write("s.json", SCENE)
    done = lodestone("check", "s.json", "s.json", "--update", env=NO_DEVICE, code=3)
    assert done.stderr.count("error:") == 1


def test_memory_does_not_grow_with_frames(plain_lodestone):
    count, frames = (1_000_000, 2400) if FULL else (50_000, 400)
    scene = SCENE | {"particles": [SCENE["particles"][0] | {"count": count}]}
    plain_lodestone.write("s.json", scene)

    def peak(length):
        command = ["check", "s.json", "--update", "--set", f"time.frames={length}"]
        return plain_lodestone.measure(*command)[1]

    peak(2)  # which compiles
    short = peak(40)
    assert peak(frames) < short + 20 * count * 40


def test_tolerances_for_each_attribute(lodestone, plain_lodestone):
    lodestone.write("s.json", SCENE)
    plain_lodestone("run", "s.json", "-o", "s.golden", "--format=npy", "--set=output.name=other")
    nudge = ["--set", "field.strength=1.001"]
    (exact,) = results(lodestone, "s.json", *nudge, code=1)
    assert exact["changed"] == ["scene.field"]
    (fewer,) = results(lodestone, "s.json", "--set", "output.attributes=P", code=1)
    assert fewer["changed"] == ["scene.output"]

    def failing(found):
        return [name for name, attribute in found["attributes"].items() if attribute["differs"]]

    # P is off by about 1e-5, and v by 7e-5.
    def in_scene(atol, *more, code):
        setting = f"check.atol={json.dumps(atol)}"
        return results(lodestone, "s.json", *nudge, "--set", setting, *more, code=code)[0]

    assert in_scene({"P": 3e-5, "*": 1e-3}, code=0)["changed"] == ["scene.field"]
    assert failing(in_scene({"v": 3e-5, "*": 1e-3}, code=1)) == ["v"]
    assert failing(in_scene(1, "--golden", "s.golden", "--atol", "v=1e-3", code=1)) == ["P"]
    assert 'did you mean "Cd"' in in_scene({"cd": 1}, code=2)["message"]

    # PLY's colours are rounded, which is the other place where a tolerance counts.
    paler = "particles.0.color.min=[0.1, 0.1, 0.1]"
    plain_lodestone("run", "s.json", "-o", "nudged", *nudge, "--set", paler)
    diff = ["diff", "nudged", "s.golden", "--json"]
    lodestone(*diff, "--atol", "3e-5,Cd=0.11", "--rtol", "v=1")
    assert failing(lodestone(*diff, "--atol", "Cd=0.05,0.11", code=1).json) == ["Cd"]
    for bad, words in {
        "p=1": 'no attribute "p"',
        "P=1,P=2": "once",
        "=1": "once",
        "P=-1": "at least 0",
        "P=,1": "lacks a number",
        "P=0,5,1": "only one number",
    }.items():
        assert words in lodestone(*diff, "--atol", bad, code=2).stderr


def test_a_folder_and_what_is_no_scene(lodestone):
    for name in ("b.json", "a.jsonc", ".hidden.json", "deeper/c.json"):
        lodestone.write(f"in/{name}", SCENE)
    others = {
        "package.json": {"name": "x", "version": 1},
        "list.json": [1],
        "schema.json": lodestone("init", "--schema").stdout,
        "k.glsl": f"/* {'long ' * 200}*/ void main() {{}}",
        "README.md": "# Scenes",
    }
    for name, content in others.items():
        lodestone.write(f"in/{name}", content)
    (lodestone.folder / "in/empty").mkdir()
    done = lodestone("check", "in", "--update", "--json").json
    assert [result["scene"] for result in done["results"]] == ["in/a.jsonc", "in/b.json"]
    assert [(each["path"], each["reason"]) for each in done["passed_over"]] == [
        ("in/list.json", "not a scene"),
        ("in/package.json", "not a scene"),
        ("in/schema.json", "a schema"),
    ]
    rest = [f"in/{name}" for name in (*others, "a.golden", "empty")]
    lines = lodestone("check", *rest, "in/b.json").stdout.splitlines()
    assert [line.split()[0] for line in lines] == ["skip"] * len(rest) + ["ok"]

    assert [found["exit_code"] for found in results(lodestone, *rest, code=2)] == [2] * len(rest)
    assert "no scene to check" in lodestone("check", "in/empty", "--junit", "r.xml", code=2).stderr
    assert ET.parse(lodestone.folder / "r.xml").getroot().get("errors") == "1"

    # Nothing that may be a broken scene is passed over.
    broken = {"a.jsonc": "{}", "b.json": "", "c.json": '{"tim": 1, "particles": []}', "d.json": "{"}
    for name, content in (broken | {"e.scene": "// mine\n{"}).items():
        lodestone.write(f"in/{name}", content)
    found = results(lodestone, "in/", "in/e.scene", "in/gone.golden", code=2)
    assert [result["exit_code"] for result in found] == [2] * 6
