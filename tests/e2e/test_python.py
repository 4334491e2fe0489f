"""The Python package, from the checkout, over the library of the plain build."""

import gc
import importlib
import json
import pickle
import subprocess
import sys
import textwrap
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from baking import SCENE as HARD_SCENE
from baking import manifest
from harness import FULL, PACKAGE, PLAIN_BUILD, ROOT
from numpy.testing import assert_array_equal

SMALL = {
    "time": {"frames": 4, "substeps": 4},
    "particles": [
        {"count": 100, "shape": {"type": "sphere", "radius": 0.4}, "velocity": [0, 0, 1]}
    ],
    "attractors": [{"position": [2, 0, 0]}],
    "field": {"strength": 3, "softening": 0.1},
}


@pytest.fixture(scope="module")
def ls(environment):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("LODESTONE_VALIDATE", "XDG_CACHE_HOME"):
            patch.setenv(name, environment[name])
        patch.setenv("LODESTONE_LIBRARY", PACKAGE["LODESTONE_LIBRARY"])
        yield importlib.import_module("lodestone")


def python(lodestone, script, **env):
    """Runs it in a process of its own, with `ls` and `SMALL`, and returns the JSON it prints."""
    source = f"import json, lodestone as ls\nSMALL = {SMALL}\n{textwrap.dedent(script)}"
    environment = lodestone.environment | PACKAGE | {"LODESTONE_VALIDATE": "0"} | env
    done = subprocess.run(
        [sys.executable, "-c", source],
        cwd=lodestone.folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_same(frames, baked):
    frames = list(frames)
    assert [frame.number for frame in frames] == list(baked)
    for frame in frames:
        rows = baked[frame.number]
        assert set(frame) == set(rows.dtype.names) and frame.count == len(rows)
        for name, values in frame.items():
            assert (values.dtype, values.shape) == (rows[name].dtype, rows[name].shape)
            assert values.tobytes() == rows[name].tobytes(), (frame.number, name)


def last_positions(ls, scene=SMALL, **options):
    *_, last = ls.Simulation(scene, **options)
    return last["P"]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"precision": "extended", "diagnostics": True},
        {"output": {"frames": "-2,3-21x9", "keep": 0.4, "up_axis": "Z", "meters_per_unit": 0.01}},
    ],
)
def test_a_simulation_and_a_bake_give_the_bits_of_npy(ls, plain_lodestone, changes):
    scene = HARD_SCENE | changes
    baked = plain_lodestone.bake(scene)
    folder = plain_lodestone.folder
    frames = list(ls.Simulation(scene))
    assert_same(frames, baked)
    assert_same(ls.Simulation(folder / "scene.json"), baked)
    assert_same(ls.open(folder / "bake1"), baked)
    for frame, record in zip(frames, manifest(folder / "bake1")["frames"], strict=True):
        assert frame.time == record["time"]
        sums = json.loads(json.dumps(vars(frame.diagnostics))) if frame.diagnostics else None
        assert sums == record.get("diagnostics")


def test_a_bake_is_read_in_any_format(ls, plain_lodestone):
    baked = plain_lodestone.bake(HARD_SCENE)
    for name in ("ply", "usdc", "bgeo", "vtp"):
        plain_lodestone("convert", "bake1", "-o", name, "--format", name)
        bake = ls.open(plain_lodestone.folder / name)
        assert_same(bake, baked)
    assert bake.frames == list(range(-2, 22)) and bake[-1].number == -1 and 22 not in bake
    with pytest.raises(KeyError, match="no frame 22"):
        bake[22]
    with pytest.raises(KeyError, match="has only P"):
        bake[0]["Cd"]
    positions = bake[np.int64(5)]["P"]
    file = plain_lodestone.folder / "vtp/scene.0005.vtp"
    assert_array_equal(ls.open(file)[0]["P"], positions)
    file.write_bytes(file.read_bytes()[:-1])
    with pytest.raises(ls.DamagedError, match="truncated"):
        bake[5]
    del bake
    gc.collect()
    assert_array_equal(positions, baked[5]["P"])


