"""A pull depends on the bodies and on the point, and on nothing about how the run is made."""

import numpy as np
import pytest
from baking import frame_files
from bodies import hollow, shell
from drivers import DRIVERS
from gravity_scenes import METHODS, bits, draw, field_pulls, nbody
from harness import tuning
from marks import slow, usual_then_slow

TUNINGS = {
    "all": tuning(
        pull_splits=4, pull_tile=2, pull_votes=1, slice_rows=224, groups=3, loop_iterations=1200
    ),
    "splits": tuning(pull_splits=16, pull_unroll=3),
    "tile": tuning(pull_tile=8),
    "votes": tuning(pull_votes=1, pull_tile=1),
    "slices": tuning(slice_rows=96, groups=2),
    "staged": tuning(staged=2),
    "group sort": tuning(group_sort=1),
    "resumed": tuning(loop_iterations=600),
    "uncapped": tuning(loop_iterations=0),
}
WAYS = DRIVERS | TUNINGS


def cluster(method, count=900):
    """With births, deaths, passive particles and orbits."""
    bodies = {"count": count, "total_mass": 1, "virial": True, "shape": {"type": "plummer"}}
    dust = {"rate": count, "passive": True, "shape": {"type": "ring"}, "circular_orbit": True}
    sources = [bodies | {"life": {"min": 0.02, "max": 0.4}}, dust]
    return {"time": {"frames": 4, "substeps": 2}, "particles": sources} | nbody(method)


def swarm():
    return {
        "time": {"frames": 4},
        "particles": [{"count": 300, "shape": {"type": "sphere"}, "life": {"min": 0.05, "max": 1}}],
        "attractors": [
            {"count": 3000, "shape": {"type": "ring", "thickness": 0.4}}
            | {"weight": {"min": -0.5, "max": 1}}
        ],
        "field": {"method": "tree", "softening": 0.1, "normalize": True},
    }


USUAL = [("direct", "all"), ("tree", "all"), ("tree", "swiftshader")]
OTHERS = [(m, way) for m in METHODS for way in WAYS if (m, way) not in USUAL and way != "lavapipe"]


@pytest.mark.parametrize(("method", "way"), usual_then_slow(USUAL, OTHERS))
def test_every_driver_and_tuning_gives_the_same_bits(lodestone, method, way):
    usual = lodestone.bake(cluster(method), env=DRIVERS["lavapipe"])
    assert bits(lodestone.bake(cluster(method), env=WAYS[way])) == bits(usual)


@slow
@pytest.mark.parametrize("way", [way for way in WAYS if way not in ("lavapipe", "splits")])
def test_so_does_the_fields_tree(lodestone, way):
    usual = lodestone.bake(swarm(), env=DRIVERS["lavapipe"])
    assert bits(lodestone.bake(swarm(), env=WAYS[way])) == bits(usual)


@slow
@pytest.mark.parametrize("way", ["swiftshader", "lavapipe26", "all"])
def test_so_do_points_that_must_walk_again(lodestone, way):
    problem = (draw(hollow, 100)[0], *draw(shell, 10_000))
    usual = field_pulls(lodestone, *problem, env=DRIVERS["lavapipe"])
    assert field_pulls(lodestone, *problem, env=WAYS[way]).tobytes() == usual.tobytes()


@pytest.mark.parametrize("count", usual_then_slow([5], [200]))
def test_one_group_gives_the_bits_of_many(lodestone, count):
    together = lodestone.bake(cluster("direct", count), env=tuning(one_group_rows=256))
    apart = lodestone.bake(cluster("direct", count), env=tuning(one_group_rows=0))
    assert bits(together) == bits(apart)


@pytest.mark.parametrize("name", usual_then_slow(["direct"], ["tree", "field"]))
def test_a_resumed_bake_equals_an_unbroken_one(lodestone, name):
    lodestone.write("s.json", swarm() if name == "field" else cluster(name))
    lodestone("run", "s.json", "-o", "whole")
    lodestone("run", "s.json", "-o", "parts", "--frames", "0-2", "--checkpoint-every", 2)
    resumed = lodestone("run", "s.json", "-o", "parts", "--resume", "--json").json
    assert resumed["bakes"][0]["resumed_from"] == 2
    assert frame_files(lodestone.folder / "parts") == frame_files(lodestone.folder / "whole")


@slow
def test_the_shards_of_a_fields_tree_merge_into_the_whole(lodestone):
    lodestone.write("s.json", swarm())
    lodestone("run", "s.json", "-o", "whole")
    for shard in range(3):
        lodestone("run", "s.json", "-o", "parts", "--shard", f"{shard}/3")
    lodestone("merge", "parts", "-o", "joined")
    assert frame_files(lodestone.folder / "joined") == frame_files(lodestone.folder / "whole")


@pytest.mark.parametrize("method", usual_then_slow(["direct"], ["tree"]))
def test_substeps_choose_only_which_steps_are_written(lodestone, method):
    def last(substeps):
        time = {"dt": 1 / 64, "steps": 6, "substeps": substeps}
        return lodestone.bake(cluster(method) | {"time": time})[6 // substeps]

    rarely = last(6)
    assert (rarely["id"] < 900).sum() < 800
    assert rarely.tobytes() == last(2).tobytes()


@pytest.mark.parametrize("method", usual_then_slow(["tree"], ["direct"]))
def test_passive_particles_change_no_bit_of_the_others(lodestone, method):
    def bodies(rate, radius):
        scene = cluster(method)
        scene["particles"][1] |= {"rate": rate, "shape": {"type": "ring", "radius": radius}}
        last = lodestone.bake(scene)[3]
        return last[last["id"] < 900].tobytes()

    assert bodies(900, 1) == bodies(3000, 1e6)


@slow
@pytest.mark.parametrize("method", METHODS)
def test_nor_does_their_being_there_at_all(lodestone, method):
    scene = cluster(method)
    del scene["particles"][0]["life"]
    among = lodestone.bake(scene)[3]
    alone = lodestone.bake(scene | {"particles": scene["particles"][:1]})[3]
    assert np.array_equal(among[:900], alone)
