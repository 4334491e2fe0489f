"""Writes Alembic files with what Blender's exporter never uses, and with mistakes."""

import hashlib
import struct
import sys
from dataclasses import dataclass, field

import numpy as np

TYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f2", "f4", "f8", "S1"]
ACYCLIC = sys.float_info.max / 32
OPERATIONS = ["scale", "translate", "rotate", "matrix", "rotate_x", "rotate_y", "rotate_z"]
BASES = ["none", "bezier", "bspline", "catmull_rom", "hermite", "power"]
DEGREES = ["cubic", "linear", "each"]


@dataclass
class Series:
    """A property. `sampling` counts the file's samplings from 1; 0 is one sample a second."""

    samples: list
    type: str = "f4"
    extent: int = 1
    sampling: int = 0
    array: bool = True
    metadata: str = ""


@dataclass
class Compound:
    members: dict
    metadata: str = ""


@dataclass
class Thing:
    metadata: str = ""
    properties: dict = field(default_factory=dict)
    children: dict = field(default_factory=dict)

    def visible(self, *states, sampling=0):
        self.properties["visible"] = Series(list(states), "i1", sampling=sampling, array=False)
        return self


def sized(text):
    return struct.pack("<I", len(text.encode())) + text.encode()


class Writer:
    """Bytes are data and lists are groups. Like ones are stored once."""

    def __init__(self):
        self.bytes = bytearray(b"Ogawa\xff\0\1" + bytes(8))
        self.places = {}
        self.things = {}

    def place(self, child):
        if isinstance(child, int):
            return child
        data = isinstance(child, bytes)
        if not child:
            return data << 63
        body = child if data else b"".join(struct.pack("<Q", self.place(item)) for item in child)
        if (data, body) not in self.places:
            self.places[data, body] = len(self.bytes) | data << 63
            self.bytes += struct.pack("<Q", len(child)) + body
        return self.places[data, body]

    def series(self, series):
        samples = [np.asarray(sample, series.type).tobytes() for sample in series.samples]
        changes = [i for i in range(1, len(samples)) if samples[i] != samples[i - 1]]
        first, last = (changes[0], changes[-1]) if changes else (0, 0)
        group = []
        for sample in samples[:1] + (samples[first : last + 1] if changes else []):
            group += [hashlib.md5(sample).digest() + sample] + [b""] * series.array
        word = (1 + series.array) | TYPES.index(series.type) << 4 | 0x300 | series.extent << 12
        return group, word, struct.pack("<4I", len(samples), first, last, series.sampling)

    def compound(self, members):
        groups, headers = [], b""
        for name, member in members.items():
            if isinstance(member, Compound):
                group, word, counts = self.compound(member.members), 0, b""
            else:
                group, word, counts = self.series(member)
            groups.append(group)
            headers += struct.pack("<I", word | 0xFF00008) + counts
            headers += sized(name) + sized(member.metadata)
        return [*groups, headers] if groups else []

    def thing(self, thing):
        if id(thing) not in self.things:
            children = thing.children.items()
            headers = b"".join(sized(name) + b"\xff" + sized(c.metadata) for name, c in children)
            group = [self.compound(thing.properties), *(self.thing(c) for _, c in children)]
            self.things[id(thing)] = self.place([*group, headers + bytes(32)])
        return self.things[id(thing)]


def archive(children, samplings=()):
    """Each sampling is a period, or ACYCLIC, and its times."""
    table = b"".join(
        struct.pack(f"<IdI{len(times)}d", 1, period, len(times), *times)
        for period, times in [(1, [0]), *samplings]
    )
    writer = Writer()
    top = writer.thing(Thing(children=children))
    root = writer.place([struct.pack("<i", 0), struct.pack("<i", 10808), top, b"", table, b""])
    writer.bytes[8:16] = struct.pack("<Q", root)
    return bytes(writer.bytes)


def schema(title, name, members, children=None):
    metadata = f"schema=AbcGeom_{title};schemaObjTitle=AbcGeom_{title}:{name}"
    return Thing(metadata, {name: Compound(members, f"schema=AbcGeom_{title}")}, children or {})


def transform(samples, children, inherits=True, sampling=0):
    """Each sample is a list of an operation's name and its values."""
    codes = [OPERATIONS.index(name) << 4 for name, _ in samples[0]]
    values = [np.concatenate([np.ravel(v) for _, v in sample]) for sample in samples]
    members = {
        ".inherits": Series([inherits], "?", array=False),
        ".ops": Series([codes], "u1", len(codes), array=False),
        ".vals": Series(values, "f8", len(values[0]), sampling, array=False),
        "isNotConstantIdentity": Series([True], "?", array=False),
    }
    return schema("Xform_v3", ".xform", members, children)


def instance(path):
    source = Series([np.frombuffer(path.encode() + b"\0", "S1")], "S1", array=False)
    return Thing("isInstance=1", {".instanceSource": source})


def param(scope, values, indices=None, type="f4", metadata=""):
    extent = np.shape(values)[1] if np.ndim(values) > 1 else 1
    metadata = f"geoScope={scope};{metadata}"
    if indices is None:
        return Series([values], type, extent, metadata=metadata)
    members = {".vals": Series([values], type, extent), ".indices": Series([indices], "u4")}
    return Compound(members, metadata)


def geometry(title, positions, sampling, members, params):
    members = {
        "P": Series(positions, "f4", 3, sampling, metadata="geoScope=vtx;interpretation=point"),
        ".selfBnds": Series([np.zeros(6)], "f8", 6, array=False, metadata="interpretation=box"),
        ".arbGeomParams": Compound(params or {}),
    } | members
    return schema(title, ".geom", members)


def mesh(positions, faces, sampling=0, params=None, **standard):
    """`positions` and `faces` are lists of samples. Faces are given anticlockwise."""
    counts = [[len(face) for face in sample] for sample in faces]
    corners = [[vertex for face in sample for vertex in face[::-1]] for sample in faces]
    members = {
        ".faceCounts": Series(counts, "i4", sampling=sampling),
        ".faceIndices": Series(corners, "i4", sampling=sampling),
    }
    return geometry("PolyMesh_v1", positions, sampling, members | standard, params)


def points(positions, ids=None, sampling=0, params=None, **standard):
    ids = ids or [np.arange(len(sample)) for sample in positions]
    members = {".pointIds": Series(ids, "u8", sampling=sampling)}
    members |= {f".{name}": member for name, member in standard.items()}
    return geometry("Points_v1", positions, sampling, members, params)


def curves(strands, degree="cubic", basis="none", periodic=False, params=None, members=None):
    kind = [DEGREES.index(degree), periodic, BASES.index(basis), BASES.index(basis)]
    members = {
        "nVertices": Series([[len(strand) for strand in strands]], "i4"),
        "curveBasisAndType": Series([kind], "u1", 4, array=False),
    } | (members or {})
    return geometry("Curve_v2", [np.concatenate(strands)], 0, members, params)
