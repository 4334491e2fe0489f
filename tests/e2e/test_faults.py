"""Fails the Nth allocation, file call or Vulkan call of small jobs; see tests/faults/fault.h.

Each failure must give its documented exit code, one message and no leak, and must leave a folder
that resumes to the bytes of an unbroken bake. A failure may also be absorbed, as a cache's is.
"""

import os
import random
import re
import shutil
import signal
import subprocess
import time

import pytest
from baking import files
from drivers import DRIVERS
from harness import BUILD, FULL, PLAIN_BUILD, ROOT, tuning

SCENE = {
    "time": {"frames": 3, "substeps": 2},
    "attributes": {"heat": {"type": "float", "default": 1}},
    "particles": [
        {"file": "points.csv"},
        {"rate": 240, "life": 0.05, "shape": {"type": "sphere", "radius": 1}},
    ],
    "attractors": [{"position": [2, 0, 0]}],
    "kernels": [{"kernel": "cool.glsl", "uniforms": {"keep": 0.5}}],
    "output": {"formats": ["ply", "npy"], "attributes": ["P", "v", "id", "heat"]},
}
KERNEL = """#include "halve.glsl"
uniform float keep;
void main() {
    uint i = TDIndex();
    if (i >= TDNumElements()) return;
    heat[i] = halve(TDIn_heat()) * keep;
}
"""
RUN = ["run", "scene.json", "-o", "out", "--resume", "--sync", "--checkpoint-every", "1"]

# The exit codes that a fault of each kind may give, and what the message must then say.
KINDS = {
    "memory": ({0, 3}, "out of memory"),
    "exhausted": ({0, 3}, "out of memory"),
    "file": ({0, 2, 4}, "Input/output error"),
    "disk": ({0, 4}, "No space left on device"),
    "vulkan": ({0, 3}, "out of device memory|no Vulkan loader"),
    "lost": ({3}, "the device was lost"),
    "silent": ({3}, "the device was lost"),
}
BUFFER_CALLS = r"vk(CreateBuffer(View)?|(Allocate|BindBuffer|Map)Memory)"


@pytest.fixture
def lodestone(lodestone):
    lodestone.write("scene.json", SCENE)
    lodestone.write("points.csv", "x,y,z\n0,1,0\n1,0,0\n")
    lodestone.write("cool.glsl", KERNEL)
    lodestone.write("halve.glsl", "float halve(float x) { return 0.5 * x; }\n")
    lodestone.program = BUILD / "tests" / "faults" / "lodestone-faults"
    return lodestone


def inject(lodestone, kind, number, arguments, env=None):
    """Returns the result, the call that failed (or None), and how many calls were counted."""
    log = lodestone.write("fault.log", "")
    env = (env or {}) | {"LODESTONE_FAULT": f"{kind}:{number}", "LODESTONE_FAULT_LOG": str(log)}
    result = lodestone(*arguments, "--json", "--quiet", code=None, env=env)
    logged = dict(line.split() for line in log.read_text().splitlines())
    return result, logged.get("failed"), int(logged.get("counted", 0))


