"""What is read from OBJ, PLY and STL as meshes and as curves."""

import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose
from printed_clips import at_corners, face_normals, run, samples

SQUARE = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


def lines(word, rows):
    return "".join(f"{word} {' '.join(map(str, row))}\n" for row in rows)


def ply(encoding, **elements):
    """Each element is {"float x": values, "list uchar int NAME": lists, ...}."""
    codes = {"float": "f", "int": "i", "uchar": "B", "ushort": "H"}
    header, body = [f"ply\nformat {encoding} 1.0"], b""
    for name, columns in elements.items():
        rows = list(zip(*columns.values(), strict=True))
        header += [f"element {name} {len(rows)}", *(f"property {column}" for column in columns)]
        for row in rows:
            items = []
            for column, value in zip(columns, row, strict=True):
                kind = codes[column.split()[-2]]
                listed = column.startswith("list")
                items += (
                    [("B", len(value)), *((kind, v) for v in value)] if listed else [(kind, value)]
                )
            if encoding == "ascii":
                body += lines("", [[value for _, value in items]]).encode()
            else:
                order = ">" if "big" in encoding else "<"
                body += b"".join(struct.pack(order + kind, value) for kind, value in items)
    return "\n".join([*header, "end_header\n"]).encode() + body


def floats(names, rows):
    return {f"float {name}": rows[:, i].tolist() for i, name in enumerate(names.split())}


def stl(triangles, title=b"solid, though binary"):
    facets = b"".join(struct.pack("<12fH", 0, 0, 0, *np.ravel(corners), 0) for corners in triangles)
    return title.ljust(80) + struct.pack("<I", len(triangles)) + facets


def ascii_stl(triangles):
    facet = "facet normal 0 0 0\nouter loop\n%sendloop\nendfacet\n"
    return f"solid a\n{''.join(facet % lines('vertex', each) for each in triangles)}endsolid a\n"


def stars(seed):
    """Polygons in the plane z = 0, many of them concave, with their vertices in no order."""
    random, places, faces = np.random.default_rng(seed), [], []
    for count in random.integers(3, 9, 12):
        angles = (np.arange(count) + random.uniform(0, 0.4, count)) * 2 * np.pi / count
        ring = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
        faces.append(np.arange(count) + len(places))
        places += list(ring * random.uniform(0.2, 1, (count, 1)))
    order = random.permutation(len(places))
    return np.float32(places)[np.argsort(order)], [order[face].tolist() for face in faces]


def decode(encoded):
    encoded = np.asarray(encoded, float)
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)


@pytest.mark.parametrize("seed", range(3))
def test_an_objs_values_stay_with_their_corners(lodestone, seed):
    places, faces = stars(seed)
    count = len(places)
    text = lines("v", places) + lines("vt", 2 * places[::-1, :2]) + lines("vn", places + 3)
    text += lines("f", [[f"{i + 1}/{count - i}/{i - count}" for i in face] for face in faces])
    (mesh,) = samples(lodestone.write("a.obj", text), "mesh")
    corners = mesh.P[mesh.triangles.ravel()]
    assert len(mesh.triangles) == sum(len(face) - 2 for face in faces)
    assert_allclose(face_normals(mesh)[:, 2], 1)
    assert_allclose(at_corners(mesh, "uv"), 2 * corners[:, :2], atol=1e-6)
    assert_allclose(at_corners(mesh, "N"), corners + 3, atol=1e-6)


def test_a_corner_without_a_normal_takes_its_triangles(lodestone):
    text = SQUARE + "vn 1 0 0\nvn nan nan nan\nf 1/9/1 2/9/2 3\nf 1 4 3\nf 1 1 2\n"
    (mesh,) = samples(lodestone.write("a.obj", text), "mesh")
    assert list(mesh.corners) == ["N"]
    expected = [[1, 0, 0]] + [[0, 0, 1]] * 2 + [[0, 0, -1]] * 3 + [[0, 0, 0]] * 3
    assert mesh.corners["N"].tolist() == expected


