"""Makes the grids and the picture of the examples: example_volumes.py [FOLDER]

They are npy and PNG, so that the examples need no module. Only arithmetic that rounds the same way
everywhere is used.
"""

import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

FOLDER = Path(__file__).resolve().parents[1] / "configs/volumes"

Numbers = NDArray[np.float64]


def centres(*sizes: int) -> Numbers:
    """Of the cells of the unit cube about the origin; the first axis is the coordinate."""
    return np.array(np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in sizes), indexing="ij"))


def bell(square: Numbers) -> Numbers:
    return 1 / ((1 + square) * (1 + square))


def plume() -> Numbers:
    """In a box of 3 by 4 by 3: a column that leans and twists, and rolls over at its head."""
    x, y, z = centres(24, 32, 24) * np.reshape([3, 4, 3], (3, 1, 1, 1))
    height = y + 2
    lean = 0.35 * y * (y * y - 2) / 4
    x = x - lean
    square = x * x + z * z
    width = 0.3 + 0.1 * height
    core = bell(square / (width * width)) * (1 - bell((height - 3.9) * (height - 3.9) * 2))
    radius = np.sqrt(square) + 0.05
    across, above = radius - 0.75, height - 2.9
    roll = 5 * bell((across * across + above * above) * 2.5)
    outward = roll * above / radius + 0.1 * core - 1.2 * bell(height * height * 3)
    twist = 4 * core
    rise = 2.2 * core - roll * across
    drift = rise * 0.35 * (3 * y * y - 2) / 4 * core
    return np.stack([outward * x + twist * z + drift, rise, outward * z - twist * x], -1)


def coals() -> Numbers:
    """A bed with five hot spots."""
    x, _, z = centres(24, 2, 24)
    spots = [(0, 0), (0.27, 0.1), (-0.2, 0.24), (-0.24, -0.18), (0.12, -0.28)]
    heat = sum(bell(((x - a) * (x - a) + (z - b) * (z - b)) * 90) for a, b in spots)
    return np.asarray(np.clip(heat - 0.1, 0, 1) * 255, np.float64)


def sunset() -> Numbers:
    """A round picture, from the top row down: a striped sun over hills and water."""
    down, right = centres(128, 128) * 2
    sky = np.clip((0.3 - down) / 1.2, 0, 1)[..., None]
    color = [255, 120, 60] + sky * [-190, -80, 110]
    sun = (right * right + (down + 0.1) * (down + 0.1) < 0.2) & (
        (down < -0.15) | (down * 9 % 1 < 0.7)
    )
    color[sun] = [255, 225, 110]
    ridge = 0.3 - np.maximum(0.42 - 0.8 * np.abs(right + 0.62), 0.3 - 0.6 * np.abs(right - 0.55))
    color[down > ridge] = [90, 40, 130]
    color[down > 0.3] = [20, 110, 170]
    color[(down > 0.3) & (np.abs(right) < 0.55 - 0.5 * down) & (down * 11 % 1 < 0.4)] = [
        255,
        190,
        100,
    ]
    return np.dstack([color, 255 * (right * right + down * down < 1)])


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else FOLDER
    folder.mkdir(exist_ok=True)
    np.save(folder / "plume.npy", plume().astype(np.float16))
    np.save(folder / "coals.npy", coals().astype(np.uint8))
    Image.fromarray(sunset().astype(np.uint8)).save(folder / "sunset.png")


if __name__ == "__main__":
    main()
