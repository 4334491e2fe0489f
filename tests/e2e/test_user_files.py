"""Files as other programs save them: nothing is misread in silence, and advice works."""

import gzip
import io
import json
import shutil
import struct

import numpy as np
import pytest
from harness import FULL, ROOT

FIXTURES = ROOT / "tests/fixtures"
ONE_FRAME = {"time": {"frames": 1}}
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
FGA = "2,1,1,\n-1,-1,-1,\n1,1,1,\n1,0,0,\n1,0,0,\n"


def bgeo(**attributes):
    """One point at (1, 2, 3), with attributes of floats."""
    data = b"BgeoV" + struct.pack(">9i", 5, 1, 0, 0, 0, len(attributes), 0, 0, 0)
    for name, values in attributes.items():
        data += struct.pack(">H", len(name)) + name.encode() + struct.pack(">Hi", len(values), 0)
        data += bytes(4 * len(values))
    row = [1, 2, 3, 1, *(value for values in attributes.values() for value in values)]
    return data + struct.pack(f">{len(row)}f", *row) + b"\0\xff"


def ply(names, *rows):
    properties = "".join(f"property float {name}\n" for name in names.split())
    head = f"ply\nformat ascii 1.0\nelement vertex {len(rows)}\n{properties}end_header\n"
    return head + "\n".join(rows) + "\n"


def decode(srgb):
    return ((np.asarray(srgb) + 0.055) / 1.055) ** 2.4


def look(lodestone, scene, code=0, **options):
    lodestone.write("scene.json", ONE_FRAME | scene)
    return lodestone("info", "scene.json", code=code, **options).stderr


def source(name, **keys):
    return {"particles": [{"file": name, **keys}]}


def used_as(use, name, **keys):
    scene = {"particles": [{"count": 1}]}
    if use == "points":
        return source(name, **keys)
    if use == "collider":
        return scene | {"colliders": [{"type": "mesh", "file": name, **keys}]}
    if use in ("curve", "advect"):
        return scene | {"forces": [{"type": use, "file": name, **keys}]}
    return {"particles": [{"count": 1, "shape": {"type": use, "file": name, **keys}}]}


def test_what_sources_read(lodestone):
    wide = ",".join(f"c{i}k" for i in range(2000))
    splat = ply("x y z f_dc_0 f_dc_1 f_dc_2", "1 2 3 1 0 -9")
    colored = {"inherit": ["Cd"]}
    skipping = {"skip_invalid": True}
    # Each gives one particle at (1, 2, 3).
    cases = [
        ("a.bgeo", bgeo(velocity=[4, 5, 6], Radius=[2]), {}, {"v": [4, 5, 6], "pscale": 2}),
        ("b.bgeo", bgeo(velocity=[4, 5, 6], v=[7, 8, 9]), {}, {"v": [7, 8, 9]}),
        ("bake/c.bgeo", bgeo(velocity=[4, 5, 6]), {}, {"v": [0, 0, 0]}),
        ("d.bgeo.gz", gzip.compress(bgeo(life=[0.5, 10])), {}, {"age": 0.5, "life": 10}),
        ("e.csv", 'x,y,z,t,t,radius,n\n1,2,3,nan,1,,"1,500"\n', {"radius": 3}, {"pscale": 3}),
        ("f.csv", f"{wide},Heat,x,y,z\n{'9,' * 2000}7,1,2,3\n", {}, {"heat": 7}),
        ("g.ply", ply("x y z", "-inf 0 0", "1 2 3", "nan nan nan"), skipping, {}),
        (
            "h.csv",
            "x,y,z,heat,r,g,b,other\n,0,0,1,0,0,0,1\n0,0,0,NA,0,0,0,1\n0,0,0,NA,0,0,0,1\n"
            "0,0,0,NA,nan,0,0,1\n1,2,3,7,255,51,0,nan\n",
            skipping,
            {"heat": 7, "Cd": [1, decode(0.2), 0]},
        ),
        ("i.xyz", "nan nan nan\n" * 1200 + "1 2 3\n0 inf 0\n", skipping, {}),
        ("j.obj", "v nan 0 0\nv 1 2 3\n", skipping, {}),
        ("k.xyz", "1 2 3 255 51 0\n", colored, {"Cd": [1, decode(0.2), 0]}),
        ("l.pts", "1\n1 2 3 -900 255 51 0\n", colored, {"Cd": [1, decode(0.2), 0]}),
        ("m.xyz", "1 2 3 255 51 0\n", {"color_space": "linear"}, {"Cd": [1, 0.2, 0]}),
        ("n.ply", splat, colored, {"Cd": [decode(0.7820948), decode(0.5), 0]}),
        ("o.obj", "# Blender 5\nv 1 2 3 .349 1 0\n", {"color_space": "srgb"}, {"Cd": [0.1, 1, 0]}),
        ("p.csv", "h,lat,lon,q\n3,2,1,7\n", {"columns": ["z", "y", "x", "heat"]}, {"heat": 7}),
        ("q.txt", "0 1 2 3 4 5 6\n", {"columns": ["", *"xyz", "vx", "vy", "vz"]}, {"v": [4, 5, 6]}),
    ]
    lodestone.write("bake/manifest.json", {})
    for name, content, _, _ in cases:
        lodestone.write(name, content)
    scene = {
        "time": {"frames": 1},
        "attributes": {"heat": {}},
        "particles": [{"file": name, **keys} for name, _, keys, _ in cases],
        "output": {"attributes": "P,v,age,life,pscale,Cd,heat"},
    }
    messages = look(lodestone, scene)
    assert "warning" not in messages
    assert "skip_invalid leaves out 4 of 5 rows" in messages
    rows = lodestone.bake(scene)[0]
    for row, (name, _, _, expected) in zip(rows, cases, strict=True):
        for attribute, value in ({"P": [1, 2, 3]} | expected).items():
            np.testing.assert_allclose(row[attribute], value, rtol=2e-3, err_msg=name)