@pytest.mark.parametrize(
    "encoding, uv",
    [
        ("ascii", "s t"),
        ("binary_little_endian", "u v"),
        ("binary_big_endian", "texture_u texture_v"),
    ],
)
def test_a_plys_values_of_vertices_and_faces(lodestone, encoding, uv):
    places, faces = stars(3)
    vertex = floats("x y z", places) | floats("nx ny nz", places + 3) | floats(uv, 2 * places)
    vertex["uchar dust"] = list(range(len(places)))
    face = {"int part": list(range(len(faces))), "list uchar int vertex_indices": faces}
    face |= {f"uchar {name}": [20 * part for part in face["int part"]] for name in ("r", "g", "b")}
    (mesh,) = samples(lodestone.write("a.ply", ply(encoding, vertex=vertex, face=face)), "mesh")
    assert_allclose(mesh.vertices["N"], places + 3, atol=1e-6)
    assert_allclose(mesh.vertices["uv"], 2 * places[:, :2], atol=1e-6)
    assert mesh.vertices["dust"].ravel().tolist() == vertex["uchar dust"]
    owners = {corner: part for part, corners in enumerate(faces) for corner in corners}
    parts = np.array([[owners[corner]] for corner in mesh.triangles.ravel()])
    assert np.array_equal(mesh.corners["part"], parts)
    assert_allclose(mesh.corners["Cd"], decode(20 * parts / 255).repeat(3, axis=1), rtol=1e-6)


def test_a_plys_list_of_texture_coordinates(lodestone):
    places, faces = stars(4)
    face = {"list uchar int vertex_index": faces}
    face["list uchar float texcoord"] = [places[corners, :2].ravel() for corners in faces]
    file = lodestone.write("a.ply", ply("ascii", vertex=floats("x y z", places), face=face))
    (mesh,) = samples(file, "mesh")
    assert_allclose(mesh.corners["uv"], places[mesh.triangles.ravel(), :2], atol=1e-6)


@pytest.mark.parametrize("write", [stl, ascii_stl])
def test_stl_is_welded(lodestone, write):
    random = np.random.default_rng(5)
    triangles = random.integers(-3, 4, (300, 3, 3)) * random.choice([-0.5, 0.5], (300, 3, 3))
    assert np.signbit(triangles[triangles == 0]).any()
    (mesh,) = samples(lodestone.write("a.model", write(triangles)), "mesh")
    assert np.array_equal(mesh.P[mesh.triangles], triangles)
    assert len(mesh.P) == len(np.unique(triangles.reshape(-1, 3) + 0.0, axis=0))


def test_curves(lodestone):
    edge = {"int vertex2": [1, 0], "float crease": [0, 0], "int vertex1": [2, 1]}
    edges = ply("binary_little_endian", vertex=floats("x y z", np.eye(3)), edge=edge)
    files = {
        "a.obj": (SQUARE + "f 1 2 3\nl 1 2/1 -1\nl 3 2\n", [[0, 1], [1, 3], [2, 1]]),
        "a.ply": (edges, [[2, 1], [1, 0]]),
        "b.obj": (SQUARE, [[0, 1], [1, 2], [2, 3]]),
        "a.csv": ("0,0,0\n1,2,3\n4,5,6\n", [[0, 1], [1, 2]]),
    }
    for name, (content, expected) in files.items():
        (curves,) = samples(lodestone.write(name, content), "curves")
        assert (curves.lines.tolist(), len(curves.triangles)) == (expected, 0), name


def test_a_quad_that_turns_concave_keeps_its_triangles(lodestone):
    """Each run of samples is cut as its first is. An empty sample ends a run."""
    dented = SQUARE.replace("v 1 0 0", "v 0.3 0.7 0")
    for frame, text in enumerate([SQUARE, dented, None, dented, SQUARE, SQUARE]):
        lodestone.write(f"a.{frame}.obj", f"{text}f 1 2 3 4\n" if text else "# nothing\no a\n")
    clip = samples(lodestone.folder / "a.#.obj", "mesh")
    assert [sample.topology for sample in clip] == [0, 0, 2, 3, 3, 3]
    for sample in clip:
        assert np.array_equal(sample.triangles, clip[sample.topology].triangles)
    assert len(clip[2].triangles) == 0
    assert not np.array_equal(clip[0].triangles, clip[3].triangles)
    assert_allclose(face_normals(clip[3])[:, 2], 1)


