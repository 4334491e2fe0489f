"""Counts at and beyond what a device takes at once, and how the work is cut up."""

import numpy as np
import pytest
import reference
from drivers import DRIVERS
from harness import tuning

CLOUD = {"shape": {"type": "box", "size": 2}, "velocity_spread": 0.3}


def scene(particles, attractors, substeps=2, **more):
    return {
        "time": {"frames": 2, "substeps": substeps},
        "particles": [CLOUD | {"count": particles}],
        "attractors": [{"points": np.asarray(attractors).tolist()}] if len(attractors) else [],
        "field": {"softening": 0.2},
    } | more


def expect(frame, attractors, steps, integrator="leapfrog", strength=1):
    def acceleration(p, _time):
        return reference.field_force(
            p, attractors, np.ones(len(attractors)), softening=0.2, strength=strength
        )

    return reference.simulate(acceleration, frame, steps, 1 / 24 / steps, integrator)


def test_no_particles_make_empty_frames(lodestone):
    frames = lodestone.bake(scene(0, [[1, 0, 0]]))
    assert [len(frame) for frame in frames.values()] == [0, 0]


def test_without_attractors_an_odd_count_flies_straight(lodestone):
    frames = lodestone.bake(scene(1013, []))
    assert frames[1]["id"].tolist() == list(range(1013))
    reference.assert_matches(frames[1], (frames[0]["P"] + frames[0]["v"] / 24, frames[0]["v"]))


@pytest.mark.parametrize(("falloff", "mode"), [(2, "exact"), (2, "fast"), (9.5, "exact")])
def test_a_particle_on_an_attractor_stays(lodestone, falloff, mode):
    place = [0.3, -1.7, 2.9]
    frames = lodestone.bake(
        scene(0, [place], math=mode)
        | {"particles": [{"points": [place]}], "field": {"softening": 0, "falloff": falloff}}
    )
    assert frames[1].tobytes() == frames[0].tobytes()


def test_ten_million_particles(plain_lodestone):
    attractors = [[1, 0, 0], [0, 1, 0]]
    frames = plain_lodestone.bake(scene(10_000_000, attractors))
    assert np.array_equal(frames[1]["id"], np.arange(10_000_000))
    assert not (frames[1]["v"] == frames[0]["v"]).all(axis=1).any()
    sample = np.r_[0:10_000_000:997, 9_999_999]
    reference.assert_matches(frames[1][sample], expect(frames[0][sample], attractors, 2))
    for path in plain_lodestone.folder.glob("bake*/*.npy"):
        path.unlink()


@pytest.mark.parametrize(("count", "integrator"), [(70_000, "leapfrog"), (140_000, "rk4")])
def test_more_attractors_than_lavapipe_will_loop_over(lodestone, count, integrator):
    # All on one side, so that the pull would be short by any that were dropped.
    attractors = np.random.default_rng(1).normal(5, 1, size=(count, 3)).astype("f4")
    np.save(lodestone.folder / "attractors.npy", attractors)
    crowded = scene(20, [], substeps=9, integrator=integrator) | {
        "attractors": [{"file": "attractors.npy"}],
        "field": {"softening": 0.2, "strength": 2000 / count},
    }
    frames = lodestone.bake(crowded)
    reference.assert_matches(frames[1], expect(frames[0], attractors, 9, integrator, 2000 / count))
    in_one_piece = lodestone.bake(crowded, env=DRIVERS["lavapipe26"] | tuning(loop_iterations=0))
    assert in_one_piece[1].tobytes() == frames[1].tobytes()


def test_a_hundred_thousand_substeps(lodestone):
    # One circle of radius 1 and speed 1; a lost step would leave the particle short of its start.
    frames = lodestone.bake(
        {
            "time": {"frames": 2, "substeps": 100_000, "dt": 2 * np.pi / 100_000},
            "particles": [{"points": [[1, 0, 0]], "velocities": [[0, 1, 0]]}],
            "attractors": [{"position": [0, 0, 0]}],
            "field": {"softening": 0},
        }
    )
    reference.assert_matches(frames[1], ([[1, 0, 0]], [[0, 1, 0]]), tolerance=1e-3)


