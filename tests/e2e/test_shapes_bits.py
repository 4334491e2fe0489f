"""Mesh shapes, goals and curves give bits that depend on nothing about how the run is made."""

import numpy as np
import pytest
from baking import frame_files
from drivers import DRIVERS
from gravity_scenes import bits
from harness import ROOT, tuning
from kernels import main
from marks import usual_then_slow
from meshes import ball
from shape_scenes import keyed, named, sequence, still

WAYS = {
    "swiftshader": DRIVERS["swiftshader"],
    "lavapipe26": DRIVERS["lavapipe26"],
    "all": tuning(slice_rows=96, groups=2, group_size=16, staged=2),
    "uncapped": tuning(loop_iterations=0),
}
EXTRAS = [
    {},
    {"integrator": "rk4", "precision": "extended"},
    {"integrator": "adaptive", "tolerance": 0.01},
    {"integrator": "euler"},
]


def busy(lodestone, seed):
    """A mesh that deforms, and twice changes its topology, in every use; and a still one."""
    dice = np.random.default_rng(seed)

    def mesh(count):
        directions, triangles = ball(count)
        vertices = directions * dice.uniform(0.5, 1, (count, 1))
        columns = named("dust red green blue s t vx vy vz", dice.uniform(0, 1, (count, 9)))
        return vertices, triangles, columns | named("nx ny nz", directions)

    def placing():
        keys = {"center": 3, "rotate": 400, "size": 2}
        return {key: keyed(*dice.uniform(0.5, most, (2, 3))) for key, most in keys.items()}

    counts = [12, 12, 12, 20, 20, 20, 7, 7, 7]
    moving = sequence(lodestone, [mesh(count) for count in counts]) | placing()
    for frame, count in enumerate(counts):
        points = "".join(f"{x},{y},{z}\n" for x, y, z in dice.uniform(-1, 2, (count, 3)))
        lodestone.write(f"curve.{frame}.csv", "x,y,z\n" + points)
    fixed = still(lodestone, *ball(9), "fixed") | placing()
    motion = {"inherit_velocity": {"min": 0, "max": 1}, "life": {"min": 0.05, "max": 0.5}}
    surface = motion | {"normal_speed": {"min": 0, "max": 1}, "inherit": ["Cd", "N", "uv"]}
    return EXTRAS[seed % 4] | {
        "seed": seed,
        "time": {"frames": 9, "substeps": 2},
        "particles": [
            surface | {"rate": 700, "shape": moving | {"density": "dust"}},
            surface | {"count": 50, "shape": moving},
            motion | {"rate": 500, "shape": moving | {"fill": True}},
            motion | {"count": 50, "at": "4f", "shape": fixed | {"fill": True}},
            motion | {"rate": 200, "shape": {"type": "box"} | placing()},
        ],
        "forces": [
            {"type": "goal", "shape": moving | {"fill": seed % 2 == 0}, "damping": 2},
            {"type": "goal", "shape": {"type": "sphere", "rotate": [10, 20, 30]}, "damping": 0},
            {"type": "curve", "file": "curve.#.csv", "orbit": 3, "radius": 2} | placing(),
        ],
    }


USUAL = [(0, "all"), (0, "swiftshader"), (0, "lavapipe26")]
OTHERS = [(seed, way) for seed in range(4) for way in WAYS if (seed, way) not in USUAL]


@pytest.mark.parametrize(("seed", "way"), usual_then_slow(USUAL, OTHERS))
def test_every_driver_and_tuning_gives_the_same_bits(lodestone, seed, way):
    usual = lodestone.bake(busy(lodestone, seed), env=DRIVERS["lavapipe"])
    assert len(usual[8]) > 300
    assert bits(lodestone.bake(busy(lodestone, seed), env=WAYS[way])) == bits(usual)


@pytest.mark.parametrize("seed", usual_then_slow([0], [1, 2, 3]))
def test_nor_do_shards_a_resume_or_a_later_end_matter(lodestone, seed):
    lodestone.write("s.json", busy(lodestone, seed))
    lodestone("run", "s.json", "-o", "whole")
    whole = frame_files(lodestone.folder / "whole")
    lodestone("run", "s.json", "-o", "parts", "--set", "time.end=4", "--checkpoint-every", 2)
    resumed = lodestone("run", "s.json", "-o", "parts", "--resume", "--json").json
    assert resumed["bakes"][0]["resumed_from"] == 4
    assert frame_files(lodestone.folder / "parts") == whole
    for shard in range(3):
        lodestone("run", "s.json", "-o", "shards", "--shard", f"{shard}/3")
    lodestone("merge", "shards", "-o", "merged")
    assert frame_files(lodestone.folder / "merged") == whole


