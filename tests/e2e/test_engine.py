"""What the schedule knows before a run, what a checkpoint keeps, and what the living cost."""

import shutil

import numpy as np
import pytest
from baking import frame_files
from drivers import DRIVERS
from harness import CONFIGS, FULL, tuning
from kernels import main

# From step `when` until step `until`, it reads the row that ROW names.
SWIRL = """
uniform float s, when, until;
void main() {
    uint id = TDIndex();
    vec3 p = TDIn_P(), f = -p * 0.37 * length(p) + cross(p, TDIn_v()) * 0.11;
    if (s >= when && s < until) f += 0.01 * (TDIn_P(0, ROW) - p);
    force[id] = f;
}
"""
KNOWN_ROW, UNKNOWN_ROW = "id + 1u", "id / 2u"


def swirl(lodestone, row, when, until=1e9, *, count=2000, frames=40, math="exact"):
    lodestone.write("swirl.glsl", SWIRL.replace("ROW", row))
    source = {"count": count, "shape": {"type": "sphere"}, "velocity_spread": 1}
    uniforms = {"s": "$step", "when": when, "until": until}
    scene = {
        "math": math,
        "time": {"frames": frames, "substeps": 2},
        "particles": [source | {"mass": {"min": 0.7, "max": 1.9}}],
        "attractors": [{"position": [2, 0, 0]}],
        "forces": [{"type": "gravity"}, {"type": "drag", "strength": 0.3}, {"type": "vortex"}],
        "kernels": [{"kernel": "swirl.glsl", "uniforms": uniforms}],
        "output": {"formats": ["npy"]},
    }
    lodestone.write("s.json", scene)
    return scene


def run(lodestone, *arguments, **options):
    return lodestone("run", "s.json", "--json", *arguments, **options).json


@pytest.mark.parametrize("row", [KNOWN_ROW, UNKNOWN_ROW])
def test_a_resumed_run_in_fast_math_goes_on_with_the_same_shader(lodestone, row):
    swirl(lodestone, row, when=2, until=3, math="fast")
    run(lodestone, "-o", "whole")
    run(lodestone, "-o", "parts", "--frames", "0-20", "--checkpoint-every", 10)
    resumed = run(lodestone, "-o", "parts", "--resume")
    assert resumed["bakes"][0]["resumed_from"] == 20
    assert resumed["fused"] is False
    assert frame_files(lodestone.folder / "parts") == frame_files(lodestone.folder / "whole")


def test_a_late_read_of_another_row_takes_no_step_twice(lodestone):
    swirl(lodestone, KNOWN_ROW, when=390, frames=200)
    assert run(lodestone, "--frames", 199)["particle_steps"] == 2000 * 199 * 2


def test_a_row_that_only_the_run_can_tell_gives_the_same_bits(lodestone):
    found = lodestone.bake(swirl(lodestone, "id / 2u", when=30, frames=20))
    assert lodestone("compile", "s.json", "--json").json["schedule"]["coupled"] is False
    known = lodestone.bake(swirl(lodestone, "(id * 4u + 1u) / 8u", when=30, frames=20))
    assert lodestone("compile", "s.json", "--json").json["schedule"]["coupled"] is True
    assert [frame.tobytes() for frame in found.values()] == [f.tobytes() for f in known.values()]


def test_a_dry_run_knows_the_memory_of_a_coupled_scene(plain_lodestone):
    swirl(plain_lodestone, KNOWN_ROW, when=0, count=1_000_000, frames=2)
    estimate = run(plain_lodestone, "--dry-run")["bakes"][0]["estimate"]["device_bytes"]
    assert run(plain_lodestone, "--frames", 1)["device_bytes"] == pytest.approx(estimate, rel=0.01)


@pytest.mark.parametrize("name", ["mutual_gravity", "verlet"])
def test_a_coupled_scene_is_refused_shards_at_once(lodestone, name):
    scene = CONFIGS / f"{name}.json"
    for command in (["run", "--shard", "0/2", "--dry-run"], ["farm", "--slurm", "--shards", 2]):
        refusal = lodestone(command[0], scene, "-o", "out", *command[1:], code=2)
        assert "reads other particles" in refusal.stderr
    assert not (lodestone.folder / "out").exists()
    assert f"pass 1    {CONFIGS}/kernels/{name}.glsl" in lodestone("compile", scene).stdout


