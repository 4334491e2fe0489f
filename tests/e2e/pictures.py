"""Reading what `preview` draws, and where a camera should put it."""

from dataclasses import dataclass

import numpy as np
from PIL import Image


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def spot(picture, channel):
    """The (x, y) where one primary colour stands out most."""
    purity = 3 * picture[..., channel] - picture.sum(axis=2)
    return np.unravel_index(purity.argmax(), purity.shape)[::-1]


@dataclass
class Pinhole:
    """With Y up."""

    eye: np.ndarray
    target: np.ndarray
    fov: float
    size: tuple

    def options(self, to_file=None):
        places = [p if to_file is None else to_file @ p for p in (self.eye, self.target)]
        eye, target = (",".join(map(str, place)) for place in places)
        return ["--camera", eye, "--target", target, "--fov", self.fov]

    def project(self, points):
        """The places in the picture of those that are in front of it."""
        forward = (self.target - self.eye) / np.linalg.norm(self.target - self.eye)
        right = np.cross(forward, [0, 1, 0]) / np.hypot(forward[0], forward[2])
        seen = (points - self.eye) @ np.array([right, np.cross(forward, right), forward]).T
        seen = seen[seen[:, 2] > 0]
        focal = self.size[1] / 2 / np.tan(np.radians(self.fov / 2))
        return np.divide(self.size, 2) + focal * seen[:, :2] / seen[:, 2:]
