import numpy as np
import pytest
from clouds import cloud, save
from harness import FULL
from pictures import Pinhole, pixels, spot
from PIL import Image, ImageSequence

# Two that rest and one that crosses between them, a unit every frame.
CROSSING = {
    "time": {"frames": 30, "start": -5, "fps": 25},
    "particles": [
        {"points": [[-20, 10, 3], [20, -10, -3]], "color": [0, 0, 1]},
        {"points": [[-15, 0, 0]], "velocity": [25, 0, 0], "color": [1, 0, 0]},
    ],
}


def draw(lodestone, frame, *options, size="160x120"):
    lodestone("preview", save(lodestone, "f.npy", frame), "-o", "f.png", "--size", size, *options)
    return pixels(lodestone.folder / "f.png")


def ball(count):
    points = np.random.default_rng(3).normal(size=(count, 3))
    radii = np.random.default_rng(4).uniform(size=(count, 1)) ** (1 / 3)
    return points * radii / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("view", "right", "up"),
    [("front", 0, 1), ("top", 0, -2), ("right", -2, 1), ("90,0", -2, 1), ("left", 2, 1)],
)
def test_views_keep_their_handedness(lodestone, view, right, up):
    """Axis n is drawn in primary n; a minus sign says that it points left or down."""
    picture = draw(lodestone, cloud(P=np.eye(3), Cd=np.eye(3)), "--view", view)
    spots = np.array([spot(picture, channel) for channel in range(3)])
    origin = spots[3 - abs(right) - abs(up)]
    across = (spots[abs(right)] - origin) * (-1 if right < 0 else 1)
    upward = (spots[abs(up)] - origin) * (-1 if up < 0 else 1)
    assert across == pytest.approx([110, 0], abs=3)
    assert upward == pytest.approx([0, -110], abs=3)


def test_a_camera_of_ones_own_is_a_pinhole(lodestone):
    camera = Pinhole(np.array([-3, 2, 1.5]), np.array([0.2, 0.3, 0.1]), 35, (160, 120))
    # The last is just behind the eye, where a careless projection would show it mirrored.
    points = np.vstack([np.eye(3), 1.5 * camera.eye - 0.5 * camera.target])
    frame = cloud(P=points, Cd=np.vstack([np.eye(3), np.ones(3)]))
    picture = draw(lodestone, frame, *camera.options())
    spots = np.array([spot(picture, channel) for channel in range(3)])
    assert spots + 0.5 == pytest.approx(camera.project(points), abs=1)
    assert picture[60, 80].max() < 60

    frame = cloud(P=np.eye(3), Cd=np.eye(3))
    for options in ["--target", "0,1,0"], ["--target", "0,1,0", "--fov", 60, "--view", "left"]:
        assert spot(draw(lodestone, frame, *options), 1) == pytest.approx((80, 60), abs=1)
    # From far off, a narrow lens sees what a view from that side does.
    above = draw(lodestone, frame, "--camera", "0.5,500,0.5", "--fov", 0.1247, "--exposure", -3)
    plain = draw(lodestone, frame, "--view", "top", "--exposure", -3)
    for channel in range(3):
        assert spot(above, channel) == pytest.approx(spot(plain, channel), abs=1)


@pytest.mark.parametrize("fov", [5, 90])
def test_perspective_fits_the_action(lodestone, fov):
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-2, 2)])
    picture = draw(
        lodestone,
        cloud(P=corners, Cd=(corners[:, 2:] > 0) * [1, 0, 0]),
        "--view",
        "front",
        "--fov",
        fov,
    )
    rows = np.nonzero(picture[..., 0] > 0.8 * picture.max())[0]
    assert [rows.min(), rows.max()] == pytest.approx([4, 115], abs=3)


def test_a_gif_has_no_bands(lodestone):
    """Bands are errors that do not average out over 4 x 4 pixels, where the picture is smooth."""
    points = np.random.default_rng(6).normal(size=(3000, 3))
    frame = cloud(P=points, Cd=np.clip(0.5 + 0.4 * points, 0, 1))
    true = draw(lodestone, frame, "--zoom", 0.6, size="320x240")
    lodestone("preview", "f.npy", "-o", "f.gif", "--size", "320x240", "--zoom", 0.6)
    shown = pixels(lodestone.folder / "f.gif")
    windows = np.lib.stride_tricks.sliding_window_view(np.stack([true, shown]), (4, 4), (1, 2))
    means = windows.mean(axis=(4, 5))
    smooth = np.ptp(windows[0], axis=(3, 4)).max(axis=2) <= 6
    glow = smooth & ((means[0] - true[0, 0]).max(axis=2) > 1)
    assert glow.sum() > 5000
    assert np.sqrt(((means[1] - means[0])[glow] ** 2).mean()) < 0.4
    assert np.sqrt(((shown - true)[1:-2, 1:-2][glow] ** 2).mean()) < 3
    background = (true == true[0, 0]).all(axis=2)
    assert (shown[background] == true[0, 0]).all()