def choose_calls(kind, total, samples):
    """One call from each stretch of the run, and all the others in a seeded order."""
    dice = random.Random(kind)
    edges = sorted({1 + total * i // samples for i in range(samples + 1)})
    sample = list(map(dice.randrange, edges, edges[1:]))
    others = sorted(set(range(1, total + 1)) - set(sample))
    dice.shuffle(others)
    return sample, others


def sweep(lodestone, kind, arguments, samples, prepare, env=None):
    """Fails each call in turn, or a seeded sample of them, and yields every result."""
    # The first run may fill the shader cache, so it is the second that resembles those to come.
    for _ in range(2):
        prepare()
        result, _, total = inject(lodestone, kind, 0, arguments, env)
    assert result.code == 0 and total > 0, result.stderr
    samples = total if FULL else int(os.environ.get("LODESTONE_TEST_FAULTS", samples))
    sample, others = choose_calls(kind, total, samples)
    codes, words = KINDS[kind]
    failures = 0
    for number in sample + others:
        # Threads shift the calls' numbers, so now and then a whole sample is of absorbed ones.
        if failures > 0 and number not in sample:
            break
        prepare()
        result, call, _ = inject(lodestone, kind, number, arguments, env)
        print(f"{kind}:{number} of {total}, in {call}: exit {result.code}: {result.stderr}")
        assert result.code in (codes if call else {0})
        assert result.json["exit_code"] == result.code
        if kind == "vulkan" and call and result.code == 0:
            assert re.fullmatch(BUFFER_CALLS, call), "only a copy of a frame can be done without"
        if result.code != 0:
            failures += 1
            assert len(re.findall("^error: ", result.stderr, re.MULTILINE)) == 1
            assert re.search(words, result.json["error"]["message"])
        yield result
    assert failures > 0


def remover(folder):
    return lambda: shutil.rmtree(folder, ignore_errors=True)


def assert_resumes(lodestone, result, whole):
    out = lodestone.folder / "out"
    left = files(out) if out.exists() else {}
    frames = {name for name in whole if name != "manifest.json"}
    assert all(left[name] == whole[name] for name in frames & left.keys()), "a partial frame"
    if result.code == 0:
        assert left == whole
    else:
        lodestone(*RUN)
        assert files(out) == whole


@pytest.mark.parametrize("kind", KINDS)
def test_a_bake_fails_cleanly_and_resumes(lodestone, kind):
    out = lodestone.folder / "out"
    lodestone(*RUN)
    whole = files(out)
    samples = 4 if kind in ("memory", "file", "vulkan") else 2
    for result in sweep(lodestone, kind, RUN, samples, remover(out)):
        assert_resumes(lodestone, result, whole)


@pytest.mark.parametrize("kind", ["memory", "vulkan", "disk", "silent"])
def test_a_bake_of_packed_frames_fails_cleanly_and_resumes(lodestone, kind):
    lodestone.write("scene.json", SCENE | {"output": SCENE["output"] | {"formats": ["ply"]}})
    out = lodestone.folder / "out"
    lodestone(*RUN)
    whole = files(out)
    for result in sweep(lodestone, kind, RUN, 2, remover(out), tuning(pack_rows=1, staging=1)):
        assert_resumes(lodestone, result, whole)


@pytest.mark.parametrize(
    "settings", [{}, {"pack_rows": 1, "staging": 1}], ids=["columns", "packed"]
)
def test_a_bake_does_without_copies_of_frames_that_are_refused(lodestone, settings):
    lodestone.write("scene.json", SCENE | {"output": SCENE["output"] | {"formats": ["ply"]}})
    out = lodestone.folder / "out"
    lodestone(*RUN)
    whole = files(out)
    shutil.rmtree(out)
    result = lodestone(*RUN, env=tuning(**settings) | {"LODESTONE_FAULT": "crowded:1"})
    assert result.stderr.count("no memory for copies of frames") == 1
    assert files(out) == whole


@pytest.mark.parametrize("kind", ["memory", "file"])
def test_a_resumption_fails_cleanly_and_resumes(lodestone, kind):
    out, half = lodestone.folder / "out", lodestone.folder / "half"
    lodestone(*RUN, "--frames", "0-1")
    shutil.copytree(out, half)
    lodestone(*RUN)
    whole = files(out)

    def restore():
        shutil.rmtree(out)
        shutil.copytree(half, out)

    for result in sweep(lodestone, kind, RUN, 2, restore):
        assert_resumes(lodestone, result, whole)


@pytest.mark.parametrize("kind", ["memory", "file"])
def test_compiling_with_an_empty_cache_fails_cleanly(lodestone, kind):
    made = lodestone.folder / "made"

    def empty():
        shutil.rmtree(made, ignore_errors=True)
        made.mkdir()

    arguments = ["compile", "scene.json", "-o", "made/step.spv"]
    lodestone("compile", "scene.json", "-o", "right.spv")
    right = (lodestone.folder / "right.spv").read_bytes()
    for result in sweep(lodestone, kind, arguments, 4, empty, {"XDG_CACHE_HOME": str(made)}):
        if result.code == 0 or (made / "step.spv").exists():
            assert (made / "step.spv").read_bytes() == right


@pytest.mark.parametrize("kind", ["memory", "file"])
def test_commands_without_a_device_fail_cleanly(lodestone, kind):
    lodestone(*RUN)
    for shard in range(2):
        lodestone("run", "scene.json", "-o", shard, "--shard", f"{shard}/2", "--set", "kernels=[]")
    for arguments in (
        ["verify", "out"],
        ["info", "out"],
        ["diff", "out", "out"],
        ["preview", "out", "-o", "picture.png", "--size", "64x64"],
        ["merge", "0", "1", "-o", "made"],
        ["farm", "scene.json", "-o", "made", "--slurm", "--chunk", "2"],
        ["init", "-o", "made/scene.json"],
    ):
        print(*arguments)
        assert list(sweep(lodestone, kind, arguments, 5, remover(lodestone.folder / "made")))


@pytest.mark.parametrize("kind", ["memory", "file", "disk"])
def test_a_conversion_fails_cleanly_and_resumes(lodestone, kind):
    made = lodestone.folder / "made"
    lodestone(*RUN)
    for output in (["made/shot.abc"], ["made", "--format", "usdc,vtp", "--instance", "a.usd"]):
        arguments = ["convert", "out", "--resume", "--sync", "--keep", "0.9", "-o", *output]
        remover(made)()
        lodestone(*arguments)
        whole = files(made)
        for result in sweep(lodestone, kind, arguments, 2, remover(made)):
            left = files(made) if made.exists() else {}
            frames = [name for name in left if name.endswith((".abc", ".usdc", ".vtp"))]
            assert all(left[name] == whole[name] for name in frames), "a partial file"
            if result.code != 0:
                lodestone(*arguments)
            assert files(made) == whole


@pytest.mark.parametrize("kind", ["memory", "file"])
def test_no_failure_of_a_conversion_is_taken_for_another(lodestone, kind):
    """Each call in turn, since a few once passed for a damaged frame or for a second writer."""
    lodestone.program = PLAIN_BUILD / "tests" / "faults" / "lodestone-faults"
    lodestone("run", "scene.json", "-o", "out", "--frames", 1)
    arguments = ["convert", "out", "-o", "a.abc", "--force", "--frames", 1, "--threads", 1]
    _, _, total = inject(lodestone, kind, 0, arguments)
    results = [inject(lodestone, kind, number + 1, arguments)[0] for number in range(total)]
    messages = [result.json["error"]["message"] for result in results if result.code != 0]
    assert messages and not [each for each in messages if KINDS[kind][1] not in each]


def test_an_update_that_explains_itself_fails_cleanly(lodestone):
    lodestone.write("scene.json", SCENE | {"wedges": {"field.strength": [2]}})
    lodestone("check", "scene.json", "--update")
    golden = lodestone.folder / "scene.golden"
    old = golden.read_bytes()
    lodestone.write("points.csv", "x,y,z\n0,2,0\n1,0,0\n")
    lodestone.write("list.json", [1])
    update = ["check", ".", "--update", "--set", "field.falloff=1"]
    lodestone(*update)
    new = golden.read_bytes()
    for result in sweep(lodestone, "memory", update, 3, lambda: golden.write_bytes(old)):
        assert golden.read_bytes() in ({new} if result.code == 0 else {old, new})


def test_every_vulkan_call_that_can_fail_is_among_the_faults():
    used = {
        name
        for path in (ROOT / "src" / "gpu").glob("*.c")
        for name in re.findall(
            r"(?:vulkan_check\(|result =)\s*[\w.>-]*?\b(vk[A-Z]\w+)", path.read_text()
        )
    }
    wrapped = re.findall(r"CALL\((vk\w+)", (ROOT / "tests" / "faults" / "vulkan.c").read_text())
    assert len(used) > 20 and not used - set(wrapped)


# Debian's lavapipe ends every loop by itself.
ENDLESS_DRIVER = DRIVERS["swiftshader"]
ENDLESS_KERNEL = """uniform float limit;
void main() {
    uint i = TDIndex();
    if (i >= TDNumElements()) return;
    vec3 p = TDIn_P();
    while (p.x < limit) p.x = -abs(p.x) - 1.0;
    P[i] = p;
}
"""


@pytest.fixture
def endless(plain_lodestone):
    plain_lodestone.write("endless.glsl", ENDLESS_KERNEL)
    plain_lodestone.write(
        "scene.json",
        {
            "time": {"frames": 2},
            "integrator": "none",
            "particles": [{"points": [[0, 0, 0]]}],
            "kernels": [{"kernel": "endless.glsl", "uniforms": {"limit": 5}}],
        },
    )
    return plain_lodestone


def test_a_kernel_that_never_ends_times_out(endless):
    arguments = ["run", "scene.json", "--timeout", 3, "--json"]
    result = endless(*arguments, code=3, env=ENDLESS_DRIVER, timeout=60)
    assert "never ends" in result.stderr and "raise the timeout" in result.json["error"]["message"]


def test_a_kernel_that_never_ends_can_be_stopped(endless):
    with subprocess.Popen(
        [PLAIN_BUILD / "lodestone", "run", "scene.json", "-o", "out"],
        cwd=endless.folder,
        env=endless.environment | ENDLESS_DRIVER,
    ) as process:
        try:
            deadline = time.monotonic() + 60
            while not list(endless.folder.glob("out/*.0000.ply")):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            time.sleep(0.5)
            process.terminate()
            process.terminate()
            assert process.wait(timeout=20) == 128 + signal.SIGTERM
        finally:
            process.kill()


@pytest.mark.parametrize("kind", ["memory", "file"])
def test_reading_sequences(lodestone, kind):
    shot = ROOT / "tests/fixtures/blender"
    names = ["figure.####.ply", "growing.####.obj", "figure.stl"]
    scene = {
        "time": {"start": 1, "end": 2, "substeps": 2},
        "particles": [{"count": 5, "shape": {"type": "mesh", "file": str(shot / "figure.stl")}}],
        "attractors": [{"file": str(shot / name)} for name in names],
    }
    lodestone.write("scene.json", scene)
    out = lodestone.folder / "out"
    lodestone(*RUN)
    expected = files(out)
    for result in sweep(lodestone, kind, RUN, 4, lambda: shutil.rmtree(out, ignore_errors=True)):
        assert result.code != 0 or files(out) == expected
