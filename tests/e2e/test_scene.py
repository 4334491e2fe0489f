"""Scenes through the command line: the schema against the parser, and files of great size."""

import copy
import json
import random
import re
import resource
import subprocess

import jsonschema
import pytest
from harness import CONFIGS, FULL, ROOT

SCHEMA = json.loads((ROOT / "docs/scene.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
SEEDS = ROOT / "tests/fuzz/seeds/scene"
EVERYTHING = json.loads((SEEDS / "everything.json").read_text())


def parses(lodestone, scene):
    """The scene's name is wrong on purpose: if it is the only mistake, nothing else need run."""
    lodestone.write("scene.json", scene)
    result = lodestone("compile", "scene.json", "--set", "output.name=.", code=2)
    return all("output.name" in line for line in result.stderr.splitlines())


def walk(value, path=()):
    yield path, value
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from walk(value[key], (*path, key))


def changed(path, value):
    scene = holder = copy.deepcopy(EVERYTHING)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    return scene


def test_the_committed_schema_is_the_programs(lodestone):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    printed = lodestone("init", "--schema").json
    assert printed == SCHEMA, "run: lodestone init --schema > docs/scene.schema.json"


def test_the_schema_accepts_every_example():
    examples = sorted(CONFIGS.rglob("*.json"))
    assert examples
    for path in [*examples, *SEEDS.glob("*.json")]:
        VALIDATOR.validate(json.loads(path.read_text()))


def test_the_reference_names_every_key():
    pages = ["scene", "sources", "forces", "colliders", "animation", "attributes", "output"]
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in [*pages, "inputs", "kernels"])
    words = set(re.findall(r"[`\"](\w+)[`\"]", text))
    keys = {path[-2] for path, _ in walk(SCHEMA) if path[-1:] == ("description",)}
    assert len(keys) > 80
    assert keys - words == set()


def test_the_schema_and_the_parser_refuse_the_same_slips(lodestone):
    assert parses(lodestone, EVERYTHING)
    slips = []
    for path, value in walk(EVERYTHING):
        if isinstance(value, dict):
            slips.append(changed((*path, "no such key"), 1))
        if path and path != ("output", "name"):
            slips.append(changed(path, [None] if isinstance(value, str) else "1/2 f"))
    slips = [scene for scene in slips if isinstance(scene["output"], dict)]
    for scene in slips if FULL else random.Random(1).sample(slips, 60):
        difference = [item for item in walk(scene) if item not in walk(EVERYTHING)][-1]
        assert not parses(lodestone, scene), difference
        # The schema takes any string for these two, since they hold lists with commas between.
        loose = difference[0] in [("output", "formats"), ("output", "attributes")]
        assert loose or not VALIDATOR.is_valid(scene), difference


@pytest.mark.parametrize(
    ("good", "path", "value"),
    [
        (True, ("particles", 0, "comment"), ["anything"]),
        (True, ("attributes", "$schema"), 1),
        (True, ("particles", 0, "life"), {"min": "3f", "max": 2}),
        (True, ("particles", 0, "color"), 0.5),
        (True, ("particles", 0, "count"), 1e3),
        (True, ("particles", 1, "circular_orbit"), True),
        (True, ("particles", 2, "shape", "resolution"), 4),
        (True, ("particles", 3, "shape"), {"type": "line", "size": [-1, 0, 0]}),
        (True, ("output", "frames"), [10, "12-14"]),
        (True, ("wedges",), {"seed": [1, 2]}),
        (False, ("version",), 2),
        (False, ("time", "dt"), 0.1),
        (False, ("time", "end"), 20),
        (False, ("time", "substeps"), 1.5),
        (False, ("particles", 0), {"mass": 1}),
        (False, ("particles", 0, "rate"), 1),
        (False, ("particles", 0, "mass"), 0),
        (True, ("particles", 0, "mass"), {"keys": [[0, 1]]}),
        (False, ("particles", 0, "orient"), {"tumble": {"keys": [[0, 1]]}}),
        (False, ("particles", 0, "velocity"), [1, 2]),
        (False, ("particles", 0, "shape"), {"radius": 1}),
        (False, ("particles", 4, "shape", "radius"), 1),
        (False, ("particles", 4, "shape", "size"), [1, -1, 1]),
        (False, ("particles", 4, "velocities"), []),
        (False, ("field", "kernel"), "pull.glsl"),
        (False, ("forces", 4, "octaves"), 9),
        (False, ("colliders", 0, "bounce"), {"min": 0, "max": 1}),
        (False, ("output", "pattern"), "../x.####"),
        (False, ("output", "formats"), ["obj"]),
    ],
    ids=str,
)
def test_the_schema_and_the_parser_agree(lodestone, good, path, value):
    scene = changed(path, value)
    assert (parses(lodestone, scene), VALIDATOR.is_valid(scene)) == (good, good)


@pytest.fixture
def turkish_locale(tmp_path):
    """It has a decimal comma, and its lower case of I is not i."""
    subprocess.run(
        ["localedef", "-i", "tr_TR", "-f", "UTF-8", tmp_path / "tr_TR.UTF-8"], check=True
    )
    env = {"LOCPATH": str(tmp_path), "LC_ALL": "tr_TR.UTF-8"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=env) == b"1,0"
    return env


def test_a_scene_as_people_save_it_bakes_the_same(lodestone, turkish_locale):
    lodestone.write("points.csv", "x,y,z\n1.5,2,3\n")
    lodestone.write("k.glsl", "void main() { P[TDIndex()] = TDIn_P() * 1.25; }")
    clean = {
        "time": {"frames": 3},
        "attributes": {"a": {"default": {"min": 0, "max": 1}}, "b": {}},
        "particles": [{"count": 100, "velocity_spread": 0.5}, {"file": "points.csv"}],
        "kernels": [{"kernel": "k.glsl"}],
        "output": {"attributes": ["P", "a"]},
    }
    lodestone.bake(clean)
    lodestone.write("сцена 1/点.csv", "x,y,z\n1.5,2,3\n")
    typed = """// Première
        {"particles": [{"velocity_spread": 5e-1, "count": 1e2,}, {"file": "点.csv"},],
         "attributes": {"b": {}, /* ordered otherwise */ "a": {"default": {"max": 1, "min": 0}}},
         "kernels": [{"kernel": "../k.glsl"}],
         "output": {"attributes": "P,a", "formats": "npy"}, "time": {"frames": 3.0},}"""
    lodestone.write("сцена 1/煙.json", typed.replace("\n", "\r\n").encode("utf-16"))
    no_cached_shaders = {"XDG_CACHE_HOME": str(lodestone.folder / "cache")}
    assert lodestone(
        "run", "сцена 1/煙.json", "--json", env=turkish_locale | no_cached_shaders
    ).json
    for frame in range(3):
        baked = lodestone.folder / f"out/煙/煙.000{frame}.npy"
        expected = lodestone.folder / f"bake1/scene.000{frame}.npy"
        assert baked.read_bytes() == expected.read_bytes()


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def test_a_million_inline_points_fit_in_a_gigabyte(plain_lodestone):
    points = ",".join(f"[{i},0.5,-1]" for i in range(1000)) + ","
    source = '{"points": [' + points * 1000 + "]}"
    plain_lodestone.write("scene.json", '{"time": {"frames": 1}, "particles": [' + source + "]}")
    result = plain_lodestone("run", "scene.json", "--dry-run", "--json", preexec_fn=cap_memory)
    assert 1_000_000 in [value for _, value in walk(result.json)]


def test_what_is_past_a_limit_is_refused_in_a_gigabyte(plain_lodestone):
    sweeps = {f"particles.{i}.count": list(range(10)) for i in range(60)}
    refusals = {
        "10,000,000 values": "[" + "0," * 10_000_000 + "]",
        "64 levels": "[" * 1_000_000,
        "limit of 10000": '{"time": {"frames": 1}, "particles": [' + "{}," * 1_000_000 + "]}",
        "too many mistakes": "{" + "".join(f'"key{i}": 0,' for i in range(300_000)) + "}",
        "duplicate key": "{" + '"seed": 0,' * 300_000 + "}",
        "1e+60 wedges": {"time": {"frames": 1}, "wedges": sweeps},
    }
    for words, scene in refusals.items():
        plain_lodestone.write("scene.json", scene)
        result = plain_lodestone("compile", "scene.json", code=2, preexec_fn=cap_memory)
        assert words in result.stderr
    with (plain_lodestone.folder / "scene.json").open("wb") as sparse:
        sparse.truncate(2 * 10**9)
    result = plain_lodestone("compile", "scene.json", code=2, preexec_fn=cap_memory)
    assert "larger than the limit" in result.stderr
