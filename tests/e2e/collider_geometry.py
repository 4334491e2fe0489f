"""Colliders in float64, written apart from the shaders: heights, seams and crossings."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from meshes import turned

FIXED, PAUSED, MOVING = range(3)


@dataclass
class Collider:
    """`keys` are rows of frame, center and shape: a normal, a size, or a radius three times."""

    kind: str
    inside: bool
    keys: np.ndarray
    bounce: float = 0.5
    friction: float = 0
    kill: bool = False
    fixed: bool = False  # the scene gives it no keys at all
    turns: np.ndarray | None = None  # degrees, at each of the keys

    @property
    def solid(self):
        return self.kind != "plane" and not self.inside

    def __post_init__(self):
        self.pose, self.rank = cache(self.pose), cache(self.rank)
        self.degrees, self.axes = cache(self.degrees), cache(self.axes)

    def pose(self, frame):
        values = np.array([np.interp(frame, self.keys[:, 0], column) for column in self.keys.T[1:]])
        return values[:3], values[3:]

    def degrees(self, frame):
        turns = np.zeros((len(self.keys), 3)) if self.turns is None else self.turns
        return np.array([np.interp(frame, self.keys[:, 0], column) for column in turns.T])

    def axes(self, frame):
        return turned(np.eye(3), self.degrees(frame))

    def offsets(self, points, frame):
        """From its center, along its own axes."""
        return (points - self.pose(frame)[0]) @ self.axes(frame).T

    def rank(self, start, end):
        """How it moves between two frames."""
        within = [key for key in self.keys[:, 0] if start < key < end]
        poses = np.array(
            [[*self.pose(frame), self.degrees(frame)] for frame in (start, *within, end)]
        )
        return FIXED if self.fixed else PAUSED if (poses == poses[0]).all() else MOVING

    def size(self, frame):
        """Of its coordinates."""
        return np.abs(self.pose(frame)[0]).max()

    def heights(self, points, frame):
        """Positive on the free side."""
        shape, offsets = self.pose(frame)[1], self.offsets(points, frame)
        if self.kind == "plane":
            outside = offsets @ shape / np.linalg.norm(shape)
        elif self.kind == "sphere":
            outside = np.linalg.norm(offsets, axis=-1) - shape[0]
        else:
            outside = (np.abs(offsets) - shape / 2).max(axis=-1)
        return -outside if self.inside else outside

    def flat_contacts(self, points, frame, near, margin):
        """The normal of a flat face that each point is `near`, `margin` from its edges, or zero."""
        shape, offsets = self.pose(frame)[1], self.offsets(points, frame)
        normals = np.zeros_like(points)
        if self.kind == "plane":
            normals += shape / np.linalg.norm(shape)
        elif self.kind == "box":
            faces = np.abs(offsets) - shape / 2
            normals = np.eye(3)[faces.argmax(axis=1)] * np.sign(offsets)
            normals[np.sort(faces)[:, 1] > -margin] = 0
        normals[np.abs(self.heights(points, frame)) > near] = 0
        return (-normals if self.inside else normals) @ self.axes(frame)

    def crosses(self, starts, ends, frames, depth):
        """Whether straight paths between two frames go more than `depth` into this solid. Seen
        from one that turns a path is bent, and then both it and its chord must."""
        crossed = self.chords_cross(starts, ends, frames, depth)
        if (self.degrees(frames[0]) != self.degrees(frames[1])).any():
            points, times = np.linspace(starts, ends, 17), np.linspace(*frames, 17)
            legs = [
                self.chords_cross(*points[i : i + 2], times[i : i + 2], depth) for i in range(16)
            ]
            crossed &= np.any(legs, axis=0)
        return crossed

    def chords_cross(self, starts, ends, frames, depth):
        (_, shape0), (_, shape1) = map(self.pose, frames)
        starts, ends = self.offsets(starts, frames[0]), self.offsets(ends, frames[1])
        depth = np.reshape(depth, (-1, 1))
        with np.errstate(divide="ignore", invalid="ignore"):
            if self.kind == "sphere":
                radii = [np.maximum(shape[0] - depth[:, 0], 0) for shape in (shape0, shape1)]
                return _crosses_ball(starts, ends, *radii)
            before = np.hstack([starts - shape0 / 2, -starts - shape0 / 2]) + depth
            after = np.hstack([ends - shape1 / 2, -ends - shape1 / 2]) + depth
            at = before / (before - after)
        entry = np.where(before > 0, np.where(after > 0, 2, at), 0).max(axis=1)
        return entry < np.where(after > 0, np.where(before > 0, -1, at), 1).min(axis=1)


def _crosses_ball(starts, ends, radius0, radius1):
    travel, grown = ends - starts, radius1 - radius0
    a = (travel**2).sum(axis=1) - grown**2
    b = (starts * travel).sum(axis=1) - radius0 * grown
    nearest = np.where(a > 0, np.clip(-b / a, 0, 1), 1)
    return np.linalg.norm(starts + travel * nearest[:, None], axis=1) < radius0 + grown * nearest
