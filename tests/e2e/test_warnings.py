"""Each warning names its cause once, its cure gives the right result and silence, and sound scenes
get none. test_goldens and test_docs hold the examples to silence."""

import json
import re

import numpy as np
import pytest
from drivers import DRIVERS
from harness import CONFIGS, FULL, tuning
from marks import slow

GRAVITY = """
uniform float G;
void main() {
    vec3 pull = vec3(0.0);
    for (uint j = 0; j < TDNumElements(); j++) {
        if (j == TDIndex()) continue;
        // SKIP
        vec3 d = TDIn_P(0, j) - TDIn_P();
        float nearness = inversesqrt(dot(d, d));
        pull += d * (TDIn_mass(0, j) * nearness * nearness * nearness);
    }
    force[TDIndex()] = G * TDIn_mass() * pull;
}"""
WRAP = """
uniform float dt;
void main() {
    vec3 flow = vec3(0.5, 0.1, 0.0);
    P[TDIndex()] = mod(TDIn_P() + flow * dt + 1.0, 2.0) - 1.0;
    // WRITE
}"""
LORENTZ = "force[TDIndex()] = cross(TDIn_v(), vec3(0, 0, 1));"
BODIES = {
    "lorentz": LORENTZ,
    "lorentz_colour": LORENTZ + "Cd[TDIndex()] = abs(TDIn_v());",
    "damped_lorentz": "force[TDIndex()] = cross(TDIn_v(), vec3(0, 0, 1)) - TDIn_v();",
    "pull": "vec3 d = TDIn_P(1, 0) - TDIn_P();"
    "force[TDIndex()] = d * pow(dot(d, d) + softening * softening, -1.5);",
    "cubed": "vec3 d = TDIn_P(1, 0) - TDIn_P(); float r = length(d);"
    "force[TDIndex()] = TDIn_weight(1, 0) * (d / (r * r * r));",
    "spring": "force[TDIndex()] = -k * TDIn_P() - damping * TDIn_v();",
    "air": "force[TDIndex()] = -0.4 * length(TDIn_v()) * TDIn_v();",
    "brownian": "force[TDIndex()] = 20.0 * (vec3(lodestone_random(0u), lodestone_random(1u),"
    "lodestone_random(2u)) - 0.5) - TDIn_v();",
    "friction": "v[TDIndex()] *= 0.9;",
    "alpha": "Color[TDIndex()] = vec4(1.0, 0.0, 0.0, 0.25);",
    "opaque": "Color[TDIndex()] = vec4(1.0, 0.0, 0.0, 1.0);",
    "heavy": "mass[TDIndex()] = 3.0;",
    "paint": "Cd[TDIndex()] = vec3(1, 0, 0); pscale[TDIndex()] = 0.001;",
    "glide": "P[TDIndex()] += TDIn_v() * dt;",
    "follow": "P[TDIndex()] = TDIn_vel(1, 0);",
    "sway": "P[TDIndex()] = vec3(sin(3.0 * time + float(TDIndex())), 0.0, 0.0);",
}
KERNELS = {name: f"void main() {{ {body} }}" for name, body in BODIES.items()} | {
    "gravity": GRAVITY,
    "living_gravity": GRAVITY.replace("// SKIP", "if (!lodestone_alive(j)) continue;"),
    "wrap": WRAP,
    "wrap_with_v": WRAP.replace("// WRITE", "v[TDIndex()] = flow;"),
}


def few(cases, count):
    """The first so many, or all under --full."""
    return list(cases)[: None if FULL else count]


def kernel(name, **uniforms):
    return {"kernel": f"{name}.glsl", "uniforms": uniforms}


def ball(count, radius=1, center=(0, 0, 0), **keys):
    return {"count": count, "shape": {"type": "sphere", "radius": radius, "center": center}} | keys


def one(position, velocity=(0, 0, 0), **keys):
    return {"points": [position], "velocity": velocity} | keys