NAMED = "name,x,y,z\na,1,2,3\n"
SIX = "x,y,z\n" + "1,2,3\n" * 6
TO_WARN = [
    ("0,1,2\n1.5,2.5,3.5\n", "taken for a header", 1, "x,y,z\n1.5,2.5,3.5\n"),
    ("0,1,2\n1,2,3\n", "may be a header", 2, "x,y,z\n0,1,2\n1,2,3\n"),
    ("0,5.5,1,1\n1,7.5,1,1\n2,6.5,1,1\n", "number the rows", 3, "i,x,y,z\n0,5.5,1,1\n"),
    (NAMED + "b,4,5,6\nTotal,5,7,9\n", ':4: the row "Total" sums up', 2, NAMED),
    (NAMED + "Max,4,5,6\n", "may sum up", 2, "name,x,y,z\nMax,4,5,6\na,1,2,3\n"),
    (SIX + "6,12,18\n", "may sum up", 7, SIX),
    (NAMED + "#1,4,5,6\n%2,4,5,6\n", "and 1 more are left out", 1, NAMED + '"#1",4,5,6\n'),
    ("#1,4,5,6\na,1,2,3\n", ":1: the row", 1, "# 1,4,5,6\na,1,2,3\n"),
    ("1\n1 2 3\n4 5 6\n", "promises 1 points, and the 2", 2, "2\n1 2 3\n4 5 6\n"),
    ("3\n1 2 3\n", "promises 3 points", 1, "1 2 3\n"),
    ("1\nO 1 2 3\nH 4 5 6\n", "taken for a title", 1, "2\nO 1 2 3\nH 4 5 6\n"),
    ("nan nan nan\n1 2 3\n", "at its start", 1, "1 2 3\n"),
    ("1,500\t2,000\t3,000\n", "read with a decimal comma", 1, "1,5000\t2,000\t3,000\n"),
    ("1.500;2.000;3.000\n", "read with a decimal point", 1, "1500;2000;3000\n"),
    ("1.500\t2\t3\n", "read with a decimal point", 1, "1500\t2\t3\n"),
    ("1.500;2;3\n", "read with a decimal point", 1, "1.5000;2;3\n"),
]


@pytest.mark.parametrize(("table", "words", "count", "mended"), TO_WARN)
def test_doubtful_rows_get_a_warning(lodestone, table, words, count, mended):
    lodestone.write("a.csv", table)
    result = lodestone("info", "a.csv", "--json")
    assert (result.json["count"], words in result.stderr) == (count, True), result.stderr
    assert words in look(lodestone, source("a.csv"))
    lodestone.write("a.csv", mended)
    assert look(lodestone, source("a.csv")) == ""


HEAT = {"attributes": {"heat": {}}}