def test_a_pickled_bake_opens_again_from_another_folder(ls, plain_lodestone, monkeypatch):
    baked = plain_lodestone.bake(SMALL)
    monkeypatch.chdir(plain_lodestone.folder)
    bake = ls.open("bake1")
    monkeypatch.chdir("bake1")
    assert_same(pickle.loads(pickle.dumps(bake)), baked)
    assert_same([pickle.loads(pickle.dumps(frame)) for frame in bake], baked)


def test_settings_and_wedges_are_those_of_the_command(ls, plain_lodestone):
    baked = plain_lodestone.bake(
        SMALL, "--set", "field.strength=0.1", "--set", "attractors.0.position=[1,2,3]"
    )
    values = {"field.strength": np.float64(0.1), "attractors.0.position": np.arange(1, 4)}
    assert_same(ls.Simulation(SMALL, set=values), baked)
    sweep = SMALL | {"wedges": {"field.strength": [5, 0.1]}}
    assert_same(ls.Simulation(sweep, {"attractors.0.position": (1, 2, 3)}, wedge=1), baked)
    with pytest.raises(ls.InvalidError, match="a sweep of 2 wedges"):
        ls.Simulation(sweep)
    with pytest.raises(ls.InvalidError, match=r"^set field.strenght: .*did you mean"):
        ls.Simulation(SMALL, set={"field.strenght": 1})
    with pytest.raises(ls.InvalidError, match="field.strength: Out of range"):
        ls.Simulation(SMALL, set={"field.strength": np.nan})


@pytest.mark.parametrize(
    ("changes", "kernel", "kind"),
    [
        ({"partciles": []}, "", "InvalidError"),
        ({}, "void main() { oops; }", "InvalidError"),
        ({}, "void main() { P[TDIndex()] = vec3(1) / 0.0; }", "NotFiniteError"),
    ],
)
def test_errors_have_the_commands_words(ls, plain_lodestone, changes, kernel, kind):
    plain_lodestone.write("k.glsl", kernel or "void main() {}")
    path = plain_lodestone.write("s.json", SMALL | changes | {"kernels": [{"kernel": "k.glsl"}]})
    said = plain_lodestone("run", path, "--json", code=None).json["error"]["message"]
    with pytest.raises(getattr(ls, kind)) as caught, warnings.catch_warnings(action="ignore"):
        list(ls.Simulation(path))
    assert str(caught.value) == said
    assert np.isfinite(last_positions(ls)).all()


def test_warnings_are_pythons_and_lose_no_frame(ls, plain_lodestone):
    scene = SMALL | {
        "particles": [{"points": [[5000, 0, 0]], "velocity": [0.01, 0, 0]}],
        "attractors": [],
    }
    path = plain_lodestone.write("s.json", scene)
    said = plain_lodestone("run", path, "--json").json["warnings"]
    with pytest.warns(ls.SceneWarning) as caught:
        list(ls.Simulation(path))
    assert said and [str(each.message) for each in caught] == said
    assert {each.filename for each in caught} == {__file__}
    with warnings.catch_warnings(action="ignore"):
        simulation = ls.Simulation(path)
    numbers = []
    while len(numbers) < 4:
        with warnings.catch_warnings(action="error"):
            try:
                numbers.append(next(simulation).number)
            except ls.SceneWarning:
                continue
    assert numbers == [0, 1, 2, 3]


def test_simulations_run_in_turn_and_on_threads(ls):
    strengths = [1, 2, 3, 4]
    alone = [last_positions(ls, set={"field.strength": each}) for each in strengths]
    assert len({each.tobytes() for each in alone}) == len(strengths)
    *_, last = zip(
        *(ls.Simulation(SMALL, {"field.strength": each}) for each in strengths[:2]), strict=True
    )
    assert_array_equal([frame["P"] for frame in last], alone[:2])
    with ThreadPoolExecutor(2) as pool:
        found = pool.map(
            lambda each: last_positions(ls, set={"field.strength": each}), strengths * 3
        )
        assert_array_equal(list(found), alone * 3)
    with ls.Simulation(SMALL) as closed:
        next(closed)
    with pytest.raises(ls.InvalidError, match="closed"):
        next(closed)