def test_a_read_that_is_switched_off_leaves_shards_working(lodestone):
    lodestone.write("k.glsl", main("if (linked) force[id] = TDIn_P(0, id + 1u);"))
    kernel = {"kernel": "k.glsl", "uniforms": {"linked": False}}
    lodestone.write(
        "s.json", {"time": {"frames": 2}, "particles": [{"count": 9}], "kernels": [kernel]}
    )
    assert run(lodestone, "--shard", "1/2")["fused"] is True
    switched = ["--set", "kernels.0.uniforms.linked=true", "--shard", "1/2", "-o", "on"]
    refusal = lodestone("run", "s.json", *switched, "--dry-run", code=2)
    assert "reads other particles" in refusal.stderr


def test_a_read_that_has_not_begun_leaves_shards_working_with_a_warning(lodestone):
    swirl(lodestone, KNOWN_ROW, when=390, frames=3)
    assert "under some condition" in lodestone("run", "s.json", "--shard", "0/2").stderr


def test_a_row_that_the_dialect_takes_for_the_particles_own_is_still_checked(lodestone):
    # The jump passes over the initialiser, so `row` is zero.
    jump = (
        "switch (id / 9u + 1u) { case 0u: uint row = TDIndex(); case 1u: P[id] = TDIn_P(0, row); }"
    )
    lodestone.write("k.glsl", main(jump))
    scene = {
        "integrator": "none",
        "time": {"frames": 2},
        "particles": [{"points": [[1, 0, 0], [2, 0, 0], [3, 0, 0]]}],
        "kernels": [{"kernel": "k.glsl"}],
    }
    assert lodestone.bake(scene)[1]["P"][:, 0].tolist() == [1, 1, 1]


def test_memory_follows_the_living_and_not_the_length_of_the_scene(lodestone):
    body = "v[id] += 0.001 * (TDIn_P(0, id + 1u) - P[id]); if (age[id] > 0.5) lodestone_kill();"
    lodestone.write("k.glsl", main(body))
    scene = {
        "time": {"frames": 50_000, "substeps": 4},
        "particles": [{"rate": 10_000, "shape": {"type": "sphere"}}],
        "kernels": [{"kernel": "k.glsl"}],
        "output": {"formats": ["npy"]},
    }
    lodestone.write("s.json", scene)
    assert run(lodestone, "-o", "long", "--frames", 30)["device_bytes"] < 2e6
    run(lodestone, "-o", "short", "--frames", 30, "--set", "time.frames=31")
    assert frame_files(lodestone.folder / "long") == frame_files(lodestone.folder / "short")


def test_loops_over_attractors_with_lanes_off_agree_on_every_driver(plain_lodestone):
    scene = {
        "time": {"frames": 3},
        "particles": [
            {"count": 3},
            {"count": 100, "shape": {"type": "disc"}, "circular_orbit": True},
        ],
        "attractors": [{"count": 37, "shape": {"type": "sphere"}}],
        "field": {"falloff": 1.5},
    }
    assert len({plain_lodestone.bake(scene, env=env)[2].tobytes() for env in DRIVERS.values()}) == 1


@pytest.mark.parametrize("math", ["exact", "fast"])
def test_an_index_outside_a_uniform_array_reads_the_nearest_element(lodestone, math):
    body = "int i = int(P[id].y); P[id] = vec3(u[i], part[i], u[uint(i)]);"
    lodestone.write("k.glsl", "uniform float u[], part[6];\n" + main(body))
    indices = [-1, 0, 3, 4, 100_000]
    scene = {
        "math": math,
        "integrator": "none",
        "time": {"frames": 2},
        "particles": [{"points": [[0, i, 0] for i in indices]}],
        "kernels": [{"kernel": "k.glsl", "uniforms": {"u": [1, 2, 3, 4], "part": [5, 6, 7, 8]}}],
    }
    expected = [[1, 5, 4], [1, 5, 1], [4, 8, 4], [4, 0, 4], [4, 0, 4]]
    assert lodestone.bake(scene)[1]["P"].tolist() == expected


def test_kill_radii_and_orbits_among_more_attractors_than_lavapipe_loops_over(plain_lodestone):
    count = 4_000_000 if FULL else 600_000
    # Only the last attractor is within reach of the first particle.
    crowd = {"count": count - 1, "shape": {"type": "sphere"}, "kill_radius": 0.01}
    scene = {
        "time": {"frames": 2},
        "particles": [{"points": [[50, 0, 0], [0, 0, 50]], "circular_orbit": True}],
        "attractors": [crowd, {"position": [50, 0.5, 0], "weight": 0, "kill_radius": 1}],
        "field": {"strength": 50 / count},
    }
    frames = plain_lodestone.bake(scene)
    np.testing.assert_allclose(np.linalg.norm(frames[0]["v"], axis=1), 1, rtol=0.02)
    assert frames[1]["id"].tolist() == [1]
    whole = plain_lodestone.bake(scene, env=DRIVERS["lavapipe26"] | tuning(loop_iterations=0))
    assert whole[1].tobytes() == frames[1].tobytes()