@pytest.mark.parametrize(
    ("name", "content", "code", "words", "cure"),
    [
        ("a.csv", "x,y,z\n1,2,3\n4,,6\n", 2, ':3: the cell of "y"', {"skip_invalid": True}),
        ("a.csv", "nan,nan,nan\n1,2,3\n", 2, ':1: x: "nan"', {"skip_invalid": True}),
        ("a.csv", "x,y,z,heat\n1,2,3,4\n1,2,3,?\n", 2, ':3: heat: "?"', {"skip_invalid": True}),
        ("a.ply", ply("x y z heat", "1 2 3 4", "1 2 3 nan"), 2, "row 2", {"skip_invalid": True}),
        ("a.csv", "lat,lon,h\n1,2,3\n", 2, "not name a position", {"columns": [*"xyz"]}),
        ("a.xyz", "1 2 3 255 0 0\n", 0, "may be a colour", {"inherit": ["Cd"]}),
        ("a.xyz", "1 2 3 255 0 0\n", 0, "may be a colour", {"color": 1}),
        ("a.ply", ply("x y z f_dc_0 f_dc_1 f_dc_2", "1 2 3 0 0 0"), 0, "splats", {"color": 1}),
        ("a.obj", "# Blender 5\nv 1 2 3 1 1 0\n", 0, "too pale", {"color_space": "srgb"}),
    ],
)
def test_the_key_that_a_message_names_cures_it(lodestone, name, content, code, words, cure):
    lodestone.write(name, content)
    message = look(lodestone, source(name) | HEAT, code)
    assert words in message
    assert all(f'"{key}"' in message for key in cure)
    assert "warning" not in look(lodestone, source(name, **cure) | HEAT)


@pytest.mark.parametrize(
    ("name", "content", "code", "words"),
    [
        ("a.csv", "x,y,z,heat,heat\n1,2,3,4,5\n", 2, 'two columns are named "heat"'),
        ("a.csv", 'x,y,z,heat\n1.5,2,3,"1,500"\n', 2, "use one decimal mark"),
        ("a.csv", "x,y,z,heat\n1,2,3,4\n1,2,3,\n1,2,3,4\n1,2,3,5 K\n", 2, ':5: heat: "5 K"'),
        ("a.csv", "x,y,z,heat\n1,2,3,16777217\n1,2,3,\n", 2, "is empty"),
        ("a.csv", "x,y,z,heat\n1,2,3,12%\n", 0, 'passed over as text, for cells such as "12%"'),
    ],
)
def test_a_bad_column_troubles_only_a_scene_that_uses_it(lodestone, name, content, code, words):
    lodestone.write(name, content)
    assert look(lodestone, source(name)) == ""
    assert words in look(lodestone, source(name, skip_invalid=True) | HEAT, code)


def test_attributes_that_cannot_be_used(lodestone):
    lodestone.write("a.bgeo", bgeo(mass=[1, 2, 3]))
    assert '"mass" is passed over' in look(lodestone, source("a.bgeo"))
    assert look(lodestone, source("a.bgeo", mass=2)) == ""
    assert "has no colour" in look(lodestone, source("a.bgeo", inherit=["Cd"]), 2)
    assert "tables of text" in look(lodestone, source("a.bgeo", columns=[*"xyz"]), 2)
    lodestone.write("a.obj", TRIANGLE.replace("0\n", "0 nan 1 1\n") + "vt nan 0\nf 1/1 2/1 3/1\n")
    scene = used_as("mesh", "a.obj")
    for inherit, code in [([], 0), (["N"], 0), (["Cd"], 2), (["uv"], 2)]:
        scene["particles"][0]["inherit"] = inherit
        assert ("NaN" in look(lodestone, scene, code)) == (code == 2)


def test_skipping_other_rows_stops_interpolation(plain_lodestone):
    """Or an attractor would travel from one point of the scan to another."""
    lodestone = plain_lodestone
    lodestone.write("s.0.csv", "x,y,z\n1,0,0\n,,0\n")
    lodestone.write("s.1.csv", "x,y,z\n,,0\n-50,0,0\n")
    lodestone.write("t.0.csv", "x,y,z\n1,0,0\n")
    lodestone.write("t.1.csv", "x,y,z\n-50,0,0\n-50,0,0\n")
    scene = {"time": {"frames": 2, "substeps": 4}, "particles": [{"count": 1}]}
    skipped, held = (
        lodestone.bake(scene | {"attractors": [{"file": name, "skip_invalid": True}]})[1]["v"]
        for name in ("s.#.csv", "t.#.csv")
    )
    assert skipped[0, 0] > 0
    np.testing.assert_allclose(skipped, held, rtol=1e-6)


