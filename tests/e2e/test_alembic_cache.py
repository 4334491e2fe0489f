"""convert to Alembic, read back by our own reader. test_blender_imports.py has Blender read it."""

import fcntl
import signal

import numpy as np
import pytest
from baking import finish, start, wait_for
from delivery import CUSTOM, FPS, FRAMES, SCENE
from harness import PLAIN_BUILD, Lodestone
from numpy.testing import assert_allclose, assert_array_equal
from printed_clips import samples


@pytest.fixture(scope="module")
def bake(tmp_path_factory, environment):
    lodestone = Lodestone(tmp_path_factory.mktemp("cache"), environment, PLAIN_BUILD)
    lodestone.write("shot.json", SCENE)
    lodestone("run", "shot.json", "-o", "npy", "--format", "npy")
    return lodestone.folder / "npy"


def frame_of(bake, number):
    return np.load(bake / f"shot.{number:04}.npy")


@pytest.mark.parametrize("frames", [FRAMES, [0], [-1, 2, 5], [-2, 0, 1, 6]])
def test_every_value_comes_back_at_its_time(lodestone, bake, frames):
    listed = ",".join(map(str, frames))
    assert lodestone("convert", bake, "-o", "shot.abc", f"--frames={listed}").stderr == ""
    clip = samples(lodestone.folder / "shot.abc", "points", fps=FPS)
    if len(frames) > 1:
        assert_allclose([sample.frame for sample in clip], frames, atol=1e-9)
    for number, sample in zip(frames, clip, strict=True):
        rows = frame_of(bake, number)
        assert len(sample.P) == len(rows)
        for name in rows.dtype.names if len(rows) else []:
            found = sample.vertices[name].astype(rows[name].dtype).reshape(rows[name].shape)
            assert_allclose(found, rows[name], rtol=0, atol=1e-7 if name == "N" else 0)
    assert {len(frame_of(bake, number)) > 0 for number in FRAMES[2:-2]} == {True, False}


def test_each_frame_has_its_bounds(lodestone, bake):
    lodestone("convert", bake, "-o", "shot.abc")
    data = (lodestone.folder / "shot.abc").read_bytes()
    for rows in filter(len, (frame_of(bake, number) for number in FRAMES)):
        assert np.array([rows["P"].min(0), rows["P"].max(0)], np.float64).tobytes() in data


def test_units_and_keep_apply_as_they_do_to_frames(lodestone, bake):
    options = ["--keep", "0.5", "--meters-per-unit", "0.01", "--up-axis", "Z", "--prim", "sparks"]
    lodestone("convert", bake, "-o", "shot.abc", *options)
    lodestone("convert", bake, "-o", "frames", *options)
    clip = samples(lodestone.folder / "shot.abc", "points", "/sparks/sparksShape", fps=FPS)
    for number, sample in zip(FRAMES, clip, strict=True):
        assert_array_equal(sample.P, frame_of(lodestone.folder / "frames", number)["P"])
    assert "importers take Y for up" in lodestone("convert", "frames", "-o", "z.abc").stderr


def test_ids_and_velocities_are_there_even_if_the_bake_has_none(lodestone, bake):
    notes = lodestone("convert", bake, "-o", "bare.abc", "--attributes", "P", "--frames", 0).stderr
    assert all(f"there is no {name}," in notes for name in ("id", "v", "pscale"))
    (sample,) = samples(lodestone.folder / "bare.abc", "points")
    assert sample.vertices["id"].ravel().tolist() == list(range(len(frame_of(bake, 0))))
    assert not sample.vertices["v"].any() and not set(CUSTOM) & set(sample.vertices)


def test_the_bytes_depend_on_neither_threads_nor_an_earlier_attempt(lodestone, bake):
    path, partial = lodestone.folder / "shot.abc", lodestone.folder / ".shot.abc.partial"
    lodestone("convert", bake, "-o", path, "--threads", 1)
    whole = path.read_bytes()
    assert "add --force" in lodestone("convert", bake, "-o", path, code=2).stderr
    refusal = lodestone("convert", bake, "-o", path, "--resume", "--keep", 0.5, code=2)
    assert "with these options" in refusal.stderr

    def resume():
        result = lodestone("convert", bake, "-o", path, "--resume", "--threads", 5, "--json").json
        assert path.read_bytes() == whole and not partial.exists()
        return result["frames_written"], result["frames_kept"]

    assert resume() == (0, len(FRAMES))
    place = whole.index(frame_of(bake, 0)["P"].tobytes())
    damaged = whole[:place] + bytes(8) + whole[place + 8 :]
    for broken in (damaged, whole[:-8]):
        path.write_bytes(broken)
        assert resume() == (len(FRAMES), 0)
    path.unlink()
    partial.write_bytes(damaged)
    assert resume() == (1, len(FRAMES) - 1)
    path.unlink()
    partial.write_bytes(whole[:16] + bytes(8) + whole[24:] + bytes(999))
    assert resume() == (len(FRAMES), 0)


def test_two_conversions_do_not_share_a_file(lodestone, bake):
    with open(lodestone.folder / ".shot.abc.partial", "w") as partial:
        fcntl.flock(partial, fcntl.LOCK_EX)
        assert "another process" in lodestone("convert", bake, "-o", "shot.abc", code=4).stderr
    assert [path.name for path in lodestone.folder.iterdir()] == [".shot.abc.partial"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_conversion_leaves_the_old_file_as_it_was(lodestone, plain_lodestone, how):
    lodestone.write("long.json", {"time": {"frames": 60}, "particles": [{"count": 20000}]})
    plain_lodestone("run", "long.json", "-o", "bake", "--format", "npy")
    path = lodestone.write("long.abc", "approved")
    arguments = ["convert", "bake", "-o", path, "--force", "--threads", 1]
    process = start(lodestone, *arguments)
    wait_for(lodestone.folder / ".long.abc.partial", process)
    process.send_signal(how)
    assert finish(process)[0] != 0
    assert path.read_text() == "approved"
    lodestone(*arguments)
    plain_lodestone("convert", "bake", "-o", "unbroken.abc")
    assert path.read_bytes() == (lodestone.folder / "unbroken.abc").read_bytes()
