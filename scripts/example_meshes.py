"""Makes the meshes and the curve that configs/dust.json and configs/stream.json read.

    python3 scripts/example_meshes.py [FOLDER]

FOLDER defaults to configs/meshes. Coordinates are rounded, so every machine writes the same bytes.
"""

import math
import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

Point = tuple[float, float, float]

DANCER_FRAMES = 32
SIDES = 6  # of a limb

# A letter is strokes through points of a box that is 1 wide and 2 high.
LETTERS: dict[str, list[list[tuple[float, float]]]] = {
    "D": [[(0, 0), (0, 2), (0.55, 2), (0.9, 1.7), (1, 1), (0.9, 0.3), (0.55, 0), (0, 0)]],
    "U": [[(0, 2), (0, 0.45), (0.2, 0.08), (0.5, 0), (0.8, 0.08), (1, 0.45), (1, 2)]],
    "S": [
        [(0.95, 1.75), (0.7, 2), (0.3, 2), (0.03, 1.7), (0.08, 1.25), (0.5, 1)],
        [(0.5, 1), (0.92, 0.75), (0.97, 0.3), (0.7, 0), (0.3, 0), (0, 0.27)],
    ],
    "T": [[(-0.05, 2), (1.05, 2)], [(0.5, 2), (0.5, 0)]],
}


@dataclass
class Mesh:
    points: list[Point] = field(default_factory=list)
    faces: list[list[int]] = field(default_factory=list)

    def add(self, points: Sequence[Point], faces: Sequence[Sequence[int]]) -> None:
        self.faces += [[len(self.points) + corner for corner in face] for face in faces]
        self.points += points

    def add_rings(self, rings: Sequence[Sequence[Point]]) -> None:
        """A closed tube. Its rings run anticlockwise, seen from beyond the last."""
        size, end = len(rings[0]), len(rings) * len(rings[0])
        walls = [
            [first + i, first + (i + 1) % size, first + size + (i + 1) % size, first + size + i]
            for first in range(0, end - size, size)
            for i in range(size)
        ]
        caps = [range(size)[::-1], range(end - size, end)]
        self.add([point for ring in rings for point in ring], [*walls, *caps])


def rounded(value: float) -> float:
    return round(value, 3) + 0.0


def save_obj(
    path: Path, points: Sequence[Point], kind: str, items: Sequence[Sequence[int]]
) -> None:
    lines = ["# Made by scripts/example_meshes.py."]
    lines += ["v " + " ".join(f"{rounded(value):g}" for value in point) for point in points]
    lines += [f"{kind} " + " ".join(str(corner + 1) for corner in item) for item in items]
    path.write_text("\n".join(lines) + "\n")


def save_ply(path: Path, mesh: Mesh, colors: Sequence[Sequence[int]]) -> None:
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {len(mesh.points)}"]
    header += [f"property float {axis}" for axis in "xyz"]
    header += [f"property uchar {channel}" for channel in ("red", "green", "blue")]
    header += [f"element face {len(mesh.faces)}", "property list uchar uchar vertex_indices"]
    data = "\n".join([*header, "end_header\n"]).encode()
    for point, color in zip(mesh.points, colors, strict=True):
        data += struct.pack("<3f3B", *map(rounded, point), *color)
    path.write_bytes(data + b"".join(bytes([len(face), *face]) for face in mesh.faces))


def add_limb(mesh: Mesh, root: Point, bones: Sequence[tuple[float, float, float]]) -> list[Point]:
    """A bone is its angle from straight up towards +X, its length, and the radius at its end.
    Returns the ends."""
    x, y, z = root
    joints, rings = [], []
    for i, (angle, length, radius) in enumerate(bones):
        x, y = x + length * math.sin(angle), y + length * math.cos(angle)
        mitre = (angle + bones[min(i + 1, len(bones) - 1)][0]) / 2
        turns = [2 * math.pi * side / SIDES for side in range(SIDES)]
        circle = [(radius * math.cos(turn), radius * math.sin(turn)) for turn in turns]
        rings.append([(x + u * math.cos(mitre), y - u * math.sin(mitre), z - w) for u, w in circle])
        joints.append((x, y, z))
    mesh.add_rings(rings)
    return joints