def test_a_state_that_overflows_is_named(lodestone):
    runaway = {"points": [[0, 0, 0], [0, 0, 0]], "velocities": [[1, 0, 0], [3e38, 0, 0]]}
    lodestone.write("s.json", {"time": {"frames": 9, "fps": 2}, "particles": [runaway]})
    result = lodestone("run", "s.json", "-o", "out", code=5)
    assert "frame 3: particle 1 has NaN or infinity in P" in result.stderr
    assert len(list(lodestone.folder.glob("out/*.ply"))) == 3


def test_more_particles_than_memory_are_refused_at_once(lodestone):
    wide = {f"a{i}": {"type": "vec4"} for i in range(32)}
    output = {"attributes": ["P", *wide]}
    lodestone.write("s.json", scene(2_000_000_000, [], attributes=wide, output=output))
    cache = lodestone.folder / "cache"
    done = lodestone("run", "s.json", code=3, env={"LODESTONE_CACHE_DIR": str(cache)})
    assert "split them into shards" in done.stderr
    assert not list(cache.glob("*.exact"))


NEIGHBOURLY = """
void main() {
    uint id = TDIndex();
    force[id] = (TDIn_P(0, (id * 7u + 3u) % TDNumElements()) - TDIn_P()) * lodestone_random(0u);
}
"""
OWN_ROW = "void main() { force[TDIndex()] = sin(TDIn_P().yzx) * float(TDNumElements() % 3u); }"

CIRCLING = {"orbit": {"radius": 1, "period": 0.5}}
BUSY = {
    "integrator": "rk4",
    "time": {"frames": 5, "substeps": 7},
    "particles": [
        CLOUD | {"count": 700, "life": {"min": 0.02, "max": 0.3}, "mass": {"min": 1, "max": 2}},
        {"rate": 5000, "life": 0.1, "shape": {"type": "point", "center": CIRCLING}},
        {"points": [[i / 50, 0, 0] for i in range(150)], "at": 0.05},
    ],
    "attractors": [
        {"count": 21, "shape": {"type": "sphere"}, "weight": {"min": -1, "max": 2}},
        {"position": [0, 1, 0], "kill_radius": 0.3},
    ],
    "field": {"normalize": True, "strength": {"keys": [[0, 5], [1, 50]]}},
    "forces": [{"type": "gravity"}, {"type": "drag"}],
    "colliders": [{"type": "plane", "center": [0, -0.5, 0]}],
    "kernels": [{"kernel": "k.glsl"}],
    "output": {"attributes": ["P", "v", "id", "age"]},
}

CUTS = [
    {"steps_per_dispatch": 3, "slice_rows": 211, "staging": 1, "chunk_bytes": 1024, "groups": 1},
    {"particles_per_thread": 3, "group_size": 32, "unroll": 5, "attractor_store": 2},
    {"staged": 1, "field_slice": 6, "attractor_store": 1, "snapshot_bytes": 0, "slice_rows": 300},
    {"staged": 2},
]


@pytest.mark.parametrize("kernel", [OWN_ROW, NEIGHBOURLY], ids=["fused", "coupled"])
def test_how_the_work_is_cut_never_changes_a_bit(plain_lodestone, kernel):
    plain_lodestone.write("k.glsl", kernel)
    usual = plain_lodestone.bake(BUSY)
    assert len({len(frame) for frame in usual.values()}) == 5
    for threads, cut in enumerate(CUTS, start=1):
        frames = plain_lodestone.bake(BUSY, "--threads", threads, env=tuning(**cut))
        for number, frame in usual.items():
            assert frames[number].tobytes() == frame.tobytes(), (cut, number)