def test_pairs_count_the_rows_that_a_kernel_sweeps_and_compiling_is_timed_apart(lodestone):
    shutil.copytree(CONFIGS / "kernels", lodestone.folder / "kernels")
    shutil.copy(CONFIGS / "figure_eight.json", lodestone.folder / "s.json")
    cold = {"XDG_CACHE_HOME": str(lodestone.folder / "cache"), "MESA_SHADER_CACHE_DISABLE": "true"}
    report = run(lodestone, "--frames", 1, env=cold)
    assert report["pairs"] == 3 * report["particle_steps"] > 0
    assert report["seconds"]["simulate"] < report["seconds"]["compile"] / 10


@pytest.mark.parametrize("driver", DRIVERS if FULL else ["lavapipe"])
def test_one_group_gives_the_bits_of_separate_passes(plain_lodestone, driver):
    pull = "for (uint j = 0u; j < TDNumElements(); j++) force[id] += (P[j] - P[id]) * age[j];"
    plain_lodestone.write("pull.glsl", main(pull))
    plain_lodestone.write("trade.glsl", main("v[id] = 0.5 * (v[id] + v[id ^ 1u]);"))
    source = {"shape": {"type": "sphere"}, "life": {"min": 0.05, "max": 0.3}}
    scene = {
        "time": {"frames": 6, "substeps": 5},
        "particles": [source | {"count": 30}, source | {"rate": 150}],
        "kernels": [{"kernel": "pull.glsl"}, {"kernel": "trade.glsl"}],
    }
    apart, together = (
        plain_lodestone.bake(scene, env=DRIVERS[driver] | tuning(one_group_rows=rows))
        for rows in (0, 256)
    )
    assert np.abs(apart[5]["v"]).max() > 0
    assert [frame.tobytes() for frame in apart.values()] == [f.tobytes() for f in together.values()]


def test_sixty_four_attributes_survive_deaths_and_a_checkpoint(lodestone):
    names = [f"a{i:02}" for i in range(64)]
    lodestone.write("k.glsl", main("a63[id] += a00[id];"))
    scene = {
        "time": {"frames": 5},
        "attributes": {name: {"default": {"min": 1, "max": 2}} for name in names},
        "particles": [
            {"count": 99, "life": {"min": 0.01, "max": 0.3}, "color_over_life": [[0, 1]]}
        ],
        "kernels": [{"kernel": "k.glsl"}],
        "output": {"attributes": ["P", "id", "Cd", "age", *names], "formats": ["npy", "ply"]},
    }
    lodestone.write("s.json", scene)
    run(lodestone, "-o", "out", "--frames", "0-2", "--checkpoint-every", 2)
    assert run(lodestone, "-o", "out", "--resume")["bakes"][0]["resumed_from"] == 2
    first, last = (np.load(lodestone.folder / f"out/s.000{n}.npy") for n in (0, 4))
    born = first[last["id"]]
    assert 0 < len(last) < len(first)
    assert len({first[name].tobytes() for name in names}) == 64
    np.testing.assert_array_equal(last["a40"], born["a40"])
    np.testing.assert_allclose(last["a63"], born["a63"] + 4 * born["a00"], rtol=1e-6)


@pytest.mark.parametrize("driver", DRIVERS)
def test_a_sweep_by_address_gives_the_bits_of_one_through_a_binding(lodestone, driver):
    """Also among births and deaths, and for a row out of range."""
    pull = "for (uint j = 0u; j < TDNumElements(); j++) force[id] += (P[j] - P[id]) * age[j];"
    lodestone.write("pull.glsl", main(pull + "force[id] += TDIn_P(0, ~id);"))
    source = {"shape": {"type": "sphere"}, "life": {"min": 0.05, "max": 0.3}}
    scene = {
        "math": "fast",
        "time": {"frames": 5},
        "particles": [source | {"count": 700}, source | {"rate": 6000}],
        "kernels": [{"kernel": "pull.glsl"}],
    }
    bakes, shaders = [], []
    for addresses in (0, 1):
        cache = lodestone.folder / f"cache{addresses}"
        env = DRIVERS[driver] | tuning(addresses=addresses) | {"LODESTONE_CACHE_DIR": str(cache)}
        bakes.append([frame.tobytes() for frame in lodestone.bake(scene, env=env).values()])
        shaders.append(b"".join(path.read_bytes() for path in cache.rglob("*") if path.is_file()))
    assert [b"SPV_KHR_physical_storage_buffer" in code for code in shaders] == [False, True]
    assert len(set(bakes[0])) == 5 and bakes[0] == bakes[1]