@pytest.fixture
def bake(lodestone):
    """Gives a scene's warnings, which stderr and --json must agree on, and its frames."""
    for name, text in KERNELS.items():
        lodestone.write(f"{name}.glsl", text)

    def run(scene, *arguments, out="out", **options):
        lodestone.write("scene.json", scene)
        mode = [] if "--resume" in arguments else ["--force"]
        words = ["run", "scene.json", "-o", out, "--format", "npy", "--json", *mode, *arguments]
        done = lodestone(*words, **options)
        assert re.findall(r"^warning: (.*)", done.stderr, re.MULTILINE) == done.json["warnings"]
        paths = sorted((lodestone.folder / out).glob("*.npy"))
        return done.json["warnings"], [np.load(path) for path in paths]

    return run


@pytest.fixture
def warned(bake):
    """The only warning, which has all the words, and the frames."""

    def run(scene, *words, **options):
        warnings, frames = bake(scene, **options)
        assert len(warnings) == 1 and all(word in warnings[0] for word in words), warnings
        return warnings[0], frames

    return run


@pytest.fixture
def silent(bake):
    def run(scene, *arguments, **options):
        warnings, frames = bake(scene, *arguments, **options)
        assert warnings == []
        return frames

    return run


def speeds(frame):
    return np.linalg.norm(frame["v"].astype(float), axis=1)


SLINGSHOT = {
    "time": {"frames": 97},
    "particles": [ball(200)],
    "attractors": [{"position": [2, 0, 0]}],
    "output": {"frames": "0-96x16"},
}
COARSE = "step is too coarse"


def share_flung(scene, frame):
    """They start at rest, within 1.5 times the attractor's distance from the origin."""
    attractor = np.array(scene["attractors"][0]["position"])
    distances = np.linalg.norm(frame["P"] - attractor, axis=1)
    return np.mean(distances > 1.52 * np.linalg.norm(attractor))


SLINGSHOTS = {
    "least": {},
    "sampled": {"particles": [ball(5000)]},
    "rk4": {"integrator": "rk4"},
    "emitter": {"particles": [{"rate": 300, "life": 3.5, "shape": {"type": "sphere"}}]},
    "euler": {"integrator": "euler"},
    "substeps": {"time": {"frames": 97, "substeps": 16}},
    "large": {
        "particles": [ball(200, 1000)],
        "attractors": [{"position": [0, 0, -2e3], "weight": 1e9}],
    },
    "floor": {"colliders": [{"type": "plane", "center": [0, -0.9, 0]}]},
}


@pytest.mark.parametrize("name", few(SLINGSHOTS, 3))
def test_a_slingshot_is_cured_by_the_numbers_that_it_is_given(warned, silent, name):
    scene = SLINGSHOT | SLINGSHOTS[name]
    warning, frames = warned(scene, COARSE)
    assert share_flung(scene, frames[-1]) > 0.05
    softening, substeps = re.search(r"softening to (\S+) and \S+ to (\d+)", warning).groups()
    cured = silent(scene, "--set", f"field.softening={softening}", "--substeps", substeps)
    assert share_flung(scene, cured[-1]) == 0


def test_a_slingshot_by_a_kernel(warned, silent):
    scene = SLINGSHOT | {"field": kernel("pull", softening=0.01)}
    assert share_flung(scene, warned(scene, COARSE, "substeps", "softening")[1][-1]) > 0.3
    cured = silent(scene | {"field": kernel("pull", softening=0.1)}, "--substeps", 8)
    assert share_flung(scene, cured[-1]) == 0


def test_a_close_pass_between_two_particles(warned, silent):
    pair = [one([-1, 0, 0], [0, 0.1, 0]), one([1, 0, 0], [0, -0.1, 0])]
    scene = {"time": {"frames": 97}, "particles": pair, "field": kernel("gravity", G=1)}
    assert np.abs(warned(scene, COARSE)[1][-1]["P"]).max() > 2
    assert max(np.abs(frame["P"]).max() for frame in silent(scene, "--substeps", 256)) < 1.01


@slow
def test_a_stiff_spring_is_named_before_it_overflows(warned, silent):
    scene = {
        "time": {"frames": 48},
        "particles": [ball(50)],
        "kernels": [kernel("spring", k=1e6, damping=0)],
    }
    warned(scene, COARSE, code=5)
    assert np.abs(silent(scene, "--substeps", 512)[-1]["P"]).max() < 1.01