def test_strays_do_not_move_the_camera(lodestone):
    points = ball(5000)
    strays = np.vstack([points, ball(200) * 1e4 + 2e4, [[np.nan, 0, 0], [np.inf, 3e38, -3e38]]])
    for picture in draw(lodestone, cloud(P=points)), draw(lodestone, cloud(P=strays)):
        rows, columns = np.nonzero(picture.max(axis=2) > 90)
        assert [rows.min(), rows.max()] == pytest.approx([5, 114], abs=4)
        assert [columns.min(), columns.max()] == pytest.approx([25, 134], abs=4)


@pytest.mark.parametrize("count", [1000, 10_000_000 if FULL else 300_000])
def test_any_count_is_well_exposed(lodestone, count):
    points = np.random.default_rng(5).normal(size=(count, 3))
    picture = draw(lodestone, cloud(P=points), size="320x240")
    brightness = picture.max(axis=2)
    assert brightness.max() > 180
    assert (brightness > 60).mean() > 0.05
    assert (picture.min(axis=2) > 250).mean() < 0.001
    assert brightness[:10, :10].mean() < 30


def test_color_and_exposure(lodestone):
    points = ball(4000)
    frame = cloud(P=points, v=(points[:, :1] + 1) * [1, 0, 0], Cd=np.tile([0, 1.0, 0], (4000, 1)))
    plain = draw(lodestone, frame, "--view", "front")
    assert plain.sum(axis=(0, 1)).argmax() == 1
    by_speed = draw(lodestone, frame, "--view", "front", "--color", "speed")
    assert by_speed[:, :55].sum(axis=(0, 1)).argmax() == 2
    assert by_speed[:, 105:].sum(axis=(0, 1)).argmax() == 0
    assert draw(lodestone, frame, "--view", "front", "--exposure", -2).sum() < 0.8 * plain.sum()


def test_nothing_and_one_point(lodestone):
    assert draw(lodestone, cloud(P=np.zeros((0, 3)))).max() < 30
    lone = draw(lodestone, cloud(P=[[1e6, 2, 3]], Cd=[[1.0, 0, 0]]))
    assert spot(lone, 0) == pytest.approx((80, 60), abs=2)


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ([], 2, "--output"),
        (["-o", "x.jpg"], 2, ".png or .gif"),
        (["-o", "x.png", "--size", "100x"], 2, "--size"),
        (["-o", "x.png", "--size", "99999999999"], 2, "--size"),
        (["-o", "x.png", "--view", "30,95"], 2, "--view"),
        (["-o", "x.png", "--camera", "1,2"], 2, "X,Y,Z"),
        (["-o", "x.png", "--target", "1,2,nan"], 2, "X,Y,Z"),
        (["-o", "x.png", "--camera", "1,2,3", "--target", "1,2,3"], 2, "same place"),
        (["-o", "x.png", "--camera", "1,2,3", "--view", "top"], 2, "--camera"),
        (["-o", "x.png", "--fov", "180"], 2, "--fov"),
        (["-o", "x.png", "--outline", "colliders,"], 2, "--outline"),
        (["-o", "x.png", "--color", "Cd"], 2, 'no "Cd"'),
        (["-o", "x.png", "--frames", "3"], 2, "one frame"),
        (["-o", "f.npy/x.gif", "--size", "32"], 4, "f.npy"),
    ],
)
def test_refusals(lodestone, options, code, words):
    save(lodestone, "f.npy", cloud(P=np.eye(3)))
    assert words in lodestone("preview", "f.npy", *options, code=code).stderr
    assert [path.name for path in lodestone.folder.iterdir()] == ["f.npy"]


def test_sheet_and_animation_of_a_bake(lodestone):
    lodestone.write("s.json", CROSSING)
    lodestone("run", "s.json", "-o", "y")
    lodestone("run", "s.json", "-o", "z", "--set", "output.up_axis=Z", "--set", "output.scale=64")

    sheet = lodestone("preview", "y", "-o", "y.png", "--size", 640, "--json").json["picture"]
    assert (sheet["kind"], sheet["width"], sheet["height"]) == ("sheet", 640, 360)
    assert sheet["frames"].startswith("-5")
    assert sheet["frames"].endswith(("24", "24x3"))
    lodestone("preview", "z", "-o", "new/z.png", "--size", 640)
    assert (
        np.abs(pixels(lodestone.folder / "y.png") - pixels(lodestone.folder / "new/z.png")).max()
        < 3
    )
    assert "no frame 25" in lodestone("preview", "y", "-o", "x.png", "--frames", 25, code=2).stderr

    options = ["--size", "240x120", "--view", "front", "--frames", "-4-24x2"]
    lodestone("preview", "y", "-o", "y.gif", *options)
    with Image.open(lodestone.folder / "y.gif") as animation:
        assert (animation.n_frames, animation.info["loop"]) == (15, 0)
        shown = [
            (np.asarray(frame.convert("RGB")).astype(int), frame.info["duration"])
            for frame in ImageSequence.Iterator(animation)
        ]
    assert {duration for _, duration in shown} == {80}
    steps = np.diff([spot(picture, 0)[0] for picture, _ in shown])
    assert steps == pytest.approx([11] * 14, abs=1.5)
    # The resting particle does not flicker, and each frame has its own number.
    assert len({picture[105:, 215:].tobytes() for picture, _ in shown}) == 1
    assert shown[0][0][105:, 215:].max() > 150
    assert len({picture[:20, :30].tobytes() for picture, _ in shown}) == 15
