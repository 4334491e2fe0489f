"""One frame's particles."""

import ctypes
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._library import Attribute, FrameStruct, Handle

_SCALARS = ("<f4", "<f8", "<i4", "<u4")


@dataclass(frozen=True)
class Diagnostics:
    """Sums over all the particles, in the scene's own units. What is not known is NaN."""

    kinetic: float
    potential: float
    momentum: tuple[float, ...]
    angular_momentum: tuple[float, ...]


class _Column:
    """What numpy makes an array of, without a copy. The array keeps it, and so the frame, alive."""

    def __init__(self, owner: Handle, attribute: Attribute, count: int) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "shape": (count, attribute.components) if attribute.components > 1 else (count,),
            "typestr": _SCALARS[attribute.scalar],
            "data": (attribute.values, False),
        }


class Frame(Mapping[str, NDArray[Any]]):
    """The attributes by name, each with a row for a particle: `frame["P"]` is count × 3.

    The arrays are the caller's, and outlive the simulation or the bake.
    """

    def __init__(self, handle: Handle) -> None:
        frame = ctypes.cast(handle.pointer, ctypes.POINTER(FrameStruct)).contents
        attributes = frame.attributes[: frame.attribute_count]
        self.number: int = frame.number
        self.time: float = frame.time
        self.count: int = frame.count
        self.types: dict[str, str] = {_name(each): each.type.decode() for each in attributes}
        self.diagnostics: Diagnostics | None = None
        if frame.diagnostics:
            sums = tuple(frame.diagnostics.contents)
            self.diagnostics = Diagnostics(sums[0], sums[1], sums[2:5], sums[5:])
        self._arrays = {
            _name(each): np.asarray(_Column(handle, each, frame.count)) for each in attributes
        }

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            raise KeyError(f"{name}: the frame has only {', '.join(self)}; see output.attributes")
        return self._arrays[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._arrays)

    def __len__(self) -> int:
        return len(self._arrays)

    def __repr__(self) -> str:
        return f"<Frame {self.number}: {self.count} particles with {', '.join(self)}>"


def _name(attribute: Attribute) -> str:
    return str(attribute.name.decode(errors="replace"))