def test_objects_may_go_in_any_order_and_at_any_moment(plain_lodestone):
    script = """
        import copy, gc, signal
        cycle = [ls.Simulation(SMALL)]
        cycle.append(cycle)
        del cycle
        gc.collect()
        said = [len(list(ls.Simulation(SMALL)))]

        def attempt(action):
            try:
                action()
            except (ls.InvalidError, TypeError) as error:
                said.append(str(error))

        def interfere(*_):
            attempt(lambda: next(far))
            far.close()
            raise KeyboardInterrupt

        far = ls.Simulation(SMALL | {"time": {"frames": 1, "preroll": 10**6}})
        attempt(lambda: copy.copy(far))
        signal.signal(signal.SIGALRM, interfere)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            next(far)
        except KeyboardInterrupt:
            attempt(lambda: next(far))
        attempt(lambda: ls.Simulation(SMALL, timeout=-1))
        alive_at_exit = ls.Simulation(SMALL)
        print(json.dumps(said))
    """
    count, *said = python(plain_lodestone, script)
    assert count == 4
    for words, message in zip(["copied", "middle", "closed", "above 0"], said, strict=True):
        assert words in message


def test_a_checkout_reads_volumes_through_its_modules(plain_lodestone):
    smoke = str(ROOT / "tests/fixtures/volumes/smoke.vdb")
    source = {"count": 9, "shape": {"type": "volume", "file": smoke, "grid": "density"}}
    baked = plain_lodestone.bake({"time": {"frames": 1}, "particles": [source]})
    script = "print(json.dumps(next(ls.Simulation('scene.json'))['P'].tolist()))"
    found = python(plain_lodestone, script, LODESTONE_MODULES=str(PLAIN_BUILD))
    assert_array_equal(found, baked[0]["P"])


def test_ctrl_c_stops_a_frame_that_is_far_off_and_other_threads_run(plain_lodestone):
    script = """
        import os, signal, threading, time
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
        scene = SMALL | {"time": {"frames": 4001, "substeps": 4}, "output": {"frames": 4000}}
        (whole,) = ls.Simulation(scene)
        simulation, stops = ls.Simulation(scene), 0
        while True:
            timer = threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT))
            try:
                timer.start()
                frame = next(simulation)
                timer.cancel()
                break
            except KeyboardInterrupt:
                stops += 1
            if stops == 2:
                frame = next(simulation)
                break
        far = ls.Simulation(scene | {"time": {"frames": 1, "preroll": 10**6}, "output": {}})
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        started = time.monotonic()
        try:
            next(far)
        except KeyboardInterrupt:
            same = frame["P"].tobytes() == whole["P"].tobytes()
            print(json.dumps([stops, time.monotonic() - started, same]))
    """
    stops, seconds, same = python(plain_lodestone, script)
    assert stops == 2 and same and seconds < 2


def test_the_hosts_locale_rounding_and_cjson_are_neither_felt_nor_changed(plain_lodestone):
    subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "UTF-8", plain_lodestone.folder / "de"], check=True
    )
    orbit = {"orbit": {"center": [0, 0.1, 0], "radius": 1.7, "period": 0.3}}
    scene = SMALL | {"attractors": [{"position": orbit}], "output": {"scale": 0.3}}
    baked = plain_lodestone.bake(scene)
    script = """
        import ctypes, locale, os
        libc, libm, cjson = map(ctypes.CDLL, ("libc.so.6", "libm.so.6", "libcjson.so.1"))
        locale.setlocale(locale.LC_ALL, "de")
        UPWARD = {"x86_64": 0x800, "aarch64": 0x400000}[os.uname().machine]
        libm.fesetround(UPWARD)
        *_, last = ls.Simulation("scene.json")
        cjson.cJSON_Parse.restype = libc.getenv.restype = ctypes.c_void_p
        cjson.cJSON_Delete(ctypes.c_void_p(cjson.cJSON_Parse(b"[1, 2]")))
        print(json.dumps([last["P"].tobytes().hex(), libm.fegetround() == UPWARD,
                          locale.localeconv()["decimal_point"], libc.getenv(b"NODEVICE_SELECT")]))
    """
    found = python(
        plain_lodestone, script, LOCPATH=str(plain_lodestone.folder), LODESTONE_CACHE_DIR="cold"
    )
    assert found == [baked[3]["P"].tobytes().hex(), True, ",", None]


