"""Reading a bake."""

import ctypes
import operator
import os
from collections.abc import Iterator
from pathlib import Path
from typing import SupportsIndex

from ._library import Handle, encode, library
from .frame import Frame


class Bake:
    """A bake in any format. It holds no file open, and any number of threads may read it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = os.fspath(path)
        self._place = Path(path).absolute()
        self._handle = Handle("bake_close")
        self._handle.make("bake_open", encode(path))
        count = ctypes.c_size_t()
        numbers = library.lodestone_bake_frames(self._handle.pointer, count)
        self.frames: list[int] = numbers[: count.value]
        self._present = frozenset(self.frames)

    def __getitem__(self, number: SupportsIndex) -> Frame:
        """The frame of that number, which may be negative: -1 is not the last."""
        number = operator.index(number)
        if number not in self._present:
            raise KeyError(f"{self.path} has no frame {number}; `frames` lists those that it has")
        frame = Handle("frame_free")
        frame.make("bake_read", self._handle.pointer, number)
        return Frame(frame)

    def __contains__(self, number: object) -> bool:
        return number in self._present

    def __iter__(self) -> Iterator[Frame]:
        return (self[number] for number in self.frames)

    def __len__(self) -> int:
        return len(self.frames)

    def __reduce__(self) -> tuple[type["Bake"], tuple[Path]]:
        """A copy, in this process or another, opens the bake again."""
        return Bake, (self._place,)

    def __repr__(self) -> str:
        return f"<Bake {self.path!r}: {len(self)} frames>"


def open(path: str | os.PathLike[str]) -> Bake:
    """Opens a bake's folder; or one frame or point file, which is then frame 0."""
    return Bake(path)
