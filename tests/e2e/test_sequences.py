"""Inputs that change with time: what they give, and what a bake knows of them."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from baking import frame_files, numbers, snapshot
from harness import FULL, ROOT

CLOUD = {"count": 64, "shape": {"type": "box", "size": 4}}


def scene_of(group, end=8, **more):
    return {
        "time": {"start": 1, "end": end, "fps": 16, "substeps": 4},
        "particles": [CLOUD],
        "attractors": [group] if isinstance(group, dict) else group,
        "field": {"softening": 0.5},
        "output": {"formats": ["npy"], "attributes": ["P", "v", "id"]},
    } | more


def table(rows, header="x,y,z,weight"):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def samples_of(seed, frames, count=3):
    """Sixty-fourths, so that interpolating at a step of 1/64 s rounds nothing."""
    random = np.random.default_rng(seed)
    return {frame: random.integers(-128, 128, (count, 4)) / 64 for frame in frames}


def export(lodestone, samples):
    for frame, rows in samples.items():
        lodestone.write(f"in/a.{frame:04d}.csv", table(rows))


def same(a, b):
    return a.keys() == b.keys() and all(a[frame].tobytes() == b[frame].tobytes() for frame in a)


def keyed(samples, row, part, **more):
    return {
        "keys": [[f"{frame}f", rows[row][part].tolist()] for frame, rows in samples.items()]
    } | more


@pytest.mark.parametrize(
    "more",
    [{}, {"integrator": "adaptive", "precision": "extended"}] + [{"integrator": "rk4"}] * FULL,
    ids=str,
)
def test_a_sequence_of_attractors_is_its_samples_as_keys(lodestone, more):
    samples = samples_of(1, range(3, 7))  # held before and after
    export(lodestone, samples)
    groups = [
        {"position": keyed(samples, row, slice(3)), "weight": keyed(samples, row, 3)}
        for row in range(3)
    ]
    expected = lodestone.bake(scene_of(groups, **more))
    assert same(lodestone.bake(scene_of({"file": "in/a.####.csv"}, **more)), expected)
    assert np.abs(expected[8]["v"]).max() > 0.1


@pytest.mark.parametrize(
    "more",
    [{}] + [{"integrator": "adaptive"}, {"field": {"method": "tree", "softening": 0.5}}] * FULL,
    ids=str,
)
def test_other_points_hold_and_absent_ones_do_nothing(lodestone, more):
    """The count changes, then only the ids; an absent attractor neither pulls nor kills."""
    places = {1: [[1, 0, 0], [0, 1, 0]], 2: [], 3: [[0, 0, 1]], 4: [[-1, 0, 0]]}
    for frame, rows in places.items():
        listed = [[*place, 10 * frame + row] for row, place in enumerate(rows)]
        lodestone.write(f"in/a.{frame}.csv", table(listed, "x,y,z,id"))

    def steps(value, row):
        keys = [
            [f"{f}f", value(rows[row] if row < len(rows) else None)] for f, rows in places.items()
        ]
        return {"keys": keys, "interpolation": "step"}

    groups = [
        {
            "position": steps(lambda place: place or [0, 0, 0], row),
            "weight": steps(lambda place: 3 if place else 0, row),
            "kill_radius": steps(lambda place: 0.8 if place else 0, row),
        }
        for row in range(2)
    ]
    expected = lodestone.bake(scene_of(groups, **more))
    made = lodestone.bake(
        scene_of({"file": "in/a.$F.csv", "weight": 3, "kill_radius": 0.8}, **more)
    )
    assert same(made, expected)
    assert 0 < len(made[8]) < 64


@pytest.mark.parametrize("pattern", ["a.####.csv", "a.$F4.csv", "a.%04d.csv"])
def test_a_burst_takes_the_sample_at_its_time(lodestone, pattern):
    samples = samples_of(2, range(-2, 6))
    export(lodestone, samples)
    times = {"-4f": -2, "-1f": -1, "2.5f": 2, "3f": 3, "7f": 5}
    sources = [{"file": f"in/{pattern}", "at": at} for at in times]
    time = {"start": -4, "end": 7, "fps": 29.97}
    made = lodestone.bake({"time": time, "particles": sources})[7]
    assert np.array_equal(made["P"], np.vstack([samples[f][:, :3] for f in times.values()]))


def test_a_file_of_the_very_name_wins(lodestone):
    lodestone.write("#1/a.#.csv", "1,2,3\n")
    lodestone.write("#1/a.0.csv", "4,5,6\n")
    sources = [{"file": "#1/a.#.csv"}, {"file": "#1/a.%d.csv"}]
    made = lodestone.bake({"time": {"frames": 1}, "particles": sources})
    assert made[0]["P"].tolist() == [[1, 2, 3], [4, 5, 6]]


def test_only_the_samples_of_the_timeline_are_read(lodestone):
    export(lodestone, samples_of(3, range(-1, 9)))
    for frame in (-2, 9, 12):
        lodestone.write(f"in/a.{frame:04d}.csv", b"\0 not yet")
    scene = scene_of({"file": "in/a.####.csv"})
    lodestone("info", lodestone.write("s.json", scene), "--set", "time.preroll=2")
    assert "a.-002.csv" in lodestone("info", "s.json", "--set", "time.preroll=3", code=2).stderr


@pytest.mark.parametrize(
    "name, content, keys, words",
    [
        ("a.0005.csv", None, {}, "in/a.0005.csv is missing"),
        ("a.0005.csv", "", {}, "in/a.0005.csv: the file is empty"),
        ("a.0005.csv", "x,y,z\n1,2,3\n", {}, 'in/a.0005.csv: lacks "weight"'),
        ("a.0005.csv", "x,y,z,weight,kill_radius\n1,2,3,4,5\n", {}, 'has "kill_radius"'),
        ("a.0005.csv", "x,y,z,weight\n1,2,3,1e60\n", {}, "in/a.0005.csv: row 1 of the points"),
        ("a.0009.csv", "", {"file": "in/a.##.csv"}, "write one # for each digit"),
        ("a.0009.csv", "", {"file": "in/b.##.csv"}, "no file has this name"),
        ("a.0009.csv", "", {"path": "/hero"}, "Alembic"),
        ("a.0009.csv", "", {"max_count": 2}, "too few for a sample of 3"),
    ],
)
def test_a_bad_sequence_is_named_before_anything_is_written(lodestone, name, content, keys, words):
    export(lodestone, samples_of(4, range(1, 9)))
    path = lodestone.write(f"in/{name}", content or "")
    if content is None:
        path.unlink()
    lodestone.write("s.json", scene_of({"file": "in/a.####.csv"} | keys))
    assert words in lodestone("run", "s.json", "-o", "out", code=2).stderr
    assert not (lodestone.folder / "out").exists()


def test_a_burst_in_a_gap_is_refused(lodestone):
    export(lodestone, samples_of(4, [1, 2, 4]))
    scene = {"time": {"frames": 5}, "particles": [{"file": "in/a.####.csv", "at": "3f"}]}
    assert (
        "a.0003.csv is missing"
        in lodestone("info", lodestone.write("s.json", scene), code=2).stderr
    )


def run(lodestone, out, end, *arguments, code=0):
    lodestone.write("s.json", scene_of({"file": "in/a.####.csv", "max_count": 4}, end))
    return lodestone("run", "s.json", "-o", out, *arguments, code=code)


def test_a_bake_is_extended_when_more_files_arrive(lodestone):
    export(lodestone, samples_of(5, range(1, 5)))
    run(lodestone, "grown", 4, "--checkpoint-every", 1)
    export(lodestone, samples_of(6, range(5, 9), count=4))
    assert "checkpoint of frame 4" in run(lodestone, "grown", 8, "--resume").stderr
    run(lodestone, "whole", 8)
    for shard in range(2):
        run(lodestone, "shards", 8, "--shard", f"{shard}/2")
    lodestone("merge", "shards", "-o", "merged")
    run(lodestone, "merged", 8, "--resume")
    whole = frame_files(lodestone.folder / "whole")
    assert frame_files(lodestone.folder / "grown") == whole
    assert frame_files(lodestone.folder / "merged") == whole


@pytest.mark.parametrize(
    "frames, words",
    [
        ([1], "in/a.0001.csv has changed"),
        ([3], "in/a.0003.csv has changed"),
        ([5], "in/a.0005.csv has changed or arrived"),
        ([2, 3], "from in/a.0001.csv to in/a.0004.csv"),
    ],
)
def test_resume_names_a_sample_that_finished_frames_depend_on(lodestone, frames, words):
    export(lodestone, samples_of(7, range(1, 5)))
    run(lodestone, "out", 8, "--frames", 6)  # which holds the last file
    before = snapshot(lodestone.folder / "out")
    export(lodestone, samples_of(8, frames))
    assert words in run(lodestone, "out", 8, "--resume", code=2).stderr
    assert snapshot(lodestone.folder / "out") == before


def test_resume_says_when_the_number_of_points_is_what_changed(lodestone):
    export(lodestone, samples_of(7, range(1, 5)))
    lodestone("run", lodestone.write("s.json", scene_of({"file": "in/a.####.csv"}, 4)), "-o", "out")
    for frame, words in {5: "max_count", 3: "in/a.0003.csv has changed"}.items():
        export(lodestone, samples_of(8, [frame], count=4))
        longer = ["--set", "time.end=5", "--resume"]
        assert words in lodestone("run", "s.json", "-o", "out", *longer, code=2).stderr


def test_a_sample_that_no_frame_depends_on_may_change(lodestone):
    """A checkpoint that does depend on it is passed over."""
    export(lodestone, samples_of(9, range(1, 9)))
    run(lodestone, "out", 8, "--frames", "1-6", "--checkpoint-every", 1)
    for frame in (5, 6):
        (lodestone.folder / f"out/.lodestone/frames/{frame}.json").unlink()
        (lodestone.folder / f"out/s.{frame:04d}.npy").unlink()
    export(lodestone, samples_of(10, [5]))
    assert "before an input file changed" in run(lodestone, "out", 8, "--resume").stderr
    run(lodestone, "whole", 8)
    assert frame_files(lodestone.folder / "out") == frame_files(lodestone.folder / "whole")


def test_merge_and_goldens_notice_a_changed_sample(lodestone):
    export(lodestone, samples_of(11, range(1, 9)))
    run(lodestone, "shards", 8, "--shard", "0/2")
    run(lodestone, "whole", 8)
    lodestone("check", "s.json", "--update")
    export(lodestone, samples_of(12, [6]))
    run(lodestone, "shards", 8, "--shard", "1/2")
    assert "frame 6 depends on" in lodestone("merge", "shards", "-o", "merged", code=2).stderr
    assert "frame 6 depends on" in lodestone("verify", "shards", code=2).stderr
    for golden in ([], ["--golden", "whole"]):
        result = lodestone("check", "s.json", *golden, code=1)
        assert "changed since the golden: samples" in result.stdout + result.stderr


def test_no_file_of_a_sequence_is_overwritten(lodestone):
    """Not even one that these frames have no need of."""
    (lodestone.folder / "out").mkdir()
    for frame in range(3):
        np.save(lodestone.folder / f"out/s.{frame:04d}.npy", np.ones((2, 3)))
    scene = {"time": {"frames": 3}, "particles": [{"file": "out/s.####.npy"}]}
    before = snapshot(lodestone.folder / "out")
    arguments = ["-o", "out", "--format", "npy", "--force", "--frames", 2]
    assert "input" in lodestone("run", lodestone.write("s.json", scene), *arguments, code=2).stderr
    assert snapshot(lodestone.folder / "out") == before


def test_memory_does_not_grow_with_the_length_of_a_sequence(plain_lodestone):
    lodestone, most = plain_lodestone, 1000 if FULL else 150
    for frame in range(most):
        path = lodestone.folder / f"a.{frame:04d}.npy"
        if frame < 2:
            np.save(path, np.random.default_rng(frame).random((50000, 3), np.float32))
        else:
            os.link(lodestone.folder / f"a.{frame % 2:04d}.npy", path)

    def peak(frames):
        scene = scene_of({"file": "a.####.npy"}, time={"frames": frames}, particles=[{"count": 1}])
        lodestone.write("s.json", scene)
        return lodestone.measure("run", "s.json", "--force", "--frames", frames - 1)[1]

    short = peak(10)
    assert peak(most) - short < 25 * 50000 * 12


def test_times_that_miss_the_scenes_are_warned_of(lodestone):
    export(lodestone, samples_of(13, [1001, 1002]))
    shot = {"file": str(ROOT / "tests/fixtures/blender/shot.abc"), "path": ["/emitter/sparks"]}
    lodestone.write("s.json", scene_of([{"file": "in/a.####.csv"}, shot]))
    said = lodestone("compile", "s.json").stderr
    assert "has frames 1001 to 1002 and the scene 1 to 8, so it stands still" in said
    assert "was exported at 24 frames a second and the scene has 16" in said
    timing = 'time={"fps": 24, "start": 1, "end": 1001}'
    assert "warning" not in lodestone("compile", "s.json", "--set", timing).stderr


def test_a_file_that_changes_during_a_run_stops_it(lodestone):
    """The scene is read before its kernel, which is a pipe that holds the run up."""
    export(lodestone, samples_of(14, range(1, 9)))
    kernel = lodestone.folder / "k.glsl"
    os.mkfifo(kernel)
    lodestone.write("s.json", scene_of({"file": "in/a.####.csv"}, kernels=[{"kernel": "k.glsl"}]))
    with ThreadPoolExecutor() as pool:
        running = pool.submit(lodestone, "run", "s.json", "-o", "out", code=2, timeout=60)
        with kernel.open("w") as pipe:
            export(lodestone, samples_of(15, [6]))
            pipe.write("void main() {}\n")
    assert "in/a.0006.csv: the file has changed since the run began" in running.result().stderr
    assert max(numbers(lodestone.folder / "out")) == 5