def test_a_thousand_in_a_row_leak_nothing(plain_lodestone):
    script = """
        import ctypes, os, time
        class Heap(ctypes.Structure):
            _fields_ = [("counts", ctypes.c_size_t * 10)]
        libc = ctypes.CDLL("libc.so.6")
        libc.mallinfo2.restype = Heap
        def holdings():
            counts = libc.mallinfo2().counts
            others = [len(os.listdir(f"/proc/self/{part}")) for part in ("fd", "task")]
            return [counts[4] + counts[7], *others]  # mapped, and in use on the heap
        def run(count):
            for i in range(count):
                with ls.Simulation(SMALL, {"field.strength": 1 + i / 1000}) as simulation:
                    for frame in simulation:
                        if i % 3 == frame.number:
                            break
        run(50)
        before, started = holdings(), time.process_time()
        run(1000)
        print(json.dumps([before, holdings(), (time.process_time() - started) / 1000]))
    """
    before, after, seconds = python(plain_lodestone, script)
    assert after[0] - before[0] < 100_000 and after[1:] == before[1:]
    assert seconds < 0.02


def test_a_forked_process_is_told_and_does_not_hang(plain_lodestone):
    script = """
        import os, sys
        list(ls.Simulation(SMALL))
        if os.fork() == 0:
            try:
                ls.Simulation(SMALL)
            except ls.DeviceError as error:
                print(json.dumps(str(error)), flush=True)
            os._exit(0)
        os.wait()
    """
    assert '"spawn"' in python(plain_lodestone, script)


@pytest.mark.skipif(not FULL, reason="builds everything again")
def test_pip_installs_the_module_and_the_command_from_git(plain_lodestone):
    folder, baked = plain_lodestone.folder, plain_lodestone.bake(SMALL)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "-q", f"git+file://{ROOT}"], check=True)
    options = {"cwd": folder, "env": plain_lodestone.environment, "text": True}
    script = (
        "import lodestone as l; *_, f = l.Simulation('scene.json'); print(f['P'].tobytes().hex())"
    )
    said = subprocess.check_output([folder / "venv/bin/python", "-c", script], **options)
    assert said.strip() == baked[3]["P"].tobytes().hex()
    command = folder / "venv/bin/lodestone"
    subprocess.run(
        [command, "run", "scene.json", "-o", "out", "--format", "npy"], check=True, **options
    )
    assert np.load(folder / "out/scene.0003.npy").tobytes() == baked[3].tobytes()
    smoke = next((ROOT / "tests/fixtures/volumes").glob("*.vdb"))
    assert "grids" in subprocess.check_output([command, "info", smoke], **options)
    source = {"count": 9, "shape": {"type": "volume", "file": str(smoke), "grid": "density"}}
    script = (
        f"import lodestone; print(next(lodestone.Simulation({SMALL | {'particles': [source]}})))"
    )
    assert "9 particles" in subprocess.check_output(
        [folder / "venv/bin/python", "-c", script], **options
    )


def test_alembic_is_refused_when_it_is_opened(ls, plain_lodestone):
    plain_lodestone.bake(SMALL)
    plain_lodestone("convert", "bake1", "-o", "x.abc")
    with pytest.raises(ls.InvalidError, match="Alembic is read only by info"):
        ls.open(plain_lodestone.folder / "x.abc")