def test_a_resumed_run_a_shard_a_sweep_and_check_all_warn_once(lodestone, bake, warned):
    warning, _ = warned(SLINGSHOT, COARSE)
    assert bake(SLINGSHOT, "--frames", "0-16", "--checkpoint-every", 16, out="parts")[0] == []
    assert bake(SLINGSHOT, "--resume", out="parts")[0] == [warning]
    assert bake(SLINGSHOT, "--shard", "1/2", out="shards")[0] == [warning]
    assert bake(SLINGSHOT | {"wedges": {"seed": [1, 2, 3]}}, out="sweep")[0] == [warning]
    for update in (["--update"], []):
        assert lodestone("check", "scene.json", "--json", *update).json["warnings"] == [warning]


def test_the_verdict_is_the_same_on_any_device(bake):
    """With softening that puts the scene near the threshold."""
    scenes = [
        SLINGSHOT | {"particles": [ball(3000)], "field": {"softening": softening}}
        for softening in (0.04, 0.08, 0.12, 0.16, 0.3)[:: 1 if FULL else 4]
    ]
    devices = [*DRIVERS.values(), tuning(slice_rows=320, steps_per_dispatch=1)]
    verdicts = [[bake(scene, env=env)[0] for scene in scenes] for env in devices]
    assert verdicts[0][0] and not verdicts[0][-1]
    assert all(verdict == verdicts[0] for verdict in verdicts)


GYRATION = {
    "particles": [one([0, 1, 0], [1, 0, 0])],
    "time": {"dt": 0.06283185307179587, "steps": 10000, "substeps": 100},
    "integrator": "leapfrog",
    "kernels": [kernel("lorentz")],
}


@pytest.mark.parametrize(
    "changes",
    few([{}, {"time": {"dt": 0.005, "steps": 20000, "substeps": 500}}, {"integrator": "euler"}], 2),
)
def test_a_force_that_turns_v_needs_rk4(warned, silent, changes):
    scene = GYRATION | changes
    assert speeds(warned(scene, "reads v", '"rk4"')[1][-1]) > 1.2
    assert speeds(silent(scene | {"integrator": "rk4"})[-1]) == pytest.approx(1, abs=1e-4)


@slow
def test_rk4_does_not_help_a_kernel_that_writes_attributes_too(warned, silent):
    scene = GYRATION | {"integrator": "rk4", "kernels": [kernel("lorentz_colour")]}
    assert speeds(warned(scene, "reads v", "kernel of its own")[1][-1]) > 1e6
    cured = silent(scene | {"kernels": [kernel("lorentz"), kernel("opaque")]})
    assert speeds(cured[-1]) == pytest.approx(1, abs=1e-4)


GHOST = {
    "time": {"dt": 0.01, "steps": 100, "substeps": 100},
    "particles": [one([0, 0, 0], mass=1e-6), one([5, 0, 0], mass=25, life=0.05)],
    "field": kernel("gravity", G=1),
}


def test_the_dead_pull_unless_the_kernel_skips_them(warned, silent):
    assert speeds(warned(GHOST, "the dead", "lodestone_alive")[1][-1]) > 1
    stepwise = silent(GHOST, "--substeps", 1)[-1]
    assert speeds(stepwise) == pytest.approx(0.05, abs=1e-4)
    example = {"kernel": str(CONFIGS / "kernels/mutual_gravity.glsl")}
    for field in (kernel("living_gravity", G=1), example | {"uniforms": {"G": 1, "softening": 0}}):
        assert silent(GHOST | {"field": field})[-1].tobytes() == stepwise.tobytes()


