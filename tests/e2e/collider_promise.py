"""Finds where frames break the colliders' promise, in float64.

Frames do not show the path between them, so passing through is caught in three ways: a particle
is in a seam; it is on the other side of a mesh, or of a wall that has no way round; or it arrives
just where free flight would take it, though a solid was in the way.
"""

import numpy as np
from collider_geometry import FIXED, MOVING
from collider_scenes import FRAMES
from meshes import is_inside

ROUNDING = 4e-6  # of the coordinates involved: 32 units in the last place, at worst


class Step:
    """The particles that moved between one frame and the next."""

    def __init__(self, bake, scene, frames, frame):
        self.bake, self.frame = bake, frame
        self.colliders, self.walls = bake.set + scene.props, scene.walls
        now, before = frames[frame], frames[frame - 1]
        streams = now["life"] * bake.fps < FRAMES - 3
        held_for = np.where(streams, bake.release(scene.first), 0)
        moves = now["age"] > held_for + 1e-4 / bake.fps
        now, held_for = now[moves], held_for[moves]
        self.ids = now["id"]
        self.p, self.v = now["P"].astype(float), now["v"].astype(float)
        # Those that had already taken a step, and so were free.
        self.old = np.isin(self.ids, before["id"]) & (now["age"] > held_for + 1.001 / bake.fps)
        earlier = np.concatenate([before, now])[self.rows_in(before, now)]
        self.p0, self.v0 = earlier["P"].astype(float), earlier["v"].astype(float)
        oldest = frames.get(frame - 2, before)
        oldest = np.concatenate([oldest, now])[self.rows_in(oldest, now)]
        self.earlier_travel = np.abs(oldest["v"].astype(float)).max(axis=1) / bake.fps
        speed = np.maximum(np.abs(self.v), np.abs(self.v0)).max(axis=1)
        speed[~self.old] += scene.speed
        travel = (speed + np.abs(bake.gravity).max() / bake.fps) / bake.fps
        self.extent = np.maximum(np.abs(self.p), np.abs(self.p0)).max(axis=1) + travel / 8

    def rows_in(self, before, now):
        """In `before` joined to `now`: a particle's earlier row, or its own if it has none."""
        own = len(before) + np.arange(len(now))
        return np.where(
            np.isin(self.ids, before["id"]), np.searchsorted(before["id"], self.ids), own
        )

    def rounding(self, collider):
        """Touching colliders share their rounding, and none in the room is far from its middle."""
        return ROUNDING * (self.extent + max(collider.size(self.frame), self.room_size()))

    def room_size(self):
        return np.abs(self.bake.middle).max() + self.bake.scale

    def rank(self, collider):
        return collider.rank(self.frame - 1 / self.bake.profile.substeps, self.frame)

    def has_room(self, point, rank):
        """Whether a place well clear of all up to `rank` can be seen past the stiller solids."""
        steps = np.geomspace(0.01, 2, 24)[:, None, None] * self.bake.scale
        places = (point + steps * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)
        if self.bake.shell:
            sides = is_inside([point, *places], *self.bake.shell)
            seen = np.logical_and.accumulate((sides[1:] == sides[0]).reshape(len(steps), -1))
            places = places[seen.ravel()]
        for collider in self.colliders:
            if self.rank(collider) <= rank and not collider.kill:
                places = places[collider.heights(places, self.frame) > 0.01 * self.bake.scale]
            if self.rank(collider) < rank and collider.solid and not collider.kill:
                frames = self.frame, self.frame
                places = places[~collider.crosses(point + 0 * places, places, frames, 0)]
        return len(places) > 0

    def wrong_side(self):
        """The stillest collider that a particle is in must have left it no room."""
        ranks = np.full(len(self.ids), MOVING + 1)
        for collider in self.colliders:
            sunken = collider.heights(self.p, self.frame) < -self.rounding(collider)
            rank = FIXED if collider.kill else self.rank(collider)
            ranks[sunken] = np.minimum(ranks[sunken], rank)
        self.crushed = ranks <= MOVING
        wrong = ranks == FIXED
        for row in np.flatnonzero(self.crushed & ~wrong):
            wrong[row] = self.has_room(self.p[row], ranks[row])
        return wrong

    def in_seam(self):
        near = 1e-7 * self.room_size()
        contacts = [
            collider.flat_contacts(self.p, self.frame, near, self.rounding(collider))
            for collider in self.colliders
            if self.rank(collider) != MOVING and not collider.kill
        ]
        contacts.append(np.zeros_like(self.p))  # in case all are moving
        facing = np.einsum("apx,bpx->pab", contacts, contacts)
        wrong = (facing < -1 + 1e-12).any(axis=(1, 2)) & ~self.crushed
        for row in np.flatnonzero(wrong):
            wrong[row] = self.has_room(self.p[row], MOVING)
        return wrong

    def through_wall(self):
        wrong = np.zeros(len(self.ids), bool)
        for wall in self.walls:
            sides = [
                np.sign(p[:, 0] - wall.pose(frame)[0][0])
                for p, frame in ((self.p0, self.frame - 1), (self.p, self.frame))
            ]
            above_floor = self.p0[:, 1] > self.bake.place([0, -1.0001, 0])[1]
            wrong |= self.old & above_floor & (sides[0] != sides[1])
        return wrong

    def through_mesh(self):
        if not self.bake.shell:
            return np.zeros(len(self.ids), bool)
        return is_inside(self.p0, *self.bake.shell) != is_inside(self.p, *self.bake.shell)

    def flight(self):
        """Where free flight leads at the end of each substep, or None if that is not known."""
        profile = self.bake.profile
        if profile.kernel or profile.integrator == "direct":
            return None
        dt = 1 / self.bake.fps / profile.substeps
        seconds = np.arange(profile.substeps + 1)[:, None, None] * dt
        lead = dt if profile.integrator == "euler" else 0
        return self.p0 + self.v0 * seconds + self.bake.gravity * seconds * (seconds + lead) / 2

    def flew_through(self):
        wrong, flight = np.zeros(len(self.ids), bool), self.flight()
        if flight is None:
            return wrong
        v = self.v0 + self.bake.gravity / self.bake.fps
        same_place = np.abs(flight[-1] - self.p).max(axis=1) < ROUNDING * self.extent
        same_velocity = np.abs(v - self.v).max(axis=1) <= ROUNDING * np.abs(v).max(axis=1)
        free = np.flatnonzero(self.old & same_place & same_velocity & ~self.crushed)
        frames = np.linspace(self.frame - 1, self.frame, len(flight))
        for solid in (collider for collider in self.colliders if collider.solid):
            depth = self.rounding(solid)[free] + self.sunken_by_rounding(solid)[free]
            for i in range(len(flight) - 1):
                legs = flight[i, free], flight[i + 1, free]
                crossed = free[solid.crosses(*legs, frames[i : i + 2], depth)]
                # One that was crushed where it lay is left behind a moving solid, at rest.
                overrun = solid.rank(frames[0], frames[-1]) == MOVING
                wrong[crossed] |= self.v[crossed].any(axis=1) | (not overrun)
        return wrong

    def sunken_by_rounding(self, solid):
        """How deep the step before left each in a solid, if its own larger rounding explains it."""
        depth = -solid.heights(self.p0, self.frame - 1)
        return np.where((depth > 0) & (depth < ROUNDING * self.earlier_travel / 8), depth, 0)

    def false_velocity(self, later):
        """It is in one place for three frames, which no bounce explains, and claims to move."""
        rows = np.minimum(np.searchsorted(later["id"], self.ids), len(later) - 1)
        if self.bake.profile.kernel or len(later) == 0:
            return np.zeros(len(self.ids), bool)
        moved = np.abs([self.p0 - self.p, later["P"][rows] - self.p]).max(axis=(0, 2))
        rounding = ROUNDING * (self.extent + self.room_size())
        speed = np.abs([self.v, later["v"][rows]]).max(axis=2).min(axis=0)
        claimed = speed / self.bake.fps / self.bake.profile.substeps
        alive = self.old & (later["id"][rows] == self.ids)
        wrong = alive & (moved < rounding / 4) & (claimed > 4 * rounding)
        wrong[wrong] = ~self.strobes(wrong, claimed[wrong], rounding[wrong, None])
        return wrong

    def strobes(self, rows, claimed, rounding):
        """It does move, in time with the frames: in elastic hops, or to and fro across a gap."""
        bake, p, v = self.bake, self.p[rows], self.v[rows]
        pull = np.abs(bake.gravity).max()
        hops = np.zeros(len(p), bool)
        for elastic in (collider for collider in self.colliders if collider.bounce == 1):
            hops |= elastic.heights(p, self.frame) < pull / bake.fps**2
        hops &= self.is_free(p + 4 * rounding * bake.gravity / max(pull, 1e-30), rounding[:, 0])
        ahead = p + 0.01 * bake.scale * v / np.abs(v).max(axis=1)[:, None]
        return hops | (self.is_free(ahead, rounding[:, 0]) & (claimed > 0.08 * bake.scale))

    def is_free(self, points, rounding):
        heights = [collider.heights(points, self.frame) for collider in self.colliders]
        return np.min(heights, axis=0, initial=1) > -rounding


def faults(bake, scene, frames):
    """Yields the frame, the kind of fault and the ids that have it."""
    for frame in range(scene.first + 1, scene.first + FRAMES - 2):
        step = Step(bake, scene, frames, frame)
        found = {
            "on the wrong side": step.wrong_side(),
            "in a seam": step.in_seam(),
            "through a wall": step.through_wall(),
            "through a mesh": step.through_mesh(),
            "through a solid": step.flew_through(),
            "a false velocity": step.false_velocity(frames[frame + 1]),
        }
        yield from ((frame, kind, step.ids[rows]) for kind, rows in found.items() if rows.any())
