"""The samples that a clip gives, through tests/formats/print_clip.c."""

import json
import subprocess
from types import SimpleNamespace

import numpy as np
from harness import BUILD


def run(file, kind, paths, fps=1, up="Y", colors="auto"):
    command = [BUILD / "tests/formats/print_clip", file, kind, str(fps), up, colors, *paths]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert "Sanitizer" not in done.stderr and "runtime error:" not in done.stderr, done.stderr
    return done


def samples(file, kind, *paths, **options):
    done = run(file, kind, paths, **options)
    assert done.returncode == 0, done.stderr
    return [
        SimpleNamespace(
            frame=sample["frame"],
            topology=sample["topology"],
            P=np.reshape(sample["vertices"]["P"], (-1, 3)),
            vertices={name: np.array(rows) for name, rows in sample["vertices"].items()},
            corners={name: np.array(rows) for name, rows in sample["corners"].items()},
            triangles=np.array(sample["triangles"], int).reshape(-1, 3),
            lines=np.array(sample["lines"], int).reshape(-1, 2),
        )
        for sample in json.loads(done.stdout)
    ]


def refusal(file, kind, *paths):
    done = run(file, kind, paths)
    assert done.returncode == 2, done.stderr
    assert done.stderr.startswith(f"{file}: "), done.stderr
    return done.stderr


def at_corners(sample, name):
    if name in sample.corners:
        return sample.corners[name]
    return sample.vertices[name][sample.triangles.ravel()]


def face_normals(sample):
    a, b, c = sample.P[sample.triangles.T]
    normals = np.cross(b - a, c - a)
    return normals / np.linalg.norm(normals, axis=1, keepdims=True)


def volume(sample):
    """Of a closed mesh; negative if it is inside out."""
    return np.linalg.det(sample.P[sample.triangles]).sum() / 6