@pytest.mark.parametrize("driver", DRIVERS)
@pytest.mark.parametrize("count", few([700, 7], 1))
def test_alive_is_false_for_the_dead_and_beyond_the_rows(lodestone, driver, count):
    lodestone.write(
        "census.glsl",
        """void main() {
            living[TDIndex()] = 0;
            for (uint j = 0; j < TDNumElements() + 3u; j++)
                living[TDIndex()] += int(lodestone_alive(j));
            if (int(step) == TDIn_id() % 7) lodestone_kill();
        }""",
    )
    # A kernel's own function of that name wins, whatever its arguments.
    lodestone.write(
        "own.glsl",
        """int lodestone_alive(uint row) { return int(row) + 40; }
        void main() { own[TDIndex()] = lodestone_alive(2u); }""",
    )
    scene = {
        "time": {"frames": 2, "substeps": 4},
        "attributes": {"living": {"type": "int"}, "own": {"type": "int"}},
        "particles": [{"count": count}],
        "kernels": [kernel("census", step="$step"), kernel("own")],
        "output": {"attributes": ["id", "living", "own"]},
    }
    last = lodestone.bake(scene, env=DRIVERS[driver])[1]
    assert list(last["id"]) == [i for i in range(count) if i % 7 >= 4]
    assert set(last["living"]) == {count * 4 // 7}
    assert set(last["own"]) == {42}


@pytest.mark.parametrize("axis, integrator", few([(0, "leapfrog"), (1, "euler"), (2, "rk4")], 1))
def test_slow_and_far_does_not_move(warned, silent, axis, integrator):
    along = np.eye(3)[axis]
    velocity = 0.04 * (along + np.roll(along, 1))
    scene = {"time": {"frames": 49, "substeps": 8}, "integrator": integrator}
    far = scene | {"particles": [one(list(-5000 * along), list(velocity))]}
    assert warned(far, "move too little", "origin")[1][-1]["P"][0, axis] == -5000
    near = silent(scene | {"particles": [one([0, 0, 0], list(velocity))]})
    assert near[-1]["P"][0] == pytest.approx(2 * velocity, rel=1e-4)


@slow
def test_slow_and_far_under_a_kernel(warned):
    scene = {
        "time": {"frames": 25, "substeps": 8},
        "integrator": "none",
        "particles": [one([5000, 0, 0], [0.04, 0, 0])],
        "kernels": [kernel("glide", dt="$dt")],
    }
    assert warned(scene, "move too little")[1][-1]["P"][0, 0] == 5000


@slow
def test_a_slow_emitter_under_wind_far_away(warned):
    shape = {"type": "sphere", "center": [0, 0, 2e4]}
    scene = {
        "time": {"frames": 49, "substeps": 4},
        "particles": [{"rate": 2000, "life": 1, "shape": shape}],
        "forces": [{"type": "wind", "velocity": [0, 0, 0.1], "strength": 5}],
    }
    warned(scene, "move too little")


@pytest.mark.parametrize("kind", ["file", "points", "attractors"])
def test_map_coordinates_merge_in_floats(lodestone, warned, silent, kind):
    def scene(points):
        lodestone.write("scan.xyz", "".join(f"{x:.2f} {y:.2f} {z}\n" for x, y, z in points))
        source = {"points": points.tolist()} if kind == "points" else {"file": "scan.xyz"}
        if kind == "attractors":
            return {"time": {"frames": 1}, "particles": [ball(1)], "attractors": [source]}
        return {"time": {"frames": 1}, "particles": [source]}

    points = [665187, 5648349, 241] + np.outer(np.arange(100), [0.01, 0.01, 0])
    warning, frames = warned(scene(points), "32-bit floats", "subtract")
    offset = json.loads("[" + re.search(r"\((.*)\)", warning)[1] + "]")
    cured = silent(scene(points - offset))
    if kind != "attractors":
        assert [len(set(each[0]["P"][:, 1])) for each in (frames, cured)] == [3, 100]


def test_a_small_shape_far_away(warned, silent):
    scene = {"time": {"frames": 1}, "particles": [ball(100, center=[0, 5e6, 0])]}
    assert len(set(warned(scene, "coarse grid", "origin")[1][0]["P"][:, 1])) <= 5
    assert len(set(silent(scene | {"particles": [ball(100)]})[0]["P"][:, 1])) == 100


def orbit(radius, weight, **changes):
    """One turn of a circle."""
    speed = (weight / radius) ** 0.5
    return {
        "time": {"dt": 2 * np.pi * radius / speed / 1000, "steps": 1000, "substeps": 1000},
        "particles": [one([radius, 0, 0], [0, speed, 0])],
        "attractors": [{"position": [0, 0, 0], "weight": weight}],
        "field": {"softening": 0},
    } | changes


def miss(frames):
    start, end = (frame["P"].astype(float) for frame in (frames[0], frames[-1]))
    return np.linalg.norm(end - start) / np.linalg.norm(start)


@pytest.mark.parametrize(
    "scene, words",
    [
        (orbit(4.848e-6, 1), ["1e-9", "smaller unit"]),
        (orbit(2e-3, 1, field={}), ["default softening", "field.softening"]),
        (orbit(1e17, 1e10), ["32-bit floats", "larger unit"]),
        (orbit(1e15, 1e26, field=kernel("cubed")), ["32-bit floats", "larger unit"]),
    ],
    ids=["tiny", "softened", "underflow", "kernel"],
)
def test_an_orbit_that_the_field_cannot_hold(warned, silent, scene, words):
    assert miss(warned(scene, *words)[1]) > 1
    if "field.softening" in words:
        assert miss(silent(scene | {"field": {"softening": 0}})) < 0.02
    else:
        assert miss(silent(orbit(1, 1, field=scene["field"]))) < 1e-3


def test_a_kiloparsec_in_metres(lodestone, warned, silent):
    def scenes(unit):
        time = {"time": {"dt": 1e11, "steps": 10, "substeps": 10}}
        place, pull = [3.086e19 / unit, 0, 0], 1.3348e26 / unit**3
        pair = [one([0, 0, 0], mass=1e6), one(place)]
        return (
            time | {"particles": pair, "field": kernel("gravity", G=pull / 1e6)},
            time | {"particles": pair[1:], "attractors": [{"position": [0, 0, 0], "weight": pull}]},
        )

    by_kernel, built_in = scenes(1)
    assert speeds(warned(by_kernel, "32-bit floats", "larger unit")[1][-1])[1] == 0
    warned(built_in, "32-bit floats", "larger unit", code=5)
    failure = lodestone("run", "scene.json", "--json", code=5).json["error"]["message"]
    assert "larger unit" in failure and "weaken" not in failure
    for scene in scenes(1e18):
        assert speeds(silent(scene)[-1])[-1] * 1e18 == pytest.approx(0.14016, rel=1e-3)


def test_attractors_that_nothing_reads(warned, silent):
    scene = {
        "time": {"frames": 13},
        "particles": [one([1, 0, 0], mass=1e-6), one([-1, 0, 0], mass=1e-6)],
        "attractors": [{"position": [0, 0, 0], "weight": 1e-6}],
    }
    pull = kernel("gravity", G=1)
    words = ["nothing reads the attractors", 'to "kernels"']
    assert speeds(warned(scene | {"field": pull}, *words)[1][-1]).max() < 1e-6
    assert speeds(silent(scene | {"kernels": [pull]})[-1]).min() > 0.5
    warned(scene | {"field": False}, "nothing reads the attractors", 'remove "field"')
    warned(scene | {"integrator": "none"}, "nothing reads the attractors", "integrator")
    silent(scene | {"field": False, "attractors": [{"position": [0, 0, 0], "kill_radius": 1}]})


@pytest.mark.parametrize("name, attribute, value", [("alpha", "Alpha", 0.25), ("heavy", "mass", 3)])
def test_what_a_kernel_sets_and_frames_lack(warned, silent, name, attribute, value):
    scene = {"time": {"frames": 2}, "particles": [{"count": 1}], "kernels": [kernel(name)]}
    warning, frames = warned(scene, attribute, "output.attributes")
    attributes = json.loads(re.search(r'\["P".*\]', warning)[0])
    last = silent(scene | {"output": {"attributes": attributes}})[-1]
    assert last.dtype.names == (*frames[-1].dtype.names, attribute)
    assert last[attribute] == value


def test_a_run_started_from_a_frame_without_masses(warned, silent):
    first = {"time": {"frames": 1}, "particles": [one([1, 0, 0], mass=4)]}
    second = {
        "time": {"frames": 2},
        "particles": [{"file": "first/scene.0000.npy"}],
        "attractors": [{"position": [0, 0, 0]}],
    }
    silent(first, out="first")
    light = speeds(warned(second, "holds no mass", "output.attributes")[1][-1])
    silent(first | {"output": {"attributes": ["P", "v", "id", "mass"]}}, out="first")
    assert speeds(silent(second)[-1]) == pytest.approx(light / 4)


def test_a_burst_that_is_written_before_its_kernel(warned, silent):
    def scene(at="2f", **keys):
        source = {"count": 1, "at": at} | keys
        return {"time": {"frames": 5}, "particles": [source], "kernels": [kernel("paint")]}

    warning, frames = warned(scene(), "frame 2", "white", '"color"')
    assert frames[2]["Cd"].tolist() == [[1, 1, 1]]
    for cured in (
        scene(re.search(r'"at": "(.*)"', warning)[1]),
        scene(color=[1, 0, 0], radius=1e-3),
    ):
        born = silent(cured)[2]
        assert born["Cd"].tolist() == [[1, 0, 0]] and born["pscale"] == np.float32(0.001)
    silent(scene() | {"output": {"frames": "1-4x2"}})


def test_an_orbit_round_nothing(warned, silent):
    ring = {"count": 9, "shape": {"type": "ring"}, "circular_orbit": True}
    scene = {"time": {"frames": 1}, "particles": [ring]}
    for attractors in ([], [{"position": [0, 0, 0], "weight": -1}]):
        _, frames = warned(scene | {"attractors": attractors}, "circular_orbit", "zero velocity")
        assert speeds(frames[0]).max() == 0
    cured = silent(scene | {"attractors": [{"position": [0, 0, 0]}]})
    assert speeds(cured[0]) == pytest.approx(1, rel=1e-3)


def test_a_column_of_the_attractors_file_is_declared_and_not_replaced(lodestone, warned, silent):
    lodestone.write("guides.csv", "x,y,z,vel_x,vel_y,vel_z\n0,0,0,1,2,3\n")
    scene = {
        "time": {"frames": 2},
        "integrator": "none",
        "particles": [{"count": 1}],
        "attractors": [{"file": "guides.csv"}],
        "kernels": [kernel("follow")],
    }
    zeroed = {"attractors": [{"file": "guides.csv", "attributes": {"vel": [0, 0, 0]}}]}
    assert not warned(scene | zeroed, "replace the column", "top level")[1][-1]["P"].any()
    lodestone.write("scene.json", scene)
    assert "declare it at the top level" in lodestone("compile", "scene.json", code=2).stderr
    cured = silent(scene | {"attributes": {"vel": {"type": "vec3"}}})
    assert cured[-1]["P"].tolist() == [[1, 2, 3]]


def test_a_kernel_that_wraps_particles(warned, silent):
    scene = {
        "time": {"frames": 24},
        "integrator": "none",
        "particles": [{"count": 3000, "shape": {"type": "box", "size": 2}}],
    }
    _, frames = warned(scene | {"kernels": [kernel("wrap", dt="$dt")]}, "jump", "write v")
    assert speeds(frames[-1]).max() > 80 * np.median(speeds(frames[-1]))
    cured = silent(scene | {"kernels": [kernel("wrap_with_v", dt="$dt")]})
    assert speeds(cured[-1]).max() < 0.51
    assert np.array_equal(cured[-1]["P"], frames[-1]["P"])


JET = {"rate": 1500, "life": 2, "velocity": [0, 5, 0], "velocity_spread": 1.5}
FALL = {"type": "gravity"}
NOISE = {"type": "turbulence", "strength": 3, "octaves": 3, "evolution": 0.5}
FLOOR = {"type": "plane", "center": [0, -1, 0], "bounce": 0.6, "friction": 0.3}
OBSTACLES = [FLOOR, {"type": "sphere", "center": [0.8, 0, 0], "radius": 0.5, "bounce": 0.9}]
SUN = {"attractors": [{"position": [0, 0, 0]}]}
SOUND = {
    "fountain": {"particles": [JET], "forces": [FALL, NOISE], "colliders": OBSTACLES},
    "sticky": {
        "particles": [JET],
        "forces": [FALL, {"type": "vortex", "strength": 4, "pull": 2}],
        "colliders": [{"type": "box", "size": 2, "inside": True, "bounce": 0, "friction": 2}],
    },
    "smoke": {"particles": [JET], "forces": [NOISE, {"type": "drag", "strength": 30}]},
    "stopping": {
        "particles": [ball(200, center=[30, 0, 0], velocity_spread=3)],
        "forces": [{"type": "drag", "strength": 6}],
    },
    "settling": {
        "time": {"frames": 400},
        "particles": [ball(200)],
        "attractors": [{"position": [3, 1, 0]}],
        "field": {"falloff": 0, "strength": 3, "softening": 0.05},
        "forces": [{"type": "drag", "strength": 2}],
    },
    "kill_radius": SLINGSHOT | {"attractors": [{"position": [2, 0, 0], "kill_radius": 0.2}]},
    "planet": SLINGSHOT | {"colliders": [{"type": "sphere", "center": [2, 0, 0], "radius": 0.3}]},
    "eccentric": SUN
    | {"time": {"frames": 240, "substeps": 32}, "particles": [one([1, 0, 0], [0, 0.3, 0])]},
    "many_orbits_a_frame": SUN
    | {
        "time": {"dt": 0.02, "steps": 20000, "substeps": 10000},
        "particles": [one([1, 0, 0], [0, 0.9, 0])],
    },
    "chaos_in_a_frame": {
        "time": {"dt": 0.004, "steps": 10000, "substeps": 5000},
        "particles": [ball(64)],
        "attractors": [ball(8)],
        "field": {"strength": 0.25, "softening": 0.1},
    },
    "solar_system_in_metres": orbit(1.5e11, 1.3e20),
    "born_on_the_attractor": SUN
    | {"particles": [JET], "field": {"softening": 0.5}, "time": {"frames": 48, "substeps": 2}},
    "far_and_fast": {"particles": [ball(200, center=[5000, 0, 0], velocity=[20, 0, 3])]},
    "far_and_falling": {"particles": [ball(200, center=[0, 5000, 0])], "forces": [FALL]},
    "far_and_still": {"particles": [ball(200, center=[1e5, 0, 0])]},
    "resting": {"particles": [ball(200)], "forces": [FALL, NOISE], "colliders": [FLOOR]},
    "gust": {
        "particles": [ball(200, release={"min": 0, "max": 2})],
        "forces": [NOISE | {"strength": {"keys": [[0, 0], [1.01, 5]], "interpolation": "step"}}],
    },
    "direct": {
        "integrator": "direct",
        "particles": [ball(200)],
        "forces": [NOISE | {"octaves": 1}],
    },
    "damped_spring": {"particles": [ball(200)], "kernels": [kernel("spring", k=30, damping=2)]},
    "damped_lorentz": {"particles": [JET], "kernels": [kernel("damped_lorentz")]},
    "air": {"particles": [JET], "forces": [FALL], "kernels": [kernel("air")], "colliders": [FLOOR]},
    "brownian": {"particles": [ball(200)], "kernels": [kernel("brownian")]},
    "friction": {"particles": [JET], "forces": [NOISE], "kernels": [kernel("friction")]},
    "opaque": {"particles": [JET], "kernels": [kernel("opaque")]},
    "sway": {
        "integrator": "none",
        "particles": [ball(9)],
        "kernels": [kernel("sway", time="$time")],
    },
}


# One for each way to be wrongly accused.
HARDEST = ["fountain", "settling", "chaos_in_a_frame", "far_and_fast", "damped_lorentz", "brownian"]


@pytest.mark.parametrize("name", SOUND if FULL else HARDEST)
def test_a_sound_scene_is_silent(silent, name):
    scene = {"time": {"frames": 73}} | SOUND[name]
    time = scene["time"]
    last = time["frames"] - 1 if "frames" in time else time["steps"] // time["substeps"]
    output = {} if name == "sway" else {"frames": last}  # jumps count only where they are written
    assert len(silent(scene | {"output": output})[-1]) > 0