def test_frames_only_choose_what_is_written(lodestone):
    """An Alembic file's times are seconds, so the same step meets the same mesh at any rate."""
    shot = str(ROOT / "tests/fixtures/blender/shot.abc")
    figure = {"type": "mesh", "file": shot, "path": "/rig/figure"}
    motion = {"rate": 2000, "inherit_velocity": 1}
    scene = {
        "particles": [
            motion | {"shape": figure, "normal_speed": 1},
            motion | {"shape": figure | {"path": "/growing", "fill": True}},
        ],
        "forces": [
            {"type": "goal", "shape": figure},
            {"type": "curve", "file": shot, "path": "hair", "radius": 9},
        ],
    }
    often = lodestone.bake(scene | {"time": {"frames": 9, "fps": 32, "substeps": 2}})
    rarely = lodestone.bake(scene | {"time": {"frames": 2, "fps": 4, "substeps": 16}})
    assert len(often[8]) == 1000
    assert rarely[1].tobytes() == often[8].tobytes()


def test_they_go_with_everything_else(plain_lodestone):
    """A slot that a stage forgets, or a clash of names, shows when the passes are cut otherwise."""
    lodestone = plain_lodestone
    lodestone.write("lift.glsl", main("force[id] += TDIn_N() * TDIn_uv().x * lodestone_random(0);"))
    scene = busy(lodestone, 0) | {"time": {"frames": 3, "preroll": 1}, "diagnostics": True}
    scene["forces"] += [
        {"type": name} for name in ("turbulence", "flock", "nbody", "vortex", "drag")
    ]
    scene["particles"][1] |= {"circular_orbit": True, "release": 0.05}
    scene |= {
        "attractors": [{"count": 5, "shape": {"type": "mesh", "file": "fixed.ply", "fill": True}}],
        "kernels": [{"kernel": "lift.glsl"}],
        "colliders": [
            {"type": "mesh", "file": "shape.####.ply"},
            {"type": "sphere", "radius": 0.1},
        ],
        "contacts": {"iterations": 1},
    }
    usual = lodestone.bake(scene)
    assert len(usual[2]) > 200
    assert bits(lodestone.bake(scene, env=tuning(staged=2))) == bits(usual)


def test_all_that_they_read_is_in_the_fingerprint(lodestone):
    def fingerprint(shape=(), source=(), goal=(), curve=(), dust=1, red=1, reach=1):
        vertices, triangles = ball(9)
        columns = named("dust red green blue", [[dust, red, 1, 1]] + [[1] * 4] * 8)
        mesh = still(lodestone, vertices, triangles, **columns) | {"density": "dust"}
        target = still(lodestone, vertices * reach, triangles, "target")
        scene = {
            "time": {"frames": 2},
            "particles": [
                {"count": 1, "shape": mesh | dict(shape), "inherit": ["Cd"]} | dict(source)
            ],
            "forces": [
                {"type": "goal", "shape": target | dict(goal)},
                {"type": "curve", "points": [[0, 0, 0], [1, 0, 0]]} | dict(curve),
            ],
        }
        found = lodestone("info", lodestone.write("s.json", scene), "--json").json
        return tuple(found["fingerprint"].items())

    changes = [
        *({name: 2} for name in ("dust", "red", "reach")),
        *({part: {"rotate": [1, 0, 0]}} for part in ("shape", "goal", "curve")),
        {"shape": {"density": "Cd.r"}},
        {"source": {"inherit": []}},
        {"source": {"normal_speed": 1}},
        {"goal": {"fill": True}},
        {"curve": {"points": [[0, 0, 0], [2, 0, 0]]}},
    ]
    assert len({fingerprint(**change) for change in [{}, *changes]}) == 1 + len(changes)
    defaults = {"shape": {"rotate": [0, 0, 0], "fill": False}, "source": {"normal_speed": 0}}
    assert fingerprint(**defaults) == fingerprint()