def dancer(frame: int) -> Mesh:
    """It sways, raises its arms and lifts one leg, with the other foot at the origin."""
    mesh, phase = Mesh(), math.pi * frame / (DANCER_FRAMES - 1)
    lift, sway = 0.5 - 0.5 * math.cos(phase), math.sin(2 * phase)
    lean = 0.1 + 0.06 * sway
    leg = [(lean, 0, 0.045), (lean, 0.46, 0.065), (lean, 0.46, 0.09)]
    hip = add_limb(mesh, (0, 0.02, 0), leg)[-1]
    thigh = math.pi - 0.15 - 1.1 * lift
    shin = thigh + 0.9 * math.sin(phase)
    leg = [(thigh, 0, 0.09), (thigh, 0.45, 0.065), (shin, 0.45, 0.04)]
    add_limb(mesh, (hip[0] + 0.15, hip[1], 0), leg)

    bend = -0.3 * lift + 0.12 * sway
    trunk = [(0, 0, 0.16), (bend / 2, 0.22, 0.12), (bend, 0.3, 0.18), (bend, 0.08, 0.045)]
    head = [(bend, 0.05, 0.05), (bend, 0.07, 0.11), (bend, 0.11, 0.11), (bend, 0.06, 0.045)]
    x, y, _ = add_limb(mesh, (hip[0] + 0.075, hip[1] - 0.03, 0), trunk + head)[2]
    for side in (-1, 1):
        upper = side * (2.6 - 1.5 * lift) + bend + 0.3 * sway
        lower = upper - side * (0.2 + 0.5 * lift)
        shoulder = (x + side * 0.17 * math.cos(bend), y - side * 0.17 * math.sin(bend) - 0.03, 0)
        add_limb(mesh, shoulder, [(upper, 0, 0.055), (upper, 0.33, 0.045), (lower, 0.35, 0.03)])
    return mesh


def paint(height: float) -> list[int]:
    """From violet at the feet, through red, to gold at the head."""
    stops = [(120, 70, 255), (255, 80, 90), (255, 215, 110)]
    place = min(max(height / 0.9, 0), 1.999)
    low, high = stops[int(place)], stops[int(place) + 1]
    return [round(a + (b - a) * (place % 1)) for a, b in zip(low, high, strict=True)]


def stairs() -> tuple[Mesh, list[list[int]]]:
    """A landing at the origin, and five steps down towards +X to a floor. A carpet is painted down
    the middle, and is brightest at the steps' edges."""
    outline: list[tuple[float, float, int]] = [(-2.0, 0.0, 0), (-0.6, 0, 0), (-0.5, 0, 50)]
    for step in range(5):
        x, y = 0.45 + 0.45 * step, -0.28 * step
        outline += [(x - 0.04, y, 50), (x, y, 255), (x, y - 0.03, 20), (x, y - 0.28, 20)]
    outline += [(3.6, -1.4, 50), (3.7, -1.4, 0), (9, -1.4, 0), (9, -1.6, 0), (-2, -1.6, 0)]
    depths = (3, 0.85, 0.8, -0.8, -0.85, -3)
    mesh = Mesh()
    mesh.add_rings([[(x, y, z) for x, y, _ in outline] for z in depths])
    return mesh, [[grey * (abs(z) <= 0.8)] * 3 for z in depths for _, _, grey in outline]


def word(text: str) -> Mesh:
    """Each straight part of a stroke is a closed prism with round ends, and they overlap."""
    mesh = Mesh()
    for place, letter in enumerate(text):
        left = 1.55 * (place - len(text) / 2) + 0.275
        for stroke in LETTERS[letter]:
            for start, end in zip(stroke, stroke[1:], strict=False):
                heading = math.atan2(end[1] - start[1], end[0] - start[0])
                outline = [
                    (left + x + 0.15 * math.cos(angle), y - 1 + 0.15 * math.sin(angle))
                    for (x, y), ahead in ((end, heading), (start, heading + math.pi))
                    for angle in (ahead + math.pi * part / 6 for part in (-3, -1, 1, 3))
                ]
                mesh.add_rings([[(x, y, z) for x, y in outline] for z in (-0.1, 0.1)])
    return mesh


def coil() -> list[Point]:
    """It winds outwards as it rises, in three turns."""
    points = []
    for i in range(121):
        share = i / 120
        angle, radius = 6 * math.pi * share, 0.55 + 1.3 * share
        points.append((radius * math.cos(angle), 3 * share, -radius * math.sin(angle)))
    return points


def main() -> None:
    default = Path(__file__).resolve().parents[1] / "configs/meshes"
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else default
    (folder / "dancer").mkdir(parents=True, exist_ok=True)
    colors = [paint(y) for _, y, _ in dancer(0).points]
    for frame in range(DANCER_FRAMES):
        save_ply(folder / f"dancer/dancer.{frame:02d}.ply", dancer(frame), colors)
    save_ply(folder / "stairs.ply", *stairs())
    letters = word("DUST")
    save_obj(folder / "word.obj", letters.points, "f", letters.faces)
    save_obj(folder / "coil.obj", coil(), "l", [range(len(coil()))])


if __name__ == "__main__":
    main()
