"""Running a scene, a frame at a time."""

import ctypes
import json
import operator
import os
from collections.abc import Mapping
from typing import Any, NoReturn, Self

import numpy as np

from . import devices
from ._library import Handle, encode, library
from .errors import InvalidError
from .frame import Frame


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a scene cannot hold {value!r}")


def _as_json(value: object, place: str) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False)
    except ValueError as error:
        raise InvalidError(f"{place}: {error}") from None


class Simulation:
    """Yields the frames that a bake of the scene would hold, bit for bit, and writes nothing.

    `scene` is a file's path, or a dict, whose own paths start from the working directory. `set`
    maps paths such as "field.strength" to values, which may be numpy's; None removes a key. `wedge`
    picks one of a sweep. `device` is an index, a part of a name, a UUID or a PCI address, and
    `timeout` the seconds that one piece of its work may take.
    """

    def __init__(
        self,
        scene: str | os.PathLike[str] | Mapping[str, Any],
        set: Mapping[str, Any] | None = None,
        *,
        wedge: int | None = None,
        device: int | str | None = None,
        require_gpu: bool = False,
        timeout: float = 300,
    ) -> None:
        self._scene, self._simulation = Handle("scene_free"), Handle("simulation_free")
        self._device: Handle | None = None
        self._wish = (None if device is None else str(device), require_gpu, timeout)
        self._waiting = Handle("frame_free")  # so that Ctrl-C or a warning loses no frame
        self._ended = self._stepping = self._closed = False
        if not timeout > 0:
            raise InvalidError(f"timeout: expected a number of seconds above 0, not {timeout}")
        if wedge is not None and not 0 <= operator.index(wedge) < 2**63:
            raise InvalidError(f"there is no wedge {wedge}; they are counted from 0")
        path, text = (
            ("scene", encode(_as_json(scene, "scene")))
            if isinstance(scene, Mapping)
            else (scene, None)
        )
        settings = [encode(f"{key}={_as_json(value, key)}") for key, value in (set or {}).items()]
        listed = (ctypes.c_char_p * (len(settings) + 1))(*settings)
        try:
            self._scene.make(
                "scene_load", encode(path), text, listed, -1 if wedge is None else wedge
            )
            self._device = devices.borrow(self._wish)
            self._scene.user = self._device.user = self._simulation
            self.device: str = library.lodestone_device_name(self._device.pointer).decode()
            self._simulation.make("simulation_start", self._device.pointer, self._scene.pointer)
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Frame:
        with self._simulation.lock:
            if self._ended:
                raise StopIteration
            if self._stepping:
                raise InvalidError("the simulation is in the middle of a frame")
            if not self._simulation.pointer or self._simulation.is_inherited():
                raise InvalidError("the simulation is closed, or belongs to another process")
            if not self._waiting.pointer:
                try:
                    self._stepping = True
                    self._waiting.make("simulation_next", self._simulation.pointer)
                finally:
                    self._stepping = False
                    if self._closed:
                        self.close()
            if not self._waiting.pointer:
                self._ended = True
                self.close()
                raise StopIteration
            frame, self._waiting = Frame(self._waiting), Handle("frame_free")
            return frame

    def close(self) -> None:
        """Frees the device for another simulation. The end of the frames does so too."""
        with self._simulation.lock:
            self._closed = True
            if self._stepping:  # a signal's handler is calling, from within the library
                return
            self._simulation.close()
            self._scene.close()
            device, self._device = self._device, None
            if device is not None:
                devices.give_back(self._wish, device)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Simulation cannot be copied or pickled; make another from its scene")

    def __del__(self) -> None:
        if hasattr(self, "_wish"):
            self.close()