def fingerprint(lodestone, scene):
    lodestone.write("scene.json", ONE_FRAME | scene)
    return lodestone("info", "scene.json", "--json").json["fingerprint"]


def saved(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


SEEDS = ROOT / "tests/fuzz/seeds/points"
INPUTS = [
    *(("points", SEEDS / f"frame.{kind}") for kind in ("bgeo", "npy", "ply", "usdc", "vtp")),
    ("points", SEEDS / "header.csv"),
    ("collider", FIXTURES / "blender/figure.0001.obj"),
    ("collider", FIXTURES / "blender/figure.stl"),
    ("collider", FIXTURES / "blender/shot.abc"),
    ("advect", FIXTURES / "volumes/turned.vdb"),
    ("image", FIXTURES / "volumes/half.exr"),
    ("image", ROOT / "docs/images/dust.png"),
    ("advect", ("a.fga", FGA.encode("utf-16"))),
    ("advect", ("a.npy", saved(np.ones((2, 2, 2, 3))))),
]


@pytest.mark.parametrize(("use", "file"), INPUTS)
def test_every_format_may_be_gzipped(lodestone, use, file):
    name, data = file if isinstance(file, tuple) else (file.name, file.read_bytes())
    members = gzip.compress(data[:3]) + gzip.compress(data[3:]) + bytes(5)
    lodestone.write(name, data)
    lodestone.write(f"{name}.GZ", gzip.compress(data))
    lodestone.write(f"packed/{name}", members)
    plain = fingerprint(lodestone, used_as(use, name))
    assert fingerprint(lodestone, used_as(use, f"packed/{name}")) == plain
    facts = [lodestone("info", each, "--json").json | {"path": ""} for each in (name, f"{name}.GZ")]
    assert facts[0] == facts[1]


def test_bad_gzip_is_refused(lodestone, plain_lodestone):
    whole = gzip.compress(b"1 2 3\n" * 9)
    for data, words in [
        (whole[:-3], "cut short"),
        (whole[:-8] + bytes(8), "damaged"),
        (whole + b"4 5 6\n", "damaged"),
        (gzip.compress(whole), "gzip twice"),
    ]:
        lodestone.write("a.xyz.gz", data)
        assert words in lodestone("info", "a.xyz.gz", code=2).stderr
    lodestone.write("a.xyz.gz", gzip.compress(bytes(10**6)) * 300)
    assert "unpacks to more than 256.0 MB" in plain_lodestone("info", "a.xyz.gz", code=2).stderr


PTX = "2\n1\n0 0 0\n1 0 0\n0 1 0\n0 0 1\n1 0 0 0\n0 1 0 0\n0 0 1 0\n0 0 0 1\n1 2 3 .5\n4 5 6 .5\n"
PACKED = "ply\nformat ascii 1.0\nelement chunk 0\nelement vertex 0\nproperty uint packed_position\n"
STRANGERS = [
    ("a.fga", FGA, "FGA"),
    ("a.txt", FGA, "FGA"),
    ("a.geo", '[\n\t"fileversion","19.5",\n"pointcount",1,\n[1,2,3]]', "Houdini's text"),
    ("a.ptx", PTX, "PTX"),
    ("a.ply", PACKED + "end_header\n", "splats"),
    ("a.spz", gzip.compress(b"NGSP\2\0\0\0"), "splats"),
    ("a.splat", struct.pack("8f", *range(8)), "splats"),
    ("a.off", "OFF\n3 0 0\n1 2 3\n4 5 6\n7 8 9\n", "OFF"),
    ("a.pcd", "# .PCD v0.7\nFIELDS x y z\n", "PCD"),
    ("a.usda", '#usda 1.0\ndef Mesh "a" {}\n', "USD"),
    ("b.usda", "#usda 1.0\nasset manifestAssetPath = @./b.manifest.usda@\n", "USD"),
    ("a.usdc", (SEEDS / "frame.usdc").read_bytes(), "USD"),
    ("a.bgeo", b"\x7fNSJb[", "modern bgeo"),
    ("a.fbx", b"Kaydara FBX Binary  \0", "FBX"),
    ("a.xlsx", b"PK\3\4\0\0", "zip"),
    ("a.las", b"LASF\0\0", "LAS"),
    ("a.vdb", (FIXTURES / "volumes/turned.vdb").read_bytes(), "OpenVDB"),
    ("a.png", (ROOT / "docs/images/dust.png").read_bytes(), "PNG"),
]


def test_advice_about_another_kind_of_file_works(lodestone):
    """Every format that a cure names is accepted for the same use."""
    shutil.copy(FIXTURES / "blender/shot.abc", lodestone.folder)
    shutil.copy(SEEDS / "frame.usdc", lodestone.folder)
    faces = "element face 1\nproperty list uchar int vertex_indices\n"
    faces += "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header"
    rows = ("0 0 0", "1 0 0", "0 1 0")
    lodestone.write("m.ply", ply("x y z", *rows).replace("end_header", faces) + "3 0 1 2\n0 1\n")
    lodestone.write("m.obj", TRIANGLE + "l 1 2\n")
    lodestone.write("m.csv", "1,2,3\n")
    lodestone.write("m.npy", saved(np.ones((1, 3))))
    lodestone.write("m.bhclassic", bgeo())
    files = {"Alembic": "shot.abc", ".usdc": "frame.usdc", ".bhclassic": "m.bhclassic"}
    files |= {"PLY": "m.ply", ".ply": "m.ply", "OBJ": "m.obj", "CSV": "m.csv", "npy": "m.npy"}
    followed = set()
    for name, content, _ in STRANGERS:
        lodestone.write(name, content)
    for use, key in [("points", "particles"), ("collider", "colliders"), ("curve", "forces")]:
        strangers = [each for each in STRANGERS if (use, each[0]) != ("points", "a.usdc")]
        scene = used_as(use, "") | {key: [used_as(use, each[0])[key][0] for each in strangers]}
        for line, (name, _, kind) in zip(
            look(lodestone, scene, 2).splitlines(), strangers, strict=True
        ):
            cause, cure = line.split("; ", 1)
            assert kind in cause.split("this file is")[1]
            named = {(use, file) for word, file in files.items() if word in cure}
            moved = [each for each in ("volume", "advect", "image") if f'"{each}"' in cure][-1:]
            named |= {(each, "a.fga" if "rename" in cure else name) for each in moved}
            assert named, line
            followed |= named
    for use, name in sorted(followed):
        look(lodestone, used_as(use, name))


def test_a_misnamed_file_is_renamed_only_if_that_helps(lodestone):
    for name in ("a.ply", "a.obj"):
        lodestone.write(name, "1,2,3\n4,5,6\n")
        assert "rename it to .csv" in look(lodestone, source(name), 2)
        assert "rename" not in look(lodestone, used_as("collider", name), 2)
    lodestone.write("a.csv", "1,2,3\n4,5,6\n")
    look(lodestone, source("a.csv"))
    lodestone.write("b.csv", "lat,lon,h\n1,2,3\n4,5,6\n")
    assert '"columns"' in look(lodestone, used_as("curve", "b.csv"), 2)
    look(lodestone, used_as("curve", "b.csv", columns=[*"xyz"]))


def test_a_golden_and_a_bake_from_before_the_correction(plain_lodestone):
    """Stand-ins for the release's: of a table that gives the points which it read."""
    lodestone = plain_lodestone
    lodestone.write("scene.json", source("a.csv") | {"time": {"frames": 2}})
    lodestone.write("a.csv", NAMED + "b,4,5,6\nc,5,7,9\n")
    lodestone("check", "scene.json", "--update")
    lodestone("run", "scene.json", "-o", "bake", "--frames", "0")
    assert json.loads((lodestone.folder / "bake/manifest.json").read_text())["corrections"] == []
    lodestone.write("a.csv", NAMED + "b,4,5,6\nTotal,5,7,9\n")
    failure = lodestone("check", "scene.json", code=1)
    assert 'correction "point_files"' in failure.stdout + failure.stderr
    refusal = lodestone("run", "scene.json", "-o", "bake", "--resume", code=2).stderr
    assert "correction point_files" in refusal


def test_diff_refuses_what_it_would_not_compare(lodestone):
    for table, words in [
        (",".join(["1"] * 140), "more than 128 attributes"),
        ("x,y,z,t,t\n1,2,3,4,5\n", "two columns"),
        ("x,y,z,t\n1,2,3,4\n1,2,3,four\n", "is not a number"),
    ]:
        lodestone.write("a.csv", table)
        assert words in lodestone("diff", "a.csv", "a.csv", code=2).stderr


def test_the_limit_of_columns(plain_lodestone):
    lodestone = plain_lodestone
    for width, code in [(16384 if FULL else 1100, 0), (16385, 2)]:
        lodestone.write("a.csv", ",".join(["1"] * width) + "\n")
        assert ("16384 columns" in look(lodestone, source("a.csv"), code)) == (code == 2)