def test_z_up_turns_positions_velocities_and_normals(lodestone):
    lodestone.write("a.csv", "x,y,z,vx,vy,vz,nx,ny,nz,ax,ay,az\n1,2,3,4,5,6,7,8,9,1,2,3\n")
    scene = {
        "time": {"frames": 1},
        "attributes": {"N": {"type": "vec3"}, "a": {"type": "vec3"}},
        "particles": [{"file": "a.csv", "up_axis": "Z"}],
        "output": {"attributes": ["P", "v", "N", "a"]},
    }
    (point,) = lodestone.bake(scene)[0]
    assert [part.tolist() for part in point] == [[1, 3, -2], [4, 6, -5], [7, 9, -8], [1, 2, 3]]


def test_color_spaces(lodestone):
    shares = np.arange(256) / 255
    kinds = {"uchar": shares * 255, "ushort": shares * 65535, "float": shares**4 * 50}
    sources, expected = [], []
    for kind, values in kinds.items():
        stored = values.tolist() if kind == "float" else np.rint(values).astype(int).tolist()
        vertex = floats("x y z", np.zeros((256, 3)))
        vertex |= {f"{kind} {name}": stored for name in ("red", "green", "blue")}
        lodestone.write(f"{kind}.ply", ply("binary_little_endian", vertex=vertex))
        plain = values if kind == "float" else shares
        usual = plain if kind == "float" else decode(plain)
        for space, colors in {"auto": usual, "linear": plain, "srgb": decode(plain)}.items():
            sources.append({"file": f"{kind}.ply", "color_space": space})
            expected += list(colors)
    made = lodestone.bake({"time": {"frames": 1}, "particles": sources})[0]
    assert_allclose(made["Cd"][:, 1], expected, rtol=5e-7)


TRIANGLE = [np.eye(3)]
MISTAKES = [
    ("a.usda", "#usda 1.0\n", "mesh", "is USD, which Lodestone does not read as geometry"),
    ("a.usd", b"PXR-USDC\0\0", "curves", "export Alembic, or an OBJ or PLY sequence"),
    ("a.usdz", b"PK\3\4\0", "points", "is USD"),
    ("a.fbx", b"Kaydara FBX Binary  \0", "points", "is FBX"),
    ("a.fbx", "; FBX 7.4.0 project file\n", "mesh", "export Alembic"),
    ("a.gltf", '{"asset": {}}', "mesh", "is glTF"),
    ("a.glb", b"glTF\2\0\0\0", "mesh", "export Alembic"),
    ("a.stl", stl(TRIANGLE * 2)[:-1], "mesh", "cut short, or not STL: its header promises 2"),
    ("a.stl", stl([np.eye(3) + np.inf]), "mesh", "face 1: a corner's position is not a finite"),
    ("a.stl", ascii_stl(TRIANGLE)[:-11], "mesh", 'cut short before "endsolid"'),
    ("a.stl", ascii_stl([np.eye(3)[:2]]), "mesh", "a.stl:6: a facet needs 3 vertices"),
    ("a.obj", SQUARE + "vn 0 0 1\nf 1//1 2//2 3//1\n", "mesh", "a.obj:6: the face uses normal 2"),
    ("a.obj", SQUARE + "l 1 5\n", "curves", "a.obj:5: the line uses vertex 5"),
    ("a.obj", SQUARE + "f 1 2 3\n", "curves", "has faces and no lines"),
    ("a.obj", SQUARE + "curv 0 1 1 2 3 4\n", "curves", "export them as lines"),
    ("a.csv", "1,2,3\n", "curves", "at least two points"),
]


@pytest.mark.parametrize("name, content, kind, words", MISTAKES, ids=[row[3] for row in MISTAKES])
def test_mistakes_are_named(lodestone, name, content, kind, words):
    done = run(lodestone.write(name, content), kind, [])
    assert done.returncode == 2
    assert name in done.stderr and words in done.stderr


def test_what_a_scene_does_not_use_is_neither_checked_nor_in_its_fingerprint(lodestone):
    source = {"count": 5, "shape": {"type": "mesh", "file": "a.obj"}}
    lodestone.write("s.json", {"time": {"frames": 1}, "particles": [source]})
    prints = []
    for text in ("f 1 2 3", "vt ? ?\nvn 0 0 1\nl 9 9\nf 1/7/7 2/x 3", "f 1 2 4"):
        lodestone.write("a.obj", SQUARE + text)
        prints.append(lodestone("info", "s.json", "--json").json["fingerprint"])
    assert prints[0] == prints[1] != prints[2]
